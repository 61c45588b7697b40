"""`jloupe serve` on the wire, and as a command: what JDI would not send, and what jdb shows."""

import mmap
import random
import re
import shutil
import socket
import struct
import subprocess
from contextlib import closing, suppress

import pytest

from support import cli
from support.jdks import BUILD, ROOT, jdk
from support.jvm import run_program
from support.processes import spawn
from support.serve import C2, ROUNDS, Refused, serving
from support.wire import Client, pack

ALL_THREADS, THREAD_NAME, STRING_VALUE, FRAME_VALUES, STACK_GROUPS = (1, 4), (11, 1), (10, 1), (16, 1), (200, 3)


@pytest.fixture(scope="module")
def jvm():
    folder = BUILD / "test-runs/serve-server"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with run_program(jdk("25"), folder, "Locals", [*C2, "-XX:+UseSerialGC"], (ROUNDS,)) as started:
        yield started
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def core(jvm):
    cli.run("capture", jvm.pid, "-o", jvm.folder / "core")
    return jvm.folder / "core"


@pytest.fixture
def client(core):
    with serving(core) as server, closing(server.connect()) as connected:
        yield connected


def threads_of(client):
    reply = client.ask(ALL_THREADS)
    ids = [reply.take("Q") for _ in range(reply.take("i"))]
    return {client.ask(THREAD_NAME, pack("Q", each)).text(): each for each in ids}


def frame_of(client, thread_name, method):
    """The start of a StackFrame command."""
    thread, wanted = threads_of(client)[thread_name], client.member(client.type("Locals"), method)
    return pack("QQ", thread, next(frame[0] for frame in client.frames(thread) if frame[3] == wanted))


def slots(*wanted):
    return pack("i", len(wanted)) + b"".join(pack("ic", slot, tag) for slot, tag in wanted)


def test_a_dropped_local_is_a_marked_string_beside_the_others(client):
    frame = frame_of(client, "kinds", "kinds")
    reply = client.ask(FRAME_VALUES, frame + slots((5, b"I"), (13, b"I"), (14, b"J")))
    assert reply.take("icicQcq") == (3, b"I", 700000, b"s", 2, b"J", 49 * 10**15)
    assert client.ask(STRING_VALUE, pack("Q", 2)).text() == "<optimized out>"
    string = client.type("java/lang/String")
    assert client.ask((9, 1), pack("Q", 2)).take("BQ") == (1, string)
    assert client.ask((9, 2), pack("QiQ", 2, 1, client.member(string, "hash", (2, 4)))).take("icQ") == (1, b"s", 2)


def test_a_replaced_object_has_one_id_and_its_fields(client):
    frame = frame_of(client, "unmounted replaced", "replaced")
    _, _, point, _, same = client.ask(FRAME_VALUES, frame + slots((1, b"L"), (2, b"L"))).take("icQcQ")
    assert point == same and point % 8 == 1
    client.ask(FRAME_VALUES, frame_of(client, "replaced", "replaced") + slots((1, b"L")))
    assert client.ask(FRAME_VALUES, frame + slots((1, b"L"))).take("icQ")[2] == point
    field = client.member(client.type("Locals$Base"), "wide", (2, 4))
    assert client.ask((9, 2), pack("QiQ", point, 1, field)).take("icq") == (1, b"J", 7 * 10**10)


def test_wrong_ids_get_their_errors(client):
    frame, locals_type = frame_of(client, "kinds", "kinds"), client.type("Locals")
    thread, serial = threads_of(client)["kinds"], client.member(locals_type, "serial", (2, 4))
    numbers = client.ask(FRAME_VALUES, frame + slots((12, b"["))).take("icQ")[2]
    for command, body, error in [
        (THREAD_NAME, pack("Q", 8), "INVALID_OBJECT"),
        (THREAD_NAME, pack("Q", numbers), "INVALID_THREAD"),
        (THREAD_NAME, b"\0", "ILLEGAL_ARGUMENT"),
        ((2, 1), pack("Q", thread), "INVALID_CLASS"),
        ((6, 1), pack("QQ", client.type("Stage"), client.member(locals_type, "rest")), "INVALID_METHODID"),
        ((9, 2), pack("QiQ", thread, 1, serial), "INVALID_FIELDID"),
        ((2, 6), pack("QiQ", locals_type, 1, serial), "INVALID_FIELDID"),
        (FRAME_VALUES, pack("QQ", thread, 999) + slots(), "INVALID_FRAMEID"),
        (FRAME_VALUES, pack("QQ", thread, client.frames(thread)[0][0]) + slots(), "OPAQUE_FRAME"),
        (FRAME_VALUES, frame + slots((5, b"L")), "TYPE_MISMATCH"),
        (FRAME_VALUES, frame + slots((99, b"I")), "35"),
        ((13, 2), pack("Qii", numbers, 4, 0), "503"),
        ((13, 2), pack("Qii", numbers, 1, 3), "504"),
        ((1, 10), pack("i", 0), "NOT_IMPLEMENTED"),
        ((200, 2), b"", "NOT_IMPLEMENTED"),
    ]:
        assert client.error(command, body) == error, (command, body)


def test_groups_hold_every_thread(client, core):
    assert client.ask((200, 1)).take("ii") == (1, 6)
    names = {each: name for name, each in threads_of(client).items()}
    dump = {thread["name"]: thread for thread in cli.run_json("stack", core)["threads"]}
    assert sorted(names.values()) == sorted(dump)
    reply, groups = client.ask(STACK_GROUPS, pack("ii", 3, 2)), []
    for _ in range(reply.take("i")):
        count, is_virtual, status = reply.take("i?i")
        frames = [reply.take("BQQq") for _ in range(reply.take("i"))]
        named = [reply.take("Q") for _ in range(reply.take("i"))]
        assert len(named) == min(count, 2)
        for each in named:
            assert frames == [frame[1:] for frame in client.frames(each)[:3]]
            assert is_virtual == (dump[names[each]]["kind"] == "virtual")
            assert client.ask((11, 4), pack("Q", each)).take("ii") == (status, 1)
        groups.append((count, is_virtual))
    assert sum(count for count, _ in groups) == len(dump) and groups == sorted(groups, key=lambda group: -group[0])
    assert (7, True) in groups


def test_survives_any_command_on_any_id(client):
    """Real ids in the wrong places get further than random bytes."""
    frame, locals_type = frame_of(client, "replaced", "replaced"), client.type("Locals")
    values = client.ask(FRAME_VALUES, frame + slots((1, b"L"), (3, b"["))).take("icQcQ")
    thread = threads_of(client)["kinds"]
    ids = [0, 1, 2, 3, 2**63, 2**64 - 8, values[2], values[4], thread, thread + 8, locals_type, locals_type + 8,
           client.ask((1, 2), pack("i", 2) + b"[I").take("iBQ")[2],
           *(client.ask((2, number), pack("Q", locals_type)).take("Q") for number in (2, 11, 19)),
           client.ask((11, 5), pack("Q", thread)).take("Q"),
           client.member(locals_type, "rest"), client.member(locals_type, "serial", (2, 4))]
    table = re.findall(r"X\(\w+, (\d+), (\d+),", (ROOT / "src/jdwp/commands.h").read_text())
    commands = [(int(first), int(second)) for first, second in table if (first, second) != ("1", "6")]
    generator, outcomes = random.Random(7), set()
    for _ in range(6000):
        parts = [pack("Q", generator.choice(ids)) if generator.random() < (0.4 if place else 0.9)
                 else pack("i", generator.choice([-1, 0, 1, 1, 2, 2**31 - 1]))
                 for place in range(generator.randrange(5))]
        outcomes.add(client.error(generator.choice(commands), b"".join(parts)))
    assert len(outcomes) > 10 and len(threads_of(client)) > 20


def browse_everything(client):
    """Asks on whatever the answers are. Returns how many frames gave their locals."""
    answered = 0
    for thread in threads_of(client).values():
        for frame, _, holder, method, _ in client.frames(thread):
            for command in [(2, 13), (2, 14), (2, 15), (2, 10), (2, 18), (6, 1), (6, 3), (6, 5)]:
                client.attempt(command, pack("QQ", holder, method))
            error, reply = client.attempt(FRAME_VALUES, pack("QQ", thread, frame) + slots((0, b"L")))
            answered += error == "NONE"
            for command in [(9, 1), (9, 5), (10, 1), (13, 1)] * (error == "NONE"):
                client.attempt(command, reply.data[-8:])
    return answered


@pytest.mark.parametrize("seeds", [8, pytest.param(60, marks=pytest.mark.thorough)])
def test_survives_a_damaged_core(core, seeds):
    """Words are spoilt in the threads' stacks, and then wherever those point: in code, metadata and objects."""
    copy = core.with_name("damaged")
    subprocess.run(["cp", "--sparse=always", core, copy], check=True)
    stacks = re.findall(r"\[(0x0000\w+)\]\n", cli.run("stack", core).stdout)
    answered = marked = 0
    with open(copy, "r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        table, count = struct.unpack_from("<Q", data, 32)[0], struct.unpack_from("<H", data, 56)[0]
        segments = [struct.unpack_from("<8xQQ8xQ", data, table + 56 * i) for i in range(count)]

        def place_of(address):
            return next((offset + address - start for offset, start, size in segments
                         if start and start <= address < start + size - 8), None)

        words = [place_of(int(stack, 16) + 8 * i) for stack in stacks for i in range(1024)]
        pointed = sorted(filter(place_of, {struct.unpack_from("<Q", data, at)[0] & ~7 for at in words if at}))
        for seed in range(200):
            if seed >= seeds and marked:  # Addresses differ between runs, and so does what a seed hits.
                break
            generator = random.Random(seed)
            near = [place_of(value + 8 * generator.randrange(40)) for value in generator.sample(pointed, 60)]
            saved = {at: data[at:at + 8] for at in generator.sample(words, 100) + near if at}
            for at in saved:
                data[at + generator.choice([0, 0, 1, 2, 4])] = generator.randrange(256)
            text = cli.run("stack", "--locals", copy, status=(0, 1, 3)).stdout
            with suppress(Refused), serving(copy, status=(0, 3)) as server, closing(server.connect()) as client:
                answered += browse_everything(client)
                names = "\n".join(threads_of(client))
                for name, problem in re.findall(r'(?m)^"([\w ]+)" #.*\n(?:.+\n)*?\t(\(incomplete: .*)', text):
                    assert f"{name} {problem}" in names
                    marked += 1
            for at, word in saved.items():
                data[at:at + 8] = word
    assert answered > 20 and marked


def test_a_process_runs_on_and_debuggers_come_and_go(jvm):
    with serving(jvm.pid, "--no-unmounted") as server, closing(server.connect()) as first:
        assert jvm.ask("gc") == "DONE"
        with closing(server.connect()) as rude:
            rude.socket.sendall(struct.pack(">IIBBB", 3, 1, 0, 1, 1))
            assert rude.input.read() == b""
        for _ in range(40):
            with closing(server.connect()) as passing:
                passing.ask((1, 6))
                assert passing.input.read() == b""
        threads = threads_of(first)
        assert "mounted kinds" in threads and "unmounted kinds" not in threads


def test_binds_and_admits_as_the_agent_does(core):
    with serving(core, "--allow", "192.0.2.0/24") as server:
        listening = subprocess.check_output(["ss", "-Hltn", f"sport = :{server.address}"], text=True)
        assert listening.split()[3] == f"127.0.0.1:{server.address}"
        with pytest.raises(ConnectionError):
            server.connect()
        assert "in use" in cli.run("serve", core, "--address", server.address, status=1).stderr
    assert "127.0.0.1" in server.errors
    path = core.with_name("socket")
    with serving(core, "--address", f"unix:{path}", "--peer", "user"), socket.socket(socket.AF_UNIX) as connected:
        connected.connect(str(path))
        with closing(Client(connected)) as client:
            assert "kinds" in threads_of(client) and path.stat().st_mode & 0o777 == 0o600
    assert not path.exists()


@pytest.mark.parametrize("options, status, words", [
    (["--peer", "friends"], 2, "user or any"),
    (["--allow", "nonsense"], 2, "nonsense"),
    (["--address", "127.0.0.1:99999"], 2, "99999"),
    ([], 1, "missing.core"),
])
def test_bad_input(options, status, words):
    result = cli.run("serve", "missing.core", *options, status=status)
    assert words in result.stderr and not result.stdout


def test_jdb(core):
    thread = next(each for each in cli.run_json("stack", core)["threads"] if each["name"] == "unmounted kinds")
    depth = [frame["method"] for frame in thread["frames"]].index("kinds")
    # jdb evaluates in another thread, so each answer is awaited.
    talk = [("threads", r"VirtualThread\)\d+ +unmounted kinds +cond. waiting"),
            (f"thread {int(thread['object'], 16)}\nwhere", r"Locals.kinds \(Locals.java:\d+\)"),
            (f"up {depth}\nlocals", 'dead = "<optimized out>"'),
            ("print numbers[1] + serial", r"numbers\[1\] \+ serial = 50"),
            ("dump list", "size: 2"),
            ("cont", "not supported on the target VM")]
    with serving(core) as server:
        command = [jdk("25").tool("jdb"), "-J-XX:TieredStopAtLevel=1", "-attach", f"127.0.0.1:{server.address}"]
        with spawn(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as jdb:
            try:
                for question, answer in talk:
                    print(question, file=jdb.stdin, flush=True)
                    while not re.search(answer, line := jdb.stdout.readline()):
                        print(line, end="")
                        assert line and "Exception" not in line
            finally:
                jdb.kill()
