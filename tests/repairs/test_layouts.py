"""The fixes that keep state, wherever the script reads and writes its checkpoint."""

import pytest

from resumelint import fix
from tests.repairs.layouts import LAYOUTS
from tests.rules.linting import codes, options, write
from tests.training.harness import resume_with, unbroken_trace, verdict

each_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)


def repaired(folder, layout):
    report = fix(write(folder, layout.files), options(), unsafe=True)
    assert not report.errors
    return report


@each_layout
def test_what_is_written(tmp_path, layout):
    report = repaired(tmp_path, layout)
    assert layout.code in [finding.code for finding in report.fixed], report.notes
    assert codes(report) == []
    assert layout.writes in "".join((tmp_path / name).read_text() for name in layout.files)


@pytest.mark.training
@each_layout
def test_the_repaired_script_resumes_exactly(tmp_path, layout):
    before, after = write(tmp_path / "before", layout.files), tmp_path / "after"
    fixes = [finding.fix for finding in repaired(after, layout).fixed if finding.fix]
    result = verdict(after)
    assert result.resumes == "exact", result.detail
    if not any(each.changes_draws for each in fixes):
        assert unbroken_trace(after) == unbroken_trace(before)
    _, resumed = resume_with(before, after)
    assert resumed.trace and not resumed.error
