"""`jloupe profile` beside async-profiler: the same shares? The variable ASYNC_PROFILER names its `asprof`.

Both sample the same seconds of one JVM, at a high rate, so that chance and the program's changes count for little.
Arguments pick workloads by name.
"""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from support import cli, tomcat
from support.jdks import BUILD, ROOT, jdk
from support.jvm import PROGRAMS, Jvm
from support.processes import spawn
from support.shares import Stacks, parse_collapsed, percentages, playing, run_shares, total_in

PEER = os.environ.get("ASYNC_PROFILER")
SECONDS, RATE = 8, 300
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
    """jloupe's microseconds by method, its own and in all; the peer's stacks; and a remark."""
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
    remark = f"{document['samples']} samples, {100 * document['lost_samples'] / document['samples']:.2f}% lost"
    return own, total, peer_stacks(file.read_text() if PEER else ""), remark


def worst(shares: dict[str, float], reference: dict[str, float]) -> float:
    return max(abs(shares.get(name, 0) - share) for name, share in reference.items())


def known_shares(folder: Path) -> None:
    with run_shares("25", folder, DESCRIBED) as jvm:
        for scene in ("steady", "bursts", "kernel", "brief", "pool"):
            with playing(jvm, scene) as spent:
                _, total, peer, remark = sample(jvm)
            truth = percentages(spent)
            line = f"jloupe {worst(percentages(Counter({name: total[name] for name in spent})), truth):4.1f}"
            if PEER:
                theirs = percentages(Counter({name: total_in(peer, name) for name in spent}))
                line += f", async-profiler {worst(theirs, truth):4.1f}"
            print(f"{scene:<8}largest error in points: {line}; {remark}", flush=True)


def compare(work: str, jvm: Jvm) -> None:
    own, _, peer, remark = sample(jvm)
    print(f"{work}: {remark}")
    if not PEER:
        return
    tops: Counter[str] = Counter()
    for stack, count in peer.items():
        tops[stack[-1]] += count
    ours, theirs = own_shares(own), own_shares(tops)
    names = sorted({name for shares in (ours, theirs) for name in sorted(shares, key=lambda each: -shares[each])[:10]},
                   key=lambda name: -theirs.get(name, 0))
    for name in names:
        print(f"  jloupe {ours.get(name, 0):5.1f}%  async-profiler {theirs.get(name, 0):5.1f}%  {name}")
    print(f"  largest difference: {worst(ours, {name: theirs.get(name, 0) for name in names}):.1f} points", flush=True)


def javac(folder: Path) -> None:
    classes = jdk("21").compile(ROOT / "bench/workloads/Compiling.java")
    sources = [str(PROGRAMS / f"{name}.java") for name in ("Shares", "Stage", "Natives", "Zoo", "Values", "Locals")]
    with Jvm(jdk("21"), folder, [*DESCRIBED, "-cp", str(classes), "Compiling", *sources]) as jvm:
        compare("javac", jvm)


@contextlib.contextmanager
def load(folder: Path) -> Iterator[None]:
    url = f"http://127.0.0.1:{(folder / 'port').read_text()}/price?item=tea&quantity=2"
    subprocess.run(["wrk", "-t1", "-c16", "-d6", url], check=True, capture_output=True)
    with spawn(["wrk", "-t1", "-c16", "-d100", url], stdout=subprocess.DEVNULL) as client:
        try:
            yield
        finally:
            client.kill()


def tomcat_under_load(folder: Path, name: str, work: str) -> None:
    arguments = [word for word in tomcat.arguments(jdk(name)) if "TieredStopAtLevel" not in word]
    with Jvm(jdk(name), folder, [*DESCRIBED, *arguments]) as jvm, load(folder):
        compare(work, jvm)


WORKLOADS: dict[str, Callable[[Path], None]] = {
    "shares": known_shares,
    "javac": javac,
    "tomcat": lambda folder: tomcat_under_load(folder, "17", "Tomcat"),
    "virtual": lambda folder: tomcat_under_load(folder, "21", "Tomcat on virtual threads"),
}

if __name__ == "__main__":
    if not PEER:
        print("ASYNC_PROFILER is not set, so nothing is compared with async-profiler. Set it to the path of `asprof`.")
    for workload in sys.argv[1:] or WORKLOADS:
        with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
            WORKLOADS[workload](Path(scratch))
