import pytest

from support.dap import Refused
from support.stepping import AGENTS, step, stopped_in_loop


@pytest.mark.parametrize("agent", AGENTS)
def test_a_step_with_its_threads_stack_and_locals_takes_four_round_trips(agent, folder):
    with stopped_in_loop(agent, 0.03, folder) as (adapter, link):
        counts = []
        for _ in range(6):
            before = link.trips
            values = step(adapter, with_threads=True)
            counts.append(link.trips - before)
            assert list(values) == ["label", "names", "entry", "pair", "round"] and values["label"] == '"stroll"'
        assert 1 <= min(counts) and max(counts) <= 4, counts


def test_a_link_that_drops_gets_one_line(folder):
    with stopped_in_loop("ours", 0, folder) as (adapter, link):
        link.cut()
        adapter.event("terminated")
        assert adapter.printed["important"].count("\n") == 1 and not adapter.printed["console"]
        with pytest.raises(Refused, match="the JVM is gone"):
            step(adapter, with_threads=False)
