"""One parser for the text of jstack and of jloupe, so that the two can be compared."""

import re
from dataclasses import dataclass, field
from typing import Any

HEADER = re.compile(
    r'"(?P<name>.*)" #(?P<id>\d+)(?: \[\d+\])? (?:virtual )?(?P<daemon>daemon )?prio=(?P<priority>\d+) .*?'
    r"tid=(?P<tid>0x[0-9a-f]+) (?:nid=(?P<nid>\w+) )?(?P<activity>[^\[]*?) *\[(?P<sp>\w+)\]",
    re.DOTALL,
)


@dataclass
class Thread:
    name: str
    id: int
    daemon: bool
    priority: int
    tid: str
    nid: str
    activity: str
    sp: str
    state: str = ""
    lines: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def frames(self) -> list[str]:
        return [line[3:] for line in self.lines if line.startswith("at ")]


def parse_threads(text: str) -> dict[int, Thread]:
    threads = {}
    text = text.replace(")\tat ", ")\n\tat ")  # JDK 8 forgets the line break after an eliminated lock.
    for block in re.split(r'\n\n(?=")', text.partition("\nFound one Java-level")[0]):
        match = HEADER.match(block)
        if not match:
            continue
        thread = Thread(
            match["name"],
            int(match["id"]),
            bool(match["daemon"]),
            int(match["priority"]),
            match["tid"],
            match["nid"],
            match["activity"],
            match["sp"],
        )
        for line in block[match.end() :].partition("\n\n")[0].splitlines():
            if line.startswith("   java.lang.Thread.State: "):
                thread.state = line.partition(": ")[2]
            elif line.startswith(("\tat ", "\t- ")):
                thread.lines.append(line[1:])
            elif line:
                thread.notes.append(line.strip())
        threads[thread.id] = thread
    return threads


def parse_deadlocks(text: str) -> set[frozenset[tuple[str, str, str]]]:
    """Each deadlock as its edges: who waits, for what, and who holds it."""
    edge = re.compile(r'"(.*)":\n  (waiting .*),\n  which is held by "(.*)"')
    return {frozenset(edge.findall(section)) for section in text.split("Found one Java-level deadlock:")[1:]}


def named(threads: Any, name: str) -> Any:
    (thread,) = [each for each in threads if (each["name"] if isinstance(each, dict) else each.name) == name]
    return thread
