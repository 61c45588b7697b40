"""Control groups of a test's own, below the ones that the test runs in."""

import os
import signal
import time
import uuid
import zlib
from pathlib import Path

from support.jdks import BUILD

# Tells this build's groups from those of another that is tested at the same time.
PREFIX = f"jloupe-test-{zlib.crc32(bytes(BUILD)):08x}-"


class NoCgroup(Exception):
    """Skips the test aloud, or fails it under CI=true."""


def own_folder(controller: str) -> tuple[Path, int]:
    """The folder of this process's group under that controller, and the version of its hierarchy."""
    groups = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    mounts = [line.split() for line in Path("/proc/self/mountinfo").read_text().splitlines()]
    for version, kind, name in ((1, "cgroup", controller), (2, "cgroup2", "")):
        for _, controllers, path in groups:
            for mount in mounts:
                if name in controllers.split(",") and mount[-3] == kind and name in ["", *mount[-1].split(",")]:
                    return Path(mount[4]) / os.path.relpath(path, mount[3]), version
    raise NoCgroup(f"no hierarchy has the {controller} controller")


class Cgroup:
    """Use it in a `with`, which kills what is left in the group and removes it."""

    def __init__(self, controller: str):
        self.controller = controller
        parent, self.version = own_folder(controller)
        self.folder = parent / f"{PREFIX}{uuid.uuid4().hex[:12]}"
        try:
            self.folder.mkdir()
        except OSError as error:
            raise NoCgroup(f"cannot make a cgroup, which needs root: {error}") from error
        if self.version == 2 and controller != "freezer" and controller not in self.read("cgroup.controllers").split():
            self.folder.rmdir()
            raise NoCgroup(f"{parent} does not hand the {controller} controller down")

    def __enter__(self) -> "Cgroup":
        return self

    def __exit__(self, *exception: object) -> None:
        if self.controller == "freezer":
            self.thaw()
        while members := self.read("cgroup.procs").split():
            for pid in members:
                try:
                    os.kill(int(pid), signal.SIGKILL)
                except ProcessLookupError:
                    pass
            time.sleep(0.01)
        self.folder.rmdir()

    def read(self, name: str) -> str:
        return (self.folder / name).read_text().strip()

    def write(self, name: str, value: object) -> None:
        (self.folder / name).write_text(str(value))

    @property
    def launcher(self) -> tuple[str, ...]:
        """Put before a command, it runs that in the group, under the same process id."""
        return ("sh", "-c", 'echo $$ >"$0" && exec "$@"', str(self.folder / "cgroup.procs"))

    def add(self, pid: int) -> None:
        self.write("cgroup.procs", pid)

    def limit_memory(self, size: int) -> None:
        self.write("memory.limit_in_bytes" if self.version == 1 else "memory.max", size)

    def memory_held(self) -> int:
        """The bytes that the kernel cannot take back: anonymous memory and tmpfs."""
        figures = dict(line.split() for line in self.read("memory.stat").splitlines())
        return int(figures["rss" if self.version == 1 else "anon"]) + int(figures["shmem"])

    def oom_kills(self) -> int:
        lines = self.read("memory.oom_control" if self.version == 1 else "memory.events").splitlines()
        return int(dict(line.split() for line in lines)["oom_kill"])

    def limit_cpu(self, microseconds: int, period: int = 100_000) -> None:
        if self.version == 1:
            self.write("cpu.cfs_period_us", period)
            self.write("cpu.cfs_quota_us", microseconds)
        else:
            self.write("cpu.max", f"{microseconds} {period}")

    def freeze(self) -> None:
        self.write(*(("freezer.state", "FROZEN") if self.version == 1 else ("cgroup.freeze", 1)))
        while not (self.read("freezer.state") == "FROZEN" if self.version == 1
                   else "frozen 1" in self.read("cgroup.events")):
            time.sleep(0.002)

    def thaw(self) -> None:
        self.write(*(("freezer.state", "THAWED") if self.version == 1 else ("cgroup.freeze", 0)))
