"""JVMs that are unusual but sound are read, and those that cannot be read get the true reason."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import cli
from support.jdks import BUILD, Jdk, jdk
from support.jvm import kernel_keeps_cores
from support.processes import spawn
from support.troubles import QUIET, frames_of, matrix, run_troubles, why

needs_cores = pytest.mark.skipif(not kernel_keeps_cores(), reason="kernel.core_pattern sends cores elsewhere")
SMALLER = ["-Xmx16m", "-XX:ReservedCodeCacheSize=8m", "-XX:CompressedClassSpaceSize=8m", *QUIET]
COMMANDS = [["stack"], ["why"], ["info"], ["histo"], ["classes"], ["retained"]]


def native_frames(target):
    return [line for line in cli.run("stack", "--mixed", "--thread", "culprit", target).stdout.splitlines()
            if ".so" in line]


@needs_cores
@pytest.mark.parametrize(
    "name, kept", [("8", "0x23"), ("21", "0x33"), *[pytest.param(name, kept, marks=pytest.mark.thorough)
                                                    for name in ("8", "11", "25") for kept in ("0x1", "0x3f")]])
def test_libraries_that_are_mapped_twice_under_any_core_filter(name, kept, folder):
    with run_troubles(name, folder, "Faults", "", SMALLER) as jvm:
        jvm.ask("mapLibrariesAgain")
        cli.run("capture", jvm.pid, "-o", folder / "capture")
        for target in (jvm.pid, folder / "capture"):
            frames = " ".join(native_frames(target))
            assert "JavaCalls::call_helper" in frames and "libc.so" in frames
        Path(f"/proc/{jvm.pid}/coredump_filter").write_text(kept)
        core = jvm.core(lambda: jvm.ask("writeNull"))
    (finding,) = why(core)["findings"]
    assert finding["title"] == "The JVM crashed with SIGSEGV in store_result (libfaults.so)"
    assert frames_of(finding, "culprit")[1].startswith("Java_Faults_writeNull+")


@needs_cores
def test_another_build_is_refused_without_the_first_page(folder):
    home = folder / "jdk"
    shutil.copytree(jdk("8").home / "jre", home, symlinks=False, ignore=shutil.ignore_patterns("libjvm.so"),
                    copy_function=lambda source, copy: shutil.copy(source, copy) if copy.endswith("/bin/java")
                    else Path(copy).symlink_to(source))
    (original,) = (jdk("8").home / "jre").glob("lib/*/server/libjvm.so")
    libjvm = home / original.relative_to(jdk("8").home / "jre")
    shutil.copy(original, libjvm)
    with run_troubles(Jdk("8", home), folder, "Troubles", "", SMALLER) as jvm:
        Path(f"/proc/{jvm.pid}/coredump_filter").write_text("0x23")
        core = jvm.core()
    assert '"main"' in cli.run("stack", core).stdout
    # The same segments, with one table in another place.
    dynamic = subprocess.run(["readelf", "-d", libjvm], capture_output=True, text=True, check=True).stdout
    with open(libjvm, "r+b") as file:
        file.seek(int(re.search(r"at offset (\w+)", dynamic)[1], 16) + 8)
        file.write(b"\xff\xff")
    assert "is another build" in cli.run("stack", core, status=1).stderr


@needs_cores
@pytest.mark.parametrize("flag, kept, words", [("-XX:+UseSerialGC", "0x36", "set bit 0 of"),
                                               ("-XX:+UseZGC", "0x31", "set bit 1 of")])
def test_a_core_filter_that_leaves_out_too_much(flag, kept, words, folder):
    with run_troubles("21", folder, "Troubles", "", ["-Xmx16m", "-Xint", flag]) as jvm:
        Path(f"/proc/{jvm.pid}/coredump_filter").write_text(kept)
        errors = cli.run("stack", jvm.core(), status=(1, 3)).stderr
    assert words in errors and "damaged" not in errors


def test_a_process_that_only_maps_libjvm_is_no_jvm():
    (libjvm,) = jdk("17").home.glob("lib/server/libjvm.so")
    script = "import mmap, sys; f = open(sys.argv[1]); m = mmap.mmap(f.fileno(), 0, prot=1); print(flush=True); input()"
    with spawn(["/usr/bin/python3", "-c", script, libjvm], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        assert "is not a JVM" in cli.run("stack", process.pid, status=1).stderr
        assert not re.search(rf"^{process.pid} ", cli.run("ps").stdout, re.M)
        process.kill()


def test_the_zero_vm(folder):
    with run_troubles("17", folder, "Troubles", "", ["-zero", "-Xmx16m", "-XX:+UseSerialGC"]) as jvm:
        for target in (lambda: jvm.pid, jvm.core):
            assert "runs the Zero VM" in cli.run("why", target(), status=1).stderr


@pytest.mark.parametrize("name", matrix("8", "25"))
def test_a_jvm_that_is_starting(name, folder):
    with run_troubles(name, folder, "Faults", "", [f"-agentpath:{BUILD}/test-libraries/libfaults.so"]) as jvm:
        for command in COMMANDS:
            assert "is still starting" in cli.run(*command, jvm.pid, status=1).stderr


@pytest.mark.parametrize("name", matrix("8", "25"))
def test_a_jvm_that_is_exiting(name, folder):
    with run_troubles(name, folder, "Faults", "", SMALLER) as jvm:
        assert jvm.ask("exitSlowly") == "DONE"
        for command in COMMANDS:
            errors = cli.run(*command, jvm.pid, status=(0, 3)).stderr
            assert "the JVM is exiting" in errors and "damaged" not in errors


@pytest.mark.parametrize("command", COMMANDS)
def test_a_jvm_that_is_killed_under_the_pause(command, folder):
    """gdb holds jloupe as its pause has begun."""
    with run_troubles("17", folder, "Troubles", "", SMALLER) as jvm:
        steps = ["break stage_remark", "run", f"shell kill -KILL {jvm.pid}", "delete", "continue", "quit $_exitcode"]
        result = subprocess.run(["gdb", "-nx", "-batch", "-readnever", "-iex", "set debuginfod enabled off",
                                 "-iex", "set environment ASAN_OPTIONS=detect_leaks=0",
                                 *[word for step in steps for word in ("-ex", step)],
                                 "--args", cli.JLOUPE, *command, str(jvm.pid)], capture_output=True, text=True)
    assert result.returncode == 1
    (message,) = re.findall("^jloupe: .*", result.stderr, re.M)
    assert re.match(f"jloupe: process {jvm.pid} (has exited|ended while)", message)
