"""A trainer class that saves its loader's position and never loads it."""

from pathlib import Path

import torch
from torch.utils.data import TensorDataset
from torchdata.stateful_dataloader import StatefulDataLoader


class Trainer:
    def __init__(self, dataset, path):
        self.path = Path(path)
        self.loader = StatefulDataLoader(dataset, batch_size=8, shuffle=True)
        self.model = torch.nn.Linear(16, 2)
        self.optimizer = torch.optim.AdamW(self.model.parameters(), lr=0.01)
        self.epoch = 0
        self.step = 0

    def save(self):
        state = {
            "model": self.model.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "loader": self.loader.state_dict(),
            "epoch": self.epoch,
            "step": self.step,
        }
        torch.save(state, self.path)

    def load(self):
        state = torch.load(self.path)
        self.model.load_state_dict(state["model"])
        self.optimizer.load_state_dict(state["optimizer"])
        self.epoch = state["epoch"]
        self.step = state["step"]

    def fit(self, epochs):
        if self.path.exists():
            self.load()
        while self.epoch < epochs:
            for x, y in self.loader:
                loss = torch.nn.functional.cross_entropy(self.model(x), y)
                self.optimizer.zero_grad()
                loss.backward()
                self.optimizer.step()
                self.step += 1
                print(f"step {self.step} loss {loss.item():.6f}")
                if self.step % 10 == 0:
                    self.save()
            self.epoch += 1


if __name__ == "__main__":
    torch.manual_seed(0)
    features = torch.randn(128, 16)
    Trainer(TensorDataset(features, (features.sum(1) > 0).long()), "loader_not_restored.pt").fit(epochs=3)
