"""`jloupe stack` beside jstack, jhsdb and jcmd. Every tool writes its whole dump to a file."""

import statistics

from measure import Timing, peer_row, row, service, timed
from support import cli
from support.jvm import Jvm


def time_jloupe(work: str, jvm: Jvm, threads: int, runs: int) -> Timing:
    output = jvm.folder / "dump.txt"
    timing = timed([cli.JLOUPE, "stack", jvm.pid], runs, output)
    with open(output) as dump:
        shown = sum(line.startswith("\tat Service.lambda$main") for line in dump)
    assert shown == threads, shown
    pauses = [cli.run_json("stack", "--thread", "^main$", jvm.pid)["target"]["paused_ms"] for _ in range(runs)]
    row(
        work,
        "jloupe stack",
        timing,
        f"paused {statistics.median(pauses):.0f} ms, own memory {timing.peak_bytes >> 20} MiB",
    )
    return timing


def platform_threads() -> None:
    work = "1,000 threads"
    with service("17", 1000, 0, 0) as jvm:
        ours = time_jloupe(work, jvm, 1000, 11)
        output = jvm.folder / "peer.txt"
        peer_row(work, "jstack", timed([jvm.jdk.tool("jstack"), jvm.pid], 5, output), ours)
        peer_row(work, "jhsdb jstack", timed([jvm.jdk.tool("jhsdb"), "jstack", "--pid", jvm.pid], 3, output), ours)


def virtual_threads() -> None:
    work = "100,000 virtual threads"
    with service("25", 0, 100_000, 0) as jvm:
        ours = time_jloupe(work, jvm, 100_000, 5)
        file = jvm.folder / "peer.txt"
        peer = timed([jvm.jdk.tool("jcmd"), jvm.pid, "Thread.dump_to_file", file], 3, remove=file)
        peer_row(work, "jcmd Thread.dump_to_file", peer, ours)
    with service("25", 0, 1_000_000, 0) as jvm:
        million = time_jloupe("1,000,000 virtual threads", jvm, 1_000_000, 3)
    print(f"{'':<28}{million.seconds / ours.seconds:.1f}x the time of 100,000")


if __name__ == "__main__":
    platform_threads()
    virtual_threads()
