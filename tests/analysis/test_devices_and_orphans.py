"""RSM703 and RSM314: where restored state lies, and whose parameters the optimizer holds."""

import pytest

from tests.rules.linting import codes, concise, lint, write

SCRIPT = """
import argparse
import copy
import os

import torch
import torchvision

import elsewhere

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = torch.nn.Parameter(torch.ones(1))

class Placed(Net):
    def __init__(self):
        super().__init__()
        self.cuda()

args = argparse.ArgumentParser().parse_args()
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
model = {build}
heat = torch.zeros(1, requires_grad=True)
optimizer = {optimizer}
start = 0
if os.path.exists("last.pt"):
    saved = torch.load("last.pt", map_location={location}, weights_only=False)
    {load}
    optimizer.load_state_dict(saved["optimizer"])
    torch.set_rng_state({rng})
    start = saved["epoch"] + 1
{after}
for epoch in range(start, 9):
    (model(torch.rand(1)) * heat).backward()
    optimizer.step()
    state = {{"model": {save}, "optimizer": optimizer.state_dict(), "epoch": epoch, "rng": torch.get_rng_state()}}
    torch.save({{**state, "heat": heat}}, "last.tmp")
    os.replace("last.tmp", "last.pt")
"""
LOAD = 'model.load_state_dict(saved["model"])'
USUAL = {
    "build": "Net()",
    "optimizer": "torch.optim.Adam(model.parameters())",
    "location": '"cpu"',
    "load": LOAD,
    "rng": 'saved["rng"]',
    "after": "",
    "save": "model.state_dict()",
}
MOVE = "model = model.to(device)"
WRAP = "raw = model\nmodel = torch.nn.DataParallel(raw)"
ANEW = f"model = Net()\n    {LOAD}"
BY_HAND = "for each in optimizer.state.values():\n    for k, v in each.items():\n        each[k] = v.to(device)"
SHAPES = {
    "moved late": ("RSM703", {"after": MOVE}),
    "moved late under an option": ("RSM703", {"after": "if args.gpu:\n    model.cuda()"}),
    "moved by its wrapper": ("RSM703", {"after": f"{WRAP}\nheat.cuda()", "save": "raw.state_dict()"}),
    "wrapped in a script for the CPU": (None, {"after": WRAP, "save": "raw.state_dict()"}),
    "a library's network is moved late": ("RSM703", {"build": "torchvision.models.resnet18()", "after": MOVE}),
    "moved before as well": (None, {"build": "Net().to(device)", "after": MOVE}),
    "it moves itself": (None, {"build": "Placed()", "after": MOVE}),
    "built on the device": (None, {"build": "torch.nn.Linear(1, 1, device=device)", "after": MOVE}),
    "moved to the CPU": (None, {"after": 'model.to(torch.device("cpu"))'}),
    "only its layout changes": (None, {"after": "model.to(memory_format=torch.channels_last)"}),
    "the state is moved by hand": (None, {"after": f"{MOVE}\n{BY_HAND}"}),
    "the state is moved out of sight": (None, {"after": f"{MOVE}\nelsewhere.move(optimizer, device)"}),
    "no state": (None, {"optimizer": "torch.optim.SGD(model.parameters())", "after": MOVE}),
    "mapped to the device": ("RSM703", {"location": "device"}),
    "mapped by rank": ("RSM703", {"location": 'f"cuda:{args.rank}"'}),
    "mapped to where the network is": ("RSM703", {"build": "Net().to(args.device)", "location": "args.device"}),
    "mapped to somewhere": (None, {"location": "args.where"}),
    "mapped and fetched": (None, {"location": "device", "rng": 'saved["rng"].cpu()'}),
    "mapped and moved back": (None, {"location": "device", "rng": 'saved["rng"].to("cpu")'}),
    "mapped and converted": (None, {"location": "device", "rng": 'saved["rng"].type(torch.ByteTensor)'}),
    "built anew": ("RSM314", {"load": ANEW}),
    "unpickled": ("RSM314", {"load": 'model = saved["model"].to("cpu")', "save": "model"}),
    "copied": ("RSM314", {"load": f"model = copy.deepcopy(model)\n    {LOAD}"}),
    "assigned": ("RSM314", {"load": 'model.load_state_dict(saved["model"], assign=True)'}),
    "one parameter is new": ("RSM314", {"load": f'{LOAD}\n    model.scale = torch.nn.Parameter(saved["heat"])'}),
    "a learned tensor is replaced": (
        "RSM314",
        {"optimizer": "torch.optim.Adam([*model.parameters(), heat])", "load": f'{LOAD}\n    heat = saved["heat"]'},
    ),
    "a learned tensor is filled": (
        None,
        {
            "optimizer": "torch.optim.Adam([*model.parameters(), heat])",
            "load": f'{LOAD}\n    heat.data = saved["heat"]',
        },
    ),
    "both are built anew": (None, {"load": f"{ANEW}\n    optimizer = torch.optim.Adam(model.parameters())"}),
    "the groups are set again": (
        None,
        {"load": f'{ANEW}\n    optimizer.param_groups[0]["params"] = list(model.parameters())'},
    ),
    "a group is added": (None, {"load": f'{ANEW}\n    optimizer.add_param_group({{"params": model.parameters()}})'}),
    "a count takes its name": (None, {"load": 'model = saved["epoch"] + 1'}),
    "the old one is inside": (None, {"load": 'model = elsewhere.load(model, saved["model"])'}),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gets_its_finding_or_none(tmp_path, shape):
    code, parts = SHAPES[shape]
    report = lint([write(tmp_path, {"train.py": SCRIPT.format(**{**USUAL, **parts})})])
    found = codes(report) if code else [each for each in codes(report) if each in ("RSM314", "RSM703")]
    assert found == ([code] if code else []), concise(report)


PICKLES = """
import os

import torch
from transformers import AutoModel

model = {build}
optimizer = torch.optim.Adam(model.parameters())
if os.path.exists("last"):
    {load}
for epoch in range(9):
    optimizer.zero_grad()
    model(torch.ones(1)).backward()
    optimizer.step()
    {save}
"""
LINEAR = "torch.nn.Linear(1, 1)"
READ = 'saved = torch.load("last", weights_only=False)\n    '
BOTH = 'torch.save({"model": model, "optimizer": optimizer}, "last")'


@pytest.mark.parametrize(
    ("build", "load", "save", "is_orphaned"),
    [
        (LINEAR, 'model = torch.load("last", weights_only=False)', 'torch.save(model, "last")', True),
        (LINEAR, READ + 'model, optimizer = saved["model"], saved["optimizer"]', BOTH, False),
        (LINEAR, READ + 'optimizer = saved["optimizer"]', BOTH, True),
        (
            'AutoModel.from_pretrained("a")',
            'model = AutoModel.from_pretrained("last")',
            'model.save_pretrained("last")',
            True,
        ),
    ],
    ids=["network", "both", "optimizer", "pretrained"],
)
def test_objects_that_are_read_whole(tmp_path, build, load, save, is_orphaned):
    report = lint([write(tmp_path, {"train.py": PICKLES.format(build=build, load=load, save=save)})])
    assert ("RSM314" in codes(report)) == is_orphaned, concise(report)


@pytest.mark.parametrize(("shuffle", "expected"), [(True, True), (False, False)])
def test_only_a_loader_that_shuffles_holds_random_state(tmp_path, shuffle, expected):
    script = f"""
        import os
        import torch
        from torchdata.stateful_dataloader import StatefulDataLoader

        model = torch.nn.Linear(1, 1).cuda()
        loader = StatefulDataLoader(range(9), shuffle={shuffle})
        if os.path.exists("last"):
            loader.load_state_dict(torch.load("last", map_location="cuda")["loader"])
        for batch in loader:
            model(batch).backward()
            torch.save({{"loader": loader.state_dict()}}, "last")
    """
    report = lint([write(tmp_path, {"train.py": script})])
    assert ("RSM703" in codes(report)) == expected, concise(report)
