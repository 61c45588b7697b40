"""What `profile` finds, against what the JVM itself has measured."""

import os
import re
import subprocess
from collections import Counter

import pytest

from support import cli
from support.browser import Browser
from support.jdks import MAIN, NEWER
from support.shares import parse_collapsed, percentages, playing, run_shares, total_in

FAST = ("--rate", 1000, "--seconds", 0.5)
PPROF = ["/usr/lib/go-1.19/bin/go", "tool", "pprof"]


@pytest.fixture(scope="module")
def jvm(tmp_path_factory):
    with run_shares("25", tmp_path_factory.mktemp("shares")) as jvm:
        yield jvm


def profiles(jvm, samples, *options):
    """As many as it takes to have that many samples."""
    documents = []
    while sum(document["samples"] for document in documents) < samples:
        documents.append(cli.run_json("profile", jvm.pid, *FAST, *options, status=(0, 3)))
    return documents


def collapsed(jvm, *options):
    return parse_collapsed(cli.run("profile", jvm.pid, *FAST, "--collapsed", *options, status=(0, 3)).stdout)


def seconds_by_name(documents, member, figure="seconds"):
    sums = Counter()
    for document in documents:
        for each in document[member]:
            sums[each["name"]] += each[figure]
    return sums


def check_shares(jvm, scene, *options):
    """With 600 samples, chance alone gives an error of about 2 points."""
    with playing(jvm, scene) as spent:
        documents = profiles(jvm, 600, *options)
    totals = seconds_by_name(documents, "methods", "total_seconds")
    assert percentages(Counter({name: totals[name] for name in spent})) == pytest.approx(percentages(spent), abs=12)
    assert sum(document["lost_samples"] for document in documents) <= 6
    return documents


@pytest.mark.parametrize("name, flags", [
    ("8", []),
    *(pytest.param(name, [], marks=pytest.mark.thorough) for name in MAIN[1:] + NEWER),
    pytest.param("17", ["-Xint"], marks=pytest.mark.thorough),
    pytest.param("21", ["-XX:+UseZGC"], marks=pytest.mark.thorough),
])
def test_known_shares(name, flags, folder):
    with run_shares(name, folder, flags) as jvm:
        documents = check_shares(jvm, "steady")
    cli.check_schema(documents[0])
    assert seconds_by_name(documents, "methods", "self_seconds").most_common(1)[0][0] == "Shares.spin"
    assert seconds_by_name(documents, "threads").most_common(1)[0][0] == "steady"


@pytest.mark.parametrize("scene", ["bursts", "kernel", "brief", "pool"])
def test_work_that_is_hard_to_meet_gets_its_share(jvm, scene):
    check_shares(jvm, scene)


def test_a_threads_time_is_what_the_kernel_has_counted(jvm):
    with playing(jvm, "steady bursts") as spent:
        documents = profiles(jvm, 300)
    threads = seconds_by_name(documents, "threads")
    for document in documents:
        unshown = sum(thread["seconds"] for thread in document["unshown_threads"])
        assert document["profiled_seconds"] + unshown == pytest.approx(document["cpu_seconds"], abs=0.001)
    assert 0 < threads["bursts"] <= (spent["Shares.longBurst"] + spent["Shares.shortBursts"]) / 1e9 * 1.05
    assert threads["bursts"] < threads["steady"] and "auditor" not in threads


def test_the_text_has_methods_paths_and_the_note_on_inlining(jvm):
    with playing(jvm, "steady"):
        while "Shares.heavy" not in (text := cli.run("profile", jvm.pid, *FAST, status=(0, 3)).stdout):
            pass
    assert re.match(rf"CPU profile of process {jvm.pid} over [\d.]+ s: [\d,]+ samples?, \d+ lost\.\n", text)
    assert re.search(r"METHOD \(HOTTEST LINE\)\n +[\d.]+% +[\d.]+%  Shares\.spin \(Shares\.java:\d+\)\n", text)
    assert re.search(r"%  Shares\.spin \(Shares\.java:\d+\)\n +from Shares\.heavy \(Shares\.java:\d+\)\n", text)
    note = text.rpartition("\n\n")[2].splitlines()
    assert re.search(r"the line is approximate.*-XX:\+DebugNonSafepoints", " ".join(note))
    assert max(map(len, note)) <= 100


@pytest.mark.parametrize("name, flags", [
    ("21", []),
    *(pytest.param(name, [], marks=pytest.mark.thorough) for name in ["25", *NEWER]),
    *(pytest.param("25", [f"-XX:+Use{gc}GC"], marks=pytest.mark.thorough) for gc in ("Z", "Shenandoah", "Parallel")),
])
def test_a_virtual_threads_stack_is_whole(name, flags, folder):
    stacks = Counter()
    with run_shares(name, folder, flags) as jvm, playing(jvm, "virtual allocate"):
        while total_in(stacks, "Shares.heavy") < 300:
            stacks += collapsed(jvm)
    for stack in stacks:
        if "Shares.heavy" in stack:
            assert stack.count("Shares.descend") == 101 and "java.lang.VirtualThread.run" in stack, stack
            assert not any("ForkJoin" in frame for frame in stack), stack


def test_wall_clock_time_says_what_each_thread_waits_for(jvm):
    document = cli.run_json("profile", jvm.pid, "--wall", "--seconds", 1)
    cli.check_schema(document)
    seconds = document["seconds"]
    waits, threads = seconds_by_name([document], "waits"), seconds_by_name([document], "threads")
    assert threads["clerk"] == waits["waiting for a monitor of class Shares$Ledger"] == pytest.approx(seconds, rel=0.25)
    assert waits["reading from a socket"] == pytest.approx(seconds, rel=0.25)
    assert waits["waiting for a CountDownLatch with no time limit"] == pytest.approx(300 * seconds, rel=0.25)
    assert waits["sleeping"] == pytest.approx(101 * seconds, rel=0.25)
    assert "Shares.awaitOrders" in [frame["name"] for frame in document["paths"][0]["frames"]]
    assert not any("Compiler" in name for name in threads)


def test_wall_clock_time_of_a_thread_that_runs_and_sleeps(jvm):
    with playing(jvm, "bursts"):
        documents = profiles(jvm, 300, "--wall", "--thread", "^bursts$")
    waits = seconds_by_name(documents, "waits")
    assert waits.total() == pytest.approx(sum(document["seconds"] for document in documents), rel=0.1)
    assert waits["running"] > 0 and waits["waiting with a time limit"] > 0


@pytest.mark.parametrize("pattern, method", [("^order-17$", "Shares.awaitOrders"), ("^auditor", "Shares.nap")])
def test_a_filter_picks_one_thread_among_many(jvm, pattern, method):
    stacks = parse_collapsed(cli.run("profile", jvm.pid, "--wall", "--seconds", 0.3, "--thread", pattern,
                                     "--collapsed").stdout)
    (stack,) = stacks
    assert method in stack and stack[-1].startswith("[")


def test_a_filter_that_matches_nothing_says_so(jvm):
    with playing(jvm, "steady"):
        result = cli.run("profile", jvm.pid, "--seconds", 0.2, "--thread", "nobody")
    assert "Shares" not in result.stdout and 'no thread that matches "nobody"' in result.stderr


def test_the_collectors_time_is_told_and_mixed_shows_it(jvm):
    with playing(jvm, "collect"):
        text = cli.run("profile", jvm.pid, *FAST, status=(0, 3)).stdout
        documents = profiles(jvm, 50, "--mixed")
    assert re.search(r"Threads that run no Java code used [\d.]+ s \((GC Thread|VM Thread).*--mixed shows them", text)
    assert re.match("GC Thread|VM Thread", seconds_by_name(documents, "threads").most_common(1)[0][0])
    assert any(name.endswith("::call_run()") for name in seconds_by_name(documents, "methods", "total_seconds"))


def test_mixed_shows_native_frames_above_java_ones(jvm):
    stacks = Counter()
    with playing(jvm, "kernel"):
        while not total_in(stacks, "readBytes"):
            stacks += collapsed(jvm, "--mixed")
    assert all(stack.index("Shares.inKernel") < stack.index("readBytes") for stack in stacks if "readBytes" in stack)


def test_pprof_reads_the_same_times(jvm, folder):
    file = folder / "wall.pprof"
    document = cli.run_json("profile", jvm.pid, "--wall", "--seconds", 0.3, "-o", file)
    assert document["file"] == str(file) and file.stat().st_mode & 0o777 == 0o600

    def pprof(*options):
        result = subprocess.run([*PPROF, *options, file], capture_output=True, text=True, check=True, timeout=120,
                                env={**os.environ, "GOCACHE": str(folder / "cache")})
        return result.stdout

    table = pprof("-top", "-unit=us", "-nodefraction=0")
    totals = {name: float(time) / 1e6 for time, name in re.findall(r"([\d.]+)us +[\d.]+%  (.*)", table)}
    assert "Type: wall" in table
    ours = seconds_by_name([document], "methods", "total_seconds")
    for method in ("Shares.awaitOrders", "Shares.audit", "Shares.nap"):
        assert totals[method] == pytest.approx(ours[method], abs=1e-3)
    traces = pprof("-traces", "-lines", "-tagfocus=thread=clerk")
    assert re.search(r"\[waiting for a monitor of class Shares\$Ledger\].*\n +Shares\.audit Shares\.java:\d+", traces)


def test_the_page_draws_the_flame_graph(jvm, folder):
    page = folder / "wall.html"
    cli.run("profile", jvm.pid, "--wall", "--seconds", 0.3, "-o", page)
    with Browser(folder / "browser") as browser:
        browser.open(page)
        assert browser.errors == [] and browser.requests == [page.as_uri()]
        assert browser.each("h1") == [f"Wall-clock profile of process {jvm.pid}"]
        (label,) = [each for each in browser.each(".flame", "it.ariaLabel") if each.startswith("Shares.awaitOrders:")]
        assert 60 < float(re.search(r"([\d.]+)%", label)[1]) < 85
        browser.type("input + input", "<b>")
        flames = browser.each(".flame")
        assert "[reading from a socket]" in flames and "Shares.awaitOrders" not in flames
        assert browser.each("#methods tbody tr") and browser.errors == []

        browser.click(".flame[title^='[reading from a socket]']")
        zoomed = browser.each(".flame")
        browser.type("input", "[reading from a socket]")
        browser.reload()
        assert browser.each(".flame") == zoomed != flames and browser.each(".flame.match") == zoomed[-1:]
        assert re.search(r"took \d+ ms, which is [\d.]+% of the time", browser.each(".found")[0])
        browser.press("Escape")
        assert browser.each(".flame") == flames and browser.errors == []
        browser.open(page, width=390, scripts=False)
        assert "Shares.awaitOrders" in browser.each("main", "it.innerText")[0]
        assert browser.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.parametrize("options, message", [
    ("--seconds 0", "--seconds takes a number of seconds"),
    ("--seconds 1m", "--seconds takes a number of seconds"),
    ("--seconds nan", "--seconds takes a number of seconds"),
    ("--rate 0", "--rate takes a whole number from 1 to 10000"),
    ("--rate 10001", "--rate takes a whole number from 1 to 10000"),
    ("-o cpu.svg", "must end in .html or .pprof"),
    ("--json --collapsed", "two formats"),
    ("--thread (", "regular expression"),
])
def test_bad_options_are_refused_before_sampling(jvm, options, message):
    assert message in cli.run("profile", jvm.pid, "--force", *options.split(), status=2).stderr


def test_a_core_is_refused_with_the_remedy(jvm, folder):
    cli.run("capture", jvm.pid, "-o", folder / "core")
    for command in ("profile", "top"):
        assert "jloupe stack --group" in cli.run(command, folder / "core", status=2).stderr
