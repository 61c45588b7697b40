"""Captures of real JVMs, held against their memory, and read by jloupe and by gdb."""

import mmap
import os
import re
import resource
import signal
import struct
import subprocess
from pathlib import Path

import pytest

from support import cli
from support.jdks import jdk, newer
from support.jvm import run_program
from support.processes import spawn

PT_LOAD, PT_NOTE = 1, 4
MEBIBYTE = 1 << 20


def program_headers(data):
    """Each as type, offset, address and size in the file."""
    (start,), (count,) = struct.unpack_from("<Q", data, 32), struct.unpack_from("<H", data, 56)
    return [struct.unpack_from("<I4xQQ8xQ", data, start + index * 56) for index in range(count)]


def notes(data):
    ((_, position, _, size),) = [header for header in program_headers(data) if header[0] == PT_NOTE]
    found, end = {}, position + size
    while position < end:
        name_size, body_size, kind = struct.unpack_from("<III", data, position)
        body = position + 12 + (name_size + 3) // 4 * 4
        found[data[position + 12:position + 11 + name_size], kind] = slice(body, body + body_size)
        position = body + (body_size + 3) // 4 * 4
    return found


def mapped(path):
    with open(path, "r+b") as file:
        return mmap.mmap(file.fileno(), 0)


def footprint(pid):
    """The resident memory that no file backs, and the blocks of the shared memory."""
    status = Path(f"/proc/{pid}/status").read_text()
    shared = [link.stat().st_blocks for link in Path(f"/proc/{pid}/fd").iterdir() if "memfd" in os.readlink(link)]
    return [int(re.search(rf"{name}:\s*(\d+)", status)[1]) for name in ("RssAnon", "RssShmem")], shared


def without_privilege():
    """Takes away what lets root open /proc/PID/map_files."""
    return ["setpriv", "--bounding-set=-sys_admin,-checkpoint_restore"] if os.geteuid() == 0 else []


def read_memory(memory, address, size):
    """Newer C libraries put the guard page of a stack inside its mapping. Nobody can read that."""
    try:
        return os.pread(memory.fileno(), size, address)
    except OSError:
        return bytes(4096) + (read_memory(memory, address + 4096, size - 4096) if size > 4096 else b"")


def without_clocks(text):
    """Time goes on for a stopped JVM too."""
    return re.sub(r" cpu=\S+ms elapsed=\S+s|  That is .* since the JVM started.\n", "", text.partition("\n")[2])


@pytest.mark.parametrize("name, flags", [("8", "-XX:+UseParallelGC"), ("11", "-XX:+UseG1GC"), ("17", "-XX:+UseZGC"),
                                         ("21", "-XX:+UseShenandoahGC"), ("25", "-XX:+UseZGC")] + newer("-XX:+UseG1GC"))
def test_a_capture_equals_the_memory_and_needs_no_jdk(folder, name, flags):
    java, core = jdk(name), folder / "core"
    with run_program(java, folder, "Resting", [flags, "-Xms128m"]) as jvm:
        jvm.stop()
        while "collect" in cli.run("stack", jvm.pid, status=(0, 3)).stderr:
            jvm.resume()
            jvm.ask("nothing")
            jvm.stop()
        commands = (["stack"], ["stack", "--mixed", "--thread", "^parked$"], ["info"], ["classes"])
        live = [without_clocks(cli.run(*command, jvm.pid).stdout) for command in commands]
        before = footprint(jvm.pid)
        subprocess.run([*without_privilege(), cli.JLOUPE, "capture", str(jvm.pid), "-o", core], check=True, timeout=120)
        assert footprint(jvm.pid) == before and jvm.thread_states() == {"T"}
        assert core.stat().st_mode & 0o777 == 0o600
        assert core.stat().st_blocks * 512 < sum(before[0]) * 1024 + 64 * MEBIBYTE < core.stat().st_size

        data, compared = mapped(core), 0
        segments = {address: (offset, size) for kind, offset, address, size in program_headers(data) if kind == PT_LOAD}
        heap_views = []
        with open(f"/proc/{jvm.pid}/mem", "rb", buffering=0) as memory:
            for line in Path(f"/proc/{jvm.pid}/maps").read_text().splitlines():
                start, end = (int(word, 16) for word in line.split()[0].split("-"))
                offset, size = segments[start]
                assert size == end - start or not re.match(r"rw|r.xp", line.split()[1]), line
                if "memfd" in line and int(line.split()[2], 16) == 0:
                    heap_views.append(offset)
                for done in range(0, size, MEBIBYTE):
                    theirs = read_memory(memory, start + done, min(MEBIBYTE, size - done))
                    is_same = data[offset + done:offset + done + len(theirs)] == theirs
                    assert is_same, line
                    compared += len(theirs)
        assert compared > 128 * MEBIBYTE
        assert heap_views == heap_views[:1] * {"17": 3, "25": 1}.get(name, 0)
        assert bool(heap_views) == ("ZGC" in flags)

    assert struct.unpack_from("<Q", data[notes(data)[b"JLOUPE", 0x4a4c0001]]) == (1,)
    libraries = struct.iter_unpack("<QQQ", data[notes(data)[b"JLOUPE", 0x4a4c0002]])
    libjvm = next(java.home.glob("**/server/libjvm.so")).read_bytes()
    assert any(data[offset:offset + size] == libjvm for _, offset, size in libraries)
    # No path in the capture leads to a file any more.
    files = notes(data)[b"CORE", 0x46494c45]
    paths = slice(files.start + 16 + 24 * struct.unpack_from("<Q", data, files.start)[0], files.stop)
    data[paths] = data[paths].replace(b"/lib/", b"/gon/")
    for command, expected in zip(commands, live):
        assert without_clocks(cli.run(*command, core).stdout).replace("/gon/", "/lib/") == expected
    assert cli.run("classes", core, "--extract", "java.lang.String", "-o", folder).stdout


def test_gdb_unwinds_every_thread_of_a_busy_jvm(folder):
    java = jdk("21")
    with run_program(java, folder, "Resting", ["-XX:+UseG1GC", "-Xmx32m"]) as jvm:
        jvm.ask("churn forever")
        for _ in range(3):
            document = cli.run_json("capture", jvm.pid, "-o", folder / "core", "--force")
            cli.check_schema(document)
            assert '"churn"' in cli.run("stack", folder / "core").stdout
        assert jvm.ask("nothing") == "DONE"
    text = subprocess.run(["gdb", "-nx", "-batch", "-iex", "set auto-load off", "-iex", "set debuginfod enabled off",
                           java.tool("java"), folder / "core", "-ex", "thread apply all bt 12"],
                          check=True, capture_output=True, text=True, timeout=170).stdout
    assert len(re.findall(r"^Thread \d+ .*LWP", text, re.MULTILINE)) == document["threads"] > 8
    assert "JLI_Launch" in text and "VMThread::run" in text


def test_no_collection_is_forced_and_failures_leave_nothing(folder):
    out = folder / "out"
    out.mkdir()
    with run_program(jdk("17"), folder, "Resting", ["-XX:+UseSerialGC", "-Xms128m", "-XX:+AlwaysPreTouch"]) as jvm:
        collections = cli.run_json("info", jvm.pid)["heap"]["collections"]
        assert "paused for" in cli.run("capture", jvm.pid, "-o", out / "core").stdout
        assert cli.run_json("info", jvm.pid)["heap"]["collections"] == collections
        assert "--force" in cli.run("capture", jvm.pid, "-o", out / "core", status=1).stderr
        assert "process id" in cli.run("capture", out / "core", "-o", out / "other", status=2).stderr
        assert "-o FILE" in cli.run("capture", jvm.pid, status=2).stderr
        assert "not a JVM" in cli.run("capture", os.getpid(), "-o", out / "other", status=1).stderr
        (out / "core").unlink()
        limited = cli.run("capture", jvm.pid, "-o", out / "core", status=1,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (MEBIBYTE, MEBIBYTE)))
        assert "ulimit -f" in limited.stderr and not list(out.iterdir())

        command = ["env", "--default-signal=INT", cli.JLOUPE, "capture", str(jvm.pid), "-o", str(out / "core")]
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            was_cut_in_pause = False
            while not was_cut_in_pause:
                capture = spawn(command, stdout=subprocess.DEVNULL)
                while capture.poll() is None and "t" not in jvm.thread_states():
                    pass
                capture.send_signal(signal.SIGSTOP)
                if capture.returncode is None:
                    os.waitid(os.P_PID, capture.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
                was_cut_in_pause = "t" in jvm.thread_states()
                capture.send_signal(number)
                capture.send_signal(signal.SIGCONT)
                status = capture.wait()
                if not was_cut_in_pause:
                    (out / "core").unlink(missing_ok=True)
            assert status == -number and not list(out.iterdir())
            assert jvm.ask("nothing") == "DONE"
