"""Fails if the tests of $JLOUPE_BUILD have left a process, a cgroup or a core behind. It removes nothing."""

import os
import sys
import time
from pathlib import Path

from support import cgroups, results
from support.jdks import BUILD, ROOT

ELF_CORE_TYPES = (b"\4\0", b"\0\4")


def processes() -> list[str]:
    """scripts/run-tests gives each test JLOUPE_TEST_RUN, and whatever a test starts inherits it."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if os.fsencode(f"JLOUPE_TEST_RUN={BUILD}") in (folder / "environ").read_bytes().split(b"\0"):
                command = (folder / "cmdline").read_text(errors="replace").replace("\0", " ")
                found.append(f"process {folder.name}: {command}")
        except (FileNotFoundError, ProcessLookupError, PermissionError):
            continue  # It has ended, or is another user's.
    return found


def groups() -> list[str]:
    parents = set()
    for controller in ("memory", "cpu", "freezer"):
        try:
            parents.add(cgroups.own_folder(controller)[0])
        except cgroups.NoCgroup:
            continue  # Then no test has made one.
    return [f"cgroup {group}" for parent in parents for group in parent.glob(f"{cgroups.PREFIX}*")]


def is_core(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with open(path, "rb") as file:
        header = file.read(18)
    return header.startswith(b"\x7fELF") and header[16:] in ELF_CORE_TYPES


def cores() -> list[str]:
    """A failed test keeps its folder on purpose."""
    has_failed = any(case.outcome == "failed" for case in results.all_cases(BUILD))
    files = [*ROOT.glob("core*"), *BUILD.glob("core*"), *([] if has_failed else (BUILD / "test-runs").rglob("*"))]
    return [f"core {file}" for file in files if is_core(file)]


if __name__ == "__main__":
    # A process that dies with its parent takes a moment to go.
    deadline = time.monotonic() + 10
    while processes() and time.monotonic() < deadline:
        time.sleep(0.1)
    for leftover in (left := processes() + groups() + cores()):
        results.record(BUILD, results.Case(f"left behind: {leftover}", "failed"))
    sys.exit(bool(left))
