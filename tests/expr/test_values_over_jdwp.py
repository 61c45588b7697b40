"""Printing in passes over JDWP gives what the values' own methods say. tests/print has the same check for each JDK."""

import json

import pytest

from support.agent import launcher
from support.cli import run
from support.jdks import MAIN, jdk, newer
from support.jvm import compile_program
from support.values import comparable, expected_values

MOST_PRINTED = 100


@pytest.mark.parametrize("name", [
    *(pytest.param(each, marks=[pytest.mark.thorough] * (each != "17")) for each in MAIN), *newer(usual="27")])
def test_values_print_as_their_methods_say(folder, name):
    java = jdk(name)
    command = [*launcher(java), "-XX:TieredStopAtLevel=1", "-cp", compile_program(java, "Values")]
    script = ["break Values.ready", "continue"]
    script += [f"print {index} < all.length ? all[{index}] : null" for index in range(600)]
    output = run("debug", "--json", "--", *command, "Values", input="\n".join(script), cwd=folder).stdout
    texts = [line["value"] for line in map(json.loads, output.splitlines()) if line["kind"] == "value"]
    printed = {key[3:-1]: comparable(key[3:-1], text) for key, text in zip(texts[::2], texts[1::2]) if key != "null"}
    expected = expected_values(folder)
    expected["uncounted"] = expected["uncounted"].replace("size 300", "size 101 or more")
    for key in ("large", "reversed", "long chain", "uncounted"):
        expected[key] = ", ".join(expected[key].split(", ")[:MOST_PRINTED]) + ", ..." + expected[key][-1]
    assert {key: (printed.get(key), text) for key, text in expected.items() if printed.get(key) != text} == {}
