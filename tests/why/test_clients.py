"""Services that answer nobody, though they have idle threads. Unserved.java cites the reports."""

import re
import time

import pytest

from support import cli, libraries
from support.jdks import jdk
from support.jvm import PROGRAMS, SMALL, Jvm
from support.troubles import QUIET, check_of, kinds, why, why_until

THOROUGH = pytest.mark.thorough
JARS = libraries.JARS + "".join(f":/usr/share/java/{name}.jar" for name in (
    "quartz2", "netty-codec", "netty-codec-http"))
# The kind, and what the title and the explanation say.
FINDINGS = {
    "nettyStopsReading": ("unanswered_clients", "does not read what 4 clients have sent It has accepted"),
    "readerDies": ("unanswered_clients", "4 clients have sent, and a thread has died of an uncaught exception"),
    "tomcatPolls": ("unanswered_clients", "4 requests poll in short sleeps, in Unserved.awaitReadiness"),
    "jettyPolls": ("unanswered_clients", "4 requests poll in short sleeps, in Unserved.awaitReadiness"),
    "requestsYield": ("unanswered_clients|burning_thread", "(spin on Thread.yield|gets nowhere).* Unserved.lambda"),
    "limiterInDebt": ("unanswered_clients", "4 requests sleep for 28 h"),
    "nettyPolls": ("starved_executor", "The event loop .* is sleeping, in Unserved.awaitReadiness"),
    "refillDies": ("never_woken", r"periodic task \(Unserved.refill\) has thrown a NumberFormatException"),
    "callbackAsks": ("deadlock", '"events-1" waits for .* the task that would complete it is in its own queue'),
    "mainDies": ("exit", "main has ended.* A thread has died of an uncaught exception"),
}
USUAL = [("tomcatPolls", "25", True), ("callbackAsks", "17", False), ("mainDies", "17", False)]
FURTHER = [(scene, name, False) for scene in FINDINGS if scene != "requestsYield" for name in ("11", "25")] + [
    ("requestsYield", "21", True), ("tomcatPolls", "21", True)]


def run(name, folder, scene, is_virtual=False):
    classes = jdk("17").compile(PROGRAMS / "Unserved.java", *libraries.SOURCES,
                                options=("-source", "8", "-target", "8", "-cp", JARS, "-proc:none",
                                         "-Xlint:-path,-classfile,-options"))
    return Jvm(jdk(name), folder, [*SMALL, *QUIET, f"-Dvirtual={str(is_virtual).lower()}",
                                   "-cp", f"{classes}:{JARS}", "Unserved", scene])


def clients_of(document):
    return check_of(document, "unanswered_clients")


@pytest.mark.parametrize("scene, name, is_virtual", USUAL + [pytest.param(*row, marks=THOROUGH) for row in FURTHER])
def test_the_cause_is_the_first_finding(scene, name, is_virtual, folder):
    kind, words = FINDINGS[scene]
    deadline = time.monotonic() + 60
    with run(name, folder, scene, is_virtual) as jvm:
        while not (found := why(jvm.pid, "--wait", 500)["findings"]):
            assert time.monotonic() < deadline
            time.sleep(0.5)
    assert re.fullmatch(kind, found[0]["kind"])
    assert re.search(words, f"{found[0]['title']} {found[0]['explanation']}")


@pytest.mark.parametrize("scene", ["tomcatNeverCompletes", *(pytest.param(scene, marks=THOROUGH) for scene in (
    "jettyNeverCompletes", "tomcatTimesOut", "nettyDropsRequests"))])
def test_suspended_requests_are_no_all_clear(scene, folder):
    with run("17", folder, scene) as jvm:
        time.sleep(2)  # No shorter silence counts.
        live = why_until(jvm.pid, lambda document: clients_of(document)["result"] != "clear")
        cli.run("capture", jvm.pid, "-o", folder / "capture")
    for document in (live, why(folder / "capture")):
        assert kinds(document) == [] and "4 asynchronous requests to 127.0.0.1:" in clients_of(document)["note"]


@THOROUGH
@pytest.mark.parametrize("name", ["11", "25"])
@pytest.mark.parametrize("scene, has_died", [("dispatcherDies", True), ("callsPend", False)])
def test_a_doubt_about_futures_tells_of_a_dead_thread(scene, has_died, name, folder):
    with run(name, folder, scene) as jvm:
        document = why_until(jvm.pid, lambda document: check_of(document, "never_woken")["result"] == "unsure")
    note = check_of(document, "never_woken")["note"]
    assert "3 threads wait" in note and ("a thread has died of an uncaught exception" in note) == has_died


@pytest.mark.parametrize("scene, name, is_virtual", [
    ("oneWayMessages", "17", False), *(pytest.param(*row, marks=THOROUGH) for row in (
        ("keptAlive", "17", False), ("longExports", "17", False), ("longExports", "21", True)))])
def test_healthy_twins_are_clear(scene, name, is_virtual, folder):
    with run(name, folder, scene, is_virtual) as jvm:
        time.sleep(11)  # Past the longest silence that is let pass.
        document = why(jvm.pid, "--wait", 500)
    assert kinds(document) == [] and clients_of(document)["result"] == "clear"
