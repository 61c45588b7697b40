"""What the tests and benchmarks of the heap commands share."""

import re
from pathlib import Path

from support.jdks import Jdk, jdk
from support.jvm import PROGRAMS, Jvm, run_program

VISUALVM_HEAP = "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar"
LEAKS_FLAGS = [
    "-Xbatch",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=dontinline,Leaks::rest",
    "-XX:CompileCommand=dontinline,Leaks::*Root",
    "-Xms128m",
]


def run_leaks(target: Jdk, folder: Path, flags: str = "", arguments: tuple[str, ...] = ()) -> Jvm:
    return run_program(target, folder, "Leaks", LEAKS_FLAGS + flags.split(), arguments)


def hprof_reader(mode: str, *files: Path) -> list[str]:
    """The command that runs VisualVM's library over the files."""
    classes = jdk("17").compile(PROGRAMS / "ReadHprof.java", options=("-Xlint:-path", "-cp", VISUALVM_HEAP))
    return [
        jdk("17").tool("java"),
        "-XX:+UseSerialGC",
        # The tests' listings end before C2 has paid for itself. The benchmark's peer keeps it.
        *["-XX:TieredStopAtLevel=1"] * (mode == "list"),
        "-cp",
        f"{classes}:{VISUALVM_HEAP}",
        "ReadHprof",
        mode,
        *map(str, files),
    ]


def parse_histogram(text: str) -> list[tuple[str, int, int]]:
    return sorted(
        (name, int(count), int(size))
        for count, size, name in re.findall(r"^ *\d+: +(\S+) +(\S+)  (.*)$", text, re.MULTILINE)
    )
