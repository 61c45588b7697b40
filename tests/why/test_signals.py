"""Waits for what records no owner or has several, exits that do not come, and healthy programs that look the same."""

import re

import pytest

from support import cli
from support.jdks import newer
from support.troubles import (QUIET, check_of, finding_with, groups_of, is_copied, kinds, matrix, run_troubles,
                              sleeping_jloupe, why, why_until)

thorough = pytest.mark.thorough
SCENES = ("lostCountDown droppedFutures lostNotify missingParties deadConsumer stalledPipeline selfFeeding "
          "leakedPermits slowHolders nestedPermits latchUnderLock nestedMonitors stampedAgain readers")
THREADS = ([("8", ""), ("25", "-Dvirtual=true")]
           + [pytest.param(*row, marks=thorough)
              for row in [("11", ""), ("17", ""), ("21", ""), ("25", ""),
                          ("25", "-Dvirtual=true -XX:-UseSerialGC -XX:+UseZGC")]]
           + newer("-Dvirtual=true"))

# By a thread that each finding shows: its kind, whether it is proved, the threads held up, and a part of its title.
EXPECTED = {
    "gatherer": ("never_woken", True, 1, "waits for a CountDownLatch, and nothing can ever count it down"),
    "caller": ("never_woken", True, 3, "3 threads wait for the result of a CompletableFuture, and nothing can ever"),
    "submitter": ("never_woken", True, 1, "a FutureTask, and nothing can ever run it"),
    "late": ("never_woken", True, 1, "nothing can ever notify it"),
    "rower": ("never_woken", True, 3, "the other parties at a CyclicBarrier"),
    "dancer": ("never_woken", True, 2, "the other parties at a Phaser"),
    "logger": ("never_woken", False, 6, r'\(Signals\$Appender.events\), and "appender-1", which was to take .* ended'),
    "feeder": ("never_woken", False, 4, 'emptied by "parser-1", and in the end for "storer-1", which is sleeping'),
    "crawler": ("deadlock", False, 1, "waits for room in a LinkedBlockingQueue .* that it empties itself"),
    "starved": ("never_woken", False, 4,
                r"\(Signals\$Bulkhead.LEAKY\), and no thread was found that would release one"),
    "patient": ("never_woken", False, 5, 'held by "hoarder-." and "hoarder-.", both of which are sleeping'),
    "nester": ("deadlock", False, 2, r"NESTED\) while it holds one itself"),
    "starter": ("deadlock", False, 2, '"loader-1"'),
    "clerk": ("deadlock", False, 2, '"postman-1"'),
    "stamper": ("deadlock", False, 1, "waits for a StampedLock while it holds one itself"),
    "upgrader": ("deadlock", True, 1, "waits for a write lock while it holds the read lock itself"),
    "searcher": ("deadlock", True, 2, '"indexer-1"'),
    "viewer": ("lock_queue", False, 6, '6 threads are queued behind "exporter-."'),
}
# One snapshot cannot tell these from work that goes on.
NEED_TIME = {"starved", "patient", "feeder"}


def finding_of(document, crew):
    (finding,) = [each for each in document["findings"]
                  if any(group["threads"][0]["name"].startswith(f"{crew}-") for group in each["groups"])]
    return finding


def assert_found(document, crews, unproved):
    for crew in crews:
        kind, is_proved, held_up, title = EXPECTED[crew]
        finding = finding_of(document, crew)
        assert (finding["kind"], finding["threads_held_up"]) == (kind, held_up), crew
        assert finding["certainty"] == ("certain" if is_proved else unproved), crew
        assert re.search(title, finding["title"]), finding["title"]


@pytest.mark.parametrize("name, flags", THREADS)
def test_every_cause_is_named(name, flags, folder):
    with run_troubles(name, folder, "Signals", SCENES, [*QUIET, *flags.split()]) as jvm:
        live = why_until(jvm.pid, lambda document: sum(each["threads_held_up"] for each in document["findings"])
                         == sum(row[2] for row in EXPECTED.values()))
        assert_found(live, EXPECTED, "unchanged")
        assert len(live["findings"]) == len(EXPECTED)
        assert "DiscardPolicy" in str(finding_of(live, "submitter")["next"])
        assert "The barrier lacks 1 of its 4 parties" in finding_of(live, "rower")["explanation"]
        assert 'behind the writer "updater-1"' in finding_of(live, "viewer")["explanation"]

        unproved = why(jvm.pid, "--wait=20", "--no-heap")
        assert not any("ever" in each["title"] for each in unproved["findings"])
        assert "--no-heap" in check_of(unproved, "never_woken")["note"]
        cli.run("capture", jvm.pid, "-o", folder / "capture", status=(0, 3))
    dead = why(folder / "capture")
    assert_found(dead, EXPECTED.keys() - NEED_TIME, "seen_once")
    assert "one snapshot cannot tell" in check_of(dead, "never_woken")["note"]


def test_a_collection_between_the_snapshots_does_not_hide_a_circle_of_virtual_threads(folder):
    with run_troubles("25", folder, "Signals", "selfFeeding", [*QUIET, "-Dvirtual=true"]) as jvm:
        why_until(jvm.pid, kinds)
        with sleeping_jloupe("why", "--wait", 1000, jvm.pid) as looking:
            jvm.ask("collect")
            assert looking.communicate()[0].startswith('1. Deadlock: "crawler-1" waits for room')


@pytest.mark.parametrize("name, flags", THREADS)
def test_work_that_waits_its_turn_is_no_finding(name, flags, folder):
    scenes = ("backPressure periodicDrain blockingSubmit turningPermits rounds readersAndWriters idleWorkers "
              "awaitShutdown")
    with run_troubles(name, folder, "Flows", scenes, [*QUIET, *flags.split()]) as jvm:
        for wait in (500, 100, 0, 0, 0):
            document = cli.run_json("why", "--wait", wait, jvm.pid, status=(0, 3))
            assert [each["title"] for each in document["findings"]] == []


def test_the_heap_is_copied_only_for_a_suspicion(folder):
    with run_troubles("17", folder, "Flows", "backPressure periodicDrain awaitShutdown") as jvm:
        assert not is_copied("--wait=20", jvm.pid)
    with run_troubles("17", folder, "Signals", "lostCountDown") as jvm:
        why_until(jvm.pid, kinds)
        assert is_copied("--wait=20", jvm.pid)
        check = check_of(why(jvm.pid, "--wait=20", "--no-heap"), "never_woken")
        assert check["result"] == "unsure" and '"gatherer-1" waits for a CountDownLatch' in check["note"]


@pytest.mark.parametrize("name", matrix("8", "25") + newer())
def test_what_keeps_a_jvm_alive_after_main(name, folder):
    with run_troubles(name, folder, "Signals", "forgottenExecutor leaveMain") as jvm:
        (finding,) = why_until(jvm.pid, kinds)["findings"]
        assert finding["title"] == 'main has ended, and only the idle thread "uploader" keeps the JVM alive'
    with run_troubles(name, folder, "Flows", "serverWithoutMain") as jvm:
        server = why_until(jvm.pid, lambda document: "main has returned" in str(check_of(document, "exit")["note"]))
        assert kinds(server) == [] and check_of(server, "exit")["result"] == "clear"


@pytest.mark.parametrize("name", matrix("11", "21") + newer())
def test_hooks_that_block(name, folder):
    with run_troubles(name, folder, "Signals", "exitInHook") as jvm:
        document = why_until(jvm.pid, lambda document: "deadlock" in kinds(document))
        finding = finding_with(document, "flusher")
        assert check_of(document, "exit")["consequence"]
        assert finding["title"] == 'Deadlock: the shutdown hook "flusher" called System.exit while the JVM exits'
    with run_troubles(name, folder, "Signals", "blockedHook") as jvm:
        (finding,) = why_until(jvm.pid, lambda document: "worker" in str(document["findings"]))["findings"]
        assert finding["kind"] == "exit" and groups_of(finding, "drainer")[0]["role"] == 'waiting for "worker" to end'
        assert finding["title"].startswith('The JVM cannot exit: it waits for the shutdown hook "drainer", and in')
