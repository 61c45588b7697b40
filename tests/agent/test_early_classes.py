import json
import re
import zlib

import pytest

from support.agent import classes
from support.jdks import MAIN, newer
from support.wire import Target

each_jdk = pytest.mark.parametrize("name", MAIN + newer())


def run(name, options, scenario="calls", threads="platform"):
    with Target(name, scenario, options, threads, flags=["-Xcheck:jni"]) as target:
        status, output = target.wait()
    assert status == 0 and "Listening" not in output
    return output


def read_log(path):
    return {entry["name"]: entry for entry in map(json.loads, path.read_text().splitlines())}


def write_patch(folder, name, content):
    path = folder / "patch" / f"{name}.class"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return folder / "patch"


def object_class_file(name):
    with Target(name, "dumpObject", agent=None) as target:
        return bytes.fromhex(target.line("bytes "))


@pytest.mark.parametrize("name,threads", [(name, "platform") for name in MAIN] + [("25", "virtual")]
                         + newer("platform"))
def test_the_log_and_a_patch_without_early(name, threads, folder):
    original = (classes() / "Swapped.class").read_bytes()
    patches = write_patch(folder, "Swapped", original.replace(b"version-1", b"version-2"))
    assert run(name, f"classlog={folder}/log,patch={patches}", threads=threads) == "version-2 8 after 1\n"
    log = read_log(folder / "log")
    assert re.fullmatch(r".*AppClassLoader@\w+", log["Swapped"].pop("loader"))
    assert log["Swapped"] == {"name": "Swapped", "phase": "live", "size": len(original),
                              "crc32": f"{zlib.crc32(original):08x}", "patched": True}
    assert "java.lang.Object" not in log and "primordial" not in {entry["phase"] for entry in log.values()}


@each_jdk
def test_only_early_reaches_object(name, folder):
    original = object_class_file(name)
    patches = write_patch(folder, "java/lang/Object", original.replace(b"\x01\x00\x01@", b"\x01\x00\x01#"))
    late = run(name, f"patch={patches}", "showObject")
    assert "java.lang.Object@" in late and "Object.class was not applied" in late and "add early=y" in late
    assert re.fullmatch(r"java.lang.Object#\w+\n",
                        run(name, f"patch={patches},classlog={folder}/log,early=y", "showObject"))
    entry = read_log(folder / "log")["java.lang.Object"]
    assert (entry["phase"], entry["loader"], entry["size"]) == ("primordial", "bootstrap", len(original))


@pytest.mark.parametrize("name,scenario,more", [("Swapped", "calls", ",system=Swap*"),
                                                ("org/graalvm/compiler/Stand", "graal", "")])
def test_system_code_is_logged_but_not_patched(name, scenario, more, folder):
    original = (classes() / f"{name}.class").read_bytes()
    patches = write_patch(folder, name, original.replace(b"version-1", b"version-2"))
    options = f"patch={patches},classlog={folder}/log{more}"
    output = run("25", options, scenario)
    assert "version-1" in output and "is system code" in output and name.replace("/", ".") in read_log(folder / "log")
    assert run("25", options + ",debugsystem=y", scenario).startswith("version-2")


@pytest.mark.parametrize("content,message", [(b"junk", "is no class file"), (None, "holds Swapped; move it")])
def test_a_wrong_patch_stops_the_start(content, message, folder):
    patches = write_patch(folder, "a/Other", content or (classes() / "Swapped.class").read_bytes())
    with Target("17", "calls", f"patch={patches}") as target:
        status, output = target.wait()
        assert status == 1 and message in output
