"""Running jloupe where memory or disks are scarce. Each launcher goes before a command, and keeps its process id."""

import os
import subprocess
from pathlib import Path

from support import cli

MIB = 1 << 20


def with_mounts(script: str) -> tuple[str, ...]:
    user = ("--map-root-user",) if os.geteuid() else ()
    return ("unshare", "--mount", *user, "sh", "-ec", f'{script}; exec "$@"', "sh")


def with_tmpfs(folder: Path) -> tuple[str, ...]:
    """The folder is a tmpfs, and TMPDIR names it."""
    folder.mkdir(exist_ok=True)
    return with_mounts(f"mount -t tmpfs none '{folder}'; export TMPDIR='{folder}'")


def without_disks() -> tuple[str, ...]:
    """Every mount of a disk is read-only. With `bind` that holds for the new namespace alone."""
    return with_mounts("findmnt -rno TARGET -t ext2,ext3,ext4,xfs,btrfs,zfs,f2fs,overlay,virtiofs,9p | "
                       'while read -r point; do mount -o remount,bind,ro "$point"; done')


def run_under(launcher: tuple[str, ...], *arguments: object, status: int = 0,
              script: str = "") -> "subprocess.CompletedProcess[str]":
    result = subprocess.run([*launcher, cli.JLOUPE, *map(str, arguments)], input=script, capture_output=True,
                            encoding="utf-8", timeout=150)
    assert result.returncode == status and "Sanitizer" not in result.stderr, (result.returncode, result.stderr)
    return result
