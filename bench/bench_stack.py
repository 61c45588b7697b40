"""`jloupe stack` beside jstack, jhsdb and jcmd, and `print`. Every tool writes its whole output to a file."""

import subprocess
from collections.abc import Iterator, Sequence

from measure import Row, duration, felt, mib, scaled, table, ticking
from support import cli
from support.jvm import Jvm


def peak_bytes(command: Sequence[object], jvm: Jvm) -> int:
    """Through `time`, since a child of Python would report at least Python's own size."""
    file = jvm.folder / "peak.txt"
    subprocess.run(["time", "-f", "%M", "-o", str(file), *map(str, command)], stdout=subprocess.DEVNULL, check=True)
    return int(file.read_text()) * 1024


def ours(work: str, jvm: Jvm, runs: int, command: str, *arguments: str) -> Row:
    """The gap with no tool is taken over the same length of time."""
    words = [cli.JLOUPE, *command.split(), jvm.pid, *arguments]
    seconds, gap = felt(jvm, words, runs, jvm.folder / "output.txt")
    _, quiet = felt(jvm, ["sleep", seconds], runs)
    return [work, f"`jloupe {command}`", *map(duration, (seconds, gap, quiet)), mib(peak_bytes(words, jvm))]


def peer(tool: str, jvm: Jvm, runs: int, arguments: Sequence[object]) -> Row:
    command = [jvm.jdk.tool(tool.split()[0]), *arguments]
    seconds, gap = felt(jvm, command, runs, jvm.folder / "output.txt", jvm.folder / "peer.txt")
    return ["", f"`{tool}`", duration(seconds), duration(gap)]


def check_dump(jvm: Jvm, threads: int) -> None:
    with open(jvm.folder / "output.txt", "rb") as dump:
        shown = sum(line.startswith(b"\tat Service.lambda$main") for line in dump)
    assert shown == scaled(threads), shown


def rows() -> Iterator[Row]:
    with ticking("17", 1000, 0, 0) as jvm:
        yield ours("1,000 platform threads", jvm, 11, "stack")
        check_dump(jvm, 1000)
        yield ours("", jvm, 5, "stack --locals")
        yield peer("jstack", jvm, 5, [jvm.pid])
        yield peer("jhsdb jstack", jvm, 1, ["jstack", "--pid", jvm.pid])
    with ticking("25", 0, 100_000, 0) as jvm:
        yield ours("100,000 virtual threads", jvm, 5, "stack")
        check_dump(jvm, 100_000)
        yield ours("", jvm, 3, "stack --locals")
        yield peer("jcmd Thread.dump_to_file", jvm, 3, [jvm.pid, "Thread.dump_to_file", jvm.folder / "peer.txt"])
    with ticking("25", 0, 1_000_000, 0) as jvm:
        yield ours("1,000,000 virtual threads", jvm, 3, "stack")
        check_dump(jvm, 1_000_000)
    with ticking("21", 0, 0, 0, classes=100_000) as jvm:
        yield ours("One static field among 100,000 classes", jvm, 5, "print", "Ticker.ANSWER")
        assert (jvm.folder / "output.txt").read_text() == '"forty-two"\n'


if __name__ == "__main__":
    table("threads", ["Work", "Tool", "Time", "Pause", "Pause with no tool", "Memory"], rows())
