"""The programs that run Debian's pools, executors and caches into trouble: Loans, Workers and Servers."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from support.jdks import jdk
from support.jvm import PROGRAMS, SMALL, Jvm
from support.troubles import QUIET

JARS = ":".join(f"/usr/share/java/{name}.jar" for name in (
    "HikariCP", "h2", "slf4j-api", "slf4j-nop", "commons-pool2", "commons-dbcp2", "commons-logging", "commons-codec",
    "httpcore", "httpclient", "httpcore5", "httpcore5-h2", "httpclient5", "guava", "caffeine",
    "netty-common", "netty-buffer", "netty-resolver", "netty-transport", "jctools-core", "jetty9-util", "jetty9-io",
    "jetty9-http", "jetty9-server", "servlet-api", "tomcat10-embed-core", "tomcat10-jdbc", "tomcat10-dbcp",
    "jakarta-annotation-api"))
SOURCES = [PROGRAMS / f"{name}.java" for name in ("Loans", "Workers", "Servers", "Lenders", "Crew", "Stage")]


def run_libraries(name: str, folder: Path, program: str, scenes: Iterable[str], is_virtual: bool = False,
                  flags: Sequence[str] = QUIET) -> Jvm:
    """The jars' manifests and annotations name libraries that they do not need to run."""
    classes = jdk("17").compile(*SOURCES, options=("-source", "8", "-target", "8", "-cp", JARS,
                                                   "-Xlint:-path,-classfile,-options"))
    return Jvm(jdk(name), folder, [*SMALL, *flags, f"-Dvirtual={str(is_virtual).lower()}", "-cp", f"{classes}:{JARS}",
                                   program, *scenes])
