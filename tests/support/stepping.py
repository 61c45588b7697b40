"""Stepping through a loop over a slow link, as an editor does it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from support import ledger
from support.agent import AGENT
from support.dap import Adapter
from support.jdks import jdk
from support.slow_link import SlowLink

AGENTS = {"ours": f"-agentpath:{AGENT}", "stock": "-agentlib:jdwp"}


def connect_link(port: int, round_trip_seconds: float) -> SlowLink:
    deadline = time.monotonic() + 60
    while True:
        try:
            return SlowLink(port, round_trip_seconds)
        except ConnectionRefusedError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)


@contextmanager
def stopped_in_loop(agent: str, round_trip_seconds: float, folder: Path) -> Iterator[tuple[Adapter, SlowLink]]:
    """The loop has been gone round once, so its classes are known."""
    port = ledger.free_port()
    option = f"{AGENTS[agent]}=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:{port}"
    with (ledger.run_spinning(jdk("25"), folder, option, scene="walk"),
          connect_link(port, round_trip_seconds) as link, Adapter() as adapter):
        adapter.ask("attach", port=link.port)
        adapter.break_at(ledger.LEDGER, ledger.line_of("walk"))
        adapter.ask("configurationDone")
        adapter.stopped("breakpoint")
        adapter.ask("setBreakpoints", source={"path": ledger.LEDGER}, breakpoints=[])
        for _ in range(3):
            step(adapter, with_threads=True)
        yield adapter, link


def step(adapter: Adapter, with_threads: bool) -> dict[str, str]:
    """Steps over a line, and fetches the stack and the locals, which it gives."""
    adapter.ask("next", threadId=adapter.thread)
    frames = adapter.stopped("step")
    if with_threads:
        adapter.ask("threads")
    return adapter.locals(frames[0])
