import pytest

from support.agent import assert_passed, check_names, matrix, run_checks

MATRIX = matrix(("8", "platform"), ("25", "virtual"))


@pytest.mark.parametrize("check", check_names("RedefinitionChecks"))
@pytest.mark.parametrize("name,threads", MATRIX)
def test_other_agents_redefinitions(name, threads, check):
    assert_passed(run_checks("RedefinitionChecks", name, threads), check)
