"""Leak suspects, waste and growth, on leaks in real libraries whose sizes and holders are known."""

import pytest

from support import cli
from support.jdks import jdk
from support.jvm import PROGRAMS, SMALL, Jvm
from support.tomcat import JARS
from support.troubles import QUIET, SOURCES, matrix

CACHES = "/usr/share/java/guava.jar:/usr/share/java/caffeine.jar"
# The jars name annotations and libraries that they do not need to run.
LENIENT = ("-proc:none", "-Xlint:-path,-classfile")
ORDERS = "6,000 × Accumulations$Order → byte[]"


def run_accumulations(name, folder, flags=QUIET):
    classes = jdk("17").compile(PROGRAMS / "Accumulations.java", *SOURCES,
                                options=("--release", "8", "-cp", CACHES, *LENIENT))
    return Jvm(jdk(name), folder, [*SMALL, *flags, "-Xmx128m", "-cp", f"{classes}:{CACHES}", "Accumulations"])


def memory(target, *options):
    document = cli.run_json("memory", *options, target)
    cli.check_schema(document)
    return document


def suspects_after(jvm, scene):
    jvm.ask("drop")
    jvm.ask(scene)
    return memory(jvm.pid)["leak_suspects"]


@pytest.mark.parametrize("name", matrix("8", "25"))
def test_each_kind_of_leak_is_one_suspect(name, folder):
    with run_accumulations(name, folder) as jvm:
        assert memory(jvm.pid)["leak_suspects"] == []
        assert "No leak suspect" in cli.run("memory", jvm.pid).stdout
        for scene, summary in [
            ("guava", f"{ORDERS}, held by Accumulations.cache"),
            ("caffeine", f"{ORDERS}, held by Accumulations.cache"),
            ("alias", f"{ORDERS}, held by Accumulations.cache and by Accumulations.sameCache"),
            ("chain", f"{ORDERS}, held by Accumulations.SERVICE.latest"),
            ("listeners", "6,000 × Accumulations$$Lambda → Accumulations$Order → byte[], "
                          "held by Accumulations.SERVICE.listeners"),
            ("twoOwners", f"{ORDERS}, held by Accumulations.SERVICE.byNumber and by Accumulations.AUDIT"),
        ]:
            (suspect,) = suspects_after(jvm, scene)
            assert suspect["summary"] == summary
            assert suspect["bytes"] == pytest.approx(6000 * 2040, rel=0.05)

        for scene in "boundedGuava", "boundedCaffeine":
            assert suspects_after(jvm, scene) == []
            assert memory(jvm.pid)["other_holders"][0]["summary"].endswith("cache, at 100% of its own limit")

        (suspect,) = suspects_after(jvm, "loaders")
        assert (suspect["kind"], suspect["count"]) == ("loaders", 35)  # Five more are garbage.
        assert suspect["bytes"] == pytest.approx(35 * 300_000, rel=0.05)
        assert [(each["name"], each["objects"]) for each in suspect["holders"]] == [
            ("Accumulations.KEPT", 34), ('ThreadLocal Accumulations.CONTEXT of thread "main"', 1)]

        (suspect,) = suspects_after(jvm, "spread")
        assert (suspect["kind"], suspect["count"], len(suspect["holders"]) + suspect["holders_left_out"]) == (
            "spread", 6000, 3)

        jvm.ask("queue")
        jvm.ask("threadLocals")
        queue, *rest = suspects_after(jvm, "local")
        assert queue["summary"] == "6,000 × FutureTask → Accumulations$Task → byte[], held by Accumulations.workers"
        assert queue["holders"][0]["path"] == "static Accumulations.workers → ThreadPoolExecutor.workQueue → FutureTask"
        in_threads, in_local = sorted(each["summary"] for each in rest)
        assert in_threads.startswith(f"{ORDERS}, held by ThreadLocal Accumulations.RECENT of 20 threads")
        assert in_local.startswith(f'{ORDERS}, held by a local in Accumulations.importAll of thread "importer"')

        text = cli.run("retained", "--by", "object", jvm.pid).stdout
        assert "in all, 6000 × java.util.concurrent.FutureTask → Accumulations$Task → byte[]" in text
        assert ', the live thread "http-' in text and "LockSupport.park" not in text


def test_waste_and_growth(folder):
    with run_accumulations("17", folder) as jvm:
        jvm.ask("map")
        cli.run("capture", jvm.pid, "-o", folder / "before")
        jvm.ask("map")
        jvm.ask("waste")
        cli.run("capture", jvm.pid, "-o", folder / "after")
    document = memory(folder / "after", "--diff", folder / "before")
    growth = {each["name"]: each for each in document["growth_by_holder"] if each["bytes_change"] > 1 << 20}
    assert {name: each["members_change"] for name, each in growth.items()} == {
        "Accumulations.SERVICE.byNumber": 6000, "Accumulations.KEPT": 20_000}
    assert growth["Accumulations.SERVICE.byNumber"]["bytes_change"] == pytest.approx(6000 * 2088, rel=0.01)
    assert memory(folder / "before", "--diff", folder / "before")["growth_by_holder"] == []

    wasted = {(kind["kind"], holder["name"]): (holder["objects"], holder["bytes"])
              for kind in memory(folder / "after")["waste"] for holder in kind["holders"]}
    assert wasted["duplicate_strings", "Accumulations$Customer.country"] == (19_999, 19_999 * (24 + 32))
    assert wasted["duplicate_arrays", "Accumulations$Customer.flags"] == (19_999, 19_999 * 32)
    assert wasted["duplicate_arrays", "Accumulations$Order.lines"] == (11_999, 11_999 * 2016)
    assert wasted["empty_collections", "Accumulations$Customer.notes"] == (20_000, 20_000 * 24)
    assert wasted["oversized_collections", "Accumulations$Customer.tags"] == (20_000, 20_000 * 109 * 4)

    page = folder / "page.html"
    for values in (), ("--values",):
        cli.run("report", *values, folder / "after", "-o", page, "--force")
        assert "held by Accumulations.SERVICE.byNumber" in page.read_text()
        for shown in (cli.run("memory", *values, folder / "after").stdout, str(memory(folder / "after", *values)),
                      page.read_text()):
            assert ("Ruritania" in shown) == bool(values)


def test_tomcat_with_sessions_and_redeployments(folder):
    classes = jdk("17").compile(PROGRAMS / "Redeployed.java", *SOURCES, options=("-cp", JARS, *LENIENT))
    with Jvm(jdk("17"), folder, [*SMALL, *QUIET, "-Xmx128m", "-cp", f"{classes}:{JARS}", "Redeployed"]) as jvm:
        assert memory(jvm.pid)["leak_suspects"] == []  # Five running copies of an application are no leak.
        jvm.ask("redeploy")
        jvm.ask("sessions")
        core = folder / "core"
        cli.run("capture", jvm.pid, "-o", core)
    sessions, loaders = memory(core)["leak_suspects"]
    assert sessions["contents"].startswith("3,400 × StandardSession → Redeployed$Cart")
    assert sessions["holders"][0]["name"] == "org.apache.catalina.session.StandardManager.sessions"
    assert loaders["contents"] == "3 × ParallelWebappClassLoader (stopped), each with its own Redeployed$Application"
    assert [(each["name"], each["objects"]) for each in loaders["holders"]] == [
        ('ThreadLocal Redeployed$Application.CURRENT of thread "main"', 2), ("java.util.logging.Logger.global", 1)]

    assert "3400 × org.apache.catalina.session.StandardSession → Redeployed$Cart" in cli.run("retained", core).stdout
    paths = cli.run_json("path", core, "Redeployed$Application")["paths"]
    assert [(each["root"]["kind"], each["instances"]) for each in paths] == [("thread", 2), ("static", 5)]

    listed = cli.run_json("classes", "--loaders", core)
    cli.check_schema(listed)
    copies = [each for each in listed["loaders"] if each["example"] == "Redeployed$Application"]
    assert sorted(each["application"] for each in copies if each["state"] == "running") == [
        f"/shop{number}" for number in range(5)]
    assert sum(each["state"] == "stopped" for each in copies) >= 3
    assert [each["twin"] for each in copies] == [None] + [copies[0]["id"]] * (len(copies) - 1)
