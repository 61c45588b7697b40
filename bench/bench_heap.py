"""`histo`, `dump` and `retained` of a core, beside jhsdb on that core, the live JVM's jcmd, and VisualVM's library."""

import subprocess
import time
from pathlib import Path

from measure import Timing, peer_row, row, service, timed
from support import cli
from support.heaps import hprof_reader
from support.jvm import Jvm


def own_memory(command: list[str]) -> int:
    """The most anonymous memory seen, which leaves out the pages of the mapped core."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max(peak, int(status.partition("RssAnon:")[2].partition("kB")[0] or 0) * 1024)
            time.sleep(0.001)
    return peak


def time_ours(size: str, core: Path, runs: int) -> dict[str, Timing]:
    file = core.with_name("ours.hprof")
    objects = cli.run_json("histo", core)["instances"]
    timings = {
        "histo": timed([cli.JLOUPE, "histo", core], runs),
        "dump": timed([cli.JLOUPE, "dump", core, "-o", file], runs, remove=file),
        "retained": timed([cli.JLOUPE, "retained", core], runs),
    }
    remarks = {
        "histo": f"{objects:,} objects",
        "dump": f"{file.stat().st_size >> 20} MiB",
        "retained": f"{own_memory([cli.JLOUPE, 'retained', str(core)]) / objects:.1f} bytes of own memory an object",
    }
    for command, timing in timings.items():
        row(f"{command}, {size}", "jloupe", timing, remarks[command])
    return timings


def time_live_peers(jvm: Jvm) -> dict[str, Timing]:
    jcmd, file = [jvm.jdk.tool("jcmd"), str(jvm.pid)], jvm.folder / "theirs.hprof"
    return {
        "histo": timed([*jcmd, "GC.class_histogram", "-all"], 5),
        "dump": timed([*jcmd, "GC.heap_dump", "-all", file], 3, remove=file),
    }


def five_million() -> dict[str, Timing]:
    with service("17", 1000, 0, 1_000_000) as jvm:
        live = time_live_peers(jvm)
        core = jvm.core()
        ours = time_ours("5 million", core, 7)
        peer_row("histo, 5 million", "jcmd GC.class_histogram -all", live["histo"], ours["histo"])
        peer_row("dump, 5 million", "jcmd GC.heap_dump -all", live["dump"], ours["dump"])
        jmap = [jvm.jdk.tool("jhsdb"), "jmap", "--exe", jvm.jdk.tool("java"), "--core", core]
        peer_row("histo, 5 million", "jhsdb jmap --histo", timed([*jmap, "--histo"], 1), ours["histo"])
        dump = timed([*jmap, "--binaryheap", "--dumpfile", jvm.folder / "jhsdb.hprof"], 1)
        peer_row("dump, 5 million", "jhsdb jmap --binaryheap", dump, ours["dump"])
        peer_row(
            "retained, 5 million",
            "VisualVM's library",
            timed(hprof_reader("retained", jvm.folder / "theirs.hprof"), 1),
            ours["retained"],
        )
    return ours


def fifty_million(smaller: dict[str, Timing]) -> None:
    with service("17", 1000, 0, 10_000_000) as jvm:
        larger = time_ours("50 million", jvm.core(), 3)
    for command, timing in larger.items():
        print(f"{command:<28}{timing.seconds / smaller[command].seconds:.1f}x the time of 5 million")


if __name__ == "__main__":
    fifty_million(five_million())
