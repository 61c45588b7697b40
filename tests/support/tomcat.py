"""tests/programs/Shop.java: a servlet in Debian's embedded Tomcat, on virtual threads from JDK 21 on."""

import http.client
import time
from collections.abc import Sequence
from pathlib import Path

from support.jdks import Jdk
from support.jvm import PROGRAMS, SMALL, Jvm

SOURCE = PROGRAMS / "Shop.java"
JARS = "/usr/share/java/tomcat10-embed-core.jar:/usr/share/java/jakarta-annotation-api.jar"


def arguments(jdk: Jdk) -> list[str]:
    """What follows `java`. Run it in an empty folder."""
    # The jar's manifest and annotations name libraries that Tomcat does not need to run.
    classes = jdk.compile(SOURCE, options=("-cp", JARS, "-Xlint:-path,-classfile"))
    return ["-XX:TieredStopAtLevel=1", "-cp", f"{classes}:{JARS}", "Shop"]


def run_tomcat(jdk: Jdk, folder: Path, flags: Sequence[str] = ()) -> Jvm:
    return Jvm(jdk, folder, [*SMALL, *flags, *arguments(jdk)])


def get_price(folder: Path, item: str = "tea", quantity: int = 1) -> str:
    """Asks the Tomcat that runs in this folder, as soon as it has started."""
    deadline = time.monotonic() + 120
    while not (folder / "port").exists():
        assert time.monotonic() < deadline, "Tomcat has not started"
        time.sleep(0.02)
    connection = http.client.HTTPConnection("127.0.0.1", int((folder / "port").read_text()), timeout=120)
    try:
        connection.request("GET", f"/price?item={item}&quantity={quantity}")
        return connection.getresponse().read().decode()
    finally:
        connection.close()
