"""Executors and pools that move too slowly get no all-clear, and no finding."""

import re

import pytest

from support.libraries import run_scenes
from support.troubles import check_of, kinds, why_until

thorough = pytest.mark.thorough


def note_once(jvm, kind, is_there):
    def is_settled(document):
        assert kinds(document) == []
        return is_there(check_of(document, kind))

    return check_of(why_until(jvm.pid, is_settled, wait=500), kind)["note"]


def note_of_doubt(jvm, kind, words):
    return note_once(jvm, kind, lambda check: check["result"] == "unsure" and words in check["note"])


@pytest.mark.parametrize("kind, is_counted", [
    ("tomcat", True), ("forkJoin", False), pytest.param("jetty", True, marks=thorough),
    pytest.param("fixed", True, marks=thorough), pytest.param("nio", False, marks=thorough)])
def test_an_executor_that_falls_behind(kind, is_counted, folder):
    with run_scenes("17", folder, "Workers", [f"{kind} overloaded"]) as jvm:
        note = note_of_doubt(jvm, "starved_executor", "is overloaded")
    assert re.search(rf'"{kind} overloaded\S*" is overloaded, with [\d,]+ queued tasks', note)
    assert ("a new one waits about" in note) == is_counted


def test_a_batch_that_is_worked_off_is_clear(folder):
    with run_scenes("21", folder, "Workers", ["fixed draining", "jetty draining", "forkJoin draining"]) as jvm:
        assert "overloaded" not in str(note_once(jvm, "starved_executor", lambda check: check["result"] == "clear"))


@pytest.mark.parametrize("library, name, is_virtual", [
    ("hikari", "17", False), pytest.param("dbcp", "25", True, marks=thorough),
    pytest.param("http4", "8", False, marks=thorough)])
def test_a_pool_with_a_long_line(library, name, is_virtual, folder):
    with run_scenes(name, folder, "Loans", [f"{library} overloaded"], is_virtual) as jvm:
        note = note_of_doubt(jvm, "exhausted_pool", "They are served")
    assert re.match(r"\d+ threads wait for a connection of ", note)
