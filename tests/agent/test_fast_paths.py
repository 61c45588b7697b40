import pytest

from support.agent import MAIN_ROWS, assert_passed, check_names, matrix, run_checks


@pytest.mark.parametrize("check", check_names("FastPathChecks"))
@pytest.mark.parametrize("name,threads", matrix(*MAIN_ROWS, ("26", "platform")))
def test_fast_paths(name, threads, check):
    assert_passed(run_checks("FastPathChecks", name, threads), check)
