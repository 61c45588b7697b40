"""What `jloupe why` takes to watch a JVM with 1,000 threads, and what `why --watch` costs while it waits."""

import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from measure import Timing, row, service, timed
from support import cli
from support.burners import run_burners
from support.jdks import BUILD
from support.troubles import kinds

WATCHED_SECONDS = 20


def start_watch(pid: int) -> "subprocess.Popen[bytes]":
    return subprocess.Popen([cli.JLOUPE, "why", "--watch", str(pid)], stdout=subprocess.PIPE)


def cpu_seconds(pid: int) -> float:
    """With the tracers that it has started and that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def measure_waiting(work: str, pid: int) -> None:
    with start_watch(pid) as watch:
        time.sleep(2)
        before = cpu_seconds(watch.pid)
        time.sleep(WATCHED_SECONDS)
        used = cpu_seconds(watch.pid) - before
        watch.send_signal(signal.SIGTERM)
        assert watch.communicate()[0].startswith(b"No stall")
    row(work, "jloupe why --watch, CPU", Timing(used, 0),
        f"{100 * used / WATCHED_SECONDS:.2f}% of a core, after {before:.2f} s to begin")


def main(folder: Path) -> None:
    with run_burners("25", folder) as jvm:
        jvm.ask("alsoIdleThreads")
        row("1,000 threads, idle", "jloupe why", timed([cli.JLOUPE, "why", jvm.pid], 3))
        for scene, kind in (("loopedMap", "burning_thread"), ("explicitCollections", "collection_storm")):
            jvm.ask(scene)
            assert kinds(cli.run_json("why", jvm.pid)) == [kind]
            row(f"1,000, {kind}", "jloupe why", timed([cli.JLOUPE, "why", jvm.pid], 3))
        jvm.ask("searches")
        measure_waiting("1,000 threads, 8 at work", jvm.pid)
        with start_watch(jvm.pid) as watch:
            time.sleep(2)
            start = time.perf_counter()
            jvm.ask("alsoHold")
            assert b"queued behind" in watch.communicate()[0]
            row("the same, from a stall", "to its explanation", Timing(time.perf_counter() - start, 0))
    with service("25", 1000, 10_000, 1000) as jvm:
        measure_waiting("1,000 and 10,000 virtual", jvm.pid)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        main(Path(name))
