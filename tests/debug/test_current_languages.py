"""Kotlin 2, Scala 3 and Groovy 5, whose compilers make other code than Debian's do."""

import contextlib
import re

import pytest

from support import ledger
from support.debugging import Setup, debugging_program
from support.jdks import CACHE, ROOT, MissingJdk, compile_once, jdk

FOLDER = ROOT / "tests/debug/languages/current"
ERRANDS, KOTLIN, SCALA, GROOVY = (FOLDER / name for name in ("Errands.kt", "Carts.kt", "Carts.scala", "Carts.groovy"))
# The package, its compiler, the jars that a program needs, and the main class.
TOOLS = {ERRANDS: ("kotlin", "kotlinc", ["kotlin-stdlib.jar", "kotlinx-coroutines-core-jvm.jar"], "demo.ErrandsKt"),
         KOTLIN: ("kotlin", "kotlinc", ["kotlin-stdlib.jar"], "demo.CartsKt"),
         SCALA: ("scala3", "scalac", ["scala-library-*.jar", "scala3-library_*.jar"], "demo.run"),
         GROOVY: ("groovy", "groovyc", ["groovy-5*.jar"], "Carts")}
pytestmark = [pytest.mark.thorough, pytest.mark.parametrize("agent", ["ours", "stock"])]


@contextlib.contextmanager
def debugging(agent, source):
    package, compiler, libraries, main = TOOLS[source]
    home = CACHE.with_name(f"{CACHE.name}-languages") / package / "libexec" / package
    if not home.exists():
        raise MissingJdk(f"{package} is not installed; scripts/install-languages installs it")
    jars = ":".join(str(jar) for pattern in libraries for jar in (home / "lib").glob(pattern))
    settings = [f"JAVA_HOME={jdk('21').home}", "JAVA_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx512m"]
    classes = compile_once(compiler, ["env", *settings, home / "bin" / compiler, "-cp", jars], (source,))
    with debugging_program(Setup(agent, "21"), "-cp", f"{classes}:{jars}", main) as debugger:
        debugger.do(f"directory {FOLDER}")
        yield debugger


def at(source, marker):
    return f"{source.name}:{ledger.line_of(marker, source)}"


def marker_of(source, record):
    """Or else the whole line."""
    assert record["kind"] == "stop" and record["place"]["source"].endswith(source.name), record
    return source.read_text().splitlines()[record["place"]["line"] - 1].split("// ")[-1].strip()


def walk(debugger, source, *commands):
    return [marker_of(source, debugger.do(command)) for command in commands]


def logs(debugger, *points):
    """What log points, each a place and a message, print in a whole run."""
    debugger.do(*(f'log {place} "{message}"' for place, message in points))
    debugger.run_to_end()
    return debugger.texts("log")


def test_a_suspend_function_is_entered_once_for_each_call(agent):
    with debugging(agent, ERRANDS) as debugger:
        printed = logs(debugger, ("Errands.fetch", "fetch {id}"), (at(ERRANDS, "fetch-header"), "header {id}"),
                       (at(ERRANDS, "brief"), "brief {id}"), (at(ERRANDS, "sum"), "sum {a}"),
                       (at(ERRANDS, "serve"), "serve"), (at(ERRANDS, "scope"), "scope"))
    assert sorted(printed) == sorted(["brief 20", "sum 30", "serve", "scope", *(
        f"{what} {number}" for what in ("fetch", "header") for number in (4, 10, 11, 12, 20, 30))])


def test_steps_follow_their_coroutine_among_others(agent):
    with debugging(agent, ERRANDS) as debugger:
        debugger.do(f"tbreak {at(ERRANDS, 'load-fetch')} if id == 11", "continue")
        assert walk(debugger, ERRANDS, "step", "next", "next") == ["fetch-first", "fetch-delay", "fetch-after"]
        assert debugger.variables() == {"id": "11", "before": "22"}
        assert walk(debugger, ERRANDS, "next", "next", "next") == ["fetch-return", "load-fetch", "load-second"]
        assert debugger.value("first") == "23"


def test_the_rest_of_a_suspended_line_is_shown_as_that_line(agent):
    with debugging(agent, ERRANDS) as debugger:
        debugger.do(f"tbreak {at(ERRANDS, 'greet-first')}", "continue")
        assert walk(debugger, ERRANDS, "next") == ["greet-second"]
        debugger.do(f"tbreak {at(ERRANDS, 'name-return')}", "continue")
        assert walk(debugger, ERRANDS, "finish", "next", "step") == ["greet-second", "scope", "greet-last"]


def test_finish_and_until_wait_for_a_suspended_function(agent):
    with debugging(agent, ERRANDS) as debugger:
        debugger.do("tbreak Errands.load", "continue")
        stop = debugger.do("finish")
        assert (marker_of(ERRANDS, stop), stop["detail"]) == ("main-load", "12")
        debugger.do("tbreak Errands.fetch if id == 12", "continue")
        assert walk(debugger, ERRANDS, f"until {ledger.line_of('fetch-return', ERRANDS)}") == ["fetch-return"]
        assert debugger.value("after") == "25"
        debugger.do("tbreak Errands.fail", "continue")
        stop = debugger.do("finish")
        assert marker_of(ERRANDS, stop) == "caught" and "IllegalStateException" in stop["detail"]


def test_steps_follow_a_coroutine_to_another_thread(agent):
    with debugging(agent, ERRANDS) as debugger:
        debugger.do(f"tbreak {at(ERRANDS, 'move')}", "continue")
        assert walk(debugger, ERRANDS, "next") == ["close"] and debugger.value("moved") == "9"
    with debugging(agent, ERRANDS) as debugger:
        # Its class loads last, and the line must not move to the next function meanwhile.
        debugger.do(f"tbreak {at(ERRANDS, 'moved-delay')}")
        assert walk(debugger, ERRANDS, "continue", "step") == ["moved-delay", "moved-last"]
        assert (debugger.value("label"), debugger.value("result")) == ('"desk"', "5")
        assert walk(debugger, ERRANDS, "finish", "next") == ["move", "close"]


def test_a_variable_that_a_suspension_has_dropped_is_not_shown_as_null(agent):
    with debugging(agent, ERRANDS) as debugger:
        debugger.do(f"tbreak {at(ERRANDS, 'load-fetch')}", "continue")
        assert debugger.value("spent").endswith("[4]")
        assert walk(debugger, ERRANDS, "next") == ["load-second"]
        assert debugger.variables() == {"id": "4", "name": '"n4"', "spent": None, "first": "9"}
        assert debugger.do("print spent")["missing"] == "null, or dropped at a suspension"
        assert "dropped" in debugger.do(f"break {at(ERRANDS, 'load-second')} if spent == null", "continue")[
            "condition_error"]


@pytest.mark.parametrize("source, methods", [
    (KOTLIN, "Cart.of Cart.new Cart.price Cart.audit Cents.doubled Cart.pay Carts.isBig Carts.isBig Carts.local"),
    (SCALA, "Cart.of Cart.new Cart.+= Cart.+= Cart.price Carts.isBig Carts.local"),
    (GROOVY, "Cart.add Priced.price")], ids=["kt", "scala", "groovy"])
def test_methods_go_by_their_names_in_the_source(agent, source, methods):
    with debugging(agent, source) as debugger:
        assert logs(debugger, *{(name, name) for name in methods.split()}) == methods.split()


def test_a_receiver_of_kotlins_hides_the_members_of_this(agent):
    with debugging(agent, KOTLIN) as debugger:
        debugger.do(f"tbreak {at(KOTLIN, 'check')}", f"tbreak {at(KOTLIN, 'apply')} if total == 30",
                    f"tbreak {at(KOTLIN, 'big')} if this.total > limit")
        assert walk(debugger, KOTLIN, "continue") == ["check"] and debugger.value("total") == "7"
        assert walk(debugger, KOTLIN, "continue") == ["apply"]
        assert [debugger.value(each) for each in ("total", "getTotal()", "Cart.this.total")] == ["30", "30", "7"]
        assert debugger.value("Optional.of(1).map(n -> n + total).get()") == "31"
        assert "the innermost receiver is $this$" in str(debugger.run("print this"))
        assert not debugger.do("continue")["condition_error"]
        assert (debugger.value("customer"), debugger.value("this.total")) == ('"bob"', "29")


@pytest.mark.parametrize("source", [KOTLIN, SCALA], ids=["kt", "scala"])
def test_a_step_passes_the_getter_of_a_plain_property(agent, source):
    with debugging(agent, source) as debugger:
        debugger.do(f"tbreak {at(source, 'getter')}", "continue")
        if source == KOTLIN:
            assert [debugger.stop(command)[0] for command in ("step", "finish")] == ["<init>", "main"]
        assert walk(debugger, source, "step") == ["big"]


def test_a_variable_of_a_deeper_inline_function_hides_none(agent):
    with debugging(agent, KOTLIN) as debugger:
        debugger.do(f"tbreak {at(KOTLIN, 'report')}", "continue")
        assert (debugger.value("element"), debugger.value("it")) == ('"sum"', "1")


def test_kotlins_objects_take_calls_by_their_names(agent):
    with debugging(agent, KOTLIN) as debugger:
        debugger.do(f"tbreak {at(KOTLIN, 'end')}", "continue")
        assert debugger.value("Registry.twice(Cart.of(4).total)") == "8"
        assert "has no field label; call getLabel()" in debugger.refuses("print cart.label")


def test_kotlins_collections(agent):
    with debugging(agent, KOTLIN) as debugger:
        debugger.do(f"tbreak {at(KOTLIN, 'end')}", "continue")
        assert [debugger.value(name) for name in ("built", "deque", "none", "nothing")] == [
            "ListBuilder (size 2) [1, 2]", "ArrayDeque (size 3) [1, 2, 3]", "EmptyList (size 0) []",
            "EmptyMap (size 0) {}"]


def test_a_line_of_scalas_stops_only_when_it_runs(agent):
    with debugging(agent, SCALA) as debugger:
        expected = "last last only only never by-name argument case colon stored label".split()
        assert logs(debugger, *{(at(SCALA, name), name) for name in expected}) == expected
    with debugging(agent, SCALA) as debugger:
        debugger.do(f"tbreak {at(SCALA, 'call-price')}", "continue")
        assert walk(debugger, SCALA, "step", "finish") == ["price", "call-price"]
        debugger.do(f"tbreak {at(SCALA, 'foreach')}", "continue")
        assert walk(debugger, SCALA, *["next"] * 4) == ["for", "totals", "filter", "never"]


def test_scalas_collections(agent):
    with debugging(agent, SCALA) as debugger:
        debugger.do(f"tbreak {at(SCALA, 'end')}", "continue")
        shown = debugger.variables()
        assert [shown[name] for name in ("list", "none", "vector", "map", "set", "buffer", "table")] == [
            "List (size 3) [1, 2, 3]", "List (size 0) []", "Vector (size 2) [1, 2]",
            'Map (size 3) {"a"=1, "b"=2, "c"=3}', "Set (size 4) [1, 2, 3, 4]", "ArrayBuffer (size 2) [1, 2]",
            'HashMap (size 1) {"a"=1}']
        assert re.fullmatch(r"ListBuffer \(size 2\) \[.*bob.*eve.*\]", debugger.value("cart.orders"), re.DOTALL)
        # What is read from the fields must be what the collection's own iterator gives.
        for name, start in (("large", 0), ("large", 1950), ("many", 0), ("bag", 0), ("collided", 0),
                            ("slices", 0), ("slices", 990), ("slices", 1950)):
            read, iterated = (debugger.variables(f"{command} {name} from {start}") for command in ("dump", "inspect"))
            iterated.pop("size()", None)
            assert len(read) > 40 and list(read.items()) == list(iterated.items())


def test_a_closure_of_groovys_sees_its_owner(agent):
    with debugging(agent, GROOVY) as debugger:
        debugger.do(f"tbreak {at(GROOVY, 'append')} if totals.isEmpty()", f"tbreak {at(GROOVY, 'price')}",
                    f"tbreak {at(GROOVY, 'delegate')}")
        assert not debugger.do("continue")["condition_error"] and debugger.value("name") == '"ann"'
        assert walk(debugger, GROOVY, "continue") == ["price"] and debugger.value("this.name") == '"ann"'
        assert walk(debugger, GROOVY, "continue") == ["delegate"]
        assert "asks its delegate first" in debugger.refuses("print name")
        assert debugger.value("getDelegate().name") == '"bob"'


def test_each_arrow_of_groovys_is_a_lambda(agent):
    with debugging(agent, GROOVY) as debugger:
        for marker in "arrows", "static":
            debugger.do(f'log {at(GROOVY, marker)} "a {{a}}" lambda 1', f'log {at(GROOVY, marker)} "b {{b}}" lambda 2')
        debugger.run_to_end()
        assert debugger.texts("log") == ["a 30", "b 31"] * 2
