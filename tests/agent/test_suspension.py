import random
import time

import pytest

from support.agent import MAIN_ROWS, STRESS, matrix
from support.jdks import newer
from support.cli import run
from support.wire import (BREAKPOINT, CLASS_PREPARE, EXCEPTION, LISTEN, METHOD_ENTRY, STEP, THREAD_DEATH, THREAD_START,
                          VM_DEATH, Target, eventually, first_event, pack, text)

each_jvm = pytest.mark.parametrize("name,threads", matrix(*MAIN_ROWS))


def roamers(client, names):
    """The long-lived ones come with their events. The newest have had none, so the agent first meets them here."""
    listed = client.ask((1, 4))
    everyone = [listed.take("Q") for _ in range(listed.take("i"))]
    for thread in set(everyone) - set(names):
        names[thread] = client.attempt((11, 1), pack("Q", thread))[1].data
    return [thread for thread in everyone if names[thread] == text("roamer")]


def stack(client, thread):
    """None for a thread that has ended."""
    error, reply = client.attempt((11, 6), pack("Qii", thread, 0, -1))
    assert error in ("NONE", "INVALID_THREAD", "INVALID_OBJECT", "THREAD_NOT_SUSPENDED")
    if error != "NONE":
        error, status = client.attempt((11, 4), pack("Q", thread))
        assert error == "INVALID_OBJECT" or status.take("i") == 0
    # JDK 21 gives no frames, and no error, until the carrier has recorded the end.
    return reply.data if any(reply.data) else None


@each_jvm
@pytest.mark.timeout(180 * STRESS)
def test_suspended_means_silent(name, threads):
    rounds = STRESS * (2100 if threads == "virtual" or name == "25" else 300)
    chance = random.Random(1)
    heard = checked = 0
    names = {}
    with Target(name, "crowd", LISTEN + ",includevirtualthreads=y", threads) as target:
        client = target.attach()
        client.start()
        client.request(BREAKPOINT, 0, client.location("leaf"))
        client.resume()
        eventually(lambda: len(roamers(client, names)) >= 3)
        for turn in range(rounds):
            everyone = roamers(client, names)
            whole_vm = turn % 3 == 2
            chosen = chance.sample(everyone, 1 if turn % 3 == 0 else 3)
            for body in [b""] if whole_vm else [pack("Q", thread) for thread in chosen]:
                client.error((1, 8) if whole_vm else (11, 2), body)
            heard += len(client.events)
            client.events.clear()
            before = [stack(client, thread) for thread in chosen]
            steps = [client.attempt((15, 1), pack("BBiBQiiBi", STEP, 0, 2, 10, each, 0, 0, 1, 1)) for each in chosen]
            if turn % 50 < 3:
                time.sleep(0.005)
            assert [stack(client, thread) for thread in chosen] == before
            assert not [event for event in map(first_event, client.events) if whole_vm or event[2] in chosen]
            checked += sum(map(bool, before))
            for body in [b""] if whole_vm else [pack("Q", thread) for thread in chosen]:
                client.error((1, 9) if whole_vm else (11, 3), body)
            for error, reply in steps:
                if error == "NONE":
                    client.ask((15, 2), pack("Bi", STEP, reply.take("i")))
    assert checked > rounds and heard > rounds / 10


@pytest.mark.parametrize("name", ["21", "25", *newer()])
def test_a_virtual_thread_has_ended_before_its_carrier_records_it(name):
    with Target(name, "crowd", LISTEN + ",includevirtualthreads=y", "virtual") as target:
        client = target.attach()
        client.start()
        client.request(BREAKPOINT, 2, client.location("afterDone", 0, "java/lang/VirtualThread"))
        client.resume()
        carrier = client.next_event()[2]
        ended = client.ask((16, 3), pack("QQ", carrier, client.frames(carrier)[0][0])).take("BQ")[1]
        assert stack(client, ended) is None
        assert "incomplete" not in run("stack", target.process.pid).stdout


@each_jvm
@pytest.mark.timeout(180 * STRESS)
def test_death_is_a_handshake(name, threads):
    chance = random.Random(2)
    for turn in range(6 * STRESS):
        with Target(name, "storm", threads=threads) as target:
            client = target.attach()
            client.start()
            for kind in (EXCEPTION, THREAD_START, THREAD_DEATH, CLASS_PREPARE):
                client.request(kind, 0)
            client.request(METHOD_ENTRY, 0, b"\5" + text("Subject"))
            client.request(BREAKPOINT, turn % 3, client.location("fail"))
            client.resume()
            while len(client.events) < chance.randrange(20, 200):
                client.resume()
            client.set_done()
            order = []
            with pytest.raises(ConnectionError):
                while True:
                    client.events.clear()
                    try:
                        error = client.error(chance.choice([(1, 9), (1, 9), (1, 4), (1, 3)]))
                    finally:
                        order += [first_event(event)[0] for event in client.events]
                    order.append(error)
            # A send that fails leaves the last packets unread.
            client.events.clear()
            with pytest.raises(ConnectionError):
                while True:
                    client.receive()
            order += [first_event(event)[0] for event in client.events]
            assert set(order[order.index(VM_DEATH) + 1:]) <= {"VM_DEAD"}
            assert target.wait() == (42, target.lines[0])


def pop(client, thread, depth=0):
    return client.error((16, 4), pack("QQ", thread, client.frames(thread)[depth][0]))


def force_return(client, thread, value=b"V"):
    return client.error((11, 14), pack("Q", thread) + value)


@each_jvm
def test_nothing_is_invoked_while_a_return_is_pending(name, threads):
    with Target(name, "spin", threads=threads) as target:
        client = target.attach()
        worker = client.start()
        subject = client.type("Subject")
        call = pack("QQQii", subject, worker, client.member(subject, "leaf"), 0, 1)
        assert client.error((3, 3), call) == "NONE"
        assert force_return(client, worker) == "NONE"
        assert client.error((3, 3), call) == "INVALID_THREAD"


@each_jvm
def test_a_running_thread_and_a_wrong_type_are_refused(name, threads):
    with Target(name, "spin", threads=threads, flags=["-Xcheck:jni"]) as target:
        client = target.attach()
        client.start()
        worker = client.run_to("spinning")
        frame = client.frames(worker)[0][0]
        for value in (b"V", pack("cq", b"J", 1), pack("cf", b"F", 1), pack("cQ", b"L", worker)):
            assert force_return(client, worker, value) == "TYPE_MISMATCH"
        client.resume()
        assert client.error((16, 4), pack("QQ", worker, frame)) == "THREAD_NOT_SUSPENDED"
        assert force_return(client, worker, pack("ci", b"I", 1)) == "THREAD_NOT_SUSPENDED"
        client.ask((11, 2), pack("Q", worker))
        assert client.error((16, 4), pack("QQ", worker, frame)) == "INVALID_FRAMEID"


@each_jvm
def test_native_frames_are_opaque(name, threads):
    with Target(name, "linger", threads=threads) as target:
        client = target.attach()
        worker = client.start()

        def is_in_native():
            client.resume()
            time.sleep(0.02)
            client.ask((1, 8))
            _, _, owner, method, index = client.frames(worker)[0]
            return index == -1 and client.ask((2, 1), pack("Q", owner)).text() == "LNatives;" and \
                method == client.member(owner, "linger")

        eventually(is_in_native)
        assert (pop(client, worker), force_return(client, worker)) == ("OPAQUE_FRAME", "OPAQUE_FRAME")
    with Target(name, "underNative", threads=threads) as target:
        client = target.attach()
        client.start()
        worker = client.run_to("leaf")
        before = client.frames(worker)
        assert pop(client, worker, 1) == "OPAQUE_FRAME"
        left = before[1:] if threads == "virtual" else before
        assert [frame[1:] for frame in client.frames(worker)] == [frame[1:] for frame in left]


@pytest.mark.parametrize("name", ["21", "25", *newer()])
def test_an_unmounted_thread_is_opaque(name):
    with Target(name, "park", threads="virtual") as target:
        client = target.attach()
        worker = client.start()

        def is_unmounted():
            client.resume()
            time.sleep(0.005)
            client.ask((1, 8))
            return client.ask((11, 4), pack("Q", worker)).take("i") == 4

        eventually(is_unmounted)
        assert (pop(client, worker), force_return(client, worker)) == ("OPAQUE_FRAME", "OPAQUE_FRAME")


@each_jvm
def test_a_thread_that_stays_in_system_code_stops_there(name, threads):
    with Target(name, "stuckInSystem", LISTEN + ",system=Monitoring", threads) as target:
        client = target.attach()
        worker = client.start()

        def is_in_system_code():
            client.resume()
            time.sleep(0.02)
            client.ask((1, 8))
            return client.ask((2, 1), pack("Q", client.frames(worker)[0][2])).text() == "LMonitoring;"

        eventually(is_in_system_code)
        system = client.type("Monitoring")
        count = pack("QiQ", system, 1, client.member(system, "count", (2, 4)))
        before = client.ask((2, 6), count).data
        time.sleep(0.02)
        assert client.ask((2, 6), count).data == before
        assert (pop(client, worker), force_return(client, worker)) == ("OPAQUE_FRAME", "OPAQUE_FRAME")


def test_held_events_come_on_release():
    with Target("25", "calls") as target:
        client = target.attach()
        worker = client.start()
        request = client.request(BREAKPOINT, 0, client.location("calls"))
        client.ask((1, 15))
        client.resume()
        time.sleep(0.1)
        assert client.ask((11, 12), pack("Q", worker)).take("i") == 0 and not client.events
        client.ask((1, 16))
        assert client.next_event() == (BREAKPOINT, request, worker)
