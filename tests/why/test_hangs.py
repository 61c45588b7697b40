"""Threads that wait for each other, live and from cores."""

import re
import shlex

import pytest

from support import cli
from support.dumps import parse_deadlocks
from support.jdks import IN_BETWEEN, MAIN, newer
from support.troubles import (check_of, finding_with, frames_of, groups_of, kinds, matrix, run_troubles,
                              sleeping_jloupe, why, why_until)

thorough = pytest.mark.thorough
SCENES = ("calm deadlock timedDeadlock joinDeadlock classDeadlock endedOwner queue queueBehindSecondReader "
          "starvedExecutors gatedExecutors")

# By a thread that each finding shows: its kind, whether one snapshot proves it, and how many threads it holds up.
EXPECTED = {
    "deposit": ("deadlock", True, 12),
    "patient": ("deadlock", False, 2),
    "joiner": ("deadlock", True, 2),
    "getter": ("deadlock", True, 2),
    "upgrader": ("deadlock", True, 1),
    "chicken": ("class_deadlock", True, 2),
    "streamer": ("class_deadlock", True, 2),
    "heir": ("ended_owner", True, 6),
    "writer": ("ended_owner", True, 1),
    "monitor heir": ("ended_owner", False, 1),
    "querier": ("lock_queue", False, 9),
    "submitter": ("starved_executor", True, 3),
    "chainer": ("starved_executor", True, 2),
    "counter": ("starved_executor", False, 2),
    "late reader": ("ended_owner", False, 21),
    "gated": ("starved_executor", True, 4),
    "taker": ("starved_executor", True, 1),
}


def role_of(document, thread):
    return groups_of(finding_with(document, thread), thread)[0]["role"]


def assert_all_found(document, unproved):
    for thread, (kind, is_proved, held_up) in EXPECTED.items():
        finding = finding_with(document, thread)
        assert (finding["kind"], finding["threads_held_up"]) == (kind, held_up), thread
        assert finding["certainty"] == ("certain" if is_proved else unproved), thread
    assert len(document["findings"]) == len(EXPECTED)
    ranks = [(each["certainty"] != "certain", -each["threads_held_up"]) for each in document["findings"]]
    assert ranks == sorted(ranks)

    deadlock = finding_with(document, "deposit")
    assert deadlock["similar"] == 2 and groups_of(deadlock, "teller")[0]["count"] == 2
    assert role_of(document, "withdrawal") == 'waiting for the monitor of a Troubles$Ledger, held by "deposit"'
    assert role_of(document, "joiner") == 'waiting for "joined" to end'
    assert role_of(document, "egg") == 'waiting for class Troubles$Chicken, being initialized by "chicken"'
    assert frames_of(finding_with(document, "egg"), "egg")[0].startswith("Troubles$Egg.<clinit>(Troubles.java:")
    assert finding_with(document, "heir")["title"] == '"careless" has ended while holding a ReentrantLock'
    assert role_of(document, "refresher") == 'waiting for the monitor of a Troubles$Connection, held by "querier"'
    assert re.fullmatch(r"reading from a socket, in Troubles.query \(Troubles.java:\d+\)", role_of(document, "querier"))
    assert "The queue holds 3 tasks" in finding_with(document, "submitter")["explanation"]
    assert groups_of(finding_with(document, "gated"), "dependent")[0]["count"] == 2
    assert check_of(document, "crash")["result"] == "clear"


@pytest.mark.parametrize(
    "name, flags",
    [(name, "-XX:+UseSerialGC") for name in MAIN]
    + [pytest.param(name, "-XX:+UseG1GC", marks=thorough) for name in IN_BETWEEN]
    + [
        pytest.param("11", "-XX:+UseZGC", marks=thorough),
        pytest.param("21", "-XX:+UseShenandoahGC -XX:LockingMode=2", marks=thorough),
        pytest.param("25", "-XX:+UseZGC -XX:+UseCompactObjectHeaders", marks=thorough),
    ] + newer("-XX:+UseG1GC", usual="27"),
)
def test_every_hang_and_nothing_else(name, flags, folder):
    options = ["-XX:TieredStopAtLevel=1", "-XX:-UseDynamicNumberOfCompilerThreads", *flags.split(),
               "-Djava.util.concurrent.ForkJoinPool.common.parallelism=1"]
    with run_troubles(name, folder, "Troubles", SCENES, options) as jvm:
        why_until(jvm.pid, lambda document: len(document["findings"]) == len(EXPECTED) - 1)
        jvm.ask("endedMonitorOwner")
        why_until(jvm.pid, lambda document: len(document["findings"]) == len(EXPECTED))
        live = why(jvm.pid)
        assert_all_found(live, "unchanged")
        assert live["looks"] == 2
        core = jvm.core()
        dead = why(core)
        assert_all_found(dead, "seen_once")
        assert "SIGABRT from outside" in check_of(dead, "crash")["note"] or core.name == "gcore.core"


def test_the_text_and_the_commands_that_it_suggests(folder):
    with run_troubles("17", folder, "Troubles", "deadlock endedOwner queue") as jvm:
        theirs = parse_deadlocks(jvm.tool("jstack", str(jvm.pid)))
        awaited = [{int(re.findall(r"0x\w+", lock)[-1], 16) for _, lock, _ in cycle} for cycle in theirs]
        assert {int(each["address"], 16) for each in finding_with(why(jvm.pid), "deposit")["objects"]} in awaited

        assert why(jvm.pid, "--wait=0")["looks"] == 1
        core = folder / "it's a core"
        cli.run("capture", jvm.pid, "-o", core)
    text = cli.run("why", "--limit", 2, core).stdout
    assert text.startswith('1. Deadlock: "deposit" and "withdrawal" wait for each other\n')
    assert "\n2. " in text and "\n3. " not in text and "--limit 4 shows 2 more findings" in text
    assert re.search(r"at Troubles.transfer\(Troubles.java:\d+\)\n +- locked <0x\w+> \(a Troubles\$Ledger\)", text)
    assert "java.lang.Thread.run" not in text and "java.lang.Thread.run" in cli.run("why", "--full", core).stdout
    assert re.search(r"\n +many threads queued behind one owner +FOUND\n", text)

    commands = {step["command"] for finding in why(core)["findings"] for step in finding["next"]} - {None}
    outputs = [cli.run(*shlex.split(command)[1:]).stdout for command in commands]
    assert len(outputs) == 4 and all(re.search("at Troubles.query|strongly reachable", each) for each in outputs)


def test_a_second_look_tells_what_passes_from_what_recurs(folder):
    with run_troubles("17", folder, "Troubles", "passingQueue") as jvm:
        assert kinds(why(jvm.pid)) == ["lock_queue"]
        with sleeping_jloupe("why", "--wait", 1000, jvm.pid) as looking:
            assert jvm.ask("pass") == "DONE"
            text = " ".join(looking.communicate()[0].split())
        assert text.startswith("Nothing found.") and "the first snapshot showed one, which passed (6 threads" in text

        assert jvm.ask("convoy") == "DONE"
        document = why_until(jvm.pid, lambda document: [each for each in document["findings"]
                                                        if each["certainty"] == "recurring"])
        assert kinds(document) == ["lock_queue"] and "That thread is sleeping" in document["findings"][0]["explanation"]


@pytest.mark.parametrize("name", matrix("8", "25"))
@pytest.mark.parametrize("scene", ["relockers", "writerRelocks"])
def test_a_lock_is_taken_again_after_a_condition_with_no_time_limit(name, scene, folder):
    with run_troubles(name, folder, "Troubles", scene) as jvm:
        finding = finding_with(why_until(jvm.pid, kinds), "relocker")
        assert (finding["kind"], finding["certainty"]) == ("deadlock", "certain")


@pytest.mark.parametrize("name", matrix("8", "25"))
@pytest.mark.parametrize("scene", ["futureCircle", "forkJoinCircle"])
def test_a_circle_through_a_future_that_does_not_record_its_runner(name, scene, folder):
    with run_troubles(name, folder, "Troubles", scene) as jvm:
        finding = finding_with(why_until(jvm.pid, kinds), "asker")
        assert (finding["kind"], finding["certainty"], finding["threads_held_up"]) == ("deadlock", "certain", 2)


@pytest.mark.parametrize("name", ["11", "25"] + newer())
def test_pools_held_up_by_a_timeout_an_outsider_and_a_forgotten_lock(name, folder):
    with run_troubles(name, folder, "Troubles", "starvedUntilTimeout starvedFromOutside lockLeftByTask") as jvm:
        document = why_until(jvm.pid, lambda document: len(document["findings"]) == 3)
    hopeful, outsider, forgetful = (finding_with(document, each) for each in ("hopeful", "outsider", "forgetful"))
    assert hopeful["certainty"] == "unchanged" and "time limit" in hopeful["explanation"]
    assert (outsider["kind"], outsider["certainty"], outsider["threads_held_up"]) == ("starved_executor", "certain", 3)
    assert outsider["next"][0]["text"].startswith('Do not let "outsider" wait')
    assert "without unlock()" in forgetful["next"][0]["text"]
    assert "idle in its pool" in forgetful["explanation"] and "managedBlock" not in forgetful["explanation"]


def test_an_executor_that_completes_tasks_is_not_starved(folder):
    with run_troubles("17", folder, "Troubles", "busyExecutor") as jvm:
        assert "seems to wait" in finding_with(why(jvm.pid), "busy")["title"]
        with sleeping_jloupe("why", "--wait", 1000, jvm.pid) as looking:
            assert jvm.ask("reply") == "DONE"
            text = " ".join(looking.communicate()[0].split())
        assert text.startswith("Nothing found.") and "work went on between two snapshots" in text


@pytest.mark.parametrize("name", ["21", "25", pytest.param("21.0.0", marks=thorough)] + newer())
def test_virtual_threads_that_wait_for_each_other(name, folder):
    with run_troubles(name, folder, "VirtualTroubles", "deadlock joinDeadlock endedOwner starvedExecutor") as jvm:
        document = why_until(jvm.pid, lambda document: len(document["findings"]) == 4)
        found = [finding_with(document, thread) for thread in ("left", "joiner", "heir", "pooled")]
        assert [each["kind"] for each in found] == ["deadlock", "deadlock", "ended_owner", "starved_executor"]
        assert {each["certainty"] for each in found} == {"certain"}
        assert re.fullmatch(r"waiting for a ReentrantLock, held by virtual thread #\d+", role_of(document, "left"))


@pytest.mark.parametrize("name", [pytest.param("25", marks=thorough)] + newer(usual="27"))
def test_virtual_threads_that_wait_for_a_class(name, folder):
    waiters = ("new", "getstatic", "putstatic", "invokestatic", "subclass", "reflection")
    flags = ["-XX:+UseSerialGC", "-Djdk.virtualThreadScheduler.parallelism=10"]
    with run_troubles(name, folder, "VirtualTroubles", "classDeadlock stuckInitializer", flags) as jvm:
        why_until(jvm.pid, lambda document: sorted(each["threads_held_up"] for each in document["findings"]) == [2, 6])
        for take_target in (lambda: jvm.pid, jvm.core):
            document = why(target := take_target())
            circle = finding_with(document, "request")
            assert (circle["kind"], circle["certainty"]) == ("class_deadlock", "certain")
            assert role_of(document, "request").endswith('VirtualTroubles$Config, being initialized by "loader"')
            assert finding_with(document, "opener")["threads_held_up"] == len(waiters)
            for waiter in waiters:
                stack = cli.run("stack", "--thread", f"^{waiter}$", target).stdout
                assert "- waiting on the Class initialization monitor for VirtualTroubles$Pool\n" in stack, waiter


@pytest.mark.parametrize("name", ["21", "25"] + newer())
def test_pinned_carriers(name, folder):
    with run_troubles(name, folder, "VirtualTroubles", "pinOne startFive") as jvm:
        assert kinds(why(jvm.pid)) == []
        jvm.ask("pinOne")
        assert kinds(why(jvm.pid)) == []
        jvm.ask("startFive")
        (finding,) = why(jvm.pid)["findings"]
        assert finding["title"] == "Both carriers are pinned or blocked, while 5 virtual threads wait to run"
        assert finding["certainty"] == "unchanged" and groups_of(finding, "ready")[0]["count"] == 5
        reason = "a monitor" if name == "21" else "a native frame"
        assert groups_of(finding, "pinned")[0]["role"].startswith(f"pinned by {reason}, and waiting for a CountDown")

        jvm.ask("release")
        jvm.ask("pinBehindUnmounted")
        (finding,) = why(jvm.core())["findings"]
        assert (finding["kind"], finding["certainty"]) == ("no_carrier", "certain")
        assert groups_of(finding, "owner")[0]["role"] == "ready to run, with no carrier"


def test_carriers_at_work_and_in_native_code(folder):
    with run_troubles("25", folder, "VirtualTroubles", "compute startFive") as jvm:
        assert kinds(why(jvm.pid)) == []
        for scene in ("release", "blockInNativeCode", "startFive"):
            jvm.ask(scene)
        (finding,) = why_until(jvm.pid, kinds)["findings"]
        assert finding["title"].startswith("Both carriers are held in native code")
        once = why(jvm.pid, "--wait=0")
        assert kinds(once) == [] and check_of(once, "no_carrier")["result"] == "unsure"
