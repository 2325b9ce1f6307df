"""Saving and loading for train.py."""

import os

import torch

PATH = "language_model.pt"


def save(model, optimizer, epoch, step):
    state = {
        "model": model.state_dict(),
        "optimizer": optimizer.state_dict(),
        "epoch": epoch,
        "step": step,
    }
    torch.save(state, PATH)


def load(model, optimizer):
    if not os.path.exists(PATH):
        return 0, 0
    state = torch.load(PATH)
    model.load_state_dict(state["model"])
    optimizer.load_state_dict(state["optimizer"])
    return state["epoch"], state["step"]
