"""Conditions and log points do no harm, and take no variable for another."""

import contextlib
import functools
import re
import subprocess

import pytest

from support.agent import AGENT, launcher, sanitizer_environment
from support.cli import run
from support.dap import Adapter
from support.debugging import (FOR_EVERY_JDK, OURS, OURS_ON_NEWER, SOURCES, STOCK, STOCK_ON_NEWER, Debugger, Setup,
                               everywhere, on_both_agents, thorough)
from support.jdks import jdk
from support.processes import spawn

SOURCE = SOURCES / "hits/Hits.java"
LINES = {name: number for number, text in enumerate(SOURCE.read_text().splitlines(), 1)
         for name in re.findall(r"// @(\w+)$", text)}


def at(name):
    return f"Hits.java:{LINES[name]}"


@functools.cache
def classes(has_names=True):
    return jdk("17").compile(SOURCE, options=(*FOR_EVERY_JDK, *["-g:source,lines"] * (not has_names)))


@contextlib.contextmanager
def playing(setup, scenes, *options, flags=(), has_names=True):
    """Stopped before the first scene. Yields the debugger, and a function that gives all the JVM's output."""
    agent = f"-agentpath:{AGENT}" if setup.agent == "ours" else "-agentlib:jdwp"
    command = [*launcher(jdk(setup.jdk)), f"{agent}=transport=dt_socket,server=y,address=127.0.0.1:0", *flags,
               "-XX:TieredStopAtLevel=1", f"-Dvirtual={setup.is_virtual}", "-cp", classes(has_names), "hits.Hits"]
    with spawn([*command, *scenes.split()], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as jvm:
        try:
            port = int(jvm.stdout.readline().split()[-1])
            with Debugger(*options, "--attach", f"127.0.0.1:{port}") as debugger:
                debugger.until("stop")
                debugger.do("tbreak Hits.play", "continue")
                yield debugger, lambda: jvm.communicate(timeout=60)[0]
        finally:
            jvm.kill()


def log(debugger, place, message, condition=""):
    return debugger.do(f'log {place} "{message}"{" if " * bool(condition)}{condition}')["breakpoint"]["number"]


def logged(debugger, number):
    return [each["text"] for each in debugger.records if each["kind"] == "log" and each["breakpoint"] == number]


def warnings(debugger, number):
    return [text for text in debugger.texts("message") if re.match(rf"Warning: breakpoint {number}\b", text)]


@everywhere
def test_what_names_no_method_runs_no_code_and_loads_no_class(setup, folder):
    add, take, everything = "ArrayList.add(Object)", at("take"), ["first", "second", "third"]
    cases = [
        (add, "{((Hits.Order) e).id}", "e instanceof Hits.Order", ["1"]),
        (add, "an order", "e instanceof Order o && o.id == 1", ["an order"]),
        (add, "{e}", "e == hits.Hits.Color.BLUE", ["BLUE"]),
        (add, "{e}", "e instanceof Hits.Never || e instanceof Hits.Never[]", []),
        (take, "{name}", "(Never) null == item", ["first"]),
        (take, "{name}", "item != Never.ONLY && Never.class != item", everything),
        (take, "{name}", "item == Order.class", ["third"]),
        (take, "{name}", "item == Node.class || item instanceof Node || item == State.DONE", []),
        (take, "{name}", "box == (Integer) 7 || box == (Integer) 1000", ["first", "third"]),
        (take, "{name}", 'name == "third"', ["third"]),
        (take, "{name}", "Never.level > 0", []),
    ]
    if setup.jdk == "8":  # Its classes have no names for their locals.
        cases = [(place, *(re.sub(r"\be\b", "arg0", text) for text in (message, condition)), expected)
                 for place, message, condition, expected in cases]
    record = folder / "loaded"
    flags = [f"-Xlog:class+load:file={record}"] * (setup.jdk != "8")
    with playing(setup, "loading", flags=flags) as (debugger, output):
        numbers = [log(debugger, *case[:3]) for case in cases]
        printing = log(debugger, take, '{item} {"is " + item}', "item instanceof Order")
        failing = log(debugger, take, "{Never.level}")
        debugger.run_to_end()
        assert [logged(debugger, number) for number in numbers] == [case[3] for case in cases]
        assert re.fullmatch(r"(Hits\$Order@\d+ \{id=1\}) is \1", *logged(debugger, printing))
        first, *rest = logged(debugger, failing)
        assert "no class Never" in first and rest == ["<?>", "<?>"]
        [unevaluated] = warnings(debugger, numbers[-1])
        assert "not logged" in unevaluated and "no class Never" in unevaluated
        assert not [text for number in numbers[:-1] for text in warnings(debugger, number) if "not logged" in text]
        assert "no class Hits.Never is loaded" in warnings(debugger, numbers[3])[0]
        assert "texts 0 size 0" in output()
        assert not flags or "Hits$Color" in record.read_text() and "Hits$Never" not in record.read_text()


@on_both_agents
def test_no_call_is_made_where_a_class_is_loaded(setup):
    with playing(setup, "loading") as (debugger, output):
        loading = log(debugger, "ClassLoader.loadClass(String)", "{name.trim()}", 'name.endsWith("$Color")')
        initializing = log(debugger, at("sized"), "{names.size()} {names.toString()}")
        own = log(debugger, "ArrayList.size", "{isEmpty()}", "this == Hits.earlyNames")
        written = log(debugger, at("take"), "{item.toString()}", "item instanceof Order")
        stop = debugger.do('break ClassLoader.addClass if c.getName().endsWith("Order")', "continue")
        assert "defining a class" in stop["condition_error"]
        assert debugger.value("c instanceof Hits.Order") == "false"
        assert "none may be" in debugger.refuses("print hits.Hits.Order.class")
        assert "defining a class" in debugger.refuses('print c.getClassLoader().loadClass("hits.Hits$Order")')
        debugger.do(f"delete {stop['breakpoint']}")
        debugger.run_to_end()
        assert "loading a class" in logged(debugger, loading)[0]
        assert logged(debugger, initializing) == ["0 []"]
        assert logged(debugger, own) == ["true"]
        assert logged(debugger, written) == ["order 1"] and "texts 1" in output()


@on_both_agents
def test_a_call_neither_deadlocks_nor_waits_for_a_thread_that_we_hold(setup):
    with playing(setup, "payments lending") as (debugger, output):
        paying = log(debugger, at("pay"), "{balance()} {other.balance()}")
        lending = log(debugger, at("lent"), "{borrowed()}")
        debugger.run_to_end()
        lines = logged(debugger, paying)
        assert sorted(int(line.split()[0]) for line in lines) == sorted([*range(10, 30)] * 2)
        assert sum("deadlock" in line for line in lines) == 1
        assert logged(debugger, lending) == ["42"] and "paid 60" in output()


@pytest.mark.parametrize("setup", [Setup("ours", "17"), *thorough(
    [OURS, Setup("ours", "8"), Setup("ours", "21"), *OURS_ON_NEWER])
], ids=str)
def test_our_agent_ends_a_call_that_waits_for_its_own_thread(setup):
    with playing(setup, "reentry") as (debugger, output):
        number = log(debugger, at("reentry"), "{exclusive()}")
        debugger.run_to_end()
        [warning] = warnings(debugger, number)
        assert "disabled" in warning and "was ended" in warning and "interrupted false" in output()


@pytest.mark.parametrize("setup", [STOCK, *thorough([Setup("stock", "8"), *STOCK_ON_NEWER])], ids=str)
def test_a_log_point_whose_call_times_out_in_the_client_lets_the_program_run(setup):
    with playing(setup, "waiting", "--call-timeout", "1") as (debugger, output):
        number = log(debugger, at("pass"), "{opened()}")
        debugger.run_to_end()
        timed_out, refused = logged(debugger, number)
        assert "has not returned" in timed_out and "earlier call" in refused and "waited" in output()


@everywhere
def test_captured_variables_have_their_values_wherever_a_point_goes(setup):
    with playing(setup, "captures") as (debugger, _):
        cases = [
            (at("anonymous"), "{limit} {low} {field}", "", ["3 2 5"] * 3),
            (at("anonymous"), "{limit}", "limit != 3", []),
            (at("anonymous"), "{count}", "", ["9"]),
            (at("fields"), "{seen}", "", ["0", "2"]),
            (at("initializer"), "{limit}", "", ["3"]),
            (at("constructor"), "{limit} {more} {field}", "", ["3 2 5"]),
            ("Hits$1Local.new", "{limit} {low}", "", ["3 2"]),
            (at("lambda"), "{limit}", "", ["3"]),
        ]
        numbers = [log(debugger, *case[:3]) for case in cases]
        debugger.do(f"break {at('fields')} if seen == 7", f"break {at('inside')}", f"break {at('delegating')}",
                    f"break {at('lambda')}")
        assert debugger.stop("continue")[0] == "getAsInt"
        assert "not captured" in debugger.do("print count")["remark"] and not debugger.do("print field")["remark"]
        assert debugger.stop("continue") == ("<init>", LINES["delegating"])
        assert "yet to store" in debugger.refuses("print limit")
        assert debugger.stop("continue")[1] == LINES["lambda"]
        assert debugger.value("count") == "9" and not debugger.do("print texts")["remark"]
        debugger.run_to_end()
        assert [logged(debugger, number) for number in numbers] == [case[3] for case in cases]
        assert not [text for number in numbers for text in warnings(debugger, number)]


@on_both_agents
def test_without_names_a_field_is_said_to_be_one(setup):
    with playing(setup, "hidden", has_names=False) as (debugger, _):
        stop = debugger.do(f"break {at('hidden')} if count == 1", "continue")
        [warning] = warnings(debugger, stop["breakpoint"])
        for remark in (warning, debugger.do("print count")["remark"], debugger.do("set count = 2")["remark"]):
            assert "count is the field of hits.Hits" in remark and "-g" in remark
        assert debugger.do("print Hits.count")["remark"] is None
        assert debugger.do(f"break {at('bare')}", "continue", "print count")["remark"] is None


def test_an_editor_hears_of_fields_and_of_log_points_that_fail():
    with Adapter() as adapter:
        adapter.ask("launch", mainClass="hits.Hits", classPaths=[classes(has_names=False)], args=["loading", "hidden"],
                    sourcePaths=[SOURCES], env=sanitizer_environment())
        adapter.ask("setBreakpoints", source={"path": SOURCE}, breakpoints=[
            {"line": LINES["take"], "logMessage": "never", "condition": "Never.level > 0"}, {"line": LINES["hidden"]}])
        adapter.ask("configurationDone")
        top = adapter.stopped("breakpoint")[0]
        assert top["line"] == LINES["hidden"] and adapter.printed["console"].count("not logged") == 1
        hover, copied = (adapter.ask("evaluate", expression="count", frameId=top["id"], context=context)["result"]
                         for context in ("hover", "clipboard"))
        assert hover.startswith("1 (count is the field of hits.Hits") and copied == "1"
        assert adapter.ask("setExpression", expression="texts", value="2", frameId=top["id"])["value"] == "2"
        assert "texts is the field" in adapter.printed["important"]
        adapter.ask("disconnect", terminateDebuggee=True)


def test_without_names_a_field_is_said_to_be_one_in_a_process_that_is_only_read(folder):
    source = folder / "Bare.java"
    source.write_text("""public class Bare {
        static int count = 1;
        public static void main(String[] arguments) throws Exception {
            int count = 20;
            System.out.println(count);
            Thread.sleep(600_000);
        }
    }""")
    compiled = jdk("21").compile(source, options=("-g:source,lines",))
    with spawn([jdk("21").tool("java"), "-Xint", "-Xmx32m", "-XX:-UsePerfData", "-cp", compiled, "Bare"],
               stdout=subprocess.PIPE) as jvm:
        try:
            jvm.stdout.readline()
            printed = run("print", jvm.pid, "--thread", "main", "--frame", "Bare.main", "count")
            assert printed.stdout == "1\n" and "count is the field of Bare" in printed.stderr
            with Debugger(jvm.pid) as debugger:
                depth = len(debugger.do("thread main", "where")["frames"]) - 1
                assert "count is the field of Bare" in debugger.do(f"frame {depth}", "print count")["remark"]
        finally:
            jvm.kill()
