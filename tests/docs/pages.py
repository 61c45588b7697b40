"""The manual's pages, their blocks of code, and whether a command printed what a page shows."""

import re
from pathlib import Path

from support.jdks import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
OWN_SOURCES = "|".join(path.stem for path in (ROOT / "demo").glob("*.java"))
# What differs from run to run, and what may stand in its place. Any other number, such as a count or a line of the
# program's own, must be the one shown.
VARYING = [
    (rf"\b(?!(?:{OWN_SOURCES})\.java)(\w+\.java:)\d+", r"{}\d+"),
    (r"\.\.\.", r".*"),
    (r"\s+", r"\s+"),
    (r"0x[0-9a-f]+", r"0x[0-9a-f]+"),
    (r"\b[\d.]+ (?:[KMG]i)?B\b", r"[\d.]+\s+(?:[KMG]i)?B"),
    (r"\d\d:\d\d:\d\d", r"\d\d:\d\d:\d\d"),
    (r"\d+\.\d+|\d+(?=%| ms\b)", r"[\d.]+"),
    (r"\b42\d\d\b|(?<=#)\d+|(?<=http-)\d+", r"\d+"),
]


def blocks(page: Path) -> list[tuple[str, str]]:
    """Each has its language and its text."""
    return FENCE.findall(page.read_text())


def prose(page: Path) -> str:
    return FENCE.sub("", page.read_text())


def runs(console: str) -> list[tuple[str, str]]:
    """Each command after a prompt, with the output that is shown for it."""
    return [(command, shown) for command, _, shown in
            (part.partition("\n") for part in re.split(r"^\$ ", console, flags=re.MULTILINE)[1:])]


def pattern_of(line: str) -> str:
    pattern = ""
    at = 0
    while at < len(line):
        for shown, allowed in VARYING:
            if match := re.compile(shown).match(line, at):
                pattern += allowed.format(*map(re.escape, match.groups()))
                at = match.end()
                break
        else:
            pattern += re.escape(line[at])
            at += 1
    return pattern


def first_difference(shown: str, printed: str) -> str | None:
    """The first shown line that was not printed in its place. A line of `...` stands for any lines.

    A space also matches the end of a line, since longer numbers move the places at which a paragraph is wrapped.
    """
    pattern = r"\s*"
    for line in filter(None, map(str.strip, shown.splitlines())):
        pattern += r"(?:.*\n)*?\s*" if line == "..." else pattern_of(line) + r"\s+"
        if not re.match(pattern, printed + "\n"):
            return line
    return None if re.fullmatch(pattern, printed + "\n") else "(the end)"
