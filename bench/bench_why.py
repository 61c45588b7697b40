"""How long `jloupe why` takes with its defaults, on healthy JVMs and on outages."""

import time
from collections.abc import Iterator
from pathlib import Path

from measure import FIVE_MILLION_OBJECTS, Row, duration, scratch, service, table, timed
from support import cli, libraries, outside
from support.burners import run_burners
from support.jvm import Jvm
from support.troubles import is_copied, kinds, run_troubles


def measure(work: str, jvm: Jvm, runs: int, *expected: str) -> Row:
    """The time of a wrong diagnosis would mean nothing, so the findings are checked first."""
    found = set(kinds(cli.run_json("why", jvm.pid)))
    assert found == set(expected), (work, found)
    return [work, duration(timed([cli.JLOUPE, "why", jvm.pid], runs, jvm.folder / "output.txt"))]


def rows(folder: Path) -> Iterator[Row]:
    with service("25", 0, 100_000, 0) as jvm:
        yield measure("100,000 parked virtual threads", jvm, 5)
    with run_burners("25", folder) as jvm:
        jvm.ask("alsoIdleThreads")
        yield measure("1,000 idle threads", jvm, 5)
        jvm.ask("loopedMap")
        yield measure("1,000 threads, and one that spins in a corrupt map", jvm, 3, "burning_thread")
        jvm.ask("explicitCollections")
        yield measure("1,000 threads, and one that calls `System.gc()` in a loop", jvm, 3, "collection_storm")
    with run_troubles("21", folder, "Troubles", "deadlock") as jvm:
        yield measure("20 threads, with a deadlock", jvm, 11, "deadlock")
    with run_troubles("21", folder, "Troubles", "queue") as jvm:
        yield measure("20 threads, with a queue for a lock", jvm, 3, "lock_queue")
    for kind, is_virtual in (("platform", "false"), ("virtual", "true")):
        with outside.run_scenes("25", folder, "Silences", "crowd", [f"-Dvirtual={is_virtual}"]) as jvm:
            # Each run of `why` would wait for less of a young silence, so their median would mean nothing.
            time.sleep(5)
            yield measure(f"1,000 {kind} threads that wait for a silent server", jvm, 3, "silent_peer")
    with service("17", 1000, 0, FIVE_MILLION_OBJECTS, ["-Dhangs=true"]) as jvm:
        assert is_copied(jvm.pid)
        yield measure("1,000 threads and 5 million objects, with a latch that nothing can open", jvm, 3, "never_woken")
    with libraries.run_scenes("21", folder, "Loans", ["hikari crowded"], flags=["-Xmx1g"]) as jvm:
        (leak,) = libraries.why_of_all(jvm.pid, 1)["findings"]
        assert "dropped without being closed" in leak["explanation"]
        yield measure("1,000 threads and 5 million objects, with a pool that has leaked", jvm, 3, leak["kind"])


if __name__ == "__main__":
    with scratch() as scratch_folder:
        table("diagnosis", ["The JVM has", "Time of `why`"], rows(scratch_folder))
