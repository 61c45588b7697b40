"""`histo` and `retained` of the JVM's own heap dump, beside reading the file, a core and VisualVM's library."""

from measure import Timing, peer_row, row, service, timed
from support import cli
from support.heaps import hprof_reader


def measure(size: str, orders: int, runs: int, with_peers: bool) -> dict[str, Timing]:
    with service("17", 1000, 0, orders) as jvm:
        dump, core = jvm.folder / "heap.hprof", jvm.folder / "core"
        jvm.jcmd("GC.heap_dump", str(dump))
        remark = f"{cli.run_json('histo', dump)['instances']:,} objects in {dump.stat().st_size >> 20} MiB"
        ours = {command: timed([cli.JLOUPE, command, dump], runs) for command in ("histo", "retained")}
        for command, timing in ours.items():
            row(f"{command}, {size}", "jloupe, of a heap dump", timing, remark)
        if with_peers:
            cli.run("capture", jvm.pid, "-o", core)
            peers: list[tuple[str, str, list[object], int]] = [
                ("histo", "reading the file", ["dd", f"if={dump}", "of=/dev/null", "bs=128k", "status=none"], runs),
                ("retained", "jloupe, of a core", [cli.JLOUPE, "retained", core], runs),
                ("retained", "VisualVM's library", [*hprof_reader("retained", dump)], 1),
            ]
            for command, tool, arguments, times in peers:
                peer_row(f"{command}, {size}", tool, timed(arguments, times), ours[command])
    return ours


if __name__ == "__main__":
    smaller = measure("5 million", 1_000_000, 7, with_peers=True)
    for work, larger in measure("50 million", 10_000_000, 3, with_peers=False).items():
        print(f"{work:<28}{larger.seconds / smaller[work].seconds:.1f}x the time of 5 million")
