"""What debugging costs under our agent and the JDK's, through JDI on JDK 25. DebugBench.java has the scenarios."""

import statistics
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from measure import Row, duration, rounded, rounds, scaled, table
from support.agent import AGENT
from support.jdks import ROOT, jdk

AGENTS = {"none": "none", "stock": "-agentlib:jdwp", "ours": f"-agentpath:{AGENT}", "standby": f"-agentpath:{AGENT}"}


@dataclass(frozen=True)
class Run:
    scenario: str
    agent: str
    size: int
    crowd: int = 0  # Parked virtual threads.

    def seconds(self) -> float:
        runtime = jdk("25")
        classes = runtime.compile(*(ROOT / f"bench/workloads/{name}.java" for name in ("DebugBench", "Debuggee")))
        return float(subprocess.check_output([
            runtime.tool("java"), f"-Dcrowd={scaled(self.crowd)}",
            "-Doptions=" + (",standby=y" if self.agent == "standby" else ""),
            "-cp", str(classes), "DebugBench", AGENTS[self.agent], self.scenario, str(scaled(self.size))]))


def unit_costs(runs: Iterable[Run], times: int) -> dict[Run, float]:
    """Median seconds for each unit of work. The runs take turns, so that they meet the same noise."""
    samples: dict[Run, list[float]] = {run: [] for run in runs}
    for _ in rounds(times):
        for run, seconds in samples.items():
            seconds.append(run.seconds())
    return {run: statistics.median(seconds) / scaled(run.size) for run, seconds in samples.items()}


def under(scenario: str, **sizes: int) -> list[Run]:
    """A run for each agent named. Where one is far slower, it gets less of the same work."""
    return [Run(scenario, agent, size) for agent, size in sizes.items()]


def slowdowns_against(alone: Run, rows: dict[str, list[Run]], times: int) -> Iterator[Row]:
    costs = unit_costs([alone, *(run for runs in rows.values() for run in runs)], times)
    for work, runs in rows.items():
        yield [work, *(f"{rounded(costs[run] / costs[alone])}x" for run in runs)]


def slowdowns() -> Iterator[Row]:
    size = 30_000_000
    yield from slowdowns_against(Run("idle", "none", size), {
        "Computes, with no request set": under("idle", stock=size, ours=size, standby=size),
        "Computes, with a method breakpoint elsewhere": under("method-breakpoint", stock=100_000, ours=size),
        "Computes, with a watchpoint elsewhere": under("watchpoint", stock=300_000, ours=size),
        "Computes inside a call that is stepped over": under("step-over", stock=300_000, ours=size),
    }, 9)
    size = 300_000
    yield from slowdowns_against(Run("virtual-churn", "none", size), {
        "Starts short virtual threads": under("virtual-churn", stock=size, ours=size, standby=size)}, 5)
    size = 500_000
    yield from slowdowns_against(Run("exceptions-idle", "none", size), {
        "Throws and catches exceptions": under("exceptions-idle", stock=20_000, ours=20_000, standby=size)}, 5)


def events() -> Iterator[Row]:
    for work, runs in {
        "A hit of a breakpoint that a count passes over": under("counted", stock=400_000, ours=2_000_000),
        "A method entry that a count passes over": under("hot-method", stock=200_000, ours=1_000_000),
        "A write to a watched field that a count passes over": under("hot-watch", stock=200_000, ours=1_000_000),
        "A hit whose condition the client evaluates": under("conditional", stock=4_000, ours=4_000),
        "A step": under("rapid-steps", stock=1_000, ours=1_000),
        "Listing a virtual thread with its frames, among 5,000": under("virtual-listed", stock=5_000, ours=5_000),
        "Loading a class while 500 breakpoints wait for theirs": under("deferred", stock=15_000, ours=15_000),
    }.items():
        yield [work, *map(duration, unit_costs(runs, 3).values())]


def crowds() -> Iterator[Row]:
    size = 100_000
    for work, scenario in (("A method breakpoint", "method-breakpoint"), ("A watchpoint", "watchpoint"),
                           ("A step over a call", "step-over")):
        costs = unit_costs((Run(scenario, agent, size, crowd=10_000) for agent in ("stock", "ours")), 3)
        yield [work, *(duration(cost * scaled(size)) for cost in costs.values())]


if __name__ == "__main__":
    columns = ["The JDK's agent", "jloupe's agent"]
    table("agent-slowdown", ["The program", *columns, "With `standby=y`"], slowdowns())
    table("agent-events", ["Event", *columns], events())
    table("agent-crowds", ["Request", *columns], crowds())
