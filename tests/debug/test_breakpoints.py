import re
from collections import Counter

import pytest

from support.debugging import (FOR_EVERY_JDK, LINES, ON_NEWER, OURS, SOURCES, STOCK, Debugger, Setup, at, debugging,
                               debugging_program, everywhere, java, on_both_agents, thorough)
from support.jdks import jdk


@everywhere
def test_places_resolve_as_their_classes_load(setup):
    with debugging(setup, "nested values failures") as debugger:
        deferred = [at("lambda"), at("anonymous"), "Shop.Late.twice", f"shop/{at('second')}", "Item.new",
                    f"Shop:{LINES['blank']}", "Shop.add(String, java.util.List<String>)", at("finally")]
        for place in deferred:
            assert not debugger.do(f"break {place}")["breakpoint"]["resolved"]
        assert debugger.stop("continue") == ("lambda$nested$0", LINES["lambda"])
        assert debugger.stop("continue") == ("applyAsInt", LINES["anonymous"])
        assert debugger.stop("continue") == ("twice", LINES["late"])
        assert debugger.stop("continue") == ("negate", LINES["second"])
        assert debugger.stop("continue")[0] == "<init>"
        assert debugger.stop("delete 5", "continue") == ("total", LINES["summed"])
        assert debugger.stop("continue") == ("add", LINES["addText"])
        # The compiler has copied the finally block: for the way out, and for an exception.
        for fails in ("false", "true"):
            assert debugger.stop("continue") == ("guarded", LINES["finally"])
            assert debugger.value("fails") == fails
        overloads = debugger.do("break Shop.add")["breakpoint"]["places"]
        assert sorted(place["line"] for place in overloads) == [LINES["add"], LINES["addText"]]
        assert debugger.do(f"break {at('signature')}")["breakpoint"]["places"][0]["line"] == LINES["add"]
        assert not debugger.run_to_end()["lost"]


@on_both_agents
def test_a_line_that_is_entered_again_stops_once_but_each_finally_stops(setup):
    source = SOURCES / "Lines.java"
    expected = {number: int(count) for number, text in enumerate(source.read_text().splitlines(), 1)
                for count in re.findall(r"// @(\d)$", text)}
    with debugging_program(setup, "-cp", str(jdk("17").compile(source, options=FOR_EVERY_JDK)), "Lines") as debugger:
        debugger.do(*(f"break Lines.java:{line}" for line in expected))
        stops = Counter()
        debugger.send("continue")
        while (record := debugger.read())["kind"] != "end":
            if record["kind"] == "stop":
                stops[record["place"]["line"]] += 1
                debugger.send("continue")
    assert stops == expected


@on_both_agents
def test_a_condition_goes_to_the_places_that_have_its_variables(setup):
    def methods(command):
        return sorted(place["method"].split("$")[0] for place in debugger.do(command)["breakpoint"]["places"])

    with debugging(setup, "streams") as debugger:
        stop = debugger.do(f"break {at('stream')} if each == 6", "continue")
        assert not stop.get("condition_error") and debugger.variables() == {"each": "6", "round": "0"}
        assert methods("condition 1 round == 1") == ["streams"]
        assert debugger.stop("continue") == ("streams", LINES["stream"]) and debugger.value("round") == "1"
        assert methods("condition 1") == methods("condition 1 sales < 0") == ["lambda", "streams"]
        assert methods("condition 1 each == round + 4") == ["lambda"]
        assert not debugger.do("continue")["condition_error"] and debugger.variables() == {"each": "5", "round": "1"}
        debugger.do("delete 1")
        assert methods(f'log {at("stream")} "{{each}}"') == ["lambda"]
        assert [place["line"] for place in debugger.do("break Shop.add if b == 4")["breakpoint"]["places"]] == [
            LINES["add"]]
        assert len(debugger.do("break Shop.restock if sales < 0")["breakpoint"]["places"]) == 2
        assert not debugger.run_to_end()["lost"]
        assert debugger.texts("log") == ["6", "7", "5", "6", "7"]


def test_every_nth_hit_of_several_threads_stops():
    with debugging(OURS, "stampede") as debugger:
        debugger.do("break Shop.hit hits %1000")
        assert [debugger.stop("continue")[0] for _ in range(6)] == ["hit"] * 6
        debugger.run_to_end()


@pytest.mark.parametrize("setup", [OURS, Setup("stock", "17"), *thorough(ON_NEWER)], ids=str)
def test_hits_inside_a_call_do_not_count(setup):
    with debugging(setup, "hits") as debugger:
        debugger.do("tbreak Shop.hits", "continue", "break Shop.hit thread main hits %1000", "print hit(0)",
                    "print hit(0)")
        assert debugger.do("continue", "print i")["value"] == "999"
        assert debugger.do("print hits()", "continue", "print i")["value"] == "1999"


@everywhere
def test_conditions_hit_counts_and_log_points(setup):
    with debugging(setup, "values hits") as debugger:
        debugger.do(f'log {at("body")} "{{items.get(i).name + "!"}} \\{{{{i}}\\}} {{1 / i}}" if i != 1',
                    'break Shop.add(int, int) if greeting().equals("old") && b == 4', f"break {at('loop')}")
        assert debugger.stop("continue") == ("total", LINES["loop"])
        assert debugger.stop("continue") == ("add", LINES["add"])
        assert debugger.variables() == {"a": "3", "b": "4"}

        assert debugger.stop("break Shop.hit hits %7 if i % 2 == 1", "continue")[0] == "hit"
        first, second = debugger.texts("log")
        assert first.startswith("tea! {0} <") and "zero" in first and second == "jam! {2} 0"
        assert debugger.value("i") == "13"
        assert debugger.do("continue", "print i")["value"] == "27"
        assert debugger.do("condition 4", "ignore 4 2", "continue", "print i")["value"] == "30"
        assert debugger.do("continue", "print i")["value"] == "31"
        assert debugger.do("hits 4 1_500", "continue", "print i")["value"] == "1531"
        assert debugger.do("breakpoints")["breakpoints"][-1]["hit_count"] == 1500
        debugger.do("hits 4 5000")

        stop = debugger.do("break Shop.hit if 1 / (i - 1540) > 5", "continue")
        assert "zero" in stop["condition_error"] and debugger.value("i") == "1540"
        assert debugger.do("disable 5", "tbreak Shop.hit", "continue", "print i")["value"] == "1541"
        assert "no breakpoint 6" in debugger.refuses("delete 6")
        assert debugger.do("condition 5 i == 1543", "enable 5", "continue", "print i")["value"] == "1543"
        debugger.do("clear Shop.hit")
        assert not debugger.run_to_end()["lost"]


@everywhere
def test_watchpoints_and_catchpoints(setup):
    with debugging(setup, "prices failures crash") as debugger:
        debugger.do("catch caught IllegalStateException", "catch uncaught", f"break {at('prices')}", "continue")
        assert "is a local" in debugger.refuses("watch first")
        stop = debugger.do("watch second.price", "rwatch Item.price", "continue")
        assert (stop["reason"], stop["place"]["line"]) == ("watchpoint", LINES["secondPrice"])
        assert stop["detail"] == "shop.Shop$Item.price changes from 2 to 20"
        assert debugger.do("continue")["detail"] == "shop.Shop$Item.price is read: 10"
        assert debugger.do("watch Shop.sales if sales == 10", "continue")["detail"].endswith("from 10 to 11")

        stop = debugger.do("continue")
        assert (stop["reason"], stop["breakpoint"], stop["place"]["line"]) == ("exception", 1, LINES["throw"])
        thrown = re.fullmatch(r'java.lang.IllegalStateException(@\d+): "sold out"', stop["detail"])
        assert debugger.value(f"{thrown[1]}.getMessage()") == '"sold out"'
        stop = debugger.do("delete 1", "continue")
        assert (stop["breakpoint"], stop["uncaught"]) == (2, True)


@on_both_agents
def test_catching_everything_passes_over_the_jdks_own_exceptions(setup):
    with debugging(setup, "nested failures tasks") as debugger:
        assert debugger.stop("catch", "continue") == ("guarded", LINES["throw"])
        # The JDK throws and catches this one too, but it passes through the program.
        assert "NumberFormatException" in debugger.do("continue", "continue")["detail"]
        stop = debugger.do("delete 1", "catch uncaught Error", "catch uncaught RuntimeException", "continue")
        assert (stop["breakpoint"], stop["uncaught"], stop["thread"]["virtual"]) == (3, True, True)
        assert "sold out" in stop["detail"]
        debugger.run_to_end()


def test_a_line_that_moves_in_one_file_stays_in_another_of_that_name(folder):
    sources = {"a/Util.java": "package a; public class Util { public static void main(String[] words) {\n"
                              "int x = 1;\n\nb.Util.run(); } }",
               "b/Util.java": "package b; public class Util { public static void run() {\n\nint y = 1;\ny++; } }"}
    for name, text in sources.items():
        (folder / name).parent.mkdir()
        (folder / name).write_text(text)
    compiled = jdk("17").compile(*(folder / name for name in sources))
    with Debugger("--", *java(OURS, "", class_path=compiled)[:-1], "a.Util") as debugger:
        assert debugger.stop("break Util.java:3", "continue") == ("main", 4)
        assert debugger.stop("continue") == ("run", 3)


@pytest.mark.thorough
def test_a_condition_whose_call_blocks_is_disabled_with_a_warning():
    with debugging(OURS, "serve") as debugger:
        debugger.send(f"break {at('tick')} if stall()", "resume")
        while "disabled" not in (warning := debugger.read().get("text") or ""):
            pass
        assert "not returned after 5 s" in warning
        assert not debugger.do("breakpoints")["breakpoints"][0]["enabled"]


def test_a_stop_shows_the_call_of_a_condition_that_timed_out_in_the_client():
    with debugging(STOCK, "serve", "--call-timeout", "1") as debugger:
        records = debugger.run(f"break {at('tick')} if stall()", "continue")
        (stop,) = [each for each in records if each["kind"] == "stop"]
        assert "has not returned" in stop["condition_error"]
        methods = [frame["method"] for frame in debugger.do("where")["frames"]]
        assert stop["place"]["method"] == methods[0] and methods.index("stall") < methods.index("tick")


def test_a_launched_program_stops_at_an_uncaught_exception():
    with debugging(OURS, "crash") as debugger:
        stop = debugger.do("continue")
        assert (stop["reason"], stop["breakpoint"], stop["uncaught"]) == ("exception", None, True)
    with debugging(OURS, "crash") as debugger:
        debugger.do("catch off")
        assert debugger.run_to_end()["exit_status"] == 1


def test_what_cannot_work_is_refused_with_its_cause():
    with debugging(OURS, "values") as debugger:
        assert "no frame is selected" in debugger.refuses("break 12")
        debugger.do("break Shop.total", "continue")
        for command, cause in {
            "break shop.Shop.totl": "shop.Shop has no method totl",
            "break shop.Shop.add(long, int)": "has no method add(long, int)",
            "break java.lang.Runnable.run": "abstract",
            "break java.lang.System.nanoTime": "native",
            "break Shop.add(int": "parenthesis",
            "break Shop.java": "needs a line",
            "break Shop.java:0": "from 1",
            "break Shop.java:x": "whole number",
            "break Shop.add hits 0": "no hit count",
            "break Shop.add if": "needs a condition",
            "break Shop.add when x": '"when x" makes no sense',
            "break Shop.add thread 999": "no thread 999",
            "log Shop.add no quotes": "in quotes",
            'log Shop.add "{a +}"': "in the message",
            "watch shop.Shop.none": "has no field none",
            "catch java.lang.String": "not a Throwable",
            "disable 1 9": "no breakpoint 9",
            "de": "could be delete, detach",
        }.items():
            assert cause in debugger.refuses(command)
        error = debugger.run("break Shop.add if a + * b")[-1]
        assert (error["expression"], error["column"]) == ("a + * b", 5)
        assert [(each["number"], each["enabled"]) for each in debugger.do("info break")["breakpoints"]] == [(1, True)]
        assert "no code" in debugger.do("break Shop.java:9999")["breakpoint"]["problem"]
