"""Write a trainer of a chosen length, to see how the time grows with it."""

from __future__ import annotations

PLANTED_RULE = "RSM302"
"""The scheduler is never saved. A run that gives up early does not report that."""

_HEAD = """\
import os

import torch
from torch.utils.data import DataLoader

"""

_STAGE = """
def stage_{n}(model, optimizer, batch, step):
    loss = model(batch).mean() * {n}
    if step % {n} == 0:
        rates = [group["lr"] for group in optimizer.param_groups]
        print({{"stage": {n}, "step": step, "rates": rates}})
    return loss

"""

_MAIN = """
def main():
    model = torch.nn.Linear(4, 1)
    optimizer = torch.optim.AdamW(model.parameters())
    scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, T_max=10)
    loader = DataLoader(torch.ones(64, 4), batch_size=8)
    first_epoch = 0
    if os.path.exists("last.pt"):
        checkpoint = torch.load("last.pt")
        model.load_state_dict(checkpoint["model"])
        optimizer.load_state_dict(checkpoint["optimizer"])
        first_epoch = checkpoint["epoch"] + 1
    for epoch in range(first_epoch, 10):
        for step, batch in enumerate(loader):
            loss = 0
{calls}
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        scheduler.step()
        torch.save({{"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch}}, "last.pt")


if __name__ == "__main__":
    main()
"""


def long_trainer(lines: int) -> str:
    """About that many lines. The loop hands its model and optimizer to every function, so each has to be followed."""
    stages = range(1, lines // (_STAGE.count("\n") + 1) + 1)
    calls = "\n".join(f"            loss += stage_{n}(model, optimizer, batch, step)" for n in stages)
    return _HEAD + "".join(_STAGE.format(n=n) for n in stages) + _MAIN.format(calls=calls)
