"""Loops that allocate and never end, beside long work that looks like them."""

import platform
import time

import pytest

from support import cli
from support.libraries import rows, run_libraries
from support.troubles import QUIET, check_of, kinds


def diagnose(jvm):
    return cli.run_json("why", "--no-heap", jvm.pid, status=(0, 3))


def assert_endless(jvm, method):
    deadline = time.monotonic() + 60  # A crowded machine may leave the thread too few turns.
    while not kinds(document := diagnose(jvm)):
        assert time.monotonic() < deadline, check_of(document, "burning_thread")
    (finding,) = document["findings"]
    assert f"in a loop that gets nowhere, inside one call of Loops.{method} (" in finding["title"]


@pytest.mark.parametrize("name, is_virtual", rows(("25", True)))
@pytest.mark.parametrize("scene, method", [("parser", "parse"), ("formatter", "describe"), ("summer", "sum")])
def test_a_loop_whose_variables_stay_the_same_is_found(scene, method, name, is_virtual, folder):
    flags = [*QUIET, "--add-opens=java.base/java.util=ALL-UNNAMED"]
    with run_libraries(name, folder, "Loops", [scene], is_virtual, QUIET if name == "8" else flags) as jvm:
        assert_endless(jvm, method)


def run_compiled(name, folder, scene):
    """With -Xbatch the loop waits for C2, and so runs no slower code for long."""
    return run_libraries(name, folder, "Loops", [scene], flags=["-Xbatch", "-XX:-TieredCompilation"])


@pytest.mark.parametrize("name", ["21", *(pytest.param(name, marks=pytest.mark.thorough) for name in ("8", "25"))])
def test_a_loop_that_the_jit_has_left_no_call_in(name, folder):
    with run_compiled(name, folder, "measurer") as jvm:
        if platform.machine() == "x86_64":
            assert_endless(jvm, "measure")
        else:
            assert check_of(diagnose(jvm), "burning_thread")["result"] != "clear"


@pytest.mark.parametrize("scene", ["counter", "multiplier", "lexer"])
def test_such_a_loop_that_advances_is_no_finding(scene, folder):
    with run_compiled("21", folder, scene) as jvm:
        assert kinds(diagnose(jvm)) == kinds(diagnose(jvm)) == []


@pytest.mark.parametrize("scene", ["lexer", "deadline", "batch", "standing", "tasks", "totals"])
def test_a_loop_that_advances_or_is_meant_to_go_on_is_no_finding(scene, folder):
    with run_libraries("21", folder, "Loops", [scene]) as jvm:
        assert kinds(diagnose(jvm)) == kinds(diagnose(jvm)) == []
