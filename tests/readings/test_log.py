"""JLOUPE_LOG=debug, for the commands that read a process or a core."""

import fcntl
import os
import re
import subprocess
import time
from pathlib import Path

import pytest

from support import cli
from support.jdks import jdk
from support.jvm import run_program
from support.processes import spawn

LOGGING = {**os.environ, "JLOUPE_LOG": "debug"}
LINE = re.compile(r"[\d-]+T[\d:.]+Z \[\d+] [\w/]+: ")


@pytest.fixture(scope="module")
def jvm(tmp_path_factory):
    flags = ["-XX:+UseSerialGC", "-Downer=Rumpelstiltskin"]
    with run_program(jdk("17"), tmp_path_factory.mktemp("log"), "Changing", flags, ("Rumpelstiltskin",)) as running:
        yield running


def log_of(*arguments, status=0):
    lines = cli.run(*arguments, status=status, env=LOGGING).stderr.splitlines()
    return "\n".join(filter(LINE.match, lines))


def test_it_tells_what_was_read_and_how(jvm):
    log = log_of("retained", jvm.pid)
    for part in (
        f"target: process {jvm.pid} ",
        "/lib/server/libjvm.so at 0x",
        "release 17: OpenJDK",
        "collector: Serial",
        "references: compressed",
        "absent rows that this release should have:",
        " InstanceKlass::_fieldinfo_stream",
        " UseCompactObjectHeaders",
        "memory budget in MiB",
        "a copy of the process, of ",
        "exit status 0",
    ):
        assert part in log
    assert re.search(r"capabilities:.* modules", log) and not re.search(r"capabilities:.* virtual_threads", log)
    assert re.search(r"a pause of [\d.]+ ms held [1-9]\d* threads", log)


def test_it_has_no_values_and_changes_no_output(jvm):
    command = ("info", "--secrets", jvm.pid)
    assert "Rumpelstiltskin" in cli.run(*command).stdout and "Rumpelstiltskin" not in log_of(*command)
    log = log_of("print", jvm.pid, "Rumpelstiltskin.gold", status=1)
    assert "error: " in log and "exit status 1" in log and "Rumpelstiltskin" not in log
    command = ("print", jvm.pid, 'java.lang.System.props.get("owner")')
    assert cli.run(*command, env=LOGGING).stdout == cli.run(*command).stdout == '"Rumpelstiltskin"\n'


def test_a_wrong_level_is_refused():
    assert "set it to debug" in cli.run("ps", status=2, env={**os.environ, "JLOUPE_LOG": "loud"}).stderr


@pytest.fixture
def held_jvm(folder):
    """Reading its threads takes a search of the heap, and so a hold from start to end."""
    with run_program(jdk("21"), folder, "Throng", ["-Djdk.trackAllThreads=false"], ("2",)) as running:
        yield running


def test_no_line_is_written_in_a_pause(held_jvm):
    """The pipe takes one line at a time, so jloupe is found blocked at each. This error is made under the pause."""
    reading, writing = os.pipe2(os.O_DIRECT)
    fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 4096)
    command = [cli.JLOUPE, "print", str(held_jvm.pid), "--thread", "^main$", "nope.x"]
    process = spawn(command, stdout=subprocess.DEVNULL, stderr=writing, env=LOGGING)
    os.close(writing)
    log, blocked = b"", 0
    while process.poll() is None:
        if "pipe_write" in Path(f"/proc/{process.pid}/wchan").read_text():
            assert "t" not in held_jvm.thread_states()
            log += os.read(reading, 4096)
            blocked += 1
        time.sleep(0.002)
    os.close(reading)
    assert blocked > 10 and b"error: " in log and b"threads were held" in log
