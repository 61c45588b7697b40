"""The option log."""

import os
import re

import pytest

from support.wire import BREAKPOINT, CLASS_PREPARE, LISTEN, Target, pack, text


def test_a_session_is_logged_without_the_programs_values(folder):
    log = folder / "agent.log"
    with Target("17", "orders", f"{LISTEN},log={log}", flags=["-Xcheck:jni"],
                prefix=["sh", "-c", 'umask 0; exec "$@"', "sh"]) as target:
        client = target.attach()
        worker = client.start()
        client.request(CLASS_PREPARE, 2, b"\5" + text("Orders"))
        client.request(CLASS_PREPARE, 0, b"\5" + text("No\n\033[2J"))
        client.resume()
        client.next_event()
        client.ask((200, 2), text('name != "secret"') + pack("i?", 1, True) + text("name") +
                   pack("BBi", BREAKPOINT, 2, 1) + client.location("take", 0, "Orders"))
        client.ask((1, 11), text("secret"))
        assert client.error((11, 1), pack("Q", 1 << 40)) == "INVALID_OBJECT"
        refused = client.last_id
        client.run_to("leaf")
        assert client.error((16, 1), pack("QQiiB", worker, client.frames(worker)[0][0], 1, 9, ord("I"))) != "NONE"
        assert client.notes[0][3] == "order-0"
        client.close()
        assert target.wait()[0] == 0
    logged = log.read_text()
    assert log.stat().st_mode & 0o777 == 0o600
    assert all(re.match(r"[\d-]+T[\d:.]+Z \[\d+] agent/[\w/]+: ", line) for line in logged.splitlines())
    for part in ("JDK 17", "a debugger has connected", f"command {refused}: ThreadReference.Name",
                 f"command {refused} failed: INVALID_OBJECT", "BREAKPOINT at Subject.leaf+0, suspends all",
                 "CLASS_PREPARE of Orders", "in No\\n\\u001b[2J", "all threads: suspend count 0 -> 1", " parks",
                 "GetLocalInt gave JVMTI error 35 (INVALID_SLOT)", "the connection has ended", "the VM is dying"):
        assert part in logged
    assert "secret" not in logged and "order-" not in logged


def test_an_earlier_log_is_kept_and_made_private(folder):
    log = folder / "agent.log"
    log.write_text("earlier\n")
    log.chmod(0o644)
    with Target("17", "calls", f"{LISTEN},suspend=n,log={log},logfile={folder}/other,logflags=0xff") as target:
        assert target.wait()[0] == 0
    assert log.read_text().startswith("earlier\n") and "listening over dt_socket" in log.read_text()
    assert log.stat().st_mode & 0o777 == 0o600 and os.listdir(folder) == ["agent.log"]


def test_standard_error():
    with Target("17", "calls", f"{LISTEN},suspend=n,log=/dev/stderr") as target:
        assert "listening over dt_socket" in target.wait()[1]


@pytest.mark.parametrize("file,message", [("link", "is not a plain file"), ("pipe", "is not a plain file"),
                                          ("missing/log", "No such file")])
def test_a_file_that_will_not_do_stops_the_start(file, message, folder):
    (folder / "link").symlink_to(folder / "elsewhere")
    os.mkfifo(folder / "pipe")
    with Target("17", "calls", f"{LISTEN},log={folder / file}") as target:
        status, output = target.wait()
    assert status == 1 and message in output and not (folder / "elsewhere").exists()
