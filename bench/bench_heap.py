"""`histo`, `dump`, `retained` and `objects` of a core, beside jhsdb and the live JVM's jcmd."""

import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from measure import FIFTY_MILLION_OBJECTS, FIVE_MILLION_OBJECTS, Row, duration, rounded, service, table, timed
from support import cli

CONDITIONS = {"a number": "id == 5", "a string": 'customer.equals("customer-5")'}


def own_memory(command: list[str]) -> int:
    """The most anonymous memory seen, which leaves out the pages of the mapped core."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max(peak, int(status.partition("RssAnon:")[2].partition("kB")[0] or 0) * 1024)
            time.sleep(0.001)
    return peak


def histo(core: Path, runs: int) -> str:
    return duration(timed([cli.JLOUPE, "histo", core], runs))


def dump(core: Path, runs: int) -> str:
    file = core.with_name("ours.hprof")
    return duration(timed([cli.JLOUPE, "dump", core, "-o", file], runs, remove=file))


def retained(work: str, core: Path, runs: int) -> Row:
    objects = cli.run_json("histo", core)["instances"]
    seconds = timed([cli.JLOUPE, "retained", core], runs)
    return [work, duration(seconds), f"{rounded(own_memory([cli.JLOUPE, 'retained', str(core)]) / objects)} bytes"]


def commands(retained_rows: list[Row]) -> Iterator[Row]:
    """Also adds the rows of `retained` on the same cores."""
    # jhsdb would take minutes for more.
    with service("17", 1000, 0, FIVE_MILLION_OBJECTS // 5) as jvm:
        core = jvm.core()
        jhsdb = timed([jvm.jdk.tool("jhsdb"), "jmap", "--exe", jvm.jdk.tool("java"), "--core", core, "--histo"], 1)
        yield ["`histo`, 1 million objects", histo(core, 7), "`jhsdb jmap --histo`", duration(jhsdb)]
    with service("17", 1000, 0, FIVE_MILLION_OBJECTS) as jvm:
        file = jvm.folder / "theirs.hprof"
        jcmd = timed([jvm.jdk.tool("jcmd"), jvm.pid, "GC.heap_dump", "-all", file], 3, remove=file)
        core = jvm.core()
        yield ["`histo`, 5 million objects", histo(core, 7)]
        yield ["`dump`, 5 million objects", dump(core, 7), "`jcmd GC.heap_dump -all`", duration(jcmd)]
        for what, condition in CONDITIONS.items():
            seconds = timed([cli.JLOUPE, "objects", core, "Service$Order", "--where", condition], 3)
            yield [f"`objects`, testing {what} in a million instances", duration(seconds)]
        retained_rows.append(retained("5 million objects, G1", core, 7))
    with service("17", 1000, 0, FIFTY_MILLION_OBJECTS) as jvm:
        core = jvm.core()
        yield ["`histo`, 50 million objects", histo(core, 3)]
        yield ["`dump`, 50 million objects", dump(core, 3)]
        retained_rows.append(retained("50 million objects, G1", core, 3))


def other_collectors() -> Iterator[Row]:
    for collector, name in (("Z", "ZGC"), ("Shenandoah", "Shenandoah"), ("Parallel", "Parallel")):
        with service("25", 1000, 0, FIVE_MILLION_OBJECTS, [f"-XX:+Use{collector}GC", "-Xmx1g"]) as jvm:
            core = jvm.folder / "core"
            cli.run("capture", jvm.pid, "-o", core)
            yield retained(f"5 million objects, {name}", core, 5)


if __name__ == "__main__":
    under_g1: list[Row] = []
    table("heap", ["Work", "jloupe", "Peer", "Peer's time"], commands(under_g1))
    table("retained", ["Heap", "Time of `retained`", "Memory for each object"], [*under_g1, *other_collectors()])
