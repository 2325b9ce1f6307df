import functools

import pytest

from tests.repairs.fixing import fix_case, fix_script


@pytest.fixture(scope="session")
def fixed(tmp_path_factory):
    """Gives a fixture's repaired copy, which is made once for all tests."""
    return functools.cache(lambda case: fix_case(case, tmp_path_factory.mktemp("fixed")))


@pytest.fixture
def repaired(tmp_path):
    def run(text, code, read="train", **more):
        report = fix_script(tmp_path, text, **more)
        assert not report.errors
        assert code in {finding.code for finding in report.fixed}, (report.findings, report.notes)
        return (tmp_path / f"{read}.py").read_text(encoding="utf-8")

    return run


@pytest.fixture
def refused(tmp_path):
    def run(text, code, **more):
        report = fix_script(tmp_path, text, **more)
        assert not report.errors
        assert {finding.fix for finding in report.findings if finding.code == code} == {None}

    return run
