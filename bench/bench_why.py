"""`jloupe why` beside `jloupe stack`, and the size and opening time of `jloupe report`."""

import statistics
import tempfile
from pathlib import Path

from measure import Timing, row, service, timed
from support import cli
from support.browser import Browser
from support.jdks import BUILD
from support.jvm import Jvm
from support.troubles import is_copied, kinds, run_troubles


def compare(work: str, jvm: Jvm, runs: int, expected: list[str]) -> None:
    """In turns, so that both meet the same load."""
    assert sorted(set(kinds(cli.run_json("why", jvm.pid)))) == expected
    pairs = [[timed([cli.JLOUPE, command, jvm.pid], 1, jvm.folder / "output.txt").seconds
              for command in ("stack", "why")] for _ in range(runs)]
    stack, why = (statistics.median(times) for times in zip(*pairs))
    row(work, "jloupe stack", Timing(stack, 0))
    row(work, "jloupe why", Timing(why, 0), f"{why / stack:.2f}x the time of stack")


def report(work: str, jvm: Jvm, browser: Browser) -> None:
    page = jvm.folder / "report.html"
    timing = timed([cli.JLOUPE, "report", jvm.pid, "-o", page], 1, remove=page)
    row(work, "jloupe report", timing, f"{page.stat().st_size / 1e6:.2f} MB")
    seconds = statistics.median(browser.open(page) for _ in range(3))
    assert browser.errors == []
    row(work, "Chromium, until painted", Timing(seconds, 0), browser.each(".groups > .status")[0])


def main(folder: Path, browser: Browser) -> None:
    with run_troubles("21", folder, "Troubles", "deadlock") as jvm:
        compare("20 threads, deadlocked", jvm, 21, ["deadlock"])
    with run_troubles("21", folder, "Troubles", "queue") as jvm:
        compare("20 threads, a queue", jvm, 3, ["lock_queue"])
    with service("17", 1000, 0, 0) as jvm:
        compare("1,000 threads", jvm, 11, [])
    with service("17", 1000, 0, 1_000_000, ["-Dhangs=true"]) as jvm:
        assert is_copied(jvm.pid)
        compare("1,000 threads, 5M objects, stuck", jvm, 3, ["never_woken"])
    with service("25", 0, 100_000, 0) as jvm:
        compare("100,000 virtual threads", jvm, 5, [])
        report("100,000 virtual threads", jvm, browser)
    for stacks in (1000, 100_000):
        flags = ["-Xmx1g", "-Dcrowd=100000", f"-Dstacks={stacks}"]
        with run_troubles("25", folder, "VirtualTroubles", "crowd", flags) as jvm:
            report(f"named, {stacks:,} stacks", jvm, browser)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=BUILD, ignore_cleanup_errors=True) as name:
        with Browser(Path(name) / "profile") as chromium:
            main(Path(name), chromium)
