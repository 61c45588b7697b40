"""The score of false findings: healthy programs that look like outages, each diagnosed again and again.

The thorough rows make 200 runs of each. With `-s` they print how these ended.
"""

import json
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from support import cli, outside
from support.jdks import NEWER, jdk
from support.libraries import run_libraries, run_scenes
from support.processes import spawn
from support.troubles import QUIET, SOURCES, run_troubles

ROWS = [("21", True, 3)] + [pytest.param(name, is_virtual, 50, marks=[pytest.mark.thorough, pytest.mark.timeout(900)])
                            for name, is_virtual in (("8", False), ("17", False), ("25", True), (NEWER[-1], True))]


def server(kind, scene, name, is_virtual, folder):
    """Debian's builds of the servers need JDK 11. Only its Tomcat can use virtual threads."""
    return run_libraries("11" if name == "8" else name, folder, "Servers", [kind, scene], is_virtual, flags=[])


def pools(name, is_virtual, folder):
    return run_scenes(name, folder, "Loans", ["hikari turning", "objects turning", "http4 turning"], is_virtual)


def connections(name, is_virtual, folder):
    return outside.run_scenes(name, folder, "QuietPeers", "keepAlive", [f"-Dvirtual={is_virtual}"])


def flow(scene, name, is_virtual, folder):
    return run_troubles(name, folder, "Flows", scene, [*QUIET, f"-Dvirtual={is_virtual}"])


def look_at_service(start, name, is_virtual, runs, folder):
    with start(name, is_virtual, folder) as jvm:
        try:
            return [cli.run_json("why", jvm.pid, status=(0, 3)) for _ in range(runs)]
        finally:
            assert jvm.process.poll() is None, (folder / "jvm-errors.txt").read_text()
            assert not jvm.thread_states() & {"T", "t"}


def look_at_javac(name, is_virtual, runs, folder):
    command = [jdk(name).tool("javac"), "-J-Xmx32m", "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-d", folder]
    documents = []
    while len(documents) < runs:
        with spawn([*command, *SOURCES], stderr=subprocess.PIPE) as javac:
            while javac.poll() is None and len(documents) < runs:
                # It may not have started yet, or have just ended.
                result = cli.run("why", "--json", javac.pid, status=(0, 1, 3))
                documents += [json.loads(result.stdout)] if result.returncode != 1 else []
            errors = javac.communicate()[1]
        assert javac.returncode == 0, errors
    return documents


SERVICES = {
    **{f"{scene} {kind}": partial(server, kind, scene)
       for kind in ("tomcat", "jetty", "netty") for scene in ("idle", "loaded")},
    "saturated pools": pools,
    "keep-alive connections": connections,
    "held-back producers": partial(flow, "backPressure"),
    "awaited shutdown": partial(flow, "awaitShutdown"),
}
LOOKALIKES = {**{title: partial(look_at_service, start) for title, start in SERVICES.items()}, "javac": look_at_javac}


def doubts_of(document):
    return [f"{check['kind']}: {check['note']}" for check in document["checks"] if check["result"] == "unsure"]


@pytest.mark.parametrize("name, is_virtual, runs", ROWS)
def test_no_finding(name, is_virtual, runs, folder):
    """Most of a run is waiting, so the programs run side by side. Each has one jloupe at a time, as ptrace demands."""
    def look_at(title):
        (folder / title).mkdir()
        documents = LOOKALIKES[title](name, is_virtual, runs, folder / title)
        (folder / title / "documents.json").write_text(json.dumps(documents))
        print(f"JDK {name}, {title}:", dict(Counter(each["summary"]["outcome"] for each in documents)),
              *Counter(doubt for each in documents for doubt in doubts_of(each)).most_common(3))
        return [f"{title}: {finding['title']}" for each in documents for finding in each["findings"]]

    with ThreadPoolExecutor(len(LOOKALIKES)) as threads:
        assert sum(threads.map(look_at, LOOKALIKES), []) == []
