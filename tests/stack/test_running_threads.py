"""Threads that are running: stopped at any instruction, dumped again and again, or holding up a safepoint."""

import random
import signal
import subprocess
import time

import pytest

from support import cli
from support.dumps import named, parse_threads
from support.jdks import BUILD, MAIN, jdk, newer, newest
from support.jvm import run_program
from support.processes import spawn

CALLERS = {
    "Busy.round": {"Busy.loop"},
    "Busy.work": {"Busy.round"},
    "Busy.dispatch": {"Busy.work"},
    "Busy$Adder.mix": {"Busy.dispatch"},
    "Busy$Shifter.mix": {"Busy.dispatch"},
    "Busy$Negater.mix": {"Busy.dispatch"},
    "Busy.recurse": {"Busy.work", "Busy.recurse"},
    "Busy.locked": {"Busy.work"},
    "Busy$Box.<init>": {"Busy.locked"},
    "Natives.twice": {"Busy.work"},
    "Busy.manyArguments": {"Busy.work"},
    "Busy.giveWay": {"Busy.work", "Busy.giveWay"},
    "Busy.catching": {"Busy.work"},
    "Busy.fail": {"Busy.catching"},
    "Busy.mayTrap": {"Busy.catching"},
    "java.lang.System.nanoTime": {"Busy.work"},
    "java.lang.System.arraycopy": {"Busy.locked"},
    "java.lang.Thread.yield": {"Busy.giveWay"},
}

NO_INLINING = "-XX:CompileCommand=dontinline,Busy*::*"
ALTERNATING = " ".join(
    f"-XX:CompileCommand=exclude,Busy::{method}" for method in ("round", "dispatch", "manyArguments", "locked")
)
MODES = {
    "interpreted": "-Xint",
    "c1": f"-XX:TieredStopAtLevel=1 {NO_INLINING}",
    "slow paths": f"-XX:TieredStopAtLevel=1 {NO_INLINING} -XX:TLABSize=2k -XX:-ResizeTLAB",
    "c2": f"-XX:-TieredCompilation {NO_INLINING}",
    "inlined": "-XX:-TieredCompilation",
    "alternating": f"-XX:-TieredCompilation {NO_INLINING} {ALTERNATING}",
}


def assert_possible(methods):
    """Takes a stack of Busy's, oldest frame first."""
    assert (
        methods[0] in ("java.lang.Thread.run", "jdk.internal.vm.Continuation.enter") and "Busy.loop" in methods
    ), methods
    for caller, callee in zip(methods, methods[1:]):
        assert caller in CALLERS.get(callee, {caller}), methods


def methods_of(thread):
    return [f"{frame['class']}.{frame['method']}" for frame in reversed(thread["frames"])]


def start_busy(name, folder, flags, *arguments):
    return run_program(jdk(name), folder, "Busy", ["-XX:CompileCommand=quiet", *flags], arguments)


def methods_to_reach(mode):
    return {"Busy.work", "Natives.twice"} | (set() if mode == "inlined" else {"Busy$Shifter.mix", "Busy.manyArguments"})


def step_until(jvm, nid, steps, methods):
    """A run can spend all its steps in the VM's own code, so there may be several."""
    command = [BUILD / "tests/stack/stepper", str(jvm.pid), str(nid), str(steps)]
    output = ""
    for _ in range(10):
        output += subprocess.check_output(command, text=True) + "\n"
        if all(method in output for method in methods):
            break
    return output


def assert_steps(output, mode):
    """Takes what the stepper printed."""
    previous, seen = None, set()
    for line in output.splitlines():
        if not line:
            previous = None
            continue
        verdict, *frames = line.split("\t")[2].split(" ")
        assert verdict == "whole", line
        methods = [method for frame in frames for method in frame.split("|")]
        assert_possible(methods)
        seen.update(methods)
        # One instruction adds or removes one frame at most.
        physical = [frame.split("|")[0] for frame in frames]
        shorter, longer = sorted((physical, previous or physical), key=len)
        assert longer[: len(shorter)] == shorter and len(longer) - len(shorter) <= 1, line
        previous = physical
    assert seen >= methods_to_reach(mode)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", MAIN + newer())
def test_the_stack_is_right_at_every_instruction(name, mode, folder):
    rounds, steps = ("2", 12000) if mode == "interpreted" else ("400", 12000 if mode == "slow paths" else 4000)
    with start_busy(name, folder, ["-Xbatch", "-XX:+UseG1GC", *MODES[mode].split()], "1", "0", rounds) as jvm:
        nid = named(cli.run_json("stack", jvm.pid)["threads"], "busy-0")["nid"]
        output = step_until(jvm, nid, steps, methods_to_reach(mode))
    (folder / "steps.txt").write_text(output)
    assert_steps(output, mode)


@pytest.mark.parametrize("name", ["8", *(pytest.param(n, marks=pytest.mark.thorough) for n in ("11", "17", "25"))])
def test_the_stack_is_right_on_the_way_into_a_safepoint(name, folder):
    """After a poll in a loop, the JVM's stub has no return address at first. The stack must then admit to a gap."""
    flags = ["-Xbatch", "-XX:+UseSerialGC", "-Dsafepoints=true", *MODES["c1"].split()]
    with start_busy(name, folder, flags, "1", "0", "400") as jvm:
        nid = named(cli.run_json("stack", jvm.pid, status=(0, 3))["threads"], "busy-0")["nid"]
        output = step_until(jvm, nid, 12000, {"SafepointBlob"})
    (folder / "steps.txt").write_text(output)
    rows = [line.split("\t") for line in output.splitlines() if line]
    assert any(place.startswith("SafepointBlob") for _, place, _ in rows)
    for _, place, stack in rows:
        verdict, *methods = stack.replace("|", " ").split(" ")
        if verdict == "whole":
            assert_possible(methods)
        else:
            assert place.startswith(("SafepointBlob", "native")), place


@pytest.mark.parametrize("mode", ["c1", "c2"])
@pytest.mark.parametrize("name", ["21", pytest.param("25", marks=pytest.mark.thorough), *newer()])
def test_the_stack_is_right_in_the_barrier_at_a_methods_entry(name, mode, folder):
    """After a full collection, the next call of each compiled method goes through it."""
    flags = ["-Xbatch", "-XX:+UseSerialGC", "-Dcollecting=true", *MODES[mode].split()]
    with start_busy(name, folder, flags, "1", "0", "400") as jvm:
        busy = {"frames": []}
        while methods_of(busy)[-1:] != ["java.lang.Runtime.gc"]:
            busy = named(cli.run_json("stack", jvm.pid, status=(0, 3))["threads"], "busy-0")
        output = step_until(jvm, busy["nid"], 25000, methods_to_reach(mode) | {"java.lang.Runtime.gc"})
    (folder / "steps.txt").write_text(output)
    assert_steps(output, mode)
    rows = [line.split("\t") for line in output.splitlines() if line]
    # This method has a dozen instructions of its own.
    assert max(int(following[0]) - int(row[0]) for row, following in zip(rows, rows[1:])
               if row[2].endswith("Busy$Adder.mix")) > 100


def progress(jvm):
    rounds, wrong = map(int, jvm.ask("how far").split())
    assert wrong == 0
    return rounds


def assert_runs_on(jvm):
    before = progress(jvm)
    deadline = time.monotonic() + 20
    while progress(jvm) == before or jvm.thread_states() & {"t", "T"}:
        assert time.monotonic() < deadline, jvm.thread_states()
        time.sleep(0.005)


@pytest.mark.parametrize(
    "name, flags", [(name, "") for name in MAIN] + [("25", "-XX:+UseZGC"), ("21", "-XX:+UseShenandoahGC")]
    + newer("-XX:+UseG1GC") + newest("-XX:+UseZGC")
)
def test_200_dumps_with_some_killed_leave_a_busy_jvm_running_and_right(name, flags, folder):
    virtual = 4 if int(name) >= 21 else 0
    chance = random.Random(name)
    approximate = killed = incomplete = 0
    flags = [*flags.split(), "-XX:+DisableAttachMechanism", "-Djdk.virtualThreadScheduler.parallelism=1"]
    with start_busy(name, folder, flags, "1", str(virtual), "1", "throwing") as jvm:
        runner = named(cli.run_json("stack", jvm.pid, status=(0, 3))["threads"], "busy-0")["nid"]
        for attempt in range(200):
            if attempt % 4 == 3:
                with spawn(
                    [cli.JLOUPE, "stack", str(jvm.pid)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
                ) as victim:
                    status_file = f"/proc/{runner}/status"
                    while victim.poll() is None and "TracerPid:\t0" in open(status_file).read():
                        pass
                    time.sleep(chance.random() / 2000)
                    victim.kill()
                killed += victim.returncode == -signal.SIGKILL
                continue
            document = cli.run_json("stack", jvm.pid, status=(0, 3))
            incomplete += not document["complete"]
            busy = [thread for thread in document["threads"] if thread["name"].startswith("busy-")]
            assert len(busy) == 1 + virtual and not document["deadlocks"]
            for thread in busy:
                if not thread["incomplete"] and "Busy.loop" in methods_of(thread)[:12] or thread["kind"] == "platform":
                    assert_possible(methods_of(thread))
                    approximate += thread["frames"][0]["approximate"]
        assert_runs_on(jvm)
    assert killed >= 5 and approximate >= 20 and incomplete <= 15, (killed, approximate, incomplete)


@pytest.mark.parametrize("name", MAIN)
def test_a_stopped_jvm_stays_stopped(name, folder):
    with start_busy(name, folder, [], "2", "0", "20") as jvm:
        jvm.stop()
        for target in (lambda: jvm.pid, lambda: jvm.pid, jvm.gcore):
            # A stop that lands in a collection cannot be waited out.
            threads = cli.run_json("stack", target(), status=(0, 3))["threads"]
            stacks = [methods_of(thread) for thread in threads if "Busy.loop" in methods_of(thread)]
            assert len(stacks) == 2
            for methods in stacks:
                assert_possible(methods)
            deadline = time.monotonic() + 10
            while jvm.thread_states() != {"T"}:
                assert time.monotonic() < deadline
        jvm.resume()
        assert_runs_on(jvm)


def test_a_signal_that_arrives_during_the_pause_is_delivered(folder):
    """SIGQUIT makes the JVM print a thread dump, so a lost one leaves the test waiting for its line."""
    with run_program(jdk("17"), folder, "Zoo", []) as jvm:
        for _ in range(30):
            with spawn([cli.JLOUPE, "retained", str(jvm.pid)], stdout=subprocess.DEVNULL) as dumper:
                while dumper.poll() is None and "TracerPid:\t0" in open(f"/proc/{jvm.pid}/status").read():
                    pass
                jvm.process.send_signal(signal.SIGQUIT)
                dumper.kill()
            while not jvm.read_line().startswith("Found 2 deadlocks"):
                assert jvm.process.poll() is None


@pytest.mark.parametrize("name", MAIN + newer())
def test_a_jvm_stuck_before_a_safepoint(name, folder):
    flags = [
        "-Xbatch",
        "-XX:+UseSerialGC",
        "-XX:-TieredCompilation",
        "-XX:GuaranteedSafepointInterval=0",
        "-XX:-UseBiasedLocking",
        "-XX:+IgnoreUnrecognizedVMOptions",
        "-XX:-UseCountedLoopSafepoints",
    ]
    with run_program(jdk(name), folder, "Stuck", flags) as jvm:
        while (
            not (threads := cli.run_json("stack", jvm.pid)["threads"])
            or named(threads, "main")["frames"][0]["method"] != "gc"
        ):
            time.sleep(0.01)
        for target in (lambda: jvm.pid, jvm.core):
            threads = parse_threads(cli.run("stack", target()).stdout).values()
            spinner, queued = named(threads, "spinner"), named(threads, "queued")
            assert spinner.frames[0].startswith("Stuck.spin(Stuck.java:") and spinner.frames[-1].startswith(
                "java.lang.Thread.run("
            )
            assert spinner.notes == ["(approximate: stopped between safepoints)"]
            assert spinner.lines[1] == queued.lines[1].replace("waiting to lock", "locked")
            assert named(threads, "main").frames[0].startswith("java.lang.Runtime.gc(")
