"""Virtual threads in the states that HotSpot or the JDK's agent mishandles: half built, yielded, paused and ending."""

import pytest

from support import cli
from support.debugging import (OURS, STOCK, STOCK_ON_NEWER, Debugger, at, debugging, everywhere, listening,
                               on_both_agents, thorough)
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


@on_both_agents
def test_finish_stops_in_compiled_callers_after_the_thread_has_yielded(setup):
    with debugging(setup, "turns") as debugger:
        assert debugger.stop(f"break {at('giveWay')}", "continue")[0] == "giveWay"
        for caller, result in ("takeTurn", "0"), ("takeRound", "1"):
            stop = debugger.do("finish")
            assert (stop["kind"], stop["place"]["method"], stop["detail"]) == ("stop", caller, result)


@everywhere
def test_a_step_tells_when_its_thread_ends(setup):
    with debugging(setup, "errand") as debugger:
        number = debugger.do(f"break {at('errand')}", "break Shop.hit", "continue")["thread"]["number"]
        assert debugger.stop("finish")[0] == "hit"
        assert f"Thread {number} has ended, and its step with it." in debugger.texts("message")


@on_both_agents
def test_a_call_for_a_paused_virtual_thread_leaves_it_able_to_run(setup):
    with listening(setup, "serve", "n") as (jvm, port):
        assert jvm.stdout.readline() == "READY\n"
        with Debugger("--attach", f"localhost:{port}") as debugger:
            # A thread that is running at the pause cannot be selected under every agent.
            while debugger.run("suspend", "thread ticker")[-1]["kind"] == "error":
                debugger.do("resume")
            assert debugger.value("shop.Shop.greeting()") == '"old"'
            before = debugger.value("shop.Shop.ticks")
            debugger.do("resume")
            while debugger.value("shop.Shop.ticks") == before:
                pass


@pytest.mark.parametrize("setup", [STOCK_ON_NEWER[0], *thorough(STOCK_ON_NEWER[1:])], ids=str)
def test_the_jdks_agent_is_not_asked_about_a_running_virtual_thread(setup):
    with debugging(setup, "spin") as debugger:
        overview = debugger.do("break Shop.hit", "continue", "threads")
        assert overview["virtual_threads"] == 1 and overview["warning"].startswith("1 thread is left out")
        assert "can end the JVM" in debugger.refuses("thread spinner")
        assert "other virtual threads are running" in debugger.refuses("instances java.lang.Thread")
        assert debugger.do("thread guest")["thread"]["virtual"]
