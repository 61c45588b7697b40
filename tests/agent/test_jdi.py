import pytest

from support.agent import MAIN_ROWS, assert_passed, check_names, matrix, run_checks


@pytest.mark.parametrize("check", check_names("ProtocolChecks"))
@pytest.mark.parametrize("name,threads", matrix(*MAIN_ROWS))
def test_jdi(name, threads, check):
    assert_passed(run_checks("ProtocolChecks", name, threads), check)
