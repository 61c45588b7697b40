"""`histo`, `dump`, `retained` and `objects` of a core, beside the live JVM's jcmd."""

import subprocess
import time
from pathlib import Path

from measure import Timing, peer_row, row, service, timed
from support import cli
from support.jvm import Jvm

CONDITIONS = {"objects, by a number": "id == 5", "objects, by a string": 'customer.equals("customer-5")'}


def own_memory(command: list[str]) -> int:
    """The most anonymous memory seen, which leaves out the pages of the mapped core."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max(peak, int(status.partition("RssAnon:")[2].partition("kB")[0] or 0) * 1024)
            time.sleep(0.001)
    return peak


def memory_of(core: Path, objects: int) -> str:
    return f"{own_memory([cli.JLOUPE, 'retained', str(core)]) / objects:.1f} bytes of own memory an object"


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
        "retained": memory_of(core, objects),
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
        for work, condition in CONDITIONS.items():
            timing = timed([cli.JLOUPE, "objects", core, "Service$Order", "--where", condition], 3)
            row(work, "jloupe", timing, "a million instances")
    return ours


def other_collectors() -> None:
    for collector in "Z", "Shenandoah", "Parallel":
        with service("25", 1000, 0, 1_000_000, [f"-XX:+Use{collector}GC", "-Xmx1g"]) as jvm:
            core = jvm.folder / "core"
            cli.run("capture", jvm.pid, "-o", core)
            objects = cli.run_json("retained", core)["reachable_objects"]
            row(f"retained, {collector}", "jloupe", timed([cli.JLOUPE, "retained", core], 5), memory_of(core, objects))


def fifty_million(smaller: dict[str, Timing]) -> None:
    with service("17", 1000, 0, 10_000_000) as jvm:
        larger = time_ours("50 million", jvm.core(), 3)
    for command, timing in larger.items():
        print(f"{command:<28}{timing.seconds / smaller[command].seconds:.1f}x the time of 5 million")


if __name__ == "__main__":
    fifty_million(five_million())
    other_collectors()
