import os

import torch

model = torch.nn.Linear(8, 1)
model.load_state_dict(torch.load("pretrained.pt"), strict=False)
optimizer = torch.optim.AdamW(model.parameters())

start = 0
if os.path.exists("last.pt"):
    saved = torch.load("last.pt")
    model.load_state_dict(saved["model"], strict=False)
    optimizer.load_state_dict(saved["optimizer"])
    start = saved["step"]

for step in range(start, 1000):
    optimizer.zero_grad()
    model(torch.ones(8)).square().backward()
    optimizer.step()
    torch.save({"model": model.state_dict(), "optimizer": optimizer.state_dict(), "step": step + 1}, "last.pt")
