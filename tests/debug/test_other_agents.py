"""Breakpoints while another agent retransforms or redefines their class."""

import functools
import re
import zipfile
from pathlib import Path

import pexpect
import pytest

from support import agent
from support.dap import Adapter
from support.debugging import (FOR_EVERY_JDK, SOURCES, Setup, debugging_program, everywhere, listening_program,
                               on_both_agents)
from support.jdks import jdk

PATCHED, SPIED = SOURCES / "Patched.java", SOURCES / "Spied.java"
MOCKITO = [f"/usr/share/java/{name}.jar" for name in ("mockito-core", "byte-buddy", "byte-buddy-agent", "objenesis")]


def line(name: str, source: Path = PATCHED) -> int:
    return next(number for number, text in enumerate(source.read_text().splitlines(), 1)
                if re.search(f"// @{name}$", text))


@functools.cache
def versions() -> tuple[Path, Path]:
    first = jdk("17").compile(PATCHED, agent.SOURCES / "Natives.java", options=FOR_EVERY_JDK)
    return first, agent.compile_patched(PATCHED, "-cp", str(first))


def arguments(folder: Path, scene: str) -> list[str]:
    with zipfile.ZipFile(folder / "agent.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF",
                     "Premain-Class: Patched\nCan-Retransform-Classes: true\nCan-Redefine-Classes: true\n")
    first, second = versions()
    return [f"-javaagent:{folder}/agent.jar", f"-Dfirst={first}", f"-Dsecond={second}", "-cp", str(first), "Patched",
            scene]


def warnings(debugger) -> list[str]:
    return [text for text in debugger.texts("message") if text.startswith("Warning")]


@everywhere
def test_every_kind_of_breakpoint_follows_the_new_code(setup, folder):
    with debugging_program(setup, *arguments(folder, "instrumented")) as debugger:
        total = f"Patched.java:{line('total')}"
        debugger.do("break Scale.weigh", f"break {total} if doubled != 4", f'log {total} "{{label}} {{doubled}}"',
                    "watch Scale.total", f"break Patched.java:{line('result')} hits 4")
        for grams in range(1, 6):
            assert debugger.do("continue")["breakpoint"] == 1 and debugger.value("grams") == str(grams)
            if grams != 2:
                assert debugger.stop("continue") == ("weigh", line("total"))
                variables = debugger.variables()
                assert (variables["label"], variables["doubled"]) == (f'"parcel {grams}"', str(2 * grams))
                assert ("probe" in variables) == (grams in (3, 4))
            stop = debugger.do("continue")
            assert stop["place"]["line"] == line("total") and stop["detail"].endswith(f"to {grams * (grams + 1)}")
            if grams == 4:
                assert debugger.do("continue")["breakpoint"] == 5
        debugger.run_to_end()
        assert debugger.texts("log") == [f"parcel {grams} {2 * grams}" for grams in range(1, 6)]
        assert not warnings(debugger)


@on_both_agents
def test_steps_and_calls_may_span_a_retransformation(setup, folder):
    with debugging_program(setup, *arguments(folder, "instrumented")) as debugger:
        debugger.do(f"tbreak Patched.java:{line('retransform')}", "continue")
        assert debugger.stop(f"until {line('patch')}") == ("instrumented", line("patch"))
        assert debugger.stop("next") == ("instrumented", line("third"))
        assert debugger.stop(f"break Patched.java:{line('doubled')}", "continue") == ("weigh", line("doubled"))
        assert "probe" in debugger.variables()
        assert debugger.stop("next") == ("weigh", line("total"))
        debugger.do("finish", "print Patched.patch(false)", "continue")
        assert debugger.variables() == {"grams": "4", "label": '"parcel 4"'}


@on_both_agents
def test_a_call_that_goes_on_in_old_code_is_told_of(setup, folder):
    with debugging_program(setup, *arguments(folder, "running")) as debugger:
        assert debugger.stop(f"break Patched.java:{line('old')}", "continue") == ("patchWhileRunning", line("old"))
        assert debugger.value("total") == "12"
        assert len(warnings(debugger)) == 1 and "old code" in warnings(debugger)[0]


@on_both_agents
def test_a_native_agent_is_followed_too(setup, folder):
    with debugging_program(setup, *arguments(folder, "nativeAgent")) as debugger:
        debugger.do("break Scale.weigh", "continue", "continue")
        assert setup.agent == "stock" or debugger.value("grams") == "2"
        debugger.do("set Patched.done = true")
        debugger.run_to_end()
        assert ["missed" in text for text in warnings(debugger)] == [True, True] * (setup.agent == "stock")


@on_both_agents
def test_uncaught_exceptions_of_virtual_threads_outlast_a_retransformed_thread_class(setup, folder):
    with debugging_program(setup, *arguments(folder, "failing")) as debugger:
        assert debugger.do("catch uncaught", "continue")["uncaught"]


def spied(folder: Path) -> list[str]:
    (folder / "mockito-extensions").mkdir()
    (folder / "mockito-extensions/org.mockito.plugins.MockMaker").write_text("mock-maker-inline")
    libraries = ":".join(MOCKITO)
    classes = jdk("17").compile(SPIED, options=(*FOR_EVERY_JDK, "-cp", libraries, "-Xlint:-path"))
    return ["-cp", f"{classes}:{folder}:{libraries}", "Spied"]


@pytest.mark.parametrize("setup", [Setup("ours", "17"), Setup("stock", "17")], ids=str)
def test_a_mockito_spy(setup, folder):
    with debugging_program(setup, *spied(folder)) as debugger:
        debugger.do(f"break Spied.java:{line('total', SPIED)} if doubled > 0", 'log Scale.weigh "entry {grams}"',
                    f'log Spied.java:{line("first", SPIED)} "line {{grams}}"')
        for grams in range(1, 4):
            assert debugger.stop("continue") == ("weigh", line("total", SPIED))
            assert debugger.value("label + doubled") == f'"parcel {grams}{2 * grams}"'
        assert not debugger.run_to_end()["lost"] and not warnings(debugger)
        assert sorted(debugger.texts("log")) == [f"{kind} {grams}" for kind in ("entry", "line") for grams in (1, 2, 3)]


def test_a_step_over_a_spy_of_its_own_class_leaves_the_jvm_alive(folder):
    with debugging_program(Setup("stock", "17"), *spied(folder), "inside") as debugger:
        debugger.do(f"tbreak Spied.java:{line('spy', SPIED)}", "continue")
        assert debugger.do("next")["kind"] == "stop" and len(debugger.do("where")["frames"]) == 2
        assert debugger.stop("finish")[0] == "main" and not debugger.run_to_end()["lost"]


def test_a_mockito_spy_in_jdb(folder):
    """Mockito moves the arguments to other slots too."""
    def answer(command: str) -> str:
        jdb.sendline(command)
        jdb.expect(r"main\[1\]")
        return str(jdb.before)

    with listening_program(Setup("ours", "17"), *spied(folder)) as port:
        options = ["-attach", f"127.0.0.1:{port}"]
        with pexpect.spawn(jdk("17").tool("jdb"), options, encoding="utf-8", timeout=60) as jdb:
            jdb.expect(r"main\[1\]")
            answer(f"stop at Spied$Scale:{line('total', SPIED)}")
            answer("stop in Spied$Scale.weigh")
            for grams in range(1, 4):
                assert f"line={line('first', SPIED)} " in answer("cont") and f"grams = {grams}" in answer("locals")
                assert f"line={line('total', SPIED)} " in answer("cont")
                assert re.findall(r"\w+ = .*\S", answer("locals")) == [
                    f"grams = {grams}", f'label = "parcel {grams}"', f"doubled = {2 * grams}"]
                assert f"this.total = {2 * (grams > 1)}" in answer("print this.total")


def test_an_editor_gets_every_stop(folder):
    *options, main, scene = arguments(folder, "instrumented")
    with Adapter() as adapter:
        adapter.ask("launch", mainClass=main, args=[scene], vmArgs=options[:-2], classPaths=options[-1:],
                    javaExec=jdk("17").tool("java"), env=agent.sanitizer_environment())
        adapter.break_at(PATCHED, line("total"))
        adapter.ask("configurationDone")
        for grams in range(1, 6):
            top = adapter.stopped("breakpoint")[0]
            assert (top["line"], adapter.locals(top)["doubled"]) == (line("total"), str(2 * grams))
            adapter.ask("continue", threadId=adapter.thread)
        adapter.event("terminated")
