"""What is said when nothing is found, and whose frames are shown and blamed."""

import time
import zipfile

import pytest

from support import cli
from support.jdks import jdk, newest
from support.jvm import PROGRAMS, SMALL, Jvm
from support.libraries import run_libraries, why_of_all
from support.troubles import QUIET, check_of, stripped, why

MAKERS = ("com", "net", "dev")
LAYOUTS = {
    "one jar": {"all.jar": MAKERS},
    "libraries apart": {"shop.jar": ("com",), "lib/others.jar": ("net", "dev")},
    "all among the libraries": {f"lib/{maker}.jar": (maker,) for maker in MAKERS},
}


def run_layers(target, folder, jars):
    classes = jdk("17").compile(*sorted((PROGRAMS / "layers").rglob("*.java")), options=("--release", "8"))
    for name, makers in jars.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(folder / name, "w") as jar:
            for file in (file for maker in makers for file in (classes / maker).rglob("*.class")):
                jar.write(file, file.relative_to(classes))
    return Jvm(target, folder, [*SMALL, *QUIET, "-cp", ":".join(jars), "dev.frame.Dispatcher",
                                "com.acme.shop.Orders", "list"])


def summary_at_rest(target):
    deadline = time.monotonic() + 60
    while "sleeping" not in "".join((document := why(target))["summary"]["activities"]):
        assert time.monotonic() < deadline, document["summary"]
    return document["summary"]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", ["8", "25", *newest()])
def test_the_application_is_blamed_between_unknown_libraries(name, layout, folder):
    with run_layers(jdk(name), folder, LAYOUTS[layout]) as jvm:
        summary = summary_at_rest(jvm.pid)
        assert summary["activities"] == ['"main": sleeping, in Orders.load (Orders.java:12)']
        assert summary["census"].startswith("Threads: 1 waiting, ")


def test_all_of_a_web_application_s_jar_is_the_application(folder):
    jars = {"WEB-INF/lib/shop.jar": ("com", "net"), "WEB-INF/lib/frame.jar": ("dev",)}
    with run_layers(jdk("21"), folder, jars) as jvm:
        assert summary_at_rest(jvm.pid)["activities"] == ['"main": sleeping, in Driver.query (Driver.java:8)']


def test_what_was_not_checked_comes_first(folder):
    with run_layers(stripped(jdk("17"), folder), folder, LAYOUTS["one jar"]) as jvm:
        summary = summary_at_rest(jvm.pid)
        assert summary["outcome"] == "incomplete" and "safepoint" in summary["doubts"][0]
        assert cli.run("why", jvm.pid).stdout.splitlines()[1].startswith(" - Not checked for ")
        assert "HikariCP" in check_of(why(jvm.pid), "exhausted_pool")["scope"]


def test_a_servlet_s_frames_are_shown_inside_tomcat_with_a_pool(folder):
    with run_libraries("21", folder, "Servers", ["tomcat", "nested"]) as jvm:
        (finding,) = why_of_all(jvm.pid, 1)["findings"]
        shown = [frame for frame in finding["groups"][0]["frames"] if frame["telling"]]
        own = [frame["text"] for frame in shown if frame["application"]]
        assert any(text.startswith("Servers$Orders.doGet") for text in own)
        assert not any(text.startswith(("com.zaxxer", "org.apache")) for text in own)
        assert len([frame for frame in shown if frame["text"].startswith(("com.zaxxer", "org.apache"))]) <= 2
        groups = cli.run_json("stack", "--group", jvm.pid)["groups"]
        assert [group["occupation"] for group in groups if group["threads"][0]["name"] == "main"] == ["waiting"]
        server = [group["occupation"] for group in groups if group["threads"][0]["name"].startswith("http-nio-")]
        assert server[0] == "waiting" and server[-1] == "idle" and groups[-1]["occupation"] == "idle"
