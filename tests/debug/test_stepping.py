import shutil

import pytest

from support.debugging import (FOR_EVERY_JDK, LINES, ON_NEWER, OURS, OURS_ON_NEWER, SHOP, STOCK, Setup, at, classes,
                               debugging, everywhere, on_both_agents, thorough)
from support.jdks import jdk


@everywhere
def test_steps_and_frames(setup):
    with debugging(setup, "values nested") as debugger:
        assert debugger.stop(f"tbreak {at('values')}", "continue", "step") == ("total", LINES["total"])
        assert debugger.stop("next", "next") == ("total", LINES["body"])
        # It passes through ArrayList.get().
        assert debugger.stop("step") == ("add", LINES["add"])
        stack = debugger.do("where 3")
        assert [(frame["method"], frame["line"]) for frame in stack["frames"]] == [
            ("add", LINES["add"]), ("total", LINES["body"]), ("values", LINES["values"])]
        assert stack["more"] == "where all" and debugger.do("where all")["frames"][-1]["method"] == "main"
        assert "innermost" in debugger.refuses("down") and "no frame 99" in debugger.refuses("frame 99")
        assert debugger.stop("up 2", "down") == ("total", LINES["body"])
        assert debugger.value("i") == "0"
        assert debugger.stop("next") == ("total", LINES["loop"])

        stop = debugger.do("next", "step", "finish")
        assert (stop["place"]["method"], stop["detail"]) == ("total", "7")
        # What is left of the line is the store.
        assert debugger.stop("stepi") == ("total", LINES["loop"])
        assert "no code at line 1" in debugger.refuses("until 1")
        assert debugger.stop(f"until {LINES['body']}") == ("total", LINES["body"])
        assert debugger.stop("until") == ("total", LINES["summed"])
        assert debugger.stop("until") == ("values", LINES["values"])

        # What deeper calls of the same method return is not the result.
        stop = debugger.do("tbreak Shop.depth if n == 1", "continue", "up", "finish")
        assert (stop["detail"], debugger.value("n")) == ("2", "3")


@on_both_agents
def test_a_step_before_main_and_into_the_jdk(setup):
    with debugging(setup, "values") as debugger:
        assert debugger.stop("next")[0] == "<clinit>"
        debugger.do(f"tbreak {at('body')}", "continue", "skip none")
        assert debugger.do("step")["place"]["class"] == "java.util.ArrayList"
        assert "no pattern" in debugger.refuses("skip a*b")
        assert debugger.do("skip java.*", "step")["place"]["class"].startswith("java.")


@everywhere
def test_pop_and_return(setup):
    with debugging(setup, "values") as debugger:
        debugger.do(f"tbreak {at('added')} hits 2", "continue")
        assert debugger.stop("pop") == ("total", LINES["body"])
        assert debugger.stop("step") == ("add", LINES["add"])
        assert debugger.variables() == {"a": "3", "b": "4"}
        assert debugger.stop("up", "pop", "step") == ("total", LINES["total"])
        assert "needs a value" in debugger.refuses("return")
        assert "int" in debugger.refuses('return "text"')
        assert debugger.stop("return (short) items.size() * 'a'") == ("values", LINES["values"])
        assert debugger.do("next", "print sum")["value"] == "291"


@everywhere
def test_return_at_a_throw_and_in_a_suspended_thread(setup):
    with debugging(setup, "failures values") as debugger:
        debugger.do("catch caught IllegalStateException", "continue")
        assert debugger.stop("delete 1", "return")[0] == "failures"
        debugger.do(f"tbreak {at('added')}", "continue", "suspend main")
        assert "resume it first" in debugger.refuses("return 99")
        debugger.do("resume main")
        assert debugger.value("greeting()") == '"old"' and debugger.do("finish")["detail"] == "3"
        assert debugger.stop("next", "next") == ("total", LINES["body"])
        assert debugger.stop("next", "until") == ("total", LINES["summed"])
        assert debugger.do("return 5")["detail"] == "5"


@on_both_agents
def test_a_return_into_the_jdk_loses_no_later_hit(setup):
    with debugging(setup, "chores") as debugger:
        debugger.do(f"break {at('chore')}", "continue")
        assert [debugger.do("return", "print chore")["value"] for _ in range(2)] == ["2", "3"]
        assert debugger.stop("return")[0] == "chores" and debugger.value("Shop.sales") == "0"


@pytest.mark.parametrize("setup", [OURS, Setup("ours", "21", True), Setup("stock", "21", True),
                                   *thorough(OURS_ON_NEWER)], ids=str)
def test_an_outer_frame_of_a_parked_thread_steps_on(setup):
    with debugging(setup, "wake") as debugger:
        debugger.do(f"tbreak {at('wake')}", "continue", "thread sleeper")
        methods = [frame["method"] for frame in debugger.do("where")["frames"]]
        assert debugger.stop(f"frame {methods.index('doze')}", "next") == ("doze", LINES["woken"])


@everywhere
@pytest.mark.parametrize("command", ["step", "next", "finish"])
def test_a_step_out_of_a_lambda_passes_the_class_that_the_jvm_made_for_it(setup, command):
    with debugging(setup, "nested") as debugger:
        assert debugger.stop(f"tbreak {at('lambda')}", "continue", command) == ("nested", LINES["nested"])
        assert command != "finish" or debugger.records[-2]["detail"].isdigit()


@pytest.mark.parametrize("setup", [OURS, STOCK, Setup("ours", "21", True), *thorough(ON_NEWER)], ids=str)
def test_a_frame_whose_caller_is_in_the_heap_is_not_popped(setup):
    with debugging(setup, "naps") as debugger:
        debugger.do(f"tbreak {at('added')}", "continue", "up")
        assert "yielded" in debugger.refuses("pop")
        if setup.agent == "ours":
            assert debugger.stop("down", "pop") == ("nap", LINES["napped"])
            assert "yielded" in debugger.refuses("pop")
            assert debugger.stop("step") == ("add", LINES["add"])
        assert debugger.stop("frame 0", "finish") == ("nap", LINES["napped"])
        assert debugger.do("finish")["detail"] == '"nap 14"'


@everywhere
def test_redefine_swaps_code_and_plants_breakpoints_again(setup, folder):
    def variant(name, old, new):
        source = folder / name / "Shop.java"
        source.parent.mkdir()
        source.write_text(SHOP.read_text().replace(old, new))
        return jdk("17").compile(source, options=FOR_EVERY_JDK)

    changed = variant("changed", 'return "old";', 'return "new".trim();')
    grown = variant("grown", "static int sales;", "static int sales, returns;")
    with debugging(setup, "swap") as debugger:
        debugger.do(f"break {at('greeting')}", f"break {at('swap')}", "continue", "continue")
        assert "cannot change a class's fields" in debugger.refuses(f"redefine {grown}/shop/Shop.class")
        assert "compile it" in debugger.refuses(f"redefine {SHOP}")
        assert "cannot read" in debugger.refuses(f"redefine {folder}/none")
        assert "has no class files" in debugger.refuses(f"redefine {folder}")
        assert "hold the same class" in debugger.refuses(f"redefine {changed} {classes()}")
        assert "has not loaded" in debugger.refuses(f"redefine {changed}/shop/Second.class")
        assert debugger.value("greeting()") == '"old"'
        spaced = shutil.copytree(changed, folder / "with a blank")
        assert debugger.run(f'redefine "{spaced}"')[0]["text"].startswith("Redefined shop.Shop, and passed over")
        assert debugger.stop("delete 2", "continue") == ("greeting", LINES["greeting"])
        hint = debugger.run(f"redefine {classes()}/shop/Shop.class")[1]["text"]
        assert hint.startswith("shop.Shop.greeting goes on in its old code. `pop` would drop that call")
        assert debugger.do("finish")["detail"] == '"new"'


def test_conditions_stay_fast_in_a_frame_that_outlives_a_hot_swap():
    with debugging(OURS, "values") as debugger:
        debugger.do("tbreak Shop.total", "continue", f"redefine {classes()}/shop/Shop.class")
        assert debugger.do(f"break {at('body')} if i == 1", "continue", "print i")["value"] == "1"
        debugger.run_to_end()
        assert [text for text in debugger.texts("output") if "jloupe" in text] == []
