"""Real JVMs on the other CPUs, held against their own thread dumps and histograms. `make test-cross` runs this.

Each JVM is read in three ways: by this machine's jloupe from the kernel's core, by the cross-compiled one while it
runs, and by this machine's from that one's capture. JLOUPE_KEEP_CORES=1 keeps what the guests wrote for the next run.
"""

import functools
import json
import os
import re
import shutil

import pytest

from cross.guest import CPUS, Guest, cross_compile
from cross.guest_jvm import GuestJvm
from heap.test_histo import size_of, without_fillers
from stack import test_platform_threads as platform
from stack import test_running_threads as running
from stack import test_virtual_threads as virtual
from support import cli
from support.dumps import named, parse_threads
from support.heaps import parse_histogram

pytestmark = pytest.mark.timeout(3600)
KEEPS_CORES = os.environ.get("JLOUPE_KEEP_CORES") == "1"
ZOOS = {17: "-XX:+UseG1GC", 21: "-XX:+UseParallelGC", 25: "-XX:+UseSerialGC -XX:+UseCompactObjectHeaders"}
MENAGERIES = {21: "-XX:+UseG1GC", 25: "-XX:+UseZGC"}


class Lab:
    """Boots its guest when something is first recorded."""

    def __init__(self, cpu):
        self.cpu, self.guest = cpu, None
        self.folder = cpu.build.with_suffix(".runs")
        if not KEEPS_CORES:
            shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True, exist_ok=True)

    def booted(self):
        if not self.guest or self.guest.process.poll() is not None:
            cross_compile(self.cpu)
            self.guest = Guest(self.cpu, self.folder)
        return self.guest

    def recorded(self, record, release):
        folder = self.folder / f"{record.__name__}-{release}"
        if not (folder / "done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            record(functools.partial(GuestJvm, self.booted(), folder, release), folder, release)
            (folder / "done").touch()
        return folder

    def run(self, *arguments):
        result = cli.run(*arguments, "--sysroot", self.cpu.root)
        assert [line for line in result.stderr.splitlines() if "cover reachable objects" not in line] == []  # ZGC's
        return result.stdout

    def threads(self, *arguments):
        return json.loads(self.run("stack", "--json", *arguments))["threads"]


@pytest.fixture(scope="module")
def lab(request):
    lab = Lab(request.param)
    failures = request.session.testsfailed
    yield lab
    if lab.guest:
        lab.guest.close()
    if not KEEPS_CORES and request.session.testsfailed == failures:
        shutil.rmtree(lab.folder)


def each_jvm(releases, cpus=CPUS):
    pairs = [(cpu, release) for cpu in cpus for release in cpu.releases if release in releases]
    rows = [pytest.param(cpu, release, id=f"{cpu.debian}-{release}") for cpu, release in pairs]
    return pytest.mark.parametrize("lab, release", rows, indirect=["lab"], scope="module")


def their_histogram(folder):
    return without_fillers(parse_histogram((folder / "histogram.txt").read_text()))


def record_steady_histogram(jvm, folder):
    seen = [[]]
    for _ in range(10):
        jvm.jcmd("GC.class_histogram", "histogram.txt")
        seen.append(their_histogram(folder))
        if seen[-1] == seen[-2]:
            return
    pytest.fail(f"the JVM's histogram does not settle: {set(seen[-1]) ^ set(seen[-2])}")


def zoo(start, folder, release):
    with start([*platform.ZOO_FLAGS, *ZOOS[release].split()], "Zoo") as jvm:
        record_steady_histogram(jvm, folder)
        jvm.jcmd("Thread.print", "jstack.txt")
        jvm.jloupe("stack", "live.txt")
        jvm.jloupe("capture -o capture.core", "capture.txt")
        jvm.dump_core("SEGV")


def menagerie(start, folder, release):
    with start([*virtual.FLAGS, *MENAGERIES[release].split()], "Menagerie") as jvm:
        jvm.ask("gc")
        jvm.jloupe("stack --json", "live.json")
        jvm.jcmd("Thread.dump_to_file -format=json /tmp/threads.json", "jcmd.txt")
        jvm.guest.run("mv /tmp/threads.json .")  # The JVM writes in small pieces, which is slow on the shared folder.
        jvm.jcmd("Thread.print", "jstack.txt")
        jvm.ask("gc")
        record_steady_histogram(jvm, folder)
        jvm.dump_core("ABRT")


def trail(thread):
    return " ".join(frame.get("method") or frame["symbol"] or frame["library"] or "?" for frame in thread["frames"])


@each_jvm(ZOOS)
def test_platform_threads(lab, release):
    folder = lab.recorded(zoo, release)
    theirs = (folder / "jstack.txt").read_bytes().decode(errors="replace")
    assert (folder / "warnings.txt").read_text() == ""
    platform.assert_same_as_jstack((folder / "live.txt").read_text(), theirs, release)
    for core in (folder / "core", folder / "capture.core"):
        platform.assert_same_as_jstack(lab.run("stack", core), theirs, release)
        threads = lab.threads(core)
        platform.assert_owners(threads)
        assert platform.mode_of(named(threads, "compiled"), "leaf") == "inlined"
        assert platform.mode_of(named(threads, "deoptimized"), "deoptimizedRoot") == "compiled"


@each_jvm(ZOOS)
def test_native_frames(lab, release):
    folder = lab.recorded(zoo, release)
    for core in (folder / "capture.core", folder / "core"):
        threads = lab.threads("--mixed", core)
        through_jni = r"call_stub .*? call_run Java_Natives_callBack callBack "
        assert re.search(rf" park .*{through_jni}.*{through_jni}.* run call_stub ", trail(named(threads, "jni")))
        assert named(threads, "VM Thread")["kind"] == "native"
        assert [each["name"] for each in threads if "cannot be unwound" in trail(each)] == []
    assert [each for each in threads if re.search("abort .*JVM_handle_linux_signal .*JLI_Launch", trail(each))]


@each_jvm(ZOOS)
def test_why_finds_the_signal_and_where_it_arrived(lab, release):
    said = lab.run("why", lab.recorded(zoo, release) / "core")
    assert re.match(r"1. The JVM was killed by a SIGSEGV that was sent to it\n +Process 1 sent", said), said
    assert "JLI_Launch" in said and "abort" not in said


@each_jvm(ZOOS)
def test_locals(lab, release):
    text = lab.run("stack", "--locals", lab.recorded(zoo, release) / "core")
    # The younger frames of this recursion are compiled, and no longer hold it.
    assert re.findall(r"depth = (\d+)", text)[-200:] == [str(depth) for depth in range(101, 301)]
    threads = parse_threads(text).values()
    (held,) = re.findall(r"waiting to lock <0x0*(\w+)>", str(named(threads, "compiled contender").lines))
    assert f"held = Zoo$Gate@0x{held}" in named(threads, "compiled").notes
    (shape,) = re.findall(r"locked <0x0*(\w+)>", str(named(threads, "deoptimized").lines))
    assert f"shape = Zoo$Shape@0x{shape}" in named(threads, "deoptimized").notes


@each_jvm(MENAGERIES)
def test_virtual_threads(lab, release):
    folder = lab.recorded(menagerie, release)
    theirs = virtual.read_thread_dump(folder / "threads.json")
    for text in (lab.run("stack", "--json", folder / "core"), (folder / "live.json").read_text()):
        document = json.loads(text)
        assert document["complete"]
        threads = document["threads"]
        assert len(virtual.assert_same_as_jcmd(threads, theirs)) >= 318
        virtual.assert_locks(document)
        assert named(threads, "partly thawed")["carrier"] and not named(threads, "refrozen")["carrier"]
        assert {frame["mode"] for frame in named(threads, "compiled")["frames"]} >= {"compiled", "inlined"}


@each_jvm(MENAGERIES)
def test_upcalls(lab, release):
    folder = lab.recorded(menagerie, release)
    ours, theirs = (
        named(parse_threads(text).values(), "sorter")
        for text in (lab.run("stack", folder / "core"), (folder / "jstack.txt").read_text())
    )
    assert ours.lines == theirs.lines
    threads = lab.threads("--mixed", folder / "core")
    crossing = r" .*?upcall_stub (\S+ )*?qsort\w* nep_invoker_blob .*?sortWith "
    for name in ("sorter", "virtual sorter"):
        assert re.search(f"innerCompare{crossing}outerCompare{crossing}lambda", trail(named(threads, name)))


def assert_same_heap(lab, folder, is_traced=False):
    theirs = their_histogram(folder)
    ours, live = (without_fillers(parse_histogram(lab.run("histo", *way, folder / "core"))) for way in ([], ["--live"]))
    assert len(theirs) > 200
    if is_traced:  # ZGC's objects are found from the roots, some of which are conservative.
        counts = {name: count for name, count, _ in ours}
        assert [row for row in theirs if counts.get(row[0], 0) < row[1]] == []
        assert size_of(ours) - size_of(theirs) < 5000
        return
    assert ours == theirs
    # Most of the programs' objects are held by frames alone.
    assert [row for row in live if "Zoo" in row[0]] == [row for row in theirs if "Zoo" in row[0]] != []
    assert 0 <= size_of(theirs) - size_of(live) < 20_000


@each_jvm(ZOOS)
def test_histogram(lab, release):
    assert_same_heap(lab, lab.recorded(zoo, release))


@each_jvm(MENAGERIES)
def test_histogram_with_stack_chunks(lab, release):
    assert_same_heap(lab, lab.recorded(menagerie, release), "ZGC" in MENAGERIES[release])


def debugged(start, folder, release):
    agent = "-agentpath:/tests/libjloupe-agent.so=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:5005"
    script = "break Busy.manyArguments if a == 9\ncontinue\nprint h + a\nfinish\nbacktrace\n"
    (folder / "script.txt").write_text(script)
    with start([agent, "-Xint"], "Busy", "1", "0", "0") as jvm:
        jvm.guest.run("/tests/jloupe debug --attach 127.0.0.1:5005 <script.txt >said.txt 2>warnings.txt")


@pytest.mark.parametrize("lab", CPUS, ids=lambda cpu: cpu.debian, indirect=True, scope="module")
def test_the_debugger_and_the_agent(lab):
    said = (lab.recorded(debugged, lab.cpu.releases[-1]) / "said.txt").read_text()
    expected = r"Breakpoint 1 in .*Busy.manyArguments.*\b16\n.*#0  Busy.work.*#1  Busy.round"
    assert re.search(expected, said, re.DOTALL), said


STEPPED = {17: "interpreted", 21: "c1", 25: "alternating"}


def busy(start, folder, release):
    flags = ["-Xbatch", "-XX:+UseG1GC", "-XX:CompileCommand=quiet", *running.MODES[STEPPED[release]].split()]
    with start(flags, "Busy", "1", "0", "2" if STEPPED[release] == "interpreted" else "100") as jvm:
        jvm.jloupe("stack --json", "live.json")
        nid = named(json.loads((folder / "live.json").read_text())["threads"], "busy-0")["nid"]
        can_step = jvm.guest.cpu.debian != "riscv64"
        jvm.guest.interrupt_anywhere("off" if can_step else "on")
        jvm.guest.run(f"/tests/stepper {jvm.pid} {nid} {5000 if can_step else 1000} >steps.txt")
        jvm.guest.interrupt_anywhere("off")


# On PPC64 these steps cover only a part of the program, and its guest hangs with the coarse clock that more would need.
@each_jvm(STEPPED, [cpu for cpu in CPUS if cpu.debian != "ppc64el"])
def test_the_stack_is_right_at_every_instruction(lab, release):
    steps = (lab.recorded(busy, release) / "steps.txt").read_text()
    if lab.cpu.debian == "riscv64":  # Samples reach rare paths, where a stack may say that it is incomplete.
        steps = re.sub(r".*\tincomplete.*", "", steps, count=10)
    running.assert_steps(steps, STEPPED[release])
