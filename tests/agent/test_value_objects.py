"""The value objects that JDK 28 has with --enable-preview."""

import pytest

from support.agent import assert_passed, check_names, run_checks
from support.jdks import ROOT, jdk
from support.wire import BREAKPOINT, Target, pack, text

SET_BREAKPOINT = (200, 2)


def preview_classes():
    return jdk("28").compile(ROOT / "tests/agent/preview/Subject.java",
                             options=("--enable-preview", "--release", "28", "-Xlint:-preview"))


def log_point(client, location, expression):
    return client.ask(SET_BREAKPOINT, text("") + pack("i?", 1, True) + text(expression) +
                      pack("BBi", BREAKPOINT, 2, 1) + location).take("i")


@pytest.mark.thorough
@pytest.mark.parametrize("check", check_names("ValueObjectChecks"))
def test_same_as_the_jdks_agent(check):
    assert_passed(run_checks("ValueObjectChecks", "28", "platform", f"-Dclasses={preview_classes()}"), check)


def test_values_are_read_by_log_points_and_never_changed():
    with Target("28", "", flags=["--enable-preview", "-Xcheck:jni"], class_path=preview_classes()) as target:
        client = target.attach()
        client.start()
        subject, point = client.type("Subject"), client.type("Subject$Point")
        holder = client.ask((2, 6), pack("QiQ", subject, 1, client.member(subject, "holder", (2, 4)))).take("iBQ")[2]
        field = client.member(client.type("Subject$Holder"), "point", (2, 4))
        value = client.ask((9, 2), pack("QiQ", holder, 1, field)).take("iBQ")[2]
        x = client.member(point, "x", (2, 4))
        assert client.error((9, 3), pack("QiQi", value, 1, x, 99)) == "ILLEGAL_ARGUMENT"

        expected = {"point.x + holder.point.y + boxed": ["1012", "2040", "3070"],
                    "pairs[0] == pairs[2] && pairs[1] == null": ["true"] * 3,
                    "point.moved(1).y + numbers[2]": ["2021", "2041", "2061"]}
        requests = {each: log_point(client, client.location("take"), each) for each in expected}
        write = log_point(client, client.location("take"), "holder.point.x = 99")
        client.run_to("leaf")
        assert {each: [note[3] for note in client.notes if note[1] == request]
                for each, request in requests.items()} == expected
        assert [note[3][0] for note in client.notes if note[1] == write] == ["<"] * 3
        assert client.ask((9, 2), pack("QiQ", value, 1, x)).take("iBi")[2] == 1
