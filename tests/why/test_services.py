"""Outages and their healthy twins, behind the layers that services have."""

import re

import pytest

from support import cli
from support.jdks import newer
from support.libraries import run_libraries
from support.troubles import QUIET, check_of, run_troubles, why, why_until

THREADS = ([("8", ""), ("25", "-Dvirtual=true")]
           + [pytest.param(name, "", marks=pytest.mark.thorough) for name in ("11", "17", "21")] + newer(""))
TITLES = {
    "leftLock": '"careless-1" has gone idle with a ReentrantLock still locked, which holds up 2 threads',
    "stuckTimer": 'The only worker of timer "clock-1" is stuck, with 1 queued task waiting',
    "shutGate": "2 threads wait for a CountDownLatch, and no thread was found that would count it down",
    "leakedQueuePool": "2 threads wait for an item from an ArrayBlockingQueue, and no thread was found that would put",
    "closingUnderLock": 'Deadlock: "(closer|flusher)-1" and "(closer|flusher)-1" wait for each other',
    "countedRetries": 'The only worker of executor "retrier" is stuck',
    "deadReader": '"asker-1" waits for the result of a CompletableFuture, and .*"answers-1".* has ended',
}


def titles(document):
    return [finding["title"] for finding in document["findings"]]


def watched_titles(pid, count):
    """Of findings that take the whole of the usual watch."""
    for _ in range(6):
        if len(found := titles(why(pid, "--wait", 500))) == count:
            break
    return sorted(found)


def named(document):
    return {scene for scene, start in TITLES.items() if any(re.match(start, title) for title in titles(document))}


@pytest.mark.parametrize("name, flags", THREADS)
def test_each_cause_is_named(name, flags, folder):
    with run_troubles(name, folder, "Services", " ".join(TITLES), [*QUIET, *flags.split()]) as jvm:
        # A virtual thread is seen to retry only if the watch outlasts its sleep.
        live = why_until(jvm.pid, lambda document: named(document) == TITLES.keys(), wait=200)
        assert len(titles(live)) == len(TITLES)
        cli.run("capture", jvm.pid, "-o", folder / "capture", status=(0, 3))
    assert named(why(folder / "capture")) >= {"leftLock", "stuckTimer"}


@pytest.mark.parametrize("name, flags", THREADS)
def test_healthy_twins_are_no_finding(name, flags, folder):
    scenes = "longJobs hiddenConsumers openedByCallback eventStreams pendingCall quietTimers slowPipe countedPolls"
    with run_troubles(name, folder, "Services", scenes, [*QUIET, *flags.split()]) as jvm:
        for wait in (500, 500, 0):
            assert titles(cli.run_json("why", "--wait", wait, jvm.pid, status=(0, 3))) == []


def test_one_round_of_a_slow_dispatcher_proves_nothing(folder):
    with run_troubles("17", folder, "Services", "pendingCall", [*QUIET, "-Dround=4000"]) as jvm:
        assert [titles(why(jvm.pid, "--wait", 500)) for _ in range(6)] == [[]] * 6


def test_requests_in_timed_waits_get_no_all_clear(folder):
    with run_troubles("17", folder, "Services", "timedCrowd") as jvm:
        document = why_until(jvm.pid, lambda document: check_of(document, "never_woken")["result"] == "unsure")
        assert "3 requests wait on an Object with a time limit" in check_of(document, "never_woken")["note"]
        assert titles(document) == []


def test_a_leak_is_seen_though_no_waiter_stays_for_both_snapshots(folder):
    with run_troubles("17", folder, "Services", "impatientBorrowers") as jvm:
        found = (titles(why(jvm.pid, "--wait", 500)) for _ in range(10))
        (title,) = next(filter(None, found))
        assert "for a permit of a Semaphore, and no thread was found that would release one" in title


def test_loops_of_timed_waits(folder):
    with run_troubles("17", folder, "Services", "ownPipe endlessPolls") as jvm:
        pipe, polls = watched_titles(jvm.pid, 2)
        assert pipe == '"piper-1" waits for room in a PipedInputStream, which no thread has ever read'
        assert polls.startswith("2 threads wait for a notification on an AtomicBoolean")
    with run_troubles("17", folder, "Services", "parkedRequest") as jvm:
        document = why_until(jvm.pid, lambda document: check_of(document, "never_woken")["result"] == "unsure")
        assert '"parked-1" waits for a call of LockSupport.unpark' in check_of(document, "never_woken")["note"]
        assert titles(document) == []


def test_row_locks_lead_to_their_transaction(folder):
    with run_libraries("17", folder, "Rows", []) as jvm:
        kept, lost = watched_titles(jvm.pid, 2)
        assert kept.startswith('"updater-1" waits for a row lock of H2, held by "batch-1", which is sleeping')
        assert lost.startswith("A transaction of H2 keeps rows locked")
