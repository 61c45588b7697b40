"""Loops that allocate and never end, beside long work that looks like them."""

import time

import pytest

from support import cli
from support.libraries import rows, run_libraries
from support.troubles import QUIET, check_of, kinds


def diagnose(jvm):
    return cli.run_json("why", "--no-heap", jvm.pid, status=(0, 3))


@pytest.mark.parametrize("name, is_virtual", rows(("25", True)))
@pytest.mark.parametrize("scene, method", [("parser", "parse"), ("formatter", "describe"), ("summer", "sum")])
def test_a_loop_whose_variables_stay_the_same_is_found(scene, method, name, is_virtual, folder):
    flags = [*QUIET, "--add-opens=java.base/java.util=ALL-UNNAMED"]
    with run_libraries(name, folder, "Loops", [scene], is_virtual, QUIET if name == "8" else flags) as jvm:
        deadline = time.monotonic() + 60  # A crowded machine may leave the thread too few turns.
        while not kinds(document := diagnose(jvm)):
            assert time.monotonic() < deadline, check_of(document, "burning_thread")
    (finding,) = document["findings"]
    assert f"in a loop that gets nowhere, inside one call of Loops.{method} (" in finding["title"]


@pytest.mark.parametrize("scene", ["lexer", "deadline", "batch", "standing", "tasks", "totals"])
def test_a_loop_that_advances_or_is_meant_to_go_on_is_no_finding(scene, folder):
    with run_libraries("21", folder, "Loops", [scene]) as jvm:
        assert kinds(diagnose(jvm)) == kinds(diagnose(jvm)) == []
