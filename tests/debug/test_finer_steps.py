"""Chosen calls and lambdas, steps among other threads, deep returns, and calls after a pause."""

import pytest

from support import ledger
from support.agent import FOR_EVERY_JDK, launcher
from support.dap import Adapter, Refused
from support.debugging import OURS, SOURCES, debugging_program, everywhere
from support.jdks import jdk

SOURCE = SOURCES / "Steps.java"


def line(marker):
    return ledger.line_of(marker, SOURCE)


def at(marker):
    return f"Steps.java:{line(marker)}"


def program(scenes, compiler="17"):
    classes = jdk(compiler).compile(SOURCE, options=FOR_EVERY_JDK if compiler == "17" else ())
    return ["-cp", str(classes), "Steps", *scenes.split()]


@everywhere
def test_steps_enter_a_chosen_call_pass_proxies_and_tell_every_result(setup):
    with debugging_program(setup, *program("calls proxy deep")) as debugger:
        assert debugger.do(f"tbreak {at('calls')}", "continue", "step into")["text"].endswith(
            "1 Steps.one, 2 Steps.twice, 3 Steps.twice, 4 Steps.sum")
        assert "no call thrice" in debugger.refuses("step into thrice")
        assert debugger.stop("step into 3") == ("twice", line("twice")) and debugger.value("n") == "5"
        assert debugger.stop("finish", "step into sum") == ("sum", line("sum"))
        assert debugger.stop("finish", "next", "step into Steps.sum") == ("sum", line("sum"))
        assert debugger.stop("finish", "next", "step into twice") == ("calls", line("late"))
        assert "The step has not entered twice, because the line has not made that call." in debugger.texts("message")
        assert debugger.stop("step into half") == ("half", line("half"))

        assert debugger.stop(f"tbreak {at('proxy')}", "continue", "step")[1] == line("handler")
        assert debugger.stop("finish") == ("proxy", line("proxy"))
        before = debugger.do("skip")["text"]
        assert debugger.do("skip add a.*, *b*")["text"] == before + " a.* *b*"
        assert debugger.do("skip remove a.* *b*")["text"] == before == debugger.do("skip none", "skip default")["text"]

        assert debugger.do("tbreak Steps.plain", "continue", "finish")["detail"] == "2000"
        assert debugger.do(f"tbreak {at('bottom')}", "continue", "frame 1500", "finish")["detail"] == "1500"
        assert debugger.value("n") == "1501"
        # An exception ends 200 of the frames above.
        assert debugger.do(f"tbreak {at('floor')}", "continue", "frame 351", "finish")["detail"] == "1051"
        assert debugger.value("n") == "351"
        assert debugger.do("tbreak Steps.slow", "continue", "finish")["detail"] == '"late"'


@everywhere
def test_finish_tells_when_the_method_throws(setup):
    with debugging_program(setup, *program("deep")) as debugger:
        stop = debugger.do(f"tbreak {at('floor')}", "continue", "frame 99", "finish")
        assert (stop["detail"], stop["threw"]) == ("99", False)
        stop = debugger.do("finish")
        assert (stop["place"]["method"], stop["threw"]) == ("caught", True)
        assert stop["detail"].startswith("java.lang.IllegalStateException@")
        stop = debugger.do("tbreak Steps.slow", "continue", "up", "finish")  # A void method.
        assert (stop["detail"], stop["threw"]) == (None, False)


@everywhere
def test_a_step_names_a_native_call_and_the_exception_that_left_a_method(setup):
    with debugging_program(setup, *program("natives failures")) as debugger:
        debugger.do(f"tbreak {at('natives')}", "continue", "step into nanoTime", "finish", "next", "next")
        assert debugger.stop("step into hashCode")[0] == "hashCode"  # It overrides a native one.
        assert [text for text in debugger.texts("message") if "not entered" in text] == [
            "The step has not entered nanoTime, because it is a native method."]
        for start in (f"tbreak {at('fail')}", "catch IllegalStateException", f"tbreak {at('fail')}"):
            stop = debugger.do(start, "continue", "delete all", "finish")
            assert stop["threw"] and stop["detail"].endswith(': "mine"'), start


# They number nested lambdas differently.
@pytest.mark.parametrize("compiler", ["8", "17", "25"])
def test_each_lambda_of_a_line_can_have_its_own_breakpoint(compiler):
    with debugging_program(OURS, *program("lambdas", compiler)) as debugger:
        assert "only 4 lambdas" in debugger.refuses(f"break {at('lambdas')} lambda 5")
        debugger.do(*(f"break {at('lambdas')} lambda {number}" for number in (1, 2, 4, 0)))
        debugger.do(f"log {at('lambdas')} \"{{c}}\" lambda 3")
        stops = [(debugger.do("continue")["breakpoint"], next(iter(debugger.variables()))) for _ in range(4)]
        assert stops == [(4, "two"), (1, "a"), (2, "b"), (3, "d")] and debugger.texts("log") == ["2"]
        debugger.run_to_end()


@everywhere
def test_another_threads_hit_waits_for_a_step_unless_the_step_needs_it(setup):
    with debugging_program(setup, *program("others")) as debugger:
        debugger.do("break Steps.meet", f"tbreak {at('invite')}", "continue")
        assert debugger.stop("next") == ("others", line("invited"))
        assert debugger.do("continue")["thread"]["name"] == "guest" and debugger.value("twice(number)") == "2"
        assert debugger.do(f"tbreak {at('join')}", "continue", "next")["thread"]["name"] == "needed"
        assert "has not ended its step" in debugger.texts("message")[-2]
        assert debugger.stop("continue") == ("others", line("joined"))


@everywhere
def test_a_breakpoint_can_suspend_only_its_thread(setup):
    with debugging_program(setup, *program("alone")) as debugger:
        stop = debugger.do("break Steps.meet suspend thread", "continue")
        assert (stop["thread"]["name"], stop["all_threads"]) == ("lone", False)
        assert debugger.value("awaitBeats()") == "true" and "is running" in debugger.refuses("thread heart")
        # Hits that do not stop are served meanwhile.
        debugger.do(f"break {at('beat')} if beats < 0")
        beats = debugger.value("beats")
        while debugger.value(f"beats > {beats} + 3") == "false":
            pass
        stop = debugger.do("delete 2", "finish")
        assert not stop["all_threads"] and debugger.value("awaitBeats()") == "true"
        debugger.send(f"tbreak {at('beat')} suspend thread")
        assert "waits at breakpoint 3" in debugger.until("message")["text"]
        assert debugger.do("suspend")["all_threads"] and debugger.value("twice(2)") == "4"
        assert debugger.do("continue")["thread"]["name"] == "heart"
        debugger.run_to_end()


@everywhere
def test_calls_work_after_a_pause(setup):
    with debugging_program(setup, *program("spin rest")) as debugger:
        debugger.do("tbreak Steps.spin", "continue")
        while debugger.do("resume", "suspend", "print beats")["value"] == "0L":
            pass
        # The thread has the method's lock.
        assert debugger.value("name()") == '"main"'
        debugger.do("set isReleased = true")
        # On its way into park() the thread could still make the calls itself.
        while not any(group["state"] == "waiting" and "rest" in [frame["method"] for frame in group["frames"]]
                      for group in debugger.do("resume", "suspend", "threads depth 20")["groups"]):
            pass
        records = debugger.run("print Steps.name()", "print Steps.twice(Steps.one())")
        assert [each["value"] for each in records if each["kind"] == "value"] == ['"Finalizer"', "2"]
        assert "thread-local" in str(records)
        debugger.do("call Steps.GO.countDown()")
        debugger.run_to_end()


@everywhere
def test_a_later_breakpoint_stops_where_a_step_has_ended(setup):
    with debugging_program(setup, *program("later")) as debugger:
        assert debugger.stop(f"tbreak {at('later')}", "continue", "next") == ("later", line("again"))
        # A pause would be an event of the thread's, so the breakpoint is set while it runs.
        debugger.do("resume")
        while debugger.value("Steps.beats") == "0":
            pass
        debugger.send(f"break {at('again')}", "set Steps.isReleased = true")
        debugger.until("stop")
        assert debugger.value("round") == "1"


def test_in_an_editor(folder):
    text = SOURCE.read_text().splitlines()[line("lambdas") - 1]
    source = {"path": SOURCE}
    with Adapter() as adapter:
        adapter.ask("launch", command=[*launcher(jdk("25")), *program("calls lambdas alone")], cwd=folder)
        found = adapter.ask("breakpointLocations", source=source, line=line("lambdas"))["breakpoints"]
        assert [text[each["column"] - 1:][:4] for each in found] == ["two.", "a ->", "b ->", "c ->", "d ->"]
        answer = adapter.ask("setBreakpoints", source=source, breakpoints=[
            {"line": line("calls")}, {"line": line("lambdas"), "column": text.index("* 3") + 1},
            {"line": line("meet"), "mode": "thread"}])
        assert answer["breakpoints"][1]["column"] == found[3]["column"]
        adapter.ask("configurationDone")
        targets = adapter.ask("stepInTargets", frameId=adapter.stopped("breakpoint")[0]["id"])["targets"]
        assert [each["label"] for each in targets] == ["Steps.one", "Steps.twice", "Steps.twice", "Steps.sum"]
        adapter.ask("stepIn", threadId=adapter.thread, targetId=targets[3]["id"])
        assert adapter.locals(adapter.stopped("step")[0]) == {"a": "2", "b": "10"}
        adapter.ask("continue", threadId=adapter.thread)
        assert next(iter(adapter.locals(adapter.stopped("breakpoint")[0]))) == "c"
        adapter.ask("continue", threadId=adapter.thread)
        assert not adapter.event("stopped")["allThreadsStopped"]
        (heart,) = [each["id"] for each in adapter.ask("threads")["threads"] if "heart" in each["name"]]
        with pytest.raises(Refused, match="running"):
            adapter.ask("stackTrace", threadId=heart)
        adapter.ask("pause", threadId=heart)
        assert adapter.stopped("pause") and adapter.thread == heart
