"""Threads that wait for a peer, a pipe, a child or a file lock, and healthy programs that look the same."""

import fcntl
import json
import os
import re
import socket
import time

import pytest

from support import cli
from support.jdks import newer
from support.outside import HEALTHY, descendants, run_scenes
from support.processes import unshared
from support.scarcity import run_under
from support.troubles import check_of, kinds, sleeping_jloupe, why, why_until

THOROUGH = pytest.mark.thorough
VIRTUAL = ["-Dvirtual=true", "-Djdk.virtualThreadScheduler.parallelism=8"]
SINCE_17 = [("21", []), ("25", VIRTUAL), pytest.param("17", [], marks=THOROUGH),
            pytest.param("21", VIRTUAL, marks=THOROUGH), pytest.param("25", [], marks=THOROUGH),
            *newer([]), *newer(VIRTUAL)]
EVERY = [("8", []), pytest.param("11", [], marks=THOROUGH), *SINCE_17]

# The kind of each scene's finding, and what its title and explanation say. PEER is the scene's address and port.
SOCKETS = {
    "urlConnection": ("silent_peer", "7 queued tasks .* 2 more wait for an answer from PEER",
                      "no timeout", "has been silent for", "in this JVM"),
    "longTimeout": ("silent_peer", "an answer from PEER", "a timeout of 10 min", "has not accepted this connection"),
    "timingOut": ("silent_peer", "threads wait for an answer from PEER.*, with a timeout of 4.0 s"),
    "halfBody": ("silent_peer", "the rest of an answer from PEER"),
    "handshake": ("silent_peer", "a handshake with PEER"),
    "deafPeer": ("silent_peer", "PEER.* to read what was sent", "Its send queue holds", "The peer has left .* unread"),
    "fullBacklog": ("silent_peer", "a connection to PEER", "no reply", "which is full"),
    "channel": ("silent_peer", r"an answer from \[::1\]:PORT"),
    "ownSelector": ("silent_peer", "an answer from PEER"),
    "viaReader": ("silent_peer", '"viaReader" waits for an answer from PEER'),
    "database": ("silent_peer", "an answer from PEER", "H2 TCP Server.* has the connection, and is sleeping"),
    "callsItself": ("deadlock", "callsItself-server"),
}
CHILDREN = {
    "chattyChild": ("child_process", r"process \d+ \(seq\), which is blocked writing to its standard output, a full",
                    "No thread reads"),
    "unreadErrors": ("child_process", r"\(yes\) is blocked writing to .* a full pipe", "No thread reads"),
    "crossedPipes": ("child_process", r"room in a full pipe to process \d+ \(tr\), which is blocked writing"),
    "openInput": ("child_process", r"\(sort\), which is waiting for input on its standard input",
                  "has not been closed"),
    "stoppedChild": ("child_process", r"\(sh\), which is stopped by a signal"),
}
OF_THE_TEST = {
    "otherProcess": ("silent_peer", f"The other end is process {os.getpid()} "),
    "fileLock": ("file_lock", rf"a lock on /.*/cache.lock, held by process {os.getpid()} "),
    "consoleLog": ("blocked_file", f"standard output, a full pipe to process {os.getpid()} "),
}
ASYNC = {
    "send": ("silent_peer", "3 threads wait for an answer from PEER", "no timeout"),
    "sendAsync": ("silent_peer", "an answer from PEER", "a timeout of 10 min"),
    "bulkhead": ("silent_peer", "6 threads wait for a permit of a Semaphore, whose holders wait for an answer",
                 "from PEER", "2 such calls are under way"),
    "bulkheadOfTasks": ("silent_peer", "6 threads wait for a permit of a Semaphore.* an answer from PEER"),
    "onExit": CHILDREN["chattyChild"],
    "netty": ("silent_peer", "an answer from PEER"),
    "unixSocket": ("silent_peer", "an answer from agent.sock", "has not accepted"),
    "stalledDownloads": ("silent_peer", "3 queued tasks .* 3 more wait for a client of PEER to read"),
    "tomcat": ("silent_peer", "3 queued tasks .* 3 more wait for an answer from PEER"),
}


def runs_on(name, scene):
    """Debian's H2 needs JDK 11."""
    return name != "8" or "database" not in scene.lower()


def words(finding):
    return f"{finding['title']} {finding['explanation']}"


def misses(document, folder, scenes):
    """The scenes that no finding explains."""
    def is_explained(scene, kind, *patterns):
        port = (folder / scene).read_text() if (folder / scene).exists() else ""
        wanted = [pattern.replace("PEER", r"127\.0\.0\.1:PORT").replace("PORT", rf"{port}\b") for pattern in patterns]
        return any(finding["kind"] == kind and all(re.search(pattern, words(finding)) for pattern in wanted)
                   for finding in document["findings"])

    return [scene for scene, expected in scenes.items() if not is_explained(scene, *expected)]


def explained(target, folder, scenes):
    """The scenes take their time to come about, and a silence takes its time to count."""
    deadline = time.monotonic() + 40
    while missing := misses(document := why(target, "--wait", 500), folder, scenes):
        assert time.monotonic() < deadline, (missing, [(each["kind"], words(each)) for each in document["findings"]])
        time.sleep(1)
    assert len(document["findings"]) == len(scenes), list(map(words, document["findings"]))
    return document


def capture(jvm):
    cli.run("capture", jvm.pid, "-o", jvm.folder / "capture.core")
    return jvm.folder / "capture.core"


@pytest.mark.parametrize("name, flags", EVERY)
def test_each_outage_is_named(name, flags, folder):
    scenes = {scene: row for scene, row in {**SOCKETS, **CHILDREN, **OF_THE_TEST}.items() if runs_on(name, scene)}
    with socket.create_server(("127.0.0.1", 0)) as listener, open(folder / "cache.lock", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        flags = [*flags, f"-Dport={listener.getsockname()[1]}"]
        with run_scenes(name, folder, "Silences", " ".join(scenes), flags) as jvm:
            (folder / "go").touch()
            document = explained(jvm.pid, folder, scenes)
            named = {int(pid) for finding in document["findings"] if finding["kind"] == "child_process"
                     for pid in re.findall(r"process (\d+)", words(finding))}
            assert named == set(descendants(jvm.pid))

            kept = why(capture(jvm))
            lasting = {scene: scenes[scene] for scene in ("urlConnection", "otherProcess", "chattyChild", "deafPeer")}
            assert misses(kept, folder, lasting) == []
            assert "cache.lock" in check_of(kept, "file_lock")["note"]


@pytest.mark.parametrize("name, flags", [("8", []), ("25", VIRTUAL)])
def test_a_core_has_what_the_java_objects_tell(name, flags, folder):
    scenes = {scene: {**SOCKETS, **CHILDREN}[scene] for scene in ("longTimeout", "channel", "chattyChild")}
    with run_scenes(name, folder, "Silences", " ".join(scenes), flags) as jvm:
        explained(jvm.pid, folder, scenes)
        (child,) = descendants(jvm.pid)
        document = why(jvm.core())
    peers, children = check_of(document, "silent_peer"), check_of(document, "child_process")
    assert kinds(document) == [] and peers["result"] == children["result"] == "unsure"
    assert f"127.0.0.1:{(folder / 'longTimeout').read_text()}, with a timeout of 10 min" in peers["note"]
    assert f"[::1]:{(folder / 'channel').read_text()}" in peers["note"]
    assert f"its child process {child}" in children["note"]


@pytest.mark.parametrize("name, flags", SINCE_17)
def test_clients_that_wait_on_a_future_unix_sockets_and_tomcat(name, flags, folder):
    healthy = ["idleClient", "eventStream", "nettyUntilClosed", "slowBulkhead"]
    with run_scenes(name, folder, "AsyncPeers", " ".join([*healthy, *ASYNC]), flags) as jvm:
        explained(jvm.pid, folder, ASYNC)


@pytest.mark.parametrize("name, flags", EVERY)
def test_healthy_lookalikes_have_no_finding(name, flags, folder):
    scenes = " ".join(scene for scene in HEALTHY.split() if runs_on(name, scene))
    with run_scenes(name, folder, "QuietPeers", scenes, flags) as jvm:
        # Until the long poll has been silent for long enough to be a finding, if it were one.
        deadline, note = time.monotonic() + 40, ""
        while "looks the same" not in note:
            document = why(jvm.pid, "--wait", 500)
            assert list(map(words, document["findings"])) == []
            note = check_of(document, "silent_peer")["note"] or ""
            assert time.monotonic() < deadline
        assert kinds(why(jvm.pid, "--wait", 500)) == []
        assert kinds(why(capture(jvm))) == []


def test_a_child_that_pauses_between_reads_is_told_from_one_that_never_reads(folder):
    with run_scenes("21", folder, "QuietPeers", "pausingChild") as jvm:
        assert [kinds(why(jvm.pid, "--wait", 500)) for _ in range(3)] == [[], [], []]
    with run_scenes("21", folder, "Silences", "deafChild") as jvm:
        explained(jvm.pid, folder, {"deafChild": ("blocked_file", r"room in a full pipe to process \d+ \(sh\)")})


def test_a_virtual_thread_that_wakes_during_the_look_keeps_its_objects(folder):
    with run_scenes("25", folder, "QuietPeers", "restlessReaders", VIRTUAL) as jvm:
        assert [kinds(why(jvm.pid, "--wait", 500)) for _ in range(20)] == [[]] * 20
        dumps = [cli.run("stack", "--locals", jvm.pid).stdout for _ in range(60)]
    assert all("BufferedReader" in dump for dump in dumps)
    # A busy host can keep a carrier from the CPU for longer than jloupe waits for its thread.
    assert sum("its place on the stack cannot be found" in dump for dump in dumps) <= 3


def test_a_reader_that_outlives_main_leads_the_answer(folder):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with run_scenes("21", folder, "QuietPeers", "lastReader", [f"-Dport={listener.getsockname()[1]}"]) as jvm:
            document = why_until(jvm.pid, lambda document: check_of(document, "exit")["note"])
    assert kinds(document) == [] and check_of(document, "exit")["result"] == "unsure"
    assert 'main has ended, and "lastReader" keeps the JVM alive' in str(document["summary"])


@THOROUGH
@pytest.mark.parametrize("name", ["8", "25"])
def test_a_pipe_that_an_orphan_keeps_open_and_a_named_pipe(name, folder):
    scenes = {"leftBehind": ("child_process", r"the end of a child's output, which process \d+ \(sleep\) keeps open"),
              "namedPipe": ("blocked_file", "waits for export.fifo to open")}
    with run_scenes(name, folder, "Silences", " ".join(scenes)) as jvm:
        explained(jvm.pid, folder, scenes)


@THOROUGH
def test_a_silence_that_begins_between_two_snapshots_is_followed(folder):
    with run_scenes("21", folder, "Silences", "late") as jvm:
        with sleeping_jloupe("why", "--json", "--wait", 1500, jvm.pid) as process:
            (folder / "go").touch()
            document = json.load(process.stdout)
    assert misses(document, folder, {"late": ("silent_peer", "7 queued tasks .* an answer from PEER")}) == []


def test_a_thousand_connections_to_one_peer_are_one_finding(folder):
    with run_scenes("25", folder, "Silences", "crowd", VIRTUAL) as jvm:
        explained(jvm.pid, folder, {"crowd": ("silent_peer", "1,000 threads wait for an answer from PEER")})


def test_another_network_namespace_and_its_silent_name_server(folder):
    (folder / "resolv.conf").write_text("nameserver 127.0.0.1\noptions timeout:30 attempts:5\n")
    launcher = unshared("--net", "ip link set lo up") + unshared("--mount", "mount --bind resolv.conf /etc/resolv.conf")
    scenes = {"urlConnection": SOCKETS["urlConnection"],
              "lookup": ("silent_peer", "A name lookup hangs", r"orders\.test from name server 127\.0\.0\.1:53")}
    with run_scenes("17", folder, "Silences", " ".join(scenes), launcher=launcher) as jvm:
        assert os.readlink(f"/proc/{jvm.pid}/ns/net") != os.readlink("/proc/self/ns/net")
        explained(jvm.pid, folder, scenes)

        # One who may not enter the namespace has addresses and no times.
        powerless = ("setpriv", "--bounding-set=-sys_admin", "--inh-caps=-sys_admin") if os.geteuid() == 0 else ()
        document = json.loads(run_under(powerless, "why", "--json", jvm.pid).stdout)
        assert misses(document, folder, {"urlConnection": SOCKETS["urlConnection"][:3]}) == []
        assert "has been silent" not in str(document)
