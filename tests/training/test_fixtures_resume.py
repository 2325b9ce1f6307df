"""Each fixture, killed and resumed on the real libraries, does what it declares."""

import pytest

from tests.fixture_cases import all_cases
from tests.training.harness import verdict

pytestmark = pytest.mark.training


@pytest.mark.parametrize("case", [case for case in all_cases() if case.resumes != "not-run"], ids=lambda case: case.id)
def test_fixture_resumes_as_declared(case):
    result = verdict(case.folder)
    assert result.resumes == case.resumes, result.detail
