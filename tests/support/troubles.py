"""What the tests and benchmarks of `why` and `report` share."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pytest

from support import cli
from support.jdks import BUILD, MAIN, Jdk, jdk
from support.jvm import PROGRAMS, SMALL, Jvm

SOURCES = [PROGRAMS / f"{name}.java"
           for name in ("Troubles", "Circles", "Faults", "Hoards", "Stuck", "Stage", "Natives",
                        "Signals", "Flows", "Services", "Crew", "Mutexes")]
QUIET = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


def run_troubles(name: str | Jdk, folder: Path, program: str, scenes: str = "", flags: Sequence[str] = QUIET) -> Jvm:
    """The programs are compiled once, for the oldest release that can run them."""
    if program == "VirtualTroubles":
        classes = jdk("21").compile(PROGRAMS / "VirtualTroubles.java", *SOURCES)
        flags = ["-Djdk.virtualThreadScheduler.parallelism=2", *flags]
    else:
        classes = jdk("17").compile(*SOURCES, options=("--release", "8"))
    common = [*SMALL, "-XX:+UnlockExperimentalVMOptions", "-XX:+UnlockDiagnosticVMOptions",
              f"-Djava.library.path={BUILD / 'test-libraries'}"]
    # Without the JDK's mapped files, a core is much smaller.
    common += ["-XX:+IgnoreUnrecognizedVMOptions", "-XX:-DumpPrivateMappingsInCore", "-XX:-DumpSharedMappingsInCore"]
    target = jdk(name) if isinstance(name, str) else name
    return Jvm(target, folder, [*common, *flags, "-cp", str(classes), program, *scenes.split()])


def matrix(*usual: str) -> list[Any]:
    """The main JDKs, of which all but these run only in the thorough tests."""
    return [name if name in usual else pytest.param(name, marks=pytest.mark.thorough) for name in MAIN]


def stripped(original: Jdk, folder: Path) -> Jdk:
    """The JDK without the .symtab of its libjvm.so. It finds its home from the two files that are real copies."""
    def place(source: str, copy: str) -> None:
        if copy.endswith("/libjvm.so"):
            # Without its build id too, by which an installed debug package would be found.
            subprocess.run(["strip", "-R", ".note.gnu.build-id", "-R", ".gnu_debuglink", "-o", copy, source],
                           check=True)
        elif copy.endswith("/bin/java"):
            shutil.copy(source, copy)
        else:
            os.symlink(source, copy)

    shutil.copytree(original.home, folder / "jdk", copy_function=place, ignore_dangling_symlinks=True)
    return Jdk(original.name, folder / "jdk")


def why(target: object, *options: object) -> Any:
    document = cli.run_json("why", *(options or ("--wait", 20)), "--limit", 50, target)
    cli.check_schema(document)
    assert {check["kind"] for check in document["checks"] if check["result"] == "found"} == set(kinds(document))
    return document


def why_until(target: object, is_there: Callable[[Any], object], wait: int = 20) -> Any:
    """For a trouble that the program cannot see coming about."""
    deadline = time.monotonic() + 60
    while not is_there(document := cli.run_json("why", "--wait", wait, "--limit", 50, target, status=(0, 3))):
        assert time.monotonic() < deadline, [each["title"] for each in document["findings"]]
        time.sleep(0.05)
    return document


def is_copied(*arguments: object) -> bool:
    """Whether `why` copies the process to read its heap."""
    result = cli.run("why", *arguments, status=(0, 3), env={**os.environ, "JLOUPE_LOG": "debug"})
    return "copying process" in result.stderr


def sleeping_jloupe(*arguments: object) -> "subprocess.Popen[str]":
    """Returns once it is waiting to take its second snapshot."""
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen([cli.JLOUPE, *map(str, arguments)], stdout=subprocess.PIPE, stderr=log, text=True,
                                   env={**os.environ, "JLOUPE_LOG": "debug"})
        while b"waiting for the second snapshot" not in Path(log.name).read_bytes():
            assert process.poll() is None
            time.sleep(0.01)
    return process


def kinds(document: Any) -> list[str]:
    return [finding["kind"] for finding in document["findings"]]


def check_of(document: Any, kind: str) -> Any:
    (check,) = [each for each in document["checks"] if each["kind"] == kind]
    return check


def groups_of(finding: Any, thread: str) -> list[Any]:
    return [group for group in finding["groups"] if group["threads"][0]["name"] == thread]


def finding_with(document: Any, thread: str) -> Any:
    (finding,) = [each for each in document["findings"] if groups_of(each, thread)]
    return finding


def frames_of(finding: Any, thread: str) -> list[str]:
    return [frame["text"] for frame in groups_of(finding, thread)[0]["frames"]]
