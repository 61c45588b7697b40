"""What is missing from the evidence weakens only the checks that needed it."""

import os

from support import cli
from support.troubles import check_of, finding_with, run_troubles, why_until


def test_a_warning_about_another_thing_turns_off_no_finding(folder):
    with run_troubles("17", folder, "Troubles", "endedMonitorOwner") as jvm:
        why_until(jvm.pid, lambda document: document["findings"])
        core = jvm.core()
    os.truncate(core, core.stat().st_size - 4096)  # The end of the first thread's stack, which runs no Java code.
    document = cli.run_json("why", core, status=3)
    assert finding_with(document, "monitor heir")["kind"] == "ended_owner"
    assert check_of(document, "deadlock")["result"] == "clear"
