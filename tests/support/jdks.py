"""The JDKs under test, and Java programs compiled for them."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("JLOUPE_BUILD", ROOT / "build")).resolve()
CLASSES = Path(os.environ.get("JLOUPE_CLASSES", BUILD / "classes")).resolve()
CACHE = Path(os.environ.get("JLOUPE_JDKS") or
             Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "jloupe/jdks")

MAIN = ["8", "11", "17", "21", "25"]
IN_BETWEEN = ["8.0.112", "21.0.0", "22", "23", "24"]
NEWER = ["26", "27", "28"]  # From Debian's unstable suite; the last is an early-access build.
EVERY_JDK = MAIN + IN_BETWEEN + NEWER


class MissingJdk(Exception):
    """Skips the test aloud, or fails it under CI=true."""


class LeftOutJdk(MissingJdk):
    """Its source no longer has it. Skips the test aloud, also under CI=true."""


@dataclass(frozen=True)
class Jdk:
    name: str
    home: Path

    @property
    def release(self) -> int:
        return int(self.name.split(".")[0])

    def tool(self, name: str) -> str:
        return str(self.home / "bin" / name)

    def compile(self, *sources: Path, options: tuple[str, ...] = ()) -> Path:
        """Returns the class folder. Each set of sources is compiled once, and javac's warnings are errors."""
        command = [self.tool("javac"), "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-g", "-encoding", "UTF-8",
                   "-Xlint:all", "-Werror", *options]
        return compile_once(self.name, command, sources)


def compile_once(name: str, command: list[Any], sources: tuple[Path, ...]) -> Path:
    """With any compiler that takes -d. The class folder is known by the command and the sources' contents."""
    digest = hashlib.sha256(repr((command, [path.read_bytes() for path in sources])).encode())
    classes = CLASSES / f"{sources[0].stem}-{name}-{digest.hexdigest()[:12]}"
    classes.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{classes}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not classes.exists():
            partial = Path(f"{classes}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            subprocess.run([*command, "-d", partial, *sources], check=True, timeout=170)
            partial.rename(classes)
    return classes


def jdk(name: str) -> Jdk:
    """A JDK by its name in MAIN, IN_BETWEEN or NEWER, or any other that the cache holds."""
    homes = [CACHE / name / "lib/jvm", CACHE / name]
    homes += sorted(Path("/usr/lib/jvm").glob(f"java-{name}-openjdk-*"))
    for home in homes:
        if (home / "bin/javac").exists():
            return Jdk(name, home)
    if (CACHE / f"{name}.left-out").exists():
        raise LeftOutJdk(f"JDK {name} is left out: Debian's unstable suite no longer has it")
    raise MissingJdk(f"JDK {name} is not installed; `make setup` installs it")


def newer(*rest: object, usual: str = "") -> list[Any]:
    """A row of a matrix for each of the NEWER JDKs. All but the `usual` one run only in the thorough tests."""
    return [pytest.param(name, *rest, marks=[] if name == usual else pytest.mark.thorough) for name in NEWER]


def newest(*rest: object) -> list[Any]:
    return newer(*rest)[-1:]
