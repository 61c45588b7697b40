"""Captures where pages are hard to get. They hold the right bytes, or say that they lack them."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import cli
from support.heaps import parse_histogram
from support.jdks import BUILD, jdk
from support.jvm import run_program

MIDDLE = "Evicted.SEVENS[500000]"
# Takes away what lets root open /proc/PID/map_files, as a container does.
UNPRIVILEGED = ["setpriv", "--bounding-set=-sys_admin,-checkpoint_restore"] if os.geteuid() == 0 else []


def run(*arguments, status=0, kernel="", **settings):
    """jloupe without privilege, on the kernel that odd_kernel.c makes of this one."""
    environment = {**os.environ, **settings, "ODD_KERNEL": kernel,
                   "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}
    preload = f"LD_PRELOAD={BUILD / 'test-libraries/libodd_kernel.so'}"
    result = subprocess.run([*UNPRIVILEGED, "env", preload, cli.JLOUPE, *map(str, arguments)], env=environment,
                            capture_output=True, text=True, timeout=120)
    assert result.returncode == status, result.stderr
    return result


def links(text):
    return [count for name, count, _ in parse_histogram(text) if name == "Evicted$Link"]


def check_values(core):
    assert cli.run("print", core, MIDDLE).stdout.split()[-1] == "7"
    assert links(cli.run("histo", "--live", core).stdout) == links(cli.run("histo", core).stdout) == [100000]
    assert "Evicted.main" in cli.run("stack", core).stdout


def kilobytes(pid, name):
    return int(re.search(rf"{name}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def start_of_mapping(pid, part):
    lines = Path(f"/proc/{pid}/maps").read_text().splitlines()
    return int(next(line for line in lines if part in line).partition("-")[0], 16)


def read_in_gdb(core, address):
    result = subprocess.run(["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-c", core, "-ex",
                             f"x/ub {address}"], capture_output=True, text=True, timeout=120)
    return "missing" if "Cannot access memory" in result.stderr else result.stdout.split()[-1]


@pytest.fixture
def in_memory():
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
        yield Path(name)


@pytest.fixture(scope="module")
def plain_jvm(tmp_path_factory):
    home = tmp_path_factory.mktemp("jvm")
    shutil.copy(BUILD / "test-libraries/libevict.so", home)
    flags = ["-XX:+UseSerialGC", "-Xmx48m", f"-Djava.library.path={home}"]
    with run_program(jdk("17"), home, "Evicted", flags) as jvm:
        yield jvm


@pytest.mark.parametrize("kernel", ["old-pagemap", "old-pagemap swapped", "patchy-pagemap", "short-reads",
                                    "blank-pagemap", "no-pagemap", "blank-pagemap no-smaps"])
def test_a_page_map_that_cannot_be_trusted_loses_nothing(plain_jvm, folder, kernel):
    before = kilobytes(plain_jvm.pid, "RssAnon")
    assert not run("capture", plain_jvm.pid, "-o", folder / "core", kernel=kernel).stderr
    check_values(folder / "core")
    assert links(run("histo", "--live", plain_jvm.pid, kernel=kernel).stdout) == [100000]
    assert kilobytes(plain_jvm.pid, "RssAnon") < before + 1024


def test_a_page_that_cannot_be_read_is_missing_and_not_zero(plain_jvm, folder):
    core = folder / "core"
    array = int(cli.run_json("print", plain_jvm.pid, "Evicted.SEVENS")["result"]["address"], 16)
    page = (array + 16 + 8 * 500000) & -os.sysconf("SC_PAGESIZE")
    lack = f"lacks {os.sysconf('SC_PAGESIZE')} bytes"
    assert lack in run("capture", plain_jvm.pid, "-o", core, status=3, BAD_PAGE=str(page)).stderr
    missing = cli.run("print", core, MIDDLE, status=1)
    assert lack in missing.stderr and "cannot be read" in missing.stderr and not missing.stdout
    assert cli.run("print", core, "Evicted.SEVENS[400000]", status=3).stdout.split()[-1] == "7"
    assert links(cli.run("histo", core, status=3).stdout) == [100000]
    assert (read_in_gdb(core, page), read_in_gdb(core, page - 8)) == ("missing", "7")
    assert lack in run("dump", plain_jvm.pid, "-o", folder / "dump", status=3, BAD_PAGE=str(page)).stderr


def test_a_file_that_no_longer_holds_what_was_mapped_is_not_trusted(plain_jvm, folder):
    library = start_of_mapping(plain_jvm.pid, "libevict.so")
    assert not run("capture", plain_jvm.pid, "-o", folder / "before", kernel="copied-up").stderr
    assert read_in_gdb(folder / "before", library + 1) == str(ord("E"))
    assert "lacks" in run("capture", plain_jvm.pid, "-o", folder / "during", status=3, kernel="rewritten").stderr


def test_a_disk_that_fills_up_in_the_pause_leaves_no_file(plain_jvm, folder):
    assert "no room" in run("capture", plain_jvm.pid, "-o", folder / "core", status=1, kernel="full-disk").stderr
    assert not list(folder.iterdir()) and plain_jvm.ask("nothing") == "DONE"


@pytest.mark.parametrize("kernel", ["killed-early", "killed-late"])
def test_a_jvm_that_is_killed_in_the_pause_leaves_no_file(folder, kernel):
    with run_program(jdk("17"), folder, "Evicted", ["-XX:+UseSerialGC"]) as jvm:
        result = run("capture", jvm.pid, "-o", folder / "core", status=1, kernel=kernel)
    assert re.search("ended|exited|killed", result.stderr) and not (folder / "core").exists()


@pytest.mark.parametrize("name, flags, place", [
    ("17", "-XX:+UseG1GC", "disk"), ("25", "-XX:+UseParallelGC", "memory"), ("21", "-XX:+UseShenandoahGC", "memory"),
    *[pytest.param(*row, marks=pytest.mark.thorough) for row in [
        ("11", "-XX:+UseG1GC", "memory"), ("11", "-XX:+UseConcMarkSweepGC", "disk"), ("21", "-XX:+UseSerialGC", "disk"),
        ("25", "-XX:+UseG1GC", "disk"), ("17", "-XX:+UseShenandoahGC", "disk"), ("25", "-XX:+UseShenandoahGC", "disk"),
        ("17", "-XX:+UseZGC", "memory"), ("25", "-XX:+UseZGC", "memory")]]])
def test_evicted_pages_of_a_shared_heap_are_fetched(folder, in_memory, name, flags, place):
    heap_at = f"-XX:AllocateHeapAt={folder if place == 'disk' else in_memory}"
    with run_program(jdk(name), folder, "Evicted", [flags, heap_at]) as jvm:
        assert not run("capture", jvm.pid, "-o", folder / "core").stderr
        assert links(run("histo", "--live", jvm.pid).stdout) == [100000]
        # The free part of the heap of 128 MiB has not been read.
        assert kilobytes(jvm.pid, "RssShmem") < 48 * 1024
    check_values(folder / "core")


@pytest.mark.parametrize("name", ["17", pytest.param("11", marks=pytest.mark.thorough), "25"])
def test_the_heap_of_zgc_is_fetched_if_its_descriptor_cannot_be_had(folder, name):
    with run_program(jdk(name), folder, "Evicted", ["-XX:+UseZGC"]) as jvm:
        assert not run("capture", jvm.pid, "-o", folder / "core", kernel="no-descriptors").stderr
    check_values(folder / "core")


def test_shared_memory_that_may_be_a_hole_is_not_read_and_is_missing(folder, in_memory):
    core = folder / "core"
    with run_program(jdk("17"), folder, "Evicted", ["-XX:+UseSerialGC"], (str(folder), str(in_memory))) as jvm:
        on_disk, in_shared_memory = (start_of_mapping(jvm.pid, f"{each}/data") for each in (folder, in_memory))
        before = kilobytes(jvm.pid, "RssShmem")
        assert "lacks 4194304 bytes of shared" in run("capture", jvm.pid, "-o", core, status=3).stderr
        assert kilobytes(jvm.pid, "RssShmem") == before
        # No answer about the Java heap needs that memory.
        assert "Evicted" in run("retained", jvm.pid).stdout
    check_values(core)
    assert (read_in_gdb(core, on_disk), read_in_gdb(core, in_shared_memory)) == ("7", "missing")
