"""`info`, held against jcmd and the JVM's own memory pools."""

import re
from pathlib import Path

import pytest

from support import cli
from support.jdks import IN_BETWEEN, MAIN, jdk, newer
from support.jvm import run_program

ARGUMENTS = ["-XX:MaxInlineLevel=11", "-Dgreeting=two words", "-XX:ErrorFile=somewhere.log"]


def their_flags(jvm):
    line = re.compile(r" *(\w+) (\w+) +:?= (.*?) *\{[^}]*\}(?: *\{(.*)\})?")
    return {match[2]: match for text in jvm.jcmd("VM.flags", "-all").splitlines() if (match := line.fullmatch(text))}


def as_text(value, kind):
    return f"{value:f}" if kind == "double" else str(value).lower() if kind == "bool" else str(value)


@pytest.mark.parametrize("name", MAIN + IN_BETWEEN + newer(usual="27"))
def test_agrees_with_jcmd(name, folder):
    with run_program(jdk(name), folder, "Facts", ARGUMENTS, ("first", "second")) as jvm:
        flags = their_flags(jvm)
        version = jvm.jcmd("VM.version")
        properties = dict(
            pair.encode().decode("unicode_escape").split("=", 1) for pair in jvm.ask("properties").split("\t")
        )
        # These come last, since listing the properties can cause a collection.
        counters = dict(
            line.split("=", 1)
            for line in jvm.jcmd("PerfCounter.print").splitlines()
            if "=" in line and not line.startswith("sun.perfdata.")
        )  # jcmd makes those up itself.
        text = cli.run("info", jvm.pid).stdout
        Path(f"/proc/{jvm.pid}/coredump_filter").write_text("0x3f")
        documents = [cli.run_json("info", jvm.pid), cli.run_json("info", jvm.core())]
    for document in documents:
        cli.check_schema(document)
        assert document["target"]["release"] == jvm.jdk.release
        assert re.split("[-+]", document["target"]["version"])[0].removeprefix("1.") in version
        assert document["command"] == "Facts first second"
        assert 0 < document["metaspace"]["used_bytes"] <= document["metaspace"]["committed_bytes"]
        assert [(f'"{each["name"]}"', each["runs"]) for each in document["collectors"]] == [
            (counters[key], int(counters[key.replace("name", "invocations")]))
            for key in sorted(counters) if re.fullmatch(r"sun\.gc\.collector\.\d\.name", key)]
        assert document["jvm_arguments"][-len(ARGUMENTS) :] == ARGUMENTS
        assert document["properties"] == properties and properties["odd"] == "é線\n\033"
        assert len(flags) > 400
        for flag, theirs in flags.items():
            ours = document["flags"][flag]
            assert (ours["type"], as_text(ours["value"], ours["type"])) == (theirs[1], theirs[3]), flag
            assert ours["origin"] == (theirs[4] or ours["origin"]), flag
        assert document["flags"]["MaxInlineLevel"]["origin"] == "command line"
        assert len(counters) > 100 and set(counters) <= set(document["counters"])
        for counter in ("sun.rt.javaCommand", "sun.rt.createVmBeginTime", "java.threads.livePeak"):
            assert str(document["counters"][counter]) == counters[counter].strip('"')
    assert (
        "\n  odd=é線\\n\\u001b\n" in text
        and "\n  MaxInlineLevel=11 (command line)\n" in text
        and "\n  MaxInlineSize=" not in text
    )


@pytest.mark.parametrize(
    "name, flags, collector",
    [
        ("8", "-XX:+UseSerialGC", "Serial"),
        ("8", "-XX:+UseParallelGC", "Parallel"),
        ("8", "-XX:+UseConcMarkSweepGC", "CMS"),
        ("8", "-XX:+UseG1GC", "G1"),
        ("11", "-XX:+UseConcMarkSweepGC", "CMS"),
        ("11", "-XX:+UseG1GC", "G1"),
        ("11", "-XX:+UseZGC", "ZGC"),
        ("11", "-XX:+UseEpsilonGC", "Epsilon"),
        ("17", "-XX:+UseShenandoahGC", "Shenandoah"),
        ("17", "-XX:+UseZGC", "ZGC"),
        ("17", "-XX:+UseSerialGC", "Serial"),
        ("21", "-XX:+UseZGC", "ZGC"),
        ("21", "-XX:+UseZGC -XX:+ZGenerational", "Generational ZGC"),
        ("21", "-XX:+UseG1GC", "G1"),
        ("25", "-XX:+UseZGC", "Generational ZGC"),
        ("25", "-XX:+UseShenandoahGC", "Shenandoah"),
        ("25", "-XX:+UseG1GC", "G1"),
        ("25", "-XX:+UseSerialGC", "Serial"),
        ("25", "-XX:+UseParallelGC", "Parallel"),
        ("25", "-XX:+UseEpsilonGC", "Epsilon"),
    ]
    + newer("-XX:+UseZGC", "Generational ZGC") + newer("-XX:+UseShenandoahGC", "Shenandoah")
    + newer("-XX:+UseG1GC", "G1") + newer("-XX:+UseParallelGC", "Parallel") + newer("-XX:+UseSerialGC", "Serial"),
)
def test_heap_use_agrees_with_the_runtime(name, flags, collector, folder):
    with run_program(jdk(name), folder, "Facts", ["-Xms128m", *flags.split()]) as jvm:
        used, committed = map(int, jvm.ask("memory").split())
        heap = cli.run_json("info", jvm.pid)["heap"]
        assert re.search(r"^  metaspace +[\d.]+ [KM]iB used of", cli.run("info", jvm.pid).stdout, re.MULTILINE)
    assert (heap["collector"], heap["maximum_bytes"]) == (collector, 128 << 20)
    # The runtime leaves out the empty survivor space, and counts allocation buffers in its own way.
    assert used > 20 << 20 and abs(sum(space["used_bytes"] for space in heap["spaces"]) - used) <= 4 << 20
    assert sum(space["committed_bytes"] for space in heap["spaces"] if space["name"] != "to") == committed


def test_a_jdk_8_core_without_counters_says_how_to_keep_them(folder):
    with run_program(jdk("8"), folder, "Facts", []) as jvm:
        Path(f"/proc/{jvm.pid}/coredump_filter").write_text("0x33")
        document = cli.run_json("info", jvm.core(), status=3)
    assert (
        "PerfDisableSharedMem" in document["warnings"][0]
        and document["properties"]["java.specification.version"] == "1.8"
    )
