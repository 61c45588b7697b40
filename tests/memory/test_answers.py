"""The first lines, where the holder of memory is hard to tell or there is none."""

import re
from contextlib import contextmanager

import pytest

from support import cli
from support.cgroups import Cgroup
from support.jdks import BUILD, jdk, newer
from support.jvm import PROGRAMS, Jvm
from support.memory import MANY_ARENAS, MIB, NETTY, Memory

# No collection comes unasked.
ROOMY = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xms128m", "-Xmx128m", "-Xmn80m"]


@contextmanager
def leftovers(name, folder, *commands, flags=(), launcher=MANY_ARENAS):
    classes = jdk("8").compile(PROGRAMS / "Leftovers.java", options=("-cp", NETTY, "-Xlint:-path"))
    arguments = [*ROOMY, *flags, f"-Djava.library.path={BUILD / 'test-libraries'}", "-cp", f"{classes}:{NETTY}"]
    with Jvm(jdk(name), folder, [*arguments, "Leftovers"], launcher) as jvm:
        for command in commands:
            assert jvm.ask(command) == "done"
        yield jvm


def answer_of(*arguments):
    return "\n".join(Memory(*arguments).answer)


@pytest.mark.parametrize("name", ["8", *newer(usual="28")])
def test_what_a_native_library_has_allocated(name, folder):
    with leftovers(name, folder, "handles") as jvm:
        memory = Memory(jvm.pid)
    cli.check_schema(memory.document)
    assert memory.held("handles", "Leftovers.KEPT") == pytest.approx((1000, 1000 * 40_000), rel=0.001)
    assert (memory.held("handles", "Leftovers.FRAMES")[0], memory.owners["handles"]["garbage"]["objects"]) == (70, 30)
    assert memory.owners["handles"]["note"] == "most in the field Leftovers$Image.pixels"
    assert "85.8 MiB of it in 3,000 blocks of 29.3 KiB" in memory.answer[0]
    assert "the program has loaded libleftovers.so)" in memory.answer[1]


def test_stacks_are_put_down_to_their_threads(folder):
    with leftovers("17", folder, "stacks") as jvm:
        assert re.search(r'stacks of \d+ threads, .* in 100 threads such as "poller-\d+"', answer_of(jvm.pid))


@pytest.mark.parametrize("name", ["17", "25"])
def test_inflaters_that_only_a_cleaner_reaches(name, folder):
    with leftovers(name, folder, "zips") as jvm:
        memory = Memory(jvm.pid)
        assert "300 more are held only by" in cli.run("path", jvm.pid, "ZipFile").stdout
    assert memory.owners["inflaters"]["garbage"]["objects"] == 300
    assert memory.held("inflaters", "Leftovers.KEPT")[0] == 100


def test_idle_deflaters_in_a_core(folder):
    with leftovers("17", folder, "deflaters", launcher=()) as jvm:
        live, core = Memory(jvm.pid), jvm.core()
    assert Memory(core).resident["zlib"] == pytest.approx(live.resident["zlib"], rel=0.2)


def test_netty_buffers_that_were_lost(folder):
    with leftovers("8", folder, "lose", flags=["-Dio.netty.leakDetection.level=disabled"]) as jvm:
        memory = Memory(jvm.pid)
    assert "Netty's direct memory, 64.0 MiB of it in buffers that were lost without release()" in memory.answer[0]
    assert memory.resident["malloc_used"] < 16 * MIB


@pytest.mark.thorough
def test_nettys_own_limit_is_reported_before_it_throws(folder):
    flags = ["-Dio.netty.leakDetection.level=disabled", f"-Dio.netty.maxDirectMemory={65 * MIB}"]
    with leftovers("8", folder, "lose", flags=flags) as jvm:
        (finding,) = cli.run_json("why", jvm.pid)["findings"]
    assert finding["title"].startswith("Netty's direct memory is at its limit: 64.0 MiB of 65.0 MiB")


@pytest.mark.parametrize("scene, holder", [("keepPooled", "Netty buffers held by Leftovers.KEPT"),
                                           ("losePooled", "lost without release()")])
def test_pooled_netty_buffers_that_fill_the_jdks_limit(scene, holder, folder):
    flags = ["-XX:MaxDirectMemorySize=40m", "-Dio.netty.maxDirectMemory=0", "-Dio.netty.allocator.numDirectArenas=1",
             "-Dio.netty.leakDetection.level=disabled"]
    with leftovers("17", folder, scene, flags=flags) as jvm:
        title = cli.run_json("why", jvm.pid)["findings"][0]["title"]
    assert title.startswith("Direct memory is at its limit") and holder in title


def test_what_is_no_suspect_until_it_grows(folder):
    with leftovers("17", folder, "release", "plugins") as jvm:
        assert "Leak suspect" not in answer_of(jvm.pid)
        for command in "forget", "plugins", "finalizers":
            jvm.ask(command)
        answer = answer_of(jvm.pid)
    assert "Netty's pool, with 12.0 MiB handed out and not released" in answer
    assert re.search(r"Leak suspect, .*: 10 × URLClassLoader", answer)
    assert re.search(r"Leftovers\$Stuck.*wait for the finalizer thread", answer)


def test_a_slow_leak_comes_before_the_garbage(folder):
    with leftovers("17", folder, "sessions") as jvm:
        cli.run("capture", jvm.pid, "-o", folder / "earlier")
        jvm.ask("sessions")
        lines = cli.run("memory", "--diff", folder / "earlier", jvm.pid).stdout.splitlines()
    assert "more is in Leftovers.SESSIONS, which has gained 500 members and now has 1,000 × int[]" in lines[1]
    assert "garbage and empty room" in lines[2]


@pytest.mark.parametrize("sign", "+-")
def test_garbage_fills_direct_memory_only_if_no_collection_can_be_asked_for(sign, folder):
    flags = ["-XX:MaxDirectMemorySize=20m", f"-XX:{sign}DisableExplicitGC"]
    with leftovers("17", folder, "drop-direct", flags=flags) as jvm:
        memory = Memory(jvm.pid)
    assert memory.limits["direct_memory"]["reached"] == ("DisableExplicitGC" in memory.answer[0]) == (sign == "+")


def test_shared_memory_needs_room_in_the_container(folder):
    with Cgroup("memory") as group:
        group.limit_memory(180 * MIB)
        with leftovers("17", folder, launcher=group.launcher) as jvm:
            assert Memory(jvm.pid).document["misfit"] is None
            jvm.ask("share")
            memory = Memory(jvm.pid)
    assert "48.0 MiB of it in 1 mapped buffer held by Leftovers.KEPT" in "\n".join(memory.answer)
    assert "cannot fit" in memory.document["misfit"]
