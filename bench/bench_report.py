"""The size of `jloupe report` for 100,000 virtual threads, and the time to write and to open it."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from measure import Row, duration, rounded, rounds, scaled, scratch, service, table, timed
from support import cli
from support.browser import Browser
from support.jvm import Jvm
from support.troubles import run_troubles


def measure(work: str, jvm: Jvm, browser: Browser) -> Row:
    page = jvm.folder / "report.html"
    writing = timed([cli.JLOUPE, "report", jvm.pid, "-o", page], 1, remove=page)
    opening = statistics.median(browser.open(page) for _ in rounds(3))
    assert browser.errors == []
    return [work, duration(writing), f"{rounded(page.stat().st_size / 1e6)} MB", duration(opening)]


def rows(folder: Path, browser: Browser) -> Iterator[Row]:
    with service("25", 0, 100_000, 0) as jvm:
        yield measure("No names, and one stack", jvm, browser)
    for stacks in (1000, 100_000):
        flags = ["-Xmx1g", f"-Dcrowd={scaled(100_000)}", f"-Dstacks={scaled(stacks)}"]
        with run_troubles("25", folder, "VirtualTroubles", "crowd", flags) as jvm:
            yield measure(f"Long names, and {stacks:,} different stacks", jvm, browser)


if __name__ == "__main__":
    with scratch() as scratch_folder, Browser(scratch_folder / "profile") as chromium:
        table("reports", ["The threads have", "Writing", "Size", "Opening"], rows(scratch_folder, chromium))
