"""Each mistake gets one line that names its cause and its remedy, and the exit status that the manual gives."""

import gzip
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from support import cli
from support.jdks import BUILD, jdk
from support.jvm import run_program
from support.processes import spawn


def assert_refused(arguments, *phrases, status=1, **options):
    result = cli.run(*arguments, status=status, **options)
    assert result.stdout == "" and result.stderr.count("\n") == 1 and result.stderr.startswith("jloupe: ")
    for phrase in phrases:
        assert phrase in result.stderr


@pytest.mark.parametrize(
    "arguments, phrase",
    [
        ([], "a command is needed"),
        (["stak"], 'no command "stak"'),
        (["stack"], "needs TARGET"),
        (["stack", "1", "2"], "one too many"),
        (["stack", "--frob", "1"], "no option --frob"),
        (["stack", "-x", "1"], "no option -x"),
        (["stack", "1", "--thread"], "--thread needs a value"),
        (["stack", "--json=yes", "1"], "takes no value"),
        (["stack", "--state", "ASLEEP", "1"], "TIMED_WAITING"),
        (["stack", "--thread", "(", "1"], "regular expression"),
        (["stack", "--state", "NEW", "--state", "BLOCKED", "1"], "given twice"),
        (["stack", "--json", "--collapsed", "1"], "choose one"),
        (["info", "--sysroot", "/no/such", "1"], "needs a folder"),
        (["ps", "java"], "not a process id"),
    ],
)
def test_wrong_usage(arguments, phrase):
    assert_refused(arguments, phrase, "--help", status=2)


def test_every_command_has_help_with_an_example():
    commands = cli.commands()
    assert {"ps", "stack", "info"} <= set(commands)
    for command in commands:
        assert f"Examples:\n  jloupe {command}" in cli.run(command, "--help").stdout == cli.run("help", command).stdout


@pytest.mark.parametrize("command", ["stack", "info"])
def test_no_such_process(command):
    beyond_any = int(Path("/proc/sys/kernel/pid_max").read_text()) + 1
    for pid in (0, beyond_any, 10**30):
        assert_refused([command, pid], f"no process {pid}", "jloupe ps")


def idle_process(*libraries):
    script = "import ctypes, sys; [ctypes.CDLL(path) for path in sys.argv[1:]]; print(flush=True); sys.stdin.read()"
    process = spawn([sys.executable, "-c", script, *map(str, libraries)], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process.stdout.readline()
    return process


def test_not_a_jvm():
    with idle_process() as process:
        assert_refused(["stack", process.pid], "is not a JVM", "jloupe ps")
        assert_refused(["ps", process.pid], "no JVM has")


def test_a_process_that_has_exited():
    with idle_process() as process:
        process.kill()
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        assert_refused(["stack", process.pid], "has exited", "core file")


def test_openj9_and_other_jvms_that_are_not_hotspot(folder):
    """Mocks: a process with libraries of the names that such JVMs load."""
    for name in ("libjvm.so", "libj9vm29.so"):
        shutil.copy(BUILD / "test-libraries/libnatives.so", folder / name)
    with idle_process(folder / "libjvm.so", folder / "libj9vm29.so") as process:
        assert_refused(["stack", process.pid], "OpenJ9", "jcmd")
        assert cli.run_json("ps", process.pid)["jvms"][0]["version"] == "OpenJ9"
    with idle_process(folder / "libjvm.so") as process:
        assert_refused(["stack", process.pid], "does not export HotSpot's structure tables")


def test_a_jvm_that_is_loaded_but_not_started():
    with idle_process(jdk("17").home / "lib/server/libjvm.so") as process:
        assert_refused(["stack", process.pid], "start", "try again")


def test_no_permission(folder):
    """As root, jloupe runs as nobody. Otherwise the target forbids tracing."""
    if os.geteuid() != 0:
        script = "import ctypes, sys; ctypes.CDLL(None).prctl(4, 0); print(flush=True); sys.stdin.read()"
        with spawn([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            assert_refused(["stack", process.pid], "no permission")
        return
    with run_program(jdk("17"), folder, "Facts", []) as jvm, tempfile.TemporaryDirectory() as public:
        os.chmod(public, 0o755)
        copy = shutil.copy(cli.JLOUPE, public)
        assert_refused(["stack", jvm.pid], "no permission", "as that user or with sudo", user=65534, executable=copy)
        result = cli.run("ps", jvm.pid, status=3, user=65534, executable=copy)
        assert result.stdout.splitlines()[1].split()[:3] == [str(jvm.pid), "root", "?"] and "sudo" in result.stderr


def test_a_jvm_under_a_debugger(folder):
    with run_program(jdk("17"), folder, "Facts", []) as jvm:
        command = ["gdb", "-nx", "-q", "-readnever", "-iex", "set auto-solib-add off", "-p", str(jvm.pid)]
        with spawn(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as debugger:
            while "t" not in jvm.thread_states():
                time.sleep(0.01)
            assert_refused(["stack", jvm.pid], f"traced by process {debugger.pid}", "detach")


def test_files_that_are_not_cores(folder):
    with run_program(jdk("17"), folder, "Facts", ["-XX:ErrorFile=crash.log", "-XX:-CreateCoredumpOnCrash"]) as jvm:
        jvm.process.send_signal(4)
        jvm.process.wait()
    (folder / "empty").touch()
    (folder / "notes\033.txt").write_text("hello")
    (folder / "core.gz").write_bytes(gzip.compress(b"hello"))
    os.mkfifo(folder / "pipe")
    for name, phrase in [
        ("crash.log", "hs_err crash log"),
        ("empty", "is empty"),
        ("notes\033.txt", "notes\\u001b.txt is not an ELF core"),
        ("pipe", "pipe"),
        ("missing", "no file"),
        (".", "folder"),
        ("core.gz", "core.gz, once unpacked, is not an ELF core"),
        (cli.JLOUPE, "program or library"),
    ]:
        assert_refused(["stack", folder / name], phrase, "; ")


def test_a_jdk_8_core_needs_its_own_libjvm(folder):
    original = jdk("8").home / "jre/lib/amd64/server/libjvm.so"
    (folder / "moved").mkdir()
    libjvm = Path(shutil.copy(original, folder / "moved"))
    # The launcher takes the JDK's place from the library's, so the rest of the JRE is linked around the copy.
    jre = folder / "jdk/jre"
    shutil.copytree(jdk("8").home / "jre", jre, copy_function=os.symlink, ignore=shutil.ignore_patterns("libjvm.so"))
    libjvm = libjvm.rename(jre / "lib/amd64/server/libjvm.so")
    with run_program(jdk("8"), folder, "Zoo", [f"-XXaltjvm={libjvm.parent}"]) as jvm:
        Path(f"/proc/{jvm.pid}/coredump_filter").write_text("0x33")
        core = jvm.core()
    expected = cli.run("stack", core).stdout
    assert "Found 2 deadlocks" in expected

    libjvm.unlink()
    assert_refused(["stack", core], f"{libjvm} is missing", "--sysroot DIR")
    libjvm.symlink_to(jdk("8.0.112").home / "jre/lib/amd64/server/libjvm.so")
    assert_refused(["stack", core], "is another build", "--sysroot DIR")
    for sysroot in (jdk("8").home, original.parent):
        assert cli.run("stack", "--sysroot", sysroot, core).stdout == expected


def test_a_core_that_is_cut_short_gives_what_it_holds(folder):
    with run_program(jdk("17"), folder, "Zoo", []) as jvm:
        core = jvm.core()
    whole = cli.run("stack", core).stdout.partition("\n")[2]
    os.truncate(core, core.stat().st_size - 20_000)
    result = cli.run("stack", core, status=(1, 3))
    assert "cut short" in result.stderr or "lost its list" in result.stderr
    # gcore, which stands in where the kernel keeps no cores, puts its notes last.
    assert result.returncode == 1 and core.name == "gcore.core" or result.stdout.partition("\n")[2] == whole
