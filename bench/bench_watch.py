"""What `jloupe why --watch` costs while it waits, and how soon it explains a stall."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from measure import IS_QUICK, Row, duration, percent, scratch, service, table
from support import cli
from support.burners import run_burners
from support.jvm import Jvm

WATCHED_SECONDS = 1 if IS_QUICK else 20


def start_watch(pid: int) -> "subprocess.Popen[bytes]":
    return subprocess.Popen([cli.JLOUPE, "why", "--watch", str(pid)], stdout=subprocess.PIPE)


def cpu_seconds(pid: int) -> float:
    """With the tracers that it has started and that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def share_of_a_core(pid: int) -> str:
    with start_watch(pid) as watch:
        time.sleep(2)
        before = cpu_seconds(watch.pid)
        time.sleep(WATCHED_SECONDS)
        used = cpu_seconds(watch.pid) - before
        watch.send_signal(signal.SIGTERM)
        assert watch.communicate()[0].startswith(b"No stall")
    return percent(used / WATCHED_SECONDS)


def time_to_explain(jvm: Jvm) -> str:
    with start_watch(jvm.pid) as watch:
        time.sleep(2)
        start = time.perf_counter()
        jvm.ask("alsoHold")
        assert b"queued behind" in watch.communicate()[0]
        return duration(time.perf_counter() - start)


def rows() -> Iterator[Row]:
    with scratch() as folder, run_burners("25", folder) as jvm:
        jvm.ask("alsoIdleThreads")
        jvm.ask("searches")
        yield ["1,000 idle threads, and 8 at work", share_of_a_core(jvm.pid), time_to_explain(jvm)]
    with service("25", 1000, 10_000, 1000) as jvm:
        yield ["1,000 platform and 10,000 virtual threads, all parked", share_of_a_core(jvm.pid)]


if __name__ == "__main__":
    table("watching", ["The JVM has", "Share of a core", "From a stall to its explanation"], rows())
