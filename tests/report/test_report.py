"""The page, in a real browser."""

import json
import re

import pytest

from support import cli
from support.browser import Browser
from support.heaps import parse_histogram
from support.troubles import QUIET, run_troubles, sleeping_jloupe, why

HOSTILE = "</script><!--<script><img src=x onerror=alert(1)>\"'&amp;"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    """A core, and the JVM's own histogram of it."""
    folder = tmp_path_factory.mktemp("troubled")
    flags = [*QUIET, "-Dsecret=swordfish", "-XX:OnError=echo sesame", f"-Dhostile={HOSTILE}"]
    with run_troubles("17", folder, "Troubles", "deadlock endedOwner queue oddNames", flags) as jvm:
        assert jvm.ask("hoard") == "DONE"
        histogram = parse_histogram(jvm.jcmd("GC.class_histogram"))
        cli.run("capture", jvm.pid, "-o", folder / "core")
    yield folder / "core", histogram
    (folder / "core").unlink()


def show(browser, target, folder, *options):
    page = folder / "report.html"
    result = cli.run_json("report", target, "-o", page, "--force", *options)
    cli.check_schema(result)
    assert result["file_bytes"] == page.stat().st_size < 5_000_000
    browser.open(page)
    assert browser.errors == [] and browser.requests == [page.as_uri()]
    return page


def status(browser):
    return browser.each(".groups > .status")[0]


def test_findings_and_the_wait_graph(browser, troubled, folder):
    page = show(browser, troubled[0], folder)
    assert page.stat().st_mode & 0o777 == 0o600
    document = why(troubled[0])
    assert browser.each(".finding h3 span:last-child") == [each["title"] for each in document["findings"]]
    assert browser.each(".checks .badge").count("found") == 3
    assert "Stage.lambda" in browser.each(".finding .stack")[0] and "Thread.run" not in browser.each(".stack")[0]
    browser.click(".finding button.gap")
    assert "Thread.run" in browser.each(".finding .stack")[0]

    trees = browser.each("#waits figure", "[...it.querySelectorAll('.wait b')].map(label => label.textContent)")
    assert sorted(trees[0]) == ['"deposit"', '"withdrawal"', "2 threads", "ReentrantLock", "Troubles$Ledger"]
    assert browser.each("#waits figure", "it.querySelectorAll('.arrow.stuck').length")[0] == 4
    assert browser.each("#waits figcaption") == ["and 2 more like this"]
    assert ['"careless"', "ReentrantLock", "6 threads"] in trees
    (queue,) = [tree for tree in trees if tree[0].startswith("data from 127.0.0.1:")]
    assert queue[1:] == ['"querier"', "Troubles$Connection", '"refresher"', "ReentrantLock", "8 threads"]
    assert_no_overlap(browser.each("#waits .wait", "it.getBoundingClientRect().toJSON()"))

    colors = []
    for scheme in ("light", "dark"):
        browser.open(page, scheme, width=420)
        colors += browser.each("body", "getComputedStyle(it).backgroundColor.match(/\\d+/g).map(Number)")
        assert browser.evaluate("document.documentElement.scrollWidth") <= 420
    assert min(colors[0]) > 200 and max(colors[1]) < 50


def assert_no_overlap(boxes):
    for index, one in enumerate(boxes):
        for other in boxes[:index]:
            assert (min(one["right"], other["right"]) - max(one["left"], other["left"]) < 0.1 or
                    min(one["bottom"], other["bottom"]) - max(one["top"], other["top"]) < 0.1), (one, other)


def test_stacks(browser, troubled, folder):
    show(browser, troubled[0], folder)
    groups = cli.run_json("stack", "--group", troubled[0])["groups"]
    total = sum(group["count"] for group in groups)
    assert status(browser) == f"{total} threads in {len(groups)} groups"
    widths = dict(browser.each(".flame", "[it.ariaLabel.split(':')[0], parseFloat(it.style.width)]"))
    assert widths["Troubles.transfer"] == pytest.approx(100 * 3 / total, abs=0.01)
    assert_no_overlap(browser.each(".flame", "it.getBoundingClientRect().toJSON()"))

    browser.click(".flame[aria-label^='Troubles.transfer']")
    assert status(browser) == "3 threads in 1 group"
    assert "100%" in browser.each(".flame", "it.textContent.includes('Troubles.transfer') && it.style.width")
    browser.click(".group summary")
    (deposit,) = [group for group in groups if group["threads"][0]["name"] == "deposit"]
    shown = browser.each(".group .stack .frame")
    assert len(shown) == len(deposit["frames"]) and "locked <various> (a Troubles$Ledger)" in "".join(shown)
    assert all(frame["method"] in text for frame, text in zip(deposit["frames"], shown))
    browser.click(".flame", "all threads")
    assert status(browser).startswith(f"{total} threads")

    browser.click(".chip", "BLOCKED")
    assert status(browser).startswith(f"{sum(each['count'] for each in groups if each['state'] == 'BLOCKED')} threads")
    browser.click(".chip", "All")
    for query, count in (("TROUBLES.QUERY", 2), ("request-3", 1), ("$Connection", 2), ("no such thing", 0),
                         (f"#{deposit['threads'][1]['id']}", 1)):
        browser.type("#stacks input", query)
        assert status(browser).startswith(f"{count} thread"), query


def test_the_account_is_that_of_memory(browser, troubled, folder):
    memory = cli.run_json("memory", troubled[0])
    show(browser, troubled[0], folder)
    assert browser.each("#account .answer p") == memory["answer"]
    rows = dict(browser.each("#account tbody tr", "[it.cells[0].firstChild.textContent, it.cells[1].textContent]"))
    assert float(rows["In all"].removesuffix(" MiB")) == pytest.approx(memory["resident_bytes"] / 2**20, abs=0.1)
    assert {"Java heap: live", "Thread stacks", "Direct memory", "the boot loader"} <= set(rows)


def test_memory(browser, troubled, folder):
    core, histogram = troubled
    show(browser, core, folder)
    retained = cli.run_json("retained", core)
    top = retained["objects"][0]
    assert top["class"] == "Hoards$Registry"
    memory = cli.run_json("memory", core)
    assert (memory["leak_suspects"] + memory["other_holders"])[0]["summary"] in browser.each(".suspects li")[0]
    area = browser.each(".treemap", "it.clientWidth * it.clientHeight")[0]
    label, first = browser.each(".tile", "[it.textContent, it.offsetWidth * it.offsetHeight]")[0]
    assert label.startswith("Hoards$Registry") and label.endswith("held by static Hoards.REGISTRY")
    assert first / area == pytest.approx(top["retained_bytes"] / retained["reachable_bytes"], abs=0.01)
    assert_no_overlap(browser.each(".tile[style*='--level: 0']", "it.getBoundingClientRect().toJSON()"))
    assert len(browser.each(".tile[style*='--level: 0']")) > 10

    browser.click(".tile", "Session")
    assert browser.each(".trail button")[1:] == ["Hoards$Registry", "2,000 × Hoards$Session"]
    assert browser.each(".tile b") == ["2,000 × Hoards$Session", "2,000 × byte[]"]
    browser.click(".trail button")
    assert len(browser.each(".trail button")) == 1

    browser.type("#classes input", "$session")
    (row,) = browser.each(".histogram tbody tr", "[...it.cells].map(cell => cell.textContent)")
    ((_, instances, size),) = [each for each in histogram if each[0] == "Hoards$Session"]
    assert row[:3] == ["Hoards$Session", f"{instances:,}", f"{size / 1024:.1f} KiB"]
    browser.type("#classes input", "a")
    browser.click(".histogram th button", "Instances")
    counts = [int(text.replace(",", "")) for text in browser.each(".histogram td:nth-child(2)")]
    assert counts == sorted(counts, reverse=True) and len(counts) == 15
    assert ["Collector", "Serial"] in browser.each(".pairs tr", "[...it.cells].map(cell => cell.textContent)")


def test_text_stays_text_and_secrets_stay_out(browser, troubled, folder):
    secrets = {"--properties": ["sesame", "queue oddNames"], "--values": ["hunter2"]}
    for options in ([], ["--properties"], ["--values"]):
        text = show(browser, troubled[0], folder, *options).read_text()
        shown = browser.each("main")[0] + browser.evaluate(
            "document.querySelector('.tile').onmouseenter(); document.querySelector('.detail').textContent")
        for option, words in secrets.items():
            # The properties are in the heap too, so a field's value can be one.
            for word in words if (option, options) != ("--properties", ["--values"]) else []:
                assert (word in text) == (word in shown) == (option in options), (word, options)
        assert "swordfish" not in text or options == ["--values"]
        assert len(browser.each("script, img")) == 2
        assert f'"{HOSTILE}" has ended' in "".join(browser.each(".finding h3"))
    browser.type("#stacks input", "odd")
    assert "odd \\u202e\\u0000\\u000a\ufffd 線" in "".join(browser.each(".who"))


def test_a_process_in_good_health(browser, folder):
    with run_troubles("8", folder, "Troubles") as jvm:
        show(browser, jvm.pid, folder)
        assert browser.each(".finding h3") == ["Nothing found"] and browser.each(".tile")
        assert "No thread waits" in browser.each("#waits")[0]
        show(browser, jvm.pid, folder, "--no-heap")
        assert "The heap was not read." in browser.each("#memory")[0]
        assert "--force" in cli.run("report", jvm.pid, "-o", folder / "report.html", status=1).stderr
        assert "-o FILE" in cli.run("report", jvm.pid, status=2).stderr
        show(browser, jvm.core(), folder)
    cli.run("report", folder / "report.html", "-o", folder / "none.html", status=1)
    assert not (folder / "none.html").exists()


def test_a_process_that_ends_meanwhile(browser, folder):
    page = folder / "report.html"
    with run_troubles("17", folder, "Troubles", "deadlock passingQueue") as jvm:
        with sleeping_jloupe("report", "--wait", 1000, jvm.pid, "-o", page) as writing:
            jvm.process.kill()
            jvm.process.wait()
            assert writing.wait() == 3
    browser.open(page)
    assert browser.errors == [] and "The heap was not read" in "".join(browser.each(".warning"))
    (title,) = browser.each(".finding h3 span:last-child")
    assert title.startswith("Deadlock")


def test_a_crowd_with_all_different_names_and_stacks(browser, folder):
    flags = [*QUIET, "-Xmx1g", "-Xmn400m", "-Dcrowd=100000", "-Dstacks=100000"]
    with run_troubles("25", folder, "VirtualTroubles", "deadlock crowd", flags) as jvm:
        page = show(browser, jvm.pid, folder, "--no-heap")
    data = json.loads(browser.each("#data")[0])
    left_out = int(re.search(r"leaves out ([\d,]+) threads", browser.each(".omissions")[0])[1].replace(",", ""))
    shown = int(status(browser).split()[0].replace(",", ""))
    assert shown + left_out == data["thread_count"] > 100_000 and shown > 10_000 and page.stat().st_size > 3_000_000
    assert browser.each(".finding h3")[0].startswith("1Deadlock")
    browser.type("#stacks input", "Reference Handler")
    assert status(browser) == "1 thread in 1 group"
