"""A loopback proxy for JDWP that delays both directions and counts round trips."""

import contextlib
import queue
import socket
import threading
import time
from typing import BinaryIO

HANDSHAKE_SIZE = len("JDWP-Handshake")


class SlowLink:
    """
    `trips` is the longest chain so far of commands that were each sent after the answer to the one before had arrived.
    So commands that travel together count once. An event counts as an answer to the latest command.
    """

    def __init__(self, port: int, round_trip_seconds: float):
        self.trips = 0
        self.commands = 0
        self.delay = round_trip_seconds / 2
        self.trip_of_command: dict[bytes, int] = {}
        self.latest_trip = 0
        self.ends = [socket.create_connection(("127.0.0.1", port))]
        self.server = socket.create_server(("127.0.0.1", 0))
        self.port: int = self.server.getsockname()[1]
        threading.Thread(target=self.accept, daemon=True).start()

    def __enter__(self) -> "SlowLink":
        return self

    def __exit__(self, *exception: object) -> None:
        self.cut()
        for end in [self.server, *self.ends]:
            end.close()

    def cut(self) -> None:
        for end in self.ends:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def accept(self) -> None:
        self.ends.append(self.server.accept()[0])
        jvm, debugger = self.ends
        for source, sink in ((jvm, debugger), (debugger, jvm)):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            packets: queue.SimpleQueue[tuple[float, int, bytes]] = queue.SimpleQueue()
            threading.Thread(target=self.read, args=(source.makefile("rb"), packets, sink is jvm), daemon=True).start()
            threading.Thread(target=self.write, args=(sink, packets), daemon=True).start()

    def read(self, source: BinaryIO, packets: "queue.SimpleQueue[tuple[float, int, bytes]]", to_jvm: bool) -> None:
        with contextlib.suppress(OSError), source:
            packets.put((0, 0, source.read(HANDSHAKE_SIZE)))
            while len(header := source.read(11)) == 11:
                packet = header + source.read(int.from_bytes(header[:4], "big") - 11)
                answered = 0
                if to_jvm:
                    self.commands += 1
                    self.latest_trip = self.trip_of_command[header[4:8]] = self.trips + 1
                else:
                    answered = self.trip_of_command.pop(header[4:8]) if header[8] else self.latest_trip
                packets.put((time.monotonic() + self.delay, answered, packet))
        packets.put((time.monotonic() + self.delay, 0, b""))

    def write(self, sink: socket.socket, packets: "queue.SimpleQueue[tuple[float, int, bytes]]") -> None:
        with contextlib.suppress(OSError):
            while True:
                due, answered, packet = packets.get()
                if (early := due - time.monotonic()) > 0:
                    time.sleep(early)
                if not packet:
                    return sink.shutdown(socket.SHUT_WR)
                if answered > self.trips:
                    self.trips = answered
                sink.sendall(packet)
