"""HotSpot's diagnostic commands, asked over its attach socket.

The JVM writes the whole answer, which jcmd only relays. Starting jcmd would cost more than most tests do.
"""

import os
import signal
import socket
import time
from pathlib import Path

PATIENCE = 170


def connect(pid: int) -> socket.socket | None:
    connection = socket.socket(socket.AF_UNIX)
    if connection.connect_ex(f"/tmp/.java_pid{pid}"):
        connection.close()
        return None
    return connection


def start_listener(pid: int) -> socket.socket:
    """Without the file, the signal would make the JVM print its threads."""
    request = Path(f"/tmp/.attach_pid{pid}")
    request.touch()
    try:
        os.kill(pid, signal.SIGQUIT)
        deadline = time.monotonic() + PATIENCE
        while not (connection := connect(pid)):
            assert time.monotonic() < deadline, f"process {pid} does not open its attach socket"
            time.sleep(0.005)
        return connection
    finally:
        request.unlink()


def diagnose(pid: int, command: str) -> bytes:
    """For a JVM that shares our user, our /tmp and our process ids."""
    with connect(pid) or start_listener(pid) as connection:
        connection.settimeout(PATIENCE)
        # The protocol's version, the operation, and always three arguments.
        connection.sendall(b"".join(word.encode() + b"\0" for word in ("1", "jcmd", command, "", "")))
        with connection.makefile("rb") as answer:
            status, _, text = answer.read().partition(b"\n")
    assert status == b"0", (command, status, text)
    return text
