"""Finding virtual threads, in the states in which HotSpot or the JDK's agent would end the JVM if asked carelessly."""

import pytest

from support import cli
from support.debugging import OURS, STOCK, STOCK_ON_NEWER, Debugger, at, debugging, listening, on_both_agents, thorough
from support.jdks import jdk, newer
from support.jvm import run_program
from support.ledger import free_port


@on_both_agents
@pytest.mark.parametrize("scene", ["birth", "birthInThread"])
def test_a_virtual_thread_in_its_constructor_does_not_crash_the_jvm(setup, scene):
    """HotSpot's walk of the heap crashes on it, and so does a question about its state."""
    with debugging(setup, scene) as debugger:
        # The scene makes a platform thread first.
        debugger.do(f"break {at('birth')}", "continue", "continue")
        methods = [frame["method"] for frame in debugger.do("where")["frames"]]
        debugger.do(f"frame {methods.index('createInheritedMap') + 1}")
        assert "VirtualThread" in debugger.value("this")
        alive = 1 + (scene == "birthInThread")
        assert debugger.do("threads")["virtual_threads"] == alive
        assert debugger.refuses("thread nobody").endswith("no thread nobody")
        if setup.agent == "ours":
            assert len(debugger.do("instances java.lang.VirtualThread")["variables"]) == alive + 1
        else:
            assert "is being created" in debugger.refuses("instances java.lang.VirtualThread")
        debugger.do(f"break {at('born')}", "continue")
        assert not debugger.run_to_end()["lost"]


@pytest.mark.parametrize("setup", [OURS, STOCK, STOCK_ON_NEWER[0], *thorough(STOCK_ON_NEWER[1:])], ids=str)
def test_threads_are_listed_while_virtual_ones_start_and_end_without_rest(setup):
    with listening(setup, "births", "n") as (jvm, port):
        assert jvm.stdout.readline() == "READY\n"
        with Debugger("--attach", f"localhost:{port}") as debugger:
            for _ in range(40):
                groups = debugger.do("threads")["groups"]
                assert "guest" in [thread["name"] for group in groups for thread in group["threads"]]
            # The JDK's agent would end the JVM at the resume after the one that follows a careless question.
            debugger.do("suspend", "resume")
            before = debugger.value("Shop.ticks")
            while debugger.value("Shop.ticks") == before:
                pass
        assert jvm.poll() is None


@pytest.mark.parametrize("name, is_tracked", [("21", True), ("25", True), ("25", False), *newer(True)])
def test_the_jdks_agent_gives_the_threads_of_executors_pools_and_scopes(name, is_tracked, folder):
    address = f"127.0.0.1:{free_port()}"
    flags = ["-Djdk.virtualThreadScheduler.parallelism=16", f"-Djdk.trackAllThreads={is_tracked}",
             "-XX:MaxJavaStackTraceDepth=5000",
             f"-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address={address}"]
    with run_program(jdk(name), folder, "VirtualZoo", flags) as jvm, Debugger("--attach", address) as debugger:
        count = debugger.do("threads")["virtual_threads"]
        assert count == sum(thread["kind"] == "virtual" for thread in cli.run_json("stack", jvm.pid)["threads"])
        if is_tracked:
            jvm.jcmd("Thread.dump_to_file", "threads.txt")
            assert count == (folder / "threads.txt").read_text().count("java.lang.VirtualThread.run(")
        assert debugger.do("suspend", "thread in inner scope")["thread"]["virtual"]
