"""Restarts, saved breakpoints, source files, wrappers and terminals, and the sources of modules and nested jars."""

import os
import select
import shlex
import signal
import subprocess
import time
import zipfile
from pathlib import Path

import pexpect
import pytest

from support import ledger
from support.agent import FOR_EVERY_JDK, launcher
from support.dap import Adapter
from support.debugging import QUICK, Debugger, listening_program, thorough
from support.jdks import ROOT, jdk
from support.processes import spawn

GREETER = ROOT / "tests/debug/launched/Greeter.java"
GREET, THROW = (ledger.line_of(marker, GREETER) for marker in ("greet", "throw"))
BREAK = f"break Greeter.java:{GREET}"


def java(release="17"):
    return [*launcher(jdk(release)), "-XX:TieredStopAtLevel=1"]


def classes():
    return jdk("17").compile(GREETER, options=FOR_EVERY_JDK)


def greeter(*arguments):
    return [*java(), "-cp", str(classes()), "Greeter", *arguments]


def in_background(*arguments):
    """Without the part of the command line that would kill it with its parent."""
    return shlex.join(greeter(*arguments)[java().index("env"):])


def launch(*command):
    debugger = Debugger("--", *command)
    assert debugger.until("stop")["reason"] == "start"
    return debugger


def script(*command):
    """A wrapper, in which `java` is no word of the command line. All its JVMs load the agent."""
    settings = java()[:java().index(jdk("17").tool("java"))]
    return [*settings, "sh", "-c", " ".join(command) + " "]


def await_end(pid):
    deadline = time.monotonic() + 60
    while True:
        try:
            if Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z":
                return
        except (FileNotFoundError, ProcessLookupError):
            return
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_breakpoints_outlast_a_restart_and_a_session(tmp_path):
    saved, again = tmp_path / "saved (copy 2)", tmp_path / "again"
    commands = [f'{BREAK} hits >=1 if name.equals("you")', 'log Greeter.greet "a \\"b\\" \\{ {name + "!"}"',
                "watch Greeter.greetings suspend thread", "disable last", "catch caught java.io.IOError"]
    with launch(*greeter("you")) as debugger:
        first = debugger.records[0]["pid"]
        debugger.do("break Gone.away", "delete 1", *commands)
        assert debugger.stop("continue") == ("greet", GREET)
        debugger.do("break Greeter.main thread main", "restart")
        await_end(first)
        assert debugger.stop("continue") == ("greet", GREET)
        assert any("breakpoint 6 is not carried over" in text for text in debugger.texts("message"))
        debugger.do("delete 2")
        debugger.run_to_end()
        debugger.do("restart", commands[0], f"save {saved}")
        assert debugger.texts("log") == ['a "b" { you!'] * 2
        assert "not written by `save`" in debugger.refuses(f"save {GREETER}")
    assert saved.read_text().splitlines()[1:] == [*commands[1:], commands[0]]
    with launch(*greeter("you")) as debugger:
        debugger.do(f"source {saved}", f"save {again}")
        assert debugger.stop("continue") == ("greet", GREET)
        again_text = again.read_text()
        again.write_text(f"source {again}\n")
        assert "deep" in debugger.refuses(f"source {again}")
    assert again_text == saved.read_text()


@pytest.mark.parametrize("release", ["25", *(pytest.param(each, marks=pytest.mark.thorough) for each in ("11", "21"))])
def test_a_source_file_has_locals_and_stops_at_its_own_exception(release):
    with launch(*java(release), GREETER, "fail") as debugger:
        assert debugger.stop(BREAK, "continue") == ("greet", GREET)
        assert debugger.variables() == {"name": '"fail"', "greeting": '"hello fail"'}
        assert debugger.stop("continue") == ("main", THROW)
        debugger.run_to_end()


def test_a_script_runs_a_program_of_two_source_files(tmp_path):
    folder = tmp_path / "with blanks"
    folder.mkdir()
    (folder / "Two.java").write_text("class Two {\n    public static void main(String[] all) {\n"
                                     "        throw new Error(Other.name());\n    }\n}\n")
    (folder / "Other.java").write_text('class Other {\n    static String name() {\n        String own = "x";\n'
                                       "        return own; // Found.\n    }\n}\n")
    with launch(*script(shlex.join([*java(), "-version"]), ";", shlex.join([*java("25"), f"{folder}/Two.java"]))) as it:
        assert "// Found." in str(it.do("break Other.java:4", "continue"))
        assert it.variables() == {"own": '"x"'}
        assert it.stop("continue") == ("main", 3)
        assert it.run_to_end()["exit_status"] == 1


def test_save_keeps_the_settings_too(tmp_path):
    saved = tmp_path / "saved"
    with launch(*greeter("fail")) as debugger:
        debugger.do("catch off", "skip org.slf4j.*", "display 6 * 7", f"save {saved}")
    assert saved.read_text().splitlines()[1:] == ["catch off", "skip org.slf4j.*", "display 6 * 7"]
    with launch(*greeter("fail")) as debugger:
        debugger.do(f"source {saved}")
        assert debugger.run_to_end()["exit_status"] == 1


def test_a_command_of_one_word_may_leave_its_jvm_in_the_background(tmp_path, monkeypatch):
    (tmp_path / "startup").mkdir()  # As a Gradle project has a folder named gradle.
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/startup").write_text(f"#!/bin/sh\n(sleep 0.2; exec {in_background('you')}) &\n")
    (tmp_path / "bin/startup").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    with launch("startup") as debugger:
        assert debugger.stop(BREAK, "continue") == ("greet", GREET)
        assert debugger.run_to_end().get("exit_status") is None
        assert any("has left JVM" in text for text in debugger.texts("message"))


def test_an_editor_terminates_a_jvm_that_has_left_its_script(tmp_path):
    os.mkfifo(tmp_path / "go")
    with Adapter() as adapter:
        adapter.ask("launch", command=script("setsid", in_background("converse"), f"& cat {tmp_path}/go"))
        adapter.ask("configurationDone")
        (tmp_path / "go").write_text("")
        adapter.await_output("console", "has left JVM")
        adapter.ask("terminate")
        adapter.event("terminated")
        assert "exited" not in [event["event"] for event in adapter.events]  # The script's status is not the JVM's.


def test_a_wrapper_stops_in_each_jvm_that_runs_the_code():
    command = script(shlex.join([*java(), "-version"]), ";", shlex.join(greeter("run", *greeter("child"))), "; exit 4")
    with launch(*command) as debugger:
        debugger.do(BREAK, "continue")
        assert debugger.value("name") == '"child"'
        assert debugger.stop("delete 1", "break Greeter.greet", "continue") == ("greet", GREET - 1)
        assert debugger.value("name") == '"parent"'
        assert debugger.run_to_end()["exit_status"] == 4


@pytest.mark.parametrize("form", ["bare", "wrapped"])
def test_an_exception_that_a_launcher_throws_again_stops_once(form):
    runner = jdk("17").compile(GREETER.with_name("Runner.java"), options=FOR_EVERY_JDK)
    with launch(*java(), "-cp", runner, "Runner", form) as debugger:
        assert [debugger.stop("continue")[0] for _ in range(2)] == ["work", "work"]
        assert debugger.run_to_end()["exit_status"] == 1


@pytest.mark.parametrize("release", ["8", "17", "25"])
def test_a_script_with_an_agent_of_its_own_is_told_the_remedy(release):
    own = shlex.join([*java(release), "-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:0", "-version"])
    with launch(*script(shlex.join([*java(), "-version"]), ";", own)) as debugger:
        assert debugger.run_to_end()["exit_status"] == 1
    assert "".join(debugger.texts("output")).count("can have only one debugging agent. Remove that option") == 1


@pytest.mark.parametrize("is_debugged", [False, True])
def test_work_that_is_done_elsewhere_is_explained(is_debugged):
    worker = ("" if is_debugged else "JAVA_TOOL_OPTIONS= ") + shlex.join(greeter("you"))
    with launch(*script(shlex.join([*java(), "-version"]), ";", worker)) as debugger:
        debugger.do('log Greeter.greet "here"')
        debugger.run_to_end()
        assert any("A daemon that was already running" in text for text in debugger.texts("message")) != is_debugged


def test_a_module_named_java_is_not_the_launcher(tmp_path, monkeypatch):
    (tmp_path / "java").mkdir()
    monkeypatch.chdir(tmp_path)
    with launch(*script(shlex.join(greeter("you"))), "-pl", "java") as debugger:
        assert debugger.stop(BREAK, "continue") == ("greet", GREET)


def test_a_daemon_of_a_wrapper_ends_with_us():
    daemon = ["setsid", *greeter("run", "sleep", "600")[java().index(jdk("17").tool("java")):]]
    with launch(*script(shlex.join(greeter("run", *daemon)))) as debugger:
        debugger.do('break Greeter.main if arguments[1].equals("sleep")', "continue")
        pid = int(debugger.value("ProcessHandle.current().pid()").rstrip("L"))
        debugger.do("delete 1", "resume")
        debugger.process.kill()
        await_end(pid)


def test_jvms_still_start_after_a_detach(tmp_path):
    said = tmp_path / "said"
    command = script("exec >", str(said), "2>&1;", shlex.join(greeter("run", *greeter("child"))))
    with launch(*command[command.index("env"):]) as debugger:
        pid = debugger.records[0]["pid"]
        debugger.send("detach")
    await_end(pid)
    assert "hello child" in said.read_text()


def plugin(name, version):
    return f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>"


@pytest.mark.thorough
@pytest.mark.parametrize("tool", ["maven", "gradle", "groovy"])
def test_real_wrappers(tool, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JAVA_HOME", str(jdk("17").home))
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    body = "        int sum = 1 + 2;\n        System.out.println(sum);\n"
    Path("src/test/java").mkdir(parents=True)
    Path("src/test/java/SumTest.java").write_text(
        "public class SumTest {\n    @org.junit.Test public void adds() {\n" + body + "    }\n}\n")
    Path("Sum.groovy").write_text("\n\n" + body)
    Path("build.gradle").write_text("apply plugin: 'java'\ndependencies { testCompile files("
                                    "'/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }\n")
    Path("pom.xml").write_text(f"""<project><modelVersion>4.0.0</modelVersion>
        <groupId>a</groupId><artifactId>a</artifactId><version>1</version>
        <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
        </properties><dependencies><dependency>
        <groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
        <build><plugins>{plugin("resources", "3.3.0")}{plugin("compiler", "3.10.1")}{plugin("surefire", "2.22.3")}
        </plugins></build></project>""")
    if tool == "maven":
        subprocess.run(["cp", "-rs", "/usr/share/maven-repo", "repository"], check=True)
    command = {"maven": f"mvn -o -q -Dmaven.repo.local={tmp_path}/repository test",
               "gradle": "gradle --offline -g home test", "groovy": "groovy Sum.groovy"}[tool]
    with launch(*script(command)) as debugger:
        assert debugger.stop(f"break {'Sum.groovy' if tool == 'groovy' else 'SumTest.java'}:4", "continue")[1] == 4
        assert debugger.value("sum") == "3"
        assert debugger.run_to_end()["exit_status"] == 0


@pytest.mark.thorough
def test_a_build_script_of_gradles(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JAVA_HOME", str(jdk("17").home))
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    Path("build.gradle").write_text("task count {\n    doLast {\n        def n = 3\n        println n\n    }\n}\n")
    with launch(*script("gradle --offline -g home count")) as debugger:
        assert debugger.stop("break build.gradle:4", "continue")[1] == 4
        assert debugger.value("n") == "3" and "println n" in str(debugger.do("list"))
        assert debugger.run_to_end()["exit_status"] == 0


def test_an_editor_gives_the_program_a_terminal():
    ours, theirs = os.openpty()
    with Adapter() as adapter, open(ours, "r+b", buffering=0) as keyboard, open(theirs) as terminal:
        adapter.ask("initialize", supportsRunInTerminalRequest=True)
        adapter.send("launch", command=script(shlex.join(greeter("run", *greeter("read")))),
                     console="integratedTerminal")
        request = adapter.receive()
        assert (request["command"], request["arguments"]["kind"]) == ("runInTerminal", "integrated")
        with spawn(request["arguments"]["args"], stdin=terminal) as stand_in:
            adapter.answer()
            adapter.break_at(GREETER, GREET, condition='name.equals("you")')
            adapter.ask("configurationDone")
            keyboard.write(b"you\n")
            assert adapter.locals(adapter.stopped("breakpoint")[0])["name"] == '"you"'
            adapter.ask("continue", threadId=adapter.thread)
            assert adapter.event("exited")["exitCode"] == 0 and stand_in.wait(60) == 0
        shown = b""
        while b"hello you" not in shown:
            assert select.select([keyboard], [], [], 60)[0]
            shown += keyboard.read(4096)


def test_control_c_in_an_external_terminal_interrupts_the_program():
    with Adapter() as adapter:
        adapter.ask("initialize", supportsRunInTerminalRequest=True)
        adapter.send("launch", command=greeter("converse"), console="externalTerminal")
        request = adapter.receive()["arguments"]
        assert request["kind"] == "external"
        with pexpect.spawn(request["args"][0], request["args"][1:], timeout=60,
                           preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as window:
            adapter.answer()
            adapter.ask("configurationDone")
            window.expect("polling")
            window.sendline("you")
            window.expect("hello you")
            window.sendintr()
            assert adapter.event("exited")["exitCode"] == 128 + signal.SIGINT
            window.expect(pexpect.EOF)


def write_jar(path, entries):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as jar:
        for name, content in entries.items():
            jar.writestr(name, content)


TOOL = """package kit;
public class Tool {
    public static void main(String[] all) {
        System.gc(); // Found.
    }
}
"""


def write_tool(path, text=TOOL):
    path.parent.mkdir(parents=True)
    path.write_text(text)
    return path


@pytest.fixture
def code(tmp_path, monkeypatch):
    """Of a class whose source lies where nothing leads."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    source = write_tool(tmp_path / "elsewhere/Tool.java")
    return {"kit/Tool.class": (jdk("17").compile(source, options=FOR_EVERY_JDK) / "kit/Tool.class").read_bytes()}


GRADLE = ".gradle/caches/modules-2/files-2.1/org/kit/1.0"
CACHES = {"maven": (".m2/repository/org/kit/1.0",) * 2, "gradle": (f"{GRADLE}/1f", f"{GRADLE}/2e")}


@pytest.mark.parametrize("layout, cache", [("module", "maven"), ("module", "gradle"), ("nested", "maven"),
                                           ("copied", "gradle")])
def test_sources_of_modules_and_of_nested_and_copied_jars(layout, cache, code, tmp_path):
    jar = tmp_path / CACHES[cache][0] / "kit-1.0.jar"
    write_jar(jar, code)
    write_jar(tmp_path / CACHES[cache][1] / "kit-1.0-sources.jar", {"kit/Tool.java": TOOL})
    write_jar(tmp_path / "lib/kit-1.0.jar", code)
    # Spring Boot's loader would take the class from the nested jar, which makes no difference to its source.
    write_jar(tmp_path / "app.jar", {**code, "BOOT-INF/lib/kit-1.0.jar": jar.read_bytes()})
    how = {"module": ["-p", jar, "-m", "kit/kit.Tool"], "nested": ["-cp", "app.jar", "kit.Tool"],
           "copied": ["-cp", "lib/*", "kit.Tool"]}[layout]
    with launch(*java(), *how) as debugger:
        assert "// Found." in str(debugger.do("break kit.Tool.main", "continue"))


@pytest.mark.parametrize("setup", [QUICK[0], QUICK[3], *thorough(QUICK[1:3])], ids=str)
def test_sources_of_classes_that_only_their_loader_knows_of(setup, code, tmp_path):
    """Surefire's class path is such a jar."""
    write_jar(tmp_path / "my core/target/core.jar", code)
    write_tool(tmp_path / "my core/src/main/java/kit/Tool.java")
    write_jar(tmp_path / "booter.jar", {"META-INF/MANIFEST.MF": "Class-Path: my%20core/target/core.jar\n"})
    with listening_program(setup, "-cp", "booter.jar", "kit.Tool") as port, \
            Debugger("--attach", f"127.0.0.1:{port}") as debugger:
        debugger.until("stop")
        assert "// Found." in str(debugger.do("break kit.Tool.main", "continue"))


@pytest.mark.parametrize("modules", [["libs/kit"], ["libs/kit", "other"]], ids=len)
def test_a_source_in_another_module_of_the_build_is_shown_only_if_it_is_the_only_one(modules, code, tmp_path):
    write_jar(tmp_path / "shop/app/all.jar", code)
    (tmp_path / "shop/pom.xml").touch()
    for module in modules:
        write_tool(tmp_path / "shop" / module / "src/main/java/kit/Tool.java")
    os.chdir("shop/app")
    with launch(*java(), "-cp", "all.jar", "kit.Tool") as debugger:
        assert ("// Found." in str(debugger.do("break kit.Tool.main", "continue"))) == (len(modules) == 1)
