"""The program whose classes the tests of `jloupe classes` read."""

import subprocess
from pathlib import Path
from typing import Any

from support import cli
from support.jdks import Jdk, jdk
from support.jvm import PROGRAMS, SMALL, Jvm


def compile_specimens(java: Jdk) -> Path:
    """Releases from 17 on share one compilation."""
    names = ["Specimens", "Meddler"] + ["SpecimensOf17"] * (java.release >= 17)
    return jdk(str(min(java.release, 17))).compile(*(PROGRAMS / f"{name}.java" for name in names),
                                                   options=("-parameters",))


def run_specimens(java: Jdk, folder: Path, flags: list[str]) -> Jvm:
    return Jvm(java, folder, [*SMALL, "-XX:+UnlockDiagnosticVMOptions", "-XX:TieredStopAtLevel=1", *flags, "-cp",
                              str(compile_specimens(java)), "Specimens"])


def run_java(java: Jdk, *arguments: object) -> str:
    result = subprocess.run([java.tool("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", *map(str, arguments)],
                            capture_output=True, encoding="utf-8", errors="replace", timeout=170)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()


def extract(target: object, pattern: str, folder: Path, status: int | tuple[int, ...] = 0) -> Any:
    return cli.run_json("classes", target, "--extract", pattern, "-o", folder, status=status)["classes"]
