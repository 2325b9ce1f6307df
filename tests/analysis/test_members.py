"""A script whose updates are made by a class that it finds by going through a module."""

import pytest

from tests.rules.linting import codes

FILES = {
    "recipes/__init__.py": """
import importlib
from recipes.base import Recipe
def find(kind):
    module = importlib.import_module("recipes." + kind + "_recipe")
    for name, member in module.__dict__.items():
        if name.lower() == kind + "recipe" and issubclass(member, Recipe):
            return member
    raise LookupError(kind)
""",
    "recipes/base.py": "class Recipe:\n    pass\n",
    "recipes/line_recipe.py": """
import torch
from recipes.base import Recipe
class Error(torch.nn.Module):
    pass
class LineRecipe(Recipe):
    def __init__(self):
        self.net = torch.nn.Linear(4, 1)
        self.adam = torch.optim.Adam(self.net.parameters())
        self.decay = torch.optim.lr_scheduler.StepLR(self.adam, 3)
    def size_up(self, batch):
        self.net(batch).sum().backward()
    def learn(self, batch):
        self.adam.zero_grad()
        self.net(batch).sum().backward()
        self.adam.step()
        self.decay.step()
    def keep(self):
        state = {"net": self.net.state_dict(), "adam": self.adam.state_dict()}
        state["decay"] = self.decay.state_dict()  # scheduler
        torch.save(state, "last.pt")
    def recall(self):
        state = torch.load("last.pt")
        self.net.load_state_dict(state["net"])
        self.adam.load_state_dict(state["adam"])
        self.decay.load_state_dict(state["decay"])  # scheduler
""",
    "train.py": """
import argparse
import torch
import recipes
parser = argparse.ArgumentParser()
parser.add_argument("--kind", default="line")
args = parser.parse_args()
recipe = recipes.find(args.kind)()
if args.go_on:
    recipe.recall()
while True:
    for index, batch in enumerate(torch.ones(8, 2, 4)):
        recipe.learn(batch)
    recipe.keep()
""",
}


def changed(old, new):
    assert any(old in text for text in FILES.values())
    return {name: text.replace(old, new) for name, text in FILES.items()}


@pytest.mark.parametrize("loop", ["name, member in module.__dict__.items()", "name, member in vars(module).items()"])
def test_the_one_subclass_is_followed(understand, loop):
    understand(changed("name, member in module.__dict__.items()", loop))


@pytest.mark.parametrize(("old", "new"), [("Error(torch.nn.Module)", "Other(Recipe)"), (', default="line"', "")])
def test_a_class_that_is_not_certain_is_not(understand, old, new):
    assert not any(run.resumes for run in understand.report(changed(old, new), "train.py").runs)


@pytest.mark.parametrize(("test", "found"), [("args.go_on and index == 0", ["RSM305"]), ("batch.isnan().any()", [])])
def test_a_load_after_the_first_batch_has_sized_the_layers(understand, test, found):
    late = f"if {test}:\n            recipe.size_up(batch)\n            recipe.recall()\n        recipe.learn(batch)"
    files = changed("recipe.learn(batch)", late)
    files["train.py"] = files["train.py"].replace("if args.go_on:\n    recipe.recall()\n", "")
    files = {name: text.replace('self.adam.load_state_dict(state["adam"])', "pass") for name, text in files.items()}
    assert codes(understand.report(files, "train.py")) == found
