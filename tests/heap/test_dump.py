"""`dump`, read by VisualVM's library and held against the JVM's own dump of the same heap."""

import collections
import os
import resource
import signal
import stat
import subprocess
import zlib

import pytest

from support import cli
from support.agent import sanitizer_settings
from support.heaps import hprof_reader, run_leaks
from support.jdks import MAIN, jdk, newer
from support.jvm import run_program


def read(*files):
    subprocess.run(hprof_reader("list", *files), check=True)
    listings = []
    for file in files:
        records = collections.defaultdict(set)
        for line in file.with_name(file.name + ".txt").read_text().splitlines():
            kind, *rest = line.replace("<unresolved string 0x0>", "Unknown Source").split("\t")
            records[kind].add(tuple(rest))
        listings.append(records)
    return listings


def of_the_program(records):
    return {record for record in records if record[0].startswith("Leaks")}


@pytest.mark.parametrize(
    "name, flags",
    [(name, "") for name in MAIN]
    + [("17", "-XX:+UseShenandoahGC -XX:-UseCompressedOops"), ("25", "-XX:+UseZGC -XX:+UseCompactObjectHeaders")]
    + newer(""),
)
def test_same_as_the_jvms_own_dump(name, flags, folder):
    ours, theirs = folder / "ours.hprof", folder / "theirs.hprof"
    with run_leaks(jdk(name), folder, flags) as jvm:
        jvm.ask("gc")
        while True:
            theirs.unlink(missing_ok=True)
            jvm.jcmd("GC.heap_dump", str(theirs))
            before = cli.run_json("info", jvm.pid)["heap"]["collections"]
            document = cli.run_json("dump", jvm.pid, "--force", "-o", ours)
            if cli.run_json("info", jvm.pid)["heap"]["collections"] == before:
                break
    cli.check_schema(document)
    assert ours.read_bytes().startswith(b"JAVA PROFILE 1.0.2\0") and document["file_bytes"] == ours.stat().st_size
    our, their = read(ours, theirs)
    assert len(their["object"]) > 150_000 and any("Leaks$$Lambda" in record[0] for record in their["object"])
    for kind in ("class", "object"):
        assert of_the_program(our[kind]) == of_the_program(their[kind])
        # A few objects change as the JVM's own threads deal with cleared references after the collection.
        assert len(their[kind] - our[kind]) <= 25, sorted(their[kind] - our[kind])[:10]
    assert {record for record in their["object"] if record[0] == "long[]"} <= our["object"]
    assert of_the_program(their["root"]) <= our["root"] and len(of_the_program(their["root"])) >= 4
    stacks = {record for record in their["root"] if "Leaks" in record[2] and "main" not in record[2]}
    assert len(stacks) >= 2 and stacks <= our["root"]


def gzip_members(data):
    while data:
        unpacker = zlib.decompressobj(wbits=31)
        yield unpacker.decompress(data)
        assert unpacker.eof
        data = unpacker.unused_data


def gzip_comment(data):
    """That of the first member, whose header has no other optional part."""
    assert data[:4] == b"\x1f\x8b\x08\x10"
    return data[10:data.index(0, 10)].decode()


def test_gzip_live_and_the_rules_for_output_files(folder):
    with run_leaks(jdk("21"), folder) as jvm:
        jvm.jcmd("GC.heap_dump", "-all", "-gz=1", str(folder / "theirs.hprof.gz"))
        core = jvm.core()
    plain, packed, live = (folder / name for name in ("plain.hprof", "packed.hprof.gz", "live.hprof"))
    cli.run("dump", core, "-o", plain)
    cli.run("dump", core, "-o", packed)
    cli.run("dump", "--live", core, "-o", live)
    # Eclipse MAT seeks by this comment. It takes an empty member for the end, and never gets past a larger one.
    assert gzip_comment(packed.read_bytes()) == gzip_comment((folder / "theirs.hprof.gz").read_bytes())
    block_size = int(gzip_comment(packed.read_bytes()).removeprefix("HPROF BLOCKSIZE="))
    members = list(gzip_members(packed.read_bytes()))
    assert len(members) > 4 and all(0 < len(member) <= block_size for member in members)
    (folder / "unpacked.hprof").write_bytes(b"".join(members))
    everything, unpacked, only_live = read(plain, folder / "unpacked.hprof", live)
    assert everything == unpacked and packed.stat().st_size < plain.stat().st_size / 2
    assert {record[0] for record in of_the_program(everything["object"] - only_live["object"])} >= {
        "Leaks$Garbage",
        "Leaks$OnlyWeak",
    }
    assert ("Leaks$ByVirtual", "lambda") in {(record[0], record[2][:6]) for record in everything["root"]}

    assert stat.S_IMODE(plain.stat().st_mode) == 0o600
    before = sorted(os.listdir(folder)), plain.stat().st_mtime_ns
    assert "--force" in cli.run("dump", core, "-o", plain, status=1).stderr

    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (3 << 20, 3 << 20))

    assert "plain.hprof" in cli.run("dump", core, "--force", "-o", plain, status=1, preexec_fn=limit_files).stderr
    assert (sorted(os.listdir(folder)), plain.stat().st_mtime_ns) == before


@pytest.mark.applies(when=not sanitizer_settings())  # It repeats what the others run under the sanitizers.
def test_an_array_too_long_for_a_record_is_cut_with_a_warning(folder):
    with run_program(jdk("17"), folder, "Hoarder", ["-Xmx5g", "-XX:+UseEpsilonGC"], ("huge",)) as jvm:
        assert cli.run_json("histo", jvm.pid)["classes"][0]["bytes"] > 8 * 540_000_000
        result = cli.run("dump", jvm.pid, "-o", folder / "huge.hprof", status=3)
    assert "1 arrays are cut to the 4 GiB" in result.stderr
    (listing,) = read(folder / "huge.hprof")
    assert (
        max(int(record[2].split(":")[0]) for record in listing["object"] if record[0] == "long[]")
        == (2**32 - 1 - 18) // 8
    )
