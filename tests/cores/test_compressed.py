"""Compressed cores give what plain ones give, at the cost of no more disk than their data."""

import os
import pty
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from cores.subjects import assert_same_where_known, take_core, threads
from support import cli
from support.processes import spawn


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    path = take_core("8", tmp_path_factory.mktemp("a folder with spaces"), "-XX:+UseSerialGC")
    yield path
    path.unlink()


def pack(command, source, packed):
    with open(source, "rb") as plain, open(packed, "wb") as out:
        subprocess.run([*command.split(), "-c"], stdin=plain, stdout=out, check=True)
    return packed


@pytest.mark.parametrize("command", [
    "zstd -1", "lz4", "xz -0", "gzip -1",
    *(pytest.param(each, marks=pytest.mark.thorough)
      for each in ("pzstd -q", "zstd --long=31", "xz -T2 -1", "lz4 -BD")),
])
def test_whole_cut_and_damaged(core, folder, command):
    packed = pack(command, core, folder / "core.java.1000.4242 (copy)")
    expected, _ = threads(core)
    os.utime(packed, (0, 86400))
    document = cli.run_json("stack", packed)
    assert {thread["id"]: thread for thread in document["threads"]} == expected
    assert (document["target"]["core"], document["target"]["time"]) == (str(packed), "1970-01-02T00:00:00Z")

    data = packed.read_bytes()
    packed.write_bytes(data[:-300])
    cut, warnings = threads(packed, status=3)
    assert_same_where_known(cut, expected)
    assert "stream in" in warnings[0] and "is cut short after" in warnings[0]
    packed.write_bytes(data[:-2000] + bytes(1000) + data[-1000:])
    damaged, warnings = threads(packed, status=3)
    assert damaged.keys() == expected.keys() and "is damaged (" in warnings[0] and "may be wrong" in warnings[0]
    packed.write_bytes(data[:8])
    assert "copy it again" in cli.run("stack", packed, status=1).stderr


@pytest.mark.parametrize("command", ["zstd -1", "lz4", "xz -0", "gzip -1"])
def test_streams_that_follow_one_another(folder, command):
    """The second stream holds the word that tells what the file is."""
    parts = [subprocess.check_output([*command.split(), "-c"], input=part) for part in (b"JAVA PRO", b"FILE 1.0.2")]
    (folder / "packed").write_bytes(b"".join(parts))
    assert "ends inside its header" in cli.run("histo", folder / "packed", status=1).stderr


def test_the_copy_is_sparse_and_nameless_and_shows_progress(core, folder):
    packed = pack("zstd -1", core, folder / "core.zst")
    zeros = subprocess.check_output(["zstd", "-c"], input=bytes(64 << 20))
    packed.write_bytes(packed.read_bytes() + zeros * 2000)
    (folder / "tmp").mkdir()
    terminal, its_end = pty.openpty()
    environment = os.environ | {"TMPDIR": str(folder / "tmp"), "TERM": "xterm"}
    with spawn([cli.JLOUPE, "stack", str(packed)], stderr=its_end, env=environment) as process:
        os.close(its_end)
        try:
            assert b"Unpacking the core [" in os.read(terminal, 200)
            while not (copies := [file for file in Path(f"/proc/{process.pid}/fd").iterdir()
                                  if "/tmp/jloupe-" in os.readlink(file) and file.stat().st_blocks]):
                time.sleep(0.01)
            assert copies[0].stat().st_blocks <= core.stat().st_blocks * 1.1
            assert not list((folder / "tmp").iterdir())
        finally:
            process.send_signal(signal.SIGKILL)
            os.close(terminal)


def test_no_room_to_unpack(core, folder):
    packed = pack("lz4", core, folder / "core.lz4")
    result = cli.run("stack", packed, status=1, env=os.environ | {"TMPDIR": str(folder / "missing")})
    assert "set TMPDIR to a folder with room for the unpacked core" in result.stderr
    result = cli.run("stack", packed, status=1,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)))
    assert "set TMPDIR" in result.stderr and "File too large" in result.stderr
