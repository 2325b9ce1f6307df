"""Saves after each epoch, and forgets the schedule of the learning rate. See docs/verify.md for what to run."""

import argparse
from pathlib import Path

import torch
from torch.utils.data import DataLoader, TensorDataset

parser = argparse.ArgumentParser()
parser.add_argument("--out", type=Path, default=Path("runs"))
args = parser.parse_args()
args.out.mkdir(exist_ok=True)

features = torch.linspace(-1, 1, 512).reshape(64, 8)
loader = DataLoader(TensorDataset(features, features.sum(1, keepdim=True).sin()), batch_size=8)
model = torch.nn.Sequential(torch.nn.Linear(8, 16), torch.nn.Tanh(), torch.nn.Linear(16, 1))
optimizer = torch.optim.AdamW(model.parameters(), lr=0.01)
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, T_max=32)

first_epoch = 0
if (args.out / "last.pt").exists():
    saved = torch.load(args.out / "last.pt")
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    first_epoch = saved["epoch"] + 1

for epoch in range(first_epoch, 4):
    for x, y in loader:
        loss = torch.nn.functional.mse_loss(model(x), y)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    print(f"epoch {epoch} loss {loss.item():.6f}")
    state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch}
    torch.save(state, args.out / "last.tmp")
    (args.out / "last.tmp").replace(args.out / "last.pt")
