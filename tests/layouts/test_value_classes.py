"""The preview of value classes in JDK 28."""

import collections
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import cli
from support.class_files import parse
from support.heaps import hprof_reader, parse_histogram
from support.jdks import BUILD, jdk
from support.jvm import SMALL, Jvm

COMPILED = ["-Xbatch", "-XX:-TieredCompilation", "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=compileonly,Flat::inner", "-XX:CompileCommand=dontinline,Flat::rest"]


def compile_flat():
    """Its source is kept as text, since no formatter knows its syntax yet."""
    source = BUILD / "classes/Flat.java"
    source.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).parent / "java/Flat.java.txt", source)
    return jdk("28").compile(source, options=("--enable-preview", "--release", "28", "-Xlint:-preview"))


@pytest.fixture(scope="module", params=[
    "-XX:+UseSerialGC",
    pytest.param("-XX:+UseZGC", marks=pytest.mark.thorough),
    pytest.param("-XX:+UseG1GC -XX:-UseCompactObjectHeaders", marks=pytest.mark.thorough)])
def jvm(request, tmp_path_factory):
    flags = [*SMALL, *COMPILED, *request.param.split(), "--enable-preview", "-cp", str(compile_flat())]
    with Jvm(jdk("28"), tmp_path_factory.mktemp("flat"), [*flags, "Flat"]) as started:
        yield started


def printed(jvm, *arguments):
    return " ".join(re.sub(r"@0x\w+", "", cli.run("print", jvm.pid, *arguments).stdout).split())


def test_print_shows_flat_fields_and_elements(jvm):
    assert printed(jvm, "Flat.holder.point") == "Flat$Point[x=3, y=-4]"
    assert printed(jvm, "Flat.holder.none") == "null"
    assert printed(jvm, "Flat.holder.nested.label.text") == '"deep"'
    assert printed(jvm, "Flat.holder.boxed + Flat.holder.after") == "12352"
    assert printed(jvm, "Flat.numbers") == "Integer[3] {1000, null, 3000}"
    assert printed(jvm, "Flat.owners[2].big.bytes.length") == str(1 << 20)


def test_the_debugger_sees_the_same_in_a_core(jvm):
    cli.run("capture", jvm.pid, "-o", jvm.folder / "core")
    script = "print Flat.holder.nested.label.text\nprint Flat.numbers\n"
    shown = cli.run("debug", jvm.folder / "core", input=script).stdout
    assert '"deep"' in shown and "{1000, null, 3000}" in shown


COMPARISONS = {
    "Flat.holder.point == Flat.holder.point": "true",
    "Flat.holder.point == Flat.samples[3]": "true",
    "Flat.holder.point != Flat.samples[3]": "false",
    "Flat.holder.point == Flat.samples[4]": "false",
    "Flat.holder.point == Flat.holder.none": "false",
    "Flat.holder.nested == Flat.samples[7]": "true",
    "Flat.holder.nested == Flat.samples[8]": "false",
    "Flat.numbers[0] == Flat.samples[0]": "true",
    "Flat.numbers[0] == Flat.numbers[2]": "false",
    "Flat.empties[0] == Flat.empties[1]": "true",
    "Flat.owners[0] == Flat.owners[2]": "false",
    "Flat.chains[0] == Flat.chains[1]": "true",
    "Flat.chains[0] == Flat.chains[2]": "false",
    "(Object) 1000 == Flat.samples[0]": "true",
    "(Object) 1000 == Flat.samples[2]": "false",
}


def test_value_objects_are_compared_by_their_fields(jvm):
    theirs = printed(jvm, "Flat.sameAsNext").strip('"')
    assert set(theirs) == {"=", "x"}
    expected = COMPARISONS | {f"Flat.samples[{i}] == Flat.samples[{i + 1}]": "true" if mark == "=" else "false"
                              for i, mark in enumerate(theirs)}
    assert {each: printed(jvm, each) for each in expected} == expected

    core = jvm.folder / "compared.core"
    cli.run("capture", jvm.pid, "-o", core)
    shown = cli.run("debug", core, input="".join(f"print {each}\n" for each in expected)).stdout
    assert dict(zip(expected, re.findall(r"\b(true|false)$", shown, re.MULTILINE))) == expected
    # Other debuggers compare the ids.
    script = "".join(f"print Flat.{each}\n"
                     for each in ("samples[16]", "samples[17]", "holder.derived", "samples[18]"))
    first, second, flat, other = re.findall(r"Derived(@\w+)", cli.run("debug", core, input=script).stdout)
    assert first == second == flat != other


def totals(text):
    """The JVM has a row for each way in which the arrays of a class are stored."""
    sums = collections.Counter()
    for name, count, size in parse_histogram(text):
        if re.match(r"\[LFlat|\[Ljava.lang.Short|Flat\$(Big|Holder)", name):
            sums.update({(name, "instances"): count, (name, "bytes"): size})
    return sums


def test_the_histogram_is_the_jvms(jvm):
    theirs = totals(jvm.jcmd("GC.class_histogram"))
    assert totals(cli.run("histo", "--live", jvm.pid).stdout) == theirs and len(theirs) >= 8


def test_references_in_flat_values_hold_their_objects(jvm):
    paths = cli.run("path", jvm.pid, "Flat$Big").stdout
    assert "3 instances are strongly reachable" in paths
    assert re.search(r"Flat\$Holder \w+\n +\.owner\S* Flat\$", paths) and "static Flat.owners" in paths
    assert re.search(r"2\.0 MiB .* Flat\$Owner\[3\]", cli.run("retained", jvm.pid).stdout)


def test_a_dump_has_an_instance_for_each_flat_value(jvm):
    file = jvm.folder / "flat.hprof"
    cli.run("dump", "--live", jvm.pid, "-o", file)
    subprocess.run(hprof_reader("list", file), check=True, timeout=170)
    objects = [line.split("\t") for line in Path(f"{file}.txt").read_text().splitlines() if line.startswith("object")]
    counts = collections.Counter(each[1] for each in objects)
    # The JVM keeps one more object of each value class, from which it copies a null.
    assert [counts[f"Flat${name}"] for name in ("Owner", "Nested", "Label", "Big")] == [3 + 1, 4 + 1, 3 + 1, 3]
    assert counts["java.lang.Short"] >= 300 and len({each[2] for each in objects}) == len(objects)
    subprocess.run(hprof_reader("retained", file), check=True, timeout=170)
    retained = dict(line.split("\t") for line in Path(f"{file}.txt").read_text().splitlines())
    (owners,) = [each[2] for each in objects if each[1] == "Flat$Owner[]"]
    assert int(retained[owners]) > 2 << 20


def test_frames_that_have_made_room_for_their_arguments(jvm):
    threads = {thread["name"]: thread for thread in cli.run_json("stack", jvm.pid)["threads"]}
    point = "Flat$Point[x=41, y=9]"
    for name, maybe in [("with point", point), ("without point", "null"), ("virtual", point)]:
        frames = threads[name]["frames"]
        index = [frame["method"] for frame in frames].index("inner")
        assert [frame["method"] for frame in frames[index - 1:index + 2]] == ["rest", "inner", "outer"]
        assert frames[index]["mode"] == "compiled" and frames[-1]["method"] in ("run", "enter")
        place = ["--thread", name, "--frame", index]
        assert printed(jvm, *place, "wide.a + wide.h + wide.name") == '"49wide"'
        assert printed(jvm, *place, "maybe") == maybe


def test_extracted_classes_are_the_originals(jvm):
    for entry in cli.run_json("classes", jvm.pid, "--extract", "Flat*", "-o", jvm.folder / "out")["classes"]:
        if not entry["hidden"]:
            ours = parse(Path(entry["file"]).read_bytes())
            theirs = parse((compile_flat() / f"{entry['name']}.class").read_bytes())
            del ours["pool"][len(theirs["pool"]):]
            assert ours == theirs, entry["name"]
