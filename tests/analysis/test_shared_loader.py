"""Several scripts restore through one function, and lose different things there."""

import pytest

from tests.rules.linting import lint, write

SHARED = """
import torch

def save(model, optimizer, scheduler, epoch):
    parts = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "scheduler": scheduler.state_dict()}
    torch.save({**parts, "epoch": epoch}, "last.pt")

def load(model, scheduler=None):
    saved = torch.load("last.pt")
    model.load_state_dict(saved["model"])
    if scheduler is not None:
        scheduler.load_state_dict(saved["scheduler"])
    return saved["epoch"]
"""
SCRIPT = """
import os
import torch
import shared

model = torch.nn.Linear(4, 1)
optimizer = torch.optim.AdamW(model.parameters())
scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 100)
start = shared.load({given}) if os.path.exists("last.pt") else 0
for epoch in range(start, 10):
    model(torch.ones(4)).sum().backward()
    optimizer.step()
    scheduler.step()
    shared.save(model, optimizer, scheduler, epoch + 1)
"""


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_the_script_that_loses_most_speaks(tmp_path, names):
    scripts = {
        f"{name}.py": SCRIPT.format(given=given)
        for name, given in zip(names, ("model, scheduler", "model"), strict=True)
    }
    report = lint([write(tmp_path, {"shared.py": SHARED, **scripts})])
    lost = [each.message.split("`")[1] for each in report.findings if each.code == "RSM305"]
    assert sorted(lost) == ["optimizer", "scheduler"]
