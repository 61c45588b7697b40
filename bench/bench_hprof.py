"""`histo` and `retained` of the JVM's own heap dump, beside reading the file and VisualVM's library."""

from collections.abc import Iterator

from measure import FIFTY_MILLION_OBJECTS, FIVE_MILLION_OBJECTS, Row, duration, mib, service, table, timed
from support import cli
from support.heaps import hprof_reader


def measure(size: str, orders: int, runs: int, with_visualvm: bool) -> Row:
    with service("17", 1000, 0, orders) as jvm:
        dump = jvm.folder / "heap.hprof"
        jvm.jcmd("GC.heap_dump", str(dump))
        timings = [timed(["dd", f"if={dump}", "of=/dev/null", "bs=128k", "status=none"], runs),
                   *(timed([cli.JLOUPE, command, dump], runs) for command in ("histo", "retained"))]
        if with_visualvm:
            timings.append(timed(hprof_reader("retained", dump), 1))
        return [size, mib(dump.stat().st_size), *map(duration, timings)]


def rows() -> Iterator[Row]:
    yield measure("5 million", FIVE_MILLION_OBJECTS, 7, with_visualvm=True)
    yield measure("50 million", FIFTY_MILLION_OBJECTS, 3, with_visualvm=False)


if __name__ == "__main__":
    table("heap-dumps", ["Objects", "File", "Reading the file", "`histo`", "`retained`", "VisualVM's library"], rows())
