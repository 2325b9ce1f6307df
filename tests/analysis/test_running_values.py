"""Which plain variables and attributes a resume loses, and which look-alikes it does not."""

import textwrap

import pytest

import resumelint

SCRIPT = """
import argparse, os, random, time
import torch
from torch import nn
from parts import *
parser = argparse.ArgumentParser()
parser.add_argument("--rate", type=float, default=0.5)
args = parser.parse_args()
loader = torch.utils.data.DataLoader(torch.load("data.pt"), batch_size=4)
model = {model}
optimizer = torch.optim.Adam(model.parameters())
{setup}
start = 0
if os.path.exists("last.pt"):
    saved = torch.load("last.pt", weights_only=False)
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    start = saved["epoch"] + 1
{resume}
{later}
for epoch in range(start, 9):
{top}
    for x, y in loader:
        loss = nn.functional.mse_loss(model(x), y)
{step}
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    score = model(torch.ones(4)).item()
{end}
    state = dict(model=model.state_dict(), optimizer=optimizer.state_dict(), epoch=epoch, {entry})
    torch.save(state, "last.tmp")
    os.replace("last.tmp", "last.pt")
{after}
"""
PARTS = """
import torch
from torch import nn

class Centre(nn.Module):
    def __init__(self):
        super().__init__()
        self.mean = torch.zeros(4)
    def forward(self, x):
        if self.training:
            self.mean = 0.9 * self.mean + 0.1 * x.mean(0).detach()
        return x - self.mean

class Buffered(Centre):
    def __init__(self):
        nn.Module.__init__(self)
        self.register_buffer("mean", None)
        self.mean = torch.zeros(4)

class Declared(Centre):
    def __init__(self):
        nn.Module.__init__(self)
        self.mean = nn.Buffer(torch.zeros(4))

class Extra(Centre):
    def get_extra_state(self):
        return self.mean
    def set_extra_state(self, state):
        self.mean = state

class Ramp(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(4, 1)
        self.calls = 0
    def forward(self, x):
        self.calls += 1
        return self.layer(x) * min(1, self.calls / 100)

class Cached(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(4, 1)
        self.longest = 0
        self.table = torch.zeros(4)
    def forward(self, x):
        if x.shape[1] > self.longest:
            self.longest = x.shape[1]
            self.table = torch.arange(self.longest)
        self.table = self.table.to(x.device).float()
        return self.layer(x + self.table)

class Stopper:
    def __init__(self):
        self.best, self.waited, self.done = None, 0, False
    def __call__(self, score):
        if self.best is None or score < self.best:
            self.best, self.waited = score, 0
        else:
            self.waited += 1
            if self.waited >= 3:
                self.done = True

class HalfSaved(Stopper):
    def state_dict(self):
        return {"best": self.best}
    def load_state_dict(self, state):
        self.best = state["best"]

class AllSaved(Stopper):
    def state_dict(self):
        return dict(self.__dict__)
    def load_state_dict(self, state):
        self.__dict__.update(state)

class Cooling:
    def __init__(self, args):
        self.heat = args.rate
    def cool(self):
        self.heat = max(0.1, self.heat * 0.9)

class Meter:
    def __init__(self):
        self.reset()
    def reset(self):
        self.total, self.count = 0.0, 0
    def add(self, value):
        self.total += value
        self.count += 1
"""
INDENTS = {"resume": 4, "top": 4, "step": 8, "end": 4, "after": 4, "setup": 0, "later": 0, "entry": 0}
DECAY = {"setup": "heat = 1.0", "step": "loss = loss * heat", "end": "heat *= 0.9"}
COUNTING = "if score < best:\n    best, bad = score, 0\nelse:\n    bad += 1\n"
PATIENCE = {"setup": "best = 1e9\nbad = 0", "end": COUNTING + "if bad > 2:\n    break"}
BEST_KEPT = {"entry": "best=best", "resume": 'best = saved["best"]'}
STOPPER = {"end": "stop(score)\nif stop.done:\n    break"}
STOPPER_KEPT = {**STOPPER, "entry": "stop=stop.state_dict()", "resume": 'stop.load_state_dict(saved["stop"])'}
IN_PLACE = {"setup": "mean = torch.zeros(1)", "step": "mean.mul_(0.9).add_(loss.detach())\nloss = loss / mean"}
COOLING = {"setup": "plan = Cooling(args)", "step": "loss = loss * plan.heat", "end": "plan.cool()"}
SET_RATE = 'for group in optimizer.param_groups:\n    group["lr"] = rate'
SHAPES = {
    "decay": (DECAY, ["heat"]),
    "decay from an option": ({**DECAY, "setup": "heat = args.rate"}, ["heat"]),
    "decay of an option": ({"step": "loss = loss * args.rate", "end": "args.rate *= 0.9"}, ["args.rate"]),
    "saved and not read": ({**DECAY, "entry": "heat=heat"}, ["heat"]),
    "restored": ({**DECAY, "entry": "heat=heat", "resume": 'heat = saved["heat"]'}, []),
    "derived": ({**DECAY, "later": "heat = 0.9 ** start"}, []),
    "caught up": ({**DECAY, "later": "for _ in range(start):\n    heat *= 0.9"}, []),
    "set for a resume": ({**DECAY, "resume": "heat = 0.1"}, []),
    "set in each epoch": ({**DECAY, "top": "heat = 0.9 ** epoch"}, []),
    "only logged": ({**DECAY, "step": "print(heat)"}, []),
    "in a dict": (
        {"setup": 'knobs = {"heat": 1.0}', "step": 'loss = loss * knobs["heat"]', "end": 'knobs["heat"] *= 0.9'},
        ['knobs["heat"]'],
    ),
    "epsilon": ({**DECAY, "step": "if random.random() < heat:\n    loss = loss * 2"}, ["heat"]),
    "rate": ({"setup": "rate = 0.1", "end": "rate /= 2\n" + SET_RATE}, ["rate"]),
    "rate read back": ({"later": 'rate = optimizer.param_groups[0]["lr"]', "end": "rate /= 2\n" + SET_RATE}, []),
    "baseline from none": (
        {"setup": "b = None", "step": "b = loss.item() if b is None else 0.9 * b + loss.item()\nloss = loss / b"},
        ["b"],
    ),
    "baseline by branches": (
        {
            "setup": "b = None",
            "step": "if b is None:\n    b = loss.item()\nelse:\n    b = 0.9 * b + loss.item()\nloss = loss / b",
        },
        ["b"],
    ),
    "bound on the gradients": ({**DECAY, "step": "nn.utils.clip_grad_norm_(model.parameters(), heat)"}, ["heat"]),
    "spikes are skipped": (
        {"setup": "b = 9.0", "step": "if loss.item() > 3 * b:\n    continue\nb = 0.9 * b + 0.1 * loss.item()"},
        ["b"],
    ),
    "last score": (
        {"setup": "last = 1e9", "end": 'if score > last:\n    optimizer.param_groups[0]["lr"] *= 0.5\nlast = score'},
        ["last"],
    ),
    "patience and record": (PATIENCE, ["bad", "best"]),
    "patience": ({**PATIENCE, **BEST_KEPT}, ["bad"]),
    "patience after the save": ({**PATIENCE, **BEST_KEPT, "end": "", "after": PATIENCE["end"]}, ["bad"]),
    "patience only logged": ({**PATIENCE, "end": COUNTING + "print(bad)"}, []),
    "epoch of the record": (
        {
            **BEST_KEPT,
            "setup": "best = 1e9\nat = 0",
            "end": "if score < best:\n    best, at = score, epoch\nif epoch - at > 2:\n    break",
        },
        ["at"],
    ),
    "good enough": ({"setup": "best = 1e9", "end": "best = min(best, score)\nif best < 0.01:\n    break"}, []),
    "stopper": ({**STOPPER, "setup": "stop = Stopper()"}, ["self.best", "self.waited"]),
    "field left out": ({**STOPPER_KEPT, "setup": "stop = HalfSaved()"}, ["self.waited"]),
    "all fields": ({**STOPPER_KEPT, "setup": "stop = AllSaved()"}, []),
    "pickled": ({**STOPPER, "setup": "stop = Stopper()", "entry": "stop=stop", "resume": 'stop = saved["stop"]'}, []),
    "helper": (COOLING, ["self.heat"]),
    "helper out of sight": ({**COOLING, "resume": "import lib\nlib.restore(plan)"}, []),
    "module's tensor": ({"model": "nn.Sequential(Centre(), nn.Linear(4, 1))"}, ["self.mean"]),
    "module's counter": ({"model": "Ramp()"}, ["self.calls"]),
    "registered buffer": ({"model": "nn.Sequential(Buffered(), nn.Linear(4, 1))"}, []),
    "declared buffer": ({"model": "nn.Sequential(Declared(), nn.Linear(4, 1))"}, []),
    "extra state": ({"model": "nn.Sequential(Extra(), nn.Linear(4, 1))"}, []),
    "cache": ({"model": "Cached()"}, []),
    "in place": (IN_PLACE, ["mean"]),
    "in place, restored": ({**IN_PLACE, "entry": "mean=mean", "resume": 'mean.copy_(saved["mean"])'}, []),
    "in place, cleared": ({**IN_PLACE, "top": "mean.zero_()"}, []),
    "meter": (
        {"setup": "m = Meter()", "top": "m.reset()", "step": "m.add(loss.item())", "end": "if m.total < 1:\n    break"},
        [],
    ),
    "cleared before the save": (
        {"setup": "total = 0.0", "step": "total += loss.item()\nloss = loss / total", "end": "total = 0.0"},
        [],
    ),
    "worked out from the option to resume": ({**DECAY, "setup": "heat = 0.9**args.resume"}, []),
    "time budget": ({"setup": "spent = 0.0", "end": "spent += time.time() + score\nif spent > 99:\n    break"}, []),
}


def lint(parts, tmp_path):
    blocks = {name: textwrap.indent(parts.get(name, ""), " " * width) for name, width in INDENTS.items()}
    (tmp_path / "train.py").write_text(SCRIPT.format(model=parts.get("model", "nn.Linear(4, 1)"), **blocks))
    (tmp_path / "parts.py").write_text(PARTS)
    result = resumelint.check([tmp_path / "train.py"], resumelint.Options(no_cache=True, jobs=1))
    assert not result.errors
    assert any(run.state for run in result.runs)
    return result.findings


@pytest.mark.parametrize("shape", SHAPES)
def test_lost_values(shape, tmp_path):
    parts, lost = SHAPES[shape]
    found = sorted((each.code, each.message.split("`")[1]) for each in lint(parts, tmp_path))
    assert found == [("RSM312", name) for name in lost]


@pytest.mark.parametrize(("shape", "is_saved"), [("saved and not read", True), ("epoch of the record", False)])
def test_only_its_own_entry_counts_as_saving_it(shape, is_saved, tmp_path):
    [finding] = lint(SHAPES[shape][0], tmp_path)
    assert ("saved but never restored" in finding.message) == is_saved
