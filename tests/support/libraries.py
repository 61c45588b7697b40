"""The programs that run Debian's pools, executors and caches into trouble: Loans, Workers and Servers."""

import re
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pytest

from support.jdks import MAIN, NEWER, jdk
from support.jvm import PROGRAMS, SMALL, Jvm
from support.troubles import QUIET, why

JARS = ":".join(f"/usr/share/java/{name}.jar" for name in (
    "HikariCP", "h2", "slf4j-api", "slf4j-nop", "commons-pool2", "commons-dbcp2", "commons-logging", "commons-codec",
    "httpcore", "httpclient", "httpcore5", "httpcore5-h2", "httpclient5", "guava", "caffeine",
    "netty-common", "netty-buffer", "netty-resolver", "netty-transport", "jctools-core", "jetty9-util", "jetty9-io",
    "jetty9-http", "jetty9-server", "servlet-api", "tomcat10-embed-core", "tomcat10-jdbc", "tomcat10-dbcp",
    "jakarta-annotation-api"))
SOURCES = [PROGRAMS / f"{name}.java" for name in ("Loans", "Workers", "Servers", "Lenders", "Crew", "Stage",
                                                  "Rows", "Refusals", "Orphans", "Loops",
                                                  "future/hikari/util/ConcurrentBag")]


def run_libraries(name: str, folder: Path, program: str, scenes: Iterable[str], is_virtual: bool = False,
                  flags: Sequence[str] = QUIET) -> Jvm:
    """The jars' manifests and annotations name libraries that they do not need to run."""
    classes = jdk("17").compile(*SOURCES, options=("-source", "8", "-target", "8", "-cp", JARS,
                                                   "-Xlint:-path,-classfile,-options"))
    # Up to JDK 23, each virtual thread that waits in one of these libraries' monitors takes a carrier.
    threads = [f"-Dvirtual={str(is_virtual).lower()}", "-Djdk.virtualThreadScheduler.parallelism=64"]
    return Jvm(jdk(name), folder, [*SMALL, *threads, *flags, "-cp", f"{classes}:{JARS}", program, *scenes])


def run_scenes(name: str, folder: Path, program: str, scenes: Iterable[str], is_virtual: bool = False,
               flags: Sequence[str] = QUIET) -> Jvm:
    """Each is called as its threads are, such as "hikari nested"."""
    return run_libraries(name, folder, program, [scene.replace(" ", ":") for scene in scenes], is_virtual, flags)


def rows(*usual: tuple[str, bool]) -> list[Any]:
    """Each JDK, with platform and with virtual threads. All but these run only in the thorough tests."""
    every = [(name, is_virtual) for name in (*MAIN, *NEWER) for is_virtual in (False, True)
             if int(name) >= 21 or not is_virtual]
    return [row if row in usual else pytest.param(*row, marks=pytest.mark.thorough) for row in every]


def why_of_all(target: object, count: int, *options: object) -> Any:
    """Waits until every scene has come about. While they do, threads may stand still for other reasons."""
    deadline = time.monotonic() + 60
    earlier = None
    while True:
        document = why(target, *options)
        titles = sorted(each["title"] for each in document["findings"])
        if len(titles) == count and [each["kind"] for each in document["findings"]] == earlier:
            return document
        assert time.monotonic() < deadline, "\n".join(titles)
        earlier = [each["kind"] for each in document["findings"]]
        time.sleep(0.5)


def about(document: Any, scene: str) -> Any:
    """The one finding that shows a thread of this name and a number."""
    (finding,) = [each for each in document["findings"]
                  if any(re.fullmatch(rf"{scene}-\d+", thread["name"])
                         for group in each["groups"] for thread in group["threads"])]
    return finding
