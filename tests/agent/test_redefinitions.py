import pytest

from support.agent import JDKS_AND_THREADS, assert_passed, check_names, run_checks

MATRIX = [pytest.param(*row, marks=[] if row in (("8", "platform"), ("25", "virtual")) else pytest.mark.thorough)
          for row in JDKS_AND_THREADS]


@pytest.mark.parametrize("check", check_names("RedefinitionChecks"))
@pytest.mark.parametrize("name,threads", MATRIX)
def test_other_agents_redefinitions(name, threads, check):
    assert_passed(run_checks("RedefinitionChecks", name, threads), check)
