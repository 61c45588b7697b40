"""`memory` beside `retained`, and how much it leaves unexplained of a Tomcat under load, for each collector."""

import subprocess
import tempfile
from pathlib import Path

from measure import row, service, timed
from support import cli, tomcat
from support.jdks import BUILD, jdk
from support.jvm import Jvm
from support.memory import COLLECTORS, MANY_ARENAS, MIB, Memory


def time_beside_retained() -> None:
    with service("17", 1000, 0, 1_000_000) as jvm:
        capture = jvm.folder / "capture"
        cli.run("capture", jvm.pid, "-o", capture)
        for work, target in (("5 million, process", jvm.pid), ("5 million, capture", capture)):
            retained, memory = (timed([cli.JLOUPE, command, target], 5) for command in ("retained", "memory"))
            row(work, "jloupe retained", retained)
            row(work, "jloupe memory", memory, f"{memory.seconds / retained.seconds:.2f}x the time of retained")


def measure_unexplained(collector: str) -> None:
    arguments = ["-Xmx2g", *COLLECTORS[collector], *tomcat.arguments(jdk("25"))]
    with tempfile.TemporaryDirectory(dir=BUILD) as name, Jvm(jdk("25"), Path(name), arguments, MANY_ARENAS) as jvm:
        tomcat.get_price(jvm.folder)
        address = f"http://127.0.0.1:{(jvm.folder / 'port').read_text()}/price?item=tea&quantity=1"
        subprocess.run(["wrk", "-t1", "-c32", "-d2s", address], check=True, stdout=subprocess.DEVNULL)
        jvm.jcmd("GC.run")
        memory = Memory(jvm.pid)
    print(f"{'Tomcat, ' + collector:<28}{memory.resident['unexplained'] / memory.total:.2%} of "
          f"{memory.total // MIB} MiB is unexplained", flush=True)


if __name__ == "__main__":
    time_beside_retained()
    for each in ("Serial", "Parallel", "G1", "Shenandoah", "Z"):
        measure_unexplained(each)
