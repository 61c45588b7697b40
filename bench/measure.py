"""What the benchmarks share: the workload, timing whole processes, and printing the tables of performance.md."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from support.jdks import BUILD, ROOT, jdk
from support.jvm import Jvm

# For trying a benchmark: a hundredth of the work, and one run of it. The rows' labels are then untrue.
IS_QUICK = bool(os.environ.get("JLOUPE_BENCH_QUICK"))
FIVE_MILLION_OBJECTS, FIFTY_MILLION_OBJECTS = 1_000_000, 10_000_000  # In orders of Service.

Row = Sequence[str]


def scaled(size: int) -> int:
    return -(-size // 100) if IS_QUICK else size


def rounds(runs: int) -> range:
    return range(1 if IS_QUICK else runs)


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder on the build's disk, since /tmp may be memory."""
    # A child that has just been killed may still be writing there.
    with tempfile.TemporaryDirectory(dir=BUILD, ignore_cleanup_errors=True) as name:
        yield Path(name)


@contextmanager
def workload(name: str, programs: Sequence[str], sizes: Sequence[int], flags: Sequence[str]) -> Iterator[Jvm]:
    classes = jdk(name).compile(*(ROOT / f"bench/workloads/{program}.java" for program in programs))
    arguments = [*flags, "-cp", str(classes), programs[0], *(str(scaled(size)) for size in sizes)]
    with scratch() as folder, Jvm(jdk(name), folder, arguments) as jvm:
        yield jvm


def service(name: str, platform: int, virtual: int, orders: int,
            flags: Sequence[str] = ()) -> AbstractContextManager[Jvm]:
    return workload(name, ["Service"], [platform, virtual, orders], flags)


def ticking(name: str, platform: int, virtual: int, orders: int, classes: int = 0) -> AbstractContextManager[Jvm]:
    """The service beside a thread that tells how long it was kept waiting."""
    return workload(name, ["Ticker", "Service"], [platform, virtual, orders, classes], ())


def felt(jvm: Jvm, command: Sequence[object], runs: int, output: Path | None = None,
         remove: Path | None = None) -> tuple[float, float]:
    """Like `timed`, with the median of the ticker's longest gap in each run, in seconds."""
    times, gaps = [], []
    for _ in rounds(runs):
        forget(output, remove)
        jvm.ask("start anew")
        times.append(timed(command, 1, output))
        gaps.append(float(jvm.ask("longest gap")) / 1e3)
    return statistics.median(times), statistics.median(gaps)


def timed(command: Sequence[object], runs: int, output: Path | None = None, remove: Path | None = None) -> float:
    """The median of the seconds from start to exit. `remove` is a file that each run makes anew."""
    times = []
    for _ in rounds(runs):
        forget(output, remove)
        with open(output or os.devnull, "w") as sink:
            start = time.perf_counter()
            subprocess.run([str(word) for word in command], stdout=sink, check=True)
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def forget(*files: Path | None) -> None:
    for file in filter(None, files):
        file.unlink(missing_ok=True)


def rounded(number: float) -> str:
    """Two significant digits, and every digit before the point."""
    decimals = 1 - int(f"{number:.1e}".partition("e")[2])
    return f"{number:,.{max(decimals, 0)}f}"


def duration(seconds: float) -> str:
    unit, factor = ("s", 1) if seconds >= 0.1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{rounded(seconds * factor)} {unit}"


def mib(size: float) -> str:
    return f"{rounded(size / 2**20)} MiB"


def percent(share: float) -> str:
    return f"{share:.2%}"


def table(name: str, header: Row, rows: Iterable[Row]) -> None:
    """Prints the table that follows `<!-- name -->` in performance.md. Short rows are padded.

    If a row fails, the earlier ones are printed without the name, so that they are seen but never reach the page.
    """
    lines = [header, ["---"] * len(header)]
    try:
        for row in rows:
            lines.append([*row, *[""] * (len(header) - len(row))])
        print(f"<!-- {name} -->")
    finally:
        for line in lines:
            print("|" + "".join(f" {cell} |" if cell else " |" for cell in line))
        print(flush=True)
