import os
import random
import shutil
import socket
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from support.agent import AGENT, STRESS
from support.jdks import MAIN, newer
from support.wire import BREAKPOINT, HANDSHAKE, LISTEN, METHOD_ENTRY, STEP, Client, Target, pack, text

each_jdk = pytest.mark.parametrize("name", MAIN + newer())
RUNNING = "transport=dt_socket,server=y,suspend=n"
NOBODY = 65534
NOT_STARTED = -1

PROBE = """
import os, socket, sys
user, source, host, port = sys.argv[1:]
os.setuid(int(user))
try:
    if host == "unix":
        peer = socket.socket(socket.AF_UNIX)
        peer.connect(port)
    else:
        peer = socket.create_connection((host, int(port)), 60, (source, 0) if source else None)
    peer.sendall(b"JDWP-Handshake")
    print("admitted" if peer.recv(14) == b"JDWP-Handshake" else "refused")
except (ConnectionError, PermissionError):
    print("refused")
"""


def probe(target, host, port, source="", user=0):
    """Connects from inside the target's network namespace."""
    return subprocess.check_output(["nsenter", f"--net=/proc/{target.process.pid}/ns/net", sys.executable, "-c", PROBE,
                                    str(user), source, host, port], text=True, timeout=90).strip()


def isolated(name, options):
    """In a network namespace of its own, where 192.0.2.1, 192.0.2.2 and 198.51.100.1 stand for other hosts."""
    if os.geteuid():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs root, for a network namespace")
    setup = "ip link set lo up; for a in 192.0.2.1 192.0.2.2 198.51.100.1; do ip address add $a dev lo; done"
    return Target(name, "park", f"{RUNNING},{options}",
                  prefix=["unshare", "--net", "sh", "-ec", setup + '; exec "$@"', "-"])


@each_jdk
def test_a_bare_port_binds_loopback(name):
    with isolated(name, "address=5005") as target:
        assert probe(target, "192.0.2.1", target.address()) == "refused"
        assert probe(target, "127.0.0.1", "5005") == "admitted"


def test_a_wildcard_binds_everywhere_and_allow_narrows_it():
    with isolated("25", "address=*:5005") as target:
        assert probe(target, "192.0.2.1", target.address()) == "admitted"
        assert probe(target, "::1", target.address()) == "admitted"
    with isolated("8", "address=*:5005,allow=192.0.2.0/30+::1") as target:
        assert probe(target, "192.0.2.1", target.address(), "198.51.100.1") == "refused"
        assert probe(target, "127.0.0.1", "5005") == "refused"
        assert target.line("ERROR: Peer not allowed to connect: ").startswith("198.51.100.1;")
        assert probe(target, "192.0.2.1", "5005", "192.0.2.2") == "admitted"
        assert probe(target, "::1", target.address()) == "admitted"


def test_peer_user_admits_only_the_user_over_loopback():
    with isolated("25", "address=*:5005,peer=user") as target:
        assert probe(target, "192.0.2.1", target.address()) == "refused"
        assert probe(target, "127.0.0.1", "5005", user=NOBODY) == "refused"
        assert probe(target, "::1", "5005", user=NOBODY) == "refused"
        assert probe(target, "127.0.0.1", "5005") == "admitted"
        assert probe(target, "::1", target.address()) == "admitted"


@pytest.fixture
def socket_path():
    """Short enough for a socket, and open to other users."""
    folder = tempfile.mkdtemp()
    os.chmod(folder, 0o755)
    yield Path(folder) / "jdwp"
    shutil.rmtree(folder)


def test_a_unix_socket_is_private(socket_path):
    with isolated("25", f"address=unix:{socket_path},peer=user") as target:
        assert target.address() == f"unix:{socket_path}"
        assert stat.S_IMODE(socket_path.stat().st_mode) == 0o600
        socket_path.chmod(0o666)
        assert probe(target, "unix", str(socket_path), user=NOBODY) == "refused"
        assert target.line("ERROR: user 65534 is refused")
        assert probe(target, "unix", str(socket_path)) == "admitted"


def test_a_unix_socket_replaces_only_a_stale_one(socket_path):
    options = f"{RUNNING},address=unix:{socket_path}"
    socket_path.write_text("precious")
    with Target("25", "calls", options) as target:
        assert target.wait()[0] == 2 and socket_path.read_text() == "precious"
    socket_path.unlink()
    with Target("25", "park", options) as first:
        first.address()
        with Target("25", "calls", options) as second:
            assert second.wait()[0] == 2
    with Target("25", "park", options) as target:
        target.address()
        peer = socket.socket(socket.AF_UNIX)
        peer.connect(str(socket_path))
        assert Client(peer).error((1, 1)) == "NONE" and not socket_path.exists()


@each_jdk
def test_strangers_and_bad_packets_cost_only_their_connection(name):
    with Target(name, "park", LISTEN + ",suspend=n") as target:
        port = target.address()
        silent = [socket.create_connection(("127.0.0.1", int(port))) for _ in range(50)]
        silent[-1].sendall(HANDSHAKE[:5])
        socket.create_connection(("127.0.0.1", int(port))).close()
        with socket.create_connection(("127.0.0.1", int(port)), 60) as browser, pytest.raises(ConnectionError):
            browser.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
            Client(browser)
        for header in (pack("IIBBB", 10, 1, 0, 1, 1), pack("IIBBB", (64 << 20) + 1, 1, 0, 1, 1),
                       pack("IIBBB", 0xffffffff, 1, 0, 1, 1), pack("IIBBB", 11, 1, 0x21, 1, 1)):
            client = target.attach(port)
            client.ask((1, 8))
            client.socket.sendall(header)
            with pytest.raises(ConnectionError):
                client.receive()
            port = target.address()
        client = target.attach(port)
        assert client.error((1, 11), text("x" * ((64 << 20) - 15))) in ("NONE", "110")
        client.set_done()
        assert target.wait()[0] == 0


@each_jdk
def test_wrong_ids_get_their_errors(name):
    with Target(name, "park", flags=["-Xcheck:jni"]) as target:
        client = target.attach()
        worker = client.start()
        subject = client.type("Subject")
        string = client.ask((1, 11), text("gone")).take("Q")
        client.ask((1, 14), pack("iQi", 1, string, 1))
        threads = client.member(subject, "threads", (2, 4))
        for command, body, expected in [
            ((10, 1), pack("Q", string), "INVALID_OBJECT"),
            ((11, 1), pack("Q", subject), "INVALID_THREAD"),
            ((2, 1), pack("Q", worker), "INVALID_CLASS"),
            ((6, 1), pack("QQ", subject, 0xdead0), "INVALID_METHODID"),
            ((2, 6), pack("QiQ", subject, 1, 0xdead0), "INVALID_FIELDID"),
            ((3, 2), pack("QiQQ", subject, 1, threads, worker), "TYPE_MISMATCH"),
            ((3, 3), pack("QQQicQi", subject, worker, client.member(subject, "join"), 1, b"L", subject, 0),
             "TYPE_MISMATCH"),
            ((15, 1), pack("BBi", BREAKPOINT, 0, 1) + client.location("park", 1), "INVALID_LOCATION"),
            ((11, 6), pack("Q", worker)[:5], "ILLEGAL_ARGUMENT"),
            ((99, 1), b"", "NOT_IMPLEMENTED"),
        ]:
            assert client.error(command, body) == expected, command


@pytest.mark.parametrize("name,threads", [("8", "platform"), ("21", "platform"), ("21", "virtual"), ("25", "platform"),
                                          ("25", "virtual"), *newer("virtual")])
def test_a_thread_whose_constructor_has_just_begun_counts_as_not_started(name, threads):
    """In JDK 25 and later, most of JVMTI crashes on a virtual thread that has no continuation yet."""
    with Target(name, "herd", threads=threads, flags=["-Xcheck:jni"]) as target:
        client = target.attach()
        worker = client.start()
        thread_class = client.type("java/lang/Thread")
        listed = client.ask((2, 5), pack("Q", thread_class))
        methods = [(listed.take("Q"), listed.text(), listed.text(), listed.take("i")) for _ in range(listed.take("i"))]
        for method in (each[0] for each in methods if each[1] == "<init>"):
            client.request(BREAKPOINT, 2, pack("BQ", 3, worker), pack("BBQQq", 7, 1, thread_class, method, 0))
        client.resume()
        assert client.next_event()[::2] == (BREAKPOINT, worker)
        tag, unbuilt = client.ask((16, 3), pack("QQ", worker, client.frames(worker)[0][0])).take("cQ")
        assert tag == b"t"

        client.ask((200, 3), pack("ii", 64, 1))
        its_class = client.ask((9, 1), pack("Q", unbuilt)).take("BQ")[1]
        listed = client.ask((2, 16), pack("Qi", its_class, 0))
        instances = [listed.take("cQ")[1] for _ in range(listed.take("i"))]
        assert {worker, unbuilt} <= set(instances)
        assert client.ask((1, 21), pack("iQ", 1, its_class)).take("iq") == (1, len(instances))
        listed = client.ask((9, 10), pack("Qi", its_class, 0))
        assert unbuilt in [listed.take("cQ")[1] for _ in range(listed.take("i"))]
        assert client.ask((11, 1), pack("Q", unbuilt)).text() == ""
        assert client.ask((11, 4), pack("Q", unbuilt)).take("ii") == (NOT_STARTED, 0)
        assert client.ask((11, 12), pack("Q", unbuilt)).take("i") == 0
        if threads == "virtual":
            assert client.ask((11, 15), pack("Q", unbuilt)).take("?")
        client.attempt((15, 1), pack("BBiBQ", METHOD_ENTRY, 0, 1, 3, unbuilt))
        assert client.error((15, 1), pack("BBiBQii", STEP, 0, 1, 10, unbuilt, 0, 0)) == "INVALID_THREAD"
        for command in [*((11, n) for n in (5, 6, 7, 8, 9, 10, 11, 13, 14, 2, 3)), *((16, n) for n in range(1, 5))]:
            client.attempt(command, pack("QQQ", unbuilt, unbuilt, 0))
        client.close()
        target.line("herded")


@each_jdk
def test_other_objects_whose_constructor_has_not_run_do_no_harm(name):
    with Target(name, "park", flags=["-Xcheck:jni"]) as target:
        client = target.attach()
        worker = client.start()
        unsafe_class = client.type("sun/misc/Unsafe" if name == "8" else "jdk/internal/misc/Unsafe")
        field = client.member(unsafe_class, "theUnsafe", (2, 4))
        unsafe = client.ask((2, 6), pack("QiQ", unsafe_class, 1, field)).take("icQ")[2]
        allocate = pack("QQQQi", unsafe, worker, unsafe_class, client.member(unsafe_class, "allocateInstance"), 1)
        commands = {"java/lang/String": [(10, 1)], "java/lang/ThreadGroup": [(12, 1), (12, 2), (12, 3)],
                    "java/security/SecureClassLoader": [(14, 1)]}
        if name != "8":
            commands["java/lang/Module"] = [(18, 1), (18, 2)]
        for class_name, its_commands in commands.items():
            reply = client.ask((9, 6), allocate + pack("cQi", b"c", client.type(class_name), 1))
            _, unbuilt, _, thrown = reply.take("cQcQ")
            assert unbuilt and not thrown
            for command in its_commands:
                assert client.error(command, pack("Q", unbuilt)) == "NONE", command
        client.set_done()
        client.close()
        assert target.wait()[0] == 0


@each_jdk
def test_random_commands_do_no_harm(name):
    """Bodies are made of live ids and small numbers, so that they get past the first checks."""
    chance = random.Random(int(name))
    sizes = {1: 22, 2: 19, 3: 4, 4: 1, 5: 1, 6: 5, 9: 10, 10: 1,
             11: 15, 12: 3, 13: 3, 14: 1, 15: 3, 16: 4, 17: 1, 18: 2}
    # Those that rightly end the session or change the program, and the slow heap walks and class lists.
    left_out = {(1, 6), (1, 9), (1, 10), (1, 14), (1, 15), (3, 2), (3, 3), (3, 4), (5, 1), (9, 3), (9, 6), (11, 3),
                (11, 10), (11, 11), (11, 14), (16, 2), (16, 4), (1, 3), (1, 20), (1, 21), (2, 16), (9, 10)}
    commands = [(group, n) for group, size in sizes.items() for n in range(1, size + 1) if (group, n) not in left_out]
    with Target(name, "park", flags=["-Xcheck:jni"]) as target:
        client = target.attach()
        worker = client.start()
        subject = client.type("Subject")
        array_type = client.ask((1, 2), text("[Ljava/lang/String;")).take("iBQ")[2]
        array = client.ask((4, 1), pack("Qi", array_type, 2)).take("cQ")[1]
        ids = [0, worker, worker, subject, subject, array_type, array,
               client.member(subject, "park"), client.member(subject, "kept", (2, 4)), client.frames(worker)[1][0]]
        pieces = [pack("Q", each) for each in ids] + [pack("i", n) for n in (-1, 0, 1, 1, 2, 1 << 30)] + \
            [bytes([n]) for n in (1, 2, 7, 9, 10, 20, 40, 73, 76)]
        answers = set()
        for _ in range(4000 * STRESS):
            body = chance.choice(pieces[:len(ids)]) * chance.randrange(2) + \
                                 b"".join(chance.choices(pieces, k=chance.randrange(6)))
            answers.add(client.error(chance.choice(commands), body))
        assert len(answers) > 8
        client.close()
        target.attach().set_done()
        assert target.wait()[0] == 0


@pytest.mark.parametrize("name,threads", [("8", "platform"), ("25", "platform"), ("25", "virtual"), *newer("virtual")])
def test_a_debugger_may_vanish_in_mid_invocation(name, threads):
    with Target(name, "calls", threads=threads, flags=["-Xcheck:jni"]) as target:
        client = target.attach()
        worker = client.start()
        subject = client.type("Subject")
        client.request(BREAKPOINT, 2, client.location("leaf"))
        client.send((3, 3), pack("QQQii", subject, worker, client.member(subject, "block"), 0, 0))
        assert client.next_event()[2] == worker
        client.close()
        client = target.attach()
        client.set_done()
        assert target.wait()[0] == 0
        assert target.lines[-2:] == ["unblocked\n", "version-1 8 after 1\n"]


def test_the_agent_needs_only_libc_and_shows_only_its_entries():
    dynamic = subprocess.check_output(["readelf", "-d", AGENT], text=True)
    needed = {line.split("[")[1].split(".")[0] for line in dynamic.splitlines() if "NEEDED" in line}
    assert {name for name in needed if not name.startswith(("ld-linux", "libasan", "libubsan"))} == {"libc"}
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", AGENT], text=True)
    assert [line.split()[2] for line in symbols.splitlines() if " T " in line] == [
        "Agent_OnLoad", "debugInit_startDebuggingViaCommand"]
