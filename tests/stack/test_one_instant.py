"""Dumps of a JVM that is not stopped still show what really was: Jugglers' rules hold in each."""

import json
import os
from collections import Counter

import pytest

from support import cli
from support.jdks import jdk
from support.jvm import run_program

LOGGING = {**os.environ, "JLOUPE_LOG": "debug"}
USUAL = [("8", "-XX:+UseParallelGC"), ("17", "-XX:+UseG1GC -XX:-UsePerfData"), ("21", "-XX:+UseShenandoahGC"),
         ("25", "-XX:+UseG1GC"), ("25", "-XX:+UseZGC")]
THOROUGH = [(name, f"-XX:+Use{collector}GC")
            for name, collectors in {"8": "Serial Parallel ConcMarkSweep G1", "11": "ConcMarkSweep G1 Z",
                                     "17": "Parallel G1 Z Shenandoah", "21": "Serial G1 Z Shenandoah",
                                     "25": "Serial Parallel G1 Z Shenandoah", "27": "G1 Z"}.items()
            for collector in collectors.split()]
ROWS = [(*row, 30) for row in USUAL] + [pytest.param(*row, 1000, marks=pytest.mark.thorough) for row in THOROUGH]


def methods(thread):
    return [frame["method"] for frame in thread["frames"] if frame["class"] == "Jugglers"]


def inside(threads, method):
    """For sure: what is inlined into an approximate frame comes from the nearest record."""
    return [thread["id"] for thread in threads
            if any(frame["method"] == method and not frame["approximate"] for frame in thread["frames"])]


def check_owners(threads):
    holders = Counter(object for thread in threads for object in
                      {lock["object"] for lock in thread["locks"] if lock["kind"] in ("held", "owned_synchronizer")})
    assert all(count == 1 for count in holders.values())
    assert len(inside(threads, "inVirtualMonitor")) <= 1
    jugglers = [thread for thread in threads if thread["name"] == "juggler"]
    assert len(jugglers) == 4
    for method, kind in (("inMonitor", "entering"), ("inLock", "parking")):
        owners = inside(jugglers, method)
        assert len(owners) <= 1
        for lock in (lock for thread in jugglers for lock in thread["locks"] if lock["kind"] == kind):
            assert not owners or lock["owner"] == owners[0]
            assert lock["owner"] not in inside(jugglers, "outside")


def check_painter(thread):
    colors = Counter(method for method in methods(thread) if method in ("red", "blue"))
    assert len(colors) <= 1
    if thread["carrier"] is None:
        assert thread["frames"][0]["method"] == "yield0"
        assert colors in ({"red": 5}, {"blue": 9})
        assert all(lock["class"].lower() == f"jugglers${next(iter(colors))}" for lock in thread["locks"])


def check(document, release):
    threads = document["threads"]
    stuck = sorted(thread["id"] for thread in threads if thread["name"] == "stuck")
    circles = [sorted(member["id"] for member in deadlock) for deadlock in document["deadlocks"]]
    assert circles == ([stuck] if release >= 21 else [])
    check_owners(threads)
    assert inside(threads, "running") or any(thread["frames"][0]["approximate"] for thread in threads
                                             if thread["name"] == "runner")
    names = Counter(thread["name"] for thread in threads)
    assert (names["painter"], names["taker"]) == ((12, 3) if release >= 21 else (0, 0))
    for thread in threads:
        if thread["name"] == "painter":
            check_painter(thread)


@pytest.mark.parametrize("name, flags, dumps", ROWS)
def test_every_dump_obeys_the_programs_rules(name, flags, dumps, folder):
    release = jdk(name).release
    unheld = incomplete = 0
    with run_program(jdk(name), folder, "Jugglers", [*flags.split(), "-Xmn16m"], (str(release),)) as jvm:
        for _ in range(dumps):
            result = cli.run("stack", "--json", jvm.pid, status=(0, 3), env=LOGGING)
            (folder / "last.txt").write_text(result.stdout + result.stderr)
            unheld += "whole reading" not in result.stderr and "a pause of" not in result.stderr
            incomplete += result.returncode == 3
            if result.returncode == 0:
                check(json.loads(result.stdout), release)
        assert jvm.ask("anything") == "DONE"
    print(f"{unheld} of {dumps} dumps needed no hold for the whole reading, and {incomplete} were partial")
    assert unheld >= dumps / 4 and incomplete <= dumps / 10
