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
from support.scarcity import run_under, with_mounts
from support.troubles import check_of, kinds, why

FACT_NOTE = 0x4A4C0004
LIMITED = ("prlimit", "--nofile=400:400")
LEAKS = {"leakedFiles": "/settings.txt", "leakedListings": "are /", "leakedSelectors": "those of selectors",
         "leakedSockets": "that the peer has closed (CLOSE_WAIT)"}


def facts_of(capture):
    with open(capture, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        return dict(data[body:end].decode().split("\0")
                    for kind, _, body, end in elf_cores.notes(data) if kind == FACT_NOTE)


def limits_of(capture):
    return {name: int(value) for name, value in map(str.split, facts_of(capture)["limits"].splitlines())}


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
            limits = limits_of(capture)
            assert (limits["memory_limit"], limits["task_limit"], limits["descriptor_limit"]) == (1 << 30, 321, 400)
            assert limits["memory_used"] == pytest.approx(memory.memory_held(), abs=24 << 20)
            assert limits["tasks"] == pytest.approx(int(tasks.read("pids.current")), abs=2)
            assert f"remote=127.0.0.1:{(folder / 'longTimeout').read_text()}\t" in facts_of(capture)["surroundings"]
    stacks = cli.run("stack", capture).stdout
    assert check_of(why(capture), "descriptors")["result"] == "clear"

    # To a reader, a note of an unknown type is what these are to one of format 1.
    with open(capture, "r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        for kind, header, _, _ in elf_cores.notes(data):
            if kind == FACT_NOTE:
                struct.pack_into("<I", data, header + 8, FACT_NOTE + 0x1000)
    assert cli.run("stack", capture).stdout == stacks
    assert check_of(why(capture), "descriptors")["result"] == "not_checked"


def test_the_tightest_limits_of_cgroup_version_2(folder):
    """A machine has one version or the other, so these files stand in."""
    files = {"pod/cpu.max": "50000 100000", "pod/cpu.stat": "nr_periods 900\nnr_throttled 800\nthrottled_usec 77",
             "pod/memory.max": "4096000", "pod/memory.current": "3000000", "pod/memory.stat": "inactive_file 1000000",
             "pod/app/cpu.max": "200000 100000", "pod/app/memory.max": "max", "pod/app/memory.events": "oom_kill 2",
             "pod/app/pids.max": "64", "pod/app/pids.current": "60", "pod/app/pids.events": "max 5"}
    (folder / "groups/pod/app").mkdir(parents=True)
    for name, text in files.items():
        (folder / "groups" / name).write_text(text + "\n")
    (folder / "mountinfo").write_text(f"30 20 0:26 / {folder}/groups rw - cgroup2 cgroup2 rw\n")
    (folder / "cgroup").write_text("0::/pod/app\n")
    with run_scenes("17", folder, "Silences", "") as jvm:
        launcher = with_mounts(f"cd '{folder}'; mount --bind cgroup /proc/{jvm.pid}/cgroup; "
                               "mount --bind mountinfo /proc/$$/mountinfo")
        run_under(launcher, "capture", jvm.pid, "-o", "capture.core")
    assert limits_of(folder / "capture.core").items() >= {
        "cpu_quota_us": 50000, "cpu_period_us": 100000, "cpu_throttled_us": 77, "memory_limit": 4096000,
        "memory_used": 2000000, "memory_charged": 3000000, "memory_kills": 2, "task_limit": 64, "tasks": 60,
        "task_refusals": 5}.items()
    titles = {finding["kind"]: finding["title"] for finding in why(folder / "capture.core")["findings"]}
    assert "quota of 0.5 CPUs throttles the JVM, in 800 of 900 periods" in titles.pop("cpu_throttling")
    assert list(titles) == ["thread_leak"]  # For the limit on tasks.
