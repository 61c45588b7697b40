"""`jloupe capture` beside gcore. A pause is timed from outside, by watching the JVM's first thread."""

import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from measure import service
from support import cli
from support.jvm import Jvm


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


def measure(work: str, tool: str, command: Sequence[object], jvm: Jvm, file: Path, runs: int) -> Result:
    results = []
    for _ in range(runs):
        results.append(run_once(command, jvm))
        stored = file.stat().st_blocks * 512
        file.unlink()
    median = Result(statistics.median(each.seconds for each in results),
                    statistics.median(each.paused_seconds for each in results))
    print(f"{work:<28}{tool:<32}{median.seconds:9.3f} s  paused {median.paused_seconds * 1000:.0f} ms, "
          f"{stored >> 20} MiB on disk", flush=True)
    return median


def measure_jloupe(work: str, jvm: Jvm, runs: int) -> Result:
    file = jvm.folder / "capture.core"
    return measure(work, "jloupe capture", [cli.JLOUPE, "capture", jvm.pid, "-o", file], jvm, file, runs)


def main() -> None:
    with service("17", 1000, 0, 1_000_000) as jvm:
        ours = measure_jloupe("5 million objects", jvm, 5)
        peer = measure("5 million objects", "gcore", ["gcore", "-o", jvm.folder / "gcore", jvm.pid], jvm,
                       jvm.folder / f"gcore.{jvm.pid}", 3)
    print(f"{'':<28}gcore's pause is {peer.paused_seconds / ours.paused_seconds:.1f}x jloupe's")
    with service("17", 1000, 0, 10_000_000, ["-Xmx6g"]) as jvm:
        large = measure_jloupe("50 million objects", jvm, 3)
    print(f"{'':<28}{large.seconds / ours.seconds:.1f}x the time of 5 million, "
          f"and {large.paused_seconds / ours.paused_seconds:.1f}x the pause")


if __name__ == "__main__":
    main()
