"""Scoring a bug on the commits before and after its fix."""

import re
from dataclasses import replace

import pytest

from benchmarks import bugs
from benchmarks.bugs import BUGS, Bug, Outcome, trial
from benchmarks.commands import BenchmarkError
from benchmarks.linter import Reported

FIXED = """\
import torch
model = torch.nn.Linear(1, 1)
optimizer = torch.optim.Adam(model.parameters())
saved = torch.load("last.pt")
model.load_state_dict(saved["model"])
optimizer.load_state_dict(saved["optimizer"])
while True:
    model(torch.ones(1)).backward()
    optimizer.step()
    torch.save({"model": model.state_dict(), "optimizer": optimizer.state_dict()}, "last.pt")
"""
FAULTY = FIXED.replace('optimizer.load_state_dict(saved["optimizer"])\n', "")
BUG = Bug("made/up", "a" * 40, "b" * 40, ["train.py"], "train.py", "saved-not-restored", "Adam starts over.", "")


@pytest.fixture
def checkouts(tmp_path):
    for letter, text in {"a": FAULTY, "b": FIXED, "c": "# Moved down a line.\n" + FAULTY}.items():
        folder = tmp_path / f"up@{letter * 8}"
        folder.mkdir()
        (folder / "train.py").write_text(text)
    return tmp_path


def test_a_finding_that_only_moves_is_not_gone(checkouts):
    assert trial(replace(BUG, after="c" * 40), checkouts) is Outcome.STAYS


def test_a_finding_needs_the_kind_or_a_narrower_one_and_the_file():
    finding = Reported("RSM103", "train.py", 1, files=frozenset({"train.py", "io.py"}), name="loader-not-restored")
    assert BUG.is_found_by(finding)
    assert replace(BUG, fault="io.py").is_found_by(finding)
    assert not replace(BUG, fault="model.py").is_found_by(finding)
    assert not replace(BUG, kind="loader-not-saved").is_found_by(finding)


def test_a_missing_checkout_is_an_error_and_no_miss(tmp_path):
    with pytest.raises(BenchmarkError, match=r"train\.py is missing"):
        trial(BUG, tmp_path)


def test_the_table_counts_a_bug_without_a_rule_as_a_miss(checkouts, monkeypatch, capsys):
    monkeypatch.setattr(bugs, "BUGS", [BUG, replace(BUG, kind="other")])
    monkeypatch.setattr("sys.argv", ["bugs", "--checkouts", str(checkouts)])
    assert not bugs.main()
    printed = capsys.readouterr().out
    assert "missed  up@aaaaaaaa/train.py  other: Adam starts over." in printed
    assert "| all | 1 of 2 (50.0%) | 1 of 1 (100.0%) |" in printed


def test_each_commit_of_a_chosen_repository_is_checked_out_once(monkeypatch, capsys):
    listed = [BUG, replace(BUG, before=BUG.after, after="c" * 40), replace(BUG, repository="made/too")]
    monkeypatch.setattr(bugs, "BUGS", listed)
    monkeypatch.setattr("sys.argv", ["bugs", "--checkout-commands", "--project", "up"])
    assert bugs.main()
    assert re.findall(r"git init -q (\S+)", capsys.readouterr().out) == ["up@aaaaaaaa", "up@bbbbbbbb", "up@cccccccc"]


def test_each_listed_bug_has_two_full_commits_and_lints_its_file():
    assert len({bug.name for bug in BUGS}) == len(BUGS)
    for bug in BUGS:
        assert re.fullmatch(r"([0-9a-f]{40}) (?!\1)[0-9a-f]{40}", f"{bug.before} {bug.after}")
        assert bug.fault in bug.files
