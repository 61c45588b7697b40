import pytest

from support.agent import JDKS_AND_THREADS, MAIN_ROWS, STRESS, assert_passed, check_names, matrix, run_checks

SEEDS = 2 * STRESS


@pytest.mark.timeout(180 * STRESS)
@pytest.mark.parametrize("check", check_names("SamenessChecks"))
@pytest.mark.parametrize("name,threads", matrix(*MAIN_ROWS, ("27", "virtual")))
def test_same_as_the_jdks_agent(name, threads, check):
    # Seeds 3 and 4 write a watched field through null, and step into that exception in standby.
    first = JDKS_AND_THREADS.index((name, threads)) * 1000 + 3
    assert_passed(run_checks("SamenessChecks", name, threads, f"-DfirstSeed={first}", f"-Dseeds={SEEDS}"), check)
