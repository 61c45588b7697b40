"""Lambdas, imports, variables of the session, and what an object's own methods tell, with real libraries."""

import functools
import re

import pytest

from support.agent import FOR_EVERY_JDK
from support.dap import Adapter, Refused
from support.debugging import (OURS, SOURCES, STOCK, Debugger, debugging_program, everywhere, listening_program,
                               on_both_agents)
from support.jdks import jdk

SOURCE = SOURCES / "Orders.java"
LINES = {name: number for number, text in enumerate(SOURCE.read_text().splitlines(), 1)
         for name in re.findall(r"// @(\w+)$", text)}
JARS = ":".join(f"/usr/share/java/{name}.jar" for name in ("guava", "kotlin-stdlib", "scala-library"))


@functools.cache
def program():
    classes = jdk("17").compile(SOURCE, options=(*FOR_EVERY_JDK, "-cp", JARS, "-Xlint:-path,-classfile"))
    return "-cp", f"{classes}:{JARS}", "Orders"


def stop_at(debugger, name, condition=""):
    assert debugger.stop(f"tbreak Orders.java:{LINES[name]} {condition}", "continue")[1] == LINES[name]
    assert not debugger.records[-1].get("warning")


@everywhere
def test_lambdas_reach_private_members_and_leave_little_behind(setup):
    with debugging_program(setup, *program()) as debugger:
        stop_at(debugger, "ready", "if orders.stream().anyMatch(o -> o.total > limit)")
        dear = "orders.stream().filter(o -> o.total > limit).map(o -> o.total).collect(Collectors.toList())"
        assert debugger.value(dear) == "ArrayList (size 2) [30, 90]"
        loaders = debugger.do("instances java.security.SecureClassLoader")["total"]
        debugger.do("set limit = 40")
        assert debugger.value(dear) == "ArrayList (size 1) [90]"
        assert debugger.do("instances java.security.SecureClassLoader")["total"] <= loaders
        assert debugger.value("untyped.stream().mapToInt(o -> o.total).sum()") == "130"
        assert debugger.value("guava.stream().mapToInt(o -> o.total).sum()") == "130"
        assert debugger.value("check(o -> o.total == 90)") == "true"
        assert debugger.value("Optional.of(batch).map(b -> b.elementData.length > 2).get()") == "true"
        dearest = "((List<Order>) guava).stream().max(Comparator.comparing(o -> o.total)).get()"
        assert debugger.value(f"{dearest}.total") == "90"
        assert debugger.value("Iterables.getLast(Lists.transform(orders, o -> o.total + 1))") == "91"
        assert debugger.value("kotlin.collections.CollectionsKt.count(orders, o -> o.total < 50)") == "2"
        assert debugger.value("earlier = n -> described += n").startswith("lambda@")
        debugger.do("print earlier.accept(5)", "set earlier = null")
        assert debugger.value("described") == "5"
        assert debugger.refuses("print orders.stream().filter(o -> o.totl > 1)") == "Orders$Order has no field totl"
        assert "ArithmeticException" in debugger.refuses("print orders.stream().anyMatch(o -> o.total / 0 > 1)")
        assert "only a copy" in debugger.refuses("print orders.forEach(o -> limit++)")
        assert "cast it" in debugger.refuses("print o -> 1")
        debugger.run_to_end()


@on_both_agents
def test_a_loop_that_does_not_end_leaves_the_thread_usable(setup):
    with listening_program(setup, *program()) as port:
        with Debugger("--call-timeout", 2, "--attach", f"127.0.0.1:{port}") as debugger:
            debugger.until("stop")
            stop_at(debugger, "ready")
            assert "outside a loop" in debugger.refuses("print orders.forEach(o -> { break; })")
            assert "loop has not ended" in debugger.refuses("print orders.forEach(o -> { for (;;) while (true); })")
            search = "check(r -> { for (var o : guava) if (o.total == 30) return true; return false; })"
            assert debugger.value(search) == "true"


@everywhere
def test_a_lambda_sees_the_variables_of_the_call_that_made_it(setup):
    with debugging_program(setup, *program()) as debugger:
        stop_at(debugger, "handed", "lambda 1")
        assert debugger.value("depth") == "1"
        stop_at(debugger, "relayed", "lambda 1")
        assert debugger.value("depth") == "1" and not debugger.records[-2]["remark"]
        stop_at(debugger, "registered", "lambda 1")
        assert debugger.value("name") == '"first"' and not debugger.records[-2]["remark"]
        stop_at(debugger, "chained", "lambda 1")
        assert debugger.value("name") == '"first"' and not debugger.records[-2]["remark"]
        stop_at(debugger, "registered", "lambda 1")
        assert "another object of that lambda" in debugger.refuses("print name")


@on_both_agents
def test_names_come_from_imports_enclosing_frames_and_the_session(setup):
    with debugging_program(setup, *program()) as debugger:
        stop_at(debugger, "load")
        debugger.do("break Orders.remember if round == 0", "condition 2 max(round, 0) == 7")
        assert "not set" in debugger.refuses("print $return")
        debugger.do("finish")
        assert debugger.value("$return.size()") == "3" and debugger.value("$ + 1") == "4"
        debugger.do("print $kept = new Order(7)", "set $count = 1", 'set $text = "a" + 1', "print new Order(8)")
        assert debugger.value("++$count + $text") == '"2a1"'
        assert debugger.value("Date.class") == "java.sql.Date.class"
        assert debugger.value("Adler32.class") == "java.util.zip.Adler32.class"
        assert debugger.value("max(1, 2) + MINUTES.name()") == '"2MINUTES"'

        stop_at(debugger, "nested", 'if one == 1 && shop.equals("corner")')
        assert not debugger.records[-2]["condition_error"]
        stop_at(debugger, "nested", "if max(doubled, $count) == 60")
        assert debugger.value("order.total + unused + orders.size() + shop") == '"30kept3corner"'
        assert not debugger.do("locals")["remark"]
        assert debugger.variables().keys() == {"this", "one", "limit", "doubled", "order", "orders", "unused"}
        assert debugger.value("orders.stream().filter(o -> o.total < doubled).count()") == "2"
        stop_at(debugger, "stale")
        assert debugger.value("name") == '"round 1"'
        stop_at(debugger, "stale")  # Made by the call that has returned, and run by the next.
        assert debugger.value("round") == "1" and "at an earlier line" in debugger.refuses("print name")
        stop_at(debugger, "listener")  # It captures nothing that would tell which call has made it.
        assert debugger.value("name") == '"first"' and "another call" in debugger.records[-2]["remark"]
        assert "another call" in debugger.do("locals")["remark"] and not debugger.do("print described")["remark"]
        stop_at(debugger, "listener")
        assert "no variable" in debugger.refuses("print name")

        debugger.do("print new Order(9)")
        stop_at(debugger, "end")
        assert "collected" in debugger.refuses("print $")
        assert debugger.value("$kept.total") == "7"
        assert sorted(re.sub(r"@\d+", "", each) for each in debugger.variables("instances Order").values()) == [
            *(f"Orders$Order {{total={total}}}" for total in (10, 30, 7)), "Orders$Rush {total=90}"]
        assert debugger.value("Arrays.stream($).mapToInt(o -> o.total).sum()") == "137"
        assert debugger.do("instances Order 1")["total"] == 4
        assert "no class" in debugger.refuses("instances Nothing")
        assert debugger.do("instances Rule")["text"].startswith("0 objects")


@on_both_agents
def test_only_inspect_runs_an_objects_code(setup):
    with debugging_program(setup, *program()) as debugger:
        stop_at(debugger, "ready", "if !(other instanceof Date)")
        assert debugger.value("other instanceof Date") == "false"
        debugger.do("locals", "print guava", "dump map")
        assert debugger.value("described") == "0"
        assert debugger.variables("inspect orders.get(0)") == {"toString()": '"order of 10"'}
        assert list(debugger.variables("inspect guava")) == ["size()", "[0]", "[1]", "[2]"]
        assert debugger.variables("inspect kotlinList") == {"size()": "2", "[0]": "4", "[1]": "5"}
        assert debugger.variables("inspect scalaList") == {"size()": "2", "[0]": '"x"', "[1]": '"y"'}
        assert debugger.variables("inspect scalaMap") == {"size()": "1", '"k"': "1"}
        assert [each["value"] for each in debugger.do("inspect pairs")["variables"]] == ["2", "1", "2"]
        page = debugger.variables("inspect numbers from 500")
        assert len(page) == 101 and page["size()"] == "1000000000" and page["[500]"] == "501"
        assert "Stream" in debugger.do("inspect endless")["value"]
        assert "IllegalStateException" in debugger.refuses("inspect broken")


@pytest.mark.parametrize("setup", [OURS, STOCK], ids=str)
def test_an_editor_sees_them_when_it_opens_a_variable(setup):
    with listening_program(setup, *program()) as port, Adapter() as adapter:
        adapter.ask("attach", hostName="127.0.0.1", port=port, sourcePaths=[SOURCES], callTimeout=3000)
        adapter.ask("setBreakpoints", source={"path": SOURCE}, breakpoints=[{"line": LINES["ready"]}])
        adapter.ask("configurationDone")
        thread = adapter.event("stopped")["threadId"]
        frame = adapter.ask("stackTrace", threadId=thread)["stackFrames"][0]["id"]

        def opened(parent, **options):
            rows = adapter.ask("variables", variablesReference=parent["variablesReference"], **options)["variables"]
            return {row["name"]: row for row in rows}

        def evaluate(expression):
            return adapter.ask("evaluate", expression=expression, frameId=frame, context="repl")

        local = opened(adapter.ask("scopes", frameId=frame)["scopes"][0])
        first = opened(local["orders"])["[0]"]
        hover = adapter.ask("evaluate", expression="orders.elementData[0]", frameId=frame, context="hover")
        assert list(opened(hover)) == ["total"] and evaluate("described")["result"] == "0"
        assert [(name, row["value"]) for name, row in opened(first).items()] == [
            ("toString()", '"order of 10"'), ("total", "10")]
        assert (local["batch"]["namedVariables"], local["batch"]["indexedVariables"]) == (1, 3)
        assert list(opened(local["batch"], filter="named")) == ["label"] and "namedVariables" not in local["orders"]
        assert opened(local["map"])['"k"']["value"].endswith("{total=10}")
        twice = evaluate('com.google.common.collect.ImmutableListMultimap.of("a", 1, "a", 2)')
        assert opened(twice)['"a" (at 1)']["value"] == "2"
        assert opened(local["scalaList"])["[1]"]["value"] == '"y"'
        assert opened(local["numbers"])["[100..9999]"]["indexedVariables"] == 9900
        assert "IllegalStateException" in opened(local["broken"])["toString()"]["value"]
        assert evaluate("orders.stream().filter(o -> o.total > limit).count() + max(0, 1)")["result"] == "3"
        assert evaluate("$ * 2")["result"] == "6"
        assert len(opened(evaluate("/instances Order"))) == 3
        # After a call has timed out, the next variable says why it has no text.
        with pytest.raises(Refused, match="has not returned"):
            evaluate("Thread.sleep(600000)")
        assert "timed out" in opened(first)["toString()"]["value"]


@everywhere
def test_an_interface_may_inherit_its_one_method(setup):
    with debugging_program(setup, *program()) as debugger:
        stop_at(debugger, "ready")
        assert debugger.value("java.util.stream.Stream.iterate(1, x -> x * 2).limit(4).reduce(0, Integer::sum)") == "15"
