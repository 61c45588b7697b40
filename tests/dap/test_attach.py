"""Attaching in each form, to our agent and to the JDK's."""

import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from support import ledger
from support.agent import AGENT, launcher
from support.dap import Adapter, Refused
from support.jdks import jdk, newer
from support.ledger import free_port
from support.processes import spawn, unshared

OURS = f"-agentpath:{AGENT}=transport=dt_socket,server=y,suspend=n"
STOCK = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n"


def debug_a_little(adapter):
    adapter.event("initialized")
    adapter.break_at(ledger.LEDGER, ledger.line_of("spin"), condition="round % 5 == 4")
    adapter.ask("configurationDone")
    assert int(adapter.locals(adapter.stopped("breakpoint")[0])["round"]) % 5 == 4


def attach_soon(adapter, **target):
    """An agent takes a moment to listen, at its start and after each debugger."""
    deadline = time.monotonic() + 60
    while True:
        try:
            return adapter.ask("attach", **target)
        except Refused:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def attach_and_leave(**target):
    with Adapter() as adapter:
        attach_soon(adapter, **target)
        debug_a_little(adapter)
        adapter.ask("disconnect")


@pytest.mark.parametrize("agent", [OURS, STOCK], ids=["ours", "stock"])
@pytest.mark.parametrize("name", ["25", *newer()])
def test_each_way_to_name_a_port(name, agent, folder):
    port = free_port()
    with ledger.run_spinning(jdk(name), folder, f"{agent},address=127.0.0.1:{port}") as jvm:
        for target in ({"port": port}, {"hostName": "localhost", "port": str(port)}, {"address": f"127.0.0.1:{port}"},
                       {"processId": jvm.pid}):
            attach_and_leave(**target)
        with Adapter() as adapter:
            attach_soon(adapter, port=port)
            adapter.ask("terminate")
            adapter.event("terminated")
        with Adapter() as adapter, Adapter() as second:
            attach_soon(adapter, address=str(port))
            with pytest.raises(Refused, match="detach the debugger that has it"):
                second.ask("attach", processId=jvm.pid)
            adapter.ask("disconnect", terminateDebuggee=True)
        assert jvm.process.wait(60) == 143


def test_a_unix_socket(folder):
    with ledger.run_spinning(jdk("25"), folder, f"{OURS},address=unix:jdwp") as jvm:
        attach_and_leave(processId=jvm.pid)
        with Adapter(cwd=folder) as adapter:
            attach_soon(adapter, address="unix:jdwp")
            debug_a_little(adapter)


def test_a_unix_socket_behind_a_link_in_another_mount_namespace(folder):
    (folder / "run").mkdir()
    with tempfile.TemporaryDirectory() as short:
        Path(short, "run").symlink_to(folder / "run")
        isolated = unshared("--mount", "mount -t tmpfs none run")
        with ledger.run_spinning(jdk("25"), folder, f"{OURS},address=unix:{short}/run/jdwp", launcher=isolated) as jvm:
            attach_and_leave(processId=jvm.pid)
            assert not list((folder / "run").iterdir())


@pytest.mark.parametrize("way", ["JAVA_TOOL_OPTIONS", "argument file", "free port"])
def test_a_process_whose_command_line_does_not_tell(way, folder):
    option = STOCK if way == "free port" else f"{STOCK},address={free_port()}"
    (folder / "options").write_text(f'"{option}"\n')
    flags = {"argument file": ["@options"], "free port": [option]}.get(way, [])
    with ledger.run_spinning(jdk("25"), folder, *flags, launcher=() if flags else ("env", f"{way}={option}")) as jvm:
        attach_and_leave(processId=jvm.pid)


def test_a_process_in_another_network_namespace(folder):
    """The same port on our own loopback is another's, and must hear nothing."""
    isolated = unshared("--net", "ip link set lo up")
    with socket.create_server(("127.0.0.1", 0)) as bystander:
        option = f"{OURS},address={bystander.getsockname()[1]}"
        with ledger.run_spinning(jdk("25"), folder, option, launcher=isolated) as jvm:
            if os.geteuid():
                with Adapter() as adapter, pytest.raises(Refused, match="another network namespace"):
                    adapter.ask("attach", processId=jvm.pid)
            else:
                attach_and_leave(processId=jvm.pid)
        bystander.setblocking(False)
        with pytest.raises(BlockingIOError):
            bystander.accept()


@pytest.mark.parametrize("name,switch", [
    ("8", "-Xdebug -Xrunjdwp:transport=dt_socket,server=y,suspend=y,address=localhost:PORT"),
    ("17", "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=localhost:PORT"),
    ("21", "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=PORT"),
], ids=["mvnDebug", "surefire", "gradle"])
def test_a_jvm_that_a_build_tool_has_suspended(name, switch):
    options = switch.replace("PORT", str(free_port())).split()
    command = [jdk(name).tool("java"), *ledger.FLAGS, *options, "-cp", ledger.classes(), "books.Ledger", "loop"]
    with spawn(command, stdout=subprocess.PIPE) as process:
        try:
            assert "Listening" in process.stdout.readline()
            with Adapter() as adapter:
                adapter.ask("attach", processId=process.pid)
                adapter.break_at(ledger.LEDGER, ledger.line_of("add"), condition="i == 7")
                adapter.ask("configurationDone")
                assert adapter.locals(adapter.stopped("breakpoint")[0]) == {"i": "7", "doubled": "14"}
                adapter.ask("continue", threadId=adapter.thread)
                adapter.event("terminated")
                assert adapter.printed["console"].count("\n") == 1 and not adapter.printed["important"]
            assert process.wait(60) == 0
        finally:
            process.kill()


@pytest.mark.parametrize("agent", [f"-agentpath:{AGENT}", "-agentlib:jdwp"], ids=["ours", "stock"])
def test_listening_for_a_jvm_that_then_dies(agent):
    with Adapter() as adapter:
        adapter.send("attach", listen="0")
        adapter.await_output("console", "\n")
        address = ("127.0.0.1", int(adapter.printed["console"].split()[-1]))
        option = f"{agent}=transport=dt_socket,server=n,address={address[0]}:{address[1]}"
        command = [*launcher(jdk("25")), option, "-cp", ledger.classes(), "books.Ledger", "spin"]
        with socket.create_connection(address), spawn(command, stdout=subprocess.DEVNULL) as process:
            try:
                adapter.answer()
                debug_a_little(adapter)
                with Adapter() as second, pytest.raises(Refused, match="does not listen"):
                    second.ask("attach", processId=process.pid)
            finally:
                process.kill()
        adapter.event("terminated")
        assert adapter.printed["important"].count("\n") == 1


def test_a_wait_ends_when_the_editor_leaves():
    with socket.create_server(("127.0.0.1", 0)) as silent, Adapter() as listening, Adapter() as attaching:
        listening.send("attach", listen="0")
        attaching.send("attach", port=silent.getsockname()[1])
        for adapter in (listening, attaching):
            adapter.send("disconnect")
        for adapter in (listening, attaching):
            with pytest.raises(Refused, match="interrupted"):
                adapter.answer()
            adapter.answer()


def test_what_cannot_be_attached_to(folder):
    with Adapter() as adapter, ledger.run_spinning(jdk("25"), folder) as jvm, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for target, message in [
            ({"processId": jvm.pid}, "runs no debugging agent; start it with"),
            ({"processId": os.getpid()}, "is no JVM"),
            ({"processId": int(Path("/proc/sys/kernel/pid_max").read_text())}, "there is no process"),
            ({"address": f"127.0.0.1:{closed.getsockname()[1]}"}, "refused; check that the JVM's agent has server=y"),
        ]:
            with pytest.raises(Refused, match=message):
                adapter.ask("attach", **target)
