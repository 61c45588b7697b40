"""JVMs in pid, mount and user namespaces of their own, and JDKs that are not as they were installed."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from cores.subjects import SMALL_CORE
from support import cli
from support.dumps import named
from support.jdks import jdk
from support.jvm import SMALL, Jvm, compile_program, run_program

NAMESPACES = ["unshare", "--user", "--map-root-user", "--pid", "--mount", "--fork", "--kill-child"]
# A root of its own, in which the JDK has a path that leads nowhere outside. The third argument is the host's java.
ENTER = """
mkdir root && mount -t tmpfs none root && cd root && mkdir -p proc tmp old 'opt/the jdk' app
for each in usr etc dev bin sbin lib lib64; do mkdir $each; mount --rbind /$each $each; done
mount --bind "$1" 'opt/the jdk' && mount --bind "$2" app && mount -t proc proc proc && shift 3
PATH=$PATH:/usr/sbin:/sbin pivot_root . old && umount -l /old && cd /tmp && exec '/opt/the jdk/bin/java' "$@"
"""


def has_private_symbols(document):
    """JavaCalls::call_helper is in .symtab alone, which is never loaded, so it proves that the file was read."""
    return any("call_helper" in (frame.get("symbol") or "") for frame in named(document["threads"], "main")["frames"])


def assert_readable(pid):
    document = cli.run_json("stack", "--mixed", pid)
    assert len(document["deadlocks"]) == 2
    assert {each["name"]: each["instances"] for each in cli.run_json("histo", pid)["classes"]}["Zoo$Impostor"] == 1
    return document


@pytest.fixture(params=["11", pytest.param("8", marks=pytest.mark.thorough)])
def container(folder, request):
    """The JVM's pid on the host."""
    java = jdk(request.param)
    natives = shutil.copytree(compile_program(java, "Zoo"), folder / "app")
    shutil.copy(Path(cli.JLOUPE).parent / "test-libraries/libnatives.so", natives)
    launcher = (*NAMESPACES, "sh", "-ec", ENTER, "-", str(java.home), str(natives))
    with Jvm(java, folder, [*SMALL, *SMALL_CORE, "-Djava.library.path=/app", "-cp", "/app", "Zoo"], launcher) as jvm:
        yield int(Path(f"/proc/{jvm.pid}/task/{jvm.pid}/children").read_text())


def test_from_the_host_and_from_a_sidecar(container, folder):
    for kind in "pid", "mnt", "user":
        assert os.readlink(f"/proc/{container}/ns/{kind}") != os.readlink(f"/proc/self/ns/{kind}")
    document = assert_readable(container)
    assert has_private_symbols(document)
    assert (document["target"]["pid"], document["target"]["inner_pid"]) == (container, 1)
    assert cli.run_json("retained", container)["target"]["inner_pid"] == 1
    text = cli.run("info", container).stdout
    assert "/opt/the jdk/" in text and ["in", "its", "container", "1"] in map(str.split, text.splitlines())
    assert "Zoo (pid 1 in its container)" in cli.run("ps", container).stdout
    cli.run("capture", container, "-o", folder / "capture")
    assert has_private_symbols(cli.run_json("stack", "--mixed", folder / "capture"))

    # As under `kubectl debug --target`: the same pids, but other files. /proc/PID/map_files is closed to it.
    same_pids = ["nsenter", "-t", str(container), "--user", "--preserve-credentials", "--pid"]

    def sidecar(*command):
        return subprocess.run([*same_pids, "unshare", "--mount-proc", *command], capture_output=True, text=True)

    assert [(row["pid"], row["main"]) for row in json.loads(sidecar(cli.JLOUPE, "ps", "--json").stdout)["jvms"]] == [
        (1, "Zoo")]
    only_ptrace = ["setpriv", "--bounding-set=-all,+sys_ptrace", "--inh-caps=-all"]
    inside = json.loads(sidecar(*only_ptrace, cli.JLOUPE, "stack", "--json", "--mixed", "1").stdout)
    assert inside["complete"] and len(inside["deadlocks"]) == 2 and has_private_symbols(inside)
    refused = sidecar("setpriv", "--bounding-set=-all", "--inh-caps=-all", cli.JLOUPE, "stack", "1")
    assert refused.returncode == 1 and "SYS_PTRACE" in refused.stderr
    with_the_hosts_proc = subprocess.run([*same_pids, cli.JLOUPE, "stack", "1"], capture_output=True, text=True)
    assert with_the_hosts_proc.returncode == 1 and "another pid namespace" in with_the_hosts_proc.stderr


@pytest.mark.parametrize("name", ["8", pytest.param("25", marks=pytest.mark.thorough)])
def test_a_stripped_libjvm_that_is_deleted_and_then_upgraded(folder, name):
    def libjvm_of(java):
        return next(java.home.glob("**/server/libjvm.so"))

    java = jdk(name)
    original = libjvm_of(java)
    home = original.parents[3 if java.release == 8 else 2]
    shutil.copytree(home, folder / "a jdk", copy_function=os.symlink, ignore=shutil.ignore_patterns("libjvm.so"))
    libjvm = folder / "a jdk" / original.relative_to(home)
    subprocess.run(["strip", "-o", libjvm, original], check=True)
    with run_program(java, folder, "Zoo", [*SMALL_CORE, f"-XXaltjvm={libjvm.parent}"]) as jvm:
        stripped = assert_readable(jvm.pid)
        assert not has_private_symbols(stripped) and cli.run_json("info", jvm.pid)["library"] == str(libjvm)
        expected = cli.run_json("stack", jvm.pid)["threads"]
        shutil.rmtree(folder / "a jdk")
        assert_readable(jvm.pid)
        libjvm.parent.mkdir(parents=True)
        shutil.copy(libjvm_of(jdk("11")), libjvm)
        assert_readable(jvm.pid)
        # Without CAP_SYS_ADMIN the deleted file is out of reach, and the library is read from memory.
        limited = ["setpriv", "--bounding-set=-sys_admin,-checkpoint_restore"] * (os.geteuid() == 0)
        assert json.loads(subprocess.check_output([*limited, cli.JLOUPE, "stack", "--json", str(jvm.pid)]))[
            "threads"] == expected
        subprocess.run([*limited, cli.JLOUPE, "capture", str(jvm.pid), "-o", folder / "capture"], check=True)
    assert cli.run_json("stack", folder / "capture")["threads"] == expected


def test_a_jlinked_runtime(folder):
    java = jdk("17")
    subprocess.run([java.tool("jlink"), "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "--add-modules", "java.base",
                    "--no-header-files", "--no-man-pages", "--strip-java-debug-attributes", "--output",
                    folder / "runtime"], check=True)
    linked = type(java)(java.name, folder / "runtime")
    arguments = [*SMALL, *SMALL_CORE, f"-Djava.library.path={Path(cli.JLOUPE).parent / 'test-libraries'}", "-cp",
                 str(compile_program(java, "Zoo")), "Zoo"]
    with Jvm(linked, folder, arguments) as jvm:
        assert_readable(jvm.pid)
        assert "Thread.run(java.base@17" in cli.run("stack", jvm.pid).stdout
        core = jvm.core()
    shutil.rmtree(folder / "runtime")
    assert_readable(core)
