"""Semaphores, queues, locks and pools that turn their callers away, so that nobody is waiting for them."""

import pytest

from support import cli
from support.libraries import rows, run_libraries, why_of_all
from support.troubles import check_of, is_copied, kinds, why, why_until

# By the field: the kind of its finding, and the method that its explanation names.
BROKEN = {
    "Bulkhead.permits": ("never_woken", "Search.find takes a permit"),
    "Audit.events": ("never_woken", "Audit.drain is to take"),
    "Ledger.lock": ("ended_owner", ""),
    "Rates.lock": ("lock_queue", ""),
}


def naming(document, field):
    (finding,) = [each for each in document["findings"] if field in each["title"]]
    return finding


@pytest.mark.parametrize("name, is_virtual", rows(("8", False), ("25", True)))
def test_what_turns_callers_away_is_found(name, is_virtual, folder):
    with run_libraries(name, folder, "Refusals", ["broken"], is_virtual) as jvm:
        documents = [why_of_all(jvm.pid, len(BROKEN)), why(jvm.pid)]
        cli.run("capture", jvm.pid, "-o", folder / "capture")
    for document in [*documents, why(folder / "capture")]:
        assert len(document["findings"]) == len(BROKEN)
        for field, (kind, explanation) in BROKEN.items():
            assert naming(document, field)["kind"] == kind and explanation in naming(document, field)["explanation"]
        assert naming(document, "Ledger.lock")["title"].startswith('"poster-1" has ended while holding')
        assert naming(document, "Rates.lock")["title"].startswith('The idle worker "refresher-1" has left')


def test_a_servlet_is_reached_through_its_server(folder):
    with run_libraries("17", folder, "Refusals", ["servlet"]) as jvm:
        document = why_of_all(jvm.pid, 2)
    assert "have leaked" in naming(document, "Checkout.slots")["title"]
    assert "has leaked" in naming(document, "jdbc:h2:mem:hidden")["title"]


@pytest.mark.parametrize("name", ["21", pytest.param("8", marks=pytest.mark.thorough)])
def test_permits_that_are_handed_on_are_neither_accused_nor_cleared(name, folder):
    holders = {"handedOn": "Gateway", "handedOnAsArgument": "Forwarder", "handedOnAsReference": "Relay"}
    for scene, holder in holders.items():
        with run_libraries(name, folder, "Refusals", [scene]) as jvm:
            document = why(jvm.pid)
        check = check_of(document, "never_woken")
        assert kinds(document) == [] and check["result"] == "unsure" and f"{holder}.inFlight" in check["note"]


@pytest.mark.parametrize("name, is_virtual", rows(("11", False), ("25", True)))
def test_what_is_only_in_use_or_meant_to_be_so_is_clear(name, is_virtual, folder):
    with run_libraries(name, folder, "Refusals", ["healthy"], is_virtual) as jvm:
        for _ in range(3):
            document = why(jvm.pid, "--wait", 200)
            assert kinds(document) == []
            for kind in ("never_woken", "ended_owner", "lock_queue"):
                assert check_of(document, kind)["result"] == "clear", check_of(document, kind)
        assert not is_copied("--wait=20", jvm.pid)


@pytest.mark.thorough
@pytest.mark.parametrize("scene, result", [("refilledByReflection", "clear"), ("refilledInLoop", "unsure"),
                                           ("refilledByFunction", "unsure"), ("onlyMeasuredByReflection", "found")])
def test_a_scheduled_task_may_refill_in_a_roundabout_way(scene, result, folder):
    with run_libraries("17", folder, "Refusals", [scene]) as jvm:
        why_until(jvm.pid, lambda document: check_of(document, "never_woken")["result"] == result)
        document = why(jvm.pid)
    assert check_of(document, "never_woken")["result"] == result
    assert kinds(document) == (["never_woken"] if result == "found" else [])


@pytest.mark.thorough
def test_a_scheduler_that_outlives_main_is_neither_accused_nor_cleared(folder):
    with run_libraries("17", folder, "Refusals", ["onlyScheduled"]) as jvm:
        document = why_until(jvm.pid, lambda document: check_of(document, "exit")["result"] != "clear")
    assert kinds(document) == [] and "main has ended" in check_of(document, "exit")["note"]
