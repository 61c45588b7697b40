"""`ps`. The full listing is taken inside a pid namespace, where only the test's own JVM runs."""

import contextlib
import getpass
import json
import os
import subprocess
import sys
import time
import zipfile
from pathlib import Path

from support import cli
from support.dumps import named
from support.jdks import MAIN, jdk
from support.jvm import SMALL, Jvm, compile_program, run_program
from support.processes import spawn

IN_NAMESPACE = (
    "unshare",
    *(() if os.geteuid() == 0 else ("--map-root-user",)),
    "--pid",
    "--fork",
    "--kill-child",
    "--mount-proc",
)


def test_shows_pid_user_version_uptime_and_main_class(folder):
    started = time.monotonic()
    with contextlib.ExitStack() as stack:
        jvms = [
            stack.enter_context(run_program(jdk(name), folder, "Facts", ["-XX:-UsePerfData"], ("argument",)))
            for name in MAIN
        ]
        versions = [
            dict(pair.split("=", 1) for pair in jvm.ask("properties").split("\t"))["java.runtime.version"]
            for jvm in jvms
        ]
        time.sleep(1)
        pids = [jvm.pid for jvm in jvms]
        document = cli.run_json("ps", *pids)
        lines = cli.run("ps", "--arguments", *pids).stdout.splitlines()
    cli.check_schema(document)
    assert lines[0].split() == ["PID", "USER", "VERSION", "UPTIME", "MAIN"]
    for pid, version, row, line in zip(pids, versions, document["jvms"], lines[1:], strict=True):
        assert (row["pid"], row["user"], row["version"], row["main"]) == (pid, getpass.getuser(), version, "Facts")
        assert 1 <= row["uptime_seconds"] <= time.monotonic() - started + 1
        assert line.split()[:3] == [str(pid), row["user"], version] and line.endswith("  Facts argument")


def test_a_jar_whose_path_has_spaces(folder):
    with zipfile.ZipFile(folder / "my app.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Main-Class: Facts\n")
        jar.write(compile_program(jdk("17"), "Facts") / "Facts.class", "Facts.class")
    with Jvm(jdk("17"), folder, [*SMALL, "-jar", "my app.jar", "argument"]) as jvm:
        assert cli.run_json("ps", jvm.pid)["jvms"][0]["main"] == "my app.jar"


def test_a_jvm_in_a_container_from_outside_and_inside(folder):
    with run_program(jdk("17"), folder, "Zoo", ["-XX:-UsePerfData"], launcher=IN_NAMESPACE) as container:
        pid = int(Path(f"/proc/{container.pid}/task/{container.pid}/children").read_text())
        assert "Zoo (pid 1 in its container)" in cli.run("ps", pid).stdout
        dump = cli.run_json("stack", "--mixed", pid)
        assert len(dump["deadlocks"]) == 2 and named(dump["threads"], "main")["frames"][0]["library"] == "libc.so.6"
        user = () if os.geteuid() == 0 else ("--user", "--preserve-credentials")
        inside = subprocess.run(
            ["nsenter", "-t", str(pid), *user, "--pid", "--mount", cli.JLOUPE, "ps", "--json"],
            check=True,
            stdout=subprocess.PIPE,
        )
    assert [(row["pid"], row["main"]) for row in json.loads(inside.stdout)["jvms"]] == [(1, "Zoo")]


def test_an_embedded_jvm_whose_first_thread_has_exited():
    script = """
import ctypes, sys, threading
def run():
    arguments = (ctypes.c_int * 8)(0x10008)
    vm, env = ctypes.c_void_p(), ctypes.c_void_p()
    ctypes.CDLL(sys.argv[1]).JNI_CreateJavaVM(ctypes.byref(vm), ctypes.byref(env), arguments)
    print(flush=True)
    sys.stdin.read()
threading.Thread(target=run).start()
ctypes.CDLL(None).syscall(60, 0)  # exit, of this thread alone
"""
    command = [sys.executable, "-c", script, str(jdk("17").home / "lib/server/libjvm.so")]
    environment = {**os.environ, "JAVA_TOOL_OPTIONS": "-XX:-UsePerfData"}
    with spawn(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        try:
            process.stdout.readline()
            assert "State:\tZ" in Path(f"/proc/{process.pid}/status").read_text()
            assert cli.run_json("ps", process.pid)["jvms"][0]["version"].startswith("17")
            document = cli.run_json("stack", process.pid)
            assert document["target"]["pid"] == process.pid and named(document["threads"], "Finalizer")["frames"]
        finally:
            process.kill()
