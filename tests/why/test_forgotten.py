"""Threads that look idle but that nothing can wake, and virtual threads that pile up."""

import pytest

from support.jdks import jdk
from support.jvm import PROGRAMS, SMALL, Jvm
from support.libraries import run_libraries
from support.troubles import QUIET, check_of, is_copied, kinds, why, why_until

thorough = pytest.mark.thorough
WAITS = ("arrayTake linkedTake dequeTake priorityTake delayTake handTake transferTake handPut transfer put pill "
         "completion latch semaphore condition monitor task future phaser exchanger barrier park").split()
VIRTUAL = "-Dvirtual=true"
COMPILED = "-Xcomp -XX:CompileOnly=Forgotten::*,java.util.concurrent.*::*"


def run(name, folder, scenes, flags=""):
    sources = [PROGRAMS / f"{each}.java" for each in ("Forgotten", "Crew", "Stage")]
    classes = jdk("17").compile(*sources, options=("--release", "8"))
    return Jvm(jdk(name), folder, [*SMALL, *QUIET, *flags.split(), "-cp", str(classes), "Forgotten", *scenes.split()])


def proved(document):
    return {thread["name"].split("-")[0] for finding in document["findings"] if finding["certainty"] == "certain"
            for group in finding["groups"] for thread in group["threads"]}


def unsure_note(pid, kind):
    return check_of(why_until(pid, lambda document: check_of(document, kind)["result"] == "unsure"), kind)["note"]


@pytest.mark.parametrize("name, flags", [("25", VIRTUAL)] + [pytest.param(*row, marks=thorough) for row in [
    ("8", ""), ("8", "-Drunner=task -Dreach=stuck"), ("8", "-Drunner=platform -Dreach=ended"),
    ("17", "-Drunner=platform -Dreach=stuck"), ("17", "-Drunner=task -Dreach=ended"), ("17", COMPILED),
    ("25", "-Drunner=platform"), ("25", f"{VIRTUAL} -Drunner=task -Dreach=stuck"),
    ("25", f"{VIRTUAL} -Dreach=ended {COMPILED}")]])
def test_every_wait_on_an_abandoned_object_is_proved_endless(name, flags, folder):
    expected = {*WAITS, "ping", "pong", "joiner", *(["keeper"] if "stuck" in flags else [])}
    with run(name, folder, "all feeders selfJoin", flags) as jvm:
        why_until(jvm.pid, lambda document: len(proved(document)) > len(WAITS) / 2)
        assert proved(why(jvm.pid)) == expected


@thorough
@pytest.mark.parametrize("wait", ["linkedTake", "completion", "monitor", "handPut", "latch"])
def test_main_is_no_exception(wait, folder):
    with run("17", folder, wait) as jvm:
        assert proved(why_until(jvm.pid, kinds)) == {"main"}


@pytest.mark.parametrize("name, flags", [("17", "-Drunner=platform"), pytest.param("25", VIRTUAL, marks=thorough)])
def test_consumers_that_can_be_fed_need_no_heap(name, flags, folder):
    with run(name, folder, "consumers", flags) as jvm:
        assert not is_copied("--wait=20", jvm.pid)
        document = why(jvm.pid)
    assert kinds(document) == [] and check_of(document, "never_woken")["result"] == "clear"


@thorough
def test_a_crowd_is_one_case(folder):
    with run("25", folder, "crowds", VIRTUAL) as jvm:
        document = why_until(jvm.pid, lambda each: sum(found["threads_held_up"] for found in each["findings"]) == 6000)
    assert sorted(each["title"] for each in document["findings"]) == [
        "3,000 threads wait for a taker at a SynchronousQueue, and nothing can ever take from it",
        "3,000 threads wait for an item from a LinkedBlockingQueue, and nothing can ever put into it"]


@thorough
def test_sessions_leak_only_once_they_are_dropped(folder):
    with run("25", folder, "sessions", f"{VIRTUAL} -Dcrowd=20000 -Xmx256m") as jvm:
        assert kinds(why(jvm.pid)) == [] and not is_copied("--wait=20", jvm.pid)
    with run("25", folder, "droppedSessions", VIRTUAL) as jvm:
        (finding,) = why_until(jvm.pid, kinds)["findings"]
    assert (finding["threads_held_up"], finding["certainty"]) == (2990, "certain")


@pytest.mark.parametrize("scene", ["growingSleepers", pytest.param("growingReaders", marks=thorough)])
def test_virtual_threads_that_pile_up_are_not_denied(scene, folder):
    with run("25", folder, scene, f"{VIRTUAL} -Dcrowd=1100") as jvm:
        check = check_of(why(jvm.pid, "--wait", 500), "thread_leak")
    assert check["result"] == "unsure" and "none of them has ended" in check["note"] and "Forgotten" in check["note"]


@thorough
def test_virtual_threads_that_come_and_go_are_no_leak(folder):
    with run("25", folder, "passingVisitors", VIRTUAL) as jvm:
        assert check_of(why(jvm.pid, "--wait", 500), "thread_leak")["result"] == "clear"


@thorough
@pytest.mark.parametrize("scene, words", [("neverShutDown", "nobody has shut down"), ("unwrittenPipe", "ever written"),
                                          ("unsetFlag", "polls the field isLoaded")])
def test_timed_waits_that_nothing_is_seen_to_end_are_not_denied(scene, words, folder):
    with run("17", folder, scene, "-Drunner=platform") as jvm:
        assert words in unsure_note(jvm.pid, "never_woken")


@thorough
def test_one_waiter_is_enough_behind_a_holder_that_sleeps_for_hours(folder):
    with run("17", folder, "sleepingHolders") as jvm:
        document = why(jvm.pid, "--wait", 500)
    assert kinds(document) == ["lock_queue"] * 2
    assert all("sleeping" in each["title"] for each in document["findings"])


@thorough
@pytest.mark.parametrize("server", ["tomcat", "jetty", "netty"])
def test_an_idle_server_is_not_copied(server, folder):
    with run_libraries("21", folder, "Servers", [server, "idle"]) as jvm:
        assert not is_copied(jvm.pid)
