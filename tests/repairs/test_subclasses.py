"""A fix in a base class has to work for every object of that class."""

TRAINERS = """\
import os
import torch

class Base:
    def __init__(self):
        self.model = torch.nn.Linear(3, 3)
        {base}

    def fit(self):
        start = 0
        if os.path.exists("last.pt"):
            saved = torch.load("last.pt")
            self.model.load_state_dict(saved["model"])
            start = saved["epoch"]
        for epoch in range(start, 9):
            self.turn()
            torch.save({{"model": self.model.state_dict(), "epoch": epoch + 1}}, "last.pt")

class Special(Base):
    def __init__(self):
        super().__init__()
        {special}

    def turn(self):
        self.model(torch.ones(3)).sum().backward()
        self.solver.step()

Special().fit()
"""
SOLVER = "self.solver = torch.optim.Adam(self.model.parameters())"


def test_an_attribute_of_one_subclass_is_not_named_in_the_base(refused):
    refused(TRAINERS.format(base="", special=SOLVER), "RSM301")


def test_an_attribute_of_the_base_is(repaired):
    assert "self.solver.state_dict()" in repaired(TRAINERS.format(base=SOLVER, special=""), "RSM301")
