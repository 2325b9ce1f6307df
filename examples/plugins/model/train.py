"""A correct trainer on a team's own framework. Take `scheduler` out of `track(...)`, and RSM302 fires."""

import os

import acme
import torch

model = acme.distribute(torch.nn.Linear(8, 1))
optimizer = torch.optim.AdamW(model.parameters())
scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 10_000)
loader = acme.ShardLoader("corpus/*.tar", 32)
checkpoints = acme.Checkpoints()
checkpoints.track(model, optimizer, scheduler)

step = 0
if os.path.exists("out"):
    extra = checkpoints.read("out")
    loader.seek(extra["position"])
    step = extra["step"]

for x, y in acme.prefetch(loader):
    optimizer.zero_grad()
    torch.nn.functional.mse_loss(model(x), y).backward()
    optimizer.step()
    scheduler.step()
    step += 1
    if step % 500 == 0:
        checkpoints.write("out", {"step": step, "position": loader.position()})
