"""What the tests of `memory` share."""

import re
from pathlib import Path
from typing import Any

from support import cli
from support.jdks import jdk
from support.jvm import Jvm, run_program

MIB = 1 << 20
# Jvm allows malloc one arena, for the sake of cores.
MANY_ARENAS = ("env", "-u", "MALLOC_ARENA_MAX")
NETTY = ":".join(f"/usr/share/java/{name}.jar" for name in
                 ("netty-common", "netty-buffer", "netty-transport", "netty-resolver", "jctools-core"))
COLLECTORS = {
    "Serial": ["-XX:+UseSerialGC"],
    "Parallel": ["-XX:+UseParallelGC"],
    "CMS": ["-XX:+UseConcMarkSweepGC"],
    "G1": ["-XX:+UseG1GC"],
    "Shenandoah": ["-XX:+UseShenandoahGC"],
    "Z": ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseZGC"],
    "Epsilon": ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseEpsilonGC"],
}


def run_owners(name: str, folder: Path, flags: list[str], launcher: tuple[str, ...] = MANY_ARENAS) -> Jvm:
    arguments = ("segments",) if jdk(name).release >= 21 else ()
    return run_program(jdk(name), folder, "NativeOwners", ["-Xms128m", *flags], arguments, launcher)


class Memory:
    """The answer for a target, with its lists by their keys. Its uses are checked to add up."""

    def __init__(self, *arguments: object):
        self.document: Any = cli.run_json("memory", "--limit", 100, *arguments)
        self.answer: list[str] = self.document["answer"]
        self.total: int = self.document["resident_bytes"]
        self.uses: dict[str, Any] = {row["use"]: row for row in self.document["uses"]}
        self.resident: dict[str, int] = {use: row["resident_bytes"] or 0 for use, row in self.uses.items()}
        self.owners: dict[str, Any] = {row["kind"]: row for row in self.document["owners"]}
        self.limits: dict[str, Any] = {row["limit"]: row for row in self.document["limits"]}
        assert sum(self.resident.values()) == self.total

    def held(self, kind: str, holder: str) -> tuple[int, int]:
        (found,) = [each for each in self.owners[kind]["holders"] if each["name"] == holder]
        return found["objects"], found["bytes"]


def resident_by_path(pid: int) -> dict[str, int]:
    """From smaps. Anonymous memory has the path ""."""
    sizes: dict[str, int] = {}
    smaps = Path(f"/proc/{pid}/smaps").read_text()
    for path, size in re.findall(r"^[0-9a-f]+-(?:\S+ +){5}(.*)\n(?:.*\n)*?Rss: +(\d+)", smaps, re.MULTILINE):
        sizes[path] = sizes.get(path, 0) + int(size) * 1024
    return sizes
