"""Jloupe.SetBreakpoint, on the wire."""

import contextlib

import pytest

from support.agent import matrix
from support.jdks import BUILD
from support.wire import BREAKPOINT, CLASS_PREPARE, STEP, Target, pack, text

SET_BREAKPOINT = (200, 2)
LOG, FAILED, WARNING = 1, 2, 3
UNTOUCHED = "100 49500000000000 0"
MATRIX = matrix(("8", "platform"), ("25", "virtual"))
MISLED = f"-agentpath:{BUILD}/test-libraries/libagent_natives.so"
# Each condition, and the values of i for which it holds.
CONDITIONS = {
    "i == 99": [99],
    "amount == 420_000_000_000L && rate == 10.5 && share == 21f": [42],
    "sign == -7 || mark == 'z' && i > 70": [7, 77],
    "extra != null && i < 30": [9, 19, 29],
    "extra instanceof Integer && (Integer) extra == 49": [49],
    'name.equals("order-" + 26)': [26],
    "names.size() == 51 && codes[0] == -1 && codes.length == 2": [51],
    "this.total == 30_000_000_000L && Orders.seen == 0": [3],
    "i > 0 && names.get(i - 1).endsWith(\"-75\")": [76],
    'String.format("%d%s", i, "\U0001F600").equals("8\\ud83d\\ude00")': [8],
    "i == 5 && new int[] {1, i}[1] == new StringBuilder(name).length() - 2": [5],
    "this == this && getClass() == Orders.class && i == 0": [0],
}


@contextlib.contextmanager
def orders(name="25", threads="platform", flags=()):
    """Yields the target, the client and the worker, stopped before the first order."""
    with Target(name, "orders", threads=threads, flags=["-Xcheck:jni", *flags]) as target:
        client = target.attach()
        client.start()
        client.request(CLASS_PREPARE, 2, b"\5" + text("Orders"))
        client.resume()
        client.next_event()
        client.request(BREAKPOINT, 2, client.location("loaded", 0, "Orders"))
        client.resume()
        yield target, client, client.next_event()[2]


def body(client, condition, *message, count=0, kind=BREAKPOINT):
    """The parts of the message are text and expression in turn."""
    parts = b"".join(pack("?", index % 2) + text(part) for index, part in enumerate(message))
    modifiers = [pack("Bi", 1, count)] * bool(count) + [client.location("take", 0, "Orders")]
    request = pack("BBi", kind, 2, len(modifiers)) + b"".join(modifiers)
    return text(condition) + pack("i", len(message)) + parts + request


def set_breakpoint(client, *arguments, **options):
    return client.ask(SET_BREAKPOINT, body(client, *arguments, **options)).take("i")


def notes_of(client, request, kind=LOG):
    return [note[3] for note in client.notes if note[:2] == (kind, request)]


def current_order(client, thread):
    return client.ask((16, 1), pack("QQiiB", thread, client.frames(thread)[0][0], 1, 1, ord("I"))).take("iBi")[2]


def check_conditions(target, client):
    requests = {condition: set_breakpoint(client, condition, "", "i") for condition in CONDITIONS}
    client.run_to("leaf")
    assert [note for note in client.notes if note[0] != LOG] == []
    assert {condition: [int(i) for i in notes_of(client, request)]
            for condition, request in requests.items()} == CONDITIONS
    assert target.line("taken ") == UNTOUCHED


@pytest.mark.parametrize("name,threads", MATRIX)
def test_conditions_hold_where_they_should(name, threads):
    with orders(name, threads) as (target, client, _):
        check_conditions(target, client)


def test_conditions_work_without_the_frame_reader():
    with orders(flags=[MISLED]) as (target, client, _):
        check_conditions(target, client)
        assert any("not laid out as expected" in line for line in target.lines)


@pytest.mark.parametrize("name,threads", MATRIX)
def test_stops_counts_messages_and_failures(name, threads):
    with orders(name, threads) as (target, client, worker):
        third = set_breakpoint(client, "i % 10 == 0", count=3)
        failing = set_breakpoint(client, "100 / (i - 40) > 1000")
        failing_log = set_breakpoint(client, "extra.hashCode() < 0", "never")
        message = set_breakpoint(client, "i == 9", "é ", "name", " ", "rate", " ", "extra", " ", "codes[i]", ".")
        client.resume()
        assert client.next_event() == (BREAKPOINT, third, worker) and current_order(client, worker) == 20
        [logged] = notes_of(client, message)
        assert logged.startswith("é order-9 2.25 9 <") and logged.endswith(">.") and "9" in logged[18:]
        client.resume()
        assert client.next_event() == (BREAKPOINT, failing, worker) and current_order(client, worker) == 40
        [reason] = notes_of(client, failing, FAILED)
        assert "zero" in reason
        client.run_to("leaf")
        assert target.line("taken ") == UNTOUCHED
        [warning] = notes_of(client, failing_log, WARNING)
        assert "extra is null" in warning and not notes_of(client, failing_log)


@pytest.mark.parametrize("name,threads", MATRIX)
def test_side_effects_happen_once_and_post_no_events(name, threads):
    with orders(name, threads) as (target, client, worker):
        set_breakpoint(client, "++seen < 0 || (amount = 1) < 0 || i == 1 && !takesAgain()")
        # A step reaches the breakpoint through another callback.
        step = client.request(STEP, 2, pack("BQii", 10, worker, 1, 0), b"\5" + text("Orders"))
        for _ in range(12):
            client.resume()
            assert client.next_event()[:2] == (STEP, step)
        client.ask((15, 2), pack("Bi", STEP, step))
        client.run_to("leaf")
        assert (target.line("taken "), client.notes) == ("101 100 100", [])


@pytest.mark.parametrize("name,threads", MATRIX)
def test_a_blocked_condition_holds_up_only_its_thread(name, threads):
    with orders(name, threads) as (target, client, worker):
        request = set_breakpoint(client, "blocks()")
        client.resume()
        target.line("blocking")
        client.ask((1, 8))
        assert client.error((16, 4), pack("QQ", worker, client.frames(worker)[0][0])) == "OPAQUE_FRAME"
        client.ask((15, 2), pack("Bi", BREAKPOINT, request))
        orders_type = client.type("Orders")
        assert client.member(orders_type, "blocks") in [frame[3] for frame in client.frames(worker)]
        client.ask((3, 2), pack("QiQB", orders_type, 1, client.member(orders_type, "isOpen", (2, 4)), 1))
        client.ask((1, 6))
        assert target.line("taken ") == UNTOUCHED


def test_a_class_name_means_what_it_does_to_the_codes_own_loader():
    with orders() as (_, client, _):
        request = set_breakpoint(client, "i == 0", "", "Twin.origin", " ", "Twin.origin.trim()", " ", "Twin.origin")
        client.run_to("leaf")
        [message] = [note[3] for note in client.notes if note[1] == request]
        assert message.startswith("<no class Twin ") and message.endswith("> own own")


def test_bad_requests_are_refused_and_leave_nothing():
    with orders() as (target, client, _):
        assert client.error(SET_BREAKPOINT, body(client, "i ==")) == "ILLEGAL_ARGUMENT"
        assert client.error(SET_BREAKPOINT, body(client, "", "text", "(")) == "ILLEGAL_ARGUMENT"
        assert client.error(SET_BREAKPOINT, body(client, "true", kind=STEP)) != "NONE"
        whole = body(client, "true", "text", "i")
        assert {client.error(SET_BREAKPOINT, whole[:size]) == "NONE" for size in range(len(whole))} == {False}
        client.run_to("leaf")
        assert (target.line("taken "), client.notes) == (UNTOUCHED, [])
