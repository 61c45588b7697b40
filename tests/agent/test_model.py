import re
import subprocess
from pathlib import Path

import pytest

MODEL = Path(__file__).with_name("agent.pml")


@pytest.mark.parametrize("without,fault", [
    (None, None),
    ("EPOCH_CHECK", "invalid end state"),
    ("COUNT_CHECK", r"assertion violated \(count"),
    ("CLOSING", "assertion violated.*death_sent"),
    ("COMMAND_WAIT", "assertion violated.*death_sent"),
])
def test_the_model_holds_and_needs_each_guard(without, fault, folder):
    subprocess.run(["spin", *([f"-DNO_{without}"] if without else []), "-a", MODEL], cwd=folder, check=True)
    subprocess.run(["cc", "-O1" if not without else "-O0", "-w", "-DSAFETY",
                   "-o", "pan", "pan.c"], cwd=folder, check=True)
    # -A looks past the assertions, which fail first.
    checker = ["./pan", "-n", *(["-A"] if without == "EPOCH_CHECK" else [])]
    report = subprocess.run(checker, cwd=folder, stdout=subprocess.PIPE, text=True).stdout
    print(report)
    if without:
        assert "errors: 1" in report and re.search(f"pan:1: .*({fault})", report)
    else:
        assert "errors: 0" in report and not re.search("not completed|too small", report)
