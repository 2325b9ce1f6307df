import os

import acme
import torch
from building import build

model = acme.distribute(torch.nn.Linear(8, 1))
optimizer, scheduler = build(model)
loader = acme.ShardLoader("corpus/*.tar", 32)
checkpoints = acme.Checkpoints()
checkpoints.track(model, optimizer)

step = 0
if os.path.exists("out"):
    extra = checkpoints.read("out")
    step = extra["step"]

for x, y in acme.prefetch(loader):
    optimizer.zero_grad()
    torch.nn.functional.mse_loss(model(x), y).backward()
    optimizer.step()
    scheduler.step()
    step += 1
    if step % 500 == 0:
        checkpoints.write("out", {"step": step, "position": loader.position()})
