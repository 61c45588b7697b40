"""What jloupe makes of the kernel's files, for which these tests put up stand-ins, and its OOM score."""

import re
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import cli
from support.agent import sanitizer_settings
from support.jdks import jdk
from support.jvm import compile_program, run_program
from support.processes import spawn
from support.scarcity import MIB, run_under, with_mounts, with_tmpfs

GIB = 1024
MACHINE = {"MemTotal": 64 * GIB, "MemAvailable": 60 * GIB}


@pytest.fixture(scope="module")
def jvm(tmp_path_factory):
    """It may grow to 4 GiB, and its copy takes about 100 MiB."""
    flags = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms128m", "-Xmx4g"]
    with run_program(jdk("17"), tmp_path_factory.mktemp("jvm"), "Crowded", flags, ("mebibytes", "48")) as started:
        yield started


def write_tree(top, files):
    """Numbers are in MiB."""
    for name, value in files.items():
        if isinstance(value, dict):
            value = "\n".join(f"{key} {size * MIB}" for key, size in value.items())
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / "new").write_text(f"{value * MIB if isinstance(value, int) else value}\n")
        (top / "new").rename(top / name)


def stand_in(folder, files, machine=MACHINE, version=2, root="/"):
    """A launcher under which jloupe is in the cgroup /pods/pod/app, and the files are those of the mounted part."""
    write_tree(folder / "the groups", files)
    (folder / "the groups" / Path("/pods/pod/app").relative_to(root)).mkdir(parents=True, exist_ok=True)
    kind, line = ("cgroup2 cgroup2 rw", "0:") if version == 2 else ("cgroup cgroup rw,cpu,memory", "4:cpu,memory")
    (folder / "mountinfo").write_text(f"30 20 0:26 {root} {folder}/the\\040groups rw shared:4 - {kind}\n")
    (folder / "cgroup").write_text(f"5:pids:/elsewhere\n{line}:/pods/pod/app\n")
    (folder / "meminfo").write_text("".join(f"{key}: {size * 1024} kB\n" for key, size in machine.items()))
    return (*with_tmpfs(folder / "tmpfs"),
            *with_mounts(f"cd '{folder}'; mount --bind meminfo /proc/meminfo; mount --bind cgroup /proc/$$/cgroup; "
                         "mount --bind mountinfo /proc/$$/mountinfo"))


def full(group, statistics, limit="max"):
    return {f"{group}memory.{limit}": 8 * GIB, f"{group}memory.current": 8 * GIB - 20,
            f"{group}memory.stat": statistics}


def full_in_version_1(group, limit, statistics):
    return {f"{group}memory.limit_in_bytes": limit, f"{group}memory.usage_in_bytes": 8 * GIB - 20,
            f"{group}memory.stat": statistics}


APP, POD = "pods/pod/app/", "pods/pod/"
CACHE = {"file": 7 * GIB, "active_file": 3 * GIB, "inactive_file": 4 * GIB}
SWAP = {**MACHINE, "SwapFree": 8 * GIB}
NO_LIMIT = "9223372036854771712"
SITUATIONS = {
    "no limit": (True, {"files": {APP + "memory.max": "max", APP + "memory.current": 8 * GIB}}),
    "full": (False, {"files": full(APP, {"anon": 7 * GIB})}),
    "full of page cache": (True, {"files": full(APP, CACHE)}),
    "full of cached inodes": (True, {"files": full(APP, {"slab_reclaimable": 7 * GIB})}),
    "full of tmpfs": (False, {"files": full(APP, {"file": 7 * GIB, "shmem": 7 * GIB, "inactive_anon": 7 * GIB})}),
    "full to memory.high": (False, {"files": {APP + "memory.max": "max", **full(APP, {}, "high")}}),
    "a full ancestor": (False, {"files": {**full(APP, CACHE), **full(POD, {})}}),
    "a container's view": (False, {"files": full("", {}), "root": "/pods/pod/app"}),
    "room that the JVM will need": (False, {"files": full(APP, {"inactive_file": 256})}),
    "swap": (True, {"files": full(APP, {}), "machine": SWAP}),
    "swap that is forbidden": (False, {"files": {**full(APP, {}), POD + "memory.swap.max": 0}, "machine": SWAP}),
    "a full machine": (False, {"files": {}, "machine": {"MemTotal": 64 * GIB, "MemAvailable": 20}}),
    "v1 full of page cache": (True, {
        "files": full_in_version_1(APP, 8 * GIB, {"total_inactive_file": 7 * GIB}), "version": 1}),
    "v1 with a hidden ancestor": (False, {
        "files": full_in_version_1("", NO_LIMIT, {"hierarchical_memory_limit": 8 * GIB}), "version": 1,
        "root": "/pods/pod/app"}),
}


@pytest.mark.parametrize("situation", SITUATIONS)
def test_whether_a_capture_fits_in_memory(jvm, folder, situation):
    fits, facts = SITUATIONS[situation]
    result = run_under(stand_in(folder, **facts), "capture", jvm.pid, "-o", folder / "tmpfs/core", status=int(not fits))
    assert ("where the JVM can spare" in result.stderr) != fits


def test_a_busy_jvm_is_captured_at_one_moment_when_its_pages_cannot_stay_cached(folder):
    flags = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    with run_program(jdk("17"), folder, "Crowded", flags, ("counts", "4000000")) as busy:
        run_under(stand_in(folder, full(APP, {})), "capture", busy.pid, "-o", folder / "core")
    first, last = (int(cli.run("print", folder / "core", f"Crowded.counts.array[{index}]").stdout)
                   for index in (0, 3999999))
    assert last > 0 and first - last in (0, 1)


@contextmanager
def debugger(launcher, *arguments):
    """Once it has answered a command."""
    with spawn([*launcher, cli.JLOUPE, "debug", *map(str, arguments)], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
               stderr=subprocess.PIPE) as process:
        try:
            process.stdin.write("threads\n")
            process.stdin.flush()
            assert any("Finalizer" in line for line in process.stdout), process.stderr.read()
            yield process
        finally:
            process.send_signal(signal.SIGKILL)


def temporary_files(process):
    """The folder of each that is mapped, by its permissions."""
    maps = Path(f"/proc/{process.pid}/maps").read_text()
    return dict(re.findall(r" (r--p|rw-s) .* (/.*)/jloupe-\w+ \(deleted\)", maps))


def test_short_room_sends_the_copy_and_the_tables_to_a_disk(jvm, folder):
    with debugger(stand_in(folder, full(APP, {})), jvm.pid) as process:
        files = temporary_files(process)
        assert len(files) == 2 and str(folder / "tmpfs") not in files.values()


def test_ample_room_is_used_and_given_back_when_the_jvm_needs_it(jvm, folder):
    with debugger(stand_in(folder, full(APP, CACHE)), jvm.pid) as process:
        assert temporary_files(process) == {"r--p": str(folder / "tmpfs")}
        write_tree(folder / "the groups", {APP + "memory.current": 8 * GIB - 1, APP + "memory.stat": {}})
        assert process.wait(60) == 1
        assert "stopped to give back" in process.stderr.read()


def test_jloupe_volunteers_and_a_jvm_that_it_launches_does_not():
    java = jdk("17")
    command = ["--", "env", *sanitizer_settings(), java.tool("java"),
               "-cp", compile_program(java, "Crowded"), "Crowded"]
    with debugger(("choom", "-n", "999", "--"), *command) as process:
        (child,) = subprocess.check_output(["pgrep", "-P", str(process.pid)], text=True).split()
        assert [int(Path(f"/proc/{pid}/oom_score_adj").read_text()) for pid in (process.pid, child)] == [1000, 999]
