"""What the fixes write for every faulty fixture. `UPDATE_SNAPSHOTS=1` writes each `fixed.diff` anew."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import resumelint
from resumelint.config.catalogue import all_rules
from tests.fixture_cases import all_cases
from tests.repairs.fixing import SNAPSHOT, codes_of, fixable_cases, options_for

REPAIRED = [case for case in fixable_cases() if not case.no_fix]


def over(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.id)


@over(REPAIRED)
def test_the_fix_removes_the_finding_and_leaves_none(case, fixed):
    report = fixed(case).report
    assert not report.errors
    assert {finding.code for finding in report.findings} <= set(case.also) - codes_of(case), report.notes
    assert report.fixed


@over(REPAIRED)
def test_the_fix_is_the_stored_one(case, fixed):
    snapshot = case.folder / SNAPSHOT
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(fixed(case).diff, encoding="utf-8")
    assert fixed(case).diff == snapshot.read_text(encoding="utf-8")


@over(REPAIRED)
def test_a_second_run_changes_nothing(case, fixed):
    assert not resumelint.fix(fixed(case).after, options_for(case), unsafe=True, write=False).changes


@over([case for case in fixable_cases() if case.no_fix])
def test_where_no_edit_is_sure_none_is_offered(case, fixed):
    report = fixed(case).report
    left = [finding for finding in report.findings if finding.code in codes_of(case)]
    assert not report.errors
    assert left
    assert not any(finding.fix for finding in left)


def test_only_repaired_fixtures_have_a_snapshot():
    assert {case.id for case in all_cases() if (case.folder / SNAPSHOT).exists()} <= {case.id for case in REPAIRED}


def test_every_rule_with_a_fix_repairs_a_fixture():
    fixable = {code for code, rule in all_rules().items() if rule.fix != "none"}
    assert {code for case in REPAIRED for code in codes_of(case)} == fixable


def ruff(*args):
    command = [sys.executable, "-m", "ruff", *args, "--isolated", "--no-cache", "--output-format=json"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode in (0, 1), result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("command", [("check", "--extend-select=I"), ("format", "--check")], ids=["check", "format"])
def test_ruff_finds_nothing_new(command, fixed):
    """All folders go into one run of ruff for each side."""
    copies = [fixed(case) for case in REPAIRED]

    def complaints(side):
        ids = {getattr(copy, side): copy.case.id for copy in copies}
        found = Counter()
        for item in ruff(*command, *map(str, ids)):
            path = Path(item["filename"])
            folder = next(parent for parent in path.parents if parent in ids)
            found[ids[folder], path.relative_to(folder).as_posix(), item["code"]] += 1
        return found

    assert complaints("after") - complaints("before") == Counter()
