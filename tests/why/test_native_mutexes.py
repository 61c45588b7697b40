"""Waits for the mutexes of a JNI library, which the JVM knows nothing of."""

import pytest

from support import cli
from support.jdks import newer
from support.troubles import QUIET, check_of, finding_with, kinds, run_troubles, why, why_until

# Each virtual thread here is pinned, and so needs a carrier of its own.
VIRTUAL = "-Dvirtual=true -Djdk.virtualThreadScheduler.parallelism=32"
THREADS = [("8", ""), ("25", VIRTUAL), pytest.param("17", "", marks=pytest.mark.thorough)] + newer("")


@pytest.mark.parametrize("name, flags", THREADS)
def test_a_wait_leads_to_the_owner(name, flags, folder):
    with run_troubles(name, folder, "Mutexes", "crossed withMonitor abandoned kept", [*QUIET, *flags.split()]) as jvm:
        document = why_until(jvm.pid, lambda document: len(kinds(document)) == 4, wait=500)
        cli.run("capture", jvm.pid, "-o", folder / "capture")
    for first, second in ("left-1", "right-1"), ("caller-1", "callback-1"):
        finding = finding_with(document, first)
        assert finding == finding_with(document, second) and finding["kind"] == "deadlock"
        assert f'a native mutex, held by "{second}"' in finding["explanation"]
    assert "which has ended or is no Java thread" in finding_with(document, "latecomer-1")["title"]
    assert '"asker-1" waits for a native mutex, held by "keeper"' in finding_with(document, "asker-1")["title"]
    owner = next(each for each in cli.run_json("stack", folder / "capture")["threads"] if each["name"] == "keeper")
    is_taken_for_process = f"\nneighbours\tprocess={owner['nid']}\t".encode() in (folder / "capture").read_bytes()
    assert not is_taken_for_process
    captured = check_of(why(folder / "capture"), "deadlock")
    assert captured["result"] == "unsure" and '"left-1"' in captured["note"]


def test_mutexes_that_change_hands_are_no_finding(folder):
    with run_troubles("21", folder, "Mutexes", "healthy") as jvm:
        for wait in (500, 500, 0):
            assert kinds(why(jvm.pid, "--wait", wait)) == []
