"""Running a test program in a real JVM, and taking its core."""

import contextlib
import os
import resource
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from support import attach
from support.jdks import BUILD, MAIN, ROOT, Jdk, MissingJdk, jdk
from support.processes import spawn

PROGRAMS = ROOT / "tests/programs"
SMALL = ["-Xmx128m", "-XX:ReservedCodeCacheSize=32m", "-XX:CompressedClassSpaceSize=32m"]
# Starting javac costs more than compiling, so these are compiled in one go. Each has the first release that it needs.
COMPILED_TOGETHER = {"Busy": 8, "Crowded": 8, "Evicted": 8, "Facts": 8, "Hoarder": 8, "Leaks": 8, "Locals": 8,
                     "Numa": 8, "Resting": 8, "Signalled": 8, "Spaced": 8, "Stuck": 8, "Values": 8, "Zoo": 8,
                     "Scopes": 21, "Throng": 21, "VirtualZoo": 21}


def compile_program(target: Jdk, name: str) -> Path:
    """The programs that are compiled together use the javac of the last main release up to the target's."""
    names, compiler = [name], target
    if name in COMPILED_TOGETHER and COMPILED_TOGETHER[name] <= target.release:
        names = [each for each, first in COMPILED_TOGETHER.items() if first <= target.release]
        # Without the main JDK, its own javac serves as well.
        with contextlib.suppress(MissingJdk):
            compiler = jdk([main for main in MAIN if int(main) <= target.release][-1])
    options: tuple[str, ...] = ("-Xlint:-restricted",) if compiler.release >= 22 else ()
    if name == "Upcalls" and compiler.release == 21:
        options = ("--enable-preview", "--release", "21", "-Xlint:-preview")
    return compiler.compile(*(PROGRAMS / f"{each}.java" for each in (*names, "Stage", "Natives")), options=options)


def from_modified_utf8(data: bytes) -> str:
    text = data.replace(b"\xc0\x80", b"\0").decode("utf-8", "surrogatepass")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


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
        assert self.process.stdout
        said = ""
        while (line := self.process.stdout.readline()).strip() != "READY":
            said += line
            if not line:
                raise RuntimeError(f"the JVM ended early, with status {self.process.wait()}: "
                                   f"{said}{(folder / 'jvm-errors.txt').read_text()}")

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
        """The output of one of the JDK's own tools."""
        result = subprocess.run(
            [self.jdk.tool(name), "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", *arguments],
            check=True,
            stdout=subprocess.PIPE,
            timeout=170,
        )
        return from_modified_utf8(result.stdout)

    def jcmd(self, *arguments: str) -> str:
        """What jcmd prints below the process id."""
        if arguments == ("PerfCounter.print",):  # The one command that jcmd answers itself.
            return self.tool("jcmd", str(self.pid), *arguments).partition("\n")[2]
        return from_modified_utf8(attach.diagnose(self.pid, " ".join(arguments)))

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
