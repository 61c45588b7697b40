"""The pause of a live `histo` as the program feels it, beside jcmd's."""

import time

from measure import felt_gap, ticking
from support import cli


def compare(size: str, orders: int, runs: int) -> None:
    with ticking("17", 1000, 0, orders) as jvm:
        start = time.perf_counter()
        ours = felt_gap(jvm, [cli.JLOUPE, "histo", jvm.pid], runs)
        seconds = (time.perf_counter() - start) / runs
        quiet = felt_gap(jvm, ["sleep", seconds], runs)
        theirs = felt_gap(jvm, [jvm.jdk.tool("jcmd"), jvm.pid, "GC.class_histogram", "-all"], runs)
    for tool, gap, remark in [
        ("no tool", quiet, ""),
        ("jloupe", ours, f"{ours / theirs:.2f}x jcmd's, in a run of {seconds:.2f} s"),
        ("jcmd GC.class_histogram -all", theirs, ""),
    ]:
        print(f"{'histo, ' + size:<28}{tool:<32}{gap:9.1f} ms {remark}", flush=True)


if __name__ == "__main__":
    compare("5 million", 1_000_000, 7)
    compare("50 million", 10_000_000, 3)
