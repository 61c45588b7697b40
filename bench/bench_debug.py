"""`jloupe debug` beside jdb on JDK 25, and under both agents."""

import re
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from measure import Row, duration, rounds, scaled, table
from support.agent import AGENT
from support.cli import JLOUPE
from support.debugging import Debugger
from support.jdks import ROOT, jdk
from support.processes import spawn

START_RUNS = 9
AGENTS = {"jloupe's": f"-agentpath:{AGENT}", "The JDK's": "-agentlib:jdwp"}


def program(job: str, size: int) -> list[str]:
    classes = jdk("25").compile(ROOT / "bench/workloads/Debuggee.java")
    return ["-cp", str(classes), "Debuggee", job, str(size)]


@contextmanager
def waiting_jvm(agent: str, job: str, size: int) -> Iterator[str]:
    """Gives its address."""
    flag = f"{AGENTS[agent]}=transport=dt_socket,server=y,address=127.0.0.1:0"
    with spawn([jdk("25").tool("java"), "-Xmx3g", flag, *program(job, size)], stdout=subprocess.PIPE) as jvm:
        try:
            assert jvm.stdout
            yield f"127.0.0.1:{jvm.stdout.readline().split()[-1]}"
        finally:
            jvm.kill()


def time_of(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run_to_last_hit(address: str, hits: int) -> None:
    with Debugger("--attach", address) as debugger:
        debugger.do(f"break Debuggee.hit if i == {hits - 1:_}", "continue")
        assert debugger.value("i") == str(hits - 1)


def condition(agent: str, hits: int) -> Row:
    with waiting_jvm(agent, "hits", scaled(hits)) as address:
        seconds = time_of(lambda: run_to_last_hit(address, scaled(hits)))
    return [agent, f"{hits:,}", duration(seconds), duration(seconds / scaled(hits))]


def converse(command: Sequence[str], turns: Sequence[tuple[str, str]]) -> float:
    """From the start until the last pattern has been printed. Each text is typed once the pattern before it has."""
    start = time.perf_counter()
    with spawn(list(command), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        assert process.stdin and process.stdout
        for typed, pattern in turns:
            process.stdin.write(typed)
            process.stdin.flush()
            while not re.search(pattern, line := process.stdout.readline()):
                assert line, f"{command[0]} has ended before {pattern}"
        seconds = time.perf_counter() - start
        process.communicate("quit\n", timeout=60)
    return seconds


def start() -> Iterator[Row]:
    java, jdb, arguments = jdk("25").tool("java"), jdk("25").tool("jdb"), program("hits", 1)
    to_breakpoint = "stop in Debuggee.ready\nrun\n"

    def attach(*command: str) -> float:
        with waiting_jvm("The JDK's", "hits", 1) as address:
            return converse([*command, address], [("", "Stopped before main|No frames on the current call stack")])

    races: dict[str, tuple[Callable[[], float], Callable[[], float]]] = {
        "Attach, and show the prompt": (lambda: attach(JLOUPE, "debug", "--attach"), lambda: attach(jdb, "-attach")),
        "Launch, and stop at a breakpoint": (
            lambda: converse([JLOUPE, "debug", "--", java, *arguments], [(to_breakpoint, "Breakpoint 1 in")]),
            lambda: converse([jdb, "-classpath", *arguments[1:]], [(to_breakpoint, "Breakpoint hit")])),
    }
    for work, tools in races.items():
        runs = [[tool() for tool in tools] for _ in rounds(START_RUNS)]
        yield [work, *(duration(statistics.median(column)) for column in zip(*runs))]


def threads(agent: str, count: int) -> Row:
    with waiting_jvm(agent, "park", scaled(count)) as address, Debugger("--attach", address) as debugger:
        debugger.do("break Debuggee.parked", "continue", "up")
        middle = debugger.value("threads.get(count / 2).threadId()").rstrip("L")
        times = [time_of(lambda: debugger.do(command))
                 for command in ("threads", "threads group 1 page 2", f"thread {middle}")]
        assert debugger.do("threads")["virtual_threads"] == scaled(count)
    return [agent, f"{count:,}", *map(duration, times)]


if __name__ == "__main__":
    ours, stock = AGENTS
    table("debugger-start", ["Work", "`jloupe debug`", "`jdb`"], start())
    table("conditions", ["Agent", "Hits", "Time", "Time for each hit"],
          [condition(ours, 20_000_000), condition(stock, 10_000)])
    table("debugger-threads", ["Agent", "Virtual threads", "`threads`", "The next page", "`thread ID`"],
          [*(threads(ours, count) for count in (10_000, 100_000, 1_000_000)), threads(stock, 10_000)])
