"""Faults on the resume path, each as a small edit of a sound trainer, beside the edits that look like them."""

import pytest

import resumelint

SCRIPT = """
import argparse
import os
import time
from pathlib import Path

import torch

import elsewhere

def restore(path, net, solver):
    saved = torch.load(path)
    net.load_state_dict(saved["net"])
    solver.load_state_dict(saved["solver"])
    return saved["step"], saved["note"]

def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--resume")
    parser.add_argument("--out-dir")
    parser.add_argument("--warmup", type=int)
    parser.add_argument("--steps", type=int)
    args = parser.parse_args()
    net = torch.nn.Linear(4, 1)
    solver = torch.optim.Adam(net.parameters())
    folder = args.out_dir
    # before
    if args.resume:
        # resume
        start, note = restore(args.resume, net, solver)
    else:
        start = 0
        # fresh
    for step in range(start, args.steps):
        # turn
        loss = net(torch.ones(4) * step).sum()
        solver.zero_grad()
        loss.backward()
        solver.step()
        # end
        state = {"net": net.state_dict(), "solver": solver.state_dict(), "step": step + 1, "note": ""}
        torch.save(state, os.path.join(folder, f"{step:08d}.pt"))
    # after

main()
"""
CLASS = """
import os

import torch

import elsewhere

class Trainer:
    def __init__(self, path):
        self.net = torch.nn.Linear(4, 1)
        self.solver = torch.optim.Adam(self.net.parameters())
        self.step = 0
        # before
        if os.path.exists(path):
            # resume
            self.restore(path)
        else:
            pass
            # fresh
        # after

    def restore(self, path):
        saved = torch.load(path)
        self.net.load_state_dict(saved["net"])
        self.solver.load_state_dict(saved["solver"])
        self.step = saved["step"]

    # method

    def fit(self):
        while self.step < 100:
            # turn
            self.solver.zero_grad()
            self.net(torch.ones(4)).sum().backward()
            self.solver.step()
            self.step += 1
            # end
            state = {"net": self.net.state_dict(), "solver": self.solver.state_dict(), "step": self.step}
            torch.save(state, "last.pt")

Trainer("last.pt").fit()
"""


def edit(source, *swaps, **slots):
    for old, new in zip(swaps[::2], swaps[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    for slot, code in slots.items():
        head, mark, tail = source.partition(f"# {slot}\n")
        assert mark
        source = head + code.replace("\n", "\n" + head.rpartition("\n")[2]) + "\n" + tail
    return source


CALL = "restore(args.resume, net, solver)"
USE = "print(x)"
STAMPED = "folder = f'runs/{time.time()}'"
UNBOUND = {
    "fresh only": edit(SCRIPT, fresh="x = 1", end=USE),
    "read after the loop": edit(SCRIPT, fresh="x = 1", after=USE),
    "a sum": edit(SCRIPT, fresh="x = 0", end="x += 1"),
    "a record": edit(SCRIPT, fresh="x = 9.0", end="if loss.item() < x:\n    x = loss.item()"),
    "a list": edit(SCRIPT, fresh="x = []", end="if step % 10 == 0:\n    x.append(loss)"),
    "under an option": edit(SCRIPT, fresh="x = 1", end="if args.warmup:\n    print(x)"),
    "first step": edit(SCRIPT, turn="if step == 0:\n    x = 1", end=USE),
    "falsy step": edit(SCRIPT, turn="if not step:\n    x = 1", end=USE),
    "start of zero": edit(SCRIPT, turn="if start == 0:\n    x = 1", end=USE),
    "warm-up": edit(SCRIPT, turn="if step < args.warmup:\n    x = 1", end=USE),
    "later phase": edit(SCRIPT, turn="if step == 5:\n    x = 1", end="if step >= 5:\n    print(x)"),
    "else of the first": edit(SCRIPT, turn="if step == 0:\n    x = 1\nelse:\n    x = 0.9 * x"),
    "previous turn": edit(SCRIPT, end="if step > 0:\n    print(x)\nx = loss"),
    "periodic": edit(SCRIPT, turn="if step % 10 == 0:\n    x = 1", end=USE),
    "placeholder": edit(SCRIPT, before="x = None", fresh="x = elsewhere.Log()", end="x.add(loss)"),
    "late placeholder": edit(
        SCRIPT, before="x = None", turn="if step == 5:\n    x = elsewhere.Log()", end="if step > 5:\n    x.add(loss)"
    ),
    "too early": edit(SCRIPT, resume=USE, after="x = 1"),
    "caught missing file": edit(
        SCRIPT, "if args.resume:", "try:", "    else:", "    except FileNotFoundError:", fresh="x = 1", end=USE
    ),
    "all in a try": edit(SCRIPT, "\nmain()", "\ntry:\n    main()\nexcept Exception:\n    pass", fresh="x = 1", end=USE),
    "attribute": edit(CLASS, fresh="self.x = 1", end="print(self.x)"),
    "attribute of a method": edit(
        CLASS, fresh="self.begin()", method="def begin(self):\n    self.x = []", end="self.x.append(1)"
    ),
    "attribute too early": edit(CLASS, resume="self.x.info('resuming')", after="self.x = elsewhere.Log()"),
    "attribute still None": edit(CLASS, before="self.x = None", resume="self.x.go()", after="self.x = elsewhere.Log()"),
    "attribute at first step": edit(CLASS, turn="if self.step == 0:\n    self.x = 1", end="print(self.x)"),
    "stamped folder": edit(SCRIPT, before=STAMPED, fresh="os.makedirs(folder)"),
    "stamped Path": edit(SCRIPT, before="folder = Path('runs') / str(time.time())", fresh="folder.mkdir()"),
}
ERRORS = {
    "too few": edit(SCRIPT, resume="restore(args.resume, net)"),
    "too many": edit(SCRIPT, CALL, "restore(args.resume, net, solver, 'cpu')"),
    "keyword": edit(SCRIPT, CALL, "restore(args.resume, net, solver, device='cpu')"),
    "method's arguments": edit(CLASS, "self.restore(path)", "self.restore(path, True)"),
    "strict optimizer": edit(SCRIPT, 'saved["solver"])', 'saved["solver"], strict=False)'),
    "map_location": edit(SCRIPT, 'saved["net"])', 'saved["net"], map_location="cpu")'),
    "optimizer's method": edit(SCRIPT, "solver.load_state_dict", "solver.load_state"),
    "moved optimizer": edit(SCRIPT, resume="solver.to('cuda')"),
    "network's method": edit(SCRIPT, "net.load_state_dict", "net.load_weights"),
    "own attribute": edit(CLASS, "self.solver.load", "self.optimizer.load"),
    "own method": edit(CLASS, resume="self.announce()"),
    "option": edit(SCRIPT, resume="print(args.checkpoint)"),
    "name": edit(SCRIPT, "torch.load(path)", "torch.load(path, map_location=device)"),
    "called in two ways": edit(SCRIPT, "\nmain()", "\nmain() if elsewhere.x else main()", resume="print(device)"),
    "module": edit(SCRIPT, resume="logging.info('resuming')"),
    "unpacking": edit(SCRIPT, "start, note =", "start, note, best ="),
    "saved tuple": edit(
        CLASS,
        "save(state,",
        "save((self.net.state_dict(), self.solver.state_dict(), self.step),",
        "saved = torch.load(path)",
        "net, solver = torch.load(path)",
        *('saved["net"]', "net", 'saved["solver"]', "solver", 'saved["step"]', "0"),
    ),
    "no result": edit(SCRIPT, 'return saved["step"], saved["note"]', 'print(saved["step"])'),
    "path": edit(SCRIPT, 'net.load_state_dict(saved["net"])', "net.load_state_dict(path)"),
    "uncalled": edit(SCRIPT, "solver.state_dict()", "solver.state_dict"),
    "caught missing file": edit(
        SCRIPT, "if args.resume:", "try:", "    else:", "    except OSError:", "net.load_state_dict", "net.load_state"
    ),
}
SOUND = {
    "script": SCRIPT,
    "class": CLASS,
    "both branches": edit(SCRIPT, resume="x = 2", fresh="x = 1", end=USE),
    "same test": edit(SCRIPT, fresh="x = 1", end="if not args.resume:\n    print(x)"),
    "test of the start": edit(SCRIPT, fresh="x = 1", end="if start == 0:\n    print(x)"),
    "test of the step": edit(SCRIPT, fresh="x = 1", end="if step < 1:\n    print(x)"),
    "unknown test": edit(SCRIPT, fresh="x = 1", end="if elsewhere.is_fresh():\n    print(x)"),
    "flag": edit(SCRIPT, before="new = False", fresh="x = 1\nnew = True", end="if new:\n    print(x)\n    new = False"),
    "first of this launch": edit(SCRIPT, turn="if step == start:\n    x = 1", end=USE),
    "difference": edit(SCRIPT, turn="if step - start == 0:\n    x = 1", end=USE),
    "first or restored": edit(SCRIPT, resume="x = 2", turn="if step == 0:\n    x = 1", end=USE),
    "own count": edit(SCRIPT, before="n = 0", turn="if n == 0:\n    x = 1\nn += 1", end=USE),
    "inner loop": edit(SCRIPT, turn="for i in range(3):\n    if i == 0:\n        x = 1\n    print(x)"),
    "phases": edit(SCRIPT, turn="if step < 30:\n    x = 1\nelif step < 90:\n    x = 2", end=USE),
    "up to the end": edit(SCRIPT, "args.steps)", "90)", turn="if step < 90:\n    x = 1", end=USE),
    "a local": edit(SCRIPT, before="def rate(n):\n    if n < 90:\n        x = 1\n    return x", end="rate(step)"),
    "last step": edit(SCRIPT, turn="if step == args.steps - 1:\n    x = 1", after=USE),
    "from a step on": edit(SCRIPT, turn="if step >= 5:\n    x = 1", end="if step > 5:\n    print(x)"),
    "same period": edit(SCRIPT, turn="if step % 10 == 0:\n    x = 1", end="if step % 20 == 0:\n    print(x)"),
    "previous turn of this launch": edit(SCRIPT, end="if step > start:\n    print(x)\nx = loss"),
    "caught": edit(SCRIPT, fresh="x = 1", end="try:\n    print(x)\nexcept NameError:\n    pass"),
    "suppressed": edit(SCRIPT, fresh="x = 1", end="with elsewhere.suppress(NameError):\n    print(x)"),
    "locals": edit(SCRIPT, fresh="x = 1", end="if 'x' in locals():\n    print(x)"),
    "tested placeholder": edit(SCRIPT, before="x = None", fresh="x = elsewhere.Log()", end="if x:\n    x.add(loss)"),
    "lazy placeholder": edit(SCRIPT, before="x = None", end="if x is None:\n    x = elsewhere.Log()\nx.add(loss)"),
    "hasattr": edit(CLASS, fresh="self.x = 1", end="if hasattr(self, 'x'):\n    print(self.x)"),
    "class default": edit(CLASS, fresh="self.x = 1", method="x = 0", end="print(self.x)"),
    "unseen base": edit(CLASS, "Trainer:", "Trainer(elsewhere.Base):", resume="self.announce()"),
    "library base": edit(
        CLASS, "class Trainer:", "import threading\nclass Trainer(threading.Thread):", resume="self.name"
    ),
    "picked by a test": edit(SCRIPT, resume="if elsewhere.fits(solver):\n    solver.cpu()"),
    "handed over": edit(CLASS, fresh="self.x = 1", resume="elsewhere.fill(self)", end="print(self.x)"),
    "dict of attributes": edit(CLASS, fresh="self.x = 1", resume="vars(self).update(elsewhere.x)", end="print(self.x)"),
    "folder of the resume": edit(SCRIPT, fresh="os.makedirs(folder)"),
    "folder made twice": edit(SCRIPT, before=STAMPED, fresh="os.makedirs(folder)", resume="os.makedirs(folder)"),
    "folder of a logger": edit(SCRIPT, before=STAMPED, fresh="os.makedirs(folder)", turn="elsewhere.Log(folder)"),
    "not on the path": edit(SCRIPT, before="solver.to('cuda')\nprint(args.checkpoint, device)"),
    "spread": edit(SCRIPT, CALL, "restore(*elsewhere.parts, net, solver)"),
    "decorated": edit(SCRIPT, "def restore", "@elsewhere.retry\ndef restore", CALL, CALL[:-1] + ", tries=3)"),
    "starred": edit(SCRIPT, "start, note =", "start, note, *rest ="),
    "wrapped": edit(SCRIPT, before="net = torch.nn.parallel.DistributedDataParallel(net)", resume="net.no_sync()"),
    "options from elsewhere": edit(
        SCRIPT, "    args = ", "    elsewhere.add_options(parser)\n    args = ", resume="print(args.checkpoint)"
    ),
    "option that is set": edit(SCRIPT, before="args.checkpoint = 1", resume="print(args.checkpoint)"),
    "options from a file": edit(SCRIPT, before="vars(args).update(elsewhere.x)", resume="print(args.checkpoint)"),
    "star import": edit(SCRIPT, "import elsewhere", "from elsewhere import *", resume="print(device)"),
    "excerpt": edit(SCRIPT, before="print(config)", resume="print(device)"),
}


PAIR = """
import torch

class Runner:
    def save(self, path):
        torch.save({"net": self.net.state_dict(), "optimizer": self.solver.state_dict()}, path)

    def resume(self, path):
        saved = torch.load(path)
        self.net.load_state_dict(saved["net"])
        self.solver.load_state_dict(saved["optimizer"])
        # resume

    def tell(self, text):
        print(text, self.set_by_a_subclass)
"""
ERRORS["name in a pair"] = edit(PAIR, resume="print(checkpoint)")
ERRORS["call in a pair"] = edit(PAIR, resume="self.tell()")
SOUND["pair"] = edit(PAIR, resume="self.tell('resumed')")


def found(source, tmp_path):
    (tmp_path / "train.py").write_text(source)
    result = resumelint.check([tmp_path / "train.py"], resumelint.Options(no_cache=True, jobs=1))
    assert not result.errors
    return [each.code for each in result.findings if each.code in ("RSM701", "RSM704", "RSM305")]


@pytest.mark.parametrize("shape", UNBOUND)
def test_what_only_a_fresh_run_sets_is_reported(shape, tmp_path):
    assert found(UNBOUND[shape], tmp_path) == ["RSM701"]


@pytest.mark.parametrize("shape", ERRORS)
def test_what_cannot_work_on_a_resume_is_reported(shape, tmp_path):
    assert found(ERRORS[shape], tmp_path) == ["RSM704"]


@pytest.mark.parametrize("shape", SOUND)
def test_a_look_alike_is_not(shape, tmp_path):
    assert found(SOUND[shape], tmp_path) == []
