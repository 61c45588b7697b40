"""Sampling leaves the JVM as it was, however it ends."""

import json
import os
import platform
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import cli
from support.jdks import jdk
from support.jvm import run_program
from support.processes import spawn
from support.shares import playing, run_shares

QUICK = ["-XX:TieredStopAtLevel=1"]


@pytest.fixture(scope="module")
def jvm(tmp_path_factory):
    with run_shares("17", tmp_path_factory.mktemp("shares"), QUICK) as jvm:
        yield jvm


def times_asleep(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("\nvoluntary_ctxt_switches:")[2].split()[0])


def start_profile(jvm, *options):
    """Returns once it has sampled for a while."""
    process = spawn([cli.JLOUPE, "profile", "--json", "--rate", "2000", "--seconds", "1000", *options, str(jvm.pid)],
                    stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    await_ticks(process, 300)
    return process


def await_ticks(process, count):
    enough = times_asleep(process.pid) + count
    while times_asleep(process.pid) < enough:
        assert process.poll() is None, process.communicate()
        time.sleep(0.01)


def result_of(process):
    output, errors = process.communicate()
    assert process.returncode in (0, 3) and "Sanitizer" not in errors, errors
    return json.loads(output)


def await_release(jvm):
    while "t" in jvm.thread_states():
        time.sleep(0.01)


@pytest.mark.parametrize("command", ["profile --seconds 0.5", "profile --wall --mixed --seconds 0.5",
                                     "top --interval 0.5"])
def test_no_wait_is_broken(command, folder):
    with run_program(jdk("17"), folder, "Waits", QUICK) as jvm:
        if platform.machine() == "x86_64":
            jvm.ask("poll")
        cli.run(*command.split(), "--rate", 5000, jvm.pid, status=(0, 3))
        assert jvm.ask("broken") == "[]"


def test_an_idle_jvm_is_hardly_stopped(jvm):
    document = cli.run_json("profile", jvm.pid, "--wall", "--seconds", 0.5)
    assert document["samples"] > 10 * document["stops"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_with_what_it_has(jvm, folder, number):
    with playing(jvm, "steady"):
        process = start_profile(jvm, "-o", str(folder / "cpu.pprof"))
        process.send_signal(number)
        document = result_of(process)
    assert document["methods"][0]["name"] == "Shares.spin" and (folder / "cpu.pprof").exists()


@pytest.mark.parametrize("options", [(), ("--wall",)])
def test_the_jvms_exit_ends_it_with_what_it_has(folder, options):
    with run_shares("17", folder, QUICK) as jvm:
        jvm.ask("steady")
        process = start_profile(jvm, *options)
    document = result_of(process)
    assert any(method["name"] == "Shares.spin" and method["self_seconds"] > 0 for method in document["methods"])
    assert any(warning.startswith("the JVM exited after") for warning in document["warnings"])


def test_the_jvm_runs_on_while_jloupe_is_stopped_and_once_it_is_killed(folder):
    """A carrier is held for longest, so it is the one that a stop can find held."""
    with run_shares("21", folder, QUICK) as jvm, playing(jvm, "virtual"):
        process = start_profile(jvm)
        for _ in range(30):
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
            await_release(jvm)
            process.send_signal(signal.SIGCONT)
            await_ticks(process, 10)
        process.kill()
        process.communicate()
        await_release(jvm)


def test_a_jvm_in_a_pid_namespace_of_its_own(folder):
    launcher = ("unshare", "--pid", "--fork", "--kill-child", "--mount-proc", *["--map-root-user"] * bool(os.geteuid()))
    with run_program(jdk("17"), folder, "Shares", QUICK, launcher=launcher) as jvm, playing(jvm, "brief"):
        pid = int(Path(f"/proc/{jvm.pid}/task/{jvm.pid}/children").read_text())
        names = set()
        while not {"brief", "starter", "clerk"} <= names:
            document = cli.run_json("profile", pid, "--wall", "--rate", 1000, "--seconds", 0.3, status=(0, 3))
            names |= {thread["name"] for thread in document["threads"]}
        assert document["target"]["inner_pid"] == 1


def test_other_commands_work_meanwhile(jvm):
    with playing(jvm, "steady"):
        process = start_profile(jvm, "--thread", "steady")
        for _ in range(5):
            assert '"steady"' in cli.run("stack", jvm.pid).stdout
        cli.run("histo", "--live", jvm.pid)
        await_ticks(process, 10)
        process.send_signal(signal.SIGINT)
        assert not any("sampling ended" in warning for warning in result_of(process)["warnings"])
