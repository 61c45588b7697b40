"""Circles of waits that end by themselves are no deadlock, and those that stand still are never cleared."""

import subprocess

import pytest

from support import cli
from support.troubles import check_of, finding_with, kinds, matrix, run_troubles, sleeping_jloupe, why, why_until

thorough = pytest.mark.thorough
COLLECTORS = [("25", "-XX:+UseG1GC"), pytest.param("8", "-XX:+UseSerialGC", marks=thorough),
              pytest.param("21", "-XX:+UseZGC", marks=thorough),
              pytest.param("17", "-XX:+UseShenandoahGC", marks=thorough),
              pytest.param("11", "-XX:+UseParallelGC", marks=thorough)]


def look(target, *options):
    """A JVM that allocates may be caught in a collection."""
    return cli.run_json("why", "--no-heap", *options, target, status=(0, 3))


def until(attempt):
    return next(answer for _ in range(200) if (answer := attempt()))


@pytest.mark.parametrize("name, collector", COLLECTORS)
def test_waits_that_back_off(name, collector, folder):
    scenes = "backOff backOffFromMonitor timedJoin timedGet allocate"
    with run_troubles(name, folder, "Circles", scenes, ["-XX:TieredStopAtLevel=1", "-Xmn8m", collector]) as jvm:
        def is_cleared():
            document = look(jvm.pid)
            assert "deadlock" not in kinds(document)  # On a loaded machine, collections can take most of the time.
            check = check_of(document, "deadlock")
            # These two keep moving the locks, so that some circle is nearly always left unsure.
            is_clear = check["result"] == "clear" or collector in ("-XX:+UseZGC", "-XX:+UseShenandoahGC")
            return is_clear and "ended by itself" in (check["note"] or "")

        def is_named_in_a_core():
            cli.run("capture", "--force", jvm.pid, "-o", folder / "core", status=(0, 3))
            document, stack = look(folder / "core"), cli.run_json("stack", folder / "core", status=(0, 3))
            assert "deadlock" not in kinds(document) and stack["deadlocks"] == []
            is_settled = stack["timed_circles"] and stack["complete"] and not kinds(document)
            return is_settled and check_of(document, "deadlock")

        until(is_cleared)
        check = until(is_named_in_a_core)
    assert check["result"] == "unsure" and "wait for each other" in check["note"]
    assert cli.run("why", folder / "core").stdout.startswith("Nothing is proved")
    stack = cli.run("stack", folder / "core")
    assert "deadlock" not in stack.stdout and "`jloupe why` tells whether" in stack.stderr


@pytest.mark.parametrize("name", matrix("21"))
def test_a_timeout_longer_than_the_time_between_two_looks_is_waited_for(name, folder):
    with run_troubles(name, folder, "Circles", "timedJoin", ["-Xint", "-Dlimit=600"]) as jvm:
        def is_cleared():
            document = why(jvm.pid, "--wait", 200)
            assert kinds(document) == []
            return "ended by itself" in (check_of(document, "deadlock")["note"] or "")

        until(is_cleared)


@pytest.mark.parametrize("name, collector", COLLECTORS)
def test_retries_that_get_nowhere(name, collector, folder):
    with run_troubles(name, folder, "Circles", "retryForever", ["-XX:TieredStopAtLevel=1", collector]) as jvm:
        finding = finding_with(why_until(jvm.pid, lambda document: "retries" in str(document["findings"])), "retrier")
        assert (finding["kind"], finding["certainty"]) == ("deadlock", "unchanged")
        jvm.ask("allocate")
        for _ in range(3):
            check = check_of(look(jvm.pid, "--wait", 100), "deadlock")
            assert check["result"] != "clear" or not check["note"]  # Or both were between two tries.


@pytest.mark.parametrize("name", matrix("25"))
def test_a_joiner_that_has_not_yet_let_go_of_the_monitor(name, folder):
    with run_troubles(name, folder, "Circles", "joinAtExit", ["-Xint", "-XX:+UseSerialGC"]) as jvm:
        steps = ["sharedlibrary libjvm", "handle SIGSEGV nostop noprint pass",
                 "break 'ObjectMonitor::exit' if $_any_caller_matches(\"ObjectMonitor::wait.*\")", "continue",
                 "delete", "gcore held.core"]
        subprocess.run(["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-iex", "set auto-solib-add off",
                        "-p", str(jvm.pid), *[word for step in steps for word in ("-ex", step)]],
                       cwd=folder, check=True, capture_output=True)
    threads = {each["name"]: each for each in cli.run_json("stack", folder / "held.core")["threads"]}
    assert threads["child"]["state"] == "BLOCKED" and "wait" in str(threads["parent"]["frames"][0])
    document = why(folder / "held.core")
    assert kinds(document) == [] and check_of(document, "deadlock")["result"] == "clear"


@pytest.mark.parametrize("name", matrix("11"))
def test_an_initializer_whose_wait_ends(name, folder):
    with run_troubles(name, folder, "Circles", "slowInitializer") as jvm:
        why_until(jvm.pid, kinds)
        once = why(jvm.pid, "--wait=0")
        assert kinds(once) == [] and '"initializer" waits' in check_of(once, "class_deadlock")["note"]
        with sleeping_jloupe("why", "--wait", 1000, jvm.pid) as looking:
            assert jvm.ask("open") == "DONE"
            text = " ".join(looking.communicate()[0].split())
        assert text.startswith("Nothing found.") and "ended by itself" in text
