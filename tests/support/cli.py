"""Running the jloupe under test."""

import json
import re
import subprocess
from typing import Any

from support.jdks import BUILD, ROOT

JLOUPE = str(BUILD / "jloupe")


def run(*arguments: object, status: int | tuple[int, ...] = 0, **options: Any) -> "subprocess.CompletedProcess[str]":
    result = subprocess.run(
        [JLOUPE, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=120, **options
    )
    assert result.returncode in (status if isinstance(status, tuple) else (status,)), (result.returncode, result.stderr)
    assert "Sanitizer" not in result.stderr and "runtime error" not in result.stderr, result.stderr
    return result


def run_json(command: str, *arguments: object, status: int | tuple[int, ...] = 0) -> Any:
    result = run(command, "--json", *arguments, status=status)
    document = json.loads(result.stdout)
    assert document["complete"] == (result.returncode == 0)
    return document


def commands() -> list[str]:
    return re.findall(r"^  (\w+) ", run("--help").stdout, re.MULTILINE)


def options_of(command: str) -> list[str]:
    """The long spellings."""
    return re.findall(r"^  (?:-\w, )?(--[\w-]+) ", run(command, "--help").stdout.split("Examples:")[0], re.MULTILINE)


def check_schema(document: Any) -> None:
    import jsonschema  # type: ignore

    name = document["schema"].removeprefix("jloupe.")
    jsonschema.validate(document, json.loads((ROOT / f"docs/schemas/{name}.json").read_text()))
