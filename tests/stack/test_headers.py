"""The first line of each thread, held against jstack's, and against what dump analysers look for."""

import os
import re

import pytest

from support import cli
from support.jdks import jdk, newer
from support.jvm import kernel_keeps_cores, run_program

HEADER = re.compile(
    r'^"(?P<name>.+)"(?P<java> #\d+.*? prio=\d+)?(?: os_prio=(?P<os_prio>\S+))?(?: cpu=(?P<cpu>\d+\.\d\d)ms)?'
    r"(?: elapsed=(?P<elapsed>\d+\.\d\d)s)? tid=(?P<tid>\w+) nid=(?P<nid>\w+) ",
    re.MULTILINE,
)
PERIODIC = "VM Periodic Task Thread"
FIXED_THREADS = ["-XX:-UseDynamicNumberOfGCThreads"]
THOROUGH = pytest.mark.thorough


def headers(text):
    return {match["tid"]: match for match in HEADER.finditer(text)}


def own_threads(text):
    return [(each["name"], each["tid"], each["nid"]) for each in HEADER.finditer(text) if not each["java"]]


def assert_same_own_threads(ours, theirs):
    # Before JDK 25, jstack leaves this one's name out.
    named = [each for each in own_threads(ours) if each[0] != "JFR Thread Sampler"]
    assert sorted(named) == sorted(own_threads(theirs))
    names = [each["name"] for each in HEADER.finditer(ours)][-len(own_threads(ours)) :]
    assert (names[0], names[-1]) == ("VM Thread", PERIODIC)
    assert "<EndOfDump>" not in ours


@pytest.mark.parametrize(
    "name, flags",
    [
        ("8.0.112", "-XX:+UseG1GC -XX:+UseStringDeduplication"),
        ("8", "-XX:+UseParallelGC"),
        pytest.param("8.0.112", "-XX:+UseConcMarkSweepGC", marks=THOROUGH),
        pytest.param("11", "-XX:+UseG1GC", marks=THOROUGH),
        pytest.param("21", "-XX:+UseZGC -XX:+ZGenerational", marks=THOROUGH),
        pytest.param("21", "-XX:+UseShenandoahGC -XX:StartFlightRecording", marks=THOROUGH),
        pytest.param("25", "-XX:+UseSerialGC -XX:StartFlightRecording", marks=THOROUGH),
        ("17", "-XX:+UseG1GC -Xlog:async"),
        ("25", "-XX:+UseG1GC -Xlog:async"),
    ] + newer("-XX:+UseG1GC") + newer("-XX:+UseZGC"),
)
def test_the_vms_threads_and_the_times_are_jstacks(name, flags, folder):
    with run_program(jdk(name), folder, "Resting", FIXED_THREADS + flags.split()) as jvm:
        before = cli.run("stack", jvm.pid).stdout
        theirs = jvm.tool("jstack", str(jvm.pid))
        after = cli.run("stack", jvm.pid).stdout
        assert_same_own_threads(after, theirs)
        assert set(own_threads(cli.run("stack", "--mixed", jvm.pid).stdout)) >= set(own_threads(theirs))
        assert "native" not in {thread["kind"] for thread in cli.run_json("stack", jvm.pid)["threads"]}
        lasting = [
            (headers(before)[tid], thread, headers(after)[tid])
            for tid, thread in headers(theirs).items()
            if not thread["java"] or thread["name"] in ("main", "parked")
        ]
        for earlier, thread, later in lasting:
            assert later["os_prio"] == thread["os_prio"]
            assert float(later["cpu"]) >= float(earlier["cpu"]) and later["elapsed"]
            if jvm.jdk.release > 8:
                assert float(earlier["cpu"]) <= float(thread["cpu"]) <= float(later["cpu"]), thread["name"]
                # jstack counts from just before a thread's start, or for `main` from just after it.
                assert float(earlier["elapsed"]) - 2 < float(thread["elapsed"]) < float(later["elapsed"]) + 2
        cli.run("capture", jvm.pid, "-o", folder / "capture")
        captured = cli.run("stack", folder / "capture").stdout
        assert_same_own_threads(captured, theirs)
        assert {(each["os_prio"], each["cpu"], each["elapsed"]) for each in headers(captured).values()} == {
            ("0", None, None)
        }


def test_priorities_from_the_kernel_and_what_a_core_knows(folder):
    with run_program(jdk("21"), folder, "Resting", ["-XX:ThreadPriorityPolicy=1", "-Xshare:off"]) as jvm:
        def thread(text, name):
            return next(each for each in HEADER.finditer(text) if each["name"] == name)

        os.setpriority(os.PRIO_PROCESS, int(thread(cli.run("stack", jvm.pid).stdout, "main")["nid"]), 19)
        theirs, ours = jvm.tool("jstack", str(jvm.pid)), cli.run("stack", jvm.pid).stdout
        for name in ("main", "parked", "VM Thread"):
            assert thread(ours, name)["os_prio"] == thread(theirs, name)["os_prio"]
        assert thread(ours, "main")["os_prio"] == "19"
        dead = cli.run("stack", jvm.core()).stdout
    assert (thread(dead, "main")["os_prio"], thread(dead, PERIODIC)["os_prio"]) == (None, "unknown")
    assert "elapsed=" not in dead and "cpu=0.00ms" not in dead
    if kernel_keeps_cores():  # It counts in ticks.
        assert 0.2 < float(thread(dead, "main")["cpu"]) / float(thread(ours, "main")["cpu"]) < 5


def test_analysers_find_every_thread_and_the_end(folder):
    flags = ["-Xbatch", "-Djdk.virtualThreadScheduler.parallelism=16"]
    with run_program(jdk("25"), folder, "VirtualZoo", flags) as jvm:
        threads = cli.run_json("stack", jvm.pid)["threads"]
        text, filtered = (cli.run("stack", *options, jvm.pid).stdout for options in ([], ["--state", "BLOCKED"]))
    listing, _, deadlocks = text.partition("\nFound one Java-level deadlock:")
    lines = [line for line in listing.splitlines() if line.startswith('"')]
    assert deadlocks and all(HEADER.match(line) and "prio=" in line for line in lines)
    assert listing.endswith(f"{lines[-1]}\n\n") and lines[-1].startswith(f'"{PERIODIC}"')
    virtual = [thread for thread in threads if thread["kind"] == "virtual"]
    assert "" in {thread["name"] for thread in virtual}
    assert [HEADER.match(line)["name"] for line in lines if re.search(r'" #\d+ (\[\d+\] )?virtual ', line)] == [
        thread["name"] or f"#{thread['id']}" for thread in virtual
    ]
    assert PERIODIC not in filtered and "\n<EndOfDump>\n\n\nFound one Java-level deadlock:" in filtered
