"""A plain client of `jloupe dap`, for tests that need its process or its bytes."""

import json
import subprocess
from pathlib import Path
from typing import Any

from support.cli import JLOUPE
from support.processes import spawn


class Refused(Exception):
    """A request has failed."""


def frame(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Adapter:
    """Use it in a `with`, which ends its input and checks how it exits."""

    def __init__(self, command: str = JLOUPE, **options: Any):
        self.process = spawn([command, "dap"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin.buffer, self.process.stdout.buffer  # type: ignore
        self.sent = self.received = 0
        self.events: list[Any] = []
        self.printed = {"stdout": "", "stderr": "", "console": "", "important": ""}
        self.thread = 0
        self.ask("initialize", adapterID="jloupe")

    def __enter__(self) -> "Adapter":
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        was_running = self.process.returncode is None
        if failure:
            print(self.printed)
            self.process.kill()
        self.process.communicate(timeout=60)
        assert failure or not was_running or self.process.returncode == 0

    def write(self, data: bytes) -> None:
        self.input.write(data)
        self.input.flush()

    def send(self, command: str, /, **arguments: Any) -> None:
        self.sent += 1
        request = {"seq": self.sent, "type": "request", "command": command, "arguments": arguments}
        self.write(frame(json.dumps(request, default=str).encode()))

    def receive(self) -> Any:
        header = self.output.readline()
        assert header.startswith(b"Content-Length: ") and self.output.readline() == b"\r\n", header
        message = json.loads(self.output.read(int(header.split()[1])).decode())
        self.received += 1
        assert message["seq"] == self.received
        if message.get("event") == "output":
            self.printed[message["body"]["category"]] += message["body"]["output"]
        elif message["type"] == "event":
            self.events.append(message)
        return message

    def answer(self) -> Any:
        """The body of the next response."""
        while (message := self.receive())["type"] != "response":
            pass
        if not message["success"]:
            raise Refused(message["message"])
        return message["body"]

    def ask(self, command: str, /, **arguments: Any) -> Any:
        self.send(command, **arguments)
        return self.answer()

    def event(self, name: str) -> Any:
        """The body of the first such event that has not been taken."""
        while not (found := [event for event in self.events if event["event"] == name]):
            assert all(event["event"] != "terminated" for event in self.events), f"no {name} came: {self.printed}"
            self.receive()
        self.events.remove(found[0])
        return found[0].get("body")

    def await_output(self, category: str, text: str) -> None:
        while text not in self.printed[category]:
            self.receive()

    def break_at(self, source: Path, line: int, **more: str) -> None:
        self.ask("setBreakpoints", source={"path": source}, breakpoints=[{"line": line, **more}])

    def stopped(self, reason: str) -> Any:
        """Waits for the stop, and gives its frames."""
        stop = self.event("stopped")
        assert stop["reason"] == reason, stop
        self.thread = stop["threadId"]
        return self.ask("stackTrace", threadId=self.thread, levels=20)["stackFrames"]

    def locals(self, stack_frame: Any) -> dict[str, str]:
        scope = self.ask("scopes", frameId=stack_frame["id"])["scopes"][0]
        variables = self.ask("variables", variablesReference=scope["variablesReference"])["variables"]
        return {variable["name"]: variable["value"] for variable in variables}
