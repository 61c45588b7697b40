import gc
import os
import re
import shutil
import signal
import time
from collections import defaultdict
from pathlib import Path

import pytest

from support import results
from support.cgroups import NoCgroup
from support.jdks import BUILD, EVERY_JDK, LeftOutJdk, MissingJdk

IS_CI = os.environ.get("CI") == "true"
# A shell's background job ignores SIGINT, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# With the usual threshold, reading a large JSON document spends most of its time looking for cycles.
gc.set_threshold(1_000_000)


def thinned(items):
    """Of each test's JVMs, every fourth and the last."""
    matrices = defaultdict(list)
    for item in items:
        row = item.callspec.params if hasattr(item, "callspec") else {}
        rest = {key: value for key, value in row.items() if key not in ("name", "flags", "threads")}
        matrices[(item.originalname, repr(rest)) if row.get("name") in EVERY_JDK else item].append(item)
    kept = {item for rows in matrices.values() for item in rows[::4] + rows[-1:]}
    return [item for item in items if item in kept]


def applies(item):
    row = item.callspec.params if hasattr(item, "callspec") else {}
    conditions = [marker.kwargs["when"] for marker in item.iter_markers("applies")]
    return all(condition(row) if callable(condition) else condition for condition in conditions)


def not_run_in(build, items):
    done = {case.name for case in results.pytest_cases(build)}
    return [item for item in items if item.nodeid not in done or item.get_closest_marker("both_builds")]


def pytest_collection_modifyitems(config, items):
    """Picks the cases by JLOUPE_MATRIX and JLOUPE_TESTED_IN. pytest counts the rest as deselected."""
    matrix = os.environ.get("JLOUPE_MATRIX", "usual")
    if matrix not in ("thorough", "usual", "thin"):
        raise pytest.UsageError(f"JLOUPE_MATRIX is {matrix!r}; it can be thorough, usual or thin")
    kept = [item for item in items if matrix == "thorough" or not item.get_closest_marker("thorough")]
    kept = list(filter(applies, kept))
    kept = thinned(kept) if matrix == "thin" else kept
    if other_build := os.environ.get("JLOUPE_TESTED_IN"):
        kept = not_run_in(Path(other_build), kept)
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    config.has_dropped_all = bool(items) and not kept
    items[:] = kept


def pytest_sessionfinish(session, exitstatus):
    if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and session.config.has_dropped_all:
        session.exitstatus = pytest.ExitCode.OK


def cpu_seconds():
    return sum(os.times()[:4])


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    item.case = results.Case(item.nodeid)
    wall, cpu = time.monotonic(), cpu_seconds()
    yield
    item.case.wall, item.case.cpu = time.monotonic() - wall, cpu_seconds() - cpu
    results.record(BUILD, item.case)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    """Under CI=true a case may be skipped only for a JDK that can no longer be had."""
    report = (yield).get_result()
    excused = LeftOutJdk if IS_CI else (MissingJdk, NoCgroup, pytest.skip.Exception)
    if call.excinfo and call.excinfo.errisinstance(excused):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), 0, str(call.excinfo.value))
        item.case.reason = str(call.excinfo.value)
    elif report.skipped:
        report.outcome = "failed"
        report.longrepr = f"under CI=true no case may be skipped: {call.excinfo.value}"
    if not report.passed and item.case.outcome != "failed":
        item.case.outcome = report.outcome


@pytest.fixture(scope="session", autouse=True)
def remove_shared_folders(request, tmp_path_factory):
    """pytest would keep those of its last three runs, with their cores."""
    yield
    if not request.session.testsfailed:
        shutil.rmtree(tmp_path_factory.getbasetemp())


@pytest.fixture
def folder(request):
    """An empty folder. A failed test keeps it, but under CI=true not the large files in it."""
    path = BUILD / "test-runs" / re.sub(r"[^\w.-]+", "_", request.node.nodeid)[-150:]
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(parents=True)
    yield path
    if request.node.case.outcome != "failed":
        shutil.rmtree(path)
    elif IS_CI:
        for file in path.rglob("*"):
            if file.is_file() and file.stat().st_size > 10_000_000:
                file.unlink()
