"""Each fixture gives exactly the findings that it declares, at the lines that it marks."""

import pytest

from resumelint.config import catalogue
from tests.fixture_cases import Mark, all_cases
from tests.rules.linting import concise, copy, lint

# To stay short, nearly every fixture overwrites its checkpoint in place and leaves the global generators out.
STRICT = {key.code: key.name for key in catalogue.index().values() if key.strict}


def lint_case(case, folder):
    """Every rule is on, but a strict one only for its own fixtures and those that ask for it."""
    wanted = {*case.also, *(mark.code for mark in case.marks)}
    off = [code for code, name in STRICT.items() if name != case.rule and code not in wanted and _may_fire(code, case)]
    return lint(copy(case, folder), strict=True, ignore=off)


def _may_fire(code, case):
    # A script that resumes exactly has lost no random state.
    return STRICT[code] in ("non-atomic-overwrite", "partial-checkpoint-chosen") or (case.faulty and not case.strict)


def marks_of(finding, folder):
    places = [finding.location, *(related.location for related in finding.related)]
    return {Mark(place.path.relative_to(folder).as_posix(), place.start.row, finding.code) for place in places}


@pytest.mark.parametrize("case", all_cases(), ids=lambda case: case.id)
def test_fixture(case, tmp_path):
    report = lint_case(case, tmp_path)
    assert {each.code for each in report.findings} == {*case.also, *(mark.code for mark in case.marks)}, concise(report)
    placed = [marks_of(each, tmp_path) for each in report.findings if each.code not in case.also]
    assert [mark for mark in case.marks if not any(mark in marks for marks in placed)] == [], concise(report)
    assert all(marks.intersection(case.marks) for marks in placed), concise(report)
