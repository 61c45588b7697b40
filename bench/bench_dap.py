"""What an editor waits for: the adapter's start, a launch, and a step with its stack and locals over slow links."""

import statistics
import time
from collections.abc import Iterator

from measure import Row, duration, rounds, scratch, table
from support import ledger
from support.dap import Adapter
from support.jdks import jdk
from support.stepping import AGENTS, step, stopped_in_loop

STEPS = 15
LAUNCHES = 7


def launch() -> Iterator[Row]:
    arguments = ledger.launch_arguments(jdk("25"))
    starts, stops = [], []
    for _ in rounds(LAUNCHES):
        start = time.perf_counter()
        with Adapter() as adapter:
            starts.append(time.perf_counter() - start)
            adapter.ask("launch", **arguments, args=["loop"])
            adapter.break_at(ledger.LEDGER, ledger.line_of("loop"))
            adapter.ask("configurationDone")
            adapter.locals(adapter.stopped("breakpoint")[0])
            stops.append(time.perf_counter() - start)
    yield ["The answer to `initialize`", duration(statistics.median(starts))]
    yield ["The locals at a first breakpoint, with the JVM's launch", duration(statistics.median(stops))]


def steps(agent: str, round_trip_ms: int) -> Row:
    with scratch() as folder, stopped_in_loop(agent, round_trip_ms / 1e3, folder) as (adapter, link):
        times, trips = [], []
        for _ in rounds(STEPS):
            start, before = time.perf_counter(), link.trips
            step(adapter, True)
            times.append(time.perf_counter() - start)
            trips.append(link.trips - before)
    return ["jloupe's" if agent == "ours" else "The JDK's", f"{round_trip_ms} ms" if round_trip_ms else "None",
            f"{statistics.median(trips):.0f}", duration(statistics.median(times))]


if __name__ == "__main__":
    table("editor-launch", ["From the start of `jloupe dap` to", "Time"], launch())
    table("editor-steps", ["Agent", "Delay of a round trip", "Round trips", "Time of a step"],
          (steps(agent, delay) for agent in AGENTS for delay in (0, 50)))
