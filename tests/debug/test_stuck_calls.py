"""Calls that wait: a toString() that never returns must not keep the program's thread, nor the JDK a call."""

import pytest

from support import ledger
from support.agent import FOR_EVERY_JDK
from support.dap import Adapter
from support.debugging import OTHERS, QUICK, SOURCES, Setup, at, debugging, everywhere, listening_program, thorough
from support.jdks import jdk

SOURCE = SOURCES / "Stuck.java"
LOOK, LOOKED = (ledger.line_of(marker, SOURCE) for marker in ("look", "looked"))


@pytest.mark.parametrize("setup", [*QUICK, *thorough([*OTHERS, Setup("ours", "25"), Setup("stock", "25")])], ids=str)
@pytest.mark.parametrize("names", ["spins awaits spins sleeps", "locks"])
def test_opening_a_variable_leaves_the_program_as_it_was(setup, names):
    classes = jdk("17").compile(SOURCE, SOURCES / "Steps.java", options=FOR_EVERY_JDK)
    with listening_program(setup, "-cp", str(classes), "Stuck") as port, Adapter() as adapter:
        def children(parent):
            rows = adapter.ask("variables", variablesReference=parent["variablesReference"])["variables"]
            return {row["name"]: row for row in rows}

        adapter.ask("attach", hostName="127.0.0.1", port=port, sourcePaths=[SOURCES], callTimeout=700)
        adapter.ask("setBreakpoints", source={"path": SOURCE}, breakpoints=[{"line": LOOK}, {"line": LOOKED}])
        adapter.ask("configurationDone")
        local = children(adapter.ask("scopes", frameId=adapter.stopped("breakpoint")[0]["id"])["scopes"][0])
        # A virtual thread sleeps in Java code of the JDK's, where a throw is not safe.
        for name in names.removesuffix(" sleeps" * setup.is_virtual).split():
            text = children(local[name])["toString()"]["value"]
            assert ("has not returned" if name == "locks" else "has been ended") in text, name
        if names == "locks":
            adapter.await_output("console", "cannot be ended safely")
            adapter.ask("continue", threadId=adapter.thread)
            adapter.event("stopped")
        assert adapter.ask("stackTrace", threadId=adapter.thread)["stackFrames"][0]["line"] == LOOK
        adapter.ask("continue", threadId=adapter.thread)
        assert adapter.locals(adapter.stopped("breakpoint")[0])["isInterrupted"] == "false"
        adapter.ask("continue", threadId=adapter.thread)
        adapter.event("terminated")


@everywhere
def test_a_call_does_not_wait_for_a_queue_that_the_stopped_reference_handler_holds(setup):
    with debugging(setup, "sweep") as debugger:
        debugger.do(f"break {at('swept')}")
        for _ in range(5):
            debugger.do("continue", "print queue.poll()")
        assert not debugger.run_to_end()["lost"]
