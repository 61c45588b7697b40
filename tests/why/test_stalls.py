"""What stops a whole JVM: a full heap, and a safepoint that does not come."""

import os

import pytest

from support import cli
from support.jdks import newer
from support.troubles import check_of, frames_of, groups_of, kinds, matrix, run_troubles, why, why_until

thorough = pytest.mark.thorough
WITHOUT_POLLS = ("-Xbatch -XX:+UseSerialGC -XX:-TieredCompilation -XX:GuaranteedSafepointInterval=0 "
                 "-XX:+IgnoreUnrecognizedVMOptions -XX:-UseBiasedLocking -XX:-UseCountedLoopSafepoints").split()


def is_spinning(document):
    """In the loop, and not just late for want of a CPU."""
    groups = [group for finding in document["findings"] for group in groups_of(finding, "spinner")]
    return [group for group in groups if group["frames"] and group["frames"][0]["text"].startswith("Stuck.spin(")]


@pytest.mark.parametrize("name", matrix("8", "11", "25") + newer())
def test_a_loop_holds_up_a_safepoint(name, folder):
    with run_troubles(name, folder, "Troubles", "", WITHOUT_POLLS) as jvm:
        print("spinAndCollect", file=jvm.process.stdin, flush=True)
        why_until(jvm.pid, lambda document: is_spinning(document) and len(document["findings"][0]["groups"]) == 1)
        for target, certainty in ((lambda: jvm.pid, "unchanged"), (jvm.core, "seen_once")):
            (finding,) = why(target())["findings"]
            assert (finding["title"], finding["certainty"]) == ('"spinner" is holding up a safepoint', certainty)
            assert "Collect" in finding["explanation"]
            assert frames_of(finding, "spinner")[0].startswith("Stuck.spin(")


def test_a_loop_holds_up_a_handshake(folder):
    flags = [*WITHOUT_POLLS, "-XX:+HandshakeALot", "-XX:GuaranteedSafepointInterval=100"]
    with run_troubles("25", folder, "Troubles", "", flags) as jvm:
        print("spin", file=jvm.process.stdin, flush=True)
        (finding,) = why_until(jvm.pid, is_spinning)["findings"]
        assert finding["title"].endswith(" is holding up a handshake, and every safepoint after it")


@pytest.mark.parametrize(
    "name, collector",
    [("8", "Parallel"), ("11", "ConcMarkSweep"), ("17", "Shenandoah"), ("21", "G1"), ("25", "Z"), ("25", "Serial")]
    + [pytest.param(*row, marks=thorough)
       for row in [("8", "G1"), ("11", "Z"), ("17", "Z"), ("21", "Parallel"), ("25", "G1"), ("25", "Shenandoah")]]
    + newer("G1") + newer("Parallel") + newer("Z") + newer("Shenandoah"),
)
def test_a_full_heap(name, collector, folder):
    size = "-Xmx256m" if (name, collector) == ("11", "Z") else "-Xmx48m"  # That one keeps 38 MiB to itself.
    flags = [size, "-XX:TieredStopAtLevel=1", "-XX:-UseGCOverheadLimit", f"-XX:+Use{collector}GC"]
    flags += ["-Djdk.reflect.useNativeAccessorOnly=true"]  # Reflection must not make classes in a full heap.
    with run_troubles(name, folder, "Hoards", "some", flags) as jvm:
        assert kinds(why(jvm.pid)) == []
        jvm.ask("fill")
        finding, error = why_until(jvm.pid, lambda document: document["complete"])["findings"]
        assert "an OutOfMemoryError for the heap" in error["title"]
        assert finding["kind"] == "full_heap" and "OutOfMemoryError" in finding["explanation"]
        assert " × Hoards$Session → byte[], held by Hoards.REGISTRY.latest." in finding["explanation"]
        assert finding["objects"][0]["retained_bytes"] > 28 << 20
        assert "linked to more of its kind by .earlier" in finding["objects"][1]["role"]

        jvm.ask("drop")
        recovered = why_until(jvm.pid, lambda document: document["complete"])
        assert kinds(recovered) == ["out_of_memory"]


def test_a_heap_is_full_before_any_error_unless_it_is_seen_to_cope_or_holds_soft_references(folder):
    with run_troubles("17", folder, "Hoards", "nearlyFill", ["-Xmx128m", "-XX:+UseG1GC"]) as jvm:
        coping = why_until(jvm.pid, lambda document: not document["findings"])
        check = check_of(coping, "full_heap")
        assert check["result"] == "unsure" and "keeps up" in check["note"]
        assert "held by Hoards.REGISTRY" in check["note"]
        (finding,) = why(jvm.pid, "--wait", 0)["findings"]
        assert finding["title"].startswith("The heap is full") and "Error" not in finding["explanation"]
        assert check_of(why(jvm.pid, "--no-heap"), "full_heap")["result"] == "not_checked"

        no_room = cli.run("why", jvm.pid, status=3, env={**os.environ, "TMPDIR": str(folder / "missing")})
        assert "not checked: " in no_room.stdout and "TMPDIR" in no_room.stderr

    with run_troubles("17", folder, "Hoards", "cacheSoftly",
                      ["-Xmx128m", "-XX:+UseG1GC", "-XX:SoftRefLRUPolicyMSPerMB=100000"]) as jvm:
        cached = why(jvm.pid)
        assert kinds(cached) == [] and "is strongly reachable" in check_of(cached, "full_heap")["note"]


def test_an_error_for_one_long_array_does_not_make_the_heap_full(folder):
    with run_troubles("17", folder, "Hoards", "halfFill askTooMuch", ["-Xmx64m", "-XX:+UseG1GC"]) as jvm:
        assert kinds(why(jvm.pid)) == ["out_of_memory"]


def test_a_heap_that_is_never_collected(folder):
    with run_troubles("17", folder, "Hoards", "nearlyFill drop", ["-XX:+UseEpsilonGC", "-Xlog:disable"]) as jvm:
        (finding,) = why(jvm.pid)["findings"]
        assert finding["title"].startswith("The heap is full: Epsilon has handed out")
