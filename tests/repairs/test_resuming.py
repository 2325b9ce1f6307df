"""The repaired fixtures, run on the real libraries."""

import pytest

import resumelint
from tests.repairs.fixing import fixable_cases, options_for
from tests.training.harness import resume_with, unbroken_trace, verdict

pytestmark = pytest.mark.training
RUNNABLE = [case for case in fixable_cases() if not case.no_fix and case.resumes != "not-run"]
each_case = pytest.mark.parametrize("case", RUNNABLE, ids=lambda case: case.id)


def is_safe(copy):
    """`--fix` alone writes the same."""
    safe = resumelint.fix(copy.before, options_for(copy.case), write=False)
    return sorted(safe.changes.values()) == sorted(copy.report.changes.values())


@each_case
def test_the_repaired_script_resumes_exactly(case, fixed):
    result = verdict(fixed(case).after)
    assert result.resumes == "exact", result.detail


@each_case
def test_a_safe_fix_leaves_jobs_in_flight_alone(case, fixed):
    copy = fixed(case)
    if not is_safe(copy):
        assert any(finding.fix.applicability == "unsafe" for finding in copy.report.fixed)
        return
    stopped, resumed = resume_with(copy.before, copy.after)
    assert not stopped.error
    if "FileNotFoundError" in resumed.error:
        # The fault has deleted the job's checkpoint, and the script as it was cannot resume either.
        assert resumed.error.splitlines()[-1] == resume_with(copy.before, copy.before)[1].error.splitlines()[-1]
    else:
        assert not resumed.error
        assert resumed.trace
    if not any(finding.fix.changes_draws for finding in copy.report.fixed):
        assert unbroken_trace(copy.after) == unbroken_trace(copy.before)
