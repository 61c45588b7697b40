"""`jloupe debug` as a user meets it, through a pseudo-terminal, whose output a terminal emulator draws."""

import contextlib
import os
import re
import select
import shlex
import shutil
import signal
import termios
from pathlib import Path

import pexpect
import pyte

from support.agent import FOR_EVERY_JDK
from support.cli import JLOUPE
from support.debugging import LINES, OURS, SOURCES, at, classes, java, listening
from support.jdks import ROOT, jdk
from support.wire import eventually

UP, LEFT, CONTROL_A, CONTROL_C, CONTROL_D, CONTROL_U = "\x1b[A", "\x1b[D", "\x01", "\x03", "\x04", "\x15"


class Terminal:
    def __init__(self, folder, arguments):
        self.screen = pyte.Screen(120, 300)
        self.stream = pyte.Stream(self.screen)
        environment = {"TERM": "xterm", "HOME": str(folder), "PATH": "/usr/bin:/bin", "LC_ALL": "C"}
        self.child = pexpect.spawn(JLOUPE, ["debug", "-s", str(SOURCES), *arguments], env=environment,
                                   dimensions=(300, 120), encoding="utf-8", timeout=60,
                                   preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.child.delaybeforesend = None

    def text(self):
        """Up to the cursor."""
        cursor = self.screen.cursor
        rows = ["".join(self.screen.buffer[y][x].data for x in range(120)) for y in range(cursor.y + 1)]
        return "\n".join([*(row.rstrip() for row in rows[:-1]), rows[-1][:cursor.x]])

    def type(self, keys, ending):
        """Waits until the screen ends like that."""
        self.child.send(keys)
        while not re.search(ending + r"\Z", self.text()):
            try:
                self.stream.feed(self.child.read_nonblocking(65536, 30))
            except (pexpect.TIMEOUT, pexpect.EOF):
                raise AssertionError(f"{ending} is not at the end of:\n{self.text()}") from None

    def enter(self, keys, answer):
        self.type(keys + "\r", answer + r"\n\(jloupe\) ")

    def wait(self):
        self.stream.feed(self.child.read())
        has_usual_modes = termios.tcgetattr(self.child.child_fd)[3] & termios.ICANON
        self.child.wait()
        assert has_usual_modes and "Sanitizer" not in self.text(), self.text()
        return self.child.exitstatus


@contextlib.contextmanager
def terminal(folder, *arguments):
    opened = Terminal(folder, arguments)
    try:
        opened.type("", r"\n\((jloupe|running)\) ")
        yield opened
    finally:
        opened.child.close(force=True)


def test_editing_history_and_completion(folder):
    with terminal(folder, "--", *java(OURS, "values")) as user:
        # No class of the program is loaded yet.
        user.type("break Seco\t", "break Second")
        user.type(".neg\t", "break Second.negate")
        user.enter(f"{CONTROL_U}tbr\t{at('values')}", "until its class loads")
        user.enter("c", "// @values")
        user.enter(f"6 * 7{LEFT * 4}0{CONTROL_A}print ", "\n420")
        user.enter(f"{UP} + 1", "\n421")
        user.enter('p "é😀".length()', "\n3")
        user.type("nonsense", "nonsense")
        user.type(CONTROL_C, r"nonsense.*\n\(jloupe\) ")
        user.enter("p ite\t.isEm\t()", r"p items.isEmpty\(\)\nfalse")
        user.enter("p rat\t", "p ratio\n0.5")
        user.type("un\t", r"\nuntil  undisplay\n\(jloupe\) un")
        user.enter(f"{CONTROL_U}tbreak shop.Sh\t.tot\t", rf"shop.Shop.total\(Shop.java:{LINES['total']}\)")
        user.enter("p odd", re.escape("\\u001b[31m") + ".*")
        user.enter("p 1 + oops", r"Error: .*oops.*\n  1 \+ oops\n      \^")
        user.enter("next", "// @total")
        user.enter("", "// @loop")
        user.enter("help b", "Also spelled: b stop")
        user.child.send(CONTROL_D)
        assert user.wait() == 0
    assert (folder / ".local/state/jloupe/history").stat().st_mode & 0o077 == 0
    jar = Path(shutil.make_archive(folder / "shop", "zip", classes())).rename(folder / "shop.jar")
    with terminal(folder, "--", *java(OURS, "leave", class_path=jar)) as user:
        user.type(UP, "help b")
        user.type(f"{CONTROL_U}watch Shop.isO\t", "watch Shop.isOpen")
        user.type(f"{CONTROL_U}continue\r", "exited with status 7.\n")
        assert user.wait() == 0


def test_control_c_pauses_the_program_and_gives_up_a_call(folder):
    with terminal(folder, "--call-timeout", "600", "--", *java(OURS, "serve")) as user:
        user.type("continue\r", "READY\n")
        user.type(CONTROL_C, r'\nPaused in thread \d+ "main": (.*\n)+\(jloupe\) ')
        # No class of the program is loaded yet.
        user.type("break Seco\t", "break Second")
        user.type(".neg\t", "break Second.negate")
        user.enter(f"{CONTROL_U}tbreak {at('tick')}", r"\)")
        user.enter("c", "// @tick")
        user.child.send(f'p awaitTick("{folder}/called")\r')
        eventually((folder / "called").exists)
        user.type(CONTROL_C, r"has not returned(.*\n)+\(jloupe\) ")
        user.child.kill(signal.SIGTERM)
        assert user.wait() == 0


def test_control_c_gives_up_on_a_frozen_jvm_and_kill_asks_first(folder):
    with listening(OURS, "values") as (jvm, port), terminal(folder, "--attach", f":{port}") as user:
        jvm.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, jvm.pid, os.WSTOPPED)
        user.type("threads\r", "threads\n")
        user.type(CONTROL_C, r"\nError: interrupted\n\(jloupe\) ")
        jvm.send_signal(signal.SIGCONT)
        user.enter("threads", "shows one in full.")
        user.enter("k", 'there is no command "k".*')
        user.enter("kill", "again to do so.")
        user.enter("print 1", "1")
        user.enter("kill", "again to do so.")
        user.type("kill\r", "has been ended.\n")
        assert (user.wait(), jvm.wait(60)) == (0, 1)


def test_events_appear_above_the_line_being_typed(folder):
    with listening(OURS, "serve", "n") as (jvm, port):
        assert jvm.stdout.readline() == "READY\n"
        with terminal(folder, "--attach", f":{port}") as user:
            user.type(f"break {at('tick')} hits 100\rprint 1 +", r"// @tick\n\(jloupe\) print 1 \+")
            user.enter(" 2", "\n3")
            user.type("resume\r", r"\n\(running\) ")
            user.type(CONTROL_C, r"Paused in virtual thread(.*\n)+\(jloupe\) ")
            jvm.kill()
            user.type("", "\njloupe: the connection to the JVM is lost.*\n")
            assert user.wait() == 1


def test_the_program_reads_the_terminal_and_can_run_again(tmp_path):
    greeter = jdk("17").compile(ROOT / "tests/debug/launched/Greeter.java", options=FOR_EVERY_JDK)
    with terminal(tmp_path, "--", *java(OURS, "", class_path=greeter)[:-1], "Greeter", "read") as user:
        user.enter("break Greeter.greet", "loads")
        for name in ("you", "me"):
            user.type("continue\r", "continue\n")
            user.enter(name, r"Greeter.java:\d+\)")
            user.enter("continue", f"hello {name}\n.*status 0.\n`restart` runs it again.*")
            user.enter("restart", "Stopped before main.*")


def test_the_program_has_a_console_and_leaves_commands_that_are_typed_ahead(tmp_path):
    greeter = jdk("17").compile(ROOT / "tests/debug/launched/Greeter.java", options=FOR_EVERY_JDK)
    command = [*java(OURS, "", class_path=greeter)[:-1], "Greeter", "converse"]
    with terminal(tmp_path, "--", *command) as user:
        user.enter("tbreak Greeter.main", "loads")
        user.enter("continue\rprint 6 * 7", "\n42")
        user.type("continue\r", "polling\n")
        user.type("you\r", r"hello you\npassword\? ")
        user.child.waitnoecho(60)
        user.type("secret\r", r"password\?\nhello 6 letters\n")
        user.type(CONTROL_D, r"hello end -1\nagain\? ")
        user.type(CONTROL_C, r"Paused(.*\n)+\(jloupe\) ")
        user.enter("print 7 * 7", "\n49")
        user.type("continue\r", "continue\n")
        user.type("me\r", "hello me\n.*status 0.\n")
        assert user.wait() == 0


def test_a_script_that_has_read_the_terminal_outlives_a_detach(tmp_path):
    """bash takes a terminal that no session has for its own, and would then be hung up on."""
    os.mkfifo(tmp_path / "go")
    os.mkfifo(tmp_path / "said")
    script = f"{shlex.join(java(OURS, 'leave'))} >/dev/null 2>&1; cat {tmp_path}/go > {tmp_path}/said"
    with open(tmp_path / "go", "r+b", buffering=0) as go, open(tmp_path / "said", "r+b", buffering=0) as said:
        with terminal(tmp_path, "--", *java(OURS, "")[:java(OURS, "").index(jdk(OURS.jdk).tool("java"))],
                      "bash", "-c", script) as user:
            user.type("detach\r", r"Detached.*\n")
            user.child.wait()
        go.write(b"alive")
        assert select.select([said], [], [], 60)[0] and said.read(5) == b"alive"
