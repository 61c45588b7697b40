"""The packages and installs, each put into a root of its own and used from outside the checkout."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.dumps import named, parse_threads
from support.jdks import BUILD, ROOT, jdk
from support.jvm import SMALL, compile_program, run_program
from support.processes import spawn

AGENT = "lib/jloupe/libjloupe-agent.so"
QUICK = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]


def run(*command, statuses=(0,), **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=560, **options)
    assert result.returncode in statuses, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


@pytest.fixture(scope="module")
def outside():
    with tempfile.TemporaryDirectory(prefix="jloupe installs ") as path:
        yield Path(path)


@pytest.fixture(scope="module")
def packages(outside):
    """Of the objects that are built already. The thorough tests run all of `make package`."""
    run(ROOT / "scripts/package", BUILD, outside / "packages", BUILD / "libjloupe-agent.so")
    return outside / "packages"


def unpacked(packages, into):
    into.mkdir()
    run("tar", "-xf", *packages.glob("*.tar.gz"), "-C", into)
    (prefix,) = into.iterdir()
    return prefix


@pytest.fixture(scope="module")
def prefix(packages, outside):
    return unpacked(packages, outside / "unpacked")


def assert_parked(dump):
    assert "Stage.parkForever" in str(named(parse_threads(dump).values(), "parked").frames)


def assert_works(prefix, outside):
    """`stack` reads a JVM, and `debug` stops one with the agent that was installed beside it."""
    jloupe, runtime = prefix / "bin/jloupe", jdk("17")
    with run_program(runtime, outside, "Resting", QUICK) as jvm:
        assert_parked(run(jloupe, "stack", jvm.pid, cwd=outside))
    program = [runtime.tool("java"), *SMALL, *QUICK, "-cp", compile_program(runtime, "Resting"), "Resting"]
    command = [jloupe, "debug", "--", *program]
    with spawn(command, cwd=outside, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as debugger:
        pid = re.search(r"process (\d+)", debugger.stdout.readline())[1]
        libraries = Path(f"/proc/{pid}/maps").read_text()
        said, _ = debugger.communicate("break Stage.serve\ncontinue\nbacktrace\n")
    assert debugger.returncode == 0 and "#1  Resting.main(Resting.java:5)" in said, said
    assert str(prefix / AGENT) in libraries and "libjdwp" not in libraries


def in_user_namespace_of(jvm):
    """Starts a shell in which any user can mount, and still trace the JVM."""
    return ["nsenter", "--preserve-credentials", "--user", "--target", jvm.pid, "unshare", "--mount", "sh", "-c"]


def test_the_static_program_dumps_a_jvm_from_inside_an_empty_root(prefix, folder):
    root = folder / "root"
    (root / "proc").mkdir(parents=True)
    shutil.copy(prefix / "bin/jloupe", root)
    with run_program(jdk("17"), folder, "Resting", QUICK, launcher=("unshare", "--map-root-user")) as jvm:
        inside = in_user_namespace_of(jvm)
        script = 'mount --rbind /proc "$0/proc" && exec unshare --root "$0" /jloupe "$@"'
        assert_parked(run(*inside, script, root, "stack", jvm.pid))
        assert "Unsafe.park" in (mixed := run(*inside, script, root, "stack", "--mixed", jvm.pid))
        assert "pthread_cond_wait" in mixed and "cannot be unwound" not in mixed
        run(*inside, script, root, "capture", jvm.pid, "-o", "/captured")
    assert_parked(run("unshare", "--map-root-user", "--root", root, "/jloupe", "stack", "/captured"))


def test_the_static_program_loads_no_name_service_module(prefix, folder):
    """Opening this pipe, as dlopen() would, blocks for good."""
    os.mkfifo(folder / "libnss_other.so.2")
    (folder / "nsswitch.conf").write_text("passwd: other files\nhosts: other files\n")
    script = 'mount --bind "$0/nsswitch.conf" /etc/nsswitch.conf && LD_LIBRARY_PATH=$0 exec timeout 20 "$@"'
    partial = 3  # Other users' JVMs may run here.
    with run_program(jdk("17"), folder, "Resting", QUICK, launcher=("unshare", "--map-root-user")) as jvm:
        listed = run(*in_user_namespace_of(jvm), script, folder, prefix / "bin/jloupe", "ps", statuses=(0, partial))
    assert re.search(rf"^{jvm.pid} +root ", listed, re.MULTILINE)


def test_dpkg_installs_and_removes_the_deb(packages, outside):
    root = outside / "root"
    (root / "var/lib/dpkg").mkdir(parents=True)
    dpkg = ["dpkg", f"--root={root}", f"--log={outside}/dpkg.log", "--force-depends,not-root,bad-path"]
    run(*dpkg, "--install", *packages.glob("*.deb"))
    assert run(*dpkg, "--verify", "jloupe") == ""
    for file in ("man/man1/jloupe-stack.1.gz", "bash-completion/completions/jloupe", "zsh/vendor-completions/_jloupe"):
        assert (root / "usr/share" / file).stat().st_size
    assert "LGPL" in (root / "usr/share/doc/jloupe/libraries/libdw-dev.copyright").read_text()
    assert_works(root / "usr", outside)
    run(*dpkg, "--purge", "jloupe")
    assert not (root / "usr").exists()


def test_the_tarball_works_where_it_is_unpacked(prefix, outside):
    assert_works(prefix, outside)


@pytest.fixture(scope="module")
def from_clone(outside):
    """Installs and packages what is committed, then deletes the clone."""
    clone = outside / "clone"
    run("git", "clone", "-q", ROOT.as_uri(), clone)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "BUILD"))}
    run("make", "install", f"PREFIX={outside / 'local'}", cwd=clone, env=environment)
    run("make", "package", cwd=clone, env=environment)
    shutil.move(clone / "build/packages", outside / "released")
    shutil.rmtree(clone)
    return unpacked(outside / "released", outside / "release")


@pytest.mark.thorough
@pytest.mark.timeout(1200)
def test_an_install_from_a_fresh_clone(from_clone, outside):
    assert_works(outside / "local", outside)
    assert (outside / "local/share/man/man1/jloupe.1").exists()
    assert_works(from_clone, outside)


@pytest.mark.thorough
@pytest.mark.timeout(1200)
def test_the_packaged_agent_runs_on_an_old_glibc(from_clone, outside):
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    (old,) = (cache / "jloupe/glibc-2.17").glob("*-conda-linux-gnu/sysroot/lib64")
    assert run("dpkg-deb", "--field", *(outside / "released").glob("*.deb"), "Depends") == "libc6 (>= 2.17)\n"
    runtime, socket = jdk("8"), outside / "debugger"
    script = 'mount --bind "$0/ld-2.17.so" /lib64/ld-linux-x86-64.so.2 && LD_LIBRARY_PATH=$0 exec "$@"'
    agent = f"-agentpath:{from_clone / AGENT}=transport=dt_socket,server=y,suspend=n,quiet=y,address=unix:{socket}"
    launcher = ("unshare", "--map-root-user", "--mount", "sh", "-c", script, str(old))
    with run_program(runtime, outside, "Resting", [*QUICK, agent], launcher=launcher) as jvm:
        libraries = Path(f"/proc/{jvm.pid}/maps").read_text()
        assert "/libc-2.17.so" in libraries and "/libc.so.6" not in libraries
        assert "parked" in run(from_clone / "bin/jloupe", "debug", "--attach", f"unix:{socket}", input="threads\n")


@pytest.mark.thorough
@pytest.mark.timeout(1200)
def test_the_musl_agent_loads_under_musl(from_clone, outside):
    """No JVM for musl is at hand, so this goes as far as binding every symbol."""
    run("musl-gcc", "-o", outside / "load", ROOT / "tests/package/load_agent.c")
    run(outside / "load", from_clone / "lib/jloupe/musl/libjloupe-agent.so")
