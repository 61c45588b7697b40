"""Waits that hide behind a waker that left no trace, behind idle connections, or in a call that a stop broke off."""

import os
import signal
import time

import pytest

from support import cli
from support.cgroups import Cgroup
from support.libraries import about, rows, run_libraries, why_of_all
from support.troubles import check_of, is_copied, kinds, why


@pytest.mark.parametrize("name, is_virtual", rows(("8", False), ("25", True)))
def test_a_lost_reader_and_lost_parks_are_found_beside_healthy_ones(name, is_virtual, folder):
    scenes = ["deadReader", "liveReader", "lostParks", "meantParks", "farPark"]
    with run_libraries(name, folder, "Orphans", scenes, is_virtual) as jvm:
        document = why_of_all(jvm.pid, 2)
    call, parks = about(document, "caller"), about(document, "stranded")
    assert call["title"].endswith("has ended") and "Client.readAnswers is to read" in call["explanation"]
    assert (call["threads_held_up"], parks["threads_held_up"], parks["certainty"]) == (1, 3, "certain")
    assert parks == about(document, "pooled") and "LockSupport.unpark, and nothing can ever" in parks["title"]


def test_parks_that_can_end_or_are_meant_to_last_need_no_heap(folder):
    with run_libraries("21", folder, "Orphans", ["meantParks"]) as jvm:
        assert not is_copied("--wait=20", jvm.pid)
        assert check_of(why(jvm.pid), "never_woken")["result"] == "clear"


def test_idle_connections_come_after_threads_that_wait_for_something(folder):
    with run_libraries("21", folder, "Orphans", ["keepAlive"]) as jvm:
        time.sleep(0.3)
        groups = cli.run_json("stack", "--group", jvm.pid)["groups"]
    assert [group["threads"][0]["name"].rsplit("-", 1)[0] for group in groups[:3]] == ["seller", "buyer", "keep-alive"]


def test_a_full_pipe_is_not_denied_while_its_writer_waits_for_a_cpu_after_a_stop(folder):
    with run_libraries("17", folder, "Orphans", ["unreadChild"]) as jvm, Cgroup("cpu") as group:
        assert kinds(why_of_all(jvm.pid, 1, "--wait", 500)) == ["blocked_file"]
        jvm.ask("churn forever")
        group.add(jvm.pid)
        os.kill(jvm.pid, signal.SIGSTOP)
        time.sleep(0.3)
        group.limit_cpu(1000, period=1_000_000)
        try:
            os.kill(jvm.pid, signal.SIGCONT)
            document = cli.run_json("why", "--wait", 0, jvm.pid, status=(0, 3))
        finally:
            group.limit_cpu(1_000_000)
    assert check_of(document, "blocked_file")["result"] == "unsure"
