"""A log point neither damages a service nor holds it up."""

import contextlib
import os
import re
import signal
import subprocess

import pytest

from support.agent import AGENT, launcher
from support.dap import Adapter
from support.debugging import FOR_EVERY_JDK, OURS_ON_NEWER, SOURCES, Debugger, Setup, thorough
from support.jdks import jdk
from support.processes import spawn

OLDER = [Setup("ours", name) for name in ("8", "11", "17", "21")]
under_ours = pytest.mark.parametrize("setup", [Setup("ours", "25"), *thorough(OLDER + OURS_ON_NEWER)], ids=str)
SOURCE = SOURCES / "Service.java"
FLOOD = 1500


@contextlib.contextmanager
def listening(setup, *arguments):
    """The JVM, and its port."""
    agent = f"-agentpath:{AGENT}" if setup.agent == "ours" else "-agentlib:jdwp"
    classes = jdk("17").compile(SOURCE, options=FOR_EVERY_JDK)
    command = [*launcher(jdk(setup.jdk)), f"{agent}=transport=dt_socket,server=y,address=127.0.0.1:0",
               "-XX:TieredStopAtLevel=1", "-cp", classes, "Service", *arguments]
    with spawn(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as jvm:
        try:
            yield jvm, int(jvm.stdout.readline().split()[-1])
        finally:
            jvm.kill()


@contextlib.contextmanager
def serving(setup, *arguments):
    """The JVM and its debugger, stopped at main."""
    with listening(setup, *arguments) as (jvm, port), Debugger("--attach", f"127.0.0.1:{port}") as debugger:
        debugger.until("stop")
        debugger.do("tbreak Service.main", "continue")
        yield jvm, debugger


def count_dropped(text):
    return sum(map(int, re.findall(r"(\d+) log messages were dropped", text)))


def go_on(jvm):
    jvm.stdin.write("\n")
    jvm.stdin.flush()


@under_ours
def test_calls_that_can_return_are_left_alone_and_their_point_is_disabled(setup):
    with serving(setup, "slow") as (jvm, debugger):
        debugger.do('log Service.tick "{slow(kind)}"')
        debugger.send("resume")
        while "disabled" not in (debugger.read().get("text") or ""):
            pass
        assert "not returned after 5 s" in debugger.records[-1]["text"]
        assert not debugger.do("breakpoints")["breakpoints"][-1]["enabled"]
        debugger.send("delete all", "detach")
        debugger.finish()
        assert jvm.communicate("\n", timeout=60)[0].splitlines()[-1] == "4 7 true"


@under_ours
def test_calls_that_deadlock_are_ended_even_with_no_debugger_left(setup):
    with serving(setup, "deadlocks") as (jvm, debugger):
        debugger.do('log Service.reading "{pass(SHARED.writeLock())}"', 'log Service.holding "{pass(THEIRS)}"')
        debugger.send("resume")
        assert "deadlocked" in debugger.until("message")["text"] + debugger.until("message")["text"]
        debugger.send("detach")
        debugger.finish()
        assert "2 false" in jvm.communicate(timeout=60)[0].splitlines()


@pytest.mark.parametrize("setup,is_stopped", [(Setup("ours", "25"), True), (Setup("ours", "25"), False),
                                              (Setup("stock", "25"), False)], ids=str)
def test_messages_that_nobody_reads_are_dropped_and_counted(setup, is_stopped):
    with serving(setup, "flood", str(FLOOD)) as (jvm, debugger):
        debugger.do('log Service.request "{text}"', "resume")
        if is_stopped:
            os.kill(debugger.process.pid, signal.SIGSTOP)
        go_on(jvm)
        assert jvm.stdout.readline() == "served\n"
        os.kill(debugger.process.pid, signal.SIGCONT)
        go_on(jvm)
        debugger.until("end")
        dropped = count_dropped("\n".join(debugger.texts("message")))
        assert dropped and dropped + len(debugger.texts("log")) == FLOOD


def test_the_program_ends_though_its_debugger_is_stopped():
    with serving(Setup("ours", "25"), "flood", str(FLOOD)) as (jvm, debugger):
        debugger.do('log Service.request "{text}"', "resume")
        os.kill(debugger.process.pid, signal.SIGSTOP)
        assert jvm.communicate("\n\n", timeout=60)[0] == "served\n"
        os.kill(debugger.process.pid, signal.SIGCONT)


def test_an_editor_that_does_not_read_holds_nothing_up():
    line = next(number for number, text in enumerate(SOURCE.read_text().splitlines(), 1) if "void request" in text)
    with listening(Setup("stock", "25"), "flood", str(FLOOD)) as (jvm, port), Adapter() as adapter:
        adapter.ask("attach", hostName="127.0.0.1", port=port)
        adapter.ask("setBreakpoints", source={"path": SOURCE}, breakpoints=[{"line": line, "logMessage": "<{text}"}])
        adapter.ask("configurationDone")
        adapter.event("breakpoint")
        go_on(jvm)
        assert jvm.stdout.readline() == "served\n"
        go_on(jvm)
        adapter.event("terminated")
        dropped = count_dropped(adapter.printed["console"])
        assert dropped and dropped + adapter.printed["console"].count("<x") == FLOOD
