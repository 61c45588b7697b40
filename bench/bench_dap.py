"""What an editor waits for: the adapter's start, a launch, and a step with its stack and locals over slow links."""

import statistics
import tempfile
import time
from pathlib import Path

from support import ledger
from support.dap import Adapter
from support.jdks import BUILD, jdk
from support.stepping import AGENTS, step, stopped_in_loop

STEPS = 15
LAUNCHES = 7


def measure_launch() -> None:
    arguments = ledger.launch_arguments(jdk("25"))
    starts, stops = [], []
    for _ in range(LAUNCHES):
        start = time.perf_counter()
        with Adapter() as adapter:
            starts.append(time.perf_counter() - start)
            adapter.ask("launch", **arguments, args=["loop"])
            adapter.break_at(ledger.LEDGER, ledger.line_of("loop"))
            adapter.ask("configurationDone")
            adapter.locals(adapter.stopped("breakpoint")[0])
            stops.append(time.perf_counter() - start)
    print(f"From the start to the answer to initialize: {statistics.median(starts) * 1e3:.1f} ms")
    print(f"From the start to the locals at a first breakpoint: {statistics.median(stops) * 1e3:.0f} ms")


def measure_steps(agent: str, round_trip_ms: int) -> None:
    with (tempfile.TemporaryDirectory(dir=BUILD) as folder,
          stopped_in_loop(agent, round_trip_ms / 1e3, Path(folder)) as (adapter, link)):
        for with_threads in (False, True):
            times, trips, commands = [], link.trips, link.commands
            for _ in range(STEPS):
                start = time.perf_counter()
                step(adapter, with_threads)
                times.append(time.perf_counter() - start)
            print(f"{agent:<7}{round_trip_ms:>6} ms{'yes' if with_threads else 'no':>9}"
                  f"{(link.commands - commands) / STEPS:>10.1f}{(link.trips - trips) / STEPS:>13.1f}"
                  f"{statistics.median(times) * 1e3:>9.1f} ms", flush=True)


def main() -> None:
    measure_launch()
    print(f"{'agent':<7}{'delay':>9}{'threads':>9}{'commands':>10}{'round trips':>13}{'a step':>12}")
    for agent in AGENTS:
        for round_trip_ms in (0, 50):
            measure_steps(agent, round_trip_ms)


if __name__ == "__main__":
    main()
