"""Running `jloupe serve`, and the program whose locals have known values."""

import re
import signal
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from support import cli
from support.processes import spawn
from support.wire import Client

# C2 alone, and early. Its callers stay compiled while a thread rests in a method that never is.
RESTING = ["-Xbatch", "-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,Locals::rest",
           "-XX:CompileCommand=exclude,Locals::main"]
C2 = [*RESTING, "-XX:-TieredCompilation", "-XX:CompileThreshold=1000"]
ROUNDS = "2500"


class Refused(Exception):
    """The server has ended with a message, and never listened."""


class Server:
    def __init__(self, process: "subprocess.Popen[str]", address: str):
        self.process = process
        self.address = address
        self.errors = ""

    def connect(self) -> Client:
        return Client(socket.create_connection(("127.0.0.1", int(self.address))))


@contextmanager
def serving(target: object, *options: object, status: tuple[int, ...] = (0,)) -> Iterator[Server]:
    """The server must last to the end of the block, and then end well at a signal."""
    command = [cli.JLOUPE, "serve", str(target), *map(str, options)]
    with spawn(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert process.stdout and process.stderr
            line = re.fullmatch(r"Listening for transport dt_socket at address: (.*)\n", process.stdout.readline())
            if not line:
                errors = process.communicate(timeout=60)[1]
                assert process.returncode == 1 and "Sanitizer" not in errors, errors
                raise Refused(errors)
            server = Server(process, line[1])
            yield server
            assert process.poll() is None, process.stderr.read()
            process.send_signal(signal.SIGTERM)
            server.errors = process.communicate(timeout=60)[1]
            assert process.returncode in status and "runtime error" not in server.errors, server.errors
        finally:
            process.kill()
