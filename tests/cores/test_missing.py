"""What a core has lost, or holds zeros for, is never stated as fact."""

import contextlib
import os
import re

import pytest

from cores import damage
from cores.subjects import SMALL_CORE, libjvm_positions, mapped, take_core, threads
from support import cli
from support import elf_cores as elf
from support.jdks import jdk
from support.jvm import kernel_keeps_cores, run_program
from support.troubles import QUIET, check_of, matrix, run_troubles

needs_cores = pytest.mark.skipif(not kernel_keeps_cores(), reason="kernel.core_pattern sends cores elsewhere")
SMALLER = ["-Xmx16m", "-XX:ReservedCodeCacheSize=8m", "-XX:CompressedClassSpaceSize=8m", *QUIET]
ROOTS_ARE_MISSING = "the roots in stacks that cannot be read are missing"
MAY_BE_MISSING = "it may be among those that are missing"


@contextlib.contextmanager
def replaced(core, changes):
    """Puts bytes at positions in the file, for the time being."""
    with mapped(core) as data:
        saved = {position: data[position : position + len(new)] for position, new in changes.items()}
        try:
            for position, new in changes.items():
                data[position : position + len(new)] = new
            yield
        finally:
            for position, old in saved.items():
                data[position : position + len(old)] = old


def segments_of(core):
    with mapped(core) as data:
        return elf.segments(data)


def wiped(core, addresses, size):
    table = segments_of(core)
    positions = [elf.position_of(table, address) for address in addresses]
    assert positions and all(positions)
    return replaced(core, dict.fromkeys(positions, bytes(size)))


def segment_at(core, address):
    (found,) = [(index, each) for index, each in enumerate(segments_of(core))
                if each.type == elf.PT_LOAD and 0 <= address - each.address < each.size]
    return found


def lost(core, address):
    """As if the segment with that address had come last, and been cut off."""
    index, segment = segment_at(core, address)
    segment.offset = core.stat().st_size
    return replaced(core, {elf.HEADER_SIZE + index * elf.SEGMENT.size: segment.pack()})


def stack_of(core, name):
    return int(re.search(rf'^"{name}" .*\[(0x\w+)\]$', cli.run("stack", core, status=(0, 3)).stdout, re.M)[1], 16)


def structs_read(core, command, field):
    """The addresses of the structs whose field the command reads."""
    places = damage.trace([command, core], core.parent, damage.run_to_end)
    return {base for place, reads in places.items() if field in place.split("|") for _, _, base in reads}


def crash_of(core, status=3):
    document = cli.run_json("why", core, status=status)
    cli.check_schema(document)
    finding = document["findings"][0]
    return finding["title"], " ".join(step["text"] for step in finding["next"])


def crashed(name, folder, program, scene, *flags):
    with run_troubles(name, folder, program, "", [*SMALLER, *flags]) as jvm:
        return jvm.core(lambda: jvm.ask(scene))


@needs_cores
@pytest.mark.parametrize("name", matrix("8", "17"))
def test_a_fault_whose_stack_is_lost(name, folder):
    core = crashed(name, folder, "Faults", "writeNull")
    stack = stack_of(core, "culprit")
    _, segment = segment_at(core, stack)
    expected = ("The JVM stopped in its error handler, for a reason that the core has lost" if name == "8"
                else "The JVM was ended by a SIGSEGV in store_result (libfaults.so)")
    for loss in lost(core, stack), wiped(core, [segment.address], segment.size):
        with loss:
            title, advice = crash_of(core)
        assert title == expected
        assert "hs_err" in advice and "Look" not in advice


def test_a_stack_that_gcore_has_left_blank(folder):
    core = take_core("21", folder, how="gcore")
    _, segment = segment_at(core, stack_of(core, "Finalizer"))
    with wiped(core, [segment.address], segment.size):
        (warning,) = threads(core, status=3)[1]
    assert '"Finalizer"' in warning and "holds only zeros, as gcore writes" in warning


@needs_cores
def test_an_abort_whose_stack_is_lost_is_not_blamed_on_the_c_library(folder):
    core = crashed("17", folder, "Faults", "failAssertion")
    with lost(core, stack_of(core, "culprit")):
        title, advice = crash_of(core)
    assert title == "The JVM was aborted with SIGABRT" and "Look" not in advice


@needs_cores
@pytest.mark.parametrize("name", ["21", *(pytest.param(name, marks=pytest.mark.thorough) for name in ("11", "25"))])
@pytest.mark.parametrize("flag, expected", [
    ("-XX:+CrashOnOutOfMemoryError", "The JVM stopped itself at an OutOfMemoryError, whose message is lost"),
    ("-XX:AbortVMOnException=java.lang.OutOfMemoryError", "The JVM stopped at a fatal error in "),
])
def test_a_fatal_error_whose_record_is_lost(name, flag, expected, folder):
    core = crashed(name, folder, "Hoards", "fill", flag)
    with mapped(core) as data:
        variables = [start for start, _, path in elf.mapped_files(data) if path.name == "libjvm.so"][-1]
    _, first = segment_at(core, variables)
    # Those that start as zero may have a segment of their own.
    rest = [each.address for each in segments_of(core) if each.size and each.address == first.address + first.size]
    with lost(core, variables), lost(core, rest[0]) if rest else contextlib.nullcontext():
        title, advice = crash_of(core)
    assert title.startswith(expected)
    assert "hs_err" in advice and "Unsafe" not in advice


def test_a_heap_that_seems_full_is_not_cleared_without_all_roots(folder):
    with run_troubles("17", folder, "Hoards", "fill drop", [*SMALLER, "-XX:+PerfDisableSharedMem"]) as jvm:
        jvm.ask("cacheSoftly")
        core = jvm.core()
    assert "is strongly reachable" in check_of(cli.run_json("why", core), "full_heap")["note"]
    with lost(core, stack_of(core, "main")):
        check = check_of(cli.run_json("why", core, status=3), "full_heap")
    assert check["result"] == "not_checked" and "is strongly reachable" not in check["note"]


@pytest.fixture(scope="module", params=[
    ("17", "-XX:+UseG1GC"),
    pytest.param(("8", "-XX:+UseParallelGC"), marks=pytest.mark.thorough),
    pytest.param(("11", "-XX:+UseSerialGC"), marks=pytest.mark.thorough),
    pytest.param(("25", "-XX:+UseSerialGC -XX:+UseCompactObjectHeaders"), marks=pytest.mark.thorough),
], ids=lambda row: row[0])
def core(request, tmp_path_factory):
    name, flags = request.param
    with run_program(jdk(name), tmp_path_factory.mktemp("missing"), "Zoo", [*SMALL_CORE, *flags.split()]) as jvm:
        path = jvm.core()
    yield path
    path.unlink()


def address_of_class(core, name):
    (found,) = cli.run_json("classes", core, "--match", name)["classes"]
    return int(found["address"], 16)


def test_roots_in_a_lost_stack(core, folder):
    stack = stack_of(core, "waiter")
    gate = re.search(r'"waiter" .*?- locked <(0x\w+)>', cli.run("stack", core).stdout, re.S)[1]
    whole = cli.run("path", core, gate)
    assert "strongly reachable.\n" in whole.stdout and ROOTS_ARE_MISSING not in whole.stderr
    with lost(core, stack):
        assert "a path may lie in what is missing" in cli.run("path", core, gate, status=3).stdout
        assert cli.run("path", core, "Zoo$Gate", status=3).stdout.startswith("At least ")
        for command, *options in (["histo", "--live"], ["retained"], ["dump", "--live", "-o", folder / "dump"],
                                  ["report", "-o", folder / "page"]):
            assert cli.run(command, core, *options, status=3).stderr.count(ROOTS_ARE_MISSING) == 1


def assert_not_ruled_out(core, name, folder):
    for command, *rest in (["path", name], ["print", f"{name}.class"], ["classes", "--extract", name, "-o", folder]):
        assert MAY_BE_MISSING in cli.run(command, core, *rest, status=1).stderr


def test_zeros_in_place_of_a_class(core, folder):
    with wiped(core, [address_of_class(core, "Natives")], 256):
        for command in "classes", "histo":
            assert "list of classes is damaged" in cli.run(command, core, status=3).stderr
        assert_not_ruled_out(core, "Natives", folder)


def test_a_lost_class_is_not_said_to_be_unloaded(core, folder):
    assert "no class Nope is loaded" in cli.run("print", core, "Nope.class", status=1).stderr
    with lost(core, address_of_class(core, "Natives")):
        assert_not_ruled_out(core, "Natives", folder)


@pytest.mark.applies(when=lambda row: row["core"][0] != "8")  # Its classes are not found through their loaders.
def test_zeros_in_place_of_the_loaders(core):
    with wiped(core, structs_read(core, "classes", "ClassLoaderData::_next"), 160):
        for command in "classes", "histo":
            assert "list of classes is damaged" in cli.run(command, core, status=3).stderr


def test_zeros_in_place_of_the_collectors_records(core):
    is_g1 = cli.run_json("info", core)["heap"]["collector"] == "G1"
    heap = structs_read(core, "histo", "G1HeapRegionTable::_base" if is_g1 else "ContiguousSpace::_bottom") or \
        structs_read(core, "histo", "MutableSpace::_top")
    with wiped(core, heap, 128):
        assert "is left out" in cli.run("histo", core, status=3).stderr


def test_zeros_in_place_of_statics(core):
    assert cli.run("print", core, "Zoo.sink").stdout != "0\n"
    mirror = cli.run_json("print", core, "Zoo.class")["result"]["address"]
    with wiped(core, [int(mirror, 16)], 256):
        assert "has no readable mirror" in cli.run("print", core, "Zoo.sink", status=1).stderr


def assert_deadlock_outlasts_its_monitors(core):
    def pair(status):
        found = threads(core, status=status)[0].values()
        return [each for each in found if each["name"] in ("monitor left", "monitor right")]

    whole = pair(0)
    blocked = re.findall(r'"monitor (?:left|right)":\n +waiting to lock monitor (0x\w+)', cli.run("stack", core).stdout)
    with wiped(core, [int(each, 16) for each in blocked], 144):
        spoilt = pair(3)
        titles = [each["title"] for each in cli.run_json("why", "--limit", 50, core, status=3)["findings"]]
    assert all("monitor that it waits for" in each["incomplete"] for each in spoilt)
    assert [each | {"incomplete": None} for each in spoilt] == whole and len(whole) == 2
    assert any("Deadlock" in each and "monitor left" in each for each in titles)


def test_zeros_in_place_of_monitors(core):
    assert_deadlock_outlasts_its_monitors(core)


def test_zeros_in_place_of_the_monitors_of_unmounted_threads(folder):
    assert_deadlock_outlasts_its_monitors(take_core("25", folder, "-XX:+UseSerialGC"))


def test_counters_that_damage_took(core):
    (prologue,) = structs_read(core, "info", "PerfDataPrologue::num_entries")
    for loss, words in (lost(core, prologue), "lay in the part"), (wiped(core, [prologue], 32), "cannot be read"):
        with loss:
            result = cli.run("info", core, status=3)
        assert f"performance counters {words}" in result.stderr and "PerfDisableSharedMem" not in result.stderr
        assert result.stdout.endswith("Performance counters\n  unknown\n")


def test_a_library_that_is_gone_and_flags_that_are_lost(folder):
    core = take_core("21", folder, "-XX:+UseSerialGC")  # It has no debug package, which would make up for the library.
    with mapped(core) as data:
        (libjvm,) = {path for _, _, path in elf.mapped_files(data) if path.name == "libjvm.so"}
    elf.hide_paths(core, libjvm.parents[2])

    def note(*options):
        return check_of(cli.run_json("why", *options, core, status=(0, 3)), "safepoint")["note"]

    assert "libjvm.so is missing" in note()
    (folder / "libjvm.so").symlink_to(cli.JLOUPE)
    assert "libjvm.so is another build" in note("--sysroot", folder)
    os.truncate(core, libjvm_positions(core)[1])
    assert "mixed mode" not in cli.run("stack", "--sysroot", libjvm.parents[2], core, status=3).stdout
    assert "\nFlags\n  unknown\n" in cli.run("info", "--sysroot", libjvm.parents[2], core, status=3).stdout
