"""The manual's links, its index and its examples, against its own pages and the program's help."""

import itertools
import os
import re
import shlex
import subprocess

from docs.pages import PAGES, blocks, first_difference, prose, runs
from support import cli
from support.jdks import BUILD, ROOT
from support.shares import run_shares

INDEX = ROOT / "docs/README.md"


def links(page):
    """Each relative one, as its file and its anchor."""
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in
            (target.partition("#") for target in targets if not re.match(r"\w+:", target))]


def anchors(page):
    """As GitHub makes them."""
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def examples(page, with_inline=True):
    """The arguments of each `jloupe ...`, up to the end of its own part of the line."""
    lines = [line for _, text in blocks(page) for line in text.replace("\\\n", " ").splitlines()]
    lines += [" ".join(span.split()) for span in re.findall(r"`([^`]*)`", prose(page)) if with_inline]
    for line in lines:
        if match := re.search(r"(?:^\s*|\$ |sudo |=\w+ |(?:--|busybox) [\w/]*/)jloupe ([a-z]+\b.*)", line):
            words = shlex.shlex(match[1], posix=True, punctuation_chars=True)
            words.whitespace_split = True
            yield list(itertools.takewhile(lambda word: word not in ("--", "|", "&&", ";"), words))


def test_every_link_leads_somewhere():
    found = [(page, file, anchor) for page in PAGES for file, anchor in links(page)]
    assert sum(bool(anchor) for *_, anchor in found) > 20
    assert [f"{page.relative_to(ROOT)}: {file.name}#{anchor}" for page, file, anchor in found
            if not file.exists() or anchor and anchor not in anchors(file)] == []


def test_the_index_lists_every_page():
    listed = {file for file, _ in links(INDEX)} | {INDEX}
    assert [page.name for page in (ROOT / "docs").rglob("*.md") if page not in listed] == []


def test_the_reference_has_an_example_of_every_command():
    shown = {words[0] for page in (ROOT / "docs/reference").glob("*.md") for words in examples(page, with_inline=False)}
    assert set(cli.commands()) <= shown


def test_the_example_of_dap_runs(folder):
    (console,) = [text for kind, text in blocks(ROOT / "docs/reference/dap.md") if kind == "console"]
    for command, shown in runs(console):
        printed = subprocess.run(command, shell=True, cwd=folder, env={"PATH": f"{BUILD}:{os.defpath}"}, check=True,
                                 stdout=subprocess.PIPE, text=True).stdout
        assert first_difference(shown, printed) is None, printed


def test_the_questions_for_objects_can_be_asked(folder):
    questions = re.findall(r"^\| [^|`]+ \| `([^`]+)` \|$", prose(ROOT / "docs/reference/objects.md"), re.MULTILINE)
    about_the_jdk = [shlex.split(each) for each in questions if not re.match("Order|'com", each)]
    assert len(about_the_jdk) > 10
    with run_shares("21", folder, ["-Xint"]) as jvm:
        cli.run("capture", jvm.pid, "-o", folder / "core")
    for words in about_the_jdk:
        cli.run("objects", folder / "core", *words)


def test_the_examples_use_only_commands_and_options_that_exist():
    options = {command: {*re.findall(r"^  (-\w), ", cli.run(command, "--help").stdout, re.MULTILINE),
                         *cli.options_of(command), "--help"} for command in cli.commands()}
    found = [(page, words) for page in PAGES for words in examples(page) if words[0] != "help"]
    assert len(found) > 50
    assert [f"{page.name}: jloupe {shlex.join(words)}" for page, words in found if words[0] not in options or
            {word.partition("=")[0] for word in words if re.match("--?[a-zA-Z]", word)} - options[words[0]]] == []


def test_the_readme_has_the_symptoms_and_commands_of_the_help():
    table = prose(ROOT / "README.md").partition("## Limits")[0]
    rows = re.findall(r"^\| ([^|]*) \| ([^|]*`[^|]*) \|", table, re.MULTILINE)
    groups = re.findall(r"^(.*):\n((?:  .*\n)+)", cli.run("--help").stdout, re.MULTILINE)
    assert {symptom: set(re.findall(r"`(\w+)", commands)) for symptom, commands in rows} == {
        symptom: set(re.findall(r"^  (\w+)", commands, re.MULTILINE)) for symptom, commands in groups}
