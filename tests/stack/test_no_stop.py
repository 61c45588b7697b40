"""Threads that are blocked notice nothing of jloupe, and native code gets no EINTR."""

import os
import platform
import time
from pathlib import Path

import pytest

from support import cli
from support.jdks import MAIN, jdk
from support.jvm import run_program

SLEEPERS = ("epoll", "timed epoll", "recv", "parked")
COMMANDS = ["stack", "stack --locals", "why", "info", "print Waits.COUNTS[1]", "print Waits.nothing", "classes",
            "histo", "classes --loaders", "print --thread parked Waits.COUNTS[1]"]
CAN_RESTART = platform.machine() == "x86_64"


def start(name, folder):
    return run_program(jdk(name), folder, "Waits", ["-XX:TieredStopAtLevel=1"])


def turns_of_sleepers(jvm):
    """How often each has been on a CPU. A stop adds to that."""
    tasks = {thread["name"]: Path(f"/proc/{jvm.pid}/task/{thread['nid']}")
             for thread in cli.run_json("stack", jvm.pid)["threads"] if thread["name"] in SLEEPERS}
    return {name: (tasks[name] / "schedstat").read_text().split()[2] for name in SLEEPERS}


def settled_turns(jvm):
    before = None
    while before != (now := turns_of_sleepers(jvm)):
        before = now
        time.sleep(0.1)
    return now


def run(command, jvm, **options):
    name, *rest = command.split()
    return cli.run(name, jvm.pid, *rest, status=1 if "nothing" in command else 0, **options)


@pytest.mark.parametrize("name", [pytest.param(name, marks=() if name in ("8", "25") else pytest.mark.thorough)
                                  for name in MAIN])
def test_blocked_threads_are_not_stopped(name, folder):
    with start(name, folder) as jvm:
        before = settled_turns(jvm)
        for command in COMMANDS:
            run(command, jvm)
            assert turns_of_sleepers(jvm) == before, command
        assert "epoll_" in run("stack --mixed", jvm).stdout
        assert jvm.ask("broken") == "[]"


@pytest.mark.applies(when=CAN_RESTART)
def test_a_thread_that_keeps_waking_is_held_without_eintr(folder):
    with start("17", folder) as jvm:
        jvm.ask("poll")
        for _ in range(40):
            assert '"busy epoll"' in run("stack", jvm).stdout
        assert jvm.ask("broken") == "[]"


def test_a_jvm_that_keeps_collecting_is_held_without_eintr(folder):
    with start("17", folder) as jvm:
        settled_turns(jvm)
        jvm.ask("collect")
        log = ""
        while "held for the whole reading" not in log:
            log = run("classes", jvm, env={**os.environ, "JLOUPE_LOG": "debug"}).stderr
        assert jvm.ask("broken") == "[]"


@pytest.mark.applies(when=CAN_RESTART)
def test_a_copy_of_the_heap_breaks_only_a_wait_that_would_end_late(folder):
    with start("17", folder) as jvm:
        settled_turns(jvm)
        cli.run("capture", jvm.pid, "-o", folder / "core")
        while (broken := jvm.ask("broken")) == "[]":
            time.sleep(0.01)
        assert broken == "[timed epoll]"


def test_values_that_keep_changing_are_of_one_instant(folder):
    with start("17", folder) as jvm:
        jvm.ask("count")
        for _ in range(10):
            assert cli.run("print", jvm.pid, "Waits.COUNTS[0] - Waits.COUNTS[4000]").stdout in ("0\n", "1\n")
        assert jvm.ask("broken") == "[]"
