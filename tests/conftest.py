import os
import re
import shutil

import pytest

from support.jdks import BUILD, MissingJdk


def pytest_collection_modifyitems(config, items):
    """Rows marked thorough are left to `make test-all`. pytest counts them as deselected."""
    if os.environ.get("JLOUPE_THOROUGH") != "1":
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("thorough")])
        items[:] = [item for item in items if not item.get_closest_marker("thorough")]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    if call.excinfo and call.excinfo.errisinstance(MissingJdk) and os.environ.get("CI") != "true":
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
