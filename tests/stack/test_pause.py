"""The pause ends whatever happens to jloupe, and what was read after its end is never shown."""

import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import cli
from support.cgroups import Cgroup
from support.jdks import jdk
from support.jvm import run_program
from support.processes import spawn

MEMBERS = 50_000


@pytest.fixture(scope="module")
def throng(tmp_path_factory):
    """Its threads can only be found by searching the heap, so `stack` holds it for the whole reading."""
    flags = ["-Xmx256m", "-Djdk.trackAllThreads=false"]
    with run_program(jdk("21"), tmp_path_factory.mktemp("throng"), "Throng", flags, (str(MEMBERS),)) as jvm:
        yield jvm


def tracer_of(jvm):
    """While a tracer comes or goes, the kernel can name the JVM's parent in its place."""
    tracer = int(Path(f"/proc/{jvm.pid}/status").read_text().partition("TracerPid:")[2].split()[0])
    return 0 if tracer == os.getpid() else tracer


@contextlib.contextmanager
def caught_in_its_pause(jvm, folder, *arguments):
    """Yields jloupe and its tracer, both stopped while they hold the JVM."""
    while True:
        with open(folder / "output", "w") as output:
            with spawn([cli.JLOUPE, *map(str, arguments)], stdout=output, stderr=subprocess.PIPE) as reader:
                try:
                    while reader.poll() is None and not (tracer := tracer_of(jvm)):
                        pass
                    if reader.returncode is None:
                        with contextlib.suppress(ProcessLookupError):
                            os.kill(tracer, signal.SIGSTOP)
                        reader.send_signal(signal.SIGSTOP)
                        if tracer_of(jvm) == tracer:
                            yield reader, tracer
                            return
                finally:
                    reader.kill()


def outcome(reader, folder):
    errors = reader.communicate()[1]
    assert "Sanitizer" not in errors and "runtime error" not in errors, errors
    return reader.returncode, (folder / "output").read_text(), errors


def members_in(command, document):
    if command == "histo":
        return next(row["instances"] for row in document["classes"] if row["name"] == "java.lang.VirtualThread")
    if command == "capture":
        return members_in("histo", cli.run_json("histo", document["file"]))
    return sum(thread["name"] == "member" for thread in document["threads"])


@pytest.mark.parametrize(
    "command, with_tracer", [("stack", False), ("stack", True), ("histo", False), ("capture", False)]
)
def test_a_stopped_jloupe_lets_the_jvm_run_and_answers_once_continued(command, with_tracer, throng, folder):
    options = {"stack": [], "histo": ["--live"], "capture": ["-o", folder / "core", "--force"]}[command]
    with caught_in_its_pause(throng, folder, command, "--json", throng.pid, *options) as (reader, tracer):
        if not with_tracer:
            os.kill(tracer, signal.SIGCONT)
        assert throng.ask("gc") == "DONE"  # It also moves the objects that jloupe was reading.
        reader.send_signal(signal.SIGCONT)
        status, output, errors = outcome(reader, folder)
    assert (status, errors) == (0, "")
    assert members_in(command, json.loads(output)) == MEMBERS


def test_a_killed_tracer_is_noticed(throng, folder):
    with caught_in_its_pause(throng, folder, "stack", "--json", throng.pid) as (reader, tracer):
        os.kill(tracer, signal.SIGKILL)
        assert throng.ask("gc") == "DONE"
        reader.send_signal(signal.SIGCONT)
        status, output, errors = outcome(reader, folder)
    assert (status, errors) == (0, "") and members_in("stack", json.loads(output)) == MEMBERS


def test_under_a_cpu_quota_the_jvm_is_let_go_and_stack_gives_the_platform_threads(throng, folder):
    with Cgroup("cpu") as group:
        group.limit_cpu(2000)
        with spawn([*group.launcher, cli.JLOUPE, "stack", "--json", str(throng.pid)], stdout=subprocess.PIPE,
                   stderr=subprocess.PIPE) as reader:
            while "t" not in throng.thread_states():
                assert reader.poll() is None
            # An answer alone would not show the end of the pause, as threads are stopped one after another.
            while "t" in throng.thread_states():
                time.sleep(0.01)
            assert throng.ask("anything") == "DONE"
            group.limit_cpu(1_000_000)
            output, errors = reader.communicate()
    assert reader.returncode == 3 and "too little CPU time" in errors and "JLOUPE_MAX_PAUSE" in errors, errors
    document = json.loads(output)
    assert len(document["warnings"]) == 1 and "main" in [thread["name"] for thread in document["threads"]]


@pytest.mark.parametrize(
    "command", ["why", "retained", "capture -o core", "dump -o dump", "report -o page"]
)
def test_a_reading_that_outlasts_the_users_bound_gives_no_answer(command, throng, folder):
    name, *rest = command.split()
    environment = {**os.environ, "JLOUPE_MAX_PAUSE": "0.0001"}
    result = cli.run(name, throng.pid, *rest, status=1, env=environment, cwd=folder)
    assert result.stdout == "" and not any(folder.iterdir())
    assert "within the 0.0001 s that JLOUPE_MAX_PAUSE allows" in result.stderr and result.stderr.count("\n") == 1
    assert throng.ask("anything") == "DONE"


@pytest.mark.parametrize("command", ["info", "classes", "print java.lang.System.out"])
def test_a_reading_that_stops_nothing_is_within_any_bound(command, throng):
    name, *rest = command.split()
    assert cli.run(name, throng.pid, *rest, env={**os.environ, "JLOUPE_MAX_PAUSE": "0.0001"}).stdout


def test_a_bound_that_is_no_time_is_refused(throng):
    result = cli.run("stack", throng.pid, status=2, env={**os.environ, "JLOUPE_MAX_PAUSE": "2s"})
    assert "must be a number of seconds" in result.stderr


def test_a_frozen_jvm_whose_virtual_threads_were_yielding(folder):
    flags = ["-Djdk.virtualThreadScheduler.parallelism=4"]
    with run_program(jdk("21"), folder, "Busy", flags, ("0", "8", "20")) as jvm, Cgroup("freezer") as group:
        group.add(jvm.pid)
        for _ in range(12):
            group.freeze()
            threads = cli.run_json("stack", jvm.pid, status=(0, 3))["threads"]
            assert sum(thread["name"].startswith("busy-virtual") for thread in threads) == 8
            group.thaw()
            assert jvm.ask("how far").endswith(" 0")


@pytest.mark.thorough
def test_a_busy_jvm_is_read_from_within_its_own_small_quota(folder):
    with run_program(jdk("17"), folder, "Busy", [], ("16", "0", "1")) as jvm, Cgroup("cpu") as group:
        group.add(jvm.pid)
        group.limit_cpu(10_000)
        result = subprocess.run([*group.launcher, cli.JLOUPE, "stack", str(jvm.pid)], capture_output=True, text=True)
        group.limit_cpu(1_000_000)
    assert result.returncode in (0, 3) and result.stdout.count('"busy-') == 16, result.stderr
