"""RSM702 follows a network through wrappers, helpers and renamings."""

import pytest

from tests.rules.linting import codes, concise, lint, write

SCRIPT = """
import argparse
import copy
import os
from collections import OrderedDict

import torch
from torch.nn.parallel import DistributedDataParallel as DDP

import elsewhere

def by_type(net):
    return net.module if type(net) in (torch.nn.DataParallel, DDP) else net

def by_steps(net):
    if hasattr(net, "_orig_mod"):
        net = net._orig_mod
    if isinstance(net, DDP):
        return net.module
    return net

def by_loop(net):
    while hasattr(net, "module") or hasattr(net, "_orig_mod"):
        net = net._orig_mod if hasattr(net, "_orig_mod") else net.module
    return net

def by_recursion(net):
    return by_recursion(net.module) if hasattr(net, "module") else net

def spread(net, solver):
    if args.many:
        net = DDP(net.to(args.device))
    return net, solver

def renamed(weights):
    found = OrderedDict()
    for key, tensor in weights.items():
        found[key[7:]] = tensor
    return found

args = argparse.ArgumentParser().parse_args()
model = raw = torch.nn.Linear(1, 1).to(args.device)
optimizer = torch.optim.Adam(model.parameters())
{before}
start = 0
if os.path.exists("last.pt"):
    saved = torch.load("last.pt", weights_only=False)
    weights = saved["model"]
    {load}
    optimizer.load_state_dict(saved["optimizer"])
    start = saved["epoch"] + 1
{after}
for epoch in range(start, 9):
    model(torch.ones(1)).backward()
    optimizer.step()
    torch.save({{"model": {save}, "optimizer": optimizer.state_dict(), "epoch": epoch}}, "last.tmp")
    os.replace("last.tmp", "last.pt")
"""
WRAP = "model = DDP(model)"
MAYBE = "if args.many:\n    model = DDP(model)"
COMPILE = "model = torch.compile(model)"
BOTH = f"{WRAP}\n{COMPILE}"
LOAD = "model.load_state_dict(weights)"
STRIP = 'model.load_state_dict({k.replace("module.", ""): v for k, v in weights.items()})'
ADD = 'model.load_state_dict({f"module.{k}": v for k, v in weights.items()})'
CONSUME = (
    'torch.nn.modules.utils.consume_prefix_in_state_dict_if_present(weights, "{}")\n    model.load_state_dict(weights)'
)
EITHER = "if {}:\n        model.module.load_state_dict(weights)\n    else:\n        model.load_state_dict(weights)"
PICKLED = {
    "save": "copy.deepcopy(by_type(model)).half()",
    "load": "model.load_state_dict(weights.float().state_dict())",
}

FAULTY = {
    "wrapped after the load": {"after": WRAP},
    "wrapped under an option": {"after": MAYBE},
    "wrapped in an expression": {"after": "model = DDP(model) if args.many else model"},
    "wrapped by a helper": {"after": "model, optimizer = spread(model, optimizer)"},
    "compiled": {"after": COMPILE},
    "converted first": {"after": "model = DDP(torch.nn.SyncBatchNorm.convert_sync_batchnorm(model))"},
    "loaded through the first name": {"before": WRAP, "load": "raw.load_state_dict(weights, strict=False)"},
    "saved bare": {"before": WRAP, "save": "model.module.state_dict()"},
    "saved bare by a helper": {"before": MAYBE, "save": "by_type(model).state_dict()"},
    "saved bare in steps": {"before": BOTH, "save": "by_steps(model).state_dict()"},
    "saved bare by getattr": {"before": MAYBE, "save": 'getattr(model, "module", model).state_dict()'},
    "saved bare in a branch": {
        "before": MAYBE,
        "save": "model.module.state_dict() if args.many else model.state_dict()",
    },
    "one of two wrappers is taken off": {"after": f"{COMPILE}\n{WRAP}", "save": "model.module.state_dict()"},
    "loaded bare in a branch": {"before": MAYBE, "load": EITHER.format("isinstance(model, DDP)")},
    "pickled bare": {"before": MAYBE, **PICKLED},
    "stripped for a wrapper": {"before": WRAP, "load": STRIP},
    "one of two prefixes is stripped": {"after": BOTH, "load": STRIP},
    "cut where there is no prefix": {"after": MAYBE, "load": "model.load_state_dict(renamed(weights))"},
    "added twice": {"before": WRAP, "load": ADD},
    "the wrong prefix is consumed": {"after": COMPILE, "load": CONSUME.format("module.")},
}
CORRECT = {
    "wrapped at both ends": {"before": BOTH},
    "maybe wrapped at both ends": {"before": MAYBE},
    "the first name is saved": {"after": BOTH, "save": "raw.state_dict()"},
    "unwrapped through the compiled one": {"after": BOTH, "save": "model.module.state_dict()"},
    "unwrapped under another test": {"after": MAYBE, "save": "(model.module if args.size > 1 else model).state_dict()"},
    "chosen under another test": {"after": MAYBE, "save": "(raw if args.size > 1 else model).state_dict()"},
    "unwrapped by type": {"after": MAYBE, "save": "by_type(model).state_dict()"},
    "unwrapped in steps": {"after": BOTH, "save": "by_steps(model).state_dict()"},
    "unwrapped in a loop": {"after": BOTH, "save": "by_loop(model).state_dict()"},
    "unwrapped by recursion": {"after": WRAP, "save": "by_recursion(model).state_dict()"},
    "unwrapped out of sight": {"after": WRAP, "save": "elsewhere.bare(model).state_dict()"},
    "wrapped in one of two ways": {
        "after": f"{MAYBE}\nif args.local:\n    model = torch.nn.DataParallel(model)",
        "save": "by_type(model).state_dict()",
    },
    "pickled bare": {"after": MAYBE, **PICKLED},
    "stripped": {"after": MAYBE, "load": STRIP},
    "cut": {"after": WRAP, "load": "model.load_state_dict(renamed(weights))"},
    "cut where present": {
        "after": MAYBE,
        "load": 'model.load_state_dict({k[7:] if k.startswith("module.") else k: v for k, v in weights.items()})',
    },
    "stripped as it is saved": {"after": WRAP, "save": "renamed(model.state_dict())"},
    "added": {"before": WRAP, "save": "raw.state_dict()", "load": ADD},
    "consumed": {"after": WRAP, "load": CONSUME.format("module.")},
    "renamed in place": {
        "after": COMPILE,
        "load": "for k in list(weights):\n        weights[k[10:]] = weights.pop(k)\n    model.load_state_dict(weights)",
    },
    "renamed out of sight": {"after": WRAP, "load": "elsewhere.strip(weights)\n    model.load_state_dict(weights)"},
    "the names decide": {"before": WRAP, "load": EITHER.format('not next(iter(weights)).startswith("module.")')},
    "tried both ways": {
        "before": WRAP,
        "load": f"try:\n        raw.load_state_dict(weights)\n    except RuntimeError:\n        {LOAD}",
    },
}


def report_on(folder, parts):
    parts = {"before": "", "after": "", "load": LOAD, "save": "model.state_dict()", **parts}
    return lint([write(folder, {"train.py": SCRIPT.format(**parts)})])


@pytest.mark.parametrize("shape", FAULTY)
def test_names_that_do_not_fit_are_reported(tmp_path, shape):
    report = report_on(tmp_path, FAULTY[shape])
    assert codes(report) == ["RSM702"], concise(report)


@pytest.mark.parametrize("shape", CORRECT)
def test_names_that_fit_or_may_fit_are_not(tmp_path, shape):
    report = report_on(tmp_path, CORRECT[shape])
    assert "RSM702" not in codes(report), concise(report)


SPREAD_OUT = """
import os

import torch

class Keeper:
    def __init__(self, parts, solver):
        self.parts, self.solver = parts, solver

    @property
    def bare(self):
        return getattr(self.parts["net"], "module", self.parts["net"])

    def write(self, done):
        state = {"solver": self.solver.state_dict(), "done": done}
        state["net"] = self.bare.state_dict()
        torch.save(state, "last.tmp")
        os.replace("last.tmp", "last.pt")

    def read(self):
        saved = torch.load("last.pt")
        TARGET.load_state_dict(saved["net"])
        self.solver.load_state_dict(saved["solver"])
        return saved["done"]

def build():
    return torch.nn.DataParallel(torch.nn.Linear(1, 1)).cuda()

net = build()
solver = torch.optim.Adam(net.parameters())
keeper = Keeper({"net": net}, solver=solver)
for step in range(keeper.read() if os.path.exists("last.pt") else 0, 9):
    net(torch.ones(1)).backward()
    solver.step()
    keeper.write(step + 1)
"""


@pytest.mark.parametrize(("target", "expected"), [('self.parts["net"]', ["RSM702"]), ("self.bare", [])])
def test_a_network_is_followed_through_factories_dicts_and_properties(tmp_path, target, expected):
    report = lint([write(tmp_path, {"train.py": SPREAD_OUT.replace("TARGET", target)})])
    assert codes(report) == expected, concise(report)


WITHOUT_LOOP = """
import torch

class Runner:
    def save(self):
        state = {"net": self.net.state_dict(), "optimizer": self.solver.state_dict(), "rng": torch.get_rng_state()}
        torch.save(state, self.path)

    def load(self):
        saved = torch.load(self.path, map_location="cpu")
        self.net.load_state_dict(saved["net"])
        self.solver.load_state_dict(saved["optimizer"])
        torch.set_rng_state(saved["rng"])
"""


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (WITHOUT_LOOP, []),
        (WITHOUT_LOOP + "        self.net = torch.compile(self.net)\n", ["RSM702"]),
        (WITHOUT_LOOP.replace('"cpu"', '"cuda"'), ["RSM703"]),
    ],
    ids=["sound", "wrapped", "mapped"],
)
def test_a_saver_and_a_loader_are_enough(tmp_path, source, expected):
    report = lint([write(tmp_path, {"runner.py": source})])
    assert [code for code in codes(report) if code.startswith("RSM7")] == expected, concise(report)
