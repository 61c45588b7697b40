"""The list of classes against the JVM's own log; breakpoints, redefinition, odd names and wrong usage."""

import os
import re
import stat
import struct
import subprocess
import zipfile
from collections import Counter

import pytest

from support import cli
from support.class_files import parse
from support.jdks import MAIN, jdk, newer
from support.processes import spawn
from support.specimens import compile_specimens, extract, run_specimens


def without_suffix(name):
    return re.sub(r"[/+](0x)?[0-9a-f]+$", "", name)


def empty_class(name):
    """The smallest class file; its name is in modified UTF-8."""
    def text(value):
        return struct.pack(">BH", 1, len(value)) + value
    pool = text(name) + b"\7\0\1" + text(b"java/lang/Object") + b"\7\0\3"
    return struct.pack(">IHHH", 0xcafebabe, 0, 52, 5) + pool + struct.pack(">7H", 0x21, 2, 4, 0, 0, 0, 0)


def define(jvm, data):
    (jvm.folder / "defined.class").write_bytes(data)
    assert jvm.ask("define defined.class")


@pytest.mark.parametrize("name", MAIN + newer())
def test_the_list_is_what_the_jvm_logged(folder, name):
    java = jdk(name)
    log = (["-XX:+TraceClassLoading", "-XX:+LogVMOutput", "-XX:-DisplayVMOutput", "-XX:LogFile=loaded.log"]
           if java.release == 8 else ["-Xlog:class+load:file=loaded.log:none"])
    with run_specimens(java, folder, log) as jvm:
        define(jvm, (compile_specimens(java) / "Specimens$Twin.class").read_bytes())
        document = cli.run_json("classes", jvm.pid)
        text = cli.run("classes", jvm.pid, "--match", "Specimens$T*").stdout
        loaders_text = cli.run("classes", jvm.pid, "--loaders").stdout
        jvm.process.stdin.close()
        jvm.process.stdin = None
        jvm.process.wait()
    cli.check_schema(document)
    logged = re.findall(r"^\[Loaded (\S+) from" if java.release == 8 else r"^(\S+) source: ",
                        (folder / "loaded.log").read_text(), re.MULTILINE)
    ours = [without_suffix(each["name"]) for each in document["classes"]]
    expected = [each for each in ours if java.release > 8 or each != "com.sun.proxy.$Proxy0"]  # 8 logs no proxies.
    # The log goes on with the few classes that the JVM loads in order to end.
    assert 0 <= len(logged) - len(expected) < 12
    assert Counter(expected) == Counter(map(without_suffix, logged[:len(expected)]))

    classes = {each["name"]: each for each in document["classes"]}
    loaders = document["loaders"]
    assert [each["class_count"] for each in loaders] == [
        sum(each["loader"] == loader["id"] for each in document["classes"]) for loader in loaders]
    chain, number = [], classes["Specimens$Twin"]["loader"]
    while number is not None:
        chain.append(str(loaders[number]["class"]).rpartition("$")[2])
        number = loaders[number]["parent"]
    platform = "ExtClassLoader" if java.release == 8 else "PlatformClassLoader"
    assert chain == ["Definer", "AppClassLoader", platform, "None"]
    assert [classes[each]["state"] for each in ("Specimens", "Specimens$Broken", "Specimens$NeverLinked")] == [
        "initialized", "failed", "loaded"]
    assert classes["Specimens"]["source"] == f"file:{compile_specimens(java)}/"
    assert classes["Specimens$Triangle"]["super"] == "Specimens$Vague" and classes["Specimens$Shape"]["interface"]
    assert classes["java.lang.String"]["module"] == (None if java.release == 8 else "java.base")
    assert [each["hidden"] for name, each in classes.items() if name.startswith("Specimens$Shape")] == [False, True]
    assert re.findall(r"^  \w+ +Specimens\$(\w+)", text, re.MULTILINE) == ["Triangle", "Twin", "Twin"]
    assert text.endswith(f"Matched: 3 of {len(ours)} classes in {len(loaders)} loaders\n")
    assert len(loaders_text.splitlines()) == len(loaders) + 1


def code_of(data):
    return {name: method["Code"]["bytecodes"] for name, method in parse(data)["methods"].items() if "Code" in method}


def test_breakpoints_are_taken_out(folder):
    java = jdk("17")
    agent = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0"
    with run_specimens(java, folder, [agent]) as jvm:
        sockets = {os.readlink(link.path) for link in os.scandir(f"/proc/{jvm.pid}/fd")}
        with open(f"/proc/{jvm.pid}/net/tcp") as table:
            (address,) = [row[1] for row in map(str.split, table) if f"socket:[{row[9]}]" in sockets]
        port = int(address.partition(":")[2], 16)
        debugger = spawn([java.tool("jdb"), "-J-XX:TieredStopAtLevel=1", "-attach", f"127.0.0.1:{port}"],
                         stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        try:
            # The first two start with an opcode that the interpreter has replaced.
            for method in ("fields", "secret", "switches", "original"):
                debugger.stdin.write(f"stop in Specimens.{method}\n")
                debugger.stdin.flush()
                while f"Set breakpoint Specimens.{method}" not in (line := debugger.stdout.readline()):
                    assert line and "Unable" not in line
            extract(jvm.pid, "Specimens", folder / "out")
        finally:
            debugger.kill()
            debugger.communicate()
    assert code_of((folder / "out/Specimens.class").read_bytes()) == code_of(
        (compile_specimens(java) / "Specimens.class").read_bytes())


@pytest.mark.parametrize("name", ["8", "11", "25"] + newer())
def test_a_redefined_class_is_given_once_with_its_new_code(folder, name):
    java = jdk(name)
    original = (compile_specimens(java) / "Specimens$Triangle.class").read_bytes()
    return_three, return_five = b"\x06\xac", b"\x08\xac"
    assert original.count(return_three) == 1
    (folder / "new.class").write_bytes(original.replace(return_three, return_five))
    with zipfile.ZipFile(folder / "agent.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: Meddler\nCan-Redefine-Classes: true\n")
    with run_specimens(java, folder, ["-javaagent:agent.jar=new.class"]) as jvm:
        assert "5 corners" in jvm.ask("result")
        assert len(extract(jvm.pid, "Specimens$Triangle", folder / "out")) == 1
    assert code_of((folder / "out/Specimens$Triangle.class").read_bytes())["corners ()I"] == return_five


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_names_cannot_lead_outside_the_folder(folder):
    names = [b"odd/../../../escaped", b"/tmp/absolute", b"../up", b"odd//twice", b"odd/\x1b[31mred\nline",
             b"odd/\xc0\x80nul", b"odd/" + b"x" * 5000, b"odd/" + b"x" * 5001, b"odd/" + b"deep/" * 2000 + b"end",
             b"odd/naive\xc3\xaf"]
    java = jdk("17")
    with run_specimens(java, folder, []) as jvm:
        # No JVM takes such names, so they are put into a capture in place of harmless ones.
        stand_ins = [(b"Q%d" % index).ljust(len(name), b"q") for index, name in enumerate(names)]
        for stand_in in stand_ins:
            define(jvm, empty_class(stand_in))
        cli.run("capture", jvm.pid, "-o", folder / "core")
    data = (folder / "core").read_bytes()
    with open(folder / "core", "r+b") as core:
        for name, stand_in in zip(names, stand_ins):
            for match in re.finditer(re.escape(struct.pack("<H", len(name)) + stand_in), data):
                core.seek(match.start() + 2)
                core.write(name)
    out = folder / "a/b/c/out"
    out.parent.mkdir(parents=True)
    written = []
    for pattern in ("odd*", ".*"):
        result = cli.run("classes", folder / "core", "--extract", pattern, "-o", out)
        assert "\x1b" not in result.stdout
        written += result.stdout.splitlines()
    assert len(written) == len(names)
    assert files_in(folder / "a") == sorted(os.path.relpath(path, folder / "a") for path in written)
    assert all(path.startswith(f"{out}/") and "/../" not in path for path in written)
    assert f"{out}/odd/naiveï.class" in written


def test_files_are_private_and_never_replaced_unasked(folder):
    java = jdk("17")
    out = folder / "out"
    with run_specimens(java, folder, []) as jvm:
        define(jvm, (compile_specimens(java) / "Specimens$Twin.class").read_bytes())
        document = cli.run_json("classes", jvm.pid, "--extract", "Specimens$T*", "-o", out)
        cli.check_schema(document)
        first, second = sorted({each["loader"] for each in document["classes"]})
        assert files_in(out) == ["Specimens$Triangle.class", f"loader-{first}/Specimens$Twin.class",
                                 f"loader-{second}/Specimens$Twin.class"]
        assert {stat.S_IMODE(path.stat().st_mode) for path in [out, *out.rglob("*")]} == {0o600, 0o700}

        (out / "Specimens$Triangle.class").write_text("mine")
        assert "--force" in cli.run("classes", jvm.pid, "--extract", "Specimens*", "-o", out, status=1).stderr
        assert len(files_in(out)) == 3 and (out / "Specimens$Triangle.class").read_text() == "mine"
        cli.run("classes", jvm.pid, "--extract", "Specimens$T*", "-o", out, "--force")
        assert parse((out / "Specimens$Triangle.class").read_bytes())["methods"]

        (folder / "elsewhere").mkdir()
        (out / "java").symlink_to(folder / "elsewhere")
        assert "symbolic link" in cli.run("classes", jvm.pid, "--extract", "java.io.File", "-o", out, status=1).stderr
        assert not list((folder / "elsewhere").iterdir())

        unmatched = cli.run("classes", jvm.pid, "--extract", "Cone", "-o", folder / "none", status=1)
        assert "no loaded class" in unmatched.stderr and not (folder / "none").exists()
        for words in (["--extract", "*"], ["-o", out], ["--extract", "*", "-o", out, "--loaders"]):
            cli.run("classes", jvm.pid, *words, status=2)
        assert not jvm.thread_states() & {"t", "T"}
