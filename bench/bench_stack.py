"""`jloupe stack` beside jstack, jhsdb and jcmd, and `print`. Every tool writes its whole output to a file."""

from collections.abc import Sequence

from measure import Timing, felt_gap, row, service, ticking, timed
from support import cli
from support.jvm import Jvm


def measure(work: str, tool: str, jvm: Jvm, command: Sequence[object], runs: int, ours: Timing | None = None) -> Timing:
    """The gap with no tool is taken over the same length of time."""
    output, file = jvm.folder / "output.txt", jvm.folder / "peer.txt"
    timing = timed(command, runs, output, file)
    remark = f"{timing.seconds / ours.seconds:.1f}x jloupe's time" if ours else f"{timing.peak_bytes >> 20} MiB"
    if timing.seconds < 5:
        remark += f", longest gap {felt_gap(jvm, command, runs, output, file):.1f} ms"
    if not ours:
        remark += f", with no tool {felt_gap(jvm, ['sleep', timing.seconds], runs):.1f} ms"
    row(work, tool, timing, remark)
    return timing


def check_dump(jvm: Jvm, threads: int) -> None:
    with open(jvm.folder / "output.txt") as dump:
        shown = sum(line.startswith("\tat Service.lambda$main") for line in dump)
    assert shown == threads, shown


def platform_threads() -> None:
    work = "1,000 threads"
    with ticking("17", 1000, 0, 0) as jvm:
        ours = measure(work, "jloupe stack", jvm, [cli.JLOUPE, "stack", jvm.pid], 11)
        check_dump(jvm, 1000)
        measure(work, "jstack", jvm, [jvm.jdk.tool("jstack"), jvm.pid], 5, ours)
        measure(work, "jhsdb jstack", jvm, [jvm.jdk.tool("jhsdb"), "jstack", "--pid", jvm.pid], 1, ours)


def virtual_threads() -> None:
    work = "100,000 virtual threads"
    with ticking("25", 0, 100_000, 0) as jvm:
        ours = measure(work, "jloupe stack", jvm, [cli.JLOUPE, "stack", jvm.pid], 5)
        check_dump(jvm, 100_000)
        command = [jvm.jdk.tool("jcmd"), jvm.pid, "Thread.dump_to_file", jvm.folder / "peer.txt"]
        measure(work, "jcmd Thread.dump_to_file", jvm, command, 3, ours)
    with service("25", 0, 1_000_000, 0) as jvm:
        million = timed([cli.JLOUPE, "stack", jvm.pid], 3, jvm.folder / "output.txt")
        check_dump(jvm, 1_000_000)
    row("1,000,000 virtual threads", "jloupe stack", million,
        f"{million.peak_bytes >> 20} MiB, {million.seconds / ours.seconds:.1f}x the time of 100,000")


def static_field() -> None:
    with ticking("21", 0, 0, 0, classes=100_000) as jvm:
        measure("100,000 classes", "jloupe print", jvm, [cli.JLOUPE, "print", jvm.pid, "Ticker.ANSWER"], 5)
        assert (jvm.folder / "output.txt").read_text() == '"forty-two"\n'


if __name__ == "__main__":
    platform_threads()
    virtual_threads()
    static_field()
