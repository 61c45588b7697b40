"""Runs the benchmarks that the arguments name, or all, and collects their tables in the build folder's bench.md.

Each file's tables are kept apart too, so a run of one benchmark renews only its own part of bench.md.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from measure import IS_QUICK
from support.jdks import BUILD, ROOT

BENCHMARKS = {file.stem: file for file in sorted((ROOT / "bench").glob("bench_*.py"))}
PARTS = BUILD / ("bench-quick" if IS_QUICK else "bench")
LIMIT_SECONDS = 600


def run(script: Path, output: Path) -> str:
    """Returns why it failed, or nothing."""
    with open(output, "w") as sink, subprocess.Popen([sys.executable, script], stdout=sink, process_group=0) as process:
        try:
            status = process.wait(LIMIT_SECONDS)
            return f"failed with status {status}" if status else ""
        except subprocess.TimeoutExpired:
            return f"was stopped at the limit of {LIMIT_SECONDS} s"
        finally:
            # What it leaves running would slow the next one. Usually there is nothing left to kill.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def main(names: list[str]) -> None:
    if unknown := [name for name in names if name not in BENCHMARKS]:
        sys.exit(f"There is no benchmark {unknown[0]}. Choose among {', '.join(BENCHMARKS)}.")
    PARTS.mkdir(exist_ok=True)
    collected = PARTS.with_suffix(".md")
    parts = {name: PARTS / f"{name}.md" for name in BENCHMARKS}
    failed, began = [], time.monotonic()
    for name in names:
        start = time.monotonic()
        failure = run(BENCHMARKS[name], parts[name])
        print(f"{parts[name].read_text()}{name} {failure or 'is done'}: {time.monotonic() - start:.0f} s\n", flush=True)
        collected.write_text("".join(part.read_text() for part in parts.values() if part.exists()))
        if failure:
            failed.append(name)
    print(f"The benchmarks took {(time.monotonic() - began) / 60:.1f} minutes. Their tables are in {collected}.")
    if failed:
        sys.exit(f"Some failed. To repeat them: make bench BENCH='{' '.join(failed)}'")


if __name__ == "__main__":
    main(sys.argv[1:] or list(BENCHMARKS))
