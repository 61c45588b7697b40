"""tests/dap/java: the program that the debug adapter's tests and benchmark debug."""

import functools
import socket
from pathlib import Path
from typing import Any

from support.agent import AGENT, sanitizer_environment, sanitizer_settings
from support.jdks import ROOT, Jdk, jdk
from support.jvm import Jvm

SOURCES = ROOT / "tests/dap/java"
LEDGER = SOURCES / "books/Ledger.java"
FOR_EVERY_JDK = ("-source", "8", "-target", "8", "-Xlint:-options")
FLAGS = ["-Xmx64m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Dfile.encoding=UTF-8",
         "-Dstdout.encoding=UTF-8"]


@functools.cache
def classes() -> Path:
    return jdk("17").compile(*sorted(SOURCES.glob("books/*.java")), options=FOR_EVERY_JDK)


def line_of(marker: str, source: Path = LEDGER) -> int:
    (line,) = [number for number, text in enumerate(source.read_text().split("\n"), 1) if text.endswith(f"// {marker}")]
    return line


def java_settings(runtime: Jdk) -> dict[str, Any]:
    """The arguments of a launch request that pick the JVM."""
    return {"javaExec": runtime.tool("java"), "vmArgs": FLAGS,
            "env": sanitizer_environment()}


def launch_arguments(runtime: Jdk) -> dict[str, Any]:
    return {**java_settings(runtime), "classPaths": [str(classes())], "mainClass": "books.Ledger",
            "sourcePaths": [str(SOURCES)]}


def run_spinning(runtime: Jdk, folder: Path, *flags: str, launcher: tuple[str, ...] = (), scene: str = "spin") -> Jvm:
    # Only where it is needed, as a core of the sanitizer's shadow memory would take minutes.
    settings = sanitizer_settings() if any(str(AGENT) in flag for flag in flags) else []
    return Jvm(runtime, folder, [*FLAGS, *flags, "-cp", str(classes()), "books.Ledger", scene],
               (*launcher, "env", *settings))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])
