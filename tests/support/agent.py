"""Starting JVMs under the agent, and the Java programs of its tests."""

import fcntl
import functools
import os
import re
import shutil
import struct
import subprocess
from pathlib import Path
from typing import Any

import pytest

from support.jdks import BUILD, MAIN, NEWER, ROOT, Jdk, jdk

AGENT = BUILD / "libjloupe-agent.so"
SOURCES = ROOT / "tests/agent/java"
# Multiplies the rounds, exits and seeds of the stress tests.
STRESS = int(os.environ.get("JLOUPE_STRESS", "1"))
MAIN_ROWS = [(name, "platform") for name in MAIN] + [("21", "virtual"), ("25", "virtual")]
JDKS_AND_THREADS = MAIN_ROWS + [(name, threads) for name in NEWER for threads in ("platform", "virtual")]
FOR_EVERY_JDK = ("-source", "8", "-target", "8", "-Xlint:-options")
SOURCE_MAP = b"SMAP\nMapped.java\nPage\n*S Page\n*F\n1 mapped.page\n*L\n100#1,2:6,2\n*E\n"


def matrix(*usual: tuple[str, str]) -> list[Any]:
    """Every JDK with each kind of thread that it has. All but the `usual` rows run only in the thorough tests."""
    return [pytest.param(*row, marks=[] if row in usual else pytest.mark.thorough) for row in JDKS_AND_THREADS]


@functools.cache
def sanitizer_settings() -> list[str]:
    """A sanitized agent needs its runtime loaded first, and the JVM needs its own signals."""
    runtime = re.search(r"=> (\S*libasan\S*)", subprocess.check_output(["ldd", AGENT], text=True))
    return [f"LD_PRELOAD={runtime[1]}", "ASAN_OPTIONS=handle_segv=0:handle_sigfpe=0:handle_sigbus=0:detect_leaks=0:"
            "use_sigaltstack=0:allocator_may_return_null=1:malloc_context_size=0"] if runtime else []


def sanitizer_environment() -> dict[str, str]:
    """The same for the `env` of an editor's launch request."""
    return dict(setting.split("=", 1) for setting in sanitizer_settings())


def launcher(runtime: Jdk) -> list[str]:
    """The start of a debugged JVM's command line. The JVM dies with whatever started it."""
    return ["setpriv", "--pdeathsig", "KILL", "env", "--default-signal", *sanitizer_settings(),
            runtime.tool("java"), "-Xmx256m",
            "-XX:+UseSerialGC", "-XX:-UsePerfData", f"-XX:ErrorFile={BUILD}/agent-crash-%p.log",
            "-XX:-CreateCoredumpOnCrash" if runtime.release > 8 else "-XX:-CreateMinidumpOnCrash",
            f"-Dnatives={BUILD}/test-libraries/libagent_natives.so",
            *(["--enable-native-access=ALL-UNNAMED"] if runtime.release >= 24 else [])]


def with_source_map(class_file: bytes) -> bytes:
    """For a class whose only attribute is SourceFile, and whose constant pool has the new attribute's name."""
    sizes = {3: 5, 4: 5, 5: 9, 6: 9, 7: 3, 8: 3, 9: 5, 10: 5, 11: 5, 12: 5}
    index, at = 1, 10
    while not class_file.startswith(b"\x01\x00\x14SourceDebugExtension", at):
        tag = class_file[at]
        at += sizes.get(tag) or 3 + int.from_bytes(class_file[at + 1:at + 3], "big")
        index += 2 if tag in (5, 6) else 1
    return class_file[:-10] + b"\0\2" + class_file[-8:] + struct.pack(">HI", index, len(SOURCE_MAP)) + SOURCE_MAP


def compile_patched(source: Path, *options: str) -> Path:
    """The source's second version, in which the comments of the form /*+ code +*/ are code."""
    patched = BUILD / "patched-sources" / str(os.getpid()) / source.name
    patched.parent.mkdir(parents=True, exist_ok=True)
    patched.write_text(re.sub(r"/\*\+|\+\*/", "", source.read_text()))
    try:
        return jdk("17").compile(patched, options=(*FOR_EVERY_JDK, *options))
    finally:
        shutil.rmtree(patched.parent)


@functools.cache
def classes() -> Path:
    """Compiled once, for every JDK."""
    plain = jdk("17").compile(*sorted(SOURCES.glob("*.java")), options=FOR_EVERY_JDK)
    mapped = Path(f"{plain}.mapped")
    with open(f"{mapped}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not mapped.exists():
            partial = shutil.copytree(plain, Path(f"{mapped}.partial"), dirs_exist_ok=True)
            (partial / "Mapped.class").write_bytes(with_source_map((plain / "Mapped.class").read_bytes()))
            shutil.copytree(compile_patched(SOURCES / "Probed.java", "-cp", str(plain)), partial / "patched",
                            dirs_exist_ok=True)
            partial.rename(mapped)
    return mapped


def check_names(driver: str) -> list[str]:
    return re.findall(r"public static void (\w+)\(\)", (SOURCES / f"{driver}.java").read_text())


@functools.cache
def run_checks(driver: str, name: str, threads: str, *properties: str) -> str:
    """Runs a class of checks through this JDK's own JDI, once, and returns what it printed."""
    runtime = jdk(name)
    command = ["setpriv", "--pdeathsig", "KILL", runtime.tool("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
               f"-Dagent=-agentpath:{AGENT}", f"-Dthreads={threads}", f"-Dclasses={classes()}",
               "-Dlauncher=" + "\n".join(launcher(runtime)), *properties,
               "-cp", f"{classes()}:{runtime.home}/lib/tools.jar", "Session", driver,
               os.environ.get("JLOUPE_CHECKS", ".*")]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          timeout=170 * STRESS).stdout


def assert_passed(output: str, check: str) -> None:
    failure = re.search(rf"^failed {check}\n.*?(?=^passed |^failed |\Z)", output, re.MULTILINE | re.DOTALL)
    assert f"passed {check}\n" in output, failure[0] if failure else output
