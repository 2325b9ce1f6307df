"""Trains with accelerate's seedable sampler, and saves its state after each epoch."""

from pathlib import Path

import torch
from accelerate import Accelerator, DataLoaderConfiguration
from accelerate.utils import set_seed
from torch.utils.data import DataLoader, TensorDataset

OUTPUT = Path("seedable_sampler_state")


def main():
    set_seed(0)
    accelerator = Accelerator(dataloader_config=DataLoaderConfiguration(use_seedable_sampler=True))
    features = torch.randn(128, 16)
    loader = DataLoader(TensorDataset(features, features.sum(1, keepdim=True)), batch_size=8, shuffle=True)
    model = torch.nn.Linear(16, 1)
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.01)
    model, optimizer, loader = accelerator.prepare(model, optimizer, loader)

    epochs_done = 0
    if OUTPUT.exists():
        accelerator.load_state(OUTPUT)
        epochs_done = torch.load(OUTPUT / "epochs.pt")["done"]

    for epoch in range(epochs_done, 3):
        for x, y in loader:
            loss = torch.nn.functional.mse_loss(model(x), y)
            optimizer.zero_grad()
            accelerator.backward(loss)
            optimizer.step()
            print(f"step of epoch {epoch} loss {loss.item():.6f}")
        accelerator.save_state(OUTPUT)
        torch.save({"done": epoch + 1}, OUTPUT / "epochs.pt")


if __name__ == "__main__":
    main()
