"""A core that is cut short costs only what lay in the lost part."""

import os
import re
import resource
import shutil
import signal
import subprocess

import pytest

from cores.subjects import (
    assert_same_where_known,
    histogram,
    libjvm_positions,
    libjvm_variables,
    mapped,
    run_zoo,
    take_core,
    threads,
)
from support import cli
from support import elf_cores as elf
from support.jdks import jdk, newer
from support.jvm import kernel_keeps_cores, run_program
from support.troubles import run_troubles


def thorough(*row):
    return pytest.param(*row, marks=pytest.mark.thorough)


@pytest.mark.parametrize("name, flags, how", [
    ("8", "-XX:+UseParallelGC", "core"),
    ("17", "-XX:+UseG1GC", "core"),
    ("25", "-XX:+UseSerialGC -XX:+UseCompactObjectHeaders", "core"),
    thorough("8", "-XX:+UseConcMarkSweepGC -XX:-UseCompressedOops", "core"),
    thorough("8.0.112", "-XX:+UseG1GC", "core"),
    thorough("11", "-XX:+UseG1GC -Xmx5g", "core"),
    thorough("11", "-XX:+UseParallelGC", "gcore"),
    thorough("17", "-XX:+UseShenandoahGC -XX:-UseCompressedClassPointers", "core"),
    thorough("21", "-XX:+UseParallelGC -XX:ObjectAlignmentInBytes=16 -XX:HeapBaseMinAddress=100g", "core"),
    thorough("21", "-XX:+UseEpsilonGC -Xshare:off -XX:-UseCompressedOops", "core"),
    thorough("25", "-XX:+UseG1GC", "gcore"),
    thorough("25", "-XX:+UseParallelGC", "core"),
]
    + newer("-XX:+UseG1GC", "core") + newer("-XX:+UseParallelGC -XX:-UseCompactObjectHeaders", "core")
    + newer("-XX:+UseShenandoahGC", "core"))
def test_losing_the_jvms_own_data(folder, name, flags, how):
    """It lies within a few megabytes of the end, so the last 1% of any large core takes it."""
    core = take_core(name, folder, flags, how)
    whole, _ = threads(core, status=(0, 3))
    classes, info = histogram(core), cli.run_json("info", core)
    whole_reachable = cli.run_json("retained", core, status=(0, 3))["reachable_bytes"]
    size = core.stat().st_size
    library, variables = libjvm_positions(core)
    for length in sorted({size - 20_000, size * 99 // 100, variables, library}, reverse=True):
        os.truncate(core, length)
        cut, warnings = threads(core, status=3)
        assert "is cut short by" in warnings[0] and ("ulimit -c" in warnings[0]) == (core.name != "gcore.core")
        spoilt = assert_same_where_known(cut, whole)
        lost_stacks = re.search(r"the stacks of (\d+)", warnings[0])
        if length >= library and core.name != "gcore.core":
            # A carrier's stack is also that of a virtual thread.
            assert len(spoilt) <= (2 * int(lost_stacks[1]) if lost_stacks else 0)
        if length == variables:
            assert "libjvm.so" in warnings[0] and "variables are lost" in warnings[1]
            has_all_roots = not spoilt and jdk(name).release >= 17
            if has_all_roots or "Shenandoah" not in flags:  # Its objects are found from the roots.
                assert histogram(core, status=3) == classes
            salvaged = cli.run_json("info", core, status=3)
            cli.check_schema(salvaged)
            assert salvaged["heap"] == heap_of(info)
            assert (salvaged["build"], salvaged["properties"]) == (info["build"], info["properties"])
            assert not salvaged["flags"] and salvaged["command"] in (None, info["command"])
            assert "java.lang.Thread" in cli.run("classes", core, status=3).stdout
            checks = {each["kind"]: each["result"] for each in cli.run_json("why", core, status=3)["checks"]}
            # The figures for these two are in the collector's structures and in Java objects, which are not lost.
            assert {kind for kind in checks if checks[kind] == "clear"} <= {"full_heap", "full_direct_memory"}
            assert checks["safepoint"] == "not_checked"
            retained = cli.run_json("retained", core, status=3)
            assert any("root was skipped" in text for text in retained["warnings"]) == (jdk(name).release < 17)
            assert (1 if has_all_roots else 0.9) <= retained["reachable_bytes"] / whole_reachable <= 1


def heap_of(document):
    return document["heap"] | {"initial_bytes": None}


def full_heaps(core, status):
    """Without the last sentence, on the count of errors, which is one of the variables."""
    findings = cli.run_json("why", core, status=status)["findings"]
    return [each["explanation"].split(" The JVM has thrown")[0] for each in findings if each["kind"] == "full_heap"]


@pytest.mark.parametrize("name, collector", [
    ("8", "Serial"), ("8", "Parallel"), thorough("11", "ConcMarkSweep"),
    thorough("8", "ConcMarkSweep"), thorough("11", "Serial"), thorough("11", "Parallel"), thorough("17", "Parallel"),
    thorough("21", "Serial"), thorough("25", "Serial"), thorough("25", "Parallel"),
] + newer("Serial"))
def test_a_full_heap_wherever_the_cut_falls_in_the_variables(folder, name, collector):
    flags = ["-Xmx32m", "-XX:TieredStopAtLevel=1", "-XX:-UseGCOverheadLimit", f"-XX:+Use{collector}GC"]
    with run_troubles(name, folder, "Hoards", "some", flags) as jvm:
        jvm.ask("fill")
        core = jvm.core()
    info, (explanation,) = cli.run_json("info", core, status=(0, 3)), full_heaps(core, (0, 3))
    assert info["heap"]["collector"] == collector.replace("ConcMarkSweep", "CMS") and info["heap"]["collections"]
    room = re.search(r"the old generation has room for .*?iB", explanation)[0]
    initialised, zeroed = libjvm_variables(core)
    for length in zeroed[-1], zeroed[len(zeroed) // 2], zeroed[0], initialised[len(initialised) // 2], initialised[0]:
        os.truncate(core, length + 100)
        cut = cli.run_json("info", core, status=3)
        assert heap_of(cut) == heap_of(info)
        (found,) = full_heaps(core, 3)
        assert room in found
        losses, salvage = cut["warnings"][:2]
        assert "(lost: memory of libjvm.so" in losses and "LC_" not in losses
        assert (cut["jvm_arguments"] == info["jvm_arguments"]) != bool(re.search("command line|JVM arguments", salvage))
        assert (cut["command"] == info["command"]) != bool(re.search("command line|main class", salvage))


@pytest.mark.parametrize("name", ["17", thorough("8"), thorough("25")])
def test_zeros_over_the_variables_cost_no_more_than_a_cut(folder, name):
    core = take_core(name, folder, "-XX:+UseParallelGC")
    (whole, _), info = threads(core), cli.run_json("info", core)
    initialised, zeroed = libjvm_variables(core)
    for pages in initialised + zeroed, initialised[-8:], zeroed, initialised[:1]:
        with mapped(core) as data:
            saved = {page: data[page : page + elf.PAGE] for page in pages}
            for page in pages:
                data[page : page + elf.PAGE] = bytes(elf.PAGE)
        salvaged, warnings = threads(core, status=3)
        assert salvaged == whole and "variables are damaged" in warnings[0]
        assert heap_of(cli.run_json("info", core, status=3)) == heap_of(info)
        with mapped(core) as data:
            for page, content in saved.items():
                data[page : page + elf.PAGE] = content


@pytest.mark.parametrize("name", ["21", thorough("8")])
def test_allocation_buffers_that_nothing_follows_at_once(folder, name):
    """Their true ends are then known only from the sizes that their threads asked for."""
    with run_program(jdk(name), folder, "Spaced", ["-Xmx64m", "-Xms64m", "-XX:+UseSerialGC"]) as jvm:
        core = jvm.core()
    classes = histogram(core)
    os.truncate(core, libjvm_positions(core)[1])
    cut = cli.run_json("histo", core, status=3)
    assert cut["classes"] == classes and not any("not understood" in text for text in cut["warnings"])


def test_a_broken_copy_is_not_blamed_on_ulimit(folder):
    core, packed = take_core("8", folder, "-XX:+UseSerialGC"), folder / "core.lz4"
    size, variables = core.stat().st_size, libjvm_positions(core)[1]
    subprocess.run(["lz4", "-q", "-B4", core, packed], check=True)
    for length in packed.stat().st_size - 100_000, 100_000:
        os.truncate(packed, length)
        said = cli.run("stack", packed, status=(1, 3)).stderr
        assert "copy it again" in said and "ulimit -c" not in said
    os.truncate(core, variables)
    os.truncate(core, size)
    said = cli.run("stack", core, status=3).stderr
    assert "copy it again" in said and "ulimit -c" not in said


def test_a_cut_by_ulimit_and_ever_deeper_ones(folder):
    with run_zoo("17", folder, "-XX:+UseSerialGC") as jvm:
        expected, _ = threads(jvm.pid)

        def crash_under_a_limit():
            # The limit counts the bytes that are written, and the kernel skips pages that were never touched.
            resource.prlimit(jvm.pid, resource.RLIMIT_CORE, (20 << 20, resource.RLIM_INFINITY))
            jvm.process.send_signal(signal.SIGABRT)

        core = jvm.core(crash_under_a_limit)
    size = core.stat().st_size
    for length in [size] * kernel_keeps_cores() + [size * tenths // 10 for tenths in (9, 5, 1)] + [9000, 200, 30]:
        os.truncate(core, length)
        result = cli.run("stack", core, status=(1, 3))
        assert ("ulimit -c" if kernel_keeps_cores() else "free disk space") in result.stderr
        if result.returncode == 3:
            assert threads(core, status=3)[0].keys() <= expected.keys()


@pytest.mark.skipif(not kernel_keeps_cores(), reason="the kernel writes no core into the JVM's folder here")
def test_an_abort_is_not_blamed_when_the_fault_behind_it_is_lost(folder):
    with run_zoo("17", folder, "-XX:+UseSerialGC") as jvm:
        core = jvm.core(lambda: jvm.process.send_signal(signal.SIGSEGV))
    assert "SIGSEGV" in cli.run_json("why", core, status=(0, 3))["findings"][0]["title"]
    os.truncate(core, libjvm_positions(core)[1])
    said = cli.run("why", core, status=3).stdout
    assert said.startswith("1. The JVM ended with SIGABRT, for a reason that the core has lost") and "hs_err" in said


def test_a_gcore_loses_its_notes_first(folder):
    core = take_core("11", folder, "-XX:+UseSerialGC", "gcore")
    whole, _ = threads(core)
    with mapped(core) as data:
        start_of_notes = next(elf.notes(data))[1]
    for length in start_of_notes, libjvm_positions(core)[0]:
        os.truncate(core, length)
        cut, warnings = threads(core, status=3)
        assert "the registers of all its threads" in warnings[0]
        spoilt = assert_same_where_known(cut, whole)
        # A few stacks can lie in gaps above libjvm.so.
        assert len(spoilt) <= (0 if length == start_of_notes else len(whole) // 4)


def test_making_up_for_lost_data_takes_the_very_library(folder):
    core = take_core("17", folder, "-XX:+UseSerialGC")
    with mapped(core) as data:
        (libjvm,) = {path for _, _, path in elf.mapped_files(data) if path.name == "libjvm.so"}
    (folder / "copy").mkdir()
    shutil.copy(libjvm, folder / "copy")
    elsewhere = elf.hide_paths(core, libjvm.parents[2])
    os.truncate(core, libjvm_positions(core)[0])
    assert f"{elsewhere}/lib/server/libjvm.so is missing" in cli.run("stack", core, status=1).stderr
    (folder / "libjvm.so").symlink_to(cli.JLOUPE)
    assert "is another build" in cli.run("stack", "--sysroot", folder, core, status=1).stderr
    assert "Found 2 deadlocks" in cli.run("stack", "--sysroot", folder / "copy", core, status=3).stdout


@pytest.mark.thorough
def test_zgc_cannot_do_without_its_variables(folder):
    core = take_core("25", folder, "-XX:+UseZGC", "cut")
    assert "ZGC" in cli.run("stack", core, status=1).stderr
