"""`jloupe profile` beside async-profiler: the same shares? The variable ASYNC_PROFILER names its `asprof`.

Both sample the same seconds of one JVM, at a high rate, so that chance and the program's changes count for little.
"""

import contextlib
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from measure import IS_QUICK, Row, percent, scratch, table
from support import cli, tomcat
from support.jdks import ROOT, jdk
from support.jvm import PROGRAMS, Jvm
from support.processes import spawn
from support.shares import Stacks, parse_collapsed, percentages, playing, run_shares, total_in

PEER = os.environ.get("ASYNC_PROFILER")
SECONDS, WARM_UP_SECONDS = (1, 1) if IS_QUICK else (8, 6)
RATE = 300
SCENES = {"steady": "Steadily", "bursts": "In bursts", "kernel": "In system calls", "brief": "In short-lived threads",
          "pool": "In a large pool"}
# async-profiler turns this on when it is loaded, which would help only the code that is compiled after that.
DESCRIBED = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints"]


def peer_stacks(text: str) -> Stacks:
    """Java frames alone, named as jloupe names them."""
    stacks: Stacks = Counter()
    for stack, count in parse_collapsed(text).items():
        frames = tuple(frame[:-4].replace("/", ".") for frame in stack if re.search(r"_\[[01ij]\]$", frame))
        if frames:
            stacks[frames] += count
    return stacks


def own_shares(methods: Counter[str]) -> dict[str, float]:
    """Each tool has its own way to number the classes of lambdas."""
    merged: Counter[str] = Counter()
    for name, amount in methods.items():
        if not name.startswith("["):
            merged[re.sub(r"\$\$Lambda.*\.", "$$Lambda.", name)] += amount
    return {name: 100 * amount / methods.total() for name, amount in merged.items()}


def sample(jvm: Jvm) -> tuple[Counter[str], Counter[str], Stacks, str]:
    """jloupe's microseconds by method, its own and in all; the peer's stacks; and the share of lost samples."""
    file = jvm.folder / "peer.txt"
    if PEER:
        subprocess.run([PEER, "start", "-e", "cpu", "-i", f"{10**6 // RATE + 37}us", "-a", str(jvm.pid)],
                       check=True, capture_output=True)
    document = cli.run_json("profile", jvm.pid, "--seconds", SECONDS, "--rate", RATE, status=(0, 3))
    if PEER:
        subprocess.run([PEER, "stop", "-o", "collapsed", "-a", "-f", str(file), str(jvm.pid)], check=True,
                       capture_output=True)
    own, total = (Counter({method["name"]: round(method[figure] * 1e6) for method in document["methods"]})
                  for figure in ("self_seconds", "total_seconds"))
    lost = percent(document["lost_samples"] / document["samples"])
    return own, total, peer_stacks(file.read_text() if PEER else ""), lost


def worst(shares: dict[str, float], reference: dict[str, float]) -> str:
    return f"{max(abs(shares.get(name, 0) - share) for name, share in reference.items()):.1f}"


def known_shares() -> Iterator[Row]:
    with scratch() as folder, run_shares("25", folder, DESCRIBED) as jvm:
        for scene, work in SCENES.items():
            with playing(jvm, scene) as spent:
                _, total, peer, lost = sample(jvm)
            truth = percentages(spent)
            ours = percentages(Counter({name: total[name] for name in spent}))
            theirs = Counter({name: total_in(peer, name) for name in spent})
            yield [work, worst(ours, truth), worst(percentages(theirs), truth) if PEER else "Not run", lost]


def compare(work: str, jvm: Jvm) -> Row:
    own, _, peer, lost = sample(jvm)
    tops: Counter[str] = Counter()
    for stack, count in peer.items():
        tops[stack[-1]] += count
    ours, theirs = own_shares(own), own_shares(tops)
    hottest = {name for shares in (ours, theirs) for name in sorted(shares, key=lambda each: -shares[each])[:10]}
    return [work, worst(ours, {name: theirs.get(name, 0) for name in hottest}), lost]


def javac() -> Row:
    classes = jdk("21").compile(ROOT / "bench/workloads/Compiling.java")
    sources = [str(PROGRAMS / f"{name}.java") for name in ("Shares", "Stage", "Natives", "Zoo", "Values", "Locals")]
    with scratch() as folder, Jvm(jdk("21"), folder, [*DESCRIBED, "-cp", str(classes), "Compiling", *sources]) as jvm:
        return compare("javac", jvm)


@contextlib.contextmanager
def load(folder: Path) -> Iterator[None]:
    url = f"http://127.0.0.1:{(folder / 'port').read_text()}/price?item=tea&quantity=2"
    subprocess.run(["wrk", "-t1", "-c16", f"-d{WARM_UP_SECONDS}", url], check=True, capture_output=True)
    with spawn(["wrk", "-t1", "-c16", "-d100", url], stdout=subprocess.DEVNULL) as client:
        try:
            yield
        finally:
            client.kill()


def tomcat_under_load(name: str, work: str) -> Row:
    arguments = [word for word in tomcat.arguments(jdk(name)) if "TieredStopAtLevel" not in word]
    with scratch() as folder, Jvm(jdk(name), folder, [*DESCRIBED, *arguments]) as jvm, load(folder):
        return compare(work, jvm)


def real_programs() -> Iterator[Row]:
    yield javac()
    yield tomcat_under_load("17", "Tomcat on platform threads")
    yield tomcat_under_load("21", "Tomcat on virtual threads")


if __name__ == "__main__":
    table("known-shares", ["The program works", "Largest error of `profile`", "Largest error of async-profiler",
                           "Samples that `profile` lost"], known_shares())
    if PEER:
        table("real-programs", ["Program", "Largest difference", "Samples that `profile` lost"], real_programs())
    else:
        print("bench_profile leaves out async-profiler's errors and the table of javac and Tomcat. To get them, set "
              "ASYNC_PROFILER to the path of `asprof`.", file=sys.stderr)
