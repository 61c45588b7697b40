"""Thread dumps in text as a target: every form gives what the process does, however the file was saved."""

import gzip
import json
import os
import re
import signal

import pytest

from support import cli
from support.jdks import newer
from support.thread_dumps import dump_to_file, jstack, save
from support.troubles import check_of, finding_with, kinds, matrix, run_troubles, why

SCENES = "calm deadlock classDeadlock queue"
TRACE = "java.io.IOException: lost\n\tat com.shop.Log.write(Log.java:7)\n\tat com.shop.Log.run(Log.java:3)\n"


def threads_of(target, *options, status=0):
    document = cli.run_json("stack", *options, target, status=status)
    cli.check_schema(document)
    return {each["id"]: each for each in document["threads"]}


def frames_of(thread):
    """The JDK's own traces hide some frames, and write no versions of its modules."""
    return [(each["class"], each["method"], each["native"] or each["file"], each["line"])
            for each in thread["frames"] if "$$Lambda" not in each["class"] and each["method"] != "runWith"]


def locks_of(thread):
    return [(each["kind"], each["class"], each["owner"]) for each in thread["locks"]
            if each["kind"] in ("held", "entering", "released_by_wait")]


def of_program(threads):
    return {number: each for number, each in threads.items()
            if any(frame["class"].startswith("Troubles") for frame in each["frames"]) and each["state"] != "RUNNABLE"}


def assert_same(live, read, has_locks=True):
    assert len(of_program(live)) > 20
    for number, thread in of_program(live).items():
        assert (read[number]["name"], frames_of(read[number])) == (thread["name"], frames_of(thread))
        if has_locks:
            assert (read[number]["state"], read[number]["state_detail"], locks_of(read[number])) == (
                thread["state"], thread["state_detail"], locks_of(thread)), thread["name"]


@pytest.mark.parametrize("name", [*matrix("8", "21", "25"), *newer(usual="27")])
def test_every_form_gives_what_the_process_does(name, folder):
    with run_troubles(name, folder, "Troubles", SCENES) as jvm:
        live = threads_of(jvm.pid)
        own = cli.run("stack", "--mixed", jvm.pid, status=(0, 3)).stdout
        texts = [jstack(jvm), jvm.jcmd("Thread.print"), cli.run("stack", "--locals", jvm.pid).stdout]
        os.kill(jvm.pid, signal.SIGQUIT)
        texts.append("".join(line + "\n" for line in iter(jvm.read_line, "Heap")))
        of_jdk = [dump_to_file(jvm, form) for form in ("plain", "json") if int(name) >= 21]
    for text in texts:
        path = save(folder, text)
        assert_same(live, threads_of(path))
        document = why(path)
        assert finding_with(document, "deposit")["title"].startswith("Deadlock: ")
        if "Locked ownable" in text:
            assert finding_with(document, "querier")["kind"] == "lock_queue"
        else:
            assert "as `jstack -l` would" in check_of(document, "lock_queue")["note"]
        assert check_of(document, "class_deadlock")["result"] in (("found",) if int(name) > 11 else ("found", "unsure"))
        for kind in ("crash", "full_heap", "exhausted_pool", "descriptors"):
            assert check_of(document, kind)["result"] == "not_checked"
    assert_same(live, threads_of(save(folder, own), status=(0, 3)))
    for path in of_jdk:
        assert_same(live, threads_of(path), has_locks=int(name) >= 25)
        deadlocks = check_of(why(path), "deadlock")
        assert deadlocks["result"] == ("found" if int(name) > 25 else "unsure" if name == "25" else "not_checked")


@pytest.mark.parametrize("name", ["25", pytest.param("21", marks=pytest.mark.thorough)])
def test_virtual_threads(name, folder):
    with run_troubles(name, folder, "VirtualTroubles", "deadlock") as jvm:
        live = {number: each["name"] for number, each in threads_of(jvm.pid).items() if each["kind"] == "virtual"}
        paths = [dump_to_file(jvm, "plain"), dump_to_file(jvm, "json"), save(folder, cli.run("stack", jvm.pid).stdout)]
        assert "leaves out most virtual threads" in cli.run("why", save(folder, jstack(jvm))).stderr
    for path in paths:
        assert live == {number: each["name"] for number, each in threads_of(path).items() if each["kind"] == "virtual"}
    assert "deadlock" in kinds(why(paths[-1]))


def prefixed(prefix):
    return lambda text: "".join(prefix.format(number) + line for number, line in enumerate(text.splitlines(True)))


SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "marked": lambda text: text.encode("utf-8-sig"),
    "spaces": lambda text: text.expandtabs(4),
    "web page": lambda text: text.replace("\t", "\u00a0" * 4),
    "no indents": lambda text: re.sub(r"(?m)^[ \t]+", "", text),
    "no blank lines": lambda text: re.sub(r"\n+", "\n", text),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "kubectl": prefixed("2026-03-01T10:00:00.{:09}Z "),
    "compose": prefixed("\033[36mshop-1  |\033[0m "),
    "syslog": lambda text: prefixed("Mar  1 10:00:00 host java[812]: ")(text.replace("\t", "#011")),
    "wrapper": prefixed("INFO   | jvm 1    | 2026/03/01 10:00:00 | "),
    "docker": lambda text: "".join(json.dumps({"log": line, "stream": "stdout"}) + "\n"
                                   for line in text.splitlines(True)),
    "fluent bit": lambda text: "".join(json.dumps({"stream": "stdout", "log": line}) + "\n"
                                       for line in text.splitlines()),
    "amid a log": lambda text: f'10:00 INFO order #7 "tea"\n{TRACE}{text}10:01 WARN slow\n{TRACE}',
    "hole": lambda text: "\0" * 5000 + text,
    "gzip": lambda text: gzip.compress(text.encode()),
    "long log in gzip": lambda text: gzip.compress(("10:00 INFO fine\n" * 100_000 + text).encode(), 1),
}


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    with run_troubles("25", tmp_path_factory.mktemp("dumps"), "Troubles", SCENES) as jvm:
        return {"jstack": jstack(jvm), **{form: dump_to_file(jvm, form).read_text() for form in ("plain", "json")}}


@pytest.mark.parametrize("form", ["jstack", "plain", "json"])
def test_files_as_people_save_them(form, texts, folder):
    clean = cli.run("stack", save(folder, texts[form])).stdout
    assert '"deposit"' in clean and "- waiting to lock" in clean
    for saving, change in SAVINGS.items():
        assert cli.run("stack", save(folder, change(texts[form]))).stdout == clean, saving


@pytest.mark.parametrize("form", ["jstack", "plain", "json"])
def test_dumps_that_were_appended_to_one_file(form, texts, folder):
    assert why(save(folder, texts[form] * 3))["series"]["dumps"] == 3


def test_what_is_damaged_is_named(texts, folder):
    text = texts["jstack"]
    inside = text.index("\tat Troubles", text.index('"deposit"'))

    def complaint(content, status):
        return cli.run("why", save(folder, content), status=status).stderr

    assert "is cut short" in complaint(text[:inside + 9], 3)
    assert "is cut short" in complaint(texts["plain"].rpartition("    at java.base/java.util.concurrent.locks")[0], 3)
    assert "cut short inside" in complaint(texts["json"][:-100], 1)
    assert "lacks its first lines" in complaint(text[inside:], 3)
    assert "mixed with a log's" in complaint(text[:inside] + TRACE + text[inside:], 3)
    assert "com.shop" not in cli.run("stack", save(folder, text[:inside] + TRACE + text[inside:]), status=3).stdout
    assert "its lines are wrapped" in complaint(text.replace(" tid=", "\ntid="), 1)
    assert "without a byte order mark" in complaint(text.encode("utf-16-le"), 1)
    assert "no thread dump in it" in complaint("10:00 INFO fine\n" * 100_000, 1)
    assert "from JMX, VisualVM or --group" in complaint(cli.run("stack", "--group", save(folder, text)).stdout, 1)


def test_the_form_of_jdk_6(texts, folder):
    """No such JVM is at hand, so what later releases have added is taken out."""
    old = re.sub(r'" #\d+ \[\d+\]|" (?=os_prio)', '" ', texts["jstack"])
    old = re.sub(r"os_prio=\S+ cpu=\S+ elapsed=\S+ |java\.base@[^/]*/", "", old)
    old = re.sub(r"VM \(\S+", "VM (20.45-b01", re.sub(r"nid=(\d+)", lambda found: f"nid={int(found[1]):#x}", old))
    document = why(save(folder, old))
    assert document["target"]["release"] == 6 and finding_with(document, "deposit")["kind"] == "deadlock"


def test_other_commands_and_limits(texts, folder):
    path = save(folder, texts["jstack"])
    assert re.search(r"(?m)^java.lang.Thread.run;.*;Troubles.* \d+$", cli.run("stack", "--collapsed", path).stdout)
    assert max(group["count"] for group in cli.run_json("stack", "--group", path)["groups"]) >= 5
    cli.run("report", path, "-o", folder / "report.html")
    assert "wait for each other" in (folder / "report.html").read_text()
    for command in (["histo"], ["info"], ["stack", "--locals"], ["stack", "--mixed"]):
        assert "is a thread dump, which does not hold" in cli.run(*command, path, status=1).stderr
    assert "only those can be given together" in cli.run("why", path, cli.JLOUPE, status=2).stderr
    tiny = 'Full thread dump VM (25):\n"a" #1 tid=0x1 nid=1 runnable\nJNI global refs: 1\n'
    assert "limit of 10000 dumps" in cli.run("why", save(folder, tiny * 10_001), status=1).stderr
    os.truncate(path, 2 ** 30 + 1)
    assert "larger than 1 GiB" in cli.run("why", path, status=1).stderr
