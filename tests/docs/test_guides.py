"""Follows each guide as its reader would, with the commands, the output and the fix that its own text has.

A `text` block is what the program logs, a `console` block has commands with their output, and a `diff` is the fix.
"""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from docs.pages import blocks, first_difference, runs
from docs.pod import Pod
from support import cli
from support.jdks import BUILD, ROOT, jdk
from support.jvm import kernel_keeps_cores
from support.processes import spawn

GUIDES = ROOT / "docs/guides"
YAMA = Path("/proc/sys/kernel/yama/ptrace_scope")


def blocks_of(guide, language):
    return [text for kind, text in blocks(GUIDES / f"{guide}.md") if kind == language]


def runs_of(guide):
    return [run for console in blocks_of(guide, "console") for run in runs(console)]


def assert_shown(shown, printed):
    assert first_difference(shown, printed) is None, printed


def await_log(folder, shown, has_ended=lambda: False):
    deadline = time.monotonic() + 120
    while True:
        is_last = has_ended() or time.monotonic() > deadline
        log = (folder / "log").read_text()
        if first_difference(f"...\n{shown}...", log) is None:
            return
        assert not is_last, log
        time.sleep(0.1)


def environment():
    return {**os.environ, "PATH": f"{BUILD}:{jdk('17').home}/bin:{os.environ['PATH']}", "MALLOC_ARENA_MAX": "1"}


def program_of(guide):
    return re.search(r"`demo/start (\w+)`", (GUIDES / f"{guide}.md").read_text())[1]


def fixed_demo(guide, folder):
    demo = shutil.copytree(ROOT / "demo", folder / "demo")
    source = demo / f"{program_of(guide)}.java"
    (diff,) = blocks_of(guide, "diff")
    for hunk in diff.split("...\n"):
        old, new = ("".join(line[1:] for line in hunk.splitlines(True) if line[0] != sign) for sign in "+-")
        assert source.read_text().count(old) == 1, old
        source.write_text(source.read_text().replace(old, new))
    return demo


@contextlib.contextmanager
def started(guide, folder, logged, demo=ROOT / "demo", set_up=":"):
    with open(folder / "log", "w") as log:
        process = spawn(["sh", "-c", f'{set_up} && exec "$@"', "sh", demo / "start", program_of(guide)], cwd=folder,
                        env=environment(), stdout=log, stderr=log)
    try:
        await_log(folder, logged, lambda: process.poll() is not None)
        yield process
    finally:
        process.terminate()
        process.wait()


def run(command, pid, folder):
    program, *arguments = shlex.split(command.replace("4242", str(pid)))
    assert program == "jloupe"
    return cli.run(*arguments, cwd=folder).stdout


def test_output_is_compared_but_for_what_varies():
    shown = '1. "http-2" holds 4 of 1.5 MiB\n...\nat Orders.main(Orders.java:7)\nat Pool.get(Pool.java:9)\n'
    printed = '1. "http-11" holds 4\n of 900 B\nmore\n  at Orders.main(Orders.java:7)\n  at Pool.get(Pool.java:10)\n'
    assert first_difference(shown, printed) is None
    for old, new in ("holds 4", "holds 5"), (":7", ":8"), ("1. ", "x\n1. "), (":7)", ":7)\nx"), (":10)", ":10)\nx"):
        assert first_difference(shown, printed.replace(old, new))


def test_the_readme_shows_the_run_of_the_demo():
    (console,) = [text for kind, text in blocks(ROOT / "README.md") if kind == "console"]
    printed = subprocess.check_output([ROOT / "demo/run", cli.JLOUPE], env=environment(), text=True)
    assert_shown(f"...\n{console}", printed)
    threads_in_jstack = printed.partition("$ jloupe")[0]
    assert threads_in_jstack.count("parking to wait for") == threads_in_jstack.count("- None") == 2


@pytest.mark.parametrize("guide", ["hang", "cpu", "memory"])
def test_a_guide_to_a_running_program(guide, folder):
    with started(guide, folder, blocks_of(guide, "text")[0]) as process:
        assert runs_of(guide)
        for command, shown in runs_of(guide):
            assert_shown(shown, run(command, process.pid, folder))


@pytest.mark.parametrize("writer", [pytest.param("kernel", marks=pytest.mark.applies(when=kernel_keeps_cores())),
                                    "jloupe"])
def test_the_guide_to_a_crash(writer, folder):
    (flag,) = blocks_of("crash", "sh")
    set_up = f"ulimit -c 0 && export JAVA_TOOL_OPTIONS={shlex.quote(flag.strip())}"
    with started("crash", folder, blocks_of("crash", "text")[0],
                 set_up="ulimit -c unlimited" if writer == "kernel" else set_up) as process:
        process.wait()
    (core,) = folder.glob("core*")
    core.rename(folder / "core")
    why, variables = runs_of("crash")
    assert_shown(why[1], answer := run(why[0], process.pid, folder))
    for command in variables[0], re.search("jloupe stack --locals.*", answer)[0]:
        assert_shown(variables[1], run(command, process.pid, folder))


@contextlib.contextmanager
def feeds_pod(folder, is_restricted):
    java = jdk("17")
    # The sanitizers have no static form. Their build finds its libraries in the pod, whose root has the host's.
    shutil.copy(static if (static := BUILD / "jloupe-static").exists() else cli.JLOUPE, folder / "jloupe")
    with Pod("feeds-0", folder, is_restricted) as pod, open(folder / "log", "w") as log:
        classes = java.compile(ROOT / "demo/Feeds.java")
        pod.start_app(java, classes, ["-Xmx64m", "-XX:+UseG1GC", "Feeds"], 256 << 20, log)
        await_log(folder, blocks_of("kubernetes", "text")[0])
        yield pod
        assert pod.containers["app"][1].oom_kills() == 0


def follow_in(pod, kind, text):
    for command, shown in runs(text) if kind == "console" else [(line, None) for line in text.splitlines()]:
        program, *words = shlex.split(command)
        assert program == "kubectl"
        printed = pod.kubectl(*words)
        if shown:
            assert_shown(shown, printed.decode())


def test_the_guide_to_kubernetes(folder):
    with feeds_pod(folder, is_restricted=False) as pod:
        for kind, text in blocks(GUIDES / "kubernetes.md"):
            if kind in ("sh", "console"):
                follow_in(pod, kind, text)
    assert "Feeds.CLIENTS" in (folder / "feeds.html").read_text()


@pytest.mark.applies(when=not YAMA.exists() or YAMA.read_text() == "0\n")
def test_a_restricted_pod_needs_the_jvms_user_and_group(folder):
    (set_up,) = [text for _, text in blocks(ROOT / "docs/reference/containers.md") if "--profile=restricted" in text]
    with feeds_pod(folder, is_restricted=True) as pod:
        follow_in(pod, "sh", set_up)
        follow_in(pod, "console", *blocks_of("kubernetes", "console"))
        pod.containers["loupe"] = (*pod.containers["loupe"][:2], ["--reuid=1000", "--regid=0", "--clear-groups"])
        with pytest.raises(AssertionError, match="runs with group 1000.*runAsGroup"):
            pod.execute("feeds-0", "loupe", ["/tmp/jloupe", "why", "1"])


@pytest.mark.thorough
@pytest.mark.parametrize("guide, command, cause", [
    ("hang", "jloupe why 4242", "orders-db\" has"),
    ("cpu", "jloupe profile --seconds 1 --collapsed 4242", "ArrayList"),
    ("memory", "jloupe memory 4242", "× Catalog$Page"),
    ("kubernetes", "jloupe memory 4242", "Deflaters held by"),
    ("crash", None, None),
])
def test_the_fix_of_a_guide_removes_the_cause(guide, command, cause, folder):
    with started(guide, folder, blocks_of(guide, "text")[-1], fixed_demo(guide, folder)) as process:
        if command:
            assert cause not in run(command, process.pid, folder)
        else:
            assert process.wait() == 0
