import torch


def build(model):
    optimizer = torch.optim.AdamW(model.parameters())
    return optimizer, torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 10_000)
