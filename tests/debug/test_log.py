"""The log for bug reports tells what the debugger did, and nothing of the program's values."""

import re

from support.debugging import LINES, OURS, Debugger, at, java


def test_the_log_has_the_session_and_no_values(monkeypatch):
    monkeypatch.setenv("JLOUPE_LOG", "debug")
    with Debugger("--", *java(OURS, "swap", ["-Dkey=private-argument"])) as debugger:
        debugger.until("stop")
        debugger.do(f"break {at('greeting')}", "continue")
        assert debugger.value('System.getProperty("key").concat("private-text")') == '"private-argumentprivate-text"'
        debugger.refuses("print @987654321")
        debugger.do("delete 1")
        debugger.run_to_end()
    log = debugger.finish()[1]
    line = LINES["greeting"]
    for expected in (r"launching \S+ as process \d+", "connected to .* under jloupe's agent",
                     rf"breakpoint 1 is set in shop\.Shop:{line},", "event of kind 2 ", rf"stop .* shop\.Shop:{line},"):
        assert re.search(expected, log), expected
    failed = re.findall(r"command (\d+) failed with error 20 \(INVALID_OBJECT\)", log)[-1]
    assert f"command {failed}: ObjectReference.ReferenceType" in log
    assert "private" not in log
