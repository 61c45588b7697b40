"""The program that the tests and benchmarks of `why` watch over time."""

from collections.abc import Sequence
from pathlib import Path

from support.jdks import jdk
from support.jvm import PROGRAMS, SMALL, Jvm


def run_burners(name: str, folder: Path, flags: Sequence[str] = ()) -> Jvm:
    classes = jdk("17").compile(PROGRAMS / "Burners.java", PROGRAMS / "Stage.java", options=("--release", "8"))
    opens = [] if name == "8" else ["--add-opens=java.base/java.util=ALL-UNNAMED"]
    return Jvm(jdk(name), folder, [*SMALL, *opens, *flags, "-cp", str(classes), "Burners"])
