"""Hands one seeded generator to both the sampler and the loader."""

import os

import torch
from torch.utils.data import TensorDataset
from torchdata.stateful_dataloader import StatefulDataLoader
from torchdata.stateful_dataloader.sampler import RandomSampler

CHECKPOINT = "shared_generator.pt"


def make_loader(dataset, seed):
    generator = torch.Generator().manual_seed(seed)
    sampler = RandomSampler(dataset, generator=generator)
    return StatefulDataLoader(dataset, batch_size=8, sampler=sampler, generator=generator)


def main():
    torch.manual_seed(0)
    features = torch.randn(128, 16)
    loader = make_loader(TensorDataset(features, features.sum(1, keepdim=True)), seed=1)
    model = torch.nn.Linear(16, 1)
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.01)

    first_epoch = step = 0
    if os.path.exists(CHECKPOINT):
        saved = torch.load(CHECKPOINT)
        model.load_state_dict(saved["model"])
        optimizer.load_state_dict(saved["optimizer"])
        loader.load_state_dict(saved["loader"])
        first_epoch, step = saved["epoch"], saved["step"]

    for epoch in range(first_epoch, 3):
        for x, y in loader:
            loss = torch.nn.functional.mse_loss(model(x), y)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            step += 1
            print(f"step {step} loss {loss.item():.6f}")
            if step % 10 == 0:
                state = {
                    "model": model.state_dict(),
                    "optimizer": optimizer.state_dict(),
                    "loader": loader.state_dict(),
                    "epoch": epoch,
                    "step": step,
                }
                torch.save(state, CHECKPOINT)


if __name__ == "__main__":
    main()
