"""Warms the learning rate up by step, and takes the step from `enumerate`."""

import os

import torch
from torch.utils.data import TensorDataset
from torchdata.stateful_dataloader import StatefulDataLoader

torch.manual_seed(0)
features = torch.randn(256, 16)
loader = StatefulDataLoader(TensorDataset(features, features.sum(1, keepdim=True)), batch_size=8)
model = torch.nn.Linear(16, 1)
optimizer = torch.optim.AdamW(model.parameters())

if os.path.exists("step_counter.pt"):
    saved = torch.load("step_counter.pt")
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    loader.load_state_dict(saved["loader"])

for step, (x, y) in enumerate(loader):
    optimizer.param_groups[0]["lr"] = 0.01 * min(1.0, (step + 1) / 20)
    loss = torch.nn.functional.mse_loss(model(x), y)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"step {step} loss {loss.item():.6f}")
    if step % 10 == 9:
        state = {
            "model": model.state_dict(),
            "optimizer": optimizer.state_dict(),
            "loader": loader.state_dict(),
        }
        torch.save(state, "step_counter.pt")
