"""A bare JDWP client, for what JDI would refuse to send or would answer from its caches."""

import queue
import re
import socket
import struct
import subprocess
import threading
import time
from pathlib import Path
from typing import Any, Callable, Optional, Sequence

from support.agent import AGENT, classes, launcher
from support.jdks import Jdk, jdk
from support.processes import spawn

HANDSHAKE = b"JDWP-Handshake"
LISTEN = "transport=dt_socket,server=y,address=127.0.0.1:0"
PATIENCE = 60
ERRORS = {0: "NONE", 10: "INVALID_THREAD", 13: "THREAD_NOT_SUSPENDED", 20: "INVALID_OBJECT", 21: "INVALID_CLASS",
          23: "INVALID_METHODID", 24: "INVALID_LOCATION", 25: "INVALID_FIELDID", 30: "INVALID_FRAMEID",
          32: "OPAQUE_FRAME", 34: "TYPE_MISMATCH", 99: "NOT_IMPLEMENTED", 103: "ILLEGAL_ARGUMENT", 112: "VM_DEAD"}
STEP, BREAKPOINT, EXCEPTION, THREAD_START, THREAD_DEATH, CLASS_PREPARE = 1, 2, 4, 6, 7, 8
METHOD_ENTRY, VM_DEATH = 40, 99
NOTE = 200 << 8 | 100
# JDK 8's launcher earns these under -Xcheck:jni with no agent at all.
LAUNCHER_WARNINGS = 2
HARM = re.compile("WARNING in native|WARNING: JNI|FATAL|Sanitizer|runtime error|fatal error|WRONG_PHASE|"
                  r"jloupe: internal error|\(JVMTI error")


def pack(layout: str, *values: Any) -> bytes:
    return struct.pack(">" + layout, *values)


def text(value: str) -> bytes:
    return pack("i", len(value.encode())) + value.encode()


def eventually(condition: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)
    return result


class Reader:
    def __init__(self, data: bytes):
        self.data = data

    def take(self, layout: str) -> Any:
        size = struct.calcsize(">" + layout)
        values, self.data = struct.unpack(">" + layout, self.data[:size]), self.data[size:]
        return values[0] if len(values) == 1 else values

    def text(self) -> str:
        return str(self.take(f"{self.take('i')}s").decode())


class Client:
    def __init__(self, connected: socket.socket):
        self.socket = connected
        connected.settimeout(PATIENCE)
        self.input = connected.makefile("rb")
        self.events: list[bytes] = []  # Composites, in the order in which they came.
        self.notes: list[tuple[int, int, int, str]] = []  # The kind, request, thread and text of each Jloupe.Note.
        self.last_id = 0
        connected.sendall(HANDSHAKE)
        if self.input.read(len(HANDSHAKE)) != HANDSHAKE:
            raise ConnectionError("no handshake")

    def close(self) -> None:
        self.input.close()
        self.socket.close()

    def send(self, command: tuple[int, int], body: bytes = b"") -> None:
        self.last_id += 1
        self.socket.sendall(pack("IIBBB", 11 + len(body), self.last_id, 0, *command) + body)

    def receive(self) -> Optional[tuple[int, str, bytes]]:
        """A reply's id, error and body. An event goes to `events`."""
        header = self.input.read(11)
        if len(header) < 11:
            raise ConnectionError("closed")
        length, packet_id, flags, code = struct.unpack(">IIBH", header)
        body = self.input.read(length - 11)
        if flags:
            return packet_id, ERRORS.get(code, str(code)), body
        if code == NOTE:
            note = Reader(body)
            self.notes.append((*note.take("BiQ"), note.text()))
        else:
            self.events.append(body)
        return None

    def attempt(self, command: tuple[int, int], body: bytes = b"") -> tuple[str, Reader]:
        self.send(command, body)
        while not (reply := self.receive()) or reply[0] != self.last_id:
            pass
        return reply[1], Reader(reply[2])

    def error(self, command: tuple[int, int], body: bytes = b"") -> str:
        return self.attempt(command, body)[0]

    def ask(self, command: tuple[int, int], body: bytes = b"") -> Reader:
        error, reply = self.attempt(command, body)
        assert error == "NONE", (command, error)
        return reply

    def next_event(self) -> tuple[int, int, int]:
        """The kind, request and thread of the first event in the next composite."""
        while not self.events:
            self.receive()
        return first_event(self.events.pop(0))

    def request(self, kind: int, policy: int, *modifiers: bytes) -> int:
        return int(self.ask((15, 1), pack("BBi", kind, policy, len(modifiers)) + b"".join(modifiers)).take("i"))

    def resume(self) -> None:
        self.ask((1, 9))

    def type(self, name: str) -> int:
        return int(self.ask((1, 2), text(f"L{name};")).take("iBQ")[2])

    def member(self, type_id: int, name: str, command: tuple[int, int] = (2, 5)) -> int:
        members = self.ask(command, pack("Q", type_id))
        for _ in range(members.take("i")):
            member, its_name, _, _ = members.take("Q"), members.text(), members.text(), members.take("i")
            if its_name == name:
                return int(member)
        raise LookupError(name)

    def location(self, method: str, index: int = 0, class_name: str = "Subject") -> bytes:
        """A modifier for a place in the code."""
        subject = self.type(class_name)
        return pack("BBQQq", 7, 1, subject, self.member(subject, method), index)

    def run_to(self, method: str) -> int:
        """Returns the thread, with the VM suspended."""
        request = self.request(BREAKPOINT, 2, self.location(method), pack("Bi", 1, 1))
        self.resume()
        _, hit, thread = self.next_event()
        assert hit == request
        return thread

    def start(self) -> int:
        """Runs a suspended Subject up to ready(), and returns its worker."""
        self.next_event()
        self.request(CLASS_PREPARE, 2, b"\5" + text("Subject"))
        self.resume()
        self.next_event()
        return self.run_to("ready")

    def frames(self, thread: int) -> list[tuple[int, int, int, int, int]]:
        """Each is its id, type tag, type, method and index."""
        reply = self.ask((11, 6), pack("Qii", thread, 0, -1))
        return [reply.take("QBQQq") for _ in range(reply.take("i"))]

    def set_done(self) -> None:
        subject = self.type("Subject")
        self.send((3, 2), pack("QiQB", subject, 1, self.member(subject, "done", (2, 4)), 1))


def first_event(composite: bytes) -> tuple[int, int, int]:
    kind, request, thread = struct.unpack(">BiQ", composite[5:18].ljust(13, b"\0"))
    return kind, request, thread


class Target:
    """A JVM that runs Subject under the agent. Leaving the block kills it, and checks its output for harm."""

    def __init__(self, runtime: Jdk | str, scenario: str, options: str = LISTEN, threads: str = "platform",
                 flags: Sequence[str] = (), agent: Optional[str] = f"-agentpath:{AGENT}", prefix: Sequence[str] = (),
                 class_path: Optional[Path] = None):
        self.runtime = jdk(runtime) if isinstance(runtime, str) else runtime
        self.process = spawn([*prefix, *launcher(self.runtime), *flags, *([f"{agent}={options}"] if agent else []),
                              "-cp", str(class_path or classes()), "Subject", threads, scenario],
                             stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.lines: list[str] = []
        self.unread: queue.Queue[Optional[str]] = queue.Queue()
        self.reader = threading.Thread(target=self.read_output)
        self.reader.start()

    def read_output(self) -> None:
        excused = LAUNCHER_WARNINGS if self.runtime.release == 8 else 0
        for line in self.process.stdout or ():
            if excused and line.endswith("when required to from CallStaticObjectMethod\n"):
                excused -= 1
                continue
            self.lines.append(line)
            self.unread.put(line.rstrip("\n"))
        self.unread.put(None)

    def line(self, start: str) -> str:
        """What follows `start` in the next line that starts so."""
        while (line := self.unread.get(timeout=PATIENCE)) is not None:
            if line.startswith(start):
                return line[len(start):]
        raise AssertionError(f"no line starts with {start!r} in {self.lines}")

    def address(self) -> str:
        return self.line("Listening for transport dt_socket at address: ")

    def attach(self, address: Optional[str] = None) -> Client:
        connected = socket.create_connection(("127.0.0.1", int(address or self.address())))
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return Client(connected)

    def wait(self) -> tuple[int, str]:
        status = self.process.wait(PATIENCE)
        self.reader.join()
        return status, "".join(self.lines)

    def __enter__(self) -> "Target":
        return self

    def __exit__(self, *failure: object) -> None:
        self.process.kill()
        output = self.wait()[1]
        print(output)
        assert not HARM.search(output)
