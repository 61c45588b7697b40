"""What the adapter does with input that is wrong. No JVM is needed."""

import json
import os
import pty
import subprocess

import pytest

from support.cli import JLOUPE, run
from support.dap import Adapter, Refused, frame
from support.jdks import ROOT


@pytest.mark.parametrize("data,message", [
    (b"break Main.main\n", "not the Debug Adapter Protocol"),
    (b"Content-Type: json\r\n\r\n{}", "no Content-Length"),
    (b"Content-Length: -1\r\n\r\n", "not a number"),
    (b"Content-Length: 99999999999999999999999\r\n\r\n", "longer than the limit"),
    (b"X" * 5000, "header is longer"),
    (b"Content-Length: 10\r\n\r\n{}", "ended inside a message"),
])
def test_broken_framing_ends_the_session(data, message):
    result = run("dap", input=data.decode(), status=1)
    assert message in result.stderr and result.stderr.count("\n") == 1 and not result.stdout


@pytest.mark.parametrize("body", [b"", b"[]", b"{", b"{} {}", b"[" * 10000, b"\xff"])
def test_a_body_that_is_no_object_is_skipped(body):
    with Adapter() as adapter:
        adapter.write(frame(body))
        assert adapter.ask("threads") == {"threads": []}
        assert "not one JSON object" in adapter.printed["important"]


def test_messages_may_arrive_in_any_pieces():
    request = b"Content-Type: json\r\n" + frame(b'{"seq": 9, "type": "request", "command": "threads"}\n')
    with Adapter() as adapter:
        for byte in request:
            adapter.write(bytes([byte]))
        adapter.write(request * 50)
        assert [adapter.receive()["request_seq"] for _ in range(51)] == [9] * 51


def test_wrong_requests_are_refused_with_the_reason():
    with Adapter() as adapter:
        for command, arguments, message in [
            ("stepBack", {}, "does not serve the request `stepBack`"),
            ("continue", {"threadId": 1}, "launch or attach first"),
            ("initialize", {"pathFormat": "uri"}, "set pathFormat to path"),
            ("source", {"sourceReference": 4}, "sourcePaths"),
            ("launch", {}, "just one of `mainClass`"),
            ("launch", {"jar": "a.jar", "mainClass": "A"}, "just one of `mainClass`"),
            ("launch", {"mainClass": 5}, "`mainClass` must be a string"),
            ("launch", {"mainClass": "A\0B"}, "NUL"),
            ("launch", {"mainClass": "A", "args": "one two"}, "`args` must be an array of strings"),
            ("launch", {"mainClass": "A", "env": {"NAME": 1}}, "`NAME` must be a string"),
            ("launch", {"mainClass": "A", "cwd": "/no/folder"}, "no such folder"),
            ("launch", {"mainClass": "A", "javaExec": "/no/java"}, "cannot run /no/java"),
            ("launch", {"command": ["true"]}, "before any JVM"),
            ("launch", {"command": ["java", "-cp", "a", "-agentlib:jdwp=transport=dt_socket", "A"]}, "agent already"),
            ("launch", {"core": "/no/core"}, "/no/core"),
            ("attach", {}, "just one of `port`"),
            ("attach", {"port": -1}, "whole number"),
            ("attach", {"port": 70000}, "invalid port"),
            ("attach", {"address": "nowhere"}, "give HOST:PORT"),
        ]:
            with pytest.raises(Refused, match=message):
                adapter.ask(command, **arguments)


def test_a_terminal_is_pointed_to_the_debugger():
    ours, theirs = pty.openpty()
    assert "`jloupe debug`" in run("dap", stdin=theirs, status=2).stderr
    os.close(ours)
    os.close(theirs)


def test_the_extension_describes_every_setting_that_the_manual_does():
    manifest = json.loads((ROOT / "editors/vscode/package.json").read_text())
    (debugger,) = manifest["contributes"]["debuggers"]
    described = {name for kind in debugger["configurationAttributes"].values() for name in kind["properties"]}
    manual = (ROOT / "docs/reference/dap.md").read_text().split("## Settings")[1].split("\n## ")[0]
    assert described == {name.strip(" `") for row in manual.split("\n| `")[1:] for name in row.split("|")[0].split(",")}
    request = frame(b'{"seq": 1, "type": "request", "command": "initialize"}')
    answer = subprocess.run([debugger["program"], *debugger["args"]], input=request, capture_output=True, timeout=60,
                            env={"PATH": os.path.dirname(JLOUPE)}, check=True)
    assert b'"success":true' in answer.stdout
    answer = subprocess.run([debugger["program"], *debugger["args"]], input=request, capture_output=True, timeout=60,
                            env={"PATH": "/nowhere"}, check=True)
    body = answer.stdout.split(b"\r\n\r\n")[1]
    assert answer.stdout == frame(body) and "not on the PATH" in json.loads(body)["message"]
