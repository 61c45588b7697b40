"""Outages of whole services, on their logging, HTTP and database libraries."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import cli, libraries
from support.jdks import jdk
from support.jvm import PROGRAMS, SMALL, Jvm
from support.troubles import QUIET, why, why_until

# They stay out of the other programs' way, as libraries log to whatever they find.
JARS = libraries.JARS + "".join(f":/usr/share/java/{name}.jar" for name in (
    "log4j-api", "log4j-core", "disruptor", "logback-core", "logback-classic", "okhttp", "okio", "c3p0", "postgresql",
    "quartz2"))
TITLES = {
    "log4jSilentSink": r'.*"Log4j2-.*waits for 127.0.0.1:\d+ .*to read what was sent',
    "log4jUnderLock": r'Deadlock: (?=.*"importer-1")(?=.*"Log4j2-).* wait for each other',
    "logbackWorkerDies": r'All \d workers of Jetty.*"AsyncAppender-Worker-ASYNC", which was to take from it, has ended',
    "tomcatCallsItself": r'Deadlock: The server calls itself, and every worker of executor "http-nio',
    "tomcatAtItsLimit": r"Tomcat has reached maxConnections on 127.0.0.1:\d+, with 4 connections open and 6 more",
    "acceptorEnded": r"The server on 127.0.0.1:\d+ accepts no connections, with 10 waiting, and no thread is in code",
    "okHttpNested": r"All 5 workers of OkHttp's dispatcher \(.*maxRequestsPerHost 5\) seem to wait for tasks",
    "c3p0Leak": r"A pool of c3p0 has leaked: its 3 connections are out",
    "partiesInQueue": r'Deadlock: Every worker of executor "solver" waits for the other parties at a Phaser',
    "crossedWorkers": r'Deadlock: "(left|right)-1" and "(left|right)-1" wait for each other',
    "dispatcherStuck": r'The server on .* accepts no connections, with \d+ waiting: "HTTP-Dispatcher" is sleeping',
    "nettyUnread": r"10 threads wait for a client of 127.0.0.1:\d+ to read what was sent",
    "quartzStuck": r"Both workers of Quartz's pool .* are stuck, with 3 queued tasks waiting",
    "retriesWithPermits": r"8 threads wait for a permit of a Semaphore, held by .* both of which are sleeping",
    "pinnedOnSocket": r"Both carriers are pinned .* waits for 127.0.0.1:\d+ .*to read what was sent",
    "nestedCompute": r'"loader-1" burns a core inside one call of ConcurrentHashMap.computeIfAbsent',
}
EXPLANATIONS = {
    "log4jSilentSink": "room in Log4j's ring buffer",
    "log4jUnderLock": "room in Log4j's ring buffer",
    "nestedCompute": "from a function that such a map is running",
}
ON_ONE_JDK = {"pinnedOnSocket": ("21", True), "nestedCompute": ("8", False)}
USUAL = [("log4jUnderLock", "25", True), ("logbackWorkerDies", "17", False), ("tomcatCallsItself", "17", False)]
FURTHER = [(scene, name, False) for scene in TITLES if scene not in ON_ONE_JDK for name in ("11", "25")] + [
    *((scene, *row) for scene, row in ON_ONE_JDK.items()), ("retriesWithPermits", "25", True),
    ("log4jSilentSink", "25", True), ("partiesInQueue", "21", True)]


def run(name, folder, scene, is_virtual=False, flags=()):
    classes = jdk("17").compile(PROGRAMS / "Incidents.java", *libraries.SOURCES,
                                options=("-source", "8", "-target", "8", "-cp", JARS, "-proc:none",
                                         "-Xlint:-path,-classfile,-options"))
    return Jvm(jdk(name), folder, [*SMALL, *QUIET, *flags, f"-Dvirtual={str(is_virtual).lower()}",
                                   "-cp", f"{classes}:{JARS}", "Incidents", scene])


def only_finding(pid, title):
    for _ in range(8):
        found = why(pid, "--wait", 500)["findings"]
        if len(found) == 1 and re.match(title, found[0]["title"]):
            return found[0]
    raise AssertionError([each["title"] for each in found])


@pytest.mark.parametrize("scene, name, is_virtual",
                         USUAL + [pytest.param(*row, marks=pytest.mark.thorough) for row in FURTHER])
def test_the_cause_is_the_only_finding(scene, name, is_virtual, folder):
    with run(name, folder, scene, is_virtual) as jvm:
        finding = only_finding(jvm.pid, TITLES[scene])
    assert EXPLANATIONS.get(scene, "") in finding["explanation"]


@pytest.mark.thorough
@pytest.mark.parametrize("scene", ["log4jSlowSink", "busyAcceptor", "okHttpBusy", "c3p0Busy", "quartzBusy",
                                   "quartzLongJobs"])
def test_healthy_twins_are_no_finding(scene, folder):
    with run("17", folder, scene) as jvm:
        for _ in range(5):
            assert [each["title"] for each in cli.run_json("why", jvm.pid, status=(0, 3))["findings"]] == []


@pytest.fixture
def database():
    """PostgreSQL does not run as root, and its own user cannot enter the test's folder."""
    user = "postgres" if os.geteuid() == 0 else None
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as data:
        def call(program, *arguments):
            subprocess.run([programs / program, "-D", data, *arguments], user=user, cwd=data, check=True,
                           stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(data, user)
        call("initdb", "--no-sync", "--auth=trust", "--username=shop")
        call("pg_ctl", "-o", f"-h 127.0.0.1 -p {port} -k {data}", "start")
        yield f"jdbc:postgresql://127.0.0.1:{port}/postgres?user=shop"
        call("pg_ctl", "-m", "immediate", "stop")


@pytest.mark.thorough
def test_a_circle_through_a_database_is_pointed_out(database, folder):
    with run("17", folder, "throughPostgres", flags=[f"-Ddatabase={database}"]) as jvm:
        (finding,) = why_until(jvm.pid, lambda document: document["findings"])["findings"]
    assert ('"buyer-1" has a transaction open on another connection while it waits for "reloader-1"'
            in finding["explanation"])
