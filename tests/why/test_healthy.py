"""Programs in good health, in which nothing may be found."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import cli
from support.jdks import jdk
from support.processes import spawn
from support.tomcat import get_price, run_tomcat
from support.troubles import SOURCES, is_copied, kinds, matrix, run_troubles, why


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
                                             "collection_storm", "full_container")} <= {"clear", "not_applicable"}


@pytest.mark.parametrize("name", matrix("21"))
def test_a_busy_javac(name, folder):
    command = [jdk(name).tool("javac"), "-J-Xmx32m", "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-d", folder]
    looks = 0
    with spawn([*command, *SOURCES], stderr=subprocess.DEVNULL) as javac:
        while javac.poll() is None:
            # It may not have started yet, or have just ended.
            result = cli.run("why", javac.pid, status=(0, 1, 3))
            assert result.returncode == 1 or result.stdout.startswith("Nothing found."), result.stdout
            looks += result.returncode == 0
    assert javac.returncode == 0 and looks >= 3


def test_virtual_threads_that_contend(folder):
    with run_troubles("21", folder, "VirtualTroubles", "bustle") as jvm:
        for _ in range(25):
            assert kinds(cli.run_json("why", "--wait=0", jvm.pid, status=(0, 3))) == []


def test_wrong_usage():
    assert "--wait takes a whole number" in cli.run("why", "--wait", "soon", 1, status=2).stderr
    assert "--limit takes a whole number from 1" in cli.run("why", "--limit", 0, 1, status=2).stderr
