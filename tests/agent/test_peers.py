"""Who may connect on loopback: to the agent, to `serve`, and to a debugger that listens. All need a second user."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import cli
from support.jdks import jdk
from support.jvm import run_program
from support.processes import spawn
from support.serve import serving
from support.wire import HANDSHAKE, Client, Target

RUNNING = "transport=dt_socket,server=y,suspend=n"
OWNER, STRANGER, NOBODY = 54321, 54322, 65534


@pytest.fixture(autouse=True)
def needs_root():
    if os.geteuid():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs root, to be other users")


def connect(user, port, host="127.0.0.1"):
    """A socket belongs to the user who made it."""
    os.seteuid(user)
    try:
        peer = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    finally:
        os.seteuid(0)
    peer.settimeout(60)
    peer.connect((host, int(port)))
    return peer


def greet(user, port, host="127.0.0.1"):
    """The handshake, or the line that takes its place."""
    with connect(user, port, host) as peer:
        peer.sendall(HANDSHAKE)
        answer = peer.recv(len(HANDSHAKE), socket.MSG_WAITALL)
        return answer if answer == HANDSHAKE else answer + peer.makefile("rb").readline()


def assert_refused(answer, remedy, user=STRANGER):
    assert answer.startswith(f"Needs peer=any: user {user} is refused: ".encode()) and remedy.encode() in answer


@contextmanager
def open_to_all():
    """A jloupe that every user can run."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(shutil.copy(cli.JLOUPE, folder))


def as_user(user):
    return ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]


@pytest.mark.parametrize("address, hosts, more", [
    ("0", ["127.0.0.1", "::ffff:127.0.0.1"], ""),
    ("[::1]:0", ["::1"], ",standby=y"),
    ("[::ffff:127.0.0.1]:0", ["127.0.0.1"], ",allow=*"),
])
def test_the_agent_refuses_other_users_each_time_that_it_listens(address, hosts, more):
    with Target("25", "park", f"{RUNNING},address={address}{more}") as target:
        for host in hosts * 2:
            port = target.address()
            assert_refused(greet(STRANGER, port, host), "give the agent peer=any")
            assert "peer=any" in target.line(f"ERROR: user {STRANGER} is refused")
            assert greet(0, port, host) == HANDSHAKE


def test_a_peer_that_has_closed_is_not_taken_for_root():
    with Target("25", "park", f"{RUNNING},address=0") as target:
        port = target.address()
        subprocess.run(["kill", "-STOP", str(target.process.pid)], check=True)
        with connect(STRANGER, port) as peer:
            peer.sendall(HANDSHAKE + bytes([0, 0, 0, 15, 0, 0, 0, 1, 0, 1, 10, 0, 0, 0, 9]))  # VirtualMachine.Exit
        subprocess.run(["kill", "-CONT", str(target.process.pid)], check=True)
        assert Client(connect(0, port)).error((1, 1)) == "NONE"


def test_peer_any_admits_them_and_our_debugger_shows_a_refusal():
    with Target("8", "park", f"{RUNNING},address=0,peer=any") as target:
        assert greet(STRANGER, target.address()) == HANDSHAKE
    with Target("8", "park", f"{RUNNING},address=0") as target, open_to_all() as jloupe:
        result = subprocess.run([*as_user(STRANGER), jloupe, "debug", "--attach", f":{target.address()}"],
                                stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1 and result.stderr.endswith("to admit anyone, give the agent peer=any\n")


def test_a_transport_library_is_guarded_too(folder):
    runtime = jdk("17")
    (folder / "libdt_other.so").symlink_to(runtime.home / "lib/libdt_socket.so")
    with Target(runtime, "park", "transport=dt_other,server=y,suspend=n,address=127.0.0.1:0",
                prefix=["env", f"LD_LIBRARY_PATH={folder}"]) as target:
        for _ in range(2):
            port = target.line("Listening for transport dt_other at address: ")
            with connect(STRANGER, port) as peer:
                peer.sendall(HANDSHAKE)
                assert peer.makefile("rb").read() == HANDSHAKE  # The library's own, and then the end.
            assert "peer=any" in target.line(f"ERROR: user {STRANGER} is refused")
            with connect(0, port) as peer:
                assert Client(peer).error((1, 1)) == "NONE"


def test_serve(folder):
    with run_program(jdk("17"), folder, "Facts", []) as jvm:
        with serving(jvm.pid) as server:
            assert_refused(greet(STRANGER, server.address), "--peer=any")
            assert greet(0, server.address) == HANDSHAKE
        assert f"user {STRANGER} is refused" in server.errors and "--peer=any" in server.errors
        with serving(jvm.pid, "--peer=any") as server:
            assert greet(STRANGER, server.address) == HANDSHAKE


@contextmanager
def listening_debugger(prefix, *options):
    with open_to_all() as jloupe, spawn([*prefix, jloupe, "debug", "--listen", "0", *options], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.kill()


@pytest.mark.parametrize("admitted", [OWNER, 0])
def test_a_listening_debugger_admits_its_user_and_root(admitted):
    with listening_debugger(as_user(OWNER)) as (process, port):
        assert_refused(greet(STRANGER, port), "--peer=any")
        assert f"only user {OWNER} and root may connect" in process.stdout.readline()
        assert greet(admitted, port) == HANDSHAKE
    with listening_debugger(as_user(OWNER), "--peer", "any") as (process, port):
        assert greet(STRANGER, port) == HANDSHAKE


def test_users_that_a_namespace_does_not_map_are_not_taken_for_its_nobody():
    with listening_debugger(["unshare", f"--map-user={NOBODY}"]) as (process, port):
        assert_refused(greet(STRANGER, port), "outside this user namespace", NOBODY)
    with listening_debugger(as_user(NOBODY)) as (process, port):
        assert greet(NOBODY, port) == HANDSHAKE
