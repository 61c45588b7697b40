"""What sampling costs, with 1,000 idle threads and 2 busy ones. An argument gives the seconds for the memory's test."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support import cli
from support.jdks import BUILD
from support.jvm import Jvm
from support.shares import playing, run_shares

BUSY_THREADS = 2


def family(pid: int) -> list[int]:
    """jloupe and its tracer."""
    return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]


def cpu_seconds(pids: list[int]) -> float:
    return sum(int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) for pid in pids) / 1e9


def resident_mib(pids: list[int]) -> float:
    return sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in pids) / 256


def measure(jvm: Jvm, seconds: int, *command: str) -> None:
    """The first and last second, in which jloupe opens and prints, are left out of its CPU time."""
    with open(jvm.folder / "result.json", "w+") as output:
        process = subprocess.Popen([cli.JLOUPE, *command, str(seconds), "--json", str(jvm.pid)], stdout=output)
        time.sleep(1)
        pids = family(process.pid)
        before, start = cpu_seconds(pids), time.monotonic()
        sizes = []
        for _ in range(4):
            time.sleep((seconds - 2) / 4)
            sizes.append(f"{resident_mib(pids):.1f}")
        share = (cpu_seconds(pids) - before) / (time.monotonic() - start)
        assert process.wait() == 0
        output.seek(0)
        document = json.load(output)
    stopped = document["stopped_seconds"]
    print(f"{' '.join(command[:-1]):<22}{100 * share:4.1f}% of a core; "
          f"{document['ticks'] / seconds:.0f} ticks a second; "
          f"busy threads stopped for {100 * stopped / BUSY_THREADS / document['seconds']:.2f}% of their time, "
          f"{1e6 * stopped / document['stops']:.0f} us each; {', '.join(sizes)} MiB by quarters", flush=True)


def main(long_seconds: int) -> None:
    with tempfile.TemporaryDirectory(dir=BUILD) as folder, run_shares("17", Path(folder), idle=1000) as jvm:
        with playing(jvm, " ".join(["steady"] * BUSY_THREADS)):
            measure(jvm, long_seconds, "profile", "--seconds")
            measure(jvm, 6, "profile", "--wall", "--seconds")
            measure(jvm, 6, "profile", "--rate", "10", "--seconds")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 40)
