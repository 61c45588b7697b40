"""`top` in a pipe, and in a pseudo-terminal whose output a terminal emulator draws."""

import re
import signal
import termios
import time
from pathlib import Path

import pexpect
import pyte
import pytest

from support import cli
from support.jdks import MAIN, NEWER, jdk
from support.jvm import run_program
from support.shares import playing, run_shares

ESCAPE, CONTROL_C = "\x1b", "\x03"


@pytest.fixture(scope="module")
def jvm(tmp_path_factory):
    with run_shares("25", tmp_path_factory.mktemp("shares"), ["-XX:TieredStopAtLevel=1"]) as jvm:
        yield jvm


def interval(jvm):
    document = cli.run_json("top", jvm.pid, "--interval", 0.5)
    return document, {thread["name"]: thread for thread in document["threads"]}


def counters(jvm):
    milliseconds, allocated = map(int, jvm.ask("counters").split())
    return milliseconds / 1000, allocated


@pytest.mark.parametrize("name, flags", [
    ("8", []),
    ("21", []),
    *(pytest.param(name, [], marks=pytest.mark.thorough) for name in MAIN + NEWER if name not in ("8", "21")),
    *(pytest.param("25", [f"-XX:+Use{gc}GC"], marks=pytest.mark.thorough) for gc in ("Serial", "Z", "Shenandoah")),
])
def test_one_interval_agrees_with_the_jvm(name, flags, folder):
    with run_shares(name, folder, flags) as jvm, playing(jvm, "allocate"):
        for _ in range(30):  # On a loaded machine, an interval can pass without a collection.
            before = counters(jvm)
            document, threads = interval(jvm)
            if document["gc"]["collections"] != 0:
                break
        paused, allocated = (later - earlier for earlier, later in zip(before, counters(jvm)))
        resident = int(Path(f"/proc/{jvm.pid}/statm").read_text().split()[1]) * 4096
        assert Path(f"/proc/{jvm.pid}/task/{threads['allocator']['tid']}").exists()
    cli.check_schema(document)
    assert allocated / 50 < threads["allocator"]["allocated_bytes"] <= allocated
    assert threads["allocator"]["cpu_seconds"] > 0 and threads["auditor"]["cpu_seconds"] == 0
    assert threads["clerk"]["allocated_bytes"] == 0 and threads["VM Thread"]["kind"] == "native"
    assert document["gc"]["collections"] is None if "-XX:+UseShenandoahGC" in flags else document["gc"]["collections"]
    assert document["gc"]["causes"]
    assert 0 < document["gc"]["pause_seconds"] <= paused + 0.05
    assert 0 < document["heap_used_bytes"] <= document["heap_maximum_bytes"] == 128 << 20
    assert document["resident_bytes"] == pytest.approx(resident, rel=0.5)
    assert threads["auditor"]["doing"].startswith("sleeping, in Shares.nap (Shares.java:")
    expected = {"mounted": 0, "ready": 0, "blocked": 0, "waiting": 300, "timed_waiting": 100}
    assert document["virtual_threads"] == (expected if int(name) >= 21 else None)


@pytest.mark.parametrize("flags, causes", [([], ["System.gc()"]), (["-XX:-UsePerfData"], [])])
def test_a_jvm_that_only_collects(flags, causes, folder):
    with run_shares("17", folder, ["-XX:+UseSerialGC", *flags]) as jvm, playing(jvm, "collect"):
        document, threads = interval(jvm)
    assert [cause["name"] for cause in document["gc"]["causes"]] == causes
    assert threads["VM Thread"]["cpu_seconds"] / 2 < document["gc"]["pause_seconds"]
    assert document["threads"][0]["name"] == "VM Thread" and document["own_cpu_seconds"] > document["cpu_seconds"] / 2


@pytest.mark.parametrize("gc", ["Serial", *(pytest.param(gc, marks=pytest.mark.thorough)
                                            for gc in ("Parallel", "G1", "Z", "Shenandoah"))])
def test_collections_take_away_no_virtual_threads_and_no_names(gc, folder):
    flags = [f"-XX:+Use{gc}GC", "-XX:MarkSweepDeadRatio=0", "-XX:TieredStopAtLevel=1"]
    with run_program(jdk("21"), folder, "Sliding", flags) as jvm:
        views = [cli.run_json("top", jvm.pid, "--interval", 0.1) for _ in range(20)]
    assert {view["virtual_threads"]["waiting"] for view in views if view["virtual_threads"]} == {3000}
    assert "<no name>" not in {thread["name"] for view in views for thread in view["threads"]}


def test_without_a_terminal_it_prints_one_interval(jvm):
    with playing(jvm, "virtual"):
        while "for \"deep\"" not in (text := cli.run("top", jvm.pid, "--interval", 0.3, "-n", 100).stdout):
            pass
    assert re.search(r"DOING\n +\d+ +\d+% .* RUNNABLE +ForkJoinPool-1-worker-\d+ +for \"deep\": Shares\.", text)
    assert re.search(r"BLOCKED +clerk +waiting for a monitor of class Shares\$Ledger, in Shares\.audit", text)
    assert re.search(r"Virtual  40[01]: .*, 300 waiting, 100 timed waiting\n", text)
    assert not re.search("Finalizer|Common-Cleaner|Reference Handler|Signal Dispatcher|Notification Thread", text)
    assert re.search(r"\nand \d+ more of the JVM's own, all idle\n", text)
    assert "\x1b" not in text and r"reader <b>\u001b[2J;" in text


class Terminal:
    def __init__(self, jvm, kind="linux"):
        self.screen = pyte.Screen(140, 40)
        self.stream = pyte.Stream(self.screen)
        self.child = pexpect.spawn(cli.JLOUPE, ["top", "--interval", "0.2", str(jvm.pid)], env={"TERM": kind},
                                   dimensions=(40, 140), encoding="utf-8", timeout=60,
                                   preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.child.delaybeforesend = None

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.child.close(force=True)

    def text(self):
        return "\n".join(row.rstrip() for row in self.screen.display)

    def type(self, keys, pattern):
        """Waits until the screen has a match."""
        self.child.send(keys)
        deadline = time.monotonic() + 60
        while not re.search(pattern, self.text()):
            assert time.monotonic() < deadline, f"{pattern} is not in:\n{self.text()}"
            self.stream.feed(self.child.read_nonblocking(65536, 60))

    def resize(self, rows, columns):
        self.screen.resize(rows, columns)
        self.screen.erase_in_display(2)
        self.child.setwinsize(rows, columns)

    def wait(self):
        """Returns what it has written last."""
        rest = self.child.read()
        assert termios.tcgetattr(self.child.child_fd)[3] & termios.ICANON
        assert self.child.wait() == 0, rest
        return rest


def test_keys_sort_filter_pause_and_open_a_stack(jvm):
    with playing(jvm, "steady allocate"), Terminal(jvm) as terminal:
        terminal.type("", r"(?s)Virtual  400.*DOING\n.* steady +Shares\.spin .*METHOD.*Shares\.spin.*s sort \(CPU\)")
        terminal.type("s", r"(?s)DOING\n[^\n]*iB/s +RUNNABLE +allocator.*s sort \(allocation\)")
        terminal.type("ss", r"(?s)DOING\n[^\n]*BLOCKED +clerk.*s sort \(state\)")
        terminal.type("/AUDITOx\x7f", r"(?s)DOING\n[^\n]* auditor [^\n]*\n\n.*Filter: AUDITO_")
        terminal.type("\r\r", r"(?s)auditor .*at Shares\.nap\(Shares\.java:\d+\)\n +at Shares\.audit.*Esc back")
        terminal.type("\r", "Enter stack")
        terminal.type(ESCAPE, r"(?s)DOING\n[^\n]* clerk .*\ns sort")
        assert "Finalizer" not in terminal.text()
        terminal.type("/finalizer", r"DOING\n[^\n]* Finalizer ")
        terminal.type("\r", "Enter stack")
        terminal.type(ESCAPE, r"(?s)DOING\n[^\n]* clerk .*\ns sort")
        terminal.type("p", "PAUSED")
        jvm.ask("kernel")
        terminal.type("s", r"(?s) steady .*PAUSED  s sort \(CPU\)")
        assert " kernel " not in terminal.text()
        terminal.type("p", r"(?s)DOING\n[^\n]* kernel .*\ns sort")
        terminal.child.send("q")
        terminal.wait()


def test_it_follows_the_size_of_the_terminal(jvm):
    with Terminal(jvm) as terminal:
        terminal.type("", r"(?s)DOING.*q quit\Z")
        terminal.resize(12, 60)
        terminal.type("ss", r"\AProcess.*(\n.*){10}\ns sort \(name\).*\Z")
        terminal.type("j" * 100, r" reader <.*\ns sort")
        terminal.resize(2, 5)
        terminal.type("", r"\AProce\ns sor?\Z")
        terminal.resize(60, 200)
        terminal.type("", r"(?s)waiting for a monitor of class Shares\$Ledger, in Shares\.audit \(Shares.*q quit\Z")
        terminal.child.send(CONTROL_C)
        terminal.wait()


def test_the_jvms_exit_gives_the_terminal_back(folder):
    with run_shares("17", folder) as jvm, Terminal(jvm) as terminal:
        terminal.type("", "DOING")
        jvm.process.kill()
        assert "the JVM has exited" in terminal.wait()


@pytest.mark.parametrize("kind", ["dumb", "no-such-terminal"])
def test_a_terminal_that_cannot_be_drawn_on_gets_one_interval(jvm, kind):
    with Terminal(jvm, kind) as terminal:
        text = terminal.wait()
    assert "DOING" in text and "set TERM" in text


def test_wide_characters_keep_to_their_column(folder):
    with run_program(jdk("21"), folder, "Sliding", ["-XX:TieredStopAtLevel=1"]) as jvm, Terminal(jvm) as terminal:
        terminal.type("/\u9577", r"DOING\n.*\u9577~\u9577+  +waiting")
        row = next(index for index, line in enumerate(terminal.screen.display) if "DOING" in line)
        column = terminal.screen.display[row].index("DOING")
        assert "".join(terminal.screen.buffer[row + 1][column + i].data for i in range(7)) == "waiting"
