"""A JVM and jloupe in one tight memory cgroup: nobody is killed, and the answer is the one given with room."""

import re
import resource
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from support import cli
from support.agent import sanitizer_settings
from support.cgroups import Cgroup
from support.jdks import jdk
from support.jvm import run_program
from support.scarcity import MIB, run_under, with_tmpfs, without_disks

# ASan's own memory is outside the budget.
pytestmark = pytest.mark.applies(when=not sanitizer_settings())

STEADY = ["-XX:-UseDynamicNumberOfCompilerThreads", "-XX:TieredStopAtLevel=1"]


@contextmanager
def crowded(folder, flags, holdings, room=None, limit=None):
    with Cgroup("memory") as group:
        with run_program(jdk("21"), folder, "Crowded", flags, holdings.split(), group.launcher) as jvm:
            group.limit_memory(limit or group.memory_held() + room)

            def run(*arguments, launcher=(), **options):
                try:
                    return run_under((*group.launcher, *launcher), *arguments, **options)
                finally:
                    assert (jvm.process.poll(), group.oom_kills()) == (None, 0)

            yield SimpleNamespace(jvm=jvm, pid=jvm.pid, group=group, run=run, tmpfs=with_tmpfs(folder / "tmpfs"),
                                  tmpfs_folder=folder / "tmpfs")


@pytest.fixture(scope="module")
def pod(tmp_path_factory):
    """The heap is nearly full. Its copy takes three times the room, and the tables of `retained` twice."""
    flags = [*STEADY, "-XX:+UseSerialGC", "-Xmx80m", "-Xmn8m"]
    with crowded(tmp_path_factory.mktemp("pod"), flags, "entries 400000 mebibytes 30", room=32 * MIB) as opened:
        yield opened


def timeless(text):
    # The share of collections falls as the JVM ages. Its verdict is still compared.
    text = re.sub(r"(time lost to collections +\w+):.*", r"\1", text)
    text = re.sub(r"\d{4}-\d\d-\d\d[ T][\d:]+|0x\w+|(cpu|elapsed)=\S+|\b[\d.]+ m?s\b", "", text)
    return [line for line in text.splitlines() if "a cgroup at its memory limit" not in line]


def assert_same_answer(pod, *arguments, script=""):
    tight = pod.run(*arguments, launcher=pod.tmpfs, script=script).stdout
    assert timeless(tight) == timeless(run_under((), *arguments, script=script).stdout)
    return tight


@pytest.mark.parametrize("command, expected", [
    ("retained PID", "static Crowded.HELD"),
    ("why PID", "Crowded.HELD"),
    ("histo --live PID", "java.util.HashMap$Node"),
    ("histo PID", "java.util.HashMap$Node"),
    ("path PID java.util.HashMap$Node", "static "),
    ("stack --locals PID", "Crowded.main"),
    ("classes PID", "Crowded"),
    ("print PID Crowded.HELD.size()", "481"),
])
def test_same_answer_with_tmpdir_in_memory(pod, command, expected):
    assert expected in assert_same_answer(pod, *command.replace("PID", str(pod.pid)).split())


def test_the_account_of_memory(pod):
    """Its figures of the cgroup, and of the pages of files, depend on who else is there."""
    tight = pod.run("memory", pod.pid, launcher=pod.tmpfs).stdout.partition("Leak suspects, of")[2]
    assert "Crowded.HELD" in tight and tight == cli.run("memory", pod.pid).stdout.partition("Leak suspects, of")[2]


def test_debugging_a_copy(pod):
    assert "481" in assert_same_answer(pod, "debug", pod.pid, script="print Crowded.HELD.size()\n")


def test_files_on_a_disk(pod, folder):
    tight = pod.run("dump", "--live", pod.pid, "-o", folder / "heap.hprof", launcher=pod.tmpfs).stdout
    assert tight == cli.run("dump", "--live", "--force", pod.pid, "-o", folder / "heap.hprof").stdout
    pod.run("report", pod.pid, "-o", folder / "report.html", launcher=pod.tmpfs)
    assert "Crowded.HELD" in (folder / "report.html").read_text()


def test_a_capture_and_its_compressed_form_with_a_window_beyond_the_room(pod, folder):
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock
    pod.run("capture", pod.pid, "-o", folder / "core")
    # The pause does not write the pages again that the kernel took back.
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock - before < (folder / "core").stat().st_blocks * 1.3
    subprocess.run(["zstd", "-q", "--fast=9", "--long=27", "--rm", folder / "core"], check=True)
    unpacked = pod.run("histo", "--live", folder / "core.zst", launcher=pod.tmpfs).stdout
    assert unpacked == cli.run("histo", "--live", pod.pid).stdout


@pytest.mark.parametrize("command, is_foreseen", [("capture", True), ("dump", True), ("dump --live", False)])
def test_a_large_file_in_memory_is_refused(pod, command, is_foreseen):
    errors = pod.run(*command.split(), pod.pid, "-o", pod.tmpfs_folder / "out", launcher=pod.tmpfs, status=1).stderr
    assert "would be kept in memory" in errors and "write to a disk" in errors
    assert ("at least" in errors) == is_foreseen


def test_a_small_file_in_memory_is_written(pod):
    pod.run("report", "--no-heap", pod.pid, "-o", pod.tmpfs_folder / "report.html", launcher=pod.tmpfs)


def test_without_a_disk_only_what_needs_a_copy_is_refused(pod):
    launcher = (*pod.tmpfs, *without_disks())
    errors = pod.run("retained", pod.pid, launcher=launcher, status=1).stderr
    assert "no room for a copy of the process" in errors and "set TMPDIR to a folder on a disk" in errors
    assert "Crowded.main" in pod.run("stack", pod.pid, launcher=launcher).stdout
    assert "not checked" in pod.run("why", pod.pid, launcher=launcher, status=3).stdout


def test_tables_that_fit_nowhere_are_refused(pod, folder):
    cli.run("capture", pod.pid, "-o", folder / "core")
    for launcher in without_disks(), ("prlimit", f"--fsize={MIB}"):
        errors = pod.run("retained", folder / "core", launcher=launcher, status=1).stderr
        assert "no disk has room; set TMPDIR" in errors


def test_reading_from_outside_adds_nothing_to_the_jvm(pod, folder):
    before = pod.group.memory_held()
    for command in ("stack", "--locals"), ("histo",), ("info",), ("capture", "-o", folder / "core"):
        cli.run(*command, pod.pid)
    assert pod.group.memory_held() - before < MIB


@pytest.mark.thorough
@pytest.mark.parametrize("flags, holdings", [
    ("-XX:+UseG1GC", "entries 1800000"),
    ("-XX:+UseG1GC", "entries 3000000"),
    ("-XX:+UseG1GC", "threads 150000"),
    ("-XX:+UseZGC", "entries 800000"),
])
def test_a_container_of_512_mib(folder, flags, holdings):
    with crowded(folder, [*STEADY, "-Xmx360m", flags], holdings, limit=512 * MIB) as opened:
        opened.jvm.stop()  # Idle carriers end by themselves, which changes the heap.
        for command in ("retained",), ("histo", "--live"), ("stack", "--group"):
            assert_same_answer(opened, *command, opened.pid)
        opened.run("report", opened.pid, "-o", folder / "report.html", launcher=opened.tmpfs)
