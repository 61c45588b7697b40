"""HPROF files as a TARGET, held against a capture of the same heap and against VisualVM's library."""

import gzip
import os
import random
import struct
import subprocess

import pytest

from support import cli
from support.cgroups import Cgroup
from support.heaps import hprof_reader, run_leaks
from support.hprof import small_dump
from support.jdks import jdk, newer
from support.jvm import run_program
from support.scarcity import run_under

WHOLE_OR_NOT = (0, 3)  # JDK 21 may write no frames of virtual threads.


def dump_and_capture(name, flags, folder):
    with run_leaks(jdk(name), folder, flags) as jvm:
        jvm.ask("gc")
        jvm.jcmd("GC.heap_dump", str(folder / "heap.hprof"))
        cli.run("capture", jvm.pid, "-o", folder / "core")
    return folder / "heap.hprof", folder / "core"


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    files = dump_and_capture("17", "", tmp_path_factory.mktemp("pair"))
    yield files
    for file in files:
        file.unlink()


def counts(target, *options, status=0):
    rows = cli.run_json("histo", *options, target, status=status)["classes"]
    return {row["name"]: (row["instances"], row["bytes"]) for row in rows}


def retained_by_class(target, status=0):
    document = cli.run_json("retained", "--by", "class", "-n", 10000, target, status=status)
    return {row["class"]: (row["instances"], row["retained_bytes"]) for row in document["classes"]}


def of_the_program(by_name):
    """The JVM keeps more for a loader than a dump shows, and JDK 8 numbers lambdas only in a core."""
    left_out = ("Isolating", "Plugin", "$$Lambda")
    return {name: value for name, value in by_name.items()
            if "Leaks" in name and not any(part in name for part in left_out)}


def thorough(*values):
    return pytest.param(*values, marks=pytest.mark.thorough)


@pytest.mark.parametrize("name, flags, header, reference, alignment", [
    ("8", "", 12, 4, 8),
    ("25", "-XX:+UseCompactObjectHeaders", 8, 4, 8),
    ("25", "-XX:+UseZGC", 12, 8, 8),
    ("11", "-XX:-UseCompressedOops -XX:ObjectAlignmentInBytes=16", 16, 8, 16),
    thorough("17", "-XX:+UseShenandoahGC -XX:-UseCompressedClassPointers", 16, 4, 8),
    thorough("17", "-XX:+UseZGC", 12, 8, 8),
    thorough("25", "-XX:+UseParallelGC -XX:-UseCompressedClassPointers", 16, 4, 8),
    thorough("21", "-XX:+UseG1GC", 12, 4, 8),
    *newer("-XX:-UseCompactObjectHeaders", 12, 4, 8),
])
def test_same_as_a_core(name, flags, header, reference, alignment, folder):
    dump, core = dump_and_capture(name, flags, folder)
    remark = f"its addresses show headers of {header} bytes, references of {reference} and an alignment of {alignment}"
    assert remark in cli.run("histo", dump).stderr
    ours, theirs = counts(dump), counts(core, "--live")
    expected = of_the_program(theirs)
    assert len(expected) >= 10 and of_the_program(ours) == expected
    for each in "[S", "[D", "[[I", "java.util.WeakHashMap$Entry":
        assert ours[each][1] // ours[each][0] == theirs[each][1] // theirs[each][0]

    threads = cli.run_json("stack", dump, status=WHOLE_OR_NOT)
    expected = of_the_program(retained_by_class(core))
    if name == "8":
        del expected["Leaks$ByOperand"]  # Its dumps leave out the operand stacks.
    if not threads["complete"]:
        assert name == "21" and "writes none for virtual threads" in str(threads["warnings"])
        expected = {each: value for each, value in expected.items() if "Virtual" not in each}
    assert of_the_program(retained_by_class(dump, WHOLE_OR_NOT)) == expected

    def stacks(document):
        return {thread["id"]: (thread["name"], thread["state"], [frame["method"] for frame in thread["frames"]])
                for thread in document["threads"] if "Leaks" in str(thread["frames"]) and thread["name"] != "main"}

    if threads["complete"]:
        assert stacks(threads) == stacks(cli.run_json("stack", core)) and len(stacks(threads)) >= 2


def test_same_as_visualvm(pair):
    dump = pair[0]
    subprocess.run(hprof_reader("sizes", dump), check=True)
    lines = [line.split("\t") for line in dump.with_name(dump.name + ".txt").read_text().splitlines()]
    theirs = of_the_program({name: (int(count), int(size)) for kind, name, count, size in lines if kind == "class"})
    theirs = {name: value for name, value in theirs.items() if "[" not in name}
    ours = counts(dump)
    assert len(theirs) >= 10 and {name: ours[name] for name in theirs} == theirs
    largest = cli.run_json("retained", "--by", "object", "-n", 50, "--depth", 0, dump)["objects"]
    retained = {int(each["address"], 16): each["retained_bytes"] for each in largest}
    statics = {name: (int(address), int(size)) for kind, name, address, size in lines if kind == "static"}
    for name in "CACHE", "CHAIN":
        assert retained[statics[name][0]] == statics[name][1]


def test_every_command_agrees_with_the_core(pair, folder):
    dump, core = pair
    for command, *rest in [
        ("print", "Leaks.CACHE.get(7).text + Leaks.CACHE.get(7).wide + Leaks.CACHE.get(7).letter"),
        ("print", "Leaks.ARRAYS.get(2)"),
        ("print", "Leaks$Values.counter"),
        ("objects", "Leaks$Entry", "--where", "number % 5000 == 1", "--print", "text, precise", "--sort", "number"),
        ("path", "Leaks$Tail"),
        ("path", "Leaks$ByInterpreted"),
        ("path", "Leaks$ByJniGlobal"),
        ("path", "--weak", "Leaks$OnlySoft"),
    ]:
        assert cli.run(command, dump, *rest).stdout == cli.run(command, core, *rest).stdout
    for command, *rest in [("histo",), ("retained",), ("memory",), ("stack", "--locals"), ("classes",), ("why",),
                           ("report", "-o", folder / "report.html"), ("memory", "--diff", dump)]:
        cli.check_schema(cli.run_json(command, dump, *rest))
    memory = cli.run("memory", dump).stdout
    assert "unmanaged" not in memory and "Leaks.CACHE" in memory and "CACHE" in (folder / "report.html").read_text()
    assert not of_the_program(counts(core, "--live", "--diff", dump))
    assert "Leaks$ByInterpreted" in cli.run("stack", "--locals", "--thread", "interpreted", dump).stdout
    loaders = [[each["class"] for each in cli.run_json("classes", target)["loaders"]] for target in pair]
    assert set(loaders[0]) == set(loaders[1]) and "Leaks$Isolating" in loaders[0]


def test_our_own_dumps_plain_and_packed(pair, folder):
    core = pair[1]
    for name in "ours.hprof", "ours.hprof.gz":
        cli.run("dump", core, "-o", folder / name)
        assert of_the_program(retained_by_class(folder / name)) == of_the_program(retained_by_class(core))


def test_what_the_file_cannot_do(pair, folder):
    dump = pair[0]
    for command, *rest in [("info",), ("serve",), ("dump", "-o", folder / "out"), ("stack", "--mixed"),
                           ("classes", "--extract", "*", "-o", folder / "classes")]:
        error = cli.run(command, dump, *rest, status=1).stderr
        assert "is a heap dump, which does not hold" in error and "give a process id or a core" in error
    assert "needs the id of a process" in cli.run("profile", dump, status=2).stderr
    for command, operand in [("objects", "java.util.List"), ("path", "java.util.List"),
                             ("print", "Leaks.KEYS instanceof java.util.List")]:
        assert "interface" in cli.run(command, dump, operand, status=1).stderr
    assert cli.run("print", dump, "Leaks.KEYS instanceof java.util.HashMap").stdout == "false\n"


def test_cut_anywhere(pair, folder):
    data, whole, cut = pair[0].read_bytes(), counts(pair[0]), folder / "cut.hprof"
    generator = random.Random(17)
    for size in [len(data) - 1, len(data) - 9, *(generator.randrange(len(data) // 2, len(data)) for _ in range(3))]:
        cut.write_bytes(data[:size])
        kept = counts(cut, status=3)
        assert all(kept[name][0] <= whole[name][0] for name in kept) and kept["java.lang.Class"][0] > 400
        assert (kept == whole) if size >= len(data) - 9 else sum(count for count, _ in kept.values()) > 500
        for command in "retained", "memory", "stack", "why":
            assert "is cut short" in cli.run(command, cut, status=3).stderr
    cut.write_bytes(data[:1000])
    assert "ends before its first object" in cli.run("histo", cut, status=1).stderr


def test_within_a_small_memory_limit(folder):
    with overfull("17", folder, "static", "-Xmx160m", "-XX:+UseSerialGC"):
        dump = folder / "heap.hprof"
    with Cgroup("memory") as group, dump.open() as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        group.limit_memory(48 << 20)
        assert dump.stat().st_size > 120 << 20
        assert "Overfull.UPLOADS" in run_under(group.launcher, "retained", dump).stdout


def overfull(name, folder, trouble, *flags):
    flags = ["-Xmx24m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=heap.hprof",
             "-XX:+DisplayVMOutputToStderr", *flags]
    return run_program(jdk(name), folder, "Overfull", flags, (trouble,))


@pytest.mark.parametrize("name, trouble, flags, holder", [
    ("8", "static", [], "Overfull.UPLOADS"),
    ("25", "local", ["-XX:+UseG1GC", "-XX:HeapDumpGzipLevel=1"], 'thread "uploader"'),
    ("17", "large", [], "may have been large"),
])
def test_why_names_the_failing_thread_and_the_holder(name, trouble, flags, holder, folder):
    with overfull(name, folder, trouble, *flags):
        document = cli.run_json("why", *folder.glob("heap.hprof*"))
    cli.check_schema(document)
    finding = document["findings"][0]
    assert 'OutOfMemoryError in thread "uploader"' in finding["title"]
    assert holder in finding["title"] + finding["explanation"] and "Overfull.java" in str(finding)


def test_a_cut_keeps_the_objects_whose_holder_it_takes(folder):
    with overfull("17", folder, "local", "-XX:+UseSerialGC"):
        dump = folder / "heap.hprof"
    os.truncate(dump, dump.stat().st_size * 3 // 4)  # This JDK writes the roots last.
    uploads = counts(dump, status=3)["Overfull$Upload"][0]
    assert uploads > 3000 and retained_by_class(dump, 3)["Overfull$Upload"][0] == uploads
    finding = cli.run_json("why", dump, status=3)["findings"][0]
    assert "Overfull$Upload" in finding["explanation"] and "the file has lost" in finding["explanation"]
    assert "Overfull.java" in finding["title"]


def test_the_parts_that_a_killed_jvm_leaves(folder):
    """No kill can be timed, so a whole dump is taken apart into what lies on the disk at two moments."""
    with overfull("25", folder, "static", "-XX:+UseSerialGC"):
        dump = folder / "heap.hprof"
    data, whole, starts, at = dump.read_bytes(), counts(dump), {}, 31
    while at < len(data):
        starts.setdefault(data[at], []).append(at)
        at += 9 + struct.unpack_from(">I", data, at + 5)[0]
    names, segments, (end,) = starts[0x02][0], starts[0x1C], starts[0x2C]
    middle = segments[len(segments) // 2]

    dump.with_suffix(".hprof.p1").write_bytes(data[middle:end])
    assert counts(dump) == whole
    dump.write_bytes(data[:segments[-3] + 100])  # It has moved the first part, and is moving the second.
    assert counts(dump, status=3) == whole
    title = cli.run_json("why", dump, status=3)["findings"][0]["title"]
    assert 'in thread "uploader"' in title and "Overfull.UPLOADS" in title

    dump.write_bytes(data[:names - 5])  # It is writing the parts, and the names of classes are still in its buffer.
    dump.with_suffix(".hprof.p0").write_bytes(gzip.compress(data[segments[0]:middle], 1))
    dump.with_suffix(".hprof.p1").write_bytes(data[middle:end] + data[middle:middle + 100])
    kept = counts(dump, status=3)
    assert kept["[B"][0] == whole["[B"][0]
    assert sum(count for count, _ in kept.values()) == sum(count for count, _ in whole.values())
    result = cli.run("path", dump, "byte[]", status=3)
    assert ".UPLOADS" in result.stdout and "lacks the names of" in result.stderr
    assert "a part of a heap dump" in cli.run("why", dump.with_suffix(".hprof.p1"), status=1).stderr


def test_why_finds_owners_and_executors_and_says_what_it_cannot(folder):
    with overfull("17", folder, "hang") as jvm:
        jvm.jcmd("GC.heap_dump", str(folder / "heap.hprof"))
    document = cli.run_json("why", folder / "heap.hprof")
    by_kind = {finding["kind"]: str(finding) for finding in document["findings"]}
    assert set(by_kind) == {"deadlock", "starved_executor"}
    assert "first" in by_kind["deadlock"] and "second" in by_kind["deadlock"]
    assert "lone worker" in by_kind["starved_executor"]
    checks = {check["kind"]: check for check in document["checks"]}
    for kind in "crash", "safepoint", "full_heap", "full_metaspace":
        assert checks[kind]["result"] == "not_checked" and "a core" in checks[kind]["note"]
    assert checks["lock_queue"]["result"] == "unsure" and "1 thread" in checks["lock_queue"]["note"]
    assert checks["class_deadlock"]["result"] == "unsure" and "2 threads" in checks["class_deadlock"]["note"]


@pytest.mark.parametrize("version, id_size, step", [("1.0.1", 4, 1), ("1.0.1", 8, 4096), ("1.0.2", 4, 4096)])
def test_old_variants(version, id_size, step, folder):
    dump = folder / "old.hprof"
    dump.write_bytes(small_dump(version, id_size, step))
    assert "these are assumed" in cli.run("histo", dump).stderr
    assert counts(dump)["Shop"] == (2, 32 if id_size == 4 else 48)
    assert cli.run("print", dump, "Shop.FIRST.name + Shop.FIRST.stock[1]").stdout == '"corner-6"\n'
    assert "at Shop.open(Shop.java:7)" in cli.run("stack", "--thread", "main", dump).stdout
    paths = cli.run("path", dump, "Shop").stdout
    assert "Shop.FIRST" in paths and "Shop.open" in paths


def test_a_segment_whose_length_was_never_filled_in(folder):
    data = small_dump()[:-9]
    start = data.index(b"\x1c\0\0\0\0")
    (folder / "cut.hprof").write_bytes(data[:start + 5] + struct.pack(">I", 0) + data[start + 9:-40])
    assert counts(folder / "cut.hprof", status=3)["Shop"][0] == 2
    assert "Shop.open" in cli.run("stack", folder / "cut.hprof", status=3).stdout


@pytest.mark.parametrize("data, phrase", [
    (small_dump("1.0.3"), "Android"),
    (small_dump("2.0.0"), 'version "2.0.0"'),
    (small_dump(id_size=5), "ids of 5 bytes"),
    (b"JAVA PROFILE 1.0.2\0", "ends inside its header"),
], ids=["android", "version", "ids", "header"])
def test_refusals(data, phrase, folder):
    (folder / "file").write_bytes(data)
    assert phrase in cli.run("histo", folder / "file", status=1).stderr
