"""A test program in a guest's JVM. What it leaves in its folder is all that the checks look at."""

import shlex
from pathlib import Path

from cross.guest import Guest
from support.jdks import ROOT, jdk
from support.jvm import PROGRAMS, SMALL, compile_program


def compile_for(release: int, name: str) -> Path:
    if name != "Menagerie":
        return compile_program(jdk("17"), name)
    sources = [PROGRAMS / f"{each}.java" for each in ("VirtualZoo", "Upcalls", "Stage", "Natives")]
    options = ("-Xlint:-restricted",) if release >= 22 else ("--enable-preview", "--release", "21", "-Xlint:-preview")
    return jdk(str(release)).compile(ROOT / "tests/cross/Menagerie.java", *sources, options=options)


class GuestJvm:
    def __init__(self, guest: Guest, folder: Path, release: int, flags: list[str], name: str, *arguments: str):
        self.guest = guest
        command = [
            f"/usr/lib/jvm/java-{release}-openjdk-{guest.cpu.debian}/bin/java",
            *SMALL,
            *("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote", "-Djava.library.path=/tests"),
            "-XX:-DumpPrivateMappingsInCore",  # Most of a small core would be the JDK's own files.
            *(("--enable-preview", "--enable-native-access=ALL-UNNAMED") if release >= 21 else ()),
            *("-cp", guest.bring(compile_for(release, name)), *flags, name, *arguments),
        ]
        guest.run(f"cd /work/{folder.name} && rm -f /tmp/in /tmp/out && mkfifo /tmp/in /tmp/out")
        guest.run(f"MALLOC_ARENA_MAX=1 {shlex.join(command)} </tmp/in >/tmp/out 2>errors.txt &")
        self.pid = int(guest.run("exec 3>/tmp/in 4</tmp/out; echo $!"))
        self.await_line("READY")

    def __enter__(self) -> "GuestJvm":
        return self

    def __exit__(self, *exception: object) -> None:
        if self.guest.process.poll() is None and not exception[0]:
            self.guest.run(f"kill -KILL {self.pid}; wait")
        else:
            self.guest.close()

    def await_line(self, text: str) -> None:
        self.guest.run(f'while read -r said <&4 && [ "$said" != {text} ]; do echo "$said"; done; [ "$said" = {text} ]')

    def ask(self, line: str) -> None:
        self.guest.run(f"echo {line} >&3")
        self.await_line("DONE")

    def jcmd(self, command: str, file: str) -> None:
        """The JVM itself answers; jattach only spares the guest a second JVM for the JDK's client."""
        self.guest.run(f"jattach {self.pid} jcmd '{command}' >{file}")

    def jloupe(self, arguments: str, file: str) -> None:
        self.guest.run(f"/tests/jloupe {arguments} {self.pid} >{file} 2>>warnings.txt || echo exit $? >>warnings.txt")

    def dump_core(self, signal: str) -> None:
        self.guest.run(f"kill -{signal} {self.pid}; wait; dd if=/tmp/core of=core bs=8M && rm /tmp/core")
