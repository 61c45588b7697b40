"""`jloupe why` on 1,000 threads that wait for a silent peer, the watching included."""

import tempfile
import time
from pathlib import Path

from measure import row, timed
from support import cli
from support.jdks import BUILD
from support.outside import run_scenes
from support.troubles import kinds


def main(folder: Path) -> None:
    for work, is_virtual in (("1,000 threads at a peer", "false"), ("the same, virtual", "true")):
        with run_scenes("25", folder, "Silences", "crowd", [f"-Dvirtual={is_virtual}"]) as jvm:
            time.sleep(3)
            assert kinds(cli.run_json("why", jvm.pid)) == ["silent_peer"]
            row(work, "jloupe why", timed([cli.JLOUPE, "why", jvm.pid], 3))
            row(work, "jloupe why --wait 0", timed([cli.JLOUPE, "why", "--wait", 0, jvm.pid], 5))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        main(Path(name))
