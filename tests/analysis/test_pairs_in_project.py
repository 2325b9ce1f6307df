"""What a saver and a loader leave open is settled by the rest of the project."""

import pytest

from resumelint.interpreter import budget
from tests.analysis.test_pairs import LINES, SAVER, found, method, without
from tests.rules.linting import codes, lint, write

CALLER = """
def start(runner, path):
    saved = runner.resume(path)
    print(saved["epoch"])
"""
COUNTED_BELOW = SAVER.replace("self.step += 1", "raise NotImplementedError")
SUBCLASS = """
from runner import Runner
class Special(Runner):
    def advance(self):
        self.step += 1
"""
EPOCHS = """
    def fit(self):
        for self.epoch in range(self.first_epoch, 9):
            self.advance()
"""
FROM_FIRST = SAVER.replace("self.step = 0", "self.step = 0\n        self.first_epoch = 1") + EPOCHS


def check(folder, **files):
    return found(lint(write(folder, {f"{name.replace('__', '/')}.py": text for name, text in files.items()})))


@pytest.mark.parametrize("ending", ["return saved", "self.pending = saved"])
@pytest.mark.parametrize(
    ("more", "lost"),
    [
        ("", True),
        ('    runner.solver.load_state_dict(saved["optimizer"])', False),
        ('    runner.later = saved.get("optimizer")', False),
        ("    for key in runner.parts:\n        runner.parts[key].load_state_dict(saved[key])", False),
        ("    for key in saved:\n        setattr(runner, key, saved[key])", False),
    ],
)
def test_a_checkpoint_that_is_handed_on(ending, more, lost, tmp_path):
    runner = SAVER + method("resume", *without("self.solver"), ending)
    assert check(tmp_path, runner=runner, start=CALLER + more) == [("RSM305", "self.solver")] * lost


def test_a_setting_of_the_same_name_reads_no_checkpoint(tmp_path):
    runner = SAVER + method("resume", *without("self.solver"), "return saved")
    settings = 'def kind(config):\n    return config["optimizer"]'
    assert check(tmp_path, runner=runner, start=CALLER, settings=settings) == [("RSM305", "self.solver")]


@pytest.mark.parametrize(
    ("more", "lost"),
    [
        ("", True),
        ("    def begin(self):\n        self.step = self.first * self.size", False),
        ("def begin(runner):\n    runner.step = runner.first * 10", False),
    ],
)
def test_a_count_that_only_a_subclass_advances(more, lost, tmp_path):
    runner = COUNTED_BELOW + method("resume", *without("step"))
    assert check(tmp_path, runner=runner, special=SUBCLASS + more) == [("RSM401", "step")] * lost


@pytest.mark.parametrize(
    ("more", "lost"), [("pass", True), ("self.first_epoch = self.step // 10", False), (LINES["epoch"], False)]
)
def test_epochs_that_start_at_a_constant(more, lost, tmp_path):
    runner = FROM_FIRST + method("resume", *without("epoch"), more)
    assert check(tmp_path, runner=runner) == [("RSM401", "epoch")] * lost


def test_a_subclass_with_a_pair_of_its_own_excuses_nothing(tmp_path):
    special = SAVER.replace("class Runner:", "from runner import Runner\nclass Special(Runner):")
    files = {
        "runner": SAVER + method("resume", *without("self.mean")),
        "special": special + method("resume", *without()),
    }
    assert found(lint(write(tmp_path, {f"{k}.py": v for k, v in files.items()}) / "runner.py")) == [
        ("RSM305", "self.mean")
    ]


@pytest.mark.parametrize(
    ("others", "lost"),
    [
        ({}, True),
        ({"second__runner": SAVER}, False),
        ({"start": 'def begin(mean, saved):\n    mean.load_state_dict(saved["ema"])'}, False),
    ],
)
def test_the_only_saver_is_in_another_folder(others, lost, tmp_path):
    hook = "import torch\nclass Hook:" + method("start", *without("self.mean"))
    assert check(tmp_path, core__runner=SAVER, hooks__start=hook, **others) == [("RSM305", "self.mean")] * lost


@pytest.mark.parametrize(("missing", "expected"), [((), ["RSM904"]), (("self.mean",), ["RSM305", "RSM904"])])
def test_a_walk_that_is_given_up_inside_the_loader(missing, expected, tmp_path, monkeypatch):
    """The statements of set-up and loader together are too many, and those of the loader alone are not."""

    def filler(letter):
        return [f"self.{letter}{each} = {each}" for each in range(100)]

    fit = ["self.resume(path)", "while True:", "    self.solver.zero_grad()", "    self.solver.step()"]
    runner = SAVER + method("resume", *without(*missing), *filler("a"))
    runner += method("fit", *filler("b"), *fit).replace("saved = torch.load(path)", "pass")
    monkeypatch.setattr(budget, "MAX_STATEMENTS", 150)
    assert codes(lint(write(tmp_path, {"runner.py": runner}))) == expected


MODULE = """
import lightning
class Task(lightning.LightningModule):
    def on_save_checkpoint(self, checkpoint):
        checkpoint["ema"] = self.mean.state_dict()
        checkpoint["last_loss"] = self.loss

    def on_load_checkpoint(self, checkpoint):
"""


@pytest.mark.parametrize(
    ("body", "lost"),
    [
        ('self.mean.load_state_dict(checkpoint["ema"])', False),
        ('self.waiting = checkpoint.get("ema")', False),
        ('self.helper.restore(checkpoint, "ema")', False),
        ('checkpoint["state_dict"].pop("old", None)', False),
        ('if "ema" in checkpoint: print("found")', True),
        ("pass", True),
    ],
)
def test_the_hooks_of_a_module_whose_trainer_is_out_of_sight(body, lost, tmp_path):
    assert check(tmp_path, task=f"{MODULE}        {body}\n") == [("RSM305", "self.mean")] * lost


AGENT = """
class Agent:
    def learn(self, batches):
        for batch in batches:
            self.solver.zero_grad()
            self.solver.step()

    def save(self):
        return {"optimizer": self.solver.state_dict(), "critic_optimizer": self.critic.solver.state_dict()}

    def load(self, saved):
        self.critic.solver.load_state_dict(saved["critic_optimizer"])
"""


@pytest.mark.parametrize(
    ("more", "lost"),
    [("pass", True), (LINES["self.solver"], False), ("self.solver.load_state_dict(self.fetch())", False)],
)
def test_two_attributes_of_one_name_in_a_dict_that_the_caller_saves(more, lost, tmp_path):
    assert check(tmp_path, agent=f"{AGENT}        {more}\n") == [("RSM305", "self.solver")] * lost
