"""Runs `jloupe serve` and asks it what an IDE would. Any reply will do, but there must be one."""

import socket
import subprocess
import tempfile
from contextlib import closing

from support.wire import Client, pack, text

VALUE_SIZES = dict(zip(b"BZCSIFV", (1, 1, 2, 2, 4, 4, 0)))


def rows(client, command, body, read_row, most):
    error, reply = client.attempt(command, body)
    return [read_row(reply) for _ in range(min(reply.take("i"), most))] if error == "NONE" else []


def read_bytes(reply):
    return reply.take(f"{reply.take('i')}s")


def read_member(reply):
    member, _, _, modifiers = reply.take("Q"), read_bytes(reply), read_bytes(reply), reply.take("i")
    return member, modifiers & 8


def read_reference(reply):
    """Skips a value, and returns the object that it is, or 0."""
    tag = reply.take("B")
    value = reply.take(f"{VALUE_SIZES.get(tag, 8)}s")
    return int.from_bytes(value, "big") if tag in b"L[stglc" else 0


def look_at_object(client, reference, depth):
    error, reply = client.attempt((9, 1), pack("Q", reference))
    for command, rest in ((10, 1), b""), ((13, 1), b""), ((13, 2), pack("ii", 0, 1)), ((9, 5), b""):
        client.attempt(command, pack("Q", reference) + rest)
    if error == "NONE" and depth:
        members = rows(client, (2, 4), pack("Q", reply.take("BQ")[1]), read_member, 20)
        fields = [field for field, is_static in members if not is_static]
        body = pack(f"Qi{len(fields)}Q", reference, len(fields), *fields)
        for each in list(filter(None, rows(client, (9, 2), body, read_reference, 20)))[:3]:
            look_at_object(client, each, depth - 1)


def look_at_thread(client, thread):
    for command in 1, 4, 5, 8, 9, 13:
        client.attempt((11, command), pack("Q", thread))
    for frame, _, holder, method, _ in rows(client, (11, 6), pack("Qii", thread, 0, -1), lambda r: r.take("QBQQq"), 6):
        for command in 1, 2, 3:
            client.attempt((6, command), pack("QQ", holder, method))
        client.attempt((16, 3), pack("QQ", thread, frame))
        body = pack("QQiic", thread, frame, 1, 0, b"L")
        for reference in filter(None, rows(client, (16, 1), body, read_reference, 1)):
            look_at_object(client, reference, 1)


def look_around(client):
    client.attempt((1, 20))
    threads = rows(client, (1, 4), b"", lambda reply: reply.take("Q"), 1000)
    for thread in threads[:: len(threads) // 12 + 1]:
        look_at_thread(client, thread)
    for name in "Stage", "java/lang/Thread":
        for _, type_id, _ in rows(client, (1, 2), text(f"L{name};"), lambda reply: reply.take("BQi"), 1):
            for command in 2, 5, 7, 8, 10, 11, 17, 18:
                client.attempt((2, command), pack("Q", type_id))
            client.attempt((2, 16), pack("Qi", type_id, 10))


def serve_and_browse(command, **options):
    with tempfile.TemporaryFile() as errors, subprocess.Popen(
            list(map(str, command)), stdout=subprocess.PIPE, stderr=errors, **options) as server:
        try:
            if line := server.stdout.readline():
                with closing(Client(socket.create_connection(("127.0.0.1", int(line.rpartition(b":")[2]))))) as client:
                    look_around(client)
                server.terminate()
            server.wait(60)
        except (ConnectionError, TimeoutError):
            pass  # The status tells.
        finally:
            server.kill()
        errors.seek(0)
        return subprocess.CompletedProcess(command, server.wait(), b"", errors.read())
