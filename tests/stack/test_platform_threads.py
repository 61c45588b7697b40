"""Resting platform threads, held against the JVM's own jstack, live and from cores."""

import re

import pytest

from support import cli
from support.dumps import named, parse_deadlocks, parse_threads
from support.jdks import IN_BETWEEN, MAIN, jdk, newer, newest
from support.jvm import run_program

ZOO_FLAGS = [
    "-Xbatch",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=dontinline,Zoo::rest",
    "-XX:CompileCommand=dontinline,Zoo::*Root",
]

CONFIGURATIONS = [(name, "") for name in IN_BETWEEN] + [
    ("8", "-XX:+UseSerialGC -XX:-UseCompressedOops"),
    ("8", "-XX:+UseConcMarkSweepGC -XX:BiasedLockingStartupDelay=0"),
    ("8", "-XX:+UseG1GC -XX:TieredStopAtLevel=1"),
    ("11", "-XX:+UseZGC"),
    pytest.param("11", "-XX:+UseSerialGC", marks=pytest.mark.thorough),
    ("11", "-XX:+UseConcMarkSweepGC -XX:-CompactStrings"),
    ("11", "-XX:+UseParallelGC -XX:ObjectAlignmentInBytes=32"),
    ("17", "-XX:+UseZGC"),
    ("17", "-XX:+UseShenandoahGC"),
    ("17", "-XX:+UseSerialGC -XX:+UseBiasedLocking -XX:-UseCompressedClassPointers"),
    ("17", "-XX:+UseEpsilonGC -Xmx512m -Xint"),
    ("21", "-XX:+UseZGC"),
    ("21", "-XX:+UseZGC -XX:+ZGenerational"),
    ("21", "-XX:+UseParallelGC -XX:LockingMode=2 -XX:HeapBaseMinAddress=64g"),
    ("25", "-XX:+UseZGC"),
    ("25", "-XX:+UseShenandoahGC -XX:ShenandoahGCMode=generational -XX:+UseCompactObjectHeaders"),
    ("25", "-XX:+UseSerialGC -XX:LockingMode=1 -XX:-UseCompressedOops"),
    ("25", "-XX:+UseParallelGC -XX:LockingMode=0 -XX:TieredStopAtLevel=1"),
    ("25", "-XX:+UseG1GC -XX:+UseCompactObjectHeaders -XX:+PreserveFramePointer"),
]

# These come and go, or wake by themselves.
RESTLESS = re.compile(
    r"Attach Listener|C\d CompilerThread|Common-Cleaner|Sweeper thread|Monitor Deflation|Service Thread"
)


def comparable(thread, release, is_ours):
    """Leaves out the few lines where jloupe knows more than jstack."""
    lines = thread.lines
    if is_ours and thread.name in ("jni holder", "jni contender"):
        lines = [line for line in lines if not line.startswith("- ")]
    if release == 8:
        lines = [re.sub(r"(\$Lambda\$\d+)/\d+", r"\1", line) for line in lines]
    if release <= 11:
        lines = [line for line in lines if not line.startswith("- waiting on the Class initialization monitor")]
        # These say "re-lock" for the frame that entered the monitor, whatever the thread's state, or never say it.
        lines = [
            line.replace("waiting to re-lock in wait()", "waiting on" if index == 1 else "locked")
            for index, line in enumerate(lines)
        ]
    name = (
        thread.name if is_ours else thread.name.replace("\033", r"\u001b").replace("\n", r"\n").replace("\0", r"\u0000")
    )
    # jstack garbles NUL, and some characters outside ASCII.
    name, *lines = (re.sub(r"\\u0000|[^ -~]+", "?", text) for text in (name, *lines))
    return (
        name,
        thread.daemon,
        thread.priority,
        thread.tid,
        thread.nid,
        thread.activity,
        thread.sp,
        thread.state,
        *lines,
    )


def assert_same_as_jstack(ours, theirs, release):
    our_threads, their_threads = (
        {id: thread for id, thread in parse_threads(text).items() if not RESTLESS.match(thread.name)}
        for text in (ours, theirs)
    )
    assert len(their_threads) >= 30
    assert list(our_threads) == list(their_threads)
    for id, thread in their_threads.items():
        for our_part, their_part in zip(
            comparable(our_threads[id], release, True), comparable(thread, release, False), strict=True
        ):
            assert our_part == their_part, thread.name
    assert '"naïve 線程 😀"' in ours and ours.count("Zoo.größe(") == 301
    assert len(parse_deadlocks(theirs)) == 2
    assert parse_deadlocks(ours) == parse_deadlocks(theirs)
    assert ours.endswith("\nFound 2 deadlocks.\n\n")


def owner_of(threads, name):
    lock = named(threads, name)["locks"][0]
    return lock["kind"], next(thread["name"] for thread in threads if thread["id"] == lock["owner"])


def assert_owners(threads):
    assert owner_of(threads, "relocker") == ("reentering", "notifier")
    assert owner_of(threads, "class contender") == ("entering", "class holder")
    assert owner_of(threads, "compiled contender") == ("entering", "compiled")
    assert owner_of(threads, "jni contender") == ("entering", "jni holder")
    assert owner_of(threads, "mixed monitor holder") == ("parking", "mixed lock holder")
    assert [lock["kind"] for lock in named(threads, "jni holder")["locks"]] == ["held"]
    assert [lock["kind"] for lock in named(threads, "waiter")["locks"]] == ["waiting", "released_by_wait"]
    assert named(threads, "mixed lock holder")["locks"][-1]["kind"] == "owned_synchronizer"


def between_collections(jvm, observe):
    """A concurrent collector may start by itself, and then the addresses differ."""
    while True:
        before = cli.run_json("info", jvm.pid)["heap"]["collections"]
        observed = observe()
        if cli.run_json("info", jvm.pid)["heap"]["collections"] == before:
            return observed
        jvm.ask("gc")


def mode_of(thread, method):
    return next(frame["mode"] for frame in thread["frames"] if frame["method"] == method)


@pytest.mark.parametrize("name", MAIN + newer(usual="27"))
def test_live_and_from_both_kinds_of_core(name, folder):
    with run_program(jdk(name), folder, "Zoo", ZOO_FLAGS) as jvm:
        theirs = jvm.tool("jstack", str(jvm.pid))
        assert_same_as_jstack(cli.run("stack", jvm.pid).stdout, theirs, jvm.jdk.release)

        document = cli.run_json("stack", jvm.pid)
        cli.check_schema(document)
        threads = document["threads"]
        assert_owners(threads)
        assert owner_of(threads, "behind initializer") == ("class_initialization", "initializer")
        assert named(threads, "escape\033[2J\nline\0")["state"] == "WAITING"
        assert [mode_of(named(threads, "compiled"), method) for method in ("leaf", "middle", "compiledRoot")] == [
            "inlined",
            "inlined",
            "compiled",
        ]
        assert mode_of(named(threads, "deoptimized"), "deoptimizedRoot") == "compiled"
        assert mode_of(named(threads, "jni synchronized"), "callBackSynchronized") == "compiled"
        assert mode_of(named(threads, "class holder"), "holdClass") == "interpreted"
        assert named(threads, "eliminated")["locks"][0]["kind"] == "eliminated"

        # The newer JDKs bring a glibc that puts guard pages inside mappings, and gcore can then lose a stack.
        for take_core in (jvm.gcore, jvm.core) if name in MAIN else (jvm.core,):
            core = take_core()
            assert_same_as_jstack(cli.run("stack", core).stdout, theirs, jvm.jdk.release)
            core.unlink()


@pytest.mark.parametrize(
    "name, flags",
    CONFIGURATIONS
    + newer("-XX:+UseZGC") + newer("-XX:+UseShenandoahGC -XX:-UseCompactObjectHeaders") + newest("--enable-preview"))
def test_releases_collectors_and_locking_modes(name, flags, folder):
    with run_program(jdk(name), folder, "Zoo", ZOO_FLAGS + flags.split()) as jvm:
        # Objects move, and concurrent collectors leave stale references behind. jstack repairs those, so it goes last.
        jvm.ask("churn")
        jvm.ask("gc")
        assert_owners(cli.run_json("stack", jvm.pid)["threads"])
        ours, theirs = between_collections(
            jvm, lambda: (cli.run("stack", jvm.pid).stdout, jvm.tool("jstack", str(jvm.pid)))
        )
        assert_same_as_jstack(ours, theirs, jvm.jdk.release)


@pytest.mark.parametrize("name", MAIN + newer())
def test_mixed_shows_native_frames_and_the_vms_threads(name, folder):
    with run_program(jdk(name), folder, "Zoo", ZOO_FLAGS) as jvm:
        live = cli.run_json("stack", "--mixed", jvm.pid)
        cli.check_schema(live)
        java_only = named(cli.run_json("stack", jvm.pid)["threads"], "jni")["frames"]
        for document in (live, cli.run_json("stack", "--mixed", jvm.core())):
            frames = named(document["threads"], "jni")["frames"]
            assert [frame for frame in frames if frame["kind"] == "java"] == java_only
            trail = " ".join(frame.get("method") or frame["symbol"] or "?" for frame in frames)
            through_jni = r"call_stub JavaCalls::call_helper\(.*? call_run Java_Natives_callBack callBack "
            assert re.search(
                rf"Parker::park\(bool, long\).* park .*{through_jni}.*{through_jni}.* run call_stub ", trail
            ), trail
            assert frames[-1]["library"] == "libc.so.6"
            vm_thread = named(document["threads"], "VM Thread")
            assert vm_thread["kind"] == "native"
            assert "VMThread::run()" in [frame["symbol"] for frame in vm_thread["frames"]]


@pytest.mark.parametrize("name", ["8", "25"])
def test_a_deadlock_through_a_signalled_condition(name, folder):
    with run_program(jdk(name), folder, "Signalled", []) as jvm:
        document = cli.run_json("stack", jvm.pid)
    assert [{member["name"] for member in cycle} for cycle in document["deadlocks"]] == [{"signalled", "signaller"}]
    assert [lock["owner"] for lock in named(document["threads"], "not signalled")["locks"]] == [None]


@pytest.mark.parametrize("name, flags", [("21", ["-XX:+ZGenerational"]), ("25", [])] + newer([]))
def test_locks_stay_right_while_zgc_leaves_old_addresses_in_frames(name, flags, folder):
    with run_program(jdk(name), folder, "Zoo", [*ZOO_FLAGS, "-XX:+UseZGC", *flags]) as jvm:
        for step in ["churn", "gc"] * 6:
            jvm.ask(step)
            threads = cli.run_json("stack", jvm.pid)["threads"]
            assert_owners(threads)
            for holder, waiter in (("notifier", "relocker"), ("class holder", "class contender")):
                (held,) = named(threads, holder)["locks"]
                assert held["object"] == named(threads, waiter)["locks"][0]["object"]
