"""What thread dumps alone, and series of them, show of outages on real libraries and of their healthy lookalikes."""

import re
import time

import pytest

from support import cli, outside
from support.libraries import run_libraries, run_scenes, why_of_all
from support.thread_dumps import jstack, save, series
from support.troubles import check_of, kinds, run_troubles, why


def why_of(paths, *options):
    return why(paths[-1], *options, *paths[:-1])


def titles_of(document):
    return "\n".join(finding["title"] for finding in document["findings"])


def unmoved_of(document):
    return {thread["name"] for group in document["series"]["unmoved"] for thread in group["threads"]}


def test_the_waiters_of_pools(folder):
    with run_scenes("21", folder, "Loans", ["hikari nested", "objects nested", "http4 nested"]) as jvm:
        why_of_all(jvm.pid, 3)
        paths = series(jvm, 2)
    for document in (why(paths[0]), why_of(paths)):
        told = titles_of(document) + (check_of(document, "exhausted_pool")["note"] or "")
        assert check_of(document, "exhausted_pool")["result"] in ("found", "unsure")
        for library in ("HikariCP", "Commons Pool", "HttpClient"):
            assert f"3 threads wait for a loan from a pool of {library}" in told
    assert kinds(document) == ["exhausted_pool"] * 3


def test_workers_at_one_place(folder):
    with run_scenes("17", folder, "Workers", ["fixed stuck", "tomcat starved", "loop crossed"]) as jvm:
        why_of_all(jvm.pid, 3)
        paths = series(jvm, 2)
    once, twice = why(paths[0]), why_of(paths)
    assert titles_of(once).count("is blocked") == 2
    assert "workers of executor" in check_of(once, "starved_executor")["note"]
    assert 'workers of executor "tomcat starved' in titles_of(twice)
    assert any(name.startswith("fixed stuck") for name in unmoved_of(twice))


@pytest.mark.parametrize("name", ["8", "21"])
def test_who_did_not_move_and_who_burned(name, folder):
    with run_troubles(name, folder, "Troubles", "calm queue spin", ["-Xint"]) as jvm:
        paths = series(jvm)
    document = why_of(paths)
    assert document == why_of(paths[::-1])
    assert document["series"] == why(save(folder, "".join(path.read_text() for path in paths)))["series"]
    assert document["series"]["dumps"] == 3 and document["series"]["seconds"] >= 3
    assert "querier" in unmoved_of(document) and "Finalizer" not in unmoved_of(document)
    assert name == "8" or "spinner" not in unmoved_of(document)
    burners = {each["name"] for each in document["series"]["burners"]}
    assert burners >= {"spinner", "obedient"} if name == "21" else not document["series"]["has_cpu_times"]
    assert [each["certainty"] for each in document["findings"] if each["kind"] == "lock_queue"] == ["unchanged"]
    assert re.search(r"Over 3 dumps in .*\n - Burned CPU: (.*\n)+ - Did not move", cli.run("why", *paths).stdout)
    assert why_of(paths, "--dump", 1)["series"] is None
    assert "has only 3" in cli.run("stack", "--dump", 4, *paths, status=2).stderr


@pytest.mark.parametrize("name, scene, sign", [("21", "pinBehindUnmounted", "Carrying"),
                                               ("25", "blockInNativeCode", "Faults.block")])
def test_carriers_that_are_all_taken(name, scene, sign, folder):
    with run_troubles(name, folder, "VirtualTroubles", scene) as jvm:
        while jstack(jvm).count(sign) < 2:
            time.sleep(0.05)
        paths = series(jvm, 2)
    threads = cli.run_json("stack", paths[0])["threads"]
    carriers = [each for each in threads if each["name"].startswith("ForkJoinPool-")]
    assert len(carriers) == 2 and all(each["nid"] for each in carriers)
    assert {each["carrying"] for each in carriers} == ({each["id"] for each in threads if each["carrier"]} or {None})
    assert "Both carriers" in check_of(why(paths[0]), "no_carrier")["note"]
    assert "no_carrier" in kinds(why_of(paths))


def test_an_outage_that_is_over_by_the_last_dump_is_named(folder):
    with run_troubles("21", folder, "Troubles", "queue") as jvm:
        broken = jstack(jvm)
        later = re.sub(r"\t- (waiting to lock|parking).*\n", "", series(jvm, 2)[-1].read_text())
    check = check_of(why(save(folder, broken + later)), "lock_queue")
    assert check["result"] == "unsure" and "dump 1 alone shows one" in check["note"]


def test_dumps_of_another_jvm_are_no_series(folder):
    texts = []
    for scenes in ("deadlock", "calm"):
        with run_troubles("21", folder, "Troubles", scenes) as jvm:
            texts.append(jstack(jvm))
    document = cli.run_json("why", save(folder, "".join(texts)), status=3)
    assert kinds(document) == [] and "of another JVM" in document["warnings"][0]


@pytest.mark.parametrize("start", [
    lambda folder: run_scenes("21", folder, "Loans", ["hikari turning", "objects turning", "hikari dedicated"]),
    lambda folder: run_scenes("11", folder, "Workers", ["fixed turning", "fixed consuming", "forkJoin turning"]),
    lambda folder: run_libraries("21", folder, "Servers", ["tomcat", "turning"]),
    lambda folder: outside.run_scenes("21", folder, "QuietPeers", outside.HEALTHY),
], ids=["pools", "executors", "tomcat", "sockets"])
def test_healthy_lookalikes_have_no_finding(start, folder):
    with start(folder) as jvm:
        paths = series(jvm, 2)
    for document in (*map(why, paths), why_of(paths)):
        assert titles_of(document) == ""
