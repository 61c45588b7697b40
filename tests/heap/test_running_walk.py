"""`histo` of a JVM that is not paused, and collects meanwhile."""

import pytest

from support import cli
from support.jdks import jdk, newer
from support.jvm import run_program

KEPT = 400_000
MIXED = "-XX:+UseG1GC -XX:InitiatingHeapOccupancyPercent=0 -XX:G1HeapWastePercent=0 -XX:MaxTenuringThreshold=1"


def kept_in(document):
    return {row["name"]: row["instances"] for row in document["classes"]}["Ageing$Kept"]


@pytest.mark.parametrize(
    "name, flags, rounds",
    [("8", "-XX:+UseParallelGC", 100), ("17", MIXED, 10**9), ("25", MIXED, 300)]
    + [
        pytest.param(*row, marks=pytest.mark.thorough)
        for row in [
            ("8", MIXED, 300),
            ("11", MIXED, 10**9),
            ("21", "-XX:+UseSerialGC", 100),
            ("21", MIXED + " -XX:-UsePerfData", 10**9),
            ("25", "-XX:+UseParallelGC -XX:+UseCompactObjectHeaders", 100),
        ]
    ]
    + newer(MIXED, 300),
)
def test_no_object_is_missed_or_counted_twice(name, flags, rounds, folder):
    with run_program(jdk(name), folder, "Ageing", ["-Xmn8m", *flags.split()], (str(KEPT), str(rounds))) as jvm:
        resting = cli.run_json("histo", jvm.pid)
        assert (kept_in(resting), resting["target"]["paused_ms"]) == (KEPT, 0)
        jvm.ask("work")
        for _ in range(15):
            assert kept_in(cli.run_json("histo", jvm.pid)) == KEPT
