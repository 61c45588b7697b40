"""Class files rebuilt from kernel cores, as javap shows them."""

import re
import subprocess
from pathlib import Path

import pytest

from support import cli
from support.jdks import MAIN, jdk, newer
from support.specimens import compile_specimens, run_specimens


def disassemble(java, classes, names):
    """The members of each class as javap shows them, in any order."""
    text = subprocess.run([java.tool("javap"), "-J-XX:TieredStopAtLevel=1", "-p", "-c", "-l", "-s",
                           *(classes / name for name in names)],
                          check=True, capture_output=True, timeout=170).stdout.decode("latin-1")
    text = re.sub(r" +LocalVariableTable:\n +Start .*\n(?! +\d)", "", text)  # The JVM drops a table that is empty.
    return [sorted(member.strip() for member in re.split(r"\n\n(?=  \S)|\{\n(?=  \S)", each))
            for each in text.split("\n}\n")]


@pytest.mark.parametrize("name", MAIN + newer())
def test_javap_shows_the_same_from_a_core(folder, name):
    java = jdk(name)
    with run_specimens(java, folder, ["-Xmx16m", "-XX:+UseSerialGC"]) as jvm:
        core = jvm.core()
    paths = cli.run("classes", core, "--extract", "Specimens*", "-o", folder / "out").stdout.splitlines()
    names = [Path(path).name for path in paths if "Lambda" not in path]
    assert len(names) >= 13 and len(paths) == len(names) + 1
    ours = disassemble(java, folder / "out", names)
    assert "invokedynamic" in str(ours) and "lookupswitch" in str(ours)
    assert ours == disassemble(java, compile_specimens(java), names)
