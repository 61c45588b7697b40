"""Browsing a core, and the virtual threads of a JVM that is paused."""

import re

import pytest

from support import ledger
from support.cli import run
from support.dap import Adapter, Refused
from support.jdks import ROOT, jdk, newer
from support.jvm import Jvm


def names_of_threads(adapter):
    return {thread["name"]: thread["id"] for thread in adapter.ask("threads")["threads"]}


@pytest.mark.parametrize("target", ["file", "process"])
@pytest.mark.parametrize("name", ["25", *newer()])
def test_a_core(name, target, folder):
    with ledger.run_spinning(jdk(name), folder) as jvm, Adapter() as adapter:
        if target == "file":
            run("capture", jvm.pid, "-o", folder / "core")
        adapter.ask("launch", core="core" if target == "file" else str(jvm.pid), cwd=folder,
                    sourcePaths=[ledger.SOURCES])
        assert adapter.event("capabilities")["capabilities"]["supportsSetVariable"] is False
        adapter.break_at(ledger.LEDGER, ledger.line_of("spin"))
        adapter.ask("setExceptionBreakpoints", filters=["uncaught"])
        adapter.ask("configurationDone")
        adapter.stopped("pause")
        main = adapter.ask("stackTrace", threadId=names_of_threads(adapter)["main"])["stackFrames"][-1]
        assert main["source"]["path"] == str(ledger.LEDGER)
        assert adapter.locals(main)["scene"] == '"spin"'
        assert adapter.ask("evaluate", expression='arguments[0] + total', frameId=main["id"])["result"] == '"spin0"'
        for request, arguments in (("continue", {}), ("next", {}), ("evaluate", {"expression": "total = 1"})):
            with pytest.raises(Refused, match="core|nothing runs"):
                adapter.ask(request, threadId=adapter.thread, frameId=main["id"], **arguments)
        assert adapter.locals(main)["scene"] == '"spin"'
        adapter.ask("disconnect", terminateDebuggee=True)
        assert jvm.process.poll() is None


def crowd():
    return jdk("25").compile(ROOT / "tests/dap/java/Crowd.java")


def check_sample_of_crowd(adapter):
    adapter.stopped("pause")
    threads = names_of_threads(adapter)
    guests = [name for name in threads if name.startswith("guest-")]
    assert len(guests) == 5
    assert all(re.fullmatch(r"guest-\d+ \(virtual #\d+, one of 2000 with this stack\)", name) for name in guests)
    assert any(name.startswith("loner (virtual") for name in threads)

    adapter.ask("evaluate", expression="/thread guest-1234", context="repl")
    found = adapter.event("thread")["threadId"]
    assert found in names_of_threads(adapter).values()
    frames = adapter.ask("stackTrace", threadId=found)["stackFrames"]
    assert adapter.locals(next(frame for frame in frames if "Crowd.stay" in frame["name"])) == {"number": "1234"}


def test_a_pause_lists_a_few_virtual_threads_of_each_stack():
    with Adapter() as adapter:
        adapter.ask("launch", **ledger.java_settings(jdk("25")), classPaths=[crowd()], mainClass="Crowd")
        adapter.ask("configurationDone")
        adapter.await_output("stdout", "READY")
        adapter.ask("pause", threadId=names_of_threads(adapter)["main"])
        check_sample_of_crowd(adapter)


def test_a_core_lists_a_few_virtual_threads_of_each_stack(folder):
    with Jvm(jdk("25"), folder, [*ledger.FLAGS, "-cp", str(crowd()), "Crowd"]) as jvm, Adapter() as adapter:
        adapter.ask("launch", core=str(jvm.pid))
        adapter.ask("configurationDone")
        check_sample_of_crowd(adapter)
