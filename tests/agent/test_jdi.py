import pytest

from support.agent import JDKS_AND_THREADS, assert_passed, check_names, run_checks


@pytest.mark.parametrize("check", check_names("ProtocolChecks"))
@pytest.mark.parametrize("name,threads", JDKS_AND_THREADS)
def test_jdi(name, threads, check):
    assert_passed(run_checks("ProtocolChecks", name, threads), check)
