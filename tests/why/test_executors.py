"""Executors, event loops, futures and caches, on the real libraries."""

import pytest

from support import cli
from support.libraries import about, rows, run_scenes, why_of_all
from support.troubles import check_of, kinds, why

# What each is called, and its number of workers.
EXECUTORS = {
    "fixed": ('executor "fixed {}"', 2),
    "scheduled": ('executor "scheduled {}"', 2),
    "forkJoin": ('ForkJoinPool "forkJoin {}"', 2),
    "tomcat": ('executor "tomcat {}"', 2),
    "jetty": ('Jetty\'s pool "jetty {}"', 2),
    "loop": ('event loop "loop {}-1"', 1),
    "nio": ('event loop "nio {}-1"', 1),
}
AWAITED = ["fixed awaited", "forkJoin awaited", "nio awaited", "guava awaited"]
# Circles through a result that is being computed, by a thread of each and what it waits for.
RUNNING = {
    "forkJoin submitted caller": "a ForkJoinTask, being run by",
    "nio submitted caller": "a Netty promise, being run by",
    "guava submitted caller": "a ListenableFuture, being run by",
    "fixed supplied caller": "a CompletableFuture, being run by",
    "fixed staged": "a CompletableFuture, being run by",
    "forkJoin streamed": "a ForkJoinTask, being run by",
    "guava loaders key 1": "the loader of an entry in a Guava cache, being run by",
    "caffeine loaders key 1": "an entry of a Caffeine cache, being computed by",
    "map loaders key 1": "an entry of a ConcurrentHashMap, being computed by",
    "async loaders": "a CompletableFuture, being run by",
}


def executors_of(name):
    return [kind for kind in EXECUTORS if kind != "tomcat" or name != "8"]


def on_channels(name, scene):
    """Debian's build of Netty cannot read from one on JDK 8."""
    return [scene] * (name != "8")


def assert_stuck_workers(document, name):
    for kind in executors_of(name):
        called, workers = EXECUTORS[kind]
        stuck = about(document, f"{kind} stuck")
        assert (stuck["kind"], stuck["threads_held_up"]) == ("starved_executor", workers)
        assert called.format("stuck") in stuck["title"] and "stuck, with 7 queued tasks" in stuck["title"]
    for scene in AWAITED:
        finding = about(document, f"{scene} chained")
        assert finding == about(document, f"{scene} submitted")
        assert f'the waits end at "{scene} sleeper", which is sleeping' in finding["title"]
    for scene in on_channels(name, "nio handler"):
        assert f'The event loop "{scene}-1" is stuck, with 3 channels' in about(document, scene)["title"]


def assert_circles(document, name):
    for kind in executors_of(name):
        called, workers = EXECUTORS[kind]
        starved = about(document, f"{kind} starved")
        assert (starved["kind"], starved["threads_held_up"]) == ("starved_executor", workers)
        assert called.format("starved") in starved["title"] and starved["title"].endswith("in its own queue")
        assert starved["certainty"] == "certain"
    for thread, awaited in RUNNING.items():
        finding = about(document, thread)
        assert (finding["kind"], finding["certainty"]) == ("deadlock", "certain"), thread
        assert awaited in finding["explanation"], thread
    assert about(document, "loop crossed") == about(document, "loop other")


@pytest.mark.parametrize("name, is_virtual", rows(("8", False), ("17", False), ("25", True)))
def test_stuck_workers_queued_tasks_and_running_ones(name, is_virtual, folder):
    scenes = [f"{kind} {scene}" for kind in executors_of(name) for scene in ("stuck", "starved")] + AWAITED
    scenes += [" ".join(thread.split()[:2]) for thread in RUNNING] + ["loop crossed"]
    scenes += on_channels(name, "nio handler")
    with run_scenes(name, folder, "Workers", scenes, is_virtual) as jvm:
        document = why_of_all(jvm.pid, len(scenes))
        assert_circles(document, name)
        assert_stuck_workers(document, name)
        cli.run("capture", jvm.pid, "-o", folder / "capture")
    # Before JDK 21, one snapshot cannot tell how long a thread sleeps.
    captured = why(folder / "capture")
    assert_circles(captured, name)
    if int(name) >= 21:
        assert_stuck_workers(captured, name)
    else:
        assert "are stuck, with" in check_of(captured, "starved_executor")["note"]


@pytest.mark.parametrize("name, is_virtual", rows(("11", False)))
def test_executors_that_turn_over_or_have_nothing_queued_are_no_finding(name, is_virtual, folder):
    scenes = [f"{kind} {scene}" for kind in executors_of(name) for scene in ("turning", "consuming")]
    with run_scenes(name, folder, "Workers", scenes + on_channels(name, "nio handling"), is_virtual) as jvm:
        for _ in range(3):
            assert kinds(why(jvm.pid, "--wait", 500)) == []


@pytest.mark.thorough
def test_a_core_cannot_tell_whether_scheduled_tasks_are_due(folder):
    with run_scenes("21", folder, "Workers", ["scheduled stuck"]) as jvm:
        why_of_all(jvm.pid, 1)
        check = check_of(why(jvm.core()), "starved_executor")
    assert check["result"] == "unsure" and "whether its scheduled tasks are due" in check["note"]
