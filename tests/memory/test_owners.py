"""Who holds native memory, the limits, and the growth since an earlier capture."""

import re

import pytest

from support import cli
from support.cgroups import Cgroup
from support.jdks import jdk, newer
from support.jvm import run_program
from support.memory import MIB, Memory, run_owners

DEFLATER = 262 << 10


@pytest.mark.parametrize("name", ["8", "21", "25", *newer(usual="28"),
                                  *[pytest.param(name, marks=pytest.mark.thorough) for name in ("11", "17", "22")]])
def test_each_kind_of_owner(name, folder):
    with run_owners(name, folder, ["-XX:+UseSerialGC"]) as jvm:
        jvm.ask("drop")
        memory = Memory(jvm.pid)
        jvm.jcmd("GC.run")
        while (collected := Memory(jvm.pid)).owners["deflaters"]["objects"] > 100:
            pass  # Their cleaner has yet to run.
    buffers, deflaters = memory.owners["direct_buffers"], memory.owners["deflaters"]
    assert memory.held("direct_buffers", "NativeOwners.BUFFERS") == (20, 20 * MIB)
    assert memory.held("direct_buffers", "NativeOwners.SLICES") == (8, 8 * MIB)
    assert (buffers["garbage"], buffers["softly_held"]) == ({"objects": 4, "bytes": 4 * MIB},
                                                            {"objects": 1, "bytes": 2 * MIB})
    assert buffers["resident_bytes"] == pytest.approx(34 * MIB, abs=MIB // 8)
    assert memory.resident["heap_soft"] > 400_000
    assert memory.held("deflaters", "NativeOwners.STREAMS") == pytest.approx((100, 100 * DEFLATER), rel=0.005)
    assert deflaters["garbage"]["objects"] == 20 and not deflaters["estimate"]
    assert collected.owners["deflaters"]["garbage"]["objects"] == 0
    assert memory.held("inflaters", "NativeOwners.STREAMS") == pytest.approx((30, 30 * 40_000), rel=0.005)
    assert memory.held("mapped_buffers", "NativeOwners.MAPPED") == (1, 4 * MIB)
    (plugins,) = [group for group in memory.document["loaders"] if group["class"] == "java.net.URLClassLoader"]
    assert (plugins["classes"], plugins["summary"]) == (50, "50 URLClassLoaders held by NativeOwners.PLUGINS")
    if int(name) >= 21:
        assert memory.held("arenas", "NativeOwners.SEGMENTS") == pytest.approx((2, 8 * MIB), rel=0.001)
        assert memory.held("segments", "NativeOwners.SEGMENTS") == (2, 4 * MIB)
        assert memory.owners["segments"]["estimate"]


@pytest.mark.parametrize("command, flag, limit, words", [
    ("fill-direct", "-XX:MaxDirectMemorySize=200m", "direct_memory",
     r"Direct memory is at its limit, .* of 200.0 MiB, held by NativeOwners.BUFFERS"),
    ("fill-heap", "-XX:+UseG1GC", "heap",
     r"Java heap is at its limit, .*NativeOwners.ARRAYS; .* \(3\d%\) is the waste of humongous regions"),
    ("fill-metaspace", "-XX:MaxMetaspaceSize=6m", "metaspace",
     r"Metaspace is at its limit, .* URLClassLoaders held by NativeOwners.PLUGINS"),
], ids=["direct", "heap", "metaspace"])
def test_a_limit_that_is_reached_comes_first(command, flag, limit, words, folder):
    with run_owners("17", folder, [flag]) as jvm:
        assert jvm.ask(command) == "done"
        memory = Memory(jvm.pid)
    assert re.match(words, memory.answer[0]), memory.answer
    assert [key for key, row in memory.limits.items() if row["reached"]] == [limit]


def test_settings_that_cannot_fit_the_container(folder):
    with Cgroup("memory") as group:
        group.limit_memory(300 * MIB)
        for flags, words in [(["-Xmx128m"], None), (["-Xmx300m"], "the heap may grow to 300.0 MiB, and"),
                             (["-XX:MaxDirectMemorySize=200m"], "direct memory may grow by 200.0 MiB")]:
            with run_program(jdk("17"), folder, "Resting", flags, launcher=group.launcher) as jvm:
                memory = Memory(jvm.pid)
                assert memory.limits["cgroup"]["used_bytes"] == pytest.approx(group.memory_held(), abs=8 * MIB)
            misfit = memory.document["misfit"]
            assert memory.limits["cgroup"]["limit_bytes"] == 300 * MIB
            assert words in misfit and misfit in memory.answer if words else misfit is None


def test_growth_and_values(folder):
    with run_owners("17", folder, ["-XX:+UseSerialGC"]) as jvm:
        cli.run("capture", jvm.pid, "-o", folder / "earlier")
        jvm.ask("grow")
        memory = Memory("--diff", folder / "earlier", jvm.pid)
        text = cli.run("memory", "--diff", folder / "earlier", jvm.pid).stdout
        jvm.ask("repeat")
        for options in ([], ["--json"], ["--values"], ["--json", "--values"]):
            assert ("hunter2" in cli.run("memory", *options, jvm.pid).stdout) == ("--values" in options)
        assert "nowhere" in cli.run("memory", "--diff", folder / "nowhere", jvm.pid, status=1).stderr
    cli.check_schema(memory.document)
    growth = memory.document["growth"]
    uses = {row["use"]: row["resident_bytes"] for row in growth["uses"]}
    assert uses["direct_buffers"] == 10 * MIB and sum(uses.values()) == growth["resident_bytes"]
    assert growth["native"][0] == {"kind": "direct_buffers", "bytes": 10 * MIB, "objects": 10, "bytes_now": 30 * MIB,
                                   "description": "direct buffers held by NativeOwners.BUFFERS"}
    assert "10.0 MiB more is in direct buffers held by NativeOwners.BUFFERS" in text
    assert re.search(r"In the heap, 2.9 MiB more is in .*NativeOwners.SECRETS", text)
