"""`jloupe why` on a leaked pool in a large JVM, for which it watches and then searches the heap."""

import tempfile
from pathlib import Path

from measure import row, timed
from support import cli
from support.jdks import BUILD
from support.libraries import run_scenes, why_of_all


def main(folder: Path) -> None:
    with run_scenes("21", folder, "Loans", ["hikari crowded"], flags=["-Xmx1g"]) as jvm:
        assert "dropped without being closed" in why_of_all(jvm.pid, 1)["findings"][0]["explanation"]
        work = "1,000 threads, 5M objects"
        row(work, "jloupe stack", timed([cli.JLOUPE, "stack", jvm.pid], 3))
        row(work, "jloupe why --no-heap", timed([cli.JLOUPE, "why", "--no-heap", jvm.pid], 3))
        row(work, "jloupe why", timed([cli.JLOUPE, "why", jvm.pid], 3), "a leaked pool; the target is 2 s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=BUILD, ignore_cleanup_errors=True) as name:
        main(Path(name))
