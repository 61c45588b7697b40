"""Every kind of value prints as its own methods say that it should, on each JDK."""

import pytest

from support.cli import check_schema, run_json
from support.jdks import IN_BETWEEN, MAIN, jdk, newer, newest
from support.jvm import run_program
from support.values import expected_values, printed_values

SMALL = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
THOROUGH = [(name, SMALL) for name in IN_BETWEEN] + [
    ("25", ["-XX:+UseZGC"]),
    ("25", ["-XX:+UseCompactObjectHeaders"]),
    ("17", ["-XX:-CompactStrings", "-XX:-UseCompressedOops"]),
]


@pytest.mark.parametrize(
    "name, flags",
    [(name, SMALL) for name in MAIN] + [pytest.param(*row, marks=pytest.mark.thorough) for row in THOROUGH]
    + newer(SMALL) + newest([*SMALL, "--enable-preview"]),
)
def test_values_print_as_their_methods_say(folder, name, flags):
    with run_program(jdk(name), folder, "Values", flags) as jvm:
        jvm.ask("gc")
        document = run_json("print", jvm.pid, "Values.all", "--limit", 2000, "--depth", 5)
    check_schema(document)
    expected, printed = expected_values(folder), printed_values(document["result"]["text"])
    assert len(expected) > 140
    assert {key: (printed.get(key), text) for key, text in expected.items() if printed.get(key) != text} == {}
