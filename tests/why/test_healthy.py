"""Programs in good health, in which nothing may be found."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import cli
from support.jdks import jdk
from support.jvm import PROGRAMS, SMALL, Jvm
from support.outside import run_scenes
from support.tomcat import get_price, run_tomcat
from support.troubles import QUIET, check_of, is_copied, kinds, run_troubles, why

THOROUGH = pytest.mark.thorough


@pytest.mark.parametrize("name", ["17", "25"])
def test_tomcat_under_load_and_idle(name, folder):
    with run_tomcat(jdk(name), folder, ["-XX:+UseSerialGC"]) as jvm:
        get_price(folder)
        with ThreadPoolExecutor(8) as clients:
            answers = [clients.submit(get_price, folder) for _ in range(40)]
            while not answers[-1].done():
                assert kinds(cli.run_json("why", jvm.pid, status=(0, 3))) == []
        assert len({answer.result() for answer in answers}) == 1
        assert not is_copied(jvm.pid)
        for target in (lambda: jvm.pid, jvm.core):
            document = why(target())
            assert kinds(document) == []
            assert {check["result"] for check in document["checks"]
                    if check["kind"] not in ("descriptors", "cpu_throttling", "burning_thread",
                                             "collection_storm", "full_container",
                                             "unanswered_clients")} <= {"clear", "not_applicable"}


@pytest.mark.parametrize("scene", ["slowReports", pytest.param("slowCommands", marks=THOROUGH)])
@pytest.mark.parametrize("name, flags", [("17", []), pytest.param("25", ["-Dvirtual=true"], marks=THOROUGH)])
def test_queued_tasks_that_each_wait_three_seconds_for_the_outside(scene, name, flags, folder):
    with run_scenes(name, folder, "QuietPeers", scene, flags) as jvm:
        for _ in range(4):
            time.sleep(0.7)  # Each run then begins in the middle of a request.
            assert kinds(why(jvm.pid, "--wait", 500)) == []


def test_a_consumer_that_spins_by_design(folder):
    jar = "/usr/share/java/disruptor.jar"
    classes = jdk("17").compile(PROGRAMS / "Spinners.java", PROGRAMS / "Stage.java", options=("-cp", jar))
    with Jvm(jdk("17"), folder, [*SMALL, *QUIET, "-cp", f"{classes}:{jar}", "Spinners"]) as jvm:
        # A crowded machine may leave the thread too few turns to be judged.
        deadline, note = time.monotonic() + 60, ""
        while "spins by design" not in note:
            document = why(jvm.pid, "--wait", 500)
            assert kinds(document) == [] and time.monotonic() < deadline
            note = check_of(document, "burning_thread")["note"] or ""


def test_virtual_threads_that_contend(folder):
    with run_troubles("21", folder, "VirtualTroubles", "bustle") as jvm:
        for _ in range(25):
            assert kinds(cli.run_json("why", "--wait=0", jvm.pid, status=(0, 3))) == []


def test_wrong_usage():
    assert "--wait takes a whole number" in cli.run("why", "--wait", "soon", 1, status=2).stderr
    assert "--limit takes a whole number from 1" in cli.run("why", "--limit", 0, 1, status=2).stderr
