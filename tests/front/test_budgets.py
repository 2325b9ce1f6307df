"""What is said, and what is still walked, once a walk has been given up."""

import pytest

import resumelint
from resumelint.interpreter import budget
from resumelint.lint.rounds import MAX_CALLERS
from tests.front.project import HELPERS, TRAINER

LONG = "x = 0\n" + "x += 1\n" * 150
MODEL = f"""\
class Model:
    def predict(self):
        {LONG.replace(chr(10), "; ")}pass

    def learn(self, optimizer):
        {LONG.replace(chr(10), "; ")}pass
        optimizer.load_state_dict(self.state)
        for batch in self.data:
            optimizer.step()
"""


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    monkeypatch.setattr(budget, "MAX_STATEMENTS", 100)


def unchecked(root, files, *named):
    for name, text in files.items():
        (root / name).write_text(text)
    (root / ".git").mkdir(exist_ok=True)
    report = resumelint.check([root / name for name in named], resumelint.Options(no_cache=True, jobs=1))
    return [each.location.path.name for each in report.unchecked if each.code == "RSM904"], report


@pytest.mark.parametrize(("call", "expected"), [("predict()", []), ("learn(optimizer)", ["main.py"])])
def test_a_walk_that_is_given_up_is_a_run_only_on_its_way_to_training(tmp_path, call, expected):
    files = {"lib.py": MODEL, "main.py": f"from lib import Model\nModel().{call}\n"}
    names, report = unchecked(tmp_path, files, "main.py")
    assert names == expected
    assert len(report.runs) == len(expected)


@pytest.mark.parametrize(("too_long", "left_out"), [("a", []), ("ab", ["e.py", "f.py"])])
def test_callers_are_left_out_and_named_once_two_are_given_up(tmp_path, too_long, left_out):
    files = {f"{name}.py": (LONG if name in too_long else "") + TRAINER for name in "abcdef"}
    names, report = unchecked(tmp_path, {**files, "checkpoints.py": HELPERS}, "checkpoints.py")
    assert names == left_out
    assert len(report.runs) == 6 - len(too_long) - len(left_out)
    assert unchecked(tmp_path, {}, "checkpoints.py", *files)[0] == [f"{name}.py" for name in too_long]


def test_callers_past_the_most_are_left_out_unless_they_are_named(tmp_path):
    files = {f"train_{number:02}.py": TRAINER for number in range(MAX_CALLERS + 2)}
    names, report = unchecked(tmp_path, {**files, "checkpoints.py": HELPERS}, "checkpoints.py")
    assert (names, len(report.runs)) == (list(files)[-2:], MAX_CALLERS)
    assert unchecked(tmp_path, {}, "checkpoints.py", *files)[0] == []
