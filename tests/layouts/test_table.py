"""The table of what differs between releases, held against every JDK."""

import functools
import re
import subprocess
from collections import defaultdict

import pytest

from support.jdks import BUILD, EVERY_JDK, ROOT, jdk
from support.jvm import PROGRAMS, Jvm

(ROWS,) = {path.parent for path in (ROOT / "src/hotspot").rglob("entries.def")}
TABLE = "".join(path.read_text() for path in ROWS.glob("*.def"))
# No JDK under test is one of 12 to 14.
NAMES_OF_OTHER_RELEASES = {"ClassLoaderData::_is_unsafe_anonymous"}


@functools.cache
def resolve(name):
    """Each row's kind, expectation, choice among its names (-1 for none), and names."""
    classes = sorted(set(re.findall(r'JAVA_FIELD\("([^"]+)"', TABLE)))
    folder = BUILD / "test-runs" / "layouts"
    folder.mkdir(parents=True, exist_ok=True)
    program = jdk("8").compile(PROGRAMS / "Loads.java")
    with Jvm(jdk(name), folder, ["-Xint", "-Xmx16m", "-cp", str(program), "Loads", *classes]) as jvm:
        text = subprocess.run([BUILD / "tests/layouts/resolve", str(jvm.pid)], check=True, stdout=subprocess.PIPE,
                              text=True, timeout=60).stdout
    return [(kind, expected, int(choice), names)
            for kind, expected, choice, names in (line.split("\t") for line in text.splitlines())]


@pytest.mark.parametrize("release", EVERY_JDK)
def test_each_row_is_there_exactly_where_it_is_expected(release):
    rows = resolve(release)
    assert len(rows) == len(re.findall(r"^(ENTRY|FLAG|JAVA_FIELD)\(", TABLE, re.MULTILINE))
    assert [names for _, expected, choice, names in rows if expected == "present" and choice < 0] == []
    assert [names for _, expected, choice, names in rows if expected == "absent" and choice >= 0] == []


def test_each_name_is_needed_by_some_jdk():
    taken = defaultdict(set)
    for release in EVERY_JDK:
        for _, _, choice, names in resolve(release):
            taken[names].add(choice)
    spare = {name for names in taken for choice, name in enumerate(names.split("|")) if choice not in taken[names]}
    assert spare == NAMES_OF_OTHER_RELEASES


def test_each_row_has_a_reader():
    code = "".join(path.read_text() for path in (ROOT / "src").rglob("*.[ch]") if "agent" not in path.parts)
    words = set(re.findall(r"\w+", code + " ".join(re.findall(r"WITH\(\w+", TABLE))))
    assert [name for name in re.findall(r"^(?:ENTRY|FLAG)\((\w+)", TABLE, re.MULTILINE) if name not in words] == []
    assert [name for name in re.findall(r"^CAPABILITY\((\w+)", TABLE, re.MULTILINE) if f"has.{name}" not in code] == []
    fields = re.findall(r'^JAVA_FIELD\("([^"]+)", "([^"]+)"', TABLE, re.MULTILINE)
    assert [name for holder, name in fields if f'"{name}"' not in code and f'{holder}.{name}"' not in code] == []


def test_no_reader_tests_a_release():
    """But for the refusal of what is older than 8."""
    texts = [path.read_text() for path in (ROOT / "src").rglob("*.[ch]")]
    tests = [test for text in texts if "hotspot/" in text
             for test in re.findall(r"(?<=[>.])release *(?:[<>]=?|[=!]=) *[0-9A-Z]\w*", text)]
    assert tests == ["release < 8"]
