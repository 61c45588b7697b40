"""A JVM that lacks something, or is laid out in another way. The tests make it so by changing its tables in memory."""

import contextlib
import os
import re
import struct
import subprocess
from pathlib import Path

import pytest

from support import cli
from support.jdks import ROOT, jdk
from support.jvm import run_program

FIELD_ROW_BYTES, FIELD_NAME, FIELD_OFFSET, FIELD_ADDRESS = 48, 8, 32, 40


class Tables:
    """The JVM itself never reads them."""

    def __init__(self, jvm):
        self.pid = jvm.pid
        self.folder = jvm.folder
        self.memory = os.open(f"/proc/{jvm.pid}/mem", os.O_RDWR)
        self.mappings = [line.split() for line in Path(f"/proc/{jvm.pid}/maps").read_text().splitlines()]
        library = next(each for each in self.mappings if each[-1].endswith("/libjvm.so"))
        symbols = subprocess.run(["nm", "-D", library[-1]], check=True, capture_output=True, text=True).stdout
        offset = int(re.search(r"(\w+) . gHotSpotVMStructs\b", symbols)[1], 16)
        row = self.word(int(library[0].split("-")[0], 16) + offset)
        self.fields = {}
        while self.word(row):
            self.fields[f"{self.text(row)}::{self.text(row + FIELD_NAME)}"] = row
            row += FIELD_ROW_BYTES

    def word(self, address):
        return struct.unpack("Q", os.pread(self.memory, 8, address))[0]

    def text(self, pointer):
        return os.pread(self.memory, 200, self.word(pointer)).split(b"\0")[0].decode()

    @contextlib.contextmanager
    def changed(self, address, new):
        old = os.pread(self.memory, len(new), address)
        os.pwrite(self.memory, new, address)
        try:
            yield
        finally:
            os.pwrite(self.memory, old, address)

    def moved(self, address, distance):
        return self.changed(address, struct.pack("Q", self.word(address) + distance))

    def without_entry(self, name):
        return self.moved(self.fields[name] + FIELD_NAME, 1)

    def without_flag(self, name):
        first = self.word(self.word(self.fields["JVMFlag::flags"] + FIELD_ADDRESS))
        pointer = first + self.word(self.fields["JVMFlag::_name"] + FIELD_OFFSET)
        while self.text(pointer) != name:
            pointer += 24
        return self.moved(pointer, 1)

    def without_symbol(self, name):
        """One of the archive of shared classes. Its length comes before its text."""
        for mapping in (each for each in self.mappings if each[-1].endswith(".jsa")):
            start, end = (int(bound, 16) for bound in mapping[0].split("-"))
            place = os.pread(self.memory, end - start, start).find(struct.pack("H", len(name)) + name.encode())
            if place >= 0:
                return self.changed(start + place + 2, b"_")
        raise LookupError(name)

    def as_release(self, release):
        variable = self.word(self.fields["Abstract_VM_Version::_vm_major_version"] + FIELD_ADDRESS)
        return self.changed(variable, struct.pack("i", release))


def open_tables(name, folder):
    with run_program(jdk(name), folder, "Zoo", ["-XX:+UseG1GC"]) as jvm:
        tables = Tables(jvm)
        yield tables
        os.close(tables.memory)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    yield from open_tables("25", tmp_path_factory.mktemp("gaps"))


@pytest.fixture(scope="module")
def newest_tables(tmp_path_factory):
    yield from open_tables("28", tmp_path_factory.mktemp("future"))


def commands(tables):
    pid, out = tables.pid, tables.folder / "out"
    return {"stack": ["stack", "--locals", pid], "why": ["why", "--wait", "0", pid], "info": ["info", pid],
            "histo": ["histo", pid], "retained": ["retained", pid], "path": ["path", pid, "Zoo"],
            "dump": ["dump", "--force", "-o", out, pid], "report": ["report", "--force", "-o", out, pid],
            "classes": ["classes", pid], "print": ["print", pid, "java.lang.System.lineSeparator"],
            "serve": ["serve", "--address", "127.0.0.1:0", pid]}


def assert_refused(tables, command, lacking):
    result = cli.run(*commands(tables)[command], status=1)
    assert result.stdout == "" and not (tables.folder / "out").exists()
    assert result.stderr.count("\n") == 1, (command, result.stderr)
    assert re.search(rf"the JVM in .* lacks {re.escape(lacking)}\b.*; use a newer jloupe", result.stderr)


def test_what_all_commands_need_is_checked_on_opening(tables):
    with tables.without_entry("Klass::_super"):
        for command in commands(tables):
            assert_refused(tables, command, "the table entry Klass::_super")


@pytest.mark.parametrize("entry, failing, working", [
    ("JavaThread::_anchor", "stack why retained path dump report serve", "info classes"),
    ("GrowableArrayBase::_len", "stack retained", ""),
    ("JavaThread::_vthread", "stack why", "info"),
    ("G1HeapRegion::_top", "histo retained path dump info report", "stack"),
    ("InstanceKlass::_init_state", "classes print info", ""),
])
def test_a_missing_entry_fails_the_commands_that_read_it(tables, entry, failing, working):
    with tables.without_entry(entry):
        for command in failing.split():
            assert_refused(tables, command, f"the table entry {entry}")
        for command in working.split():
            assert cli.run(*commands(tables)[command]).stdout


def test_a_missing_flag_is_not_read_as_off(tables):
    with tables.without_flag("UseCompressedClassPointers"):
        assert_refused(tables, "histo", "the flag UseCompressedClassPointers")
    with tables.without_flag("UseCompiler"):
        assert_refused(tables, "stack", "the flag UseCompiler")


def test_a_missing_java_field_is_not_read_as_null(tables):
    with tables.without_symbol("parkBlocker"):
        assert_refused(tables, "why", "the field java.lang.Thread.parkBlocker")


def test_the_counters_are_a_side_part(tables):
    with tables.without_entry("PerfDataEntry::data_offset"):
        info = cli.run_json("info", tables.pid, status=3)
    assert info["flags"] and not info["counters"]
    assert "lacks the table entry PerfDataEntry::data_offset" in " ".join(info["warnings"])


def test_a_future_release_is_read_if_its_layout_holds(newest_tables):
    with newest_tables.as_release(99):
        result = cli.run("stack", newest_tables.pid)
    assert "JDK 99 with G1 on x86-64 is unverified" in result.stderr
    assert "Found one Java-level deadlock" in result.stdout


@pytest.mark.parametrize("entry, distance, problem", [
    ("Symbol::_body", 1, "the name of java.lang.Object"),
    ("ConstMethod::_name_index", 2, "the method Object.equals"),
    ("ConstMethod::_code_size", 2, "the line numbers of Object.equals"),
    ("Klass::_java_mirror", 8, "the Class object of java.lang.Object"),
    ("JavaThread::_threadObj", 24, "the class of the first thread"),
])
def test_a_future_release_is_refused_if_it_does_not(newest_tables, entry, distance, problem):
    with newest_tables.as_release(99), newest_tables.moved(newest_tables.fields[entry] + FIELD_OFFSET, distance):
        result = cli.run("stack", newest_tables.pid, status=1)
    assert result.stdout == "" and f"JDK 99, whose layout jloupe does not understand: {problem}" in result.stderr


@pytest.mark.thorough
@pytest.mark.parametrize("command", "stack why info histo retained path dump report classes print".split())
def test_no_command_answers_with_a_gap(tables, command):
    table = "".join(path.read_text() for path in (ROOT / "src/hotspot").rglob("*.def"))
    failures = 0
    for entry in (name for name in tables.fields if re.search(rf'["|]{re.escape(name)}["|]', table)):
        with tables.without_entry(entry):
            result = cli.run(*commands(tables)[command], *["--no-heap"] * (command == "report"), status=(0, 1, 3))
        (tables.folder / "out").unlink(missing_ok=True)
        assert "what depends on it" not in result.stderr, entry
        # Before the release is known, what is named may be the entry that an older one has in its place.
        named = "JDK_Version::" if entry.endswith("_security_version") else entry
        assert result.returncode != 1 or (named in result.stderr and not result.stdout), entry
        failures += result.returncode == 1
    assert failures > 40
