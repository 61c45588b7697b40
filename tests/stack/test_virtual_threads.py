"""Virtual threads and upcalls, held against `jcmd Thread.dump_to_file`."""

import json
import re

import pytest

from support import cli
from support.dumps import named, parse_deadlocks, parse_threads
from support.jdks import jdk, newer, newest
from support.jvm import run_program

FLAGS = [
    "-Xbatch",
    "-XX:+ShowHiddenFrames",
    "-XX:MaxJavaStackTraceDepth=5000",
    "-Djdk.virtualThreadScheduler.parallelism=16",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=dontinline,VirtualZoo::rest",
    "-XX:CompileCommand=dontinline,VirtualZoo::descend",
]

CONFIGURATIONS = [(name, "") for name in ("21", "25", "21.0.0", "22", "23", "24")] + [
    ("21", "-XX:+UseSerialGC -XX:-UseCompressedOops -XX:LockingMode=2"),
    ("21", "-XX:+UseZGC"),
    ("21", "-XX:+UseZGC -XX:+ZGenerational"),
    ("21", "-XX:+UseShenandoahGC -XX:TieredStopAtLevel=1"),
    ("25", "-XX:+UseZGC"),
    ("25", "-XX:+UseParallelGC -XX:+UseCompactObjectHeaders -XX:-TieredCompilation -XX:CompileThreshold=2000"),
    ("25", "-XX:+UseShenandoahGC -XX:TieredStopAtLevel=1"),
    ("25", "-XX:+UseG1GC -XX:LockingMode=1 -Xint"),
]


def java_text(frame):
    place = "Native Method" if frame["native"] else frame["file"] or "Unknown Source"
    return (
        f"{frame['class']}.{frame['method']}({place}{':%d' % frame['line'] if frame['file'] and frame['line'] else ''})"
    )


def read_thread_dump(file):
    containers = json.loads(file.read_text())["threadDump"]["threadContainers"]
    return {int(thread["tid"]): thread for container in containers for thread in container["threads"]}


def jcmd_threads(jvm):
    jvm.jcmd("Thread.dump_to_file", "-format=json", "threads.json")
    return read_thread_dump(jvm.folder / "threads.json")


def comparable(frames):
    """jcmd puts the module first, and depending on the release starts or ends one frame further."""
    return [
        re.sub(r"^[\w.]+/(?!0x)", "", frame)
        for frame in frames
        if not re.search("Continuation.(yield0|enterSpecial)", frame)
    ]


def assert_same_as_jcmd(threads, theirs):
    virtual = {thread["id"]: thread for thread in threads if thread["kind"] == "virtual"}
    their_virtual = {
        id for id, thread in theirs.items() if thread.get("virtual") or "VirtualThread.run(" in str(thread["stack"])
    }
    assert set(virtual) == their_virtual
    for id, thread in virtual.items():
        assert thread["name"] == theirs[id]["name"]
        assert thread["state"] == theirs[id].get("state", thread["state"]), thread["name"]
        assert comparable(map(java_text, thread["frames"])) == comparable(theirs[id]["stack"]), thread["name"]
    return virtual


def assert_locks(document):
    threads = document["threads"]
    names = {thread["id"]: thread["name"] for thread in threads}
    assert {frozenset(member["name"] for member in cycle) for cycle in document["deadlocks"]} == {
        frozenset({"monitor left", "monitor right"}),
        frozenset({"lock left", "lock right"}),
        frozenset({"mixed virtual", "mixed platform"}),
    }
    (entering,) = named(threads, "contender")["locks"]
    (held,) = named(threads, "holder")["locks"]
    assert (entering["kind"], names[entering["owner"]], held["kind"]) == ("entering", "holder", "held")
    assert (entering["object"], entering["class"]) == (held["object"], "VirtualZoo$Gate")
    assert named(threads, "holder")["frames"][held["frame"]]["method"] == "hold"
    for name, state in (("waiter", "WAITING"), ("timed waiter", "TIMED_WAITING")):
        waiting, released = named(threads, name)["locks"]
        assert (waiting["kind"], released["kind"], waiting["object"]) == (
            "waiting",
            "released_by_wait",
            released["object"],
        )
        assert named(threads, name)["state"] == state


@pytest.mark.parametrize(
    "name, flags",
    CONFIGURATIONS
    + newer("-XX:+UseG1GC", usual="27") + newer("-XX:+UseZGC") + newest("--enable-preview"))
def test_every_virtual_thread_with_its_frames_and_locks(name, flags, folder):
    with run_program(jdk(name), folder, "VirtualZoo", FLAGS + flags.split()) as jvm:
        documents = [cli.run_json("stack", jvm.pid)]
        jvm.ask("churn")
        jvm.ask("gc")
        documents.append(cli.run_json("stack", jvm.pid))
        theirs = jcmd_threads(jvm)
        if name in ("21", "25") and flags in ("", "-XX:+UseZGC"):
            documents.append(cli.run_json("stack", jvm.core()))
    for document in documents:
        threads = document["threads"]
        assert len(assert_same_as_jcmd(threads, theirs)) >= 318
        assert_locks(document)
        assert named(threads, "interpreted")["carrier"] is None
        for mounted in (named(threads, "mounted"), named(threads, "partly thawed")):
            (carrier,) = [thread for thread in threads if thread["id"] == mounted["carrier"]]
            assert (carrier["carrying"], carrier["nid"]) == (mounted["id"], mounted["nid"])
            assert [frame["method"] for frame in carrier["frames"][:2]] == ["run", "runContinuation"]
        if "-Xint" not in flags:
            assert {frame["mode"] for frame in named(threads, "compiled")["frames"]} >= {"compiled", "inlined"}


def test_text_is_in_jstacks_format(folder):
    with run_program(jdk("25"), folder, "VirtualZoo", FLAGS) as jvm:
        text = cli.run("stack", jvm.pid).stdout
        their_text = jvm.tool("jstack", str(jvm.pid))
        only_mounted = cli.run_json("stack", "--no-unmounted", jvm.pid)["threads"]
    ours = parse_threads(text)
    mounted = named(ours.values(), "partly thawed")
    (carrier,) = [thread for thread in ours.values() if thread.notes == [f"Carrying virtual thread #{mounted.id}"]]
    assert mounted.notes == [f'Virtual thread, mounted on "{carrier.name}" #{carrier.id}']
    assert carrier.frames + mounted.frames == parse_threads(their_text)[carrier.id].frames
    assert named(ours.values(), "sleeper").notes == ["Virtual thread, unmounted"]
    assert named(ours.values(), "sleeper").state == "TIMED_WAITING (parking)"
    assert len(parse_deadlocks(text)) == 3
    assert {thread["name"] for thread in only_mounted if thread["kind"] == "virtual"} == {"mounted", "partly thawed"}


@pytest.mark.parametrize("name, flags", [("21", ""), ("25", ""), ("25", "-XX:+UseZGC")] + newer(""))
def test_untracked_threads_are_found_in_the_heap(name, flags, folder):
    with run_program(jdk(name), folder, "VirtualZoo", [*FLAGS, *flags.split(), "-Djdk.trackAllThreads=false"]) as jvm:
        documents = [cli.run_json("stack", jvm.pid), cli.run_json("stack", jvm.core())]
    for document in documents:
        assert_locks(document)
        assert sum(thread["name"] == "" and thread["state"] == "WAITING" for thread in document["threads"]) >= 300
        assert named(document["threads"], "in inner scope")["frames"][-1]["method"] == "enter"


@pytest.mark.parametrize("name", ["21", "25", "21.0.0", "22", "23", "24"] + newer())
def test_nested_upcalls(name, folder):
    with run_program(jdk(name), folder, "Upcalls", []) as jvm:
        ours = parse_threads(cli.run("stack", jvm.pid).stdout).values()
        theirs = parse_threads(jvm.tool("jstack", str(jvm.pid))).values()
        documents = [cli.run_json("stack", "--mixed", target()) for target in (lambda: jvm.pid, jvm.core)]
    assert named(ours, "sorter").lines == named(theirs, "sorter").lines
    for document in documents:
        for thread in ("sorter", "virtual sorter"):
            frames = named(document["threads"], thread)["frames"]
            trail = " ".join(frame.get("method") or frame["symbol"] or "?" for frame in frames)
            crossing = r" .*?upcall_stub (\S+ )*?qsort\w* nep_invoker_blob .*?sortWith "
            assert re.search(f"innerCompare{crossing}outerCompare{crossing}lambda", trail), trail
