"""Child processes that cannot outlive the test."""

import ctypes
import os
import signal
import subprocess
from typing import Any

PR_SET_PDEATHSIG = 1
LIBC = ctypes.CDLL(None)


def spawn(command: list[str], **options: Any) -> "subprocess.Popen[str]":
    """Like Popen, in text mode. The kernel kills the child when the calling thread ends, however it ends."""
    return subprocess.Popen(command, text=True, encoding="utf-8", errors="replace",
                            preexec_fn=lambda: LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL), **options)


def unshared(kind: str, set_up: str) -> tuple[str, ...]:
    """Put before a command, it runs that in a new namespace, after a line of shell."""
    return ("unshare", kind, *(["--map-root-user"] if os.geteuid() else []), "sh", "-c", f'{set_up} && exec "$@"', "sh")
