"""No command shows a secret of the command line unless it is told to, in whichever copy of it."""

import pytest

from support import cli
from support.jdks import jdk
from support.jvm import run_program

JVM_ARGUMENTS = [
    "-Ddb.password=SECRET1 -SECRET2",
    "-Ddb.url=jdbc:postgresql://db:5432/shop?user=app&password=SECRET3&ssl=true",
    "-Dchild.options=-Xmx1g -Dapi.token=SECRET4",
    "-XX:OnOutOfMemoryError=notify --api-key SECRET5",
    "-Dpassword.file=/etc/passwords",
    # The counters end after 1,024 characters, which is inside this password.
    "-Dcache=redis://app:" + "SECRET6" * 150 + "@cache:6379",
]
ARGUMENTS = ("--password", "SECRET7 -SECRET8", "orders.csv", "--to=amqp://app:" + "SECRET9" * 150 + "@queue")


@pytest.mark.parametrize("name", ["8", "25"])
def test_secrets_are_masked_unless_asked_for(name, folder):
    with run_program(jdk(name), folder, "Facts", JVM_ARGUMENTS, ARGUMENTS) as jvm:
        def page(*options):
            cli.run("report", "--no-heap", "--force", *options, "-o", folder / "page.html", jvm.pid)
            return (folder / "page.html").read_text()

        for command in (["ps"], ["ps", "--arguments"], ["info", "--all-flags"], ["why"]):
            for form in ([], ["--json"]):
                assert "SECRET" not in cli.run(*command, *form, jvm.pid).stdout, command
        assert "SECRET" not in (masked := page("--properties")) and "orders.csv" in masked
        assert "SECRET1" in page("--secrets")

        rows = [cli.run_json("ps", *options, jvm.pid)["jvms"][0] for options in ([], ["--arguments"], ["--secrets"])]
        command = "Facts --password *** orders.csv --to=amqp://app:***@queue"
        assert [row["command"] for row in rows] == [None, command, " ".join(["Facts", *ARGUMENTS])]
        info, plain = cli.run_json("info", jvm.pid), cli.run_json("info", "--secrets", jvm.pid)
        assert "--secrets" in cli.run("info", jvm.pid).stdout
        cli.run("capture", jvm.pid, "-o", folder / "capture")
    cli.check_schema(info)
    assert info["command"] == info["properties"]["sun.java.command"] == command
    assert info["counters"]["sun.rt.javaCommand"] == command
    assert info["properties"]["db.url"] == "jdbc:postgresql://db:5432/shop?user=app&password=***&ssl=true"
    assert info["counters"]["java.rt.vmArgs"].endswith("file=/etc/passwords -Dcache=redis://app:***@cache:6379")
    assert plain["jvm_arguments"][-len(JVM_ARGUMENTS) :] == JVM_ARGUMENTS
    assert {name for name, value in plain["properties"].items() if info["properties"][name] != value} == {
        "db.password", "db.url", "child.options", "cache", "sun.java.command"}
    # A core does not tell an option from the part of a password that looks like one.
    assert "SECRET" not in cli.run("info", folder / "capture").stdout.replace("-SECRET8", "")
