"""Driving `jloupe debug` on the scenes of tests/debug/java, under our agent or the JDK's."""

import contextlib
import functools
import json
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from support.agent import AGENT, FOR_EVERY_JDK, launcher
from support.cli import JLOUPE
from support.jdks import NEWER, ROOT, jdk
from support.processes import spawn

SOURCES = ROOT / "tests/debug/java"
SHOP = SOURCES / "shop/Shop.java"
LINES = {name: number for number, text in enumerate(SHOP.read_text().splitlines(), 1)
         for name in re.findall(r"// @(\w+)$", text)}
Record = dict[str, Any]


@dataclass(frozen=True)
class Setup:
    agent: str
    jdk: str
    is_virtual: bool = False

    def __str__(self) -> str:
        return f"{self.agent}-{self.jdk}{'-virtual' * self.is_virtual}"


OURS, STOCK = Setup("ours", "25", True), Setup("stock", "25", True)
QUICK = [OURS, STOCK, Setup("ours", "8"), Setup("stock", "8")]
OURS_ON_NEWER = [Setup("ours", name, True) for name in NEWER]
STOCK_ON_NEWER = [Setup("stock", name, True) for name in NEWER]
ON_NEWER = OURS_ON_NEWER + STOCK_ON_NEWER
OTHERS = [Setup(agent, name, name == "21") for agent in ("ours", "stock") for name in ("11", "17", "21")] + ON_NEWER


def thorough(setups: Sequence[Setup]) -> list[Any]:
    return [pytest.param(each, marks=pytest.mark.thorough) for each in setups]


everywhere = pytest.mark.parametrize("setup", [*QUICK, *thorough(OTHERS)], ids=str)
on_both_agents = pytest.mark.parametrize("setup", [OURS, STOCK, *thorough(ON_NEWER)], ids=str)


def at(name: str) -> str:
    return f"Shop.java:{LINES[name]}"


@functools.cache
def classes() -> Path:
    return jdk("17").compile(SHOP, options=FOR_EVERY_JDK)


def java(setup: Setup, scenes: str, flags: Sequence[str] = (), class_path: object = None) -> list[str]:
    return [*launcher(jdk(setup.jdk)), "-XX:TieredStopAtLevel=1", f"-Dvirtual={setup.is_virtual}", *flags,
            "-cp", str(class_path or classes()), "shop.Shop", *scenes.split()]


@contextlib.contextmanager
def listening(setup: Setup, scenes: str, suspend: str = "y",
              class_path: object = None) -> Iterator[tuple["subprocess.Popen[str]", int]]:
    """A JVM that waits for a debugger, and its port."""
    agent = f"-agentpath:{AGENT}" if setup.agent == "ours" else "-agentlib:jdwp"
    flag = f"{agent}=transport=dt_socket,server=y,address=127.0.0.1:0,suspend={suspend}"
    with spawn(java(setup, scenes, [flag], class_path), stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as jvm:
        try:
            assert jvm.stdout
            yield jvm, int(jvm.stdout.readline().split()[-1])
        finally:
            jvm.kill()


@functools.cache
def validator() -> Any:
    import jsonschema  # type: ignore

    return jsonschema.Draft7Validator(json.loads((ROOT / "docs/schemas/debug.json").read_text()))


def parse(line: str) -> Record:
    record: Record = json.loads(line)
    validator().validate(record)
    return record


class Debugger:
    """A conversation in JSON. Every line is checked against the schema."""

    def __init__(self, *arguments: object):
        self.process = spawn([JLOUPE, "debug", "--json", "--source-path", str(SOURCES), *map(str, arguments)],
                             stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.records: list[Record] = []
        self.lines_sent = 0

    def __enter__(self) -> "Debugger":
        return self

    def __exit__(self, failure: object, *rest: object) -> None:
        if failure:
            self.process.kill()
        errors = self.finish()[1]
        assert "Sanitizer" not in errors and "runtime error" not in errors, errors

    @functools.cache
    def finish(self) -> tuple[int, str]:
        """Ends the script. Gives the exit status and standard error."""
        errors = self.process.communicate(timeout=60)[1]
        return self.process.returncode, errors

    def send(self, *commands: str) -> None:
        assert self.process.stdin
        self.process.stdin.write("".join(command + "\n" for command in commands))
        self.process.stdin.flush()
        self.lines_sent += len(commands)

    def read(self) -> Record:
        assert self.process.stdout
        line = self.process.stdout.readline()
        assert line, (self.records[-3:], self.finish())
        self.records.append(parse(line))
        return self.records[-1]

    def until(self, kind: str) -> Record:
        while (record := self.read())["kind"] != kind:
            assert record["kind"] not in ("error", "end"), record
        return record

    def run(self, *commands: str) -> list[Record]:
        """All that the commands print. One more, which always answers, marks the end of that."""
        first = len(self.records)
        self.send(*commands, "help quit")
        while (record := self.read())["input_line"] < self.lines_sent:
            pass
        assert record["kind"] == "message", self.records[first:]
        return self.records[first:-1]

    def do(self, *commands: str) -> Record:
        records = self.run(*commands)
        errors = [record["text"] for record in records if record["kind"] == "error"]
        assert not errors, errors
        return records[-1]

    def refuses(self, command: str) -> str:
        record = self.run(command)[-1]
        assert record["kind"] == "error", record
        return str(record["text"])

    def stop(self, *commands: str) -> tuple[str, int]:
        """The method and the line at which the commands end."""
        record = self.do(*commands)
        assert record["kind"] in ("stop", "frame"), record
        return record["place"]["method"], record["place"]["line"]

    def value(self, expression: str) -> str:
        return str(self.do(f"print {expression}")["value"])

    def variables(self, command: str = "locals") -> dict[str, str]:
        return {each["name"]: each["value"] for each in self.do(command)["variables"]}

    def texts(self, kind: str) -> list[str]:
        return [record["text"] for record in self.records if record["kind"] == kind]

    def run_to_end(self) -> Record:
        """There must be no stop on the way."""
        self.send("continue")
        while (record := self.read())["kind"] != "end":
            assert record["kind"] not in ("stop", "error"), record
        return record


@contextlib.contextmanager
def debugging(setup: Setup, scenes: str, *options: str, class_path: object = None) -> Iterator[Debugger]:
    """Stopped before main: launched with our agent, or attached to the JDK's."""
    with contextlib.ExitStack() as stack:
        if setup.agent == "ours":
            how = ["--", *java(setup, scenes, (), class_path)]
        else:
            how = ["--attach", f"127.0.0.1:{stack.enter_context(listening(setup, scenes, 'y', class_path))[1]}"]
        debugger = stack.enter_context(Debugger(*options, *how))
        assert debugger.read()["server"] == ("jloupe" if setup.agent == "ours" else "other")
        assert debugger.until("stop")["reason"] == "start"
        yield debugger


@contextlib.contextmanager
def listening_program(setup: Setup, *arguments: str) -> Iterator[int]:
    """The port of any other program, which waits for a debugger."""
    agent = f"-agentpath:{AGENT}" if setup.agent == "ours" else "-agentlib:jdwp"
    command = [*launcher(jdk(setup.jdk)), "-XX:TieredStopAtLevel=1", f"-Dvirtual={setup.is_virtual}",
               f"{agent}=transport=dt_socket,server=y,address=127.0.0.1:0", *arguments]
    with spawn(command, stdout=subprocess.PIPE) as jvm:
        try:
            assert jvm.stdout
            yield int(jvm.stdout.readline().split()[-1])
        finally:
            jvm.kill()


@contextlib.contextmanager
def debugging_program(setup: Setup, *arguments: str) -> Iterator[Debugger]:
    """Attached to it, and stopped before main."""
    with listening_program(setup, *arguments) as port, Debugger("--attach", f"127.0.0.1:{port}") as debugger:
        assert debugger.until("stop")["reason"] == "start"
        yield debugger
