"""What the benchmarks share: the workload, timing whole processes, and the table."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.jdks import BUILD, ROOT, jdk
from support.jvm import Jvm


@dataclass
class Timing:
    seconds: float
    peak_bytes: int


@contextmanager
def service(name: str, platform: int, virtual: int, orders: int, flags: Sequence[str] = ()) -> Iterator[Jvm]:
    classes = jdk(name).compile(ROOT / "bench/workloads/Service.java")
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        arguments = [*flags, "-cp", str(classes), "Service", str(platform), str(virtual), str(orders)]
        with Jvm(jdk(name), Path(folder), arguments) as jvm:
            yield jvm


@contextmanager
def ticking(name: str, platform: int, virtual: int, orders: int, classes: int = 0,
            flags: Sequence[str] = ()) -> Iterator[Jvm]:
    """The service beside a thread that tells how long it was kept waiting."""
    compiled = jdk(name).compile(ROOT / "bench/workloads/Ticker.java", ROOT / "bench/workloads/Service.java")
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        arguments = [*flags, "-cp", str(compiled), "Ticker", *map(str, (platform, virtual, orders, classes))]
        with Jvm(jdk(name), Path(folder), arguments) as jvm:
            yield jvm


def felt_gap(jvm: Jvm, command: Sequence[object], runs: int, output: Path | None = None,
             remove: Path | None = None) -> float:
    """The median of the ticker's longest gap in each run, in milliseconds."""
    gaps = []
    for _ in range(runs):
        jvm.ask("start anew")
        timed(command, 1, output, remove)
        gaps.append(float(jvm.ask("longest gap")))
    return statistics.median(gaps)


def timed(command: Sequence[object], runs: int, output: Path | None = None, remove: Path | None = None) -> Timing:
    """The median from start to exit, and the largest resident size. `remove` is a file that each run makes anew."""
    times, peak = [], 0
    for _ in range(runs):
        for stale in (output, remove):
            if stale:
                stale.unlink(missing_ok=True)
        with open(output or os.devnull, "w") as sink:
            start = time.perf_counter()
            process = subprocess.Popen([str(word) for word in command], stdout=sink)
            _, status, usage = os.wait4(process.pid, 0)
            times.append(time.perf_counter() - start)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        peak = max(peak, usage.ru_maxrss * 1024)
    return Timing(statistics.median(times), peak)


def row(work: str, tool: str, timing: Timing, remark: str = "") -> None:
    print(f"{work:<28}{tool:<32}{timing.seconds:9.3f} s  {remark}", flush=True)


def peer_row(work: str, tool: str, timing: Timing, ours: Timing) -> None:
    row(work, tool, timing, f"{timing.seconds / ours.seconds:.1f}x jloupe's time")
