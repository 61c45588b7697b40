"""One evidence that stays open for many readings: it takes no more memory, and never shows what is no longer so."""

import json
import os
import subprocess
import zipfile
from contextlib import contextmanager

import pytest

from support import cli
from support.agent import sanitizer_settings
from support.jdks import BUILD, jdk, newer
from support.jvm import run_program
from support.processes import spawn

READER = BUILD / "tests/readings/reader"
SLACK = 256 << 10  # A few of an arena's blocks. Even 32 bytes left by each of 10,000 readings are more.
THOROUGH = pytest.mark.thorough


class Reader:
    def __init__(self, process):
        self.process = process
        self.bytes_in_use = 0

    def read(self, kind, count=1):
        self.process.stdin.write(f"{kind} {count}\n")
        self.process.stdin.flush()
        text = ""
        while not (line := self.process.stdout.readline()).startswith("END "):
            assert line, "the reader has ended"
            text += line
        self.bytes_in_use = int(line.split()[1])
        return text

    def descriptors(self):
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))


@contextmanager
def reader_of(jvm):
    # With the last, what has been freed does not read as it did.
    environment = {**os.environ, "JLOUPE_LOG": "", "MALLOC_PERTURB_": "165"}
    process = spawn([READER, str(jvm.pid)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
    try:
        yield Reader(process)
    finally:
        process.kill()
        process.wait()


def run_changing(name, folder, collector="Serial"):
    with zipfile.ZipFile(folder / "agent.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: Changing\nCan-Redefine-Classes: true\n")
    flags = [f"-XX:+Use{collector}GC", "-Xbatch", "-XX:-TieredCompilation", "-XX:CompileThreshold=1000"]
    flags += ["-javaagent:agent.jar", "-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,Changing::*"]
    return run_program(jdk(name), folder, "Changing", flags)


def tell(jvm, *commands):
    for command in commands:
        assert jvm.ask(command) == "DONE"


def thread_named(document, name):
    return next((thread for thread in document["threads"] if thread["name"] == name), None)


@pytest.mark.parametrize("count", [1000, pytest.param(10_000, marks=[THOROUGH, pytest.mark.timeout(500)])])
@pytest.mark.applies(when=not sanitizer_settings())  # It repeats what the others run under the sanitizers.
def test_memory_does_not_grow(count, folder):
    with run_changing("21", folder) as jvm, reader_of(jvm) as reader:
        tell(jvm, "load A", "enter 20000")
        # Last, as the roots are read from a copy, which then takes the place of the process.
        others = ["mixed", "observation", "settings", "classes", "fields", "survey", "roots"]
        for kind, times in [("threads", count)] + [(kind, count // 50) for kind in others]:
            reader.read(kind, 3)
            before, descriptors = reader.bytes_in_use, reader.descriptors()
            reader.read(kind, times)
            assert reader.bytes_in_use - before < (SLACK if count > 1000 else SLACK // 2), kind
            assert reader.descriptors() == descriptors, kind


def test_stale_classes_do_not_pile_up(folder):
    with run_changing("21", folder) as jvm, reader_of(jvm) as reader:
        use = []
        for turn in range(40):
            tell(jvm, "crowd " + "AB"[turn % 2])
            reader.read("fields")
            use.append(reader.bytes_in_use)
        assert max(use[20:]) < max(use[:20]) + SLACK


@pytest.mark.parametrize(
    "name, collector",
    [("8", "Serial"), ("25", "G1"), *newer("G1")]
    + [pytest.param(*row, marks=THOROUGH) for row in [("11", "G1"), ("17", "Parallel"), ("21", "Z")]],
)
def test_each_reading_is_that_of_a_fresh_jloupe(name, collector, folder):
    with run_changing(name, folder, collector) as jvm, reader_of(jvm) as reader:
        tell(jvm, "load A", "enter 0")
        first = json.loads(reader.read("threads"))
        stacks, fields_by_address = [], {}

        def compare(*commands):
            tell(jvm, *commands)
            jvm.stop()
            guest = thread_named(json.loads(reader.read("threads")), "guest")
            assert guest == thread_named(cli.run_json("stack", jvm.pid, status=(0, 3)), "guest"), commands
            classes = reader.read("fields")
            with reader_of(jvm) as fresh:
                assert classes == fresh.read("fields"), commands
            jvm.resume()
            stacks.append(json.dumps(guest["frames"]))
            for address, _, _, field in (line.split() for line in classes.splitlines() if " GuestA " in line):
                fields_by_address.setdefault(address, set()).add(field)

        compare()
        compare("enter 20000")
        compare("redefine C")
        compare("enter 0")
        compare("enter 20000")
        for letter in "BCAB":
            compare("unload", f"load {letter}", "enter 0")
            compare("enter 20000")
        assert len(set(stacks)) >= 6 and any("inlined" in stack for stack in stacks)
        if collector == "Serial":
            assert any(len(fields) > 1 for fields in fields_by_address.values()), "no class took another's address"

        # The first dump has outlived its classes, all later readings and the evidence.
        assert json.loads(reader.process.communicate()[0])["threads"] == first["threads"]
        assert reader.process.returncode == 0


def test_a_library_that_is_loaded_later(folder):
    with run_changing("8", folder) as jvm, reader_of(jvm) as reader:
        assert "libnio" not in reader.read("mixed")
        tell(jvm, "pipe")
        while "libnio" not in json.dumps(fresh := thread_named(cli.run_json("stack", "--mixed", jvm.pid), "piped")) or (
            "read" not in json.dumps(fresh["frames"][:3]) or "libc" not in json.dumps(fresh["frames"][0])
        ):
            pass
        assert thread_named(json.loads(reader.read("mixed")), "piped")["frames"] == fresh["frames"]
