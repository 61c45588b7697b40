"""A core that is cut short costs only what lay in the lost part."""

import os
import re
import resource
import shutil
import signal

import pytest

from cores.subjects import assert_same_where_known, histogram, libjvm_positions, mapped, run_zoo, take_core, threads
from support import cli
from support import elf_cores as elf
from support.jdks import jdk
from support.jvm import kernel_keeps_cores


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
])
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
        assert "is cut short by" in warnings[0] and "ulimit -c" in warnings[0]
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
            assert salvaged["heap"] == info["heap"] | {"initial_bytes": None}
            assert (salvaged["build"], salvaged["properties"]) == (info["build"], info["properties"])
            assert not salvaged["flags"] and salvaged["command"] in (None, info["command"])
            assert "java.lang.Thread" in cli.run("classes", core, status=3).stdout
            checks = {each["kind"]: each["result"] for each in cli.run_json("why", core, status=3)["checks"]}
            assert "clear" not in checks.values() and checks["safepoint"] == "not_checked", checks
            retained = cli.run_json("retained", core, status=3)
            assert any("root was skipped" in text for text in retained["warnings"]) == (jdk(name).release < 17)
            assert (1 if has_all_roots else 0.9) <= retained["reachable_bytes"] / whole_reachable <= 1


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
        assert "ulimit -c" in result.stderr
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
