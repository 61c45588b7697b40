"""What sampling costs, with 1,000 idle threads and 2 busy ones."""

import json
import resource
import subprocess
import time
from pathlib import Path

from measure import IS_QUICK, Row, mib, percent, scaled, scratch, table
from support import cli
from support.jvm import Jvm
from support.shares import playing, run_shares

BUSY_THREADS = 2
SECONDS = 3 if IS_QUICK else 12


def family(pid: int) -> list[int]:
    """jloupe and its tracer."""
    return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]


def cpu_seconds(pids: list[int]) -> float:
    return sum(int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) for pid in pids) / 1e9


def resident_bytes(pids: list[int]) -> int:
    return sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in pids) * resource.getpagesize()


def measure(jvm: Jvm, command: str) -> Row:
    """The first and last second, in which jloupe opens and prints, are left out of its CPU time."""
    with open(jvm.folder / "result.json", "w+") as output:
        process = subprocess.Popen([cli.JLOUPE, *command.split(), "--seconds", str(SECONDS), "--json", str(jvm.pid)],
                                   stdout=output)
        time.sleep(1)
        pids = family(process.pid)
        before, start = cpu_seconds(pids), time.monotonic()
        time.sleep(SECONDS - 2)
        share, size = (cpu_seconds(pids) - before) / (time.monotonic() - start), resident_bytes(pids)
        assert process.wait() == 0
        output.seek(0)
        document = json.load(output)
    stopped = document["stopped_seconds"] / BUSY_THREADS / document["seconds"]
    return [f"`{command}`", percent(share), percent(stopped), mib(size)]


if __name__ == "__main__":
    with (scratch() as folder, run_shares("17", folder, idle=scaled(1000)) as target,
          playing(target, " ".join(["steady"] * BUSY_THREADS))):
        table("sampling", ["Command", "jloupe's share of a core", "Time that a busy thread is stopped", "Memory"],
              (measure(target, command) for command in ("profile", "profile --wall")))
