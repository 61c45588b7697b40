"""The filters and the other formats of `stack`."""

import collections
import os
import pty
import re
import subprocess

import pytest

from support import cli
from support.dumps import parse_threads
from support.jdks import jdk
from support.jvm import run_program


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    flags = ["-Djdk.virtualThreadScheduler.parallelism=16"]
    with run_program(jdk("25"), tmp_path_factory.mktemp("zoo"), "VirtualZoo", flags) as jvm:
        jvm.stop()
        yield jvm


def names(*arguments):
    return sorted(thread["name"] for thread in cli.run_json("stack", *arguments)["threads"])


def test_thread_filter_takes_a_pattern_or_an_id(zoo):
    assert names("--thread", "^lock (left|right)$", zoo.pid) == ["lock left", "lock right"]
    assert names(zoo.pid, "--thread", "thawed") == ["partly thawed"]
    (thread,) = cli.run_json("stack", "--thread", "refrozen", zoo.pid)["threads"]
    assert names("--thread", f"#{thread['id']}", zoo.pid) == ["refrozen"]


def test_state_filter(zoo):
    assert names("--state", "blocked", zoo.pid) == ["contender", "mixed platform", "monitor left", "monitor right"]
    assert names("--state", "BLOCKED,TIMED_WAITING", "--thread", "^(sleeper|contender|holder)", zoo.pid) == [
        "contender",
        "sleeper",
    ]


def test_a_filter_that_nothing_passes_says_so_and_still_shows_deadlocks(zoo):
    result = cli.run("stack", "--thread", "nobody", zoo.pid)
    assert "passes the filter" in result.stderr
    assert not parse_threads(result.stdout) and "Found 3 deadlocks." in result.stdout


def test_groups_hold_every_thread_once_with_its_own_frames(zoo):
    threads = {thread["id"]: thread for thread in cli.run_json("stack", zoo.pid)["threads"]}
    document = cli.run_json("stack", "--group", zoo.pid)
    cli.check_schema(document)
    groups = document["groups"]

    def lines(thread):
        return thread["state"], [(frame["class"], frame["method"], frame["line"]) for frame in thread["frames"]]

    def own_lines(thread):
        return [line for line in lines(thread)[1] if not re.match(r"(java|jdk|sun)\.|.*\$\$Lambda", line[0])]

    assert sorted(member["id"] for group in groups for member in group["threads"]) == sorted(threads)
    for group in groups:
        assert lines(threads[group["threads"][0]["id"]]) == lines(group)
        assert group["inner_frames_differ"] == any(lines(threads[each["id"]]) != lines(group)
                                                   for each in group["threads"])
        assert all(own_lines(threads[each["id"]]) == own_lines(group) for each in group["threads"])
    order = [(["blocked", "running", "waiting", "idle"].index(each["occupation"]), -each["count"]) for each in groups]
    assert order == sorted(order) and groups[0]["occupation"] == "blocked" and groups[-1]["occupation"] == "idle"
    assert any(group["inner_frames_differ"] for group in groups)
    assert re.search(
        r'\n300 virtual threads: "" #\d+, .* and 295 more\n   java.lang.Thread.State: WAITING',
        cli.run("stack", "--group", zoo.pid).stdout,
    )


def test_collapsed_counts_each_stack(zoo):
    expected = collections.Counter(
        ";".join(f"{frame['class']}.{frame['method']}" for frame in reversed(thread["frames"])) or "[no Java frames]"
        for thread in cli.run_json("stack", zoo.pid)["threads"]
    )
    assert sorted(cli.run("stack", "--collapsed", zoo.pid).stdout.splitlines()) == sorted(
        f"{stack} {count}" for stack, count in expected.items()
    )


@pytest.mark.parametrize("no_color, expected", [("", True), ("1", False)])
def test_color_appears_only_on_a_terminal(zoo, no_color, expected):
    assert "\033" not in cli.run("stack", zoo.pid).stdout
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [cli.JLOUPE, "stack", "--thread", "^main$", str(zoo.pid)],
        stdout=theirs,
        env={**os.environ, "TERM": "xterm", "NO_COLOR": no_color},
    ):
        shown = b""
        while b"deadlocks." not in shown:
            shown += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert (b'\033[1m"main"' in shown) == expected


def test_output_that_cannot_be_written_is_a_failure(zoo):
    with open("/dev/full", "w") as full:
        result = subprocess.run([cli.JLOUPE, "stack", str(zoo.pid)], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1 and "No space left" in result.stderr
