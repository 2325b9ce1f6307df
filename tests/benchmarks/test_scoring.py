"""How precision, recall and fixes are scored, from the linter's output."""

import sys
from collections import Counter

import pytest

from benchmarks import fixes, linter, precision, recall
from benchmarks.commands import BenchmarkError
from benchmarks.corpus import Project
from benchmarks.linter import Reported, added_codes, new_findings
from benchmarks.precision import Key, Verdict
from benchmarks.scratch import scratch_copy
from benchmarks.trainers import Trainer

# Scoring has to be seen to fail, so this stands in for a linter with known faults: it overlooks the sampler, reports
# the wrong rule for the scaler, crashes over the averaged weights, and its fix uses a name that is not defined.
FAULTY_LINTER = """
import json, pathlib, sys
path = pathlib.Path("train.py")
text = path.read_text()
if "ema." not in text:
    sys.exit(2)
codes = ["RSM205"] + ["RSM305"] * ("optimizer." not in text) + ["RSM101"] * ("scaler." not in text)
if "--fix" in sys.argv:
    path.write_text(text.replace("pass", "optimizer.load_state_dict(missing)"))
elif "--inventory" in sys.argv:
    restored = {"status": "no" if "RSM305" in codes else "yes"}
    print(json.dumps([{"state": [{"role": "optimizer", "saved": {"status": "yes"}, "restored": restored}]}]))
else:
    place = {"filename": str(path.resolve()), "location": {"row": 1}, "name": "", "message": "", "related": []}
    print(json.dumps([{"code": code, "fix": {} if code == "RSM305" else None, **place} for code in codes]))
"""
TRAINER = """\
from state import c, ema, optimizer, sampler, scaler
optimizer.load_state_dict(c)
scaler.load_state_dict(c)
sampler.set_epoch(c)
ema.load_state_dict(c)
"""


@pytest.fixture
def trainer(tmp_path, monkeypatch):
    for module in (linter, fixes):
        monkeypatch.setattr(module, "RESUMELINT", (sys.executable, "-S", "-c", FAULTY_LINTER))
    (tmp_path / "train.py").write_text(TRAINER)
    return Trainer(Project("demo", tmp_path), "train.py")


def key(line, project="demo"):
    return Key(project, "train.py", "RSM301", line)


def test_only_a_right_rule_that_newly_fires_is_a_hit(trainer, capsys):
    trials = recall.try_project([trainer], roles=[])
    assert [(t.mutation.role, t.noticed, t.in_inventory, bool(t.error)) for t in trials] == [
        ("optimizer", True, True, False),
        ("scaler", False, False, False),
        ("set_epoch", False, False, False),
        ("ema", False, False, True),
    ]
    recall.report(trials)
    output = capsys.readouterr().out
    assert "miss  demo/train.py:3  scaler restore  `scaler.load_state_dict(c)`  (wanted RSM305; new: RSM101)" in output
    assert "The right rule fires: 1 of 4" in output


def test_a_finding_that_only_moves_is_not_new():
    before = [Reported("RSM401", "a.py", 1)]
    assert added_codes(before, [Reported("RSM401", "a.py", 9)]) == set()
    assert added_codes(before, [*before, Reported("RSM401", "a.py", 9)]) == {"RSM401"}


def test_an_inventory_cell_counts_only_for_the_mutated_state():
    assert recall.cell_turned("set_epoch", Counter(), Counter(sampler=1))
    assert not recall.cell_turned("scaler", Counter(scaler=1), Counter(scaler=1, optimizer=1))


def test_a_bad_fix_is_a_fault(trainer, capsys):
    with scratch_copy(trainer.project.folder) as scratch:
        cases = fixes.mutation_cases(trainer, scratch)
    assert [[finding.code for finding in case.findings] for case in cases] == [["RSM305"], ["RSM101"], [], []]
    assert cases[0].faults == ["train.py: Undefined name `missing`"]
    assert "-pass\n+optimizer.load_state_dict(missing)\n" in cases[0].diff
    assert not fixes.report(cases, {"RSM305", "RSM101"})
    assert "that get a fix: 1 of 2" in capsys.readouterr().out


def test_fixes_do_not_pass_where_there_was_nothing_to_fix():
    assert not fixes.report([fixes.Case("demo", False)], {"RSM301"})
    assert fixes.report([fixes.Case("demo", False, [Reported("RSM301", "a.py", 1, has_fix=True)])], {"RSM301"})


def test_findings_after_a_fix():
    fixable, other = Reported("RSM301", "a.py", 5, has_fix=True), Reported("RSM205", "a.py", 2)
    before = [fixable, other]
    assert fixes.finding_faults(before, [fixable], [Reported("RSM205", "a.py", 3)]) == []
    assert fixes.finding_faults(before, [fixable], before) == ["a.py: RSM301 stands after its fix"]
    assert fixes.finding_faults(before, [fixable], [other, other]) == ["a.py: RSM205 is new after the fixes"]


def test_source_after_a_fix():
    assert fixes.source_faults("a.py", b"old\n", b"x = 1\nold\n") == []
    assert "does not parse" in fixes.source_faults("a.py", b"x = 1\n", b"x = (\n")[0]


def test_findings_are_compared_with_the_verdicts_of_the_projects_that_ran():
    verdicts = {
        key(1): Verdict(True, "lost"),
        key(2): Verdict(False, "plain SGD"),
        key(3): Verdict(None, ""),
        key(4): Verdict(True, "lost"),
        key(4, "not run"): Verdict(True, "lost"),
    }
    assert precision.compare([key(1), key(2), key(3), key(5)], verdicts, {"demo"}) == precision.Comparison(
        new=[key(5)], gone=[key(4)], unjudged=[key(3)], true=[key(1)], false=[key(2)]
    )


@pytest.mark.parametrize("group", ["new", "gone", "unjudged", "false"])
def test_any_difference_or_too_many_false_alarms_fail(group):
    groups = {"new": [], "gone": [], "unjudged": [], "true": [key(n) for n in range(19)], "false": [key(19)]}
    assert precision.Comparison(**groups).holds
    groups[group].append(key(20))
    assert not precision.Comparison(**groups).holds


def test_verdicts_survive_writing_and_need_a_reason(tmp_path):
    path, verdicts = tmp_path / "verdicts.yaml", {key(1): Verdict(False, "no: it is SGD"), key(2): Verdict(None, "")}
    precision.write_verdicts(path, verdicts)
    assert precision.read_verdicts(path) == verdicts
    precision.write_verdicts(path, {key(1): Verdict(True, "")})
    with pytest.raises(BenchmarkError, match="a reason"):
        precision.read_verdicts(path)


def test_a_finding_is_new_when_it_says_something_else_and_not_when_it_moves():
    before = [Reported("RSM401", "a.py", 3, "`step` is restored on some resumes only")]
    assert new_findings(before, [Reported("RSM401", "a.py", 9, before[0].message)]) == set()
    assert new_findings(before, [Reported("RSM401", "a.py", 3, "`step` is never restored")]) == {"RSM401"}
