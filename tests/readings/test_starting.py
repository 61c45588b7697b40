"""A JVM in its first milliseconds, while the constructors of libjvm are still filling its tables."""

import subprocess
import sys

import pytest

from support import cli
from support.jdks import jdk
from support.processes import spawn

# No real JVM can be held at that point, so this loads the library and takes the later rows out of a table again.
HALF_LOADED = """
import ctypes, sys, threading
libjvm = ctypes.CDLL(sys.argv[1])
table, stride = (ctypes.c_uint64.in_dll(libjvm, "gHotSpotVMStruct" + name).value for name in ("s", "EntryArrayStride"))
ctypes.memset(table + 20 * stride, 0, stride)
for _ in range(int(sys.argv[2])):
    threading.Thread(target=threading.Event().wait).start()
print("READY", flush=True)
sys.stdin.read()
"""


@pytest.mark.parametrize("other_threads", [0, 3])
def test_tables_that_are_half_filled(other_threads):
    libjvm = jdk("17").home / "lib/server/libjvm.so"
    arguments = [sys.executable, "-I", "-c", HALF_LOADED, libjvm, str(other_threads)]
    process = spawn(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    try:
        assert process.stdout.readline() == "READY\n"
        for command in ("stack", "why", "info", "histo"):
            assert "is still starting; try again" in cli.run(command, process.pid, status=1).stderr
    finally:
        process.kill()
        process.communicate()
