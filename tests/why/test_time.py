"""What only time shows: threads that burn a core, collections that leave no rest, and stalls that begin later."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest

from support import cli
from support.burners import run_burners
from support.processes import spawn
from support.troubles import check_of, kinds, matrix, why

thorough = pytest.mark.thorough
FAST = ("-XX:+UseSerialGC",)
BURNS = {
    "loopedMap": '"pricer" burns a core inside one call of HashMap.get, called by Burners.price (',
    "regex": '"validator" burns a core inside one call of Matcher.matches, called by Burners.lambda$regex',
    "flag": '"poller" burns a core in a loop that gets nowhere, inside one call of Burners.awaitFlag (',
    "selector": '"event-loop" burns a core on a selector that spins, in ',
}


def until(jvm, is_there):
    """The JIT changes frames for a while, and a crowded machine may leave a thread too few turns."""
    deadline = time.monotonic() + 60
    while not is_there(document := cli.run_json("why", "--no-heap", jvm.pid, status=(0, 3))):
        assert time.monotonic() < deadline, document["checks"]
    cli.check_schema(document)
    return document


def found(jvm, kind):
    document = until(jvm, lambda document: kind in kinds(document))
    (finding,) = [each for each in document["findings"] if each["kind"] == kind]
    return finding


def check_burns(jvm):
    for scene, title in BURNS.items():
        jvm.ask(scene)
        finding = found(jvm, "burning_thread")
        assert finding["title"].startswith(title)
        assert finding["threads_held_up"] == (3 if scene == "loopedMap" else 1)
    jvm.ask("rest")


@pytest.mark.parametrize("name", matrix("8"))
def test_threads_that_burn(name, folder):
    with run_burners(name, folder, FAST) as jvm:
        check_burns(jvm)


def test_virtual_threads_that_burn(folder):
    with run_burners("25", folder, ["-Dvirtual=true", "-XX:TieredStopAtLevel=1"]) as jvm:
        for scene in ("loopedMap", "regex", "flag"):
            jvm.ask(scene)
            assert found(jvm, "burning_thread")["title"].startswith(BURNS[scene])


@pytest.mark.parametrize("name", matrix("21"))
def test_busy_threads_that_get_somewhere(name, folder):
    with run_burners(name, folder, FAST) as jvm:
        for scene in ("lookups", "matches", "sameMatch", "sameLookup", "sorts", "checksums", "copies", "computation"):
            jvm.ask(scene)
            words = "as in a long computation" if scene == "computation" else '"batch"'

            def is_told(document, words=words):
                assert kinds(document) == []
                note = check_of(document, "burning_thread")["note"] or ""
                return words in note and "too little" not in note

            until(jvm, is_told)


def test_one_instant_cannot_tell(folder):
    with run_burners("17", folder, FAST) as jvm:
        assert {check_of(why(jvm.pid), kind)["result"] for kind in ("burning_thread", "collection_storm")} == {"clear"}
        jvm.ask("flag")
        for document, remedy in ((why(jvm.pid, "--wait", 0), "--wait 0"), (why(jvm.core()), "the running process")):
            for kind in ("burning_thread", "collection_storm"):
                assert check_of(document, kind)["result"] == "not_checked"
                assert remedy in check_of(document, kind)["note"]


@pytest.mark.parametrize(
    "name, flags",
    [("8", "-XX:+UseParallelGC"), ("21", "-XX:+UseG1GC -XX:-UsePerfData"), ("25", "-XX:+UseZGC")]
    + [pytest.param(*row, marks=thorough)
       for row in [("11", "-XX:+UseConcMarkSweepGC"), ("17", "-XX:+UseShenandoahGC"), ("25", "-XX:+UseSerialGC"),
                   ("25", "-XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent"), ("25", "-XX:+UseG1GC -Dvirtual=true")]],
)
def test_the_caller_of_system_gc(name, flags, folder):
    with run_burners(name, folder, flags.split()) as jvm:
        jvm.ask("explicitCollections")
        until(jvm, lambda document: any('caused by System.gc() in "janitor", at Burners.tidy (' in finding["title"]
                                        for finding in document["findings"]))


def test_memory_that_runs_short(folder):
    with run_burners("17", folder, [*FAST, "-Xmx32m", "-XX:MaxDirectMemorySize=8m"]) as jvm:
        for scene, cause in (("directBuffers", 'direct memory running short in "encoder", at Burners.lambda$'),
                             ("nearlyFull", "a heap that is nearly full")):
            jvm.ask(scene)
            until(jvm, lambda document, cause=cause: any(cause in each["title"] for each in document["findings"]))


@contextmanager
def watching(jvm, *options):
    """Returns once the first diagnosis has found nothing."""
    log = jvm.folder / "watch.log"
    with open(log, "w") as errors, spawn([cli.JLOUPE, "why", "--watch", *map(str, options), str(jvm.pid)],
                                         stdout=subprocess.PIPE, stderr=errors,
                                         env={**os.environ, "JLOUPE_LOG": "debug"}) as watch:
        while "the watch is on" not in log.read_text():
            assert watch.poll() is None, watch.stdout.read()
            time.sleep(0.05)
        try:
            yield watch
        finally:
            watch.kill()


def result_of(watch):
    document = json.loads(watch.communicate(timeout=120)[0])
    cli.check_schema(document)
    return document


@pytest.mark.parametrize(
    "scene, kind, is_virtual",
    [("alsoHold", "lock_queue", False), ("alsoHold", "lock_queue", True), ("silentPeer", "silent_peer", True),
     ("flag", "burning_thread", False), ("explicitCollections", "collection_storm", False)],
)
def test_a_watch_explains_the_first_stall(scene, kind, is_virtual, folder):
    with run_burners("25", folder, [*FAST, f"-Dvirtual={str(is_virtual).lower()}"]) as jvm:
        jvm.ask("searches")
        with watching(jvm, "--json") as watch:
            jvm.ask(scene)
            document = result_of(watch)
        assert (document["watch"]["end"], kinds(document)) == ("stall", [kind])


def test_a_watch_keeps_the_evidence(folder):
    with run_burners("17", folder, FAST) as jvm:
        jvm.ask("searches")
        with watching(jvm, "--capture", folder / "stalls") as watch:
            jvm.ask("alsoHold")
            text = watch.communicate(timeout=120)[0]
        core, document, kept = sorted((folder / "stalls").iterdir())
        assert '8 threads are queued behind "reindexer"' in text and str(core) in text and kept.read_text() == text
        assert kinds(json.loads(document.read_text())) == kinds(why(core)) == ["lock_queue"]
        assert cli.run("why", "--watch", jvm.pid).stdout.startswith("A stall was under way as the watch began")


def test_a_watch_ends_without_a_stall(folder):
    with run_burners("17", folder, FAST) as jvm:
        jvm.ask("searches")
        with watching(jvm, "--json") as watch:
            watch.send_signal(signal.SIGTERM)
            document = result_of(watch)
            assert (watch.returncode, document["watch"]["end"], kinds(document)) == (0, "interrupted", [])
        with watching(jvm) as watch:
            jvm.process.terminate()
            assert watch.communicate(timeout=120)[0].endswith("and then the JVM exited.\n") and watch.returncode == 0


def test_workers_that_begin_to_sleep_for_seconds_are_a_stall(folder):
    with run_burners("17", folder, FAST) as jvm, watching(jvm, "--json") as watch:
        jvm.ask("slowJobs")
        (finding,) = result_of(watch)["findings"]
    assert finding["kind"] == "starved_executor" and finding["title"].startswith("All 4 workers")


def test_a_watch_only_tells_of_work_that_was_as_slow_at_its_start(folder):
    with run_burners("17", folder, FAST) as jvm:
        jvm.ask("slowJobs")
        with watching(jvm) as watch:
            while "this may only be slow (All 4 workers" not in (folder / "watch.log").read_text():
                assert watch.poll() is None, watch.stdout.read()
                time.sleep(0.05)
            watch.send_signal(signal.SIGTERM)
            assert watch.communicate(timeout=120)[0].startswith("No stall was proved in ")


def test_wrong_usage_of_a_watch(folder):
    assert "needs a process id" in cli.run("why", "--watch", "core.1", status=2).stderr
    assert "--capture needs --watch" in cli.run("why", "--capture", folder, os.getpid(), status=2).stderr
    assert "--wait 0" in cli.run("why", "--watch", "--wait", 0, os.getpid(), status=2).stderr
