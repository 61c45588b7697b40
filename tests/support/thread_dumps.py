"""Thread dumps that real JVMs write, as files."""

import time
from pathlib import Path

from support.jvm import Jvm


def jstack(jvm: Jvm) -> str:
    return jvm.jcmd("Thread.print", "-l")


def dump_to_file(jvm: Jvm, form: str) -> Path:
    path = jvm.folder / f"threads.{form}"
    jvm.jcmd("Thread.dump_to_file", "-overwrite", f"-format={form}", str(path))
    return path


def save(folder: Path, content: str | bytes) -> Path:
    path = folder / f"dump-{len(list(folder.glob('dump-*')))}.txt"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def series(jvm: Jvm, count: int = 3) -> list[Path]:
    """They are as far apart as a wait must stand still to be a finding."""
    paths = [save(jvm.folder, jstack(jvm))]
    while len(paths) < count:
        time.sleep(1.6)
        paths.append(save(jvm.folder, jstack(jvm)))
    return paths
