"""Writing a report, and reading it as its user would."""

from pathlib import Path
from typing import Any

from support import cli
from support.browser import Browser


def show(browser: Browser, target: object, folder: Path, *options: object) -> Path:
    page = folder / "report.html"
    result = cli.run_json("report", target, "-o", page, "--force", *options)
    cli.check_schema(result)
    assert result["file_bytes"] == page.stat().st_size < 5_000_000
    browser.open(page)
    assert browser.errors == [] and browser.requests == [page.as_uri()]
    return page


def search(browser: Browser, text: str) -> None:
    browser.type("#search input", text)


def found(browser: Browser) -> str:
    """What the search says under its box."""
    return str(browser.each("#results")[0])


def status(browser: Browser) -> str:
    """The line above the list of threads."""
    return str(browser.each(".groups .status")[0])


def visible_text(browser: Browser, selector: str) -> str:
    return str(browser.each(selector, "it.innerText")[0])


def assert_no_overlap(boxes: list[Any]) -> None:
    for index, one in enumerate(boxes):
        for other in boxes[:index]:
            assert (min(one["right"], other["right"]) - max(one["left"], other["left"]) < 0.1 or
                    min(one["bottom"], other["bottom"]) - max(one["top"], other["top"]) < 0.1), (one, other)
