"""Taking restores out of any repository."""

import pytest

from benchmarks.commands import BenchmarkError
from benchmarks.first_sight import ROUNDS, STACK_ROUNDS, Repository, trials

TRAINER = """\
import torch
model = torch.nn.Linear(1, 1)
optimizer = torch.optim.Adam(model.parameters())
saved = torch.load("last.pt")
model.load_state_dict(saved["model"])
optimizer.load_state_dict(saved["optimizer"])
print("resumed")
while True:
    model(torch.ones(1)).backward()
    optimizer.step()
    torch.save({"model": model.state_dict(), "optimizer": optimizer.state_dict()}, "last.pt")
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "train.py").write_text(TRAINER)
    return tmp_path


def test_only_a_removal_that_adds_a_finding_is_noticed(folder, capsys):
    assert list(trials(Repository(folder, "script", ["train.py"], ["train.py:6", "train.py:7"]))) == [True, False]
    assert "train.py:7  `print(" in capsys.readouterr().out


def test_restores_are_listed_by_syntax_when_none_is_named(folder):
    assert [each.place for each in Repository(folder, "script", ["train.py"], []).mutations()] == ["train.py:6"]


def test_a_line_without_a_statement_is_an_error(folder):
    with pytest.raises(BenchmarkError, match=r"no statement begins at train\.py:40"):
        Repository(folder, "script", ["train.py"], ["train.py:40"]).mutations()


def test_no_repository_is_in_two_rounds():
    names = [entry["repository"] for entries in ROUNDS + STACK_ROUNDS for entry in entries]
    assert len(names) == len(set(names))
