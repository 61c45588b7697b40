"""Hit counts while many threads hit at once. The program's own count of its calls is the oracle."""

import pytest

from support.debugging import FOR_EVERY_JDK, ON_NEWER, OURS, SOURCES, STOCK, Setup, debugging_program, thorough
from support.jdks import jdk

THREADS = 6
SETUPS = [Setup("ours", "17"), Setup("stock", "17"),
          *thorough([OURS, STOCK, Setup("ours", "8"), Setup("stock", "8"), *ON_NEWER])]


def crowd(setup, rounds):
    classes = jdk("17").compile(SOURCES / "Crowd.java", options=FOR_EVERY_JDK)
    return debugging_program(setup, "-cp", str(classes), "Crowd", str(THREADS), str(rounds))


def counts(debugger):
    return [each["hit_count"] for each in debugger.do("breakpoints")["breakpoints"]]


def stops_until_finished(debugger):
    stops = 0
    while debugger.stop("continue")[0] != "finished":
        stops += 1
    return stops


@pytest.mark.parametrize("setup", SETUPS, ids=str)
def test_ignoring_stops_at_the_right_hit_and_at_each_one_after(setup):
    total = 2 * THREADS * 1000
    with crowd(setup, 1000) as debugger:
        # The other threads are waiting at the breakpoint when its rule changes.
        debugger.do("break Crowd.hit", "break Crowd.finished", "continue", "ignore 1 4500", "continue")
        assert counts(debugger)[0] == 4501
        assert 4502 - THREADS <= int(debugger.value("passed.value")) <= 4501
        debugger.do(f"ignore 1 {total - 4502 - 10}")
        assert stops_until_finished(debugger) == 10


@pytest.mark.parametrize("setup", SETUPS, ids=str)
def test_rules_of_every_kind_side_by_side(setup):
    total = 2 * THREADS * 500
    with crowd(setup, 500) as debugger:
        debugger.do("break Crowd.hit hits %2000", "break Crowd.hit(int) hits ==2500", "tbreak Crowd.hit hits >3000",
                    f"watch Crowd.last hits >{total - 4}", "break Crowd.hit hits 1_000_000",
                    "break Crowd.hit(long) hits %700 if round % 2 == 0", "break Crowd.hit hits 900_000",
                    "break Crowd.finished")
        stops = []
        while (stop := debugger.do("continue"))["place"]["method"] != "finished":
            stops.append(stop["breakpoint"])
            # What the JVM has counted by itself outlasts this.
            debugger.do("disable 7", "enable 7")
        assert sorted(stops) == [1, 1, 1, 2, 3, 4, 4, 4, 4, 6, 6]
        *exact, interrupted, _ = counts(debugger)
        assert exact == [total, 2500, total, total, total // 4]
        assert total - THREADS * len(stops) <= interrupted <= total
        assert not [text for text in debugger.texts("message") if "Warn" in text]
