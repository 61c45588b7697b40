"""The time of `memory`, and how much it leaves unexplained of a Tomcat under load, for each collector."""

import subprocess
from collections.abc import Iterator

from measure import FIVE_MILLION_OBJECTS, Row, duration, mib, percent, scratch, service, table, timed
from support import cli, tomcat
from support.jdks import jdk
from support.jvm import Jvm
from support.memory import COLLECTORS, MANY_ARENAS, Memory


def times() -> Iterator[Row]:
    with service("17", 1000, 0, FIVE_MILLION_OBJECTS) as jvm:
        capture = jvm.folder / "capture"
        cli.run("capture", jvm.pid, "-o", capture)
        for work, target in (("A process", jvm.pid), ("A capture", capture)):
            yield [work, duration(timed([cli.JLOUPE, "memory", target], 5))]


def unexplained(collector: str) -> Row:
    arguments = ["-Xmx2g", *COLLECTORS[collector], *tomcat.arguments(jdk("25"))]
    with scratch() as folder, Jvm(jdk("25"), folder, arguments, MANY_ARENAS) as jvm:
        tomcat.get_price(folder)
        address = f"http://127.0.0.1:{(folder / 'port').read_text()}/price?item=tea&quantity=1"
        subprocess.run(["wrk", "-t1", "-c32", "-d2s", address], check=True, stdout=subprocess.DEVNULL)
        jvm.jcmd("GC.run")
        memory = Memory(jvm.pid)
    return ["ZGC" if collector == "Z" else collector, mib(memory.total),
            percent(memory.resident["unexplained"] / memory.total)]


if __name__ == "__main__":
    table("memory", ["Target", "Time of `memory`"], times())
    table("unexplained-memory", ["Collector", "Resident", "Unexplained"],
          map(unexplained, ("Serial", "Parallel", "G1", "Shenandoah", "Z")))
