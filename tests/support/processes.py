"""Child processes that cannot outlive the test."""

import ctypes
import signal
import subprocess
from typing import Any

PR_SET_PDEATHSIG = 1
LIBC = ctypes.CDLL(None)


def spawn(command: list[str], **options: Any) -> "subprocess.Popen[str]":
    """Like Popen, in text mode. The kernel kills the child when the calling thread ends, however it ends."""
    return subprocess.Popen(command, text=True, encoding="utf-8", errors="replace",
                            preexec_fn=lambda: LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL), **options)
