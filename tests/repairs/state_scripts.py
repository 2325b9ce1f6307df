"""Small trainers with code put in at each stage, for the fixes that keep state."""

HEAD = """\
import os
import sys

import torch
from torch.utils.data import DataLoader

model = torch.nn.Linear(2, 2)
"""
SGD = "optimizer = torch.optim.SGD(model.parameters(), lr=0.1)"
ADAM = "optimizer = torch.optim.Adam(model.parameters())"
DECAY = "scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 5)"
RANKS = 'torch.distributed.init_process_group("gloo")\nrank = torch.distributed.get_rank()'
DRAW = "model(torch.randn(2)).sum().backward()"
SEED = "torch.manual_seed(0)"


def script(setup="", load="", late="", step="", end="", entries="", after="", loading="", path='"last.pt"'):
    """A trainer that saves after every epoch, with code put in at each stage."""

    def at(depth, code):
        return "".join("    " * depth + line + "\n" for line in code.splitlines())

    return (
        f"{HEAD}{at(0, setup)}start = 0\nif os.path.exists({path}):\n    ckpt = torch.load({path}{loading})\n"
        f'    model.load_state_dict(ckpt["model"])\n    start = ckpt["epoch"] + 1\n{at(1, load)}{at(0, late)}'
        f"for epoch in range(start, 9):\n    for x in torch.ones(3, 2):\n"
        f"{at(2, step or 'model(x).sum().backward()')}        optimizer.step()\n{at(1, end)}"
        f'    torch.save({{"model": model.state_dict(), "epoch": epoch{entries}}}, {path})\n{at(1, after)}'
    )


def mid_epoch(setup):
    return f"""{HEAD}{SGD}
{setup}
start = 0
if os.path.exists("last.pt"):
    ckpt = torch.load("last.pt")
    model.load_state_dict(ckpt["model"])
    start = ckpt["epoch"]
for epoch in range(start, 9):
    for x in loader:
        model(x).sum().backward()
        optimizer.step()
        torch.save({{"model": model.state_dict(), "epoch": epoch}}, "last.pt")
"""


def in_order(text, *parts):
    return [text.index(part) for part in parts] == sorted(text.index(part) for part in parts)
