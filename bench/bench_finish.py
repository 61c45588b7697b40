"""`finish` across a deep recursion on JDK 25, from a frame at its bottom and from its first call."""

import time
from collections.abc import Iterator

from measure import Row, duration, scaled, table
from support.debugging import Setup, debugging_program
from support.jdks import ROOT, jdk

AGENTS = ("ours", "stock")
FRAMES = 20_000


def time_finish(agent: str, depth: int, commands: list[str]) -> str:
    classes = jdk("25").compile(ROOT / "bench/workloads/Deep.java")
    with debugging_program(Setup(agent, "25"), "-Xss16m", "-cp", str(classes), "Deep", str(depth)) as debugger:
        debugger.do(*commands)
        start = time.perf_counter()
        stop = debugger.do("finish")
        seconds = time.perf_counter() - start
        assert stop["detail"] == str(depth), stop
    return duration(seconds)


def rows() -> Iterator[Row]:
    depth = scaled(FRAMES)
    for work, commands in (
            (f"Has {FRAMES:,} frames above it", ["tbreak Deep.bottom", "continue", f"frame {depth + 1}"]),
            (f"Has yet to make {FRAMES:,} nested calls", ["tbreak Deep.descend", "continue"])):
        yield [work, *(time_finish(agent, depth, commands) for agent in AGENTS)]


if __name__ == "__main__":
    table("finish", ["The frame to finish", "jloupe's agent", "The JDK's agent"], rows())
