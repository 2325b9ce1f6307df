"""What torch's optimizers, schedules and layers have to lose depends on their arguments."""

import pytest

from tests.rules.linting import codes, lint, write

SCRIPT = """
import os
import torch
from torch.optim.lr_scheduler import *

torch.manual_seed(0)
model = {model}
optimizer = {optimizer}
{setup}
start = 0
if os.path.exists("last.pt"):
    saved = torch.load("last.pt")
    model.load_state_dict(saved["model"])
    start = saved["epoch"]
    {restore}
for epoch in range(start, 9):
    model(torch.ones(2, 4)).sum().backward()
    optimizer.step()
    {turn}
    torch.save({{"model": model.state_dict(), "epoch": epoch + 1, {entries}}}, "last.pt")
"""
PLAIN = {"model": "torch.nn.Linear(4, 1)", "optimizer": "torch.optim.SGD(model.parameters(), 0.1)"}
KEPT = {"restore": 'optimizer.load_state_dict(saved["optimizer"])', "entries": '"optimizer": optimizer.state_dict()'}


def found(folder, selected, **parts):
    text = SCRIPT.format_map(dict.fromkeys(("setup", "restore", "turn", "entries"), "") | PLAIN | parts)
    return codes(lint(write(folder, {"train.py": text}), select=[selected]))


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({}, []),
        ({"optimizer": 'torch.optim.SGD([{"params": model.parameters(), "momentum": 0.9}], 0.1)'}, ["RSM301"]),
        ({"setup": "schedule = OneCycleLR(optimizer, 1, 9)"}, ["RSM301"]),
        ({"setup": "schedule = ExponentialLR(optimizer, 0.9)", "turn": "schedule.step()"}, ["RSM301"]),
        ({"turn": 'optimizer.param_groups[0]["lr"] *= 0.9'}, ["RSM301"]),
        ({"turn": 'optimizer.param_groups[0]["lr"] = 0.9**epoch'}, []),
    ],
)
def test_plain_sgd_has_state_once_something_changes_it(tmp_path, parts, expected):
    assert found(tmp_path, "RSM301", **parts) == expected


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        ("StepLR(optimizer, 3, 0.5)", ["RSM302"]),
        ("StepLR(optimizer, 3, 1)", []),
        ("MultiStepLR(optimizer, [])", []),
        ("ConstantLR(optimizer, 1)", []),
        ("MultiplicativeLR(optimizer, lambda epoch: 0.9)", []),
        ("MultiplicativeLR(optimizer, lambda epoch: 1 / (epoch + 1))", ["RSM302"]),
        ("ChainedScheduler([ExponentialLR(optimizer, 0.9), ExponentialLR(optimizer, 0.8)])", []),
        ("ChainedScheduler([ExponentialLR(optimizer, 0.9), StepLR(optimizer, 3)])", ["RSM302"]),
    ],
)
def test_a_schedule_whose_rate_lives_in_the_optimizer_needs_no_saving(tmp_path, schedule, expected):
    assert found(tmp_path, "RSM302", setup=f"schedule = {schedule}", turn="schedule.step()", **KEPT) == expected


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"model": "torch.nn.TransformerEncoderLayer(4, 1)"}, ["RSM207"]),
        ({"model": "torch.nn.TransformerEncoderLayer(4, 1, dropout=0)"}, []),
        ({"model": "torch.nn.LSTM(4, 1, dropout=0.5)"}, []),
        ({"model": "torch.nn.LSTM(4, 1, 2, dropout=0.5)"}, ["RSM207"]),
        ({"model": "torch.nn.TransformerEncoderLayer(4, 1)", "setup": "model.eval()"}, []),
    ],
)
def test_layers_with_dropout_inside_draw(tmp_path, parts, expected):
    assert found(tmp_path, "RSM207", **parts) == expected
