"""Breakpoints and conditions in local classes, loops, constructors and static initializers."""

import pytest

from support.debugging import SOURCES, STOCK, OURS, debugging_program
from support.jdks import jdk

SOURCE = SOURCES / "Shapes.java"
INNER = next(number for number, text in enumerate(SOURCE.read_text().splitlines(), 1) if text.endswith("@inner"))
pytestmark = pytest.mark.parametrize("setup", [OURS, STOCK], ids=str)


def shapes(setup):
    return debugging_program(setup, "-cp", str(jdk("25").compile(SOURCE, options=("-g",))), "Shapes")


def test_a_local_class_goes_by_its_name_and_a_constructor_sees_its_outer_object(setup):
    with shapes(setup) as debugger:
        debugger.do("break Local.new", "break Shapes.Local.use", f"break Shapes.java:{INNER} if count == 5")
        assert [debugger.do("continue")["breakpoint"] for _ in range(3)] == [1, 2, 3]
        assert "condition_error" not in debugger.records[-1]
        assert debugger.value("Shapes.this.count + count") == "10"


def test_a_method_that_begins_with_a_loop_is_hit_once_for_each_call(setup):
    with shapes(setup) as debugger:
        debugger.do(*(f'log Shapes.{kind}Loop "{kind} {{left}}"' for kind in ("while", "do", "switch")),
                    "break Shapes.whileLoop", "break Shapes.doLoop if left == 2", "break Shapes.switchLoop hits 2")
        for number in (4, 4, 6):
            assert debugger.do("continue")["breakpoint"] == number and debugger.value("left") == "3"
            if number == 4:
                debugger.do("stepi", "stepi")
        debugger.run_to_end()
        assert debugger.texts("log") == ["while 3", "do 3", "do 1", "switch 3"] * 2


def test_under_a_static_initializer_calls_are_made_but_no_class_is_initialized(setup):
    with shapes(setup) as debugger:
        debugger.do("break Shapes.weigh if order.getId() != 2", 'log Shapes.weigh "{order.getId()} {whileLoop(1)}"',
                    'log Shapes.weigh "{Late.seen()}"', "break System.exit")
        assert debugger.do("continue")["breakpoint"] == 4 and debugger.value("status") == "6"
        made, refused = sorted(debugger.texts("log"))
        assert made == "2 0" and "Late is not initialized" in refused
