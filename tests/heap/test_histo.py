"""`histo`, held against the JVM's own histogram."""

import re
import time

import pytest

from support import cli
from support.heaps import parse_histogram, run_leaks
from support.jdks import IN_BETWEEN, MAIN, jdk, newer, newest
from support.jvm import run_program

CONFIGURATIONS = [(name, "") for name in MAIN + IN_BETWEEN] + [
    ("8", "-XX:+UseSerialGC -XX:-UseCompressedOops -XX:TieredStopAtLevel=1"),
    ("8", "-XX:+UseConcMarkSweepGC"),
    ("8", "-XX:+UseG1GC -XX:ObjectAlignmentInBytes=16"),
    ("11", "-XX:+UseConcMarkSweepGC -XX:-UseCompressedOops"),
    ("11", "-XX:+UseZGC"),
    pytest.param("11", "-XX:+UseSerialGC", marks=pytest.mark.thorough),
    ("11", "-XX:+UseEpsilonGC -Xmx256m"),
    ("17", "-XX:+UseParallelGC -XX:-UseCompressedClassPointers"),
    ("17", "-XX:+UseShenandoahGC"),
    ("17", "-XX:+UseZGC"),
    ("21", "-XX:+UseSerialGC -XX:ObjectAlignmentInBytes=64 -Xshare:off"),
    ("21", "-XX:+UseZGC"),
    ("21", "-XX:+UseZGC -XX:+ZGenerational"),
    ("25", "-XX:+UseG1GC -XX:+UseCompactObjectHeaders"),
    ("25", "-XX:+UseParallelGC -XX:-UseCompressedOops"),
    ("25", "-XX:+UseSerialGC -XX:+UseCompactObjectHeaders -XX:TieredStopAtLevel=1"),
    ("25", "-XX:+UseShenandoahGC"),
    ("25", "-XX:+UseZGC"),
    ("25", "-XX:+UseEpsilonGC -Xmx256m"),
]


def histogram(*arguments):
    return parse_histogram(cli.run("histo", *arguments).stdout)


def counts(*arguments, status=0):
    return {row["name"]: row["instances"] for row in cli.run_json("histo", *arguments, status=status)["classes"]}


def without_fillers(rows):
    return [row for row in rows if not re.match(r"\[I\b|\[?L?jdk.internal.vm.Filler", row[0])]


def settled(jvm, observe):
    """What `observe` sees between two equal histograms of the JVM's, each of which runs a full collection."""
    theirs = jvm.jcmd("GC.class_histogram")
    while True:
        seen = observe()
        before, theirs = theirs, jvm.jcmd("GC.class_histogram")
        if without_fillers(parse_histogram(before)) == without_fillers(parse_histogram(theirs)):
            return before, seen


def size_of(rows):
    return sum(size for _, _, size in rows)


@pytest.mark.parametrize(
    "name, flags",
    CONFIGURATIONS
    + newer("-XX:+UseG1GC", usual="27") + newer("-XX:+UseParallelGC")
    + newer("-XX:+UseSerialGC -XX:-UseCompactObjectHeaders") + newer("-XX:+UseShenandoahGC") + newer("-XX:+UseZGC")
    + newer("-XX:+UseEpsilonGC -Xmx256m") + newest("--enable-preview"))
def test_exact_after_a_full_collection(name, flags, folder):
    with run_leaks(jdk(name), folder, flags) as jvm:
        jvm.ask("gc")  # The concurrent collectors run none for a histogram.
        their_text, (our_text, live) = settled(
            jvm, lambda: (cli.run("histo", jvm.pid).stdout, histogram("--live", jvm.pid))
        )
        from_core = histogram(jvm.core()) if name in MAIN and not flags else None
    ours, theirs = parse_histogram(our_text), parse_histogram(their_text)
    assert len(theirs) > 200 and our_text.splitlines()[0] in their_text.splitlines()
    assert from_core is None or without_fillers(from_core) == without_fillers(theirs)
    if "Epsilon" in flags:  # It has no collection, and each histogram of the JVM's plugs the allocation buffers.
        assert without_fillers(ours) == without_fillers(theirs)
        return
    assert (set(ours) - set(theirs), set(theirs) - set(ours)) == (set(), set())
    assert our_text.splitlines()[-1] == their_text.splitlines()[-1]
    # If a kind of root were missing, so would be what it holds. Not every collector clears weak references here.
    assert {
        row for row in set(theirs) ^ set(live) if row[0].startswith("Leaks") and row[0] != "Leaks$OnlyWeak"
    } == set()
    assert 0 <= size_of(without_fillers(theirs)) - size_of(without_fillers(live)) < 20_000


@pytest.mark.parametrize("name", MAIN + newer())
def test_dead_objects_count_unless_live_is_asked_for(name, folder):
    with run_leaks(jdk(name), folder) as jvm:
        collections = cli.run_json("info", jvm.pid)["heap"]["collections"]
        everything, live = counts(jvm.pid), counts("--live", jvm.pid)
        assert cli.run_json("info", jvm.pid)["heap"]["collections"] == collections
        theirs = {row[0]: row[1] for row in parse_histogram(jvm.jcmd("GC.class_histogram", "-all"))}
    assert everything["Leaks$Garbage"] == theirs["Leaks$Garbage"] == 1000 and everything["Leaks$OnlyWeak"] == 2
    assert "Leaks$Garbage" not in live and "Leaks$OnlyWeak" not in live and live["Leaks$OnlySoft"] == 1


@pytest.mark.parametrize(
    "name, flags",
    [("25", "-XX:+UseZGC")]
    + [
        pytest.param(name, flags, marks=pytest.mark.thorough)
        for name, flags in [
            ("21", "-XX:+UseZGC"),
            ("21", "-XX:+UseZGC -XX:+ZGenerational"),
            ("21", "-XX:+UseSerialGC"),
            ("25", "-XX:+UseShenandoahGC"),
            ("25", "-XX:+UseG1GC -XX:-UseCompressedOops"),
        ]
    ]
    + newer("-XX:+UseZGC"),
)
def test_arguments_left_in_a_partly_thawed_chunk_hold_nothing(name, flags, folder):
    with run_program(jdk(name), folder, "Reparked", ["-Xint", *flags.split()]) as jvm:
        live = histogram("--live", jvm.pid)
        theirs = parse_histogram(jvm.jcmd("GC.class_histogram"))
    ours, theirs = (
        {row[0]: row[1] for row in rows if re.fullmatch(r"Reparked\$\w+", row[0])} for rows in (live, theirs)
    )
    assert ours == theirs == {"Reparked$Passed": 48, "Reparked$Pending": 120}


@pytest.mark.parametrize("name", newer(usual="27"))
def test_a_running_frame_holds_nothing_that_zgc_has_freed(name, folder):
    flags = "-XX:+UseZGC -Xbatch -XX:TieredStopAtLevel=1 -XX:CompileCommand=quiet"
    with run_program(jdk(name), folder, "Leftover", [*flags.split(), "-XX:CompileCommand=dontinline,*::keep"]) as jvm:
        for _ in range(3):
            live = counts("--live", jvm.pid)
            assert live["Leftover$Held"] >= 1 and "[LLeftover$Collected;" not in live


def test_diff_shows_growth(folder):
    with run_leaks(jdk("17"), folder) as jvm:
        cli.run("capture", jvm.pid, "-o", folder / "before")
        jvm.ask("churn")
        jvm.ask("gc")
        before, after = counts(folder / "before"), counts(jvm.pid)
        document = cli.run_json("histo", "--diff", folder / "before", jvm.pid)
        text = cli.run("histo", "--diff", folder / "before", jvm.pid).stdout
    cli.check_schema(document)
    growth = {row["name"]: row["instances"] for row in document["classes"]}
    assert document["classes"][0]["name"] == "[B" and growth["[B"] == after["[B"] - before["[B"]
    assert growth["Leaks$Garbage"] == -1000 and "Leaks$Entry" not in growth
    assert re.search(r"^   1: +[-+]\d+ +\+\d+  \[B ", text, re.MULTILINE)


@pytest.mark.parametrize(
    "name, flags",
    [
        ("8", "-XX:+UseParallelGC"),
        ("8", "-XX:+UseConcMarkSweepGC"),
        ("11", "-XX:+UseG1GC"),
        ("17", "-XX:+UseZGC"),
        ("17", "-XX:+UseSerialGC"),
        ("21", "-XX:+UseShenandoahGC"),
        ("25", "-XX:+UseG1GC"),
        ("25", "-XX:+UseZGC"),
    ] + newer("-XX:+UseG1GC"),
)
def test_a_jvm_that_allocates_and_collects_hard(name, flags, folder):
    with run_leaks(jdk(name), folder, flags) as jvm:
        jvm.ask("churn forever")
        first = cli.run_json("info", jvm.pid)["heap"]["collections"]
        for options in [()] * 4 + [("--live",)] * 2:
            seen = counts(*options, jvm.pid)
            assert (seen["Leaks$Entry"], seen["Leaks$Link"], seen["Leaks$Tail"]) == (30_000, 20_003, 1)
            assert seen["Leaks$ByCompiled"] >= 1 and seen["Leaks$ByInterpreted"] == 1
        assert "Shenandoah" in flags or cli.run_json("info", jvm.pid)["heap"]["collections"] > first


@pytest.mark.parametrize("name", ["8", "17"])
def test_dead_objects_of_unloaded_classes_do_not_derail_it(name, folder):
    with run_leaks(
        jdk(name), folder, "-XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=0", ("unload",)
    ) as jvm:
        for _ in range(2):
            jvm.ask("gc")
        jvm.ask("churn")
        assert counts(jvm.pid)["Leaks$Entry"] == 30_300


@pytest.mark.parametrize(
    "name, flags", [("8", "-XX:+UseSerialGC"), ("17", "-XX:+UseG1GC"), ("25", "-XX:+UseParallelGC")]
    + newer("-XX:+UseParallelGC")
)
def test_a_core_taken_inside_a_collection(name, flags, folder):
    with run_leaks(jdk(name), folder, flags) as jvm:
        jvm.process.stdin.write("gc\n" * 5000)
        jvm.process.stdin.flush()
        while True:
            time.sleep(0.01)
            jvm.stop()
            if "garbage collection" in cli.run("stack", jvm.pid, status=(0, 3)).stderr:
                break
            jvm.resume()
        core = jvm.gcore()
    document = cli.run_json("histo", core, status=3)
    assert any("garbage collection" in warning for warning in document["warnings"])
    assert document["bytes"] + document["bytes_not_understood"] > 7_000_000
    assert bool(document["bytes_not_understood"]) == any(
        "not understood" in warning for warning in document["warnings"]
    )
    for command in (["stack"], ["retained"], ["dump", "-o", folder / "heap.hprof"]):
        assert "garbage collection" in cli.run(*command, core, status=3).stderr
