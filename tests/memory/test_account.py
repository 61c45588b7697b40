"""The uses of resident memory, against the kernel's figures and the JVM's own."""

import os
import re
import shutil
import subprocess

import pytest

from support import cli, tomcat
from support.jdks import BUILD, IN_BETWEEN, jdk, newer
from support.jvm import PROGRAMS, SMALL, Jvm, kernel_keeps_cores, run_program
from support.memory import COLLECTORS, MANY_ARENAS, MIB, NETTY, Memory, resident_by_path, run_owners

PAGE = os.sysconf("SC_PAGE_SIZE")
THOROUGH = pytest.mark.thorough


def stopped_memory(jvm):
    """The answer, which must agree with smaps, and leave the process as large as it was."""
    jvm.stop()
    before = resident_by_path(jvm.pid)
    memory = Memory(jvm.pid)
    after = resident_by_path(jvm.pid)
    jvm.resume()
    assert memory.total + memory.document["mapped_again_bytes"] == pytest.approx(sum(after.values()), rel=0.005)
    assert after[""] == before[""] and sum(after.values()) - sum(before.values()) < MIB
    (library,) = [file for file in memory.document["files"] if file["path"].endswith("/libjvm.so")]
    assert library["resident_bytes"] == pytest.approx(after[library["path"]], rel=0.02)
    return memory


def tracked_resident(jvm):
    """By each kind of reservation that native memory tracking lists: what the kernel has resident of it."""
    sizes = {}
    regions = re.findall(r"^\[(0x\w+) - (0x\w+)\] reserved (?:and committed )?\d+KB for (.*?)(?: from)? *$",
                         jvm.jcmd("VM.native_memory", "detail"), re.MULTILINE)
    with open(f"/proc/{jvm.pid}/pagemap", "rb", buffering=0) as pagemap:
        for start, end, kind in [(int(start, 16), int(end, 16), kind) for start, end, kind in regions]:
            if end - start <= 1024 * MIB:  # ZGC reserves terabytes.
                flags = os.pread(pagemap.fileno(), (end - start) // PAGE * 8, start // PAGE * 8)
                # Present and mapped by no other process, which leaves out the page of zeros.
                sizes[kind] = sizes.get(kind, 0) + PAGE * sum(byte & 0x81 == 0x81 for byte in flags[7::8])
    return sizes


def assert_agrees_with_tracking(jvm, memory, collector):
    tracked = tracked_resident(jvm)
    heap = sum(size for use, size in memory.resident.items() if use.startswith("heap_"))
    if collector != "Z":
        assert heap == pytest.approx(tracked["Java Heap"], abs=2 * MIB)
    near = {"abs": MIB // 4, "rel": 0.03}
    assert memory.resident["code_cache"] == pytest.approx(tracked["Code"], **near)
    metaspace = tracked["Class"] + tracked.get("Metaspace", 0)
    assert memory.resident["metaspace"] == pytest.approx(metaspace, **near)
    tables = tracked.get("GC", 0) + (tracked["Unknown"] if collector == "CMS" else 0)  # CMS does not label its own.
    # ZGC's tables are not all tracked, and those of others include queues that are no table.
    assert memory.resident["collector"] >= tables - MIB // 2
    assert collector == "Z" or memory.resident["collector"] <= tables + MIB // 4
    assert tracked["Thread Stack"] * 0.8 <= memory.resident["stacks"] <= tracked["Thread Stack"] + MIB // 2


def assert_agrees_with_beans(jvm, memory):
    used, committed, code, direct = map(int, jvm.ask("use").split())
    assert sum(group["used_bytes"] for group in memory.document["loaders"]) == pytest.approx(used, abs=MIB // 8)
    assert memory.limits["metaspace"]["used_bytes"] == pytest.approx(committed, abs=MIB // 4)
    assert memory.limits["code_cache"]["used_bytes"] == pytest.approx(code, rel=0.1)
    assert memory.limits["direct_memory"]["used_bytes"] == direct
    assert memory.limits["heap"]["limit_bytes"] == 128 * MIB
    assert memory.limits["code_cache"]["limit_bytes"] == 32 * MIB
    assert memory.limits["metaspace"]["checked"] and memory.limits["metaspace"]["limit_bytes"] is None


@pytest.mark.parametrize("name, collector", [
    ("8", "Parallel"), ("11", "G1"), ("17", "Z"), ("21", "Serial"), ("25", "Shenandoah"), *newer("G1", usual="28"),
    *[pytest.param(*row, marks=THOROUGH) for row in [
        ("8", "G1"), ("8", "CMS"), ("11", "Z"), ("17", "Shenandoah"), ("21", "G1"), ("25", "Z"), ("25", "Parallel"),
        ("25", "Epsilon"), ("28", "Parallel"), ("28", "Z"), *[(name, "G1") for name in IN_BETWEEN]]],
])
def test_against_the_kernel_and_the_jvm(name, collector, folder):
    with run_owners(name, folder, [*COLLECTORS[collector], "-XX:NativeMemoryTracking=detail"]) as jvm:
        jvm.ask("use")
        jvm.jcmd("VM.native_memory", "detail")  # Starts the thread that answers.
        memory = stopped_memory(jvm)
        assert_agrees_with_beans(jvm, memory)
        assert_agrees_with_tracking(jvm, memory, collector)
    assert memory.resident["unexplained"] < MIB
    assert 15 * MIB < memory.resident["malloc_free"] and 16 * MIB < memory.resident["malloc_used"]
    assert (memory.document["mapped_again_bytes"] > 0) == (collector == "Z" and int(name) <= 21)
    assert not any(limit["reached"] for limit in memory.limits.values())
    if collector == "G1":
        assert memory.uses["heap_humongous_waste"]["allocated_bytes"] == pytest.approx(3 * MIB, abs=100)


def test_a_stray_mapping_is_unexplained(folder):
    launcher = (*MANY_ARENAS, f"LD_PRELOAD={BUILD / 'test-libraries/libstray_mapping.so'}")
    with run_program(jdk("17"), folder, "Resting", [], launcher=launcher) as jvm:
        memory = Memory(jvm.pid)
    assert 24 * MIB <= memory.resident["unexplained"] < 25 * MIB
    assert re.search(r"24\.\d MiB is unexplained", " ".join(memory.answer))


def test_another_allocator(folder):
    with run_owners("17", folder, [], ("env", "LD_PRELOAD=libjemalloc.so.2")) as jvm:
        memory = stopped_memory(jvm)
    assert memory.document["other_allocator"] == "jemalloc" and memory.uses["other_allocator"]["estimate"]
    assert memory.resident["other_allocator"] > 16 * MIB and memory.resident["malloc_used"] < MIB
    assert memory.resident["direct_buffers"] == pytest.approx(30 * MIB, abs=MIB // 4)


def test_a_jvm_without_symbols(folder):
    home = folder / "jdk"
    subprocess.run(["cp", "-rLs", jdk("21").home.resolve(), home], check=True)
    for part in ("bin/java", "lib/libjli.so", "lib/server/libjvm.so"):
        (home / part).unlink()
        shutil.copy(jdk("21").home / part, home / part)
    subprocess.run(["strip", home / "lib/server/libjvm.so"], check=True)
    with run_owners("21", folder, ["-XX:+UseG1GC"], ("sh", "-c", f'shift; exec {home}/bin/java "$@"', "sh")) as jvm:
        assert str(home / "lib/server/libjvm.so") in resident_by_path(jvm.pid)
        memory = Memory(jvm.pid)
        assert_agrees_with_beans(jvm, memory)
    assert memory.resident["unexplained"] < MIB and memory.resident["collector"] > MIB // 4


def test_a_capture_is_exact_and_a_core_an_estimate(folder):
    with run_owners("21", folder, ["-XX:+UseG1GC"], ()) as jvm:
        jvm.stop()
        live = Memory(jvm.pid)
        cli.run("capture", jvm.pid, "-o", folder / "capture")
        core = jvm.core()
    capture, estimate = Memory(folder / "capture"), Memory(core)
    for memory in (live, estimate):
        cli.check_schema(memory.document)
    assert capture.owners == live.owners and not capture.document["estimate"]
    assert capture.resident == pytest.approx(live.resident, abs=MIB // 4)
    assert estimate.document["estimate"] and estimate.uses["libraries"]["resident_bytes"] is None
    assert not estimate.limits["cgroup"]["checked"] and "not checked" in cli.run("memory", core).stdout
    for use in ("direct_buffers", "zlib", "malloc_used", "malloc_free", "metaspace", "heap_live"):
        assert estimate.resident[use] == pytest.approx(live.resident[use], rel=0.3), use
    if kernel_keeps_cores():  # Cutting gcore's takes its notes first.
        os.truncate(core, core.stat().st_size - 4 * MIB)
        cut = cli.run_json("memory", core, status=3)
        assert cut["resident_bytes"] == pytest.approx(estimate.total, rel=0.1)


def start_tomcat(target, folder, flags):
    jvm = Jvm(target, folder, [*SMALL, *flags, *tomcat.arguments(target)], MANY_ARENAS)
    for _ in range(50):
        tomcat.get_price(folder)
    return jvm


def start_netty(target, folder, flags):
    classes = jdk("17").compile(PROGRAMS / "NettyEcho.java", options=("-cp", NETTY, "-Xlint:-path"))
    return Jvm(target, folder, [*SMALL, *flags, "-cp", f"{classes}:{NETTY}", "NettyEcho"], MANY_ARENAS)


def start_javac(target, folder, flags):
    sources = [str(PROGRAMS / f"{name}.java") for name in ("Zoo", "Stage", "Natives")]
    return run_program(target, folder, "Compiling", flags, ("-d", str(folder), *sources), MANY_ARENAS)


USUAL_PROGRAMS = [(start_tomcat, "G1"), (start_netty, "Z"), (start_javac, "Parallel")]


@pytest.mark.parametrize("start, collector", [
    pytest.param(start, collector, marks=[] if (start, collector) in USUAL_PROGRAMS else THOROUGH)
    for start, _ in USUAL_PROGRAMS for collector in ("Serial", "Parallel", "G1", "Shenandoah", "Z")
])
def test_real_programs(start, collector, folder):
    with start(jdk("25"), folder, COLLECTORS[collector]) as jvm:
        memory = stopped_memory(jvm)
    print(f"unexplained: {memory.resident['unexplained'] / memory.total:.2%}")
    assert memory.resident["unexplained"] < memory.total * 0.05


@pytest.mark.parametrize("flags", [[], ["--add-opens=java.base/java.nio=ALL-UNNAMED",
                                        "-Dio.netty.tryReflectionSetAccessible=true"]], ids=["cleaner", "own-count"])
def test_netty(flags, folder):
    with start_netty(jdk("17"), folder, [*flags, "-Dio.netty.leakDetection.level=disabled"]) as jvm:
        memory = Memory(jvm.pid)
        pooled = int(jvm.ask(""))
    assert memory.held("netty_buffers", "NettyEcho.UNRELEASED") == (25, 26 * MIB)
    assert memory.uses["netty"]["allocated_bytes"] == pytest.approx(pooled + 2 * MIB, abs=100)
    assert re.search(r"6\.\d MiB is handed out to no reachable buffer", memory.owners["netty_chunks"]["note"])
    assert memory.resident["direct_buffers"] < MIB
    limit = memory.limits["netty" if flags else "direct_memory"]
    assert limit["used_bytes"] == pytest.approx(pooled + 2 * MIB, abs=MIB // 8)
