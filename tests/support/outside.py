"""Running the programs whose threads wait for peers, pipes and children."""

import contextlib
import os
import signal
from collections.abc import Iterator, Sequence
from pathlib import Path

from support import tomcat
from support.jdks import jdk
from support.jvm import PROGRAMS, SMALL, Jvm
from support.troubles import QUIET

NETTY = [f"netty-{part}" for part in ("common", "buffer", "transport", "resolver")]
JARS = ":".join([tomcat.JARS, *(f"/usr/share/java/{name}.jar" for name in ("h2", "jctools-core", *NETTY))])
SOURCES = [PROGRAMS / f"{name}.java" for name in ("Silences", "QuietPeers", "Peers", "Stage")]
HEALTHY = ("keepAlive subscribers unconfirmedSubscribers readerThread acknowledgingConsumer longPoll slowBackend "
           "slowReader idleDatabase quietChild sleepingChild slowlyDrainedChild slowChild jobConsumers")


def descendants(pid: int) -> list[int]:
    children = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            if (process / "stat").read_bytes().rpartition(b")")[2].split()[1] == b"%d" % pid:
                children.append(int(process.name))
    return [each for child in children for each in (child, *descendants(child))]


@contextlib.contextmanager
def run_scenes(name: str, folder: Path, program: str, scenes: str, flags: Sequence[str] = (),
               launcher: tuple[str, ...] = ()) -> Iterator[Jvm]:
    """The JVM gets a process group of its own, so that its children end with it."""
    options = ("-cp", JARS, "-Xlint:-path,-classfile")
    if program == "AsyncPeers":
        classes = jdk("17").compile(PROGRAMS / "AsyncPeers.java", *SOURCES, options=options)
    else:
        classes = jdk("17").compile(*SOURCES, options=(*options, "--release", "8"))
    arguments = [*SMALL, *QUIET, *flags, "-cp", f"{classes}:{JARS}", program, *scenes.split()]
    with Jvm(jdk(name), folder, arguments, ("setsid", *launcher)) as jvm:
        try:
            yield jvm
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(jvm.pid, signal.SIGKILL)
