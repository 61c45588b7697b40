"""Limits that a JVM has reached, now or in its past, and programs that only look so."""

import re
import time

import pytest

from support import cli
from support.cgroups import Cgroup
from support.jdks import MAIN, NEWER, jdk
from support.jvm import PROGRAMS, SMALL, Jvm
from support.troubles import QUIET, check_of, kinds, stripped, why, why_until

G1 = ("-XX:TieredStopAtLevel=1", "-XX:+UseG1GC", "-XX:G1HeapRegionSize=1m", "-Xmx64m")
THROWN = "The JVM has thrown an OutOfMemoryError for "


def releases(*usual):
    return [name if name in usual else pytest.param(name, marks=pytest.mark.thorough)
            for name in (*MAIN, *NEWER, "stripped")]


def run_shortages(name, folder, scenes, flags=QUIET, launcher=()):
    classes = jdk("17").compile(PROGRAMS / "Shortages.java", PROGRAMS / "Stage.java", options=("--release", "8"))
    target = stripped(jdk("17"), folder) if name == "stripped" else jdk(name)
    return Jvm(target, folder, [*SMALL, *flags, "-cp", str(classes), "Shortages", *scenes.split()], launcher)


def titles(target):
    return [finding["title"] for finding in why(target)["findings"]]


@pytest.mark.parametrize("name", releases("8", "21"))
def test_a_heap_full_of_humongous_arrays(name, folder):
    with run_shortages(name, folder, "humongous", G1) as jvm:
        heap, error = why(jvm.pid)["findings"]
        assert heap["kind"] == "full_heap" and heap["title"].endswith("held by Shortages.KEPT")
        assert re.search(r"\(3[0-4]%\) is waste", heap["explanation"]) and error["title"] == THROWN + "the heap"
        jvm.ask("drop")
        assert titles(jvm.pid) == [THROWN + "the heap"]


@pytest.mark.parametrize("name", releases("11", "25", "stripped"))
def test_direct_memory(name, folder):
    with run_shortages(name, folder, "directGarbage", [*QUIET, "-XX:MaxDirectMemorySize=16m"]) as jvm:
        garbage = why(jvm.pid)
        assert kinds(garbage) == [] and "would leave" in check_of(garbage, "full_direct_memory")["note"]
        assert check_of(why(jvm.pid, "--no-heap"), "full_direct_memory")["result"] == "unsure"
        jvm.ask("direct")
        cli.run("capture", jvm.pid, "-o", folder / "capture")
        for target in (jvm.pid, folder / "capture"):
            assert titles(target) == ["Direct memory is at its limit: 16.0 MiB of 16.0 MiB, held by Shortages.KEPT",
                                      THROWN + "direct memory"]
        jvm.ask("drop")
        assert titles(jvm.pid) == [THROWN + "direct memory"]


def test_direct_memory_without_room_for_another_chunk(folder):
    with run_shortages("17", folder, "directChunks", [*QUIET, "-XX:MaxDirectMemorySize=46m"]) as jvm:
        assert titles(jvm.pid) == ["Direct memory is at its limit: 32.0 MiB of 46.0 MiB, held by Shortages.KEPT",
                                   THROWN + "direct memory"]


@pytest.mark.parametrize("flag", ["-XX:MaxMetaspaceSize=10m", "-XX:CompressedClassSpaceSize=4m"])
@pytest.mark.parametrize("name", releases("8", "stripped"))
def test_metaspace(name, flag, folder):
    with run_shortages(name, folder, "loaders", [*QUIET, flag]) as jvm:
        limit, error = titles(jvm.pid)
        assert re.fullmatch(r"(Metaspace|Class space) is at its limit: .*Loaders held by Shortages.KEPT.*", limit)
        is_class_space = "Compressed class space" in (folder / "jvm-errors.txt").read_text()
        assert error == THROWN + ("class space" if is_class_space else "metaspace")


@pytest.mark.parametrize("name", releases("8", "25", "stripped"))
def test_past_errors_have_their_kinds_for_as_long_as_anything_tells(name, folder):
    with run_shortages(name, folder, "") as jvm:
        assert check_of(why(jvm.pid), "out_of_memory")["result"] == "clear"
        jvm.ask("longArray")
        assert titles(jvm.pid) == [THROWN + "an array that is too long"]
        jvm.ask("forget")
        assert titles(jvm.pid) == [THROWN + "the heap or an array that is too long"]
        jvm.ask("hugeArray")
        assert titles(jvm.pid) == [THROWN + "the heap"]


@pytest.mark.parametrize("name", releases("21", "stripped"))
def test_threads_at_the_limit_of_the_cgroup(name, folder):
    with Cgroup("pids") as tasks:
        tasks.write("pids.max", 60)
        with run_shortages(name, folder, "threads", launcher=tasks.launcher) as jvm:
            limit, error = titles(jvm.pid)
            assert re.fullmatch(r'Threads are at their limit: .* of 60 tasks, with \d+ "request" threads', limit)
            assert error == THROWN + "a thread"


@pytest.mark.parametrize("name", releases("8", "21"))
def test_threads_leak_by_their_makers_and_not_by_their_number(name, folder):
    with run_shortages(name, folder, "pool") as jvm:
        pooled = why(jvm.pid)
        assert kinds(pooled) == [] and check_of(pooled, "thread_leak")["result"] == "clear"
        jvm.ask("shards")
        sharded = why_until(jvm.pid, lambda found: "Shortages.SHARDS" in str(found))
        assert kinds(sharded) == [] and check_of(sharded, "thread_leak")["result"] == "clear"
        for scene in ("timers", "executors", "clients"):
            jvm.ask(scene)
        clients, timers, executors = why_until(jvm.pid, lambda found: len(found["findings"]) == 3)["findings"]
        assert clients["title"] == ('Threads leak: 510 "sender-*" threads, each waiting for an object of its own, '
                                    "held by Shortages.CLIENTS")
        assert timers["title"] == ('Threads leak: 220 "session-timer" threads, each of a Timer of its own, '
                                   "held by Shortages.SESSIONS")
        assert executors["title"] == 'Threads leak: 210 "pool-*" threads, each of an executor of its own'
        assert "dropped without shutdown()" in executors["explanation"]


@pytest.mark.parametrize("name", releases("17"))
def test_executors_that_were_made_at_the_start_are_a_leak_only_once_more_follow(name, folder):
    with run_shortages(name, folder, "lanes") as jvm:
        settled = why_until(jvm.pid, lambda found: "may be meant" in str(found))
        cli.run("capture", jvm.pid, "-o", folder / "capture")
        for document in (settled, why(folder / "capture")):
            check = check_of(document, "thread_leak")
            assert kinds(document) == [] and check["result"] == "unsure" and "Shortages.KEPT" in check["note"]
        jvm.ask("growingLanes")
        time.sleep(1)  # The newest thread alone must not be what decides.
        assert titles(jvm.pid) == ['Threads leak: 270 "pool-*" threads, each of an executor of its own, '
                                   "held by Shortages.KEPT"]


@pytest.mark.parametrize("name", [NEWER[-1], pytest.param("17", marks=pytest.mark.thorough)])
def test_http_clients_leak_also_where_their_threads_are_virtual(name, folder):
    with run_shortages(name, folder, "httpClients") as jvm:
        why_until(jvm.pid, lambda found: [each["title"] for each in found["findings"]] == [
            'Threads leak: 210 "HttpClient-*" threads, each of an HttpClient of its own, held by Shortages.CLIENTS'])


def test_the_memory_of_a_container(folder):
    with Cgroup("memory") as memory:
        memory.limit_memory(1 << 30)
        with run_shortages("21", folder, "touch", launcher=memory.launcher) as jvm:
            assert check_of(why(jvm.pid), "full_container")["result"] == "clear"
            memory.limit_memory(memory.memory_held() + (6 << 20))
            (title,) = titles(jvm.pid)
            assert title.startswith("Container memory is at its limit") and "held by Shortages.KEPT" in title


@pytest.mark.parametrize("name", releases("8", "21"))
def test_a_full_code_cache(name, folder):
    """The cache is filled last, since a full one has no room for what linking a new kind of call needs."""
    flags = [*QUIET, "-Xcomp", "-XX:ReservedCodeCacheSize=4m", "-XX:-UseCodeCacheFlushing",
             "-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,Shortages$Plugin::*"]
    with run_shortages(name, folder, "", flags) as jvm:
        assert check_of(why(jvm.pid), "full_code_cache")["result"] == "clear"
        jvm.ask("compile")
        (finding,) = why_until(jvm.pid, lambda found: "full_code_cache" in kinds(found))["findings"]
        assert finding["title"].endswith("% in methods of Shortages*")
        assert "CodeCache is full" in (folder / "jvm-errors.txt").read_text()
