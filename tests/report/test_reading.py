"""Getting around the page: by search, by mouse and by keyboard, on a phone and on paper."""

import re
import zlib

import pytest

from support import cli
from support.jdks import jdk
from support.jvm import PROGRAMS, SMALL, Jvm
from support.pages import assert_no_overlap, found, search, show, status, visible_text
from support.troubles import QUIET

LONG_NAME = "AbstractTransactionalSettlementCoordinator"
EXECS = ["https-jsse-nio-8443-exec-111", "https-jsse-nio-8443-exec-121"]
WIDTHS = pytest.mark.parametrize("width", [1280, 390])


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """A folder with a page, and with two dumps of the same JVM."""
    folder = tmp_path_factory.mktemp("awkward")
    classes = jdk("17").compile(*(PROGRAMS / f"{name}.java" for name in ("Awkward", LONG_NAME, "Stage")))
    with Jvm(jdk("17"), folder, [*SMALL, *QUIET, "-cp", str(classes), "Awkward"]) as jvm:
        cli.run("report", jvm.pid, "--wait", 20, "-o", folder / "page.html")
        cli.run("dump", jvm.pid, "-o", folder / "heap.hprof")
        (folder / "threads.txt").write_text(jvm.jcmd("Thread.print", "-l"))
    return folder


@pytest.fixture
def page(browser, awkward):
    browser.open(awkward / "page.html")
    yield awkward / "page.html"
    assert browser.errors == []


def names(browser):
    return [each.strip() for each in browser.each(".who")]


def focused(browser, expression="it.title"):
    return browser.evaluate(f"(it => {expression})(document.activeElement)")


def is_on_screen(browser, selector):
    """Whether nothing covers it either."""
    return browser.each(selector, """(box => it.contains(document.elementFromPoint(box.x + 4, box.y + 4)) &&
                                     box.bottom <= innerHeight)(it.getBoundingClientRect())""")[0]


def zoom_of(browser):
    return browser.each(".flame:not(.caller)", "it.title.split(': ')[0]")[0]


@WIDTHS
def test_names_and_addresses_are_found_and_in_sight(width, browser, page):
    browser.open(page, width=width, height=700)
    search(browser, "ring-a")
    assert names(browser) == ["ring-a", "ring-ab"] and is_on_screen(browser, ".group summary")
    search(browser, '"ring-a"')
    assert names(browser) == ["ring-a"]
    search(browser, '"worker-17"')
    number = browser.each(".group .names")[0].partition(" #")[2]
    for text in (f"worker-17 #{number}", f'"worker-17" #{number}', f"#{number}"):
        search(browser, text)
        assert names(browser) == ["worker-17"], text

    address = browser.each(".wait.awaited", "it.textContent.startsWith('ReentrantLock') && it.lastChild.textContent")
    (address,) = filter(None, address)
    for text in (address, f"- parking to wait for  <{int(address, 16):#018x}> (a java.util.concurrent.locks."):
        search(browser, text)
        assert names(browser) == EXECS
        assert [each.split()[0] for each in browser.each(".reason")] == ["Waits", "Holds"]
    search(browser, f"\tat {LONG_NAME}.settle({LONG_NAME}.java:5)")
    assert names(browser) == EXECS[1:]

    search(browser, "will not end by itself")
    assert found(browser) == "Found:1 in Findings" and is_on_screen(browser, ".hit")
    search(browser, "(.*[")
    assert found(browser) == "Nothing was found."


def test_search_state_and_zoom_combine_and_last(browser, page):
    everything = status(browser)
    assert re.search(r"too narrow to draw \(\d+ threads", visible_text(browser, ".narrow"))
    browser.click(".flame.rest[title^='5 calls']")
    assert sorted(names(browser)) == [*EXECS, "loner", "ring-a", "ring-ab"]
    browser.click(".flame[title^='Awkward.rare']")
    browser.click(".chip", "WAITING")
    search(browser, "parkForever")
    for _ in range(2):
        assert (zoom_of(browser), names(browser)) == ("Awkward.rare", ["loner"])
        assert browser.each(".chip[aria-pressed=true]")[0].startswith("WAITING")
        assert browser.each("#search input", "it.value") == ["parkForever"]
        browser.reload()
    browser.click(".groups .link", "Show 522 more")
    assert status(browser).startswith("523 threads")
    browser.back()
    assert names(browser) == ["loner"]
    browser.click("nav a", "Findings")
    assert names(browser) == ["loner"] and is_on_screen(browser, "#findings h2")
    for _ in range(5):
        browser.back()
    assert status(browser) == everything

    browser.evaluate("location.hash = 'zoom=99999999&tile=-1&sort=x&open=..7'")
    browser.reload()
    assert status(browser) == everything


def test_a_list_of_names_finds_each_of_them(browser, page):
    for text in ("loner, ring-a, \u2026", '("loner", "ring-a", ...)'):
        search(browser, text)
        assert sorted(names(browser)) == ["loner", "ring-a"]


def test_lines_from_jstack_find_their_threads(browser, page, awkward):
    heading, state = re.search(r'^("ring-a" .*)\n(.*)', (awkward / "threads.txt").read_text(), re.MULTILINE).groups()
    search(browser, heading)
    assert names(browser) == ["ring-a"]
    search(browser, state)
    assert set(browser.each(".group .badge")) == {state.split()[1]}


def test_a_recursion_takes_two_lines(browser, page, awkward):
    (thread,) = cli.run_json("stack", awkward / "threads.txt", "--thread", "^ring-a$")["threads"]
    search(browser, '"ring-a"')
    shown = browser.each(".group .stack .frame")
    folded = sum(int(each.split()[1]) for each in browser.each(".group .stack .gap"))
    assert folded > len(shown) and folded + len(shown) == len(thread["frames"])


def test_the_users_flags_come_first(browser, page):
    are_ergonomic = [each.endswith("(ergonomic)") for each in browser.each(".flags td")]
    assert are_ergonomic == sorted(are_ergonomic) and len(set(are_ergonomic)) == 2


@WIDTHS
def test_a_zoom_on_a_deep_frame_stays_in_sight(width, browser, page):
    browser.open(page, width=width, height=700)
    search(browser, "ring-")
    for selector in (".flame[title^='Awkward.bottom']", ".flame.root", ".flame:nth-child(30)"):
        browser.click(selector)
        assert is_on_screen(browser, ".flame:not(.caller)") and is_on_screen(browser, ".flame.root"), selector


def test_the_keyboard(browser, page):
    stops = []
    while not focused(browser, "it.matches('.histogram button')"):
        browser.press("Tab")
        stops.append(focused(browser, "it.classList[0] ?? it.parentElement.className"))
        assert len(stops) < 80
    assert (stops.count("flame"), stops.count("tile")) == (1, 1) and stops.index("group") < 30

    for selector, key in ((".flame", "zoom"), (".tile", "tile")):
        browser.each(f"{selector}[tabindex='0']", "it.focus()")
        first = focused(browser)
        browser.press("ArrowDown", "ArrowRight", "ArrowLeft")
        second = focused(browser)
        browser.press("Enter")
        assert focused(browser) == second != first and f"{key}=" in browser.evaluate("location.hash")
        browser.press("ArrowDown", "Enter")
        assert focused(browser) not in ("", first, second) and is_on_screen(browser, ":focus")
        browser.press("Escape")
        assert focused(browser) == second
        browser.press("Escape")
        assert focused(browser) == first and f"{key}=" not in browser.evaluate("location.hash")


@WIDTHS
def test_the_wait_graph_cuts_nothing(width, browser, page):
    browser.open(page, width=width)
    assert f'"{EXECS[1]}" at {LONG_NAME}.java:5' in browser.each(".wait")
    assert all(browser.each(".wait, .wait > *", "it.scrollWidth <= it.clientWidth"))
    assert all(browser.each(".wait", "it.scrollHeight <= it.clientHeight"))
    assert_no_overlap(browser.each(".wait", "it.getBoundingClientRect().toJSON()"))
    (spoken,) = [node["name"]["value"] for node in browser.call("Accessibility.getFullAXTree")["nodes"]
                 if node.get("role", {}).get("value") == "image"]
    assert re.search(rf'a ReentrantLock \(0x\w+\) is held by "{EXECS[1]}"', spoken) and "closes the circle" in spoken


def test_classes_of_one_name_are_merged(browser, page):
    assert [each for each in browser.each(".tile b") if "Plugin" in each] == [
        "200 × Awkward$Plugin (from 200 class loaders)"]
    search(browser, '"Awkward$Plugin"')
    (row,) = browser.each(".histogram tbody tr", "[...it.cells].map(cell => cell.textContent)")
    assert row[:3] == ["Awkward$Plugin (from 200 class loaders)", "200", f"{200 * 16 / 1024:.1f} KiB"]
    search(browser, row[0])
    assert "1 class" in found(browser)
    browser.click(".found .link")
    browser.reload()
    assert browser.each(".tile.match", "it.offsetWidth > 1000") == [True]


def test_names_are_whole_on_a_phone(browser, page):
    browser.open(page, width=390)
    assert browser.evaluate("document.documentElement.scrollWidth") == 390
    assert min(browser.each(".who, .histogram td:first-child", "it.clientWidth")) > 300
    assert all(browser.each(".who", "it.scrollWidth <= it.clientWidth"))
    assert max(browser.each(".histogram code", "it.getBoundingClientRect().height")) < 45


def test_paper_gets_the_boxes(browser, page, folder):
    browser.open(page, "dark")
    browser.print(folder / "page.pdf")
    streams = re.findall(rb"FlateDecode\s*/Length \d+>> stream\n(.*?)\nendstream",
                         (folder / "page.pdf").read_bytes(), re.S)
    fills = {tuple(round(255 * float(part)) for part in color.split())
             for stream in streams for color in re.findall(rb"([\d.]+ [\d.]+ [\d.]+) rg", zlib.decompress(stream))}
    browser.open(page)
    for selector in (".flame.own", ".flame.jdk", ".tile", ".wait.stuck:not(.awaited)"):
        color = browser.each(selector, "getComputedStyle(it).backgroundColor.match(/\\d+/g).map(Number)")[0]
        assert tuple(color) in fills, selector


def test_dumps_as_targets(browser, awkward, folder):
    show(browser, awkward / "threads.txt", folder)
    assert browser.each("h1") == ["threads.txt"] and "thread dump" in browser.each("dd")
    assert browser.each("nav a:not([hidden])") == ["Findings", "Waits", "Threads", "Heap", "JVM"]
    for address in browser.each(".wait.awaited small"):
        search(browser, address)
        assert names(browser) == EXECS

    show(browser, awkward / "heap.hprof", folder)
    assert "heap dump" in browser.each("dd")
    assert "200 × Awkward$Plugin (from 200 class loaders)" in browser.each(".tile b")
    search(browser, '"loner"')
    assert "Awkward.rare" in visible_text(browser, ".group")
