"""The JVMs whose cores these tests spoil, and what is compared afterwards."""

import contextlib
import mmap
import os
from pathlib import Path

from support import cli
from support import elf_cores as elf
from support.jdks import jdk
from support.jvm import run_program

SMALL_CORE = ["-Xms16m", "-Xmx64m", "-XX:+PerfDisableSharedMem", "-XX:CompileCommand=quiet",
              "-XX:CompileCommand=dontinline,*Zoo::rest", "-XX:CompileCommand=dontinline,*Zoo::descend"]


def run_zoo(name, folder, flags="", **options):
    """With virtual threads where the JDK has them."""
    java = jdk(name)
    program = "VirtualZoo" if java.release >= 21 else "Zoo"
    parallelism = "-Djdk.virtualThreadScheduler.parallelism=16"
    return run_program(java, folder, program, [*SMALL_CORE, parallelism, *flags.split()], **options)


def take_core(name, folder, flags="", how="core"):
    with run_zoo(name, folder, flags) as jvm:
        if how == "capture":
            cli.run("capture", jvm.pid, "-o", folder / "capture")
            return folder / "capture"
        core = jvm.gcore() if how == "gcore" else jvm.core()
    if how == "cut":
        os.truncate(core, libjvm_positions(core)[1])
    return core


def libjvm_positions(core):
    """Where its first page and its data begin in the core."""
    with mapped(core) as data:
        starts = [start for start, _, path in elf.mapped_files(data) if path.name == "libjvm.so"]
        return [elf.position_of(elf.segments(data), start) for start in (starts[0], starts[-1])]


def libjvm_variables(core):
    """The positions in the core of the pages of its variables: those that its file sets, and those that start as 0."""
    with mapped(core) as data:
        table = elf.segments(data)
        mappings = [each for each in elf.mapped_files(data) if each[2].name == "libjvm.so"]
    with open(mappings[0][2], "rb") as file:
        headers = elf.segments(file.read(elf.PAGE))
    segment = next(each for each in headers if each.type == elf.PT_LOAD and each.memory_size > each.size)
    start = mappings[0][0] + segment.address
    pages = range(start + -start % elf.PAGE, start + segment.memory_size, elf.PAGE)
    return ([elf.position_of(table, page) for page in pages if page < start + segment.size],
            [elf.position_of(table, page) for page in pages if page >= start + segment.size])


@contextlib.contextmanager
def mapped(core: Path):
    with open(core, "r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        yield data


def threads(core, *options, status=0):
    """By their ids, as their order is not part of what must survive."""
    document = cli.run_json("stack", *options, core, status=status)
    return {thread["id"]: thread for thread in document["threads"]}, document["warnings"]


def histogram(core, *options, status=0):
    return cli.run_json("histo", *options, core, status=status)["classes"]


def assert_same_where_known(cut, whole):
    """A thread may lack frames only if it says so. Those that ran need registers, which gcore puts last."""
    assert cut.keys() == whole.keys()
    spoilt = [thread for key, thread in cut.items() if thread != whole[key]]
    assert all(thread["incomplete"] or whole[thread["id"]]["state"] == "RUNNABLE" for thread in spoilt), spoilt
    return spoilt
