"""Descriptors at their limit, a CPU quota, and the notes in which a capture keeps such facts."""

import mmap
import os
import re
import struct

import pytest

from support import cli, elf_cores
from support.cgroups import Cgroup
from support.jdks import newest
from support.outside import run_scenes
from support.troubles import check_of, kinds, why

FACT_NOTE = 0x4A4C0004
LIMITED = ("prlimit", "--nofile=400:400")
LEAKS = {"leakedFiles": "/settings.txt", "leakedListings": "are /", "leakedSelectors": "those of selectors",
         "leakedSockets": "that the peer has closed (CLOSE_WAIT)"}


def facts_of(capture):
    with open(capture, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        return dict(data[body:end].decode().split("\0")
                    for kind, _, body, end in elf_cores.notes(data) if kind == FACT_NOTE)


@pytest.mark.parametrize("scene", LEAKS)
@pytest.mark.parametrize("name", ["21", pytest.param("8", marks=pytest.mark.thorough), *newest()])
def test_leaked_descriptors_have_a_kind_and_a_holder(name, scene, folder):
    with run_scenes(name, folder, "Silences", scene, launcher=LIMITED) as jvm:
        cli.run("capture", jvm.pid, "-o", folder / "capture.core")
        for target in (jvm.pid, folder / "capture.core"):
            (finding,) = why(target)["findings"]
            count = re.match(r"Descriptors are at their limit: (\d+) of 400 are open", finding["title"])
            # The JVM opens a file of its cgroup now and then.
            assert count and abs(int(count[1]) - len(os.listdir(f"/proc/{jvm.pid}/fd"))) <= 1
            assert LEAKS[scene] in finding["title"] and finding["title"].endswith("held by Silences.LEAKED")


@pytest.mark.parametrize("scenes, expected", [("busy", ["cpu_throttling"]), ("", [])])
def test_a_cpu_quota(scenes, expected, folder):
    with Cgroup("cpu") as group, run_scenes("17", folder, "Silences", scenes, launcher=group.launcher) as jvm:
        assert check_of(why(jvm.pid), "cpu_throttling")["result"] != "found"
        group.limit_cpu(3000)
        while scenes and "nr_throttled 0" in group.read("cpu.stat"):
            pass
        document = why(jvm.pid, "--wait", 1000)
        assert kinds(document) == expected
        for finding in document["findings"]:
            assert "quota of 0.03 CPUs" in finding["title"]
            assert int(re.search(r'(\d+)% went to "cruncher"', finding["explanation"])[1]) > 50


def test_a_capture_keeps_the_limits_and_opens_whole_without_them(folder):
    capture = folder / "capture.core"
    with Cgroup("memory") as memory, Cgroup("pids") as tasks:
        memory.limit_memory(1 << 30)
        tasks.write("pids.max", 321)
        launcher = (*memory.launcher, *tasks.launcher, *LIMITED)
        with run_scenes("17", folder, "Silences", "longTimeout", launcher=launcher) as jvm:
            cli.run("capture", jvm.pid, "-o", capture)
            facts = facts_of(capture)
            limits = {name: int(value) for name, value in map(str.split, facts["limits"].splitlines())}
            assert (limits["memory_limit"], limits["task_limit"], limits["descriptor_limit"]) == (1 << 30, 321, 400)
            assert limits["memory_used"] == pytest.approx(memory.memory_held(), abs=24 << 20)
            assert limits["tasks"] == pytest.approx(int(tasks.read("pids.current")), abs=2)
            assert f"remote=127.0.0.1:{(folder / 'longTimeout').read_text()}\t" in facts["surroundings"]
    stacks = cli.run("stack", capture).stdout
    assert check_of(why(capture), "descriptors")["result"] == "clear"

    # To a reader, a note of an unknown type is what these are to one of format 1.
    with open(capture, "r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        for kind, header, _, _ in elf_cores.notes(data):
            if kind == FACT_NOTE:
                struct.pack_into("<I", data, header + 8, FACT_NOTE + 0x1000)
    assert cli.run("stack", capture).stdout == stacks
    assert check_of(why(capture), "descriptors")["result"] == "not_checked"
