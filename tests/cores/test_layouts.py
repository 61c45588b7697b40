"""Real cores, rearranged or spoilt in one chosen way."""

import dataclasses
import os
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from cores import damage
from cores.subjects import assert_same_where_known, histogram, mapped, run_zoo, take_core, threads
from support import cli
from support import elf_cores as elf
from support.class_files import parse
from support.jdks import jdk


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = take_core("17", tmp_path_factory.mktemp("layouts"), "-XX:+UseG1GC")
    yield path
    path.unlink()


@pytest.fixture
def core(original, folder):
    subprocess.run(["cp", "--sparse=always", "-p", original, folder / "the core"], check=True)
    return folder / "the core"


def write_table(core, table):
    """Appends a new table of segments."""
    with open(core, "r+b") as file:
        start = file.seek(0, os.SEEK_END)
        file.write(b"".join(segment.pack() for segment in table))
        sections = file.tell() if len(table) >= 0xFFFF else 0
        file.write(struct.pack("<44xI16x", len(table)))
        file.seek(0)
        file.write(elf.header(elf.ET_CORE, len(table), start, sections))


@pytest.mark.parametrize("notes_are_last", [False, True], ids=["as the kernel does", "as gcore does"])
def test_more_than_65535_segments(original, folder, notes_are_last):
    """Each page becomes a segment. The count then stands at the very end, where any cut takes it."""
    with mapped(original) as data:
        note, *loads = elf.segments(data)
        notes = data[note.offset : note.offset + note.size]
    pages = [dataclasses.replace(each, offset=each.offset + at, address=each.address + at, size=elf.PAGE,
                                 memory_size=elf.PAGE) for each in loads for at in range(0, each.size, elf.PAGE)]
    pages += [elf.Segment(elf.PT_LOAD, 0, 0, (1 + number) * elf.PAGE, 0, 0, elf.PAGE) for number in range(0xFFFF)]
    table_end = elf.HEADER_SIZE + (1 + len(pages)) * elf.SEGMENT.size
    shift = -(-(table_end + len(notes)) // elf.PAGE) * elf.PAGE
    end = shift + original.stat().st_size
    note.offset = end if notes_are_last else table_end
    core = folder / "core"
    with open(core, "wb") as file:
        file.write(elf.header(elf.ET_CORE, 1 + len(pages), sections=end + len(notes)) + note.pack())
        file.writelines(dataclasses.replace(each, offset=each.offset + shift).pack() for each in pages)
        file.flush()
        subprocess.run(["dd", f"if={original}", f"of={core}", "bs=64K", f"seek={shift}", "oflag=seek_bytes",
                        "conv=sparse,notrunc", "status=none"], check=True)
        file.seek(note.offset)
        file.write(notes)
        file.seek(end + len(notes))
        file.write(struct.pack("<44xI16x", 1 + len(pages)))
    expected = threads(original)
    assert threads(core) == expected and histogram(core) == histogram(original)
    os.truncate(core, end + len(notes))
    assert threads(core) == expected


def test_a_kernel_core_without_its_list_of_files(original, core):
    """The kernel leaves the list out when it outgrows kernel.core_file_note_size_limit."""
    with mapped(core) as data:
        (position,) = [position for kind, position, _, _ in elf.notes(data) if kind == elf.NT_FILE]
        struct.pack_into("<I", data, position + 8, 0x7777)
    assert threads(core) == threads(original)
    assert threads(core, "--mixed") == threads(original, "--mixed")


def test_moved_to_a_machine_without_the_jdk(original, core, folder):
    elf.hide_paths(core, jdk("17").home.resolve())
    assert threads(core) == threads(original) and histogram(core) == histogram(original)
    assert cli.run_json("info", core)["properties"] == cli.run_json("info", original)["properties"]
    assert cli.run_json("retained", core)["objects"] == cli.run_json("retained", original)["objects"]
    (entry,) = cli.run_json("classes", core, "--extract", "java.lang.String", "-o", folder / "out")["classes"]
    assert len(parse((folder / "out/java/lang/String.class").read_bytes())["methods"]) > 100, entry


def test_a_core_without_its_shared_classes_takes_only_the_very_archive(folder):
    # An archive that is relocated is written to, and so is in the core.
    with run_zoo("17", folder, "-XX:+UseSerialGC -XX:ArchiveRelocationMode=0") as jvm:
        expected = threads(jvm.pid)
        Path(f"/proc/{jvm.pid}/coredump_filter").write_text("0x33")
        core = jvm.core()
    server = jdk("17").home.resolve() / "lib/server"
    elf.hide_paths(core, server.parents[1])
    (folder / "libjvm.so").symlink_to(server / "libjvm.so")
    (folder / "classes.jsa").symlink_to(server / "classes_nocoops.jsa")
    assert "is not the archive" in cli.run("stack", "--sysroot", folder, core, status=(1, 3)).stderr
    (folder / "classes.jsa").unlink()
    shutil.copy(server / "classes.jsa", folder)
    assert threads(core, "--sysroot", folder) == expected


def test_a_copy_that_ends_in_zeros(original, core):
    size = core.stat().st_size
    os.truncate(core, size * 99 // 100)
    os.truncate(core, size)
    cut, warnings = threads(core, status=3)
    assert "are zeros" in warnings[0] and "is cut short by" in warnings[1]
    assert_same_where_known(cut, threads(original)[0])


@pytest.mark.parametrize("part", ["segments", "notes"])
def test_zeros_among_the_headers_are_noticed(core, part):
    with mapped(core) as data:
        *_, (_, last_note, _, end) = elf.notes(data)
        last_segment = elf.HEADER_SIZE + (len(elf.segments(data)) - 1) * elf.SEGMENT.size
        start, end = (last_note, end) if part == "notes" else (last_segment, last_segment + elf.SEGMENT.size)
        data[start:end] = bytes(end - start)
    result = cli.run("stack", core, status=3)
    assert "damaged" in result.stderr and part in result.stderr and "Found 2 deadlocks" in result.stdout


@pytest.mark.both_builds
def test_segments_that_overlap_or_repeat(original, core):
    with mapped(core) as data:
        table = elf.segments(data)
    largest = max(table, key=lambda each: each.size)
    longer = dataclasses.replace(table[1], size=1 << 46, memory_size=1 << 46)
    views = [dataclasses.replace(largest, address=(1 << 50) + number * largest.size) for number in range(30_000)]
    write_table(core, [table[0], longer, *table[2:], *table[2:], *views, *[table[0]] * 30_000])
    result = cli.run("stack", core, status=3, **damage.CAPPED)
    assert "segments overlap others or make no sense" in result.stderr and "Found 2 deadlocks" in result.stdout
    assert histogram(core, status=3) == histogram(original)


def spoil(core, command, changes):
    """Sets the first few instances of each named field that the command reads."""
    places = damage.trace([command, core], core.parent, damage.run_to_end)
    with mapped(core) as data:
        for name, value in changes.items():
            (reads,) = [reads for place, reads in places.items() if name in place.split("|")]
            for address, size, base in reads[:3]:
                position = elf.position_of(elf.segments(data), address)
                data[position : position + size] = (base if value == "itself" else value).to_bytes(size, "little")


@pytest.mark.parametrize("command, changes, phrase", [
    ("histo", {"Klass::_next_link": "itself"}, "list of classes is damaged"),
    ("retained", {"ClassLoaderData::_next": "itself"}, "list of classes is damaged"),
    ("stack", {"ThreadsList::_length": 0x7FFFFFFF}, "list of threads is damaged"),
    ("histo", {"HeapRegion::_top": 1 << 46}, "bounds of a part of the heap make no sense"),
    ("histo", {"HeapRegion::_top": 1 << 46, "MemRegion::_word_size": 1 << 50}, "were not understood"),
    ("info", {"java.util.Properties.defaults": "itself"}, "some system properties cannot be read"),
])
@pytest.mark.both_builds
def test_loops_and_wild_lengths_under_a_memory_cap(core, command, changes, phrase):
    spoil(core, command, changes)
    result = cli.run(command, core, status=3, **damage.CAPPED)
    assert phrase in result.stderr and result.stdout


@pytest.mark.both_builds
def test_many_pointers_to_one_long_text(core):
    """100,000 arguments of 3 MB each would take 300 GB."""
    with mapped(core) as data:
        heap = max(elf.segments(data), key=lambda each: each.size * (each.address < 1 << 32))
        room, address = heap.offset + heap.size // 2, heap.address + heap.size // 2
        text = struct.pack("<Q", address + 800_000) * 100_000 + b"x" * 3_000_000 + b"\0"
        data[room : room + len(text)] = text
    spoil(core, "info", {"Arguments::_jvm_args_array": address, "Arguments::_num_jvm_args": 1 << 30})
    result = cli.run("info", core, status=3, **damage.CAPPED)
    assert "far more text than" in result.stderr


@pytest.mark.parametrize("name", [b"../../../out", b"/no/such/dir", b"..\0/../../x/", b"....//..//ab", b"link/escaped"])
def test_a_class_name_cannot_steer_extract(core, folder, name):
    (entry,) = [each for each in cli.run_json("classes", core)["classes"] if each["name"] == "Zoo$Impostor"]
    with mapped(core) as data:
        table = elf.segments(data)
        record = struct.unpack_from("<8Q", data, elf.position_of(table, int(entry["address"], 16)))
        (found,) = {data.find(b"Zoo$Impostor", start, start + 24) for start in
                    (elf.position_of(table, word) for word in record)} - {-1}
        data[found : found + 12] = name
    out = folder / "a/b/c/out"
    out.mkdir(parents=True)
    (out / "link").symlink_to(folder / "a")
    before = set(folder.rglob("*"))
    pattern = "*" + name.split(b"\0")[0].decode().replace("/", ".")[-3:] + "*" * (b"\0" in name)
    result = cli.run("classes", "--json", core, "--extract", pattern, "-o", out, status=(0, 1, 3))
    made = {path for path in set(folder.rglob("*")) - before if path.is_file()}
    if name.startswith(b"link"):
        assert result.returncode == 1 and "symbolic link" in result.stderr and not made
    else:
        assert made and all(path.resolve().is_relative_to(out) for path in made)
        assert all(str(path) in result.stdout or b"\0" in name for path in made)
    shutil.rmtree(folder / "a")
