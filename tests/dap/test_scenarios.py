"""The scenarios in this folder's JavaScript files, which use Microsoft's client."""

import functools
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import ledger
from support.agent import assert_passed
from support.cli import JLOUPE
from support.jdks import BUILD, ROOT, jdk, newer

HERE = Path(__file__).parent
JDKS = ["25", *(pytest.param(name, marks=pytest.mark.thorough) for name in ("8", "11", "21")), *newer()]
SCENARIOS = [(script, name) for script in ("breakpoints", "values", "control")
             for name in re.findall(r"^    async (\w+)\(session\)", (HERE / f"{script}.js").read_text(), re.MULTILINE)]


@functools.cache
def run_script(script, name):
    modules = subprocess.check_output([ROOT / "scripts/install-node-modules"], text=True).strip()
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        greeter = Path(folder) / "Greeter.java"
        greeter.write_text((ledger.SOURCES / "books/Greeter.java").read_text().replace("hello", "goodbye"))
        settings = {"jloupe": JLOUPE, "sources": str(ledger.SOURCES), "launch": ledger.launch_arguments(jdk(name)),
                    "changed": str(jdk("17").compile(greeter, options=ledger.FOR_EVERY_JDK)), "folder": folder,
                    "hasJdkSources": any((jdk(name).home / each).exists() for each in ("src.zip", "lib/src.zip")),
                    "only": os.environ.get("JLOUPE_CHECKS", "")}
        return subprocess.run(["node", HERE / f"{script}.js"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              text=True, timeout=170,
                              env={**os.environ, "NODE_PATH": modules, "SETTINGS": json.dumps(settings)}).stdout


@pytest.mark.parametrize("script,scenario", SCENARIOS)
@pytest.mark.parametrize("name", JDKS)
def test_scenario(name, script, scenario):
    assert_passed(run_script(script, name), scenario)
