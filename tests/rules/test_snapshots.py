"""The full output for each rule's faulty example. `UPDATE_SNAPSHOTS=1 pytest tests/rules` writes it anew."""

import os
from pathlib import Path

import pytest

from resumelint.cli.command import main
from resumelint.config import catalogue
from tests.rules.linting import write

SNAPSHOTS = Path(__file__).parent / "snapshots"


@pytest.mark.parametrize("rule", catalogue.all_rules().values(), ids=lambda rule: rule.name)
def test_output(rule, tmp_path, monkeypatch, capsys):
    pins = "".join(f"{pin}\n" for pin in rule.requirements)
    monkeypatch.chdir(write(tmp_path, {"train.py": rule.faulty, "requirements.txt": pins}))
    monkeypatch.setenv("NO_COLOR", "1")
    assert main(["--no-cache", "--jobs", "1", "--extend-select", rule.code, "train.py"]) == 1
    output, snapshot = capsys.readouterr().out, SNAPSHOTS / f"{rule.name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(output, encoding="utf-8")
    assert output == snapshot.read_text(encoding="utf-8")


def test_no_snapshot_is_left_over():
    assert {path.stem for path in SNAPSHOTS.iterdir()} <= {key.name for key in catalogue.index().values()}
