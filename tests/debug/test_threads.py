import pytest

from support.debugging import (LINES, OURS, OURS_ON_NEWER, Debugger, Setup, at, debugging, everywhere, listening,
                               thorough)
from support.jdks import NEWER


@everywhere
def test_threads_are_grouped_paged_and_selected(setup):
    with debugging(setup, "crowd locks") as debugger:
        debugger.do(f"break {at('crowd')}", f"break {at('locks')}", "continue")
        overview = debugger.do("threads")
        guests = overview["groups"][0]
        assert (guests["count"], guests["virtual"], guests["state"]) == (120, setup.is_virtual, "waiting")
        assert ("rest", LINES["rest"]) in [(frame["method"], frame["line"]) for frame in guests["frames"]]
        assert overview["virtual_threads"] == 120 * setup.is_virtual
        assert overview["total_threads"] == sum(group["count"] for group in overview["groups"])

        assert not guests["may_be_deeper"] and debugger.do("threads depth 2")["groups"][0]["may_be_deeper"]

        listed, command = [], "threads group 1"
        while command:
            page = debugger.do(command)
            listed += page["groups"][0]["threads"]
            command = page.get("more")
        assert sorted(thread["name"] for thread in listed) == sorted(f"guest {i}" for i in range(120))
        assert "the last is 3" in debugger.refuses("threads group 1 page 4")
        assert "no group 99" in debugger.refuses("threads group 99")

        number = debugger.value("threads.get(7).getId()").rstrip("L")
        assert debugger.do(f"thread {number}")["thread"]["name"] == "guest 7"
        assert debugger.do("thread guest 64")["thread"]["virtual"] == setup.is_virtual
        methods = [frame["method"] for frame in debugger.do("where")["frames"]]
        assert debugger.do(f"frame {methods.index('rest')}", "print number")["value"] == "64"
        assert debugger.value("greeting()") == '"old"'
        assert "no thread nobody" in debugger.refuses("thread nobody")

        debugger.do("continue", "thread at gate", 'thread "at till"')
        locks = {each["thread"]["name"]: each for each in debugger.do("locks")["locks"]}
        # The Finalizer may have made the call above, and then holds its queue's monitor on its way back to sleep.
        assert set(locks) - {"Finalizer"} == {"main", "at gate", "at till"}
        assert locks["main"]["holds"] == [{"object": locks["at gate"]["waits_for"], "frame": 0}]
        assert "ReentrantLock" in locks["at till"]["waits_for"]
        assert locks["at gate"]["owner"]["name"] == locks["at till"]["owner"]["name"] == "main"


@everywhere
def test_threads_that_hit_together_each_stop_once(setup):
    with debugging(setup, "race") as debugger:
        debugger.do("break Shop.hit")
        seen = {}
        for _ in range(4):
            thread = debugger.do("continue")["thread"]
            assert thread["virtual"] == setup.is_virtual
            seen[thread["name"]] = debugger.value("add(i, 10)")
        assert seen == {f"runner {i}": str(10 + i) for i in range(4)}
        debugger.run_to_end()


# Under the JDK's agent a virtual thread cannot be run alone, so another's stop may come first.
@pytest.mark.parametrize("setup", [OURS, Setup("ours", "8"), Setup("stock", "17"),
                                   *thorough([*OURS_ON_NEWER, *(Setup("stock", name) for name in NEWER)])], ids=str)
@pytest.mark.parametrize("condition", ["", "if greeting() != null"])
def test_each_of_the_threads_that_hit_together_returns_at_once(setup, condition):
    with debugging(setup, "race") as debugger:
        debugger.do(f"break Shop.hit {condition}")
        waiting = {f"runner {i}" for i in range(4)}
        while waiting:
            assert debugger.do("continue")["thread"]["name"] in waiting
            # Some of them have not reported their hit yet.
            for name in sorted(waiting):
                if (debugger.do(f"thread {name}")["place"] or {}).get("method") == "hit":
                    stop = debugger.run("return")[-1]
                    if condition and setup.agent == "ours" and "cannot do that here" in str(stop.get("text")):
                        continue  # It is at the start or the end of the condition's call.
                    assert (stop["thread"]["name"], stop["place"]["method"][:11]) == (name, "lambda$race")
                    assert debugger.value("greeting()") == '"old"' and debugger.value("Shop.sales") == "0"
                    waiting.remove(name)
        assert not debugger.run_to_end()["lost"]


def test_a_virtual_thread_of_the_jdks_agent_stays_stopped_after_a_return():
    with debugging(Setup("stock", "25", True), "naps") as debugger:
        assert debugger.stop(f"tbreak {at('added')}", "continue", "return 5") == ("nap", LINES["napped"])
        assert debugger.value("greeting()") == '"old"' and debugger.do("finish")["detail"] == '"nap 5"'


@everywhere
def test_a_running_jvm_is_attached_to_suspended_and_left(setup):
    with listening(setup, "serve", "n") as (jvm, port):
        assert jvm.stdout.readline() == "READY\n"
        with Debugger("--attach", f"localhost:{port}") as debugger:
            assert "running" in debugger.refuses("where") and "running" in debugger.refuses("next")
            names = [thread["name"] for group in debugger.do("threads")["groups"] for thread in group["threads"]]
            assert "ticker" in names and "main" in names
            before = debugger.value("Shop.ticks")
            while debugger.value("Shop.ticks") == before:
                pass

            assert debugger.stop(f"tbreak {at('tick')} thread ticker", "continue") == ("tick", LINES["tick"])
            held = debugger.do("suspend ticker", "resume", "print Shop.ticks")["value"]
            assert debugger.stop("thread ticker") == ("tick", LINES["tick"])
            stop = debugger.do("suspend")
            assert (stop["reason"], stop["thread"]["suspended"], debugger.value("ticks")) == ("pause", True, held)
            assert "resume it first" in debugger.refuses("next")
            assert debugger.stop("resume ticker", "next") == ("tick", LINES["tick"] + 1)

            debugger.do("break Shop.tick", "suspend main", "set isOpen = false")
            debugger.send("detach")
            assert debugger.read()["text"] == "Detached."
        assert "closed\n" in jvm.communicate(timeout=60)[0] and jvm.returncode == 0
