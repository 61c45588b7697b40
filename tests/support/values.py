"""Comparing how the values of tests/programs/Values.java print with what the program expects."""

import re
from pathlib import Path


def comparable(name: str, text: str) -> object:
    text = re.sub(r"(?<=[@#])(0x[0-9a-f]+|\d+)", "", text)
    return sorted(re.split(r", |[][{}]", text)) if name.startswith("unordered") else text


def expected_values(folder: Path) -> dict[str, object]:
    rows = (line.split("\t") for line in (folder / "expected.txt").read_text("utf-8").splitlines())
    return {name: comparable(name, text) for name, text in rows}


def printed_values(text: str) -> dict[str, object]:
    """From the array Values.all, printed on one line."""
    parts = re.split(r'(?:, )?"@@([^"]*)", ', text.removesuffix("}"))[1:]
    return {name: comparable(name, value) for name, value in zip(parts[::2], parts[1::2])}
