"""Launching in each form, and that no JVM outlives its session unless it is let go."""

import contextlib
import os
import select
import shutil
import signal
import zipfile

import pytest

from support import ledger
from support.agent import AGENT, launcher
from support.cli import JLOUPE
from support.dap import Adapter, Refused
from support.jdks import MAIN, jdk, newer


def launch(adapter, scene, name="25", **more):
    adapter.ask("launch", **{**ledger.launch_arguments(jdk(name)), "args": [scene], **more})


def run_to_end(adapter):
    adapter.ask("configurationDone")
    return adapter.event("exited")["exitCode"]


@contextlib.contextmanager
def spinning_jvm(adapter, **more):
    """Gives a descriptor of its process."""
    launch(adapter, "spin", **more)
    pid = adapter.event("process")["systemProcessId"]
    assert os.getsid(pid) == pid, "a terminal's signals would reach it"
    process = os.pidfd_open(pid)
    try:
        adapter.ask("configurationDone")
        adapter.await_output("stdout", "READY")
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            signal.pidfd_send_signal(process, signal.SIGKILL)
        os.close(process)


def ends(process):
    return bool(select.select([process], [], [], 60)[0])


@pytest.mark.parametrize("name", [*MAIN, *newer(usual="27")])
def test_arguments_environment_and_output(name, folder):
    settings = ledger.java_settings(jdk(name))
    with Adapter(env={**os.environ, "REMOVED": "here", "TMPDIR": str(folder)}) as adapter:
        launch(adapter, "echo", name, args=["echo", "two words", ""], cwd=folder, stopOnEntry=True,
               vmArgs=[*settings["vmArgs"], "-Dgiven=a b"], env={**settings["env"], "ADDED": "x=y", "REMOVED": None})
        adapter.ask("configurationDone")
        assert adapter.stopped("entry")[0]["line"] == ledger.line_of("main")
        adapter.ask("continue", threadId=adapter.thread)
        assert adapter.event("exited")["exitCode"] == 7
        assert adapter.printed == {"stdout": f"[echo, two words, ] x=y null\n{folder} a b\n", "stderr": "to errors\n",
                                   "console": "", "important": ""}
        assert not list(folder.iterdir())


def test_a_jar_with_its_sources_beside_it(folder):
    with zipfile.ZipFile(folder / "books.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Main-Class: books.Ledger\n")
        for file in ledger.classes().rglob("*.class"):
            jar.write(file, file.relative_to(ledger.classes()))
    with zipfile.ZipFile(folder / "books-sources.jar", "w", zipfile.ZIP_DEFLATED) as jar:
        jar.writestr("books/Ledger.java", "\ufeff" + ledger.LEDGER.read_text().replace("\n", "\r\n"))
    with Adapter() as adapter:
        adapter.ask("launch", **ledger.java_settings(jdk("25")), jar="books.jar", args=["loop"], cwd=folder,
                    stopOnEntry=True)
        adapter.ask("setFunctionBreakpoints", breakpoints=[{"name": "Ledger.twice"}])
        adapter.ask("configurationDone")
        assert adapter.stopped("entry") == []
        adapter.ask("continue", threadId=adapter.thread)
        source = adapter.stopped("function breakpoint")[0]["source"]
        assert adapter.ask("source", sourceReference=source["sourceReference"])["content"] == ledger.LEDGER.read_text()


@pytest.mark.parametrize("form", ["module", pytest.param("source", marks=pytest.mark.thorough)])
def test_a_module_and_a_source_file(form, folder):
    (folder / "module-info.java").write_text("module books {}")
    module = jdk("17").compile(folder / "module-info.java", *sorted(ledger.SOURCES.glob("books/*.java")))
    main = {"module": {"modulePaths": [module], "mainClass": "books/books.Ledger"},
            "source": {"mainClass": ledger.LEDGER}}[form]
    with Adapter() as adapter:
        launch(adapter, "loop", **main, classPaths=[], stopOnEntry=True)
        adapter.ask("configurationDone")
        assert adapter.stopped("entry")[0]["line"] == ledger.line_of("main")


def test_a_whole_command_that_prints_much_before_it_connects():
    command = ["env", "HOME=/opt/java", *launcher(jdk("25")),
               "-Xlog:class+load=debug", "-cp", ledger.classes(), "books.Ledger"]
    with Adapter() as adapter:
        adapter.ask("launch", command=command, args=["loop"])
        assert len(adapter.printed["stdout"]) > 65536
        assert run_to_end(adapter) == 0 and "total 90\n" in adapter.printed["stdout"]


def test_a_jvm_that_does_not_start_says_why():
    with Adapter() as adapter:
        with pytest.raises(Refused, match="status 1 before it could be debugged: .*-Xwrong"):
            launch(adapter, "loop", vmArgs=["-Xwrong"])
        launch(adapter, "loop", mainClass="Missing")
        assert run_to_end(adapter) == 1 and "Missing" in adapter.printed["stderr"]


def test_the_agent_is_found_in_the_install_tree(folder):
    (folder / "bin").mkdir()
    (folder / "link").symlink_to(shutil.copy(JLOUPE, folder / "bin"))
    with Adapter(str(folder / "link")) as adapter:
        with pytest.raises(Refused, match="the agent is neither at"):
            launch(adapter, "loop")
        (folder / "lib/jloupe").mkdir(parents=True)
        shutil.copy(AGENT, folder / "lib/jloupe")
        launch(adapter, "loop")
        assert run_to_end(adapter) == 0


@pytest.mark.parametrize("how", ["disconnect", "end of input", "SIGKILL", "SIGTERM"])
def test_no_jvm_is_left_behind(how):
    with Adapter() as adapter, spinning_jvm(adapter) as process:
        if how == "disconnect":
            adapter.ask("disconnect")
        elif how == "end of input":
            adapter.process.communicate(timeout=60)
        else:
            adapter.process.send_signal(signal.Signals[how])
        assert adapter.process.wait(60) == (-signal.Signals[how] if how.startswith("SIG") else 0)
        assert ends(process)


def test_a_frozen_jvm_is_not_left_behind():
    with Adapter() as adapter, spinning_jvm(adapter) as process:
        signal.pidfd_send_signal(process, signal.SIGSTOP)
        adapter.send("threads")
        adapter.send("disconnect")
        assert adapter.process.wait(60) == 0 and ends(process)


def test_a_jvm_that_is_let_go_runs_on():
    with Adapter() as adapter, spinning_jvm(adapter) as process:
        adapter.break_at(ledger.LEDGER, ledger.line_of("spin"))
        adapter.stopped("breakpoint")
        adapter.ask("disconnect", terminateDebuggee=False)
        assert adapter.process.wait(60) == 0
        assert not select.select([process], [], [], 0.3)[0]


def test_a_jvm_that_is_killed_gets_one_line():
    with Adapter() as adapter, spinning_jvm(adapter) as process:
        signal.pidfd_send_signal(process, signal.SIGKILL)
        assert adapter.event("exited")["exitCode"] == 137
        adapter.event("terminated")
        assert adapter.printed["important"] + adapter.printed["console"] == "The JVM was killed by signal 9 (Killed)\n"
