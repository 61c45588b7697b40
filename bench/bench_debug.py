"""`jloupe debug` beside jdb and JDI on JDK 25. Arguments pick among `condition`, `start` and `threads`."""

import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bench_agent
from measure import Timing, peer_row, row
from support.agent import AGENT
from support.cli import JLOUPE
from support.debugging import Debugger
from support.jdks import ROOT, jdk
from support.processes import spawn

HITS = 20_000_000
HITS_WITHOUT_AGENT = 10_000
START_RUNS = 9
AGENTS = {"our agent": f"-agentpath:{AGENT}", "JDK's agent": "-agentlib:jdwp"}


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


def time_of(work: Callable[[], Any]) -> Timing:
    start = time.perf_counter()
    work()
    return Timing(time.perf_counter() - start, 0)


def run_to_last_hit(how: Sequence[str], hits: int) -> None:
    with Debugger(*how) as debugger:
        debugger.do(f"break Debuggee.hit if i == {hits - 1:_}", "continue")
        assert debugger.value("i") == str(hits - 1)


def condition() -> None:
    command = ["--", jdk("25").tool("java"), *program("hits", HITS)]
    ours = time_of(lambda: run_to_last_hit(command, HITS))
    row(f"{HITS:,} hits", "jloupe, our agent", ours, f"{ours.seconds / HITS * 1e6:.3f} µs a hit, with the launch")
    with waiting_jvm("JDK's agent", "hits", HITS_WITHOUT_AGENT) as address:
        client = time_of(lambda: run_to_last_hit(["--attach", address], HITS_WITHOUT_AGENT))
    jdi = bench_agent.seconds(bench_agent.Case("conditional", HITS_WITHOUT_AGENT), "stock", HITS_WITHOUT_AGENT)[0]
    for tool, seconds in (("jloupe, JDK's agent", client.seconds), ("JDI, JDK's agent", jdi)):
        each = seconds / HITS_WITHOUT_AGENT
        row(f"{HITS_WITHOUT_AGENT:,} hits", tool, Timing(seconds, 0),
            f"{each * 1e6:.0f} µs a hit, or {each * HITS / 60:.0f} minutes for {HITS:,}")


def converse(command: Sequence[str], turns: Sequence[tuple[str, str]]) -> Timing:
    """From the start until the last pattern has been printed. Each text is typed once the pattern before it has."""
    start = time.perf_counter()
    with spawn(list(command), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        assert process.stdin and process.stdout
        for typed, pattern in turns:
            process.stdin.write(typed)
            process.stdin.flush()
            while not re.search(pattern, line := process.stdout.readline()):
                assert line, f"{command[0]} has ended before {pattern}"
        timing = Timing(time.perf_counter() - start, 0)
        process.communicate("quit\n", timeout=60)
    return timing


def start() -> None:
    java, jdb, arguments = jdk("25").tool("java"), jdk("25").tool("jdb"), program("hits", 1)
    to_breakpoint = "stop in Debuggee.ready\nrun\n"

    def attach(*command: str) -> Timing:
        with waiting_jvm("JDK's agent", "hits", 1) as address:
            return converse([*command, address], [("", "Stopped before main|No frames on the current call stack")])

    races: dict[str, tuple[Callable[[], Timing], Callable[[], Timing]]] = {
        "attach, to the prompt": (lambda: attach(JLOUPE, "debug", "--attach"), lambda: attach(jdb, "-attach")),
        "launch, to a breakpoint": (
            lambda: converse([JLOUPE, "debug", "--", java, *arguments], [(to_breakpoint, "Breakpoint 1 in")]),
            lambda: converse([jdb, "-classpath", *arguments[1:]], [(to_breakpoint, "Breakpoint hit")])),
    }
    for work, tools in races.items():
        runs = [[tool().seconds for tool in tools] for _ in range(START_RUNS)]
        ours, theirs = (Timing(statistics.median(column), 0) for column in zip(*runs))
        row(work, "jloupe debug", ours)
        peer_row(work, "jdb", theirs, ours)


def threads_of(agent: str, count: int) -> None:
    with waiting_jvm(agent, "park", count) as address, Debugger("--attach", address) as debugger:
        debugger.do("break Debuggee.parked", "continue", "up")
        middle = debugger.value("threads.get(count / 2).threadId()").rstrip("L")
        for command in ("threads", "threads group 1 page 2", f"thread {middle}"):
            row(f"{count:,} virtual threads", agent, time_of(lambda: debugger.do(command)), command)
        assert debugger.do("threads")["virtual_threads"] == count


def threads() -> None:
    threads_of("JDK's agent", 10_000)
    for count in (10_000, 100_000, 1_000_000):
        threads_of("our agent", count)


if __name__ == "__main__":
    for benchmark in (condition, start, threads):
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            benchmark()
