"""Pools of connections and objects, on the real libraries."""

import re

import pytest

from support import cli
from support.jdks import newer
from support.libraries import about, rows, run_libraries, run_scenes, why_of_all
from support.troubles import QUIET, check_of, kinds, why, why_until

# The start of each pool's name in a title, and the first release on which Debian's build of it runs.
LIBRARIES = {
    "hikari": ('Pool "hikari {}"', 8),
    "dbcp": ("The pool for jdbc:h2:mem:dbcp_{} ", 11),
    "tomcatDbcp": ("The pool for jdbc:h2:mem:tomcatDbcp_{} ", 11),
    "tomcatJdbc": ('Pool "tomcatJdbc {}"', 11),
    "objects": ('Pool "objects {}"', 8),
    "keyed": ('The pool of Lenders$Parser for key "keyed {}"', 8),
    "http4": ("HttpClient's pool for 127.0.0.1:", 8),
    "strict": ("HttpClient's pool for 127.0.0.1:", 11),
    "lax": ("HttpClient's pool for 127.0.0.1:", 11),
    "total": ("HttpClient's pool has", 11),
}
KEEPERS = {
    "hikari listed": "kept by Loans.OPENED",
    "objects listed": "kept by Loans.OPENED",
    "hikari shared": "kept by Loans.responses",
    "http4 shared": "kept by Loans.responses",
    "hikari forgotten": "kept by the thread local Loans.TRANSACTION of an idle worker",
    "objects forgotten": "kept by the thread local Loans.TRANSACTION of an idle worker",
}
OTHERS = ["hikari suspended", "hikari buried", "http4 buried", "objects buried", "keyed buried", "hikari overtaken",
          "hikari locked", "hikari hogged", "hikari dwindling"]


def libraries_of(name):
    return [library for library, (_, first) in LIBRARIES.items() if int(name) >= first]


def assert_broken_pools(document, libraries):
    for library in libraries:
        nested, dropped = about(document, f"{library} nested"), about(document, f"{library} dropped")
        assert (nested["kind"], nested["threads_held_up"]) == ("deadlock", 3), library
        assert LIBRARIES[library][0].format("nested") in nested["title"]
        assert re.search(r"has 3 of 3 \w+ out, and each holder waits for another", nested["title"])
        assert (dropped["kind"], dropped["threads_held_up"]) == ("exhausted_pool", 2), library
        assert dropped["title"].startswith(LIBRARIES[library][0].format("dropped"))
        assert dropped["title"].endswith("are out, and no thread holds any")
        assert "dropped without being closed" in dropped["explanation"], library
    for scene, keeper in KEEPERS.items():
        assert "has leaked" in about(document, scene)["title"] and keeper in about(document, scene)["explanation"]
    for scene in ("hikari suspended", "hikari buried", "http4 buried", "objects buried", "keyed buried"):
        assert "each holder waits for another" in about(document, scene)["title"]
    assert about(document, "hikari locked") == about(document, "hikari locked holder")
    assert about(document, "hikari locked")["kind"] == "deadlock"
    assert "kept by a task in an executor's queue" in about(document, "hikari overtaken")["explanation"]
    assert "hunter2" not in str(document)


@pytest.mark.parametrize("name, is_virtual", rows(("8", False), ("25", True)))
def test_each_library_tells_who_holds_its_loans_and_which_are_leaked(name, is_virtual, folder):
    libraries = libraries_of(name)
    scenes = [f"{library} {scene}" for library in libraries for scene in ("nested", "dropped")] + [*KEEPERS, *OTHERS]
    with run_scenes(name, folder, "Loans", scenes, is_virtual) as jvm:
        document = why_of_all(jvm.pid, len(scenes))
        assert_broken_pools(document, libraries)
        assert "and 2 more are sleeping, in Loans.lambda$hogged" in about(document, "hikari hogged")["title"]
        assert about(document, "hikari dwindling")["title"].endswith("no thread holds 2 of its 3 connections")
        cli.run("capture", jvm.pid, "-o", folder / "capture")
    assert_broken_pools(why(folder / "capture"), libraries)


@pytest.mark.parametrize("name", ["17"] + newer())
def test_loans_that_only_the_heap_shows_and_pools_in_a_circle(name, folder):
    scenes = ["tomcatJdbc buried", "dbcp buried", "hikari obscured", "hikari crossed", "hikari nested"]
    with run_scenes(name, folder, "Loans", scenes) as jvm:
        document = why_of_all(jvm.pid, len(scenes), "--wait", 500)
    for scene in ("tomcatJdbc buried", "dbcp buried"):
        assert "each holder waits for another" in about(document, scene)["title"]
    assert "has leaked" in about(document, "hikari obscured")["title"]
    assert "borrow from the pools in the same order" in str(about(document, "hikari crossed"))
    nested = about(document, "hikari nested")["explanation"]
    assert "3 of 3" not in nested and "Each wait has a time limit" in nested


@pytest.mark.parametrize("name", ["17"] + newer())
def test_a_pool_is_broken_while_its_waiters_change_or_are_gone(name, folder):
    scenes = ["hikari impatient", "http4 impatient", "hikari quiet", "dbcp quiet", "strict quiet", "hikari refused"]
    with run_scenes(name, folder, "Loans", scenes) as jvm:
        document = why_of_all(jvm.pid, len(scenes), "--wait", 700)
        without_heap = why(jvm.pid, "--no-heap", "--wait", 20)
    assert set(kinds(document)) == {"exhausted_pool"}
    assert sum("has leaked" in each["title"] for each in document["findings"]) == 5
    assert sum("the next borrower will wait" in each["explanation"] for each in document["findings"]) == 3
    refused = about(document, "hikari refused")
    assert "gets no new connection" in refused["title"] and 'Database "mem:hikari_refused"' in refused["explanation"]
    assert "dropped without" not in str(without_heap) and "may have leaked: it is not known who" in str(without_heap)


def test_a_circle_through_a_pool_and_the_carriers_is_not_denied(folder):
    flags = [*QUIET, "-Djdk.virtualThreadScheduler.parallelism=2"]
    with run_scenes("21", folder, "Loans", ["hikari pinned"], True, flags=flags) as jvm:
        document = why_until(jvm.pid, lambda document: "held by threads that need a carrier" in str(document))
    assert kinds(document) == ["no_carrier"]
    for kind in "deadlock", "exhausted_pool":
        assert check_of(document, kind)["note"].startswith("as a part of a finding")


@pytest.mark.parametrize("name, is_virtual", rows(("21", False)))
def test_pools_that_turn_over_or_are_not_asked_for_more_are_no_finding(name, is_virtual, folder):
    scenes = [f"{library} turning" for library in libraries_of(name)] + ["hikari dedicated", "http4 dedicated"]
    with run_scenes(name, folder, "Loans", scenes, is_virtual) as jvm:
        for _ in range(3):
            document = why(jvm.pid, "--wait", 500)
            assert kinds(document) == []
    assert re.search(r"waiting for an? \w+ of .*pool", " ".join(document["summary"]["activities"]))


@pytest.mark.parametrize("name", ["21", pytest.param("8", marks=pytest.mark.thorough)] + newer())
def test_holders_and_waiters_are_found_in_optimized_frames(name, folder):
    libraries = [each for each in libraries_of(name) if each in ("hikari", "objects", "keyed", "tomcatJdbc")]
    with run_scenes(name, folder, "Loans", [f"{each} hot" for each in libraries],
                    flags=["-XX:-TieredCompilation", "-XX:CompileThreshold=1000", "-XX:+UseSerialGC"]) as jvm:
        document = why_of_all(jvm.pid, len(libraries))
    for library in libraries:
        assert "each holder waits for another" in about(document, f"{library} hot")["title"]


@pytest.mark.parametrize("server, name, is_virtual", [
    ("tomcat", "17", False), ("jetty", "11", False),
    pytest.param("tomcat", "25", True, marks=pytest.mark.thorough), *[
        pytest.param("tomcat", row.values[0], True, marks=row.marks) for row in newer()]])
def test_requests_queue_behind_a_server_whose_workers_nest_connections(server, name, is_virtual, folder):
    def has_all(document):
        return any("each holder waits" in each["title"] and (
            each["threads_held_up"] == 10 if is_virtual else "queued tasks wait for" in each["explanation"])
            for each in document["findings"])

    with run_libraries(name, folder, "Servers", [server, "nested"], is_virtual) as jvm:
        document = why_until(jvm.pid, has_all)
    (finding,) = document["findings"]
    assert 'Pool "orders-db" has 3 of 3 connections out' in finding["title"]
    assert check_of(document, "exhausted_pool")["consequence"]
    assert is_virtual or ("-exec" if server == "tomcat" else "Jetty's pool \"web\"") in finding["explanation"]


@pytest.mark.parametrize("name, is_virtual", rows(("21", True)))
def test_a_pool_leads_on_to_the_server_that_its_holders_wait_for(name, is_virtual, folder):
    scenes = [f"{library} silent" for library in libraries_of(name) if library in ("http4", "strict")]
    with run_scenes(name, folder, "Loans", scenes, is_virtual) as jvm:
        document = why_of_all(jvm.pid, len(scenes), "--wait", 500)
        cli.run("dump", jvm.pid, "-o", folder / "heap.hprof")
    assert "as a part of a finding (HttpClient's pool for" in check_of(document, "exhausted_pool")["note"]
    of_dump = check_of(why(folder / "heap.hprof"), "exhausted_pool")
    assert of_dump["result"] == "unsure" and "is exhausted, with 3 connections out" in of_dump["note"]
    for scene in scenes:
        finding = about(document, scene)
        assert (finding["kind"], finding["threads_held_up"]) == ("silent_peer", 5)
        assert re.match(r"HttpClient's pool for (\S+) is exhausted, with 3 connections out and 2 threads waiting: "
                        r".* and 2 more wait for an answer from \1", finding["title"])


@pytest.mark.thorough
def test_a_pool_between_an_executor_and_a_server_is_told_of_and_not_denied(folder):
    with run_scenes("17", folder, "Loans", ["http4 silentInWorkers"]) as jvm:
        document = why_of_all(jvm.pid, 1, "--wait", 500)
        text = cli.run("why", jvm.pid).stdout
    (finding,) = document["findings"]
    assert "15 queued tasks" in finding["title"] and "has 3 of 3 connections out" in finding["explanation"]
    for kind in ("exhausted_pool", "starved_executor"):
        check = check_of(document, kind)
        assert check["consequence"] and re.search(rf"{check['subject']} +yes: as a part of a finding", text)


def test_a_version_that_does_not_fit_is_not_understood(folder):
    with run_scenes("17", folder, "Loans", ["future waiting"]) as jvm:
        document = why_until(jvm.pid, lambda document: check_of(document, "exhausted_pool")["result"] == "unsure")
    assert "this version of HikariCP is not understood" in check_of(document, "exhausted_pool")["note"]
