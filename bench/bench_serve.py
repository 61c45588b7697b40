"""How soon `serve` is ready on a core of 50 million objects, and how long the first questions take."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from measure import FIFTY_MILLION_OBJECTS, Row, duration, rounds, service, table, timed
from support.serve import serving
from support.wire import Client, pack

RUNS = 3


def thread_ids(client: Client) -> list[int]:
    reply = client.ask((1, 4))
    return [reply.take("Q") for _ in range(reply.take("i"))]


def questions(client: Client) -> dict[str, Callable[[], object]]:
    string = client.type("java/lang/String")
    return {
        "List all classes": lambda: client.ask((1, 20)),
        "List every thread's frames": lambda: [client.frames(thread) for thread in thread_ids(client)],
        "Count a class's instances for the first time": lambda: client.ask((1, 21), pack("iQ", 1, string)),
        "Then list 100 instances": lambda: client.ask((2, 16), pack("Qi", string, 100)),
        "Then list an object's referrers": lambda: client.ask((9, 10), pack("Qi", thread_ids(client)[0], 0)),
    }


def time_session(core: Path) -> list[Row]:
    times = defaultdict(list)
    for _ in rounds(RUNS):
        start = time.perf_counter()
        with serving(core) as server, closing(server.connect()) as client:
            client.ask((1, 7))
            times["Start, and give the first answer"].append(time.perf_counter() - start)
            for name, ask in questions(client).items():
                start = time.perf_counter()
                ask()
                times[name].append(time.perf_counter() - start)
    return [[name, duration(statistics.median(seconds))] for name, seconds in times.items()]


def rows() -> Iterator[Row]:
    with service("17", 1000, 0, FIFTY_MILLION_OBJECTS) as jvm:
        core = jvm.core()
        yield from time_session(core)
        # No JDK since 8 serves a core to a debugger, so the peer only opens it.
        peer = [jvm.jdk.tool("jhsdb"), "jinfo", "--flags", "--exe", jvm.jdk.tool("java"), "--core", core]
        yield ["For comparison, open the core with `jhsdb jinfo --flags`", duration(timed(peer, RUNS))]


if __name__ == "__main__":
    table("serve", ["Work", "Time"], rows())
