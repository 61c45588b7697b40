"""The page, in a real browser."""

import json
import re

import pytest

from support import cli
from support.heaps import parse_histogram
from support.jvm import kernel_keeps_cores
from support.libraries import run_scenes, why_of_all
from support.pages import assert_no_overlap, found, search, show, status, visible_text
from support.troubles import QUIET, run_troubles, sleeping_jloupe, why

HOSTILE = "</script><!--<script><img src=x onerror=alert(1)>\"'&amp;"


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


def test_findings_and_the_wait_graph(browser, troubled, folder):
    page = show(browser, troubled[0], folder)
    assert page.stat().st_mode & 0o777 == 0o600
    document = why(troubled[0])
    assert browser.each(".finding h3 span:last-child") == [each["title"] for each in document["findings"]]
    assert browser.each(".checks .badge").count("found") == 3
    assert browser.each(".contents a") == [each["title"] for each in document["findings"]]
    assert "Stage.lambda" in visible_text(browser, ".stack") and "Thread.run" not in visible_text(browser, ".stack")
    browser.click("#finding-1 .stack .fold:last-of-type summary")
    assert "Thread.run" in visible_text(browser, ".stack")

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


def test_the_findings_show_without_scripts(browser, troubled, folder):
    browser.open(show(browser, troubled[0], folder), scripts=False)
    document, text = why(troubled[0]), visible_text(browser, "main")
    assert not browser.each(".flame") and "Scripts are off" in text and "ALL THREADS" not in text
    assert f"Threads\n{document['thread_count']}" in text
    for finding in document["findings"]:
        words = [finding["title"], finding["explanation"]]
        words += [part for step in finding["next"] for part in step.values() if part]
        for group in finding["groups"]:
            words += [frame["text"].partition("(")[0] for frame in group["frames"] if frame["telling"]]
            words.append(group["role"])
        assert [each for each in words if each not in text] == []
    assert [each for each in cli.run_json("memory", troubled[0])["answer"] if each not in text] == []
    assert all(check["subject"].lower() in text.lower() for check in document["checks"])
    assert re.search(r'monitor of a Troubles\$Ledger \(0x\w+\) is held by "deposit"', text)


@pytest.mark.parametrize("one_in", [8, pytest.param(1, marks=pytest.mark.thorough)])
def test_the_search_finds_what_the_page_prints(one_in, browser, troubled, folder):
    show(browser, troubled[0], folder)
    browser.evaluate("document.querySelectorAll('.group summary').forEach(each => each.click())")
    text = visible_text(browser, "#findings") + visible_text(browser, "#waits")
    of_threads = set(browser.each(".frame, .lock, .flame:not(.root), .group .waits, .wait.awaited b, .group .badge"))
    of_threads |= {name for names in browser.each(".names") for name in names.split(", ")}
    of_threads |= set(re.findall(r"at \w+\.java:\d+|127\.0\.0\.1:\d+", " ".join(browser.each(".wait"))))
    of_threads -= {"", "no Java frames"}
    others = set(browser.each("h3 span + span, .finding > p, .objects li, .next li, .checks small, .wait b, .tile b, "
                              ".wait small, .answer p, .suspects code, .account td:first-child, td code, .pairs td"))
    others |= set(re.findall(r"0x[\da-f]{8}\b", text))
    assert len(of_threads) > 100 and len(others) > 100
    of_threads, others = sorted(of_threads)[::one_in], sorted(others)[::one_in]
    results = browser.evaluate(f"""Object.fromEntries({json.dumps([*of_threads, *others])}.map(text => {{
        const box = document.querySelector('#search input');
        view.change({{q: box.value = text}}, false);
        return [text, document.querySelector('#results').textContent] }}))""")
    assert [each for each in of_threads if not re.match(r"Found:\d+ thread", results[each])] == []
    assert [each for each in others if not results[each].startswith("Found:")] == []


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
    (deposit,) = [group for group in groups if group["threads"][0]["name"] == "deposit"]
    shown = browser.each(".group .stack .frame")
    assert len(shown) == len(deposit["frames"])
    assert "locked <various> (a Troubles$Ledger)" in browser.each(".group .lock")
    assert all(frame["method"] in text for frame, text in zip(deposit["frames"], shown))
    browser.click(".flame", "all threads")
    assert status(browser).startswith(f"{total} threads")

    browser.click(".chip", "BLOCKED")
    assert status(browser).startswith(f"{sum(each['count'] for each in groups if each['state'] == 'BLOCKED')} threads")
    browser.click(".chip", "All")
    for query, count in (("TROUBLES.QUERY", 2), ("request-3", 1), ("$Connection", 2), ("no such thing", 0),
                         (f"#{deposit['threads'][1]['id']}", 1)):
        search(browser, query)
        assert status(browser).startswith(f"{count} thread"), query

    # The graph draws only one of the three deadlocks, and the threads of all three share their groups.
    for thread in cli.run_json("stack", troubled[0])["threads"]:
        if thread["name"] == "deposit":
            for lock, tellers in zip(thread["locks"], ([], ["teller, teller"])):
                search(browser, lock["object"])
                assert sorted(name.strip() for name in browser.each(".who")) == ["deposit", *tellers, "withdrawal"]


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
    assert browser.each(".step")[1:] == ["Hoards$Registry", "2,000 × Hoards$Session"]
    assert browser.each(".tile b") == ["2,000 × Hoards$Session", "2,000 × byte[]"]
    browser.click(".trail button")
    assert len(browser.each(".step")) == 1

    search(browser, "$session")
    (row,) = browser.each(".histogram tbody tr", "[...it.cells].map(cell => cell.textContent)")
    ((_, instances, size),) = [each for each in histogram if each[0] == "Hoards$Session"]
    assert row[:3] == ["Hoards$Session", f"{instances:,}", f"{size / 1024:.1f} KiB"]
    search(browser, "a")
    browser.click(".histogram th button", "Instances")
    counts = [int(text.replace(",", "")) for text in browser.each(".histogram td:nth-child(2)")]
    assert counts == sorted(counts, reverse=True) and len(counts) == 15
    assert ["Collector", "Serial"] in browser.each(".pairs tr", "[...it.cells].map(cell => cell.textContent)")


def test_text_stays_text_and_secrets_stay_out(browser, troubled, folder):
    secrets = {"--properties": ["sesame", "queue oddNames"], "--values": ["hunter2"]}
    for options in ([], ["--properties"], ["--values"]):
        text = show(browser, troubled[0], folder, *options).read_text()
        shown = browser.each("main")[0] + browser.each(".tile", "it.title")[0]
        for option, words in secrets.items():
            # The properties are in the heap too, so a field's value can be one.
            for word in words if (option, options) != ("--properties", ["--values"]) else []:
                assert (word in text) == (word in shown) == (option in options), (word, options)
        assert "swordfish" not in text or options == ["--values"]
        assert len(browser.each("script, img")) == 2
        assert f'"{HOSTILE}" has ended' in "".join(browser.each(".finding h3"))
    search(browser, "odd")
    assert "odd \\u202e\\u0000\\n\ufffd 線" in "".join(browser.each(".who"))


def test_a_process_in_good_health(browser, folder):
    with run_troubles("8", folder, "Troubles") as jvm:
        show(browser, jvm.pid, folder)
        assert browser.each(".finding h3") == ["Nothing found"] and browser.each(".tile")
        assert "No thread was seen to wait" in browser.each("#waits")[0]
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
    assert browser.errors == [] and "the heap was not read" in "".join(browser.each(".warning"))
    (title,) = browser.each(".finding h3 span:last-child")
    assert title.startswith("Deadlock")


def test_a_crowd_with_all_different_names_and_stacks(browser, folder):
    flags = [*QUIET, "-Xmx1g", "-Xmn400m", "-Dcrowd=100000", "-Dstacks=100000"]
    with run_troubles("25", folder, "VirtualTroubles", "deadlock crowd", flags) as jvm:
        page = show(browser, jvm.pid, folder, "--no-heap")
    total = int(browser.each("dd")[1].split()[0].replace(",", ""))
    left_out = int(re.search(r"leaves out ([\d,]+) threads", browser.each(".omissions")[0])[1].replace(",", ""))
    shown = int(status(browser).split()[0].replace(",", ""))
    assert shown + left_out == total > 100_000 and shown > 10_000 and page.stat().st_size > 3_000_000
    assert browser.each(".finding h3")[0].startswith("1 Deadlock")
    assert "too narrow to draw" in browser.each(".narrow")[0]
    named = [each for each in browser.each("#finding-1 .witness b") if "#" in each]
    assert named
    search(browser, "no such thing")
    assert "leaves out some threads" in found(browser)
    for name in ["Reference Handler", *named]:
        search(browser, name)
        assert status(browser) == "1 thread in 1 group", name


def test_a_pool_and_a_peer(browser, folder):
    with run_scenes("17", folder, "Loans", ["hikari nested", "http4 silent"]) as jvm:
        why_of_all(jvm.pid, 2, "--wait", 500)
        show(browser, jvm.pid, folder, "--no-heap", "--wait", 500)
    trees = browser.each("#waits figure", "[...it.querySelectorAll('.wait b')].map(label => label.textContent)")
    (nested,) = [tree for tree in trees if "hikari" in tree[0]]
    assert len(nested) == 2, "the holders are the waiters, and must not be drawn twice"
    holders = 1 + int(re.search(r"and (\d+) more", nested[0])[1])
    search(browser, nested[1])
    assert status(browser).startswith(f"{holders} threads")
    (silent,) = [tree for tree in trees if "127.0.0.1:" in tree[0]]
    search(browser, silent[0])
    assert status(browser).startswith("3 threads") and all("http4 silent" in each for each in browser.each(".who"))


@pytest.mark.skipif(not kernel_keeps_cores(), reason="kernel.core_pattern sends cores elsewhere")
def test_a_crash_in_native_code(browser, folder):
    with run_troubles("17", folder, "Faults", "", ["-Xmx16m", "-XX:ReservedCodeCacheSize=8m", *QUIET]) as jvm:
        core = jvm.core(lambda: jvm.ask("throughCallback"))
    page = show(browser, core, folder, "--no-heap")
    frames = browser.each(".finding .frame.native")
    assert re.fullmatch(r"store_result\+0x\w+ \(libfaults.so\)", frames[0])
    for frame in frames[:4]:
        search(browser, frame)
        assert "culprit" in "".join(browser.each(".who")) and "in Findings" in found(browser), frame
    browser.open(page, width=390, scripts=False)
    assert frames[0] in visible_text(browser, "#findings")
    assert browser.evaluate("document.documentElement.scrollWidth") == 390
