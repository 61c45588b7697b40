"""Usage: tidy_sources.py BUILD SOURCE...

Runs clang-tidy on each source, unless it has passed before with the same tool, settings, command and included files.
"""

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "jloupe/clang-tidy"
INCLUDED = re.compile(r"^\.+ (.*)\n", re.MULTILINE)
NOISE = re.compile(r"^\d+ warnings? generated\.\n", re.MULTILINE)


@functools.cache
def digest_of(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest() if os.path.exists(path) else ""


def from_checkout(text: str) -> str:
    """Paths in the checkout count from its top, so that one in another folder finds the same records."""
    return text.replace(f"{os.getcwd()}/", "")


def tidy(build: str, source: str, settings: object) -> bool:
    # One record for each source, so that the cache does not grow with each change.
    record = CACHE / hashlib.sha256(source.encode()).hexdigest()
    if record.exists():
        passed = json.loads(record.read_text())
        if passed["settings"] == settings and all(digest_of(path) == was for path, was in passed["files"].items()):
            return True
    files = {source: digest_of(source)}
    result = subprocess.run(["clang-tidy", "-p", build, "--quiet", "--extra-arg=-H", source], capture_output=True,
                            text=True, errors="replace")
    print(result.stdout + NOISE.sub("", INCLUDED.sub("", result.stderr)), end="", flush=True)
    if result.returncode:
        return False
    files |= {path: digest_of(path) for path in INCLUDED.findall(from_checkout(result.stderr))}
    partial = record.with_suffix(f".{os.getpid()}")
    partial.write_text(json.dumps({"settings": settings, "files": files}))
    partial.rename(record)
    return True


def main(build: str, sources: list[str]) -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    common = [subprocess.check_output(["clang-tidy", "--version"], text=True), digest_of(".clang-tidy")]
    commands: dict[str, list[str]] = {}
    for entry in json.loads(Path(build, "compile_commands.json").read_text()):
        commands.setdefault(from_checkout(entry["file"]), []).append(from_checkout(entry["command"]))
    paths = [from_checkout(os.path.abspath(source)) for source in sources]
    paths.sort(key=os.path.getsize, reverse=True)  # So that the workers end together.
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(lambda source: tidy(build, source, common + commands.get(source, [])), paths))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
