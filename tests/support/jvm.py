"""Running a test program in a real JVM, and taking its core."""

import os
import resource
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from support.jdks import BUILD, ROOT, Jdk
from support.processes import spawn

PROGRAMS = ROOT / "tests/programs"
SMALL = ["-Xmx128m", "-XX:ReservedCodeCacheSize=32m", "-XX:CompressedClassSpaceSize=32m"]


def compile_program(jdk: Jdk, name: str) -> Path:
    options: tuple[str, ...] = ("-Xlint:-restricted",) if jdk.release >= 22 else ()
    if name == "Upcalls" and jdk.release == 21:
        options = ("--enable-preview", "--release", "21", "-Xlint:-preview")
    return jdk.compile(*(PROGRAMS / f"{each}.java" for each in (name, "Stage", "Natives")), options=options)


class Jvm:
    """A program that has printed READY. Use it in a `with`, which kills it."""

    def __init__(self, jdk: Jdk, folder: Path, arguments: list[str], launcher: tuple[str, ...] = ()):
        self.jdk = jdk
        self.folder = folder
        # Each arena reserves 64 MB, which gcore would write out.
        environment = {**os.environ, "MALLOC_ARENA_MAX": "1"}
        with open(folder / "jvm-errors.txt", "w") as errors:
            self.process = spawn(
                [*launcher, jdk.tool("java"), *arguments],
                cwd=folder,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        self.pid = self.process.pid
        said = ""
        while (line := self.read_line()) != "READY":
            said += line + "\n"
            if not line and self.process.poll() is not None:
                raise RuntimeError(f"the JVM ended early: {said}{(folder / 'jvm-errors.txt').read_text()}")

    def __enter__(self) -> "Jvm":
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.kill()
        self.process.communicate()
        for leftover in Path("/tmp").glob(f"hsperfdata_*/{self.pid}"):
            leftover.unlink(missing_ok=True)
        Path(f"/tmp/.java_pid{self.pid}").unlink(missing_ok=True)

    def read_line(self) -> str:
        assert self.process.stdout
        return self.process.stdout.readline().strip()

    def ask(self, line: str) -> str:
        assert self.process.stdin
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()
        return self.read_line()

    def tool(self, name: str, *arguments: str) -> str:
        """The output of one of the JDK's own tools. Its modified UTF-8 is decoded."""
        result = subprocess.run(
            [self.jdk.tool(name), "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", *arguments],
            check=True,
            stdout=subprocess.PIPE,
            timeout=170,
        )
        text = result.stdout.replace(b"\xc0\x80", b"\0").decode("utf-8", "surrogatepass")
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def jcmd(self, *arguments: str) -> str:
        return self.tool("jcmd", str(self.pid), *arguments)

    def thread_states(self) -> set[str]:
        """The kernel's: R, S, T, t and so on."""
        states = set()
        for task in Path(f"/proc/{self.pid}/task").iterdir():
            try:
                states.add((task / "stat").read_text().rpartition(")")[2].split()[0])
            except (FileNotFoundError, ProcessLookupError):
                pass
        return states

    def stop(self) -> None:
        self.process.send_signal(signal.SIGSTOP)
        while self.thread_states() != {"T"}:
            time.sleep(0.002)

    def resume(self) -> None:
        self.process.send_signal(signal.SIGCONT)

    def gcore(self) -> Path:
        subprocess.run(
            [
                "gdb",
                "-nx",
                "-batch",
                "-readnever",
                "-iex",
                "set auto-solib-add off",
                "-iex",
                "set debuginfod enabled off",
                "-p",
                str(self.pid),
                "-ex",
                "gcore gcore.core",
            ],
            cwd=self.folder,
            check=True,
            capture_output=True,
            timeout=170,
        )
        return self.folder / "gcore.core"

    def core(self, crash: Callable[[], object] | None = None) -> Path:
        """Kills the JVM, or lets `crash` do it, for a core. Where the kernel sends cores elsewhere, gcore stands in."""
        if not kernel_keeps_cores():
            print("using gcore: kernel.core_pattern or the hard limit on cores keeps the kernel's from us")
            return self.gcore()
        before = set(self.folder.iterdir())
        resource.prlimit(self.pid, resource.RLIMIT_CORE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
        if crash:
            crash()
        else:
            self.process.send_signal(signal.SIGABRT)
        self.resume()
        self.process.wait()
        (core,) = {file for file in self.folder.iterdir() if file.suffix != ".log"} - before
        return core


def kernel_keeps_cores() -> bool:
    pattern = Path("/proc/sys/kernel/core_pattern").read_text()
    is_unlimited = resource.getrlimit(resource.RLIMIT_CORE)[1] == resource.RLIM_INFINITY
    return is_unlimited and "/" not in pattern and not pattern.startswith("|")


def run_program(
    jdk: Jdk, folder: Path, name: str, flags: list[str], arguments: tuple[str, ...] = (), launcher: tuple[str, ...] = ()
) -> Jvm:
    common = [
        *SMALL,
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:+UnlockExperimentalVMOptions",
        f"-Djava.library.path={BUILD / 'test-libraries'}",
        "-cp",
        str(compile_program(jdk, name)),
    ]
    if jdk.release >= 21:
        # From 28 the preview brings value classes, so only the rows that name it run with it.
        common += ["--enable-preview"] * (jdk.release < 28) + ["--enable-native-access=ALL-UNNAMED"]
    return Jvm(jdk, folder, [*common, *flags, name, *arguments], launcher)
