"""How soon `serve` is ready on a core of 50 million objects, how long first questions take, and what locals cost."""

import re
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from measure import Timing, peer_row, row, service, timed
from support import cli
from support.serve import serving
from support.wire import Client, pack

RUNS = 3


def thread_ids(client: Client) -> list[int]:
    reply = client.ask((1, 4))
    return [reply.take("Q") for _ in range(reply.take("i"))]


def questions(client: Client) -> dict[str, Callable[[], object]]:
    string = client.type("java/lang/String")
    return {
        "all classes": lambda: client.ask((1, 20)),
        "every thread's frames": lambda: [client.frames(thread) for thread in thread_ids(client)],
        "first count of instances": lambda: client.ask((1, 21), pack("iQ", 1, string)),
        "then 100 instances": lambda: client.ask((2, 16), pack("Qi", string, 100)),
        "then referrers": lambda: client.ask((9, 10), pack("Qi", thread_ids(client)[0], 0)),
    }


def time_session(core: Path) -> dict[str, Timing]:
    times = defaultdict(list)
    for _ in range(RUNS):
        start = time.perf_counter()
        with serving(core) as server, closing(server.connect()) as client:
            client.ask((1, 7))
            times["ready"].append(time.perf_counter() - start)
            for name, ask in questions(client).items():
                start = time.perf_counter()
                ask()
                times[name].append(time.perf_counter() - start)
    return {name: Timing(statistics.median(seconds), 0) for name, seconds in times.items()}


def fifty_million_objects() -> None:
    with service("17", 1000, 0, 10_000_000) as jvm:
        core = jvm.core()
        print(f"{cli.run_json('histo', core)['instances']:,} objects, 1,000 threads")
        timings = time_session(core)
        for work, timing in timings.items():
            row(work, "jloupe serve", timing)
        # No JDK since 8 serves a core to a debugger, so the peer only opens it.
        peer = [jvm.jdk.tool("jhsdb"), "jinfo", "--flags", "--exe", jvm.jdk.tool("java"), "--core", core]
        peer_row("ready", "jhsdb jinfo --flags", timed(peer, 1), timings["ready"])


def locals_of_a_process(name: str, platform: int, virtual: int) -> None:
    with service(name, platform, virtual, 0) as jvm:
        for options in ("", "--locals"):
            command = [cli.JLOUPE, "stack", *options.split(), str(jvm.pid)]
            timing = timed(command, RUNS)
            with subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE) as ours:
                pause = re.findall(rb'"paused_ms":([0-9.]+)', ours.stdout.read(1000) if ours.stdout else b"")[0]
                ours.kill()
            remark = f"paused {float(pause):.0f} ms, {timing.peak_bytes >> 20} MiB"
            row(f"{platform + virtual:,} threads", f"jloupe stack {options}", timing, remark)


if __name__ == "__main__":
    fifty_million_objects()
    locals_of_a_process("17", 1000, 0)
    locals_of_a_process("25", 0, 100_000)
