"""Heaps that are divided among NUMA nodes, held against the JVM's own histogram."""

import re

import pytest

from support import cli
from support.heaps import parse_histogram
from support.jdks import BUILD, IN_BETWEEN, MAIN, jdk, newer
from support.jvm import run_program

TWO_NODES = ("env", f"LD_PRELOAD={BUILD / 'test-libraries/two-nodes/libnuma.so.1'}")
PARALLEL = "-XX:+UseParallelGC"


def thorough(names, flags):
    return [pytest.param(name, flags, marks=pytest.mark.thorough) for name in names]


def run_numa(name, folder, flags, mode):
    flags = [flags, "-XX:+UseNUMA", "-Xms64m", "-Xmx64m", "-Xmn56m"]
    return run_program(jdk(name), folder, "Numa", flags, (mode,), TWO_NODES)


def of_the_program(text):
    return [row for row in parse_histogram(text) if row[0].startswith("Numa")]


def histogram(target):
    return of_the_program(cli.run("histo", target).stdout)


@pytest.mark.parametrize("name, flags", [
    ("8", PARALLEL), ("17", PARALLEL), ("25", PARALLEL), ("21", "-XX:+UseG1GC"),
    *thorough(["11", "21", *IN_BETWEEN], PARALLEL), *thorough(["11", "17", "25"], "-XX:+UseG1GC"),
    *thorough(MAIN[1:], "-XX:+UseZGC"), *thorough(["25"], "-XX:+UseShenandoahGC")] + newer(PARALLEL))
def test_collected_objects_between_the_nodes_do_not_count(name, flags, folder):
    with run_numa(name, folder, flags, "gap") as jvm:
        # The JVM's own histogram plugs the gaps, so it comes last.
        ours = histogram(jvm.pid)
        cli.run("capture", jvm.pid, "-o", folder / "capture")
        theirs = of_the_program(jvm.jcmd("GC.class_histogram", "-all"))
        assert "-XX:+UseNUMA " in jvm.jcmd("VM.flags")
        if flags == PARALLEL and name != "8.0.112":
            text = jvm.jcmd("GC.heap_info")
            spaces = {space["name"]: space["used_bytes"] for space in cli.run_json("info", jvm.pid)["heap"]["spaces"]}
            assert len(re.findall(r"lgrp \d space \d+K, [1-9]", text)) == 2
            assert (spaces["eden"] + spaces["from"]) // 1024 == int(re.search(r"PSYoungGen .* used (\d+)K", text)[1])
    assert [row[:2] for row in ours] == [("Numa$Kept", 2000)]
    assert ours == theirs == histogram(folder / "capture")


@pytest.mark.parametrize("name, flags", [("8", PARALLEL), ("25", PARALLEL), *thorough(MAIN[1:4], PARALLEL)])
def test_an_object_may_lie_across_two_nodes(name, flags, folder):
    with run_numa(name, folder, flags, "crowd") as jvm:
        ours = histogram(jvm.pid)
        theirs = of_the_program(jvm.jcmd("GC.class_histogram", "-all"))
        from_core = histogram(jvm.core())
    assert ("Numa$Kept", 35000) in [row[:2] for row in ours] and ours == theirs == from_core
