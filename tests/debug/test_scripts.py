"""Scripts as text, the ways to reach a JVM, and the ways to lose one."""

import os
import re
import signal
import socket
import struct
import subprocess
from pathlib import Path

import pytest

from support.agent import AGENT
from support.cli import JLOUPE, run
from support.debugging import (LINES, OURS, SOURCES, STOCK, Debugger, Setup, at, classes, debugging, java, listening,
                               on_both_agents, parse)
from support.jdks import jdk
from support.jvm import SMALL, Jvm
from support.processes import spawn
from support.slow_link import SlowLink
from support.wire import HANDSHAKE, eventually


def script(text, scenes, *options, status=0):
    return run("debug", "-s", SOURCES, *options, "--", *java(OURS, scenes), input=text, status=status)


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_text_of_a_session():
    commands = ("\ufeff# As Notepad saves it\r\n\r\n  stop in Shop.add(int, int) if a > 0 \r\n"
                f'log\t{at("summed")} "sum\x1b {{sum}}"\r\nrun\r\nnext\r\nbt 2\r\nlocals\r\n'
                'step up\r\ndelete 1\r\ncont')
    result = script(commands, "values")
    lines = [line for line in result.stdout.splitlines()[1:] if "pending" not in line]
    add, added, body = LINES["add"], LINES["added"], LINES["body"]
    main = lines[3].split(" in ")[1].split(":")[0]
    assert main.endswith('"main"') and result.stderr == ""
    assert lines[0] == "Stopped before main. Set breakpoints and `continue`, or see `help`."
    assert f"Breakpoint 1 at Shop.add(int, int) if a > 0: shop.Shop.add(Shop.java:{add})" in lines[1:3]
    assert lines[3:] == [
        f"Breakpoint 1 in {main}: shop.Shop.add(Shop.java:{add})",
        f"=>{add:5}          int sum = a + b; // @add",
        f"=>{added:5}          return sum; // @added",
        f"Stack of {main}, running:",
        f"=> #0  shop.Shop.add(Shop.java:{added})",
        f"   #1  shop.Shop.total(Shop.java:{body})",
        "For more: where all",
        "a = 3", "b = 4", "sum = 7",
        f"Stepped in {main}: shop.Shop.total(Shop.java:{body})",
        "Returned 7",
        f"=>{body:5}              sum = add(sum, items.get(i).price); // @body",
        "Deleted 1.",
        *sorted(["Log 2: sum\\u001b 12", "sum 12 13LARGE-30.5"], key=lines.index),
        "The program has exited with status 0.",
    ]


def test_a_failed_command_fails_the_script():
    result = script("print 1 +\nprint 6 * 7\n", "leave", status=1)
    assert result.stdout.endswith("42\n")
    assert result.stderr.startswith("jloupe: line 1: ") and result.stderr.endswith("     ^\njloupe: 1 command failed\n")
    assert not script("prunt\nprint 6 * 7\n", "leave", "--stop-on-error", status=1).stdout.endswith("42\n")
    assert script("continue\nquit\n", "leave").stdout.endswith("The program has exited with status 7.\n")
    assert "line 2: the program has ended" in script("continue\nwhere\nwhere\n", "leave", status=1).stderr
    assert "save it as UTF-8" in script("c\0o\0n\0t\0\n", "leave", status=1).stderr


def test_the_program_has_its_own_input_and_output(folder):
    (folder / "input").write_text("x")
    records = [parse(line) for line in
               script("continue\n", "echo", "--json", "--input", folder / "input").stdout.splitlines()]
    assert [(each["stream"], each["text"]) for each in records if each["kind"] == "output"] == [
        ("stdout", "read x\n"), ("stderr", "no end")]
    assert records[-1]["kind"] == "end"


def test_wrong_usage_and_what_cannot_be_reached(folder):
    for arguments in ([], ["--attach", ":1", "--listen", ":2"], ["--input", "x", "--attach", ":1"],
                      ["--call-timeout", "0", "core"]):
        assert run("debug", *arguments, status=2).stderr.count("\n") == 1
    for arguments in (["--attach", "unix:none"], [folder / "none"], ["--", folder / "java", "Main"]):
        assert run("debug", *arguments, status=1, input="", cwd=folder).stderr.count("\n") == 1


@pytest.mark.parametrize("ending", ["end of script", "quit", "kill", signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_launched_jvm_is_left_behind(ending):
    with debugging(OURS, "serve") as debugger:
        pid = debugger.records[0]["pid"]
        debugger.send("continue" if isinstance(ending, signal.Signals) else "resume")
        assert debugger.until("output")["text"] == "READY\n"
        if isinstance(ending, signal.Signals):
            debugger.process.send_signal(ending)
        elif ending != "end of script":
            debugger.send(ending)
        assert debugger.finish()[0] == (0 if isinstance(ending, str) else -9 if ending == signal.SIGKILL else 1)
    eventually(lambda: is_gone(pid))


def test_a_signal_ends_an_expression_of_many_quick_calls(folder):
    with debugging(OURS, "serve") as debugger:
        debugger.do(f"break {at('serve')}", "continue", "print $none = new java.util.concurrent.Semaphore(0)")
        pause = "$none.tryAcquire(300, java.util.concurrent.TimeUnit.MILLISECONDS)"
        begin, end = (f'new java.io.File("{folder / name}").createNewFile()' for name in ("begun", "ended"))
        debugger.send("print " + " | ".join([begin, *[pause] * 50, end]))
        eventually((folder / "begun").exists)
        debugger.process.send_signal(signal.SIGTERM)
        assert debugger.finish()[0] == 1
    assert not (folder / "ended").exists()


def test_a_launched_jvm_outlives_a_detach():
    command = java(OURS, "echo")
    # The tests' launcher would have it die with its parent.
    command = command[command.index("env"):]
    reading, writing = os.pipe()
    with spawn([JLOUPE, "debug", "--input", f"/dev/fd/{reading}", "--", *command], pass_fds=[reading],
               stdin=subprocess.PIPE, stdout=subprocess.PIPE) as debugger, open(writing, "w") as feed:
        os.close(reading)
        debugger.stdin.write("break Shop.echo\ncontinue\ndetach\n")
        debugger.stdin.flush()
        assert debugger.wait(60) == 0
        print("x", file=feed, flush=True)
        assert re.search(r"Detached from process \d+.\nread x\n$", debugger.stdout.read())


@on_both_agents
@pytest.mark.parametrize("command", ["continue", "print awaitTick()", None])
def test_a_killed_jvm_gives_one_line(setup, command):
    with listening(setup, "serve") as (jvm, port), Debugger("--attach", f":{port}") as debugger:
        debugger.do(f"break {at('serve')}", "continue")
        if command:
            debugger.send("help quit", command)
            debugger.read()
        jvm.kill()
        assert debugger.read()["lost"]
        assert debugger.finish() == (
            1, "jloupe: the connection to the JVM is lost: it was killed, it crashed, or the link dropped\n")


def test_an_exit_inside_a_call_leaves_no_expression_for_the_next_error():
    script = "break Shop.add\ncontinue\nprint System.exit(3)\ncontinue\n"
    said = run("debug", "--json", "--", *java(OURS, "values"), input=script, status=1).stdout
    (error,) = [record for record in map(parse, said.splitlines()) if record["kind"] == "error"]
    assert "has ended" in error["text"] and not error.get("expression")


def test_a_launched_jvm_that_is_killed_says_how():
    with debugging(OURS, "serve") as debugger:
        os.kill(debugger.records[0]["pid"], signal.SIGKILL)
        assert debugger.read()["exit_status"] == 128 + 9
        assert debugger.finish() == (1, "jloupe: the JVM was killed by signal 9 (Killed)\n")


@on_both_agents
def test_a_dropped_link_gives_one_line_and_frees_the_jvm(setup):
    with listening(setup, "values") as (jvm, port), SlowLink(port, 0) as link:
        with Debugger("--attach", f":{link.port}") as debugger:
            debugger.do("break Shop.add", "continue")
            link.cut()
            assert debugger.read()["lost"]
            status, errors = debugger.finish()
            assert status == 1 and errors.count("\n") == 1
        assert "sum 12" in jvm.communicate(timeout=60)[0]


@pytest.mark.parametrize("answer, cause", [
    (struct.pack(">IIBH", 5, 1, 0x80, 0), "malformed packet"),
    (struct.pack(">IIBH5i", 31, 1, 0x80, 0, *[4] * 5), "64-bit"),
    (struct.pack(">IIBH5i", 31, 1, 0x80, 0, *[8] * 5) + struct.pack(">IIBHi", 15, 2, 0x80, 0, 99), "malformed reply"),
], ids=["length", "ids", "body"])
def test_a_server_that_talks_nonsense(answer, cause):
    with socket.create_server(("127.0.0.1", 0)) as server:
        with Debugger("--attach", f"127.0.0.1:{server.getsockname()[1]}") as debugger, server.accept()[0] as peer:
            peer.sendall(peer.recv(len(HANDSHAKE), socket.MSG_WAITALL))
            peer.recv(11, socket.MSG_WAITALL)
            peer.sendall(answer)
            status, errors = debugger.finish()
            assert status == 1 and cause in errors and errors.count("\n") == 1


def test_listening_for_a_jvm():
    with Debugger("--listen", "127.0.0.1:0") as debugger:
        port = debugger.process.stderr.readline().split()[-1]
        flag = f"-agentlib:jdwp=transport=dt_socket,address=127.0.0.1:{port}"
        with spawn(java(STOCK, "values", [flag]), stdout=subprocess.DEVNULL):
            assert debugger.stop("break Shop.total", "continue") == ("total", LINES["total"])
            debugger.finish()


def test_attaching_by_a_socket_file_and_by_a_process_id(folder):
    address = "unix:debug.socket"
    flag = f"-agentpath:{AGENT}=transport=dt_socket,server=y,suspend=n,quiet=y,address={address}"
    with spawn(java(OURS, "serve", [flag]), stdout=subprocess.PIPE, cwd=folder) as jvm:
        try:
            assert jvm.stdout.readline() == "READY\n"
            assert run("debug", "--attach", address, input="print Shop.isOpen\n", cwd=folder).stdout.endswith("true\n")
        finally:
            jvm.kill()
    with listening(STOCK, "serve", "n") as (jvm, _):
        assert jvm.stdout.readline() == "READY\n"
        assert run("debug", "--attach", jvm.pid, input="kill\n").stdout.endswith("has been ended.\n")
        assert jvm.wait(60) == 1


def test_a_core_is_stopped_and_read_only(folder):
    setup = Setup("none", "25", True)
    arguments = [*SMALL, "-XX:+UseSerialGC", "-Dvirtual=true", "-cp", str(classes()), "shop.Shop", "crowd", "serve"]
    with Jvm(jdk(setup.jdk), folder, arguments) as jvm:
        core = jvm.core()
    with Debugger(core) as debugger:
        assert debugger.read()["server"] == "read-only"
        assert debugger.read()["thread"]["name"] == "main"
        assert debugger.do("threads")["groups"][0]["count"] == 120
        methods = [frame["method"] for frame in debugger.do("thread guest 5", "where")["frames"]]
        frame = debugger.do(f"frame {methods.index('rest')}")
        assert frame["source_line"].endswith("@rest") and debugger.value("isOpen") == "true"
        (number,) = debugger.do("locals")["variables"]
        assert number["value"] == "5" or number["missing"] == "optimized out"
        for command in ("continue", "next", "break Shop.add", "pop", "kill"):
            assert "nothing can run or change" in debugger.refuses(command)
        debugger.refuses("set sales = 1")


def test_leaving_without_detach_puts_no_errors_in_the_programs_output():
    """The JDK's agent prints one for each reply that meets a closed socket."""
    with listening(STOCK, "crowd serve", "n") as (jvm, port):
        assert jvm.stdout.readline() == "READY\n"
        noisy = 0
        for _ in range(6):
            run("debug", "--attach", f"127.0.0.1:{port}", input="suspend\ninstances java.lang.Thread\nresume\n")
            said = ""
            while not (line := jvm.stdout.readline()).startswith("Listening"):
                assert line, said
                said += line
            noisy += "ERROR" in said
            port = int(line.split()[-1])
        # On a loaded machine, jloupe's short wait for the agent can run out.
        assert noisy <= 2
