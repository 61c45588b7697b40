"""`make fuzz`: builds and runs each named fuzz target, or all, and prints a row of figures for each."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

from fuzz.corpus import HERE, NAMES, write_seeds

LIMITS = ["-timeout=25", "-rss_limit_mb=2560", "-max_len=8192"]


def fuzz(build: Path, name: str, seconds: int) -> bool:
    subprocess.run(["cmake", "--build", build, "-j", str(os.cpu_count()), "--target", f"{name}_fuzzer"], check=True,
                   stdout=subprocess.DEVNULL)
    folder = build / "runs" / name
    write_seeds(name, folder / "corpus")
    command = [str(build / f"tests/fuzz/{name}_fuzzer"), f"-max_total_time={seconds}", *LIMITS, "corpus"]
    command += [f"-dict={path}" for path in HERE.glob(f"{name}.dict")]
    before = os.times()
    with open(folder / "log", "w") as log:
        status = subprocess.run(command, cwd=folder, stderr=log).returncode
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    figures = re.findall(r"^#(\d+)\s.*cov: (\d+)", (folder / "log").read_text(errors="replace"), re.MULTILINE)
    runs, edges = map(int, figures[-1] if figures else (0, 0))
    outcome = f"FAILED: see {folder}" if status else "no fault"
    print(f"| `{name}` | {runs:,} | {edges:,} | {cpu:.0f} s | {outcome} |", flush=True)
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("seconds", type=int)
    parser.add_argument("names", nargs="*", default=NAMES)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"no fuzz target {', '.join(unknown)}; there are {', '.join(NAMES)}")
    print("| Target | Runs | Edges | CPU time | Outcome |\n| --- | --- | --- | --- | --- |", flush=True)
    return int(not all([fuzz(arguments.build.resolve(), name, arguments.seconds) for name in arguments.names]))


if __name__ == "__main__":
    sys.exit(main())
