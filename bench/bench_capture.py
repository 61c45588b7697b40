"""`jloupe capture` beside gcore. A pause is timed from outside, by watching the JVM's first thread."""

import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from measure import FIFTY_MILLION_OBJECTS, FIVE_MILLION_OBJECTS, IS_QUICK, Row, duration, mib, rounds, service, table
from support import cli
from support.jvm import SMALL, Jvm


@dataclass
class Result:
    seconds: float
    paused_seconds: float


def run_once(command: Sequence[object], jvm: Jvm) -> Result:
    status = Path(f"/proc/{jvm.pid}/task/{jvm.pid}/stat")
    start = previous = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    paused = 0.0
    while process.poll() is None:
        time.sleep(0.002)
        is_stopped, now = status.read_text().rpartition(")")[2].split()[0] == "t", time.perf_counter()
        paused += (now - previous) * is_stopped
        previous = now
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Result(time.perf_counter() - start, paused)


def measure(work: str, tool: str, command: Sequence[object], jvm: Jvm, file: Path, runs: int) -> Row:
    results = []
    for _ in rounds(runs):
        results.append(run_once(command, jvm))
        stored = file.stat().st_blocks * 512
        file.unlink()
    return [work, f"`{tool}`", duration(statistics.median(each.paused_seconds for each in results)),
            duration(statistics.median(each.seconds for each in results)), mib(stored)]


def measure_jloupe(work: str, jvm: Jvm, runs: int) -> Row:
    file = jvm.folder / "capture.core"
    return measure(work, "jloupe capture", [cli.JLOUPE, "capture", jvm.pid, "-o", file], jvm, file, runs)


def rows() -> Iterator[Row]:
    # gcore writes all that the JVM has reserved, however little it holds.
    with service("17", 1000, 0, FIVE_MILLION_OBJECTS, SMALL if IS_QUICK else []) as jvm:
        yield measure_jloupe("5 million objects", jvm, 5)
        yield measure("", "gcore", ["gcore", "-o", jvm.folder / "gcore", jvm.pid], jvm,
                      jvm.folder / f"gcore.{jvm.pid}", 1)
    with service("17", 1000, 0, FIFTY_MILLION_OBJECTS, ["-Xmx6g"]) as jvm:
        yield measure_jloupe("50 million objects", jvm, 3)


if __name__ == "__main__":
    table("captures", ["Heap", "Tool", "Pause", "Time", "On disk"], rows())
