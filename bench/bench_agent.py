"""What debugging costs under our agent and the JDK's, through JDI on JDK 25. Arguments pick scenarios by name."""

import os
import statistics
import subprocess
import sys
from dataclasses import dataclass

from support.agent import AGENT
from support.jdks import BUILD, ROOT, jdk

RUNS = int(os.environ.get("JLOUPE_BENCH_RUNS", "5"))
FLOOR = f"passive:{BUILD}/test-libraries/libfloor_agent.so"
AGENTS = {"none": "none", "floor": FLOOR, "floor+pop": f"{FLOOR}=pop", "stock": "-agentlib:jdwp",
          "ours": f"-agentpath:{AGENT}", "standby": f"-agentpath:{AGENT}"}
COMPUTE = 30_000_000
CROWDED = {"method-breakpoint": 100_000, "watchpoint": 100_000, "step-over": 100_000}


@dataclass
class Case:
    scenario: str
    size: int
    agents: str = "stock ours"
    stock_size: int = 0  # Where the JDK's agent would take minutes, it gets less of the same work.
    crowd: str = ""
    repeats: int = 1  # Times as many runs, where a few percent matter.


CASES = [
    Case("idle", COMPUTE, "none stock ours", repeats=5),
    *(Case(scenario, COMPUTE, "none stock ours", COMPUTE // 100)
      for scenario in ("method-breakpoint", "watchpoint", "step-over")),
    Case("virtual-churn", 300_000, "none floor floor+pop stock ours standby", repeats=2),
    Case("exceptions-idle", 1_000_000, "none standby", repeats=3),
    Case("exceptions-idle", 20_000, repeats=5),
    Case("exceptions-uncaught", 20_000, repeats=5),
    Case("counted", 2_000_000, stock_size=400_000),
    Case("conditional", 10_000),
    Case("virtual-listed", 10_000),
    Case("hot-method", 1_000_000, stock_size=200_000),
    Case("hot-watch", 1_000_000, stock_size=200_000),
    Case("rapid-steps", 2_000),
    *(Case(scenario, size, crowd=crowd) for crowd in ("platform:1000", "virtual:100000")
      for scenario, size in CROWDED.items()),
    Case("rapid-steps", 100, crowd="platform:1000"),
    Case("rapid-steps", 100, "ours", crowd="virtual:100000"),  # The JDK's agent does not finish in useful time.
    Case("deferred", 3_000),
    Case("deferred", 30_000),
    *(Case("virtual-listed", size, "ours") for size in (100_000, 1_000_000)),
]


def seconds(case: Case, agent: str, size: int) -> list[float]:
    """By the clock, then of the debuggee's CPU."""
    runtime = jdk("25")
    classes = runtime.compile(*(ROOT / f"bench/workloads/{name}.java" for name in ("DebugBench", "Debuggee")))
    return [float(word) for word in subprocess.check_output([
        runtime.tool("java"), f"-Dcrowd={case.crowd}", "-Doptions=" + (",standby=y" if agent == "standby" else ""),
        "-cp", str(classes), "DebugBench", AGENTS[agent], case.scenario, str(size)], timeout=900).split()]


def measure(case: Case) -> dict[str, list[float]]:
    """Median microseconds for each unit of work. The agents take turns, so that they meet the same noise."""
    samples: dict[str, list[list[float]]] = {agent: [] for agent in case.agents.split()}
    for _ in range(RUNS * case.repeats if len(samples) > 1 else 1):
        for agent, runs in samples.items():
            size = case.stock_size if agent == "stock" and case.stock_size else case.size
            runs.append([each / size * 1e6 for each in seconds(case, agent, size)])
    return {agent: [statistics.median(clock) for clock in zip(*runs)] for agent, runs in samples.items()}


def main() -> None:
    print("Microseconds for each unit of work, and the ratio to the first column")
    for case in CASES:
        label = f"{case.scenario} {case.size} {case.crowd}"
        if len(sys.argv) > 1 and not any(label.startswith(wanted) or wanted == case.crowd for wanted in sys.argv[1:]):
            continue
        results = measure(case)
        # With a crowd the work is setting the requests, which only the clock sees.
        for column, clock in enumerate(["clock"] if case.crowd else ["clock", "cpu"]):
            base = next(iter(results.values()))[column]
            cells = (f"{agent} {costs[column]:.4g} ({costs[column] / base:.2f}x)" for agent, costs in results.items())
            print(f"{label:<42}{clock:<7}" + "".join(cell.ljust(26) for cell in cells), flush=True)


if __name__ == "__main__":
    main()
