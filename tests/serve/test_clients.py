"""`jloupe serve` through real clients, held against what the JDK's own agent tells them of the same JVM."""

import re
import socket
import subprocess
from pathlib import Path

import pytest

from support.jdks import ROOT, jdk, newer
from support.jvm import PROGRAMS, SMALL, Jvm
from support.processes import spawn
from support.serve import C2, ROUNDS, serving

ECLIPSE = Path("/usr/share/java/eclipse-jdt-debug.jar")
ECLIPSE_NEEDS = ["eclipse-osgi", "equinox-common", "eclipse-core-runtime", "equinox-preferences"]
QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
# JVMTI hides them; jstack lists them.
HIDDEN_THREADS = r"(C\d CompilerThread\d|Service Thread|Monitor Deflation Thread|Sweeper thread|JDWP [\w: ]+)"


def classes():
    sources = [*sorted((ROOT / "tests/serve").glob("*.java")), PROGRAMS / "Locals.java", PROGRAMS / "Stage.java"]
    return jdk("17").compile(*sources, options=("-source", "8", "-target", "8", "-Xlint:-options"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def browse(name, client, flags, folder, with_agent=True):
    runtime, port = jdk(name), free_port()
    agent = f"-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:{port}"
    agent += ",includevirtualthreads=y" if runtime.release >= 21 else ""
    if client == "eclipse":
        assert ECLIPSE.exists(), "install libeclipse-jdt-debug-java"
        jars = [ECLIPSE, *(ECLIPSE.with_name(f"{each}.jar") for each in ECLIPSE_NEEDS)]
        driver = [jdk("17").tool("java"), "-cp", ":".join(map(str, [classes(), *jars]))]
    else:
        driver = [runtime.tool("java"), "-cp", f"{classes()}:{runtime.home}/lib/tools.jar"]
    bootstrap = "org.eclipse.jdi.Bootstrap" if client == "eclipse" else "com.sun.jdi.Bootstrap"
    arguments = [*SMALL, *C2, *flags.split(), *[agent] * with_agent, "-cp", str(classes()), "Browsed", ROUNDS]
    with Jvm(runtime, folder, arguments) as jvm:
        driver += [*QUICK, "Browse", bootstrap, *[str(port)] * with_agent]
        with spawn(driver, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as jdi:
            try:
                assert jdi.stdout.readline() == "SUSPENDED\n"
                with serving(jvm.pid, "--address", "127.0.0.1:0") as server:
                    output = jdi.communicate(f"{server.address}\n", timeout=170)[0]
            finally:
                jdi.kill()
    assert jdi.returncode == 0
    told = {"live": {}, "served": {}, "meddling": {}}
    for line in output.splitlines():
        source, key, value = line.split("\t")
        told[source][key] = value
    return told


def comparable(told, release):
    """Before hidden classes, JVMTI named a lambda's class by a hash that it made up when asked."""
    def clean(text):
        text = re.sub(r"(Lambda\$\d+)[./]\w+", r"\1", text) if release < 15 else text
        return re.sub(rf"{HIDDEN_THREADS}, |, {HIDDEN_THREADS}", "", text)

    return {clean(key): clean(value) for key, value in told.items()
            if not re.match(f"thread {HIDDEN_THREADS}", key) and (release >= 15 or "LambdaForm$" not in key)}


@pytest.mark.parametrize("name, client, flags", [
    ("8", "jdi", "-XX:+UseSerialGC"),
    ("25", "jdi", "-XX:+UseG1GC"),
    ("17", "eclipse", "-XX:+UseSerialGC"),
    *(pytest.param(*row, marks=pytest.mark.thorough) for row in [
        ("11", "jdi", "-XX:+UseG1GC"),
        ("17", "jdi", "-XX:+UseZGC"),
        ("21", "jdi", "-XX:+UseShenandoahGC"),
        ("21", "eclipse", "-XX:+UseParallelGC -XX:-UseCompressedOops"),
        ("25", "jdi", "-XX:+UseZGC"),
        ("25", "jdi", "-XX:+UseSerialGC -XX:+UseCompactObjectHeaders"),
    ]),
] + newer("jdi", "-XX:+UseG1GC"))
def test_tells_what_the_stock_agent_tells_and_changes_nothing(name, client, flags, folder):
    told = browse(name, client, flags, folder)
    live, served = (comparable(told[source], jdk(name).release) for source in ("live", "served"))
    # The stock agent says null for an object that was scalar-replaced in a virtual thread, unlike in its twin.
    live |= {key: live[re.sub(r"(un)?mounted ", "", key)] for key in live if re.match(".*mounted .* in ", key)
             and live[key] == "null"}
    differences = [f"{key}: live {live.get(key)}, served {served.get(key)}"
                   for key in sorted(live.keys() | served.keys()) if live.get(key) != served.get(key)]
    assert not differences, "\n".join(differences[:20])
    assert served["thread kinds in kinds product"] == "long 49000000000000000"
    assert "x=int 7, y=int 8" in served["thread replaced in replaced point"]
    assert served["monitor SHARED"] == "thread holder 2[entering]"
    assert served["instance counts"] == "[2, 2]"
    assert served["referrers"] == "[Browsed$Item, Browsed$Item[], LBrowsed;]"
    assert ("thread unmounted kinds in kinds text" in served) == (jdk(name).release >= 21)

    meddling = told["meddling"]
    assert meddling.pop("start up") == meddling.pop("suspend and resume") == "done"
    assert meddling.pop("invoke") == "throws IncompatibleThreadStateException"
    assert meddling.pop("afterwards") == "true rest"
    # Eclipse does not look at that reply.
    assert meddling.pop("interrupt") == ("done" if client == "eclipse" else "throws UnsupportedOperationException")
    assert meddling == dict.fromkeys(meddling, "throws UnsupportedOperationException") and len(meddling) == 8


@pytest.mark.parametrize("client", ["eclipse", pytest.param("jdi", marks=pytest.mark.thorough)])
def test_a_missing_local_leaves_the_others(client, folder):
    """Only a JVM without an agent drops locals."""
    served = browse("17", client, "-XX:+UseSerialGC", folder, with_agent=False)["served"]
    assert served["thread kinds in kinds dead"] == '"<optimized out>"'
    assert served["thread kinds in kinds half"] == "double 0.4375"
    assert served["thread deoptimized in deoptimized dropped"] == '"<zero, null or optimized out>"'
    assert served["thread spin in spin text"] in ('"<stopped between safepoints>"', '"text7"')
