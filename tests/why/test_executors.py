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


def assert_broken_executors(document, name):
    for kind in executors_of(name):
        called, workers = EXECUTORS[kind]
        stuck, starved = about(document, f"{kind} stuck"), about(document, f"{kind} starved")
        assert stuck["kind"] == starved["kind"] == "starved_executor"
        assert f"7 queued tasks wait for {called.format('stuck')}" in stuck["explanation"]
        assert stuck["threads_held_up"] == starved["threads_held_up"] == workers
        assert called.format("starved") in starved["title"] and starved["title"].endswith("in its own queue")
        assert starved["certainty"] == "certain"
    for scene in AWAITED:
        finding = about(document, f"{scene} chained")
        assert finding == about(document, f"{scene} submitted")
        assert f'"{scene} sleeper" is sleeping' in finding["explanation"]
    for thread, awaited in RUNNING.items():
        finding = about(document, thread)
        assert (finding["kind"], finding["certainty"]) == ("deadlock", "certain"), thread
        assert awaited in finding["explanation"], thread
    assert about(document, "loop crossed") == about(document, "loop other")
    for scene in on_channels(name, "nio handler"):
        assert f'The event loop "{scene}-1" is stuck, with 3 channels' in about(document, scene)["title"]


@pytest.mark.parametrize("name, is_virtual", rows(("8", False), ("17", False), ("25", True)))
def test_stuck_workers_queued_tasks_and_running_ones(name, is_virtual, folder):
    scenes = [f"{kind} {scene}" for kind in executors_of(name) for scene in ("stuck", "starved")] + AWAITED
    scenes += [" ".join(thread.split()[:2]) for thread in RUNNING] + ["loop crossed"]
    scenes += on_channels(name, "nio handler")
    with run_scenes(name, folder, "Workers", scenes, is_virtual) as jvm:
        assert_broken_executors(why_of_all(jvm.pid, len(scenes)), name)
        cli.run("capture", jvm.pid, "-o", folder / "capture")
    assert_broken_executors(why(folder / "capture"), name)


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
