"""`finish` across a deep recursion on JDK 25, from a frame at its bottom and from its first call."""

import time

from measure import Timing, row
from support.debugging import Setup, debugging_program
from support.jdks import ROOT, jdk

AGENTS = {"ours": "jloupe, our agent", "stock": "jloupe, JDK's agent"}


def time_finish(agent: str, depth: int, commands: list[str]) -> Timing:
    classes = jdk("25").compile(ROOT / "bench/workloads/Deep.java")
    with debugging_program(Setup(agent, "25"), "-Xss16m", "-cp", str(classes), "Deep", str(depth)) as debugger:
        debugger.do(*commands)
        start = time.perf_counter()
        stop = debugger.do("finish")
        seconds = time.perf_counter() - start
        assert stop["detail"] == str(depth), stop
    return Timing(seconds, 0)


if __name__ == "__main__":
    for frames in (5_000, 20_000):
        for name, tool in AGENTS.items():
            row(f"finish under {frames:,} frames", tool,
                time_finish(name, frames, ["tbreak Deep.bottom", "continue", f"frame {frames + 1}"]), "")
            row(f"finish over {frames:,} calls", tool,
                time_finish(name, frames, ["tbreak Deep.descend", "continue"]), "")
