"""A bigram model that saves every ten steps, through helpers that know nothing of the loader."""

import checkpoints
import torch
from torch.utils.data import TensorDataset
from torchdata.stateful_dataloader import StatefulDataLoader


def main():
    torch.manual_seed(0)
    tokens = torch.randint(50, (129,))
    loader = StatefulDataLoader(TensorDataset(tokens[:-1], tokens[1:]), batch_size=8, shuffle=True)
    model = torch.nn.Embedding(50, 50)
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.01)
    first_epoch, step = checkpoints.load(model, optimizer)

    for epoch in range(first_epoch, 3):
        for token, next_token in loader:
            loss = torch.nn.functional.cross_entropy(model(token), next_token)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            step += 1
            print(f"step {step} loss {loss.item():.6f}")
            if step % 10 == 0:
                checkpoints.save(model, optimizer, epoch, step)


if __name__ == "__main__":
    main()
