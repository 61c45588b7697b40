"""`retained` and `path`, on a heap whose every holder is known."""

import re

import pytest

from support import cli
from support.heaps import run_leaks
from support.jdks import MAIN, ROOT, jdk, newer, newest
from support.jvm import SMALL, Jvm, kernel_keeps_cores, run_program


def only_path(core, name, *options):
    document = cli.run_json("path", *options, core, name)
    (path,) = document["paths"]
    assert path["steps"][-1]["class"] == name
    return path


def fields_of(path):
    return [step["field"] or step["via"] for step in path["steps"][1:]]


def assert_roots(core, release):
    for name, kind, words in [
        ("ByInterpreted", "frame", 'a local in Leaks.interpreted of thread "interpreted"'),
        ("ByOperand", "frame", 'a local in Leaks.interpreted of thread "interpreted"'),
        ("ByCompiled", "frame", 'a local in Leaks.compiledRoot of thread "compiled"'),
        ("ByJniGlobal", "jni_global", "a JNI global reference"),
    ]:
        path = only_path(core, f"Leaks${name}")
        assert (path["root"]["kind"], len(path["steps"]), path["instances"]) == (kind, 1, 1)
        assert path["root"]["description"].startswith(words)
    for name in ("ByVirtual", "ByCompiledVirtual") if release >= 21 else ():
        path = only_path(core, f"Leaks${name}")
        assert path["root"]["description"].startswith("virtual thread") and fields_of(path) == ["cont", "tail", "local"]
    for name in ("Overwritten", "Garbage", "OnlyWeak", "OnlySoft"):
        assert cli.run_json("path", core, f"Leaks${name}")["found"] == 0
    assert fields_of(only_path(core, "Leaks$OnlySoft", "--weak")) == ["referent"]


def assert_retained(core):
    document = cli.run_json("retained", "--limit", "1000", core)
    cli.check_schema(document)
    sizes = {row["name"]: row["bytes"] // row["instances"] for row in cli.run_json("histo", "--live", core)["classes"]}
    top = {
        entry["root"]["description"]: entry
        for entry in document["objects"]
        if entry["depth"] == 0 and entry["held_directly"]
    }
    assert (top["static Leaks.CHAIN"]["retained_objects"], top["static Leaks.CHAIN"]["retained_bytes"]) == (
        20_002,
        20_001 * sizes["Leaks$Link"] + sizes["Leaks$Tail"],
    )
    # A node, an entry, a string and its characters for each key, and the keys that Integer does not cache.
    assert top["static Leaks.CACHE"]["retained_objects"] == 2 + 4 * 30_000 + 30_000 - 128
    assert top["static Leaks.POOL"]["retained_objects"] == 21
    assert top["static Leaks.plugin"]["retained_bytes"] > 700_000
    (shared,) = [entry for entry in document["objects"] if entry["class"] == "Leaks$Shared"]
    assert (shared["depth"], shared["held_directly"], shared["retained_objects"]) == (0, False, 2)
    by_class = {entry["class"]: entry for entry in document["classes"]}
    assert by_class["Leaks$Link"]["retained_bytes"] == 20_003 * sizes["Leaks$Link"] + sizes["Leaks$Tail"]
    assert "Leaks$OnlySoft" not in by_class and "Leaks$OnlyWeak" not in by_class
    (isolating,) = [entry for entry in document["loaders"] if entry["class"] == "Leaks$Isolating"]
    assert 700_000 < isolating["retained_bytes"] < 720_000 and isolating["root"]["description"] == "static Leaks.plugin"
    assert sum(entry["retained_bytes"] for entry in document["loaders"]) == document["reachable_bytes"]


@pytest.mark.parametrize(
    "name, flags",
    [(name, "") for name in MAIN]
    + [
        ("8", "-XX:+UseConcMarkSweepGC -XX:-UseCompressedOops"),
        ("11", "-XX:+UseZGC"),
        ("17", "-XX:+UseShenandoahGC"),
        ("21", "-XX:+UseZGC"),
        ("25", "-XX:+UseZGC"),
        ("25", "-XX:+UseSerialGC -XX:+UseCompactObjectHeaders -XX:TieredStopAtLevel=1"),
    ] + newer("") + newer("-XX:+UseZGC") + newest("--enable-preview"),
)
def test_every_kind_of_root_and_exact_retained_sizes(name, flags, folder):
    with run_leaks(jdk(name), folder, flags) as jvm:
        cli.run("capture", jvm.pid, "-o", folder / "core")
    assert_roots(folder / "core", jvm.jdk.release)
    assert_retained(folder / "core")


def test_concurrent_marking_does_not_change_who_holds_what(folder):
    with run_leaks(jdk("21"), folder, "-XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent") as jvm:
        jvm.ask("churn")
        jvm.process.stdin.write("gc\n" * 5000)
        jvm.process.stdin.flush()
        for _ in range(6):
            objects = cli.run_json("retained", "--limit", "30", "--depth", "0", jvm.pid)["objects"]
            (weak_keys,) = [
                entry
                for entry in objects
                if entry["root"]["description"] == "static Leaks.WEAK_KEYS" and entry["held_directly"]
            ]
            assert weak_keys["retained_objects"] >= 4000


def test_paths(folder):
    with run_leaks(jdk("17"), folder) as jvm:
        assert fields_of(only_path(jvm.pid, "Leaks$Isolating")) == ["class", "classLoader"]
        core = jvm.core()
    entries = cli.run_json("path", core, "Leaks$Entry")
    cli.check_schema(entries)
    assert entries["found"] == entries["paths"][0]["instances"] == 30_000
    assert (entries["paths"][0]["root"]["description"], fields_of(entries["paths"][0])) == (
        "static Leaks.CACHE",
        ["table", "element", "value"],
    )

    assert entries["bytes"] == entries["paths"][0]["bytes"] > 30_000 * 96
    for name, counts in ("Garbage", (0, 0, 1000)), ("OnlyWeak", (0, 2, 0)):
        dead = cli.run_json("path", core, f"Leaks${name}")
        assert (dead["found"], dead["weakly_held"], dead["unreachable"]) == counts
    assert "1000 of them are unreachable" in cli.run("path", core, "Leaks$Garbage").stdout

    values = cli.run_json("path", core, "Leaks$Values")
    assert (values["found"], values["of_subclasses"]) == (0, 30_000)
    assert "leaves out 30000 of its subclasses'" in cli.run("path", core, "Leaks$Values").stdout
    for name, commonest in ("java.util.Map$Entry", "java.util.HashMap$Node"), ("java.lang.Number", "java.lang.Integer"):
        subtypes = cli.run_json("path", core, name)
        assert subtypes["found"] > cli.run_json("path", core, commonest)["found"] >= 29_000
        assert subtypes["paths"][0]["steps"][-1]["class"] == commonest and not subtypes["of_subclasses"]

    for command in "dump", "report":
        assert "is the target" in cli.run(command, core, "-o", f"{folder}/./{core.name}", "--force", status=2).stderr

    address = cli.run_json("path", core, "Leaks$Shared")["paths"][0]["steps"][-1]["address"]
    both = cli.run_json("path", core, address)
    assert [(path["root"]["description"], fields_of(path)) for path in both["paths"]] == [
        ("static Leaks.LEFT", ["content"]),
        ("static Leaks.RIGHT", ["content"]),
    ]

    assert fields_of(only_path(core, "Leaks$Tail")) == ["next"] * 20_000 + ["content"]
    assert re.fullmatch(
        r"1 instance is strongly reachable.\n\n1 instance with 16 B, held by Leaks\$Link.content, "
        r"from static Leaks.CHAIN\n  Leaks\$Link 0x\w+\n"
        r"  .next Leaks\$Link 0x\w+\n  \(the same 19999 more times\)\n  .content Leaks\$Tail 0x\w+\n",
        cli.run("path", core, "Leaks$Tail").stdout,
    )
    assert cli.run("path", core, "float[]").stdout == cli.run("path", core, "[F").stdout
    assert cli.run("path", core, "java/lang/String[]").stdout == cli.run("path", core, "[Ljava.lang.String;").stdout
    assert "no class Nope is loaded" in cli.run("path", core, "Nope", status=1).stderr
    assert "no object starts at" in cli.run("path", core, hex(int(address, 16) + 4), status=1).stderr
    assert "neither an address" in cli.run("path", core, "12g", status=2).stderr
    assert "--by takes" in cli.run("retained", "--by", "size", core, status=2).stderr


@pytest.mark.parametrize("name", ["8", "25"])
def test_the_top_line_names_the_leak(name, folder):
    classes = jdk(name).compile(ROOT / "bench/workloads/Service.java")
    with Jvm(jdk(name), folder, [*SMALL, "-cp", str(classes), "Service", "5", "0", "50000"]) as jvm:
        assert re.search(
            r" java.util.HashMap 0x\w+, held by static Service.ORDERS$",
            cli.run("retained", jvm.pid).stdout.splitlines()[1],
        )


@pytest.mark.skipif(not kernel_keeps_cores(), reason="the kernel writes no core into the JVM's folder here")
@pytest.mark.parametrize("name", ["8", "17", "25"])
def test_a_core_from_running_out_of_memory(name, folder):
    with run_program(jdk(name), folder, "Hoarder", ["-Xmx32m", "-XX:+CrashOnOutOfMemoryError"]) as jvm:
        core = jvm.core(crash=lambda: jvm.ask(""))
    document = cli.run_json("histo", core)
    assert document["classes"][0]["name"] == "[I" and document["bytes"] > 20 << 20
    assert cli.run_json("retained", core)["objects"][0]["root"]["description"] == "static Hoarder.HOARD"
