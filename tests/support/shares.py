"""tests/programs/Shares.java, and the input of flame graphs."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from support.jdks import jdk
from support.jvm import Jvm, run_program

Stacks = Counter[tuple[str, ...]]

# Its methods keep frames of their own, so that their shares do not depend on what the compiler has described.
NO_INLINING = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Shares::*"]


def run_shares(name: str, folder: Path, flags: Sequence[str] = (), idle: int = 0) -> Jvm:
    return run_program(jdk(name), folder, "Shares", [*NO_INLINING, *flags], (str(idle),))


@contextlib.contextmanager
def playing(jvm: Jvm, scenes: str) -> Iterator[Counter[str]]:
    """Afterwards the counter has the nanoseconds of CPU that the JVM has measured for each method."""
    spent: Counter[str] = Counter()
    jvm.ask(scenes)
    try:
        yield spent
    finally:
        spent.update({f"Shares.{name}": int(time) for name, time in re.findall(r"(\w+)=(\d+)", jvm.ask("rest"))})


def parse_collapsed(text: str) -> Stacks:
    """Oldest frame first."""
    stacks: Stacks = Counter()
    for line in text.splitlines():
        frames, _, count = line.rpartition(" ")
        stacks[tuple(frames.split(";"))] += int(count)
    return stacks


def total_in(stacks: Stacks, method: str) -> int:
    return sum(count for stack, count in stacks.items() if method in stack)


def percentages(amounts: Counter[str]) -> dict[str, float]:
    return {name: 100 * amount / amounts.total() for name, amount in amounts.items()}
