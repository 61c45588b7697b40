import os
import re
import shutil
from collections import defaultdict

import pytest

from support.cgroups import NoCgroup
from support.jdks import BUILD, EVERY_JDK, LeftOutJdk, MissingJdk


def thinned(items):
    """Of each test's JVMs, every fourth and the last."""
    matrices = defaultdict(list)
    for item in items:
        row = item.callspec.params if hasattr(item, "callspec") else {}
        rest = {key: value for key, value in row.items() if key not in ("name", "flags", "threads")}
        matrices[(item.originalname, repr(rest)) if row.get("name") in EVERY_JDK else item].append(item)
    kept = {item for rows in matrices.values() for item in rows[::4] + rows[-1:]}
    return [item for item in items if item in kept]


def pytest_collection_modifyitems(config, items):
    """Picks the rows of each matrix by JLOUPE_MATRIX. pytest counts the rest as deselected."""
    matrix = os.environ.get("JLOUPE_MATRIX", "usual")
    if matrix not in ("thorough", "usual", "thin"):
        raise pytest.UsageError(f"JLOUPE_MATRIX is {matrix!r}; it can be thorough, usual or thin")
    kept = [item for item in items if matrix == "thorough" or not item.get_closest_marker("thorough")]
    kept = thinned(kept) if matrix == "thin" else kept
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    items[:] = kept


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    excused = LeftOutJdk if os.environ.get("CI") == "true" else (MissingJdk, NoCgroup)
    if call.excinfo and call.excinfo.errisinstance(excused):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), 0, str(call.excinfo.value))
    item.has_failed = getattr(item, "has_failed", False) or report.failed


@pytest.fixture
def folder(request):
    """An empty folder. A failed test keeps it, but under CI=true not the large files in it."""
    path = BUILD / "test-runs" / re.sub(r"[^\w.-]+", "_", request.node.nodeid)[-150:]
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(parents=True)
    yield path
    if not request.node.has_failed:
        shutil.rmtree(path)
    elif os.environ.get("CI") == "true":
        for file in path.rglob("*"):
            if file.is_file() and file.stat().st_size > 10_000_000:
                file.unlink()
