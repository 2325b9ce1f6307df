"""A scratch project, the scripts that the tests put in it, and ways to run programs there."""

import json
import os
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from resumelint.cli.command import main

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"

LOOP = "for step, (x, y) in enumerate(loader):"
RESTARTS = (EXAMPLES / "step_counter.py").read_text()
"""Has RSM101 on its line LOOP, and nothing else unless the strict rules are on."""
LOOP_ROW = RESTARTS.splitlines().index(LOOP) + 1
SHOWN_ONLY = "".join(line for line in RESTARTS.splitlines(keepends=True) if "param_groups" not in line).replace(
    "step % 10 == 9", "loss.item() < 1"
)
"""The same with an index that is only printed, which makes RSM101 a warning."""
SHARED_GENERATOR = (EXAMPLES / "shared_generator.py").read_text()
BROKEN = "import torch\ntorch.save(model.state_dict(), 'last.pt')\nmodel.load_state_dict(torch.load('last.pt')\n"

TRAINER = """\
import torch
from torch.utils.data import DataLoader

import checkpoints
from data import dataset

model = torch.nn.Linear(4, 1)
optimizer = torch.optim.AdamW(model.parameters())
loader = DataLoader(dataset, batch_size=4)
start = checkpoints.load(model, optimizer)
for epoch in range(start, 5):
    for x, y in loader:
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(model(x), y).backward()
        optimizer.step()
    checkpoints.save(model, optimizer, epoch + 1)
"""
OPTIMIZER_ENTRY = '        "optimizer": optimizer.state_dict(),\n'
HELPERS = f"""\
import os

import torch


def save(model, optimizer, epoch):
    state = {{
        "model": model.state_dict(),
{OPTIMIZER_ENTRY}        "epoch": epoch,
    }}
    torch.save(state, "last.pt")


def load(model, optimizer):
    if not os.path.exists("last.pt"):
        return 0
    state = torch.load("last.pt")
    model.load_state_dict(state["model"])
    if "optimizer" in state:
        optimizer.load_state_dict(state["optimizer"])
    return state["epoch"]
"""
"""With TRAINER, a correct project of two files."""


def on_loop(comment):
    return RESTARTS.replace(LOOP, f"{LOOP}  {comment}")


def notebook(*cells):
    code = [
        {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": [], "source": cell.splitlines(True)}
        for cell in cells
    ]
    return json.dumps({"cells": code, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1)


def program(name):
    """A program of the environment that the tests run in."""
    return str(Path(sysconfig.get_path("scripts"), name))


@dataclass
class Done:
    status: int
    out: str
    err: str


class Project:
    def __init__(self, folder, capsys):
        self.folder = folder
        self._capsys = capsys

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def lint(self, *args):
        """The command's `main`, in this process, which spares each test the import of libcst."""
        try:
            status = main(list(args))
        except SystemExit as stop:
            status = stop.code
        return Done(status, *self._capsys.readouterr())

    def findings(self, *args):
        done = self.lint("--output-format", "json", *args)
        assert done.status in (0, 1), done.err
        return json.loads(done.out)

    def codes(self, *args):
        return [finding["code"] for finding in self.findings(*args)]

    def files_with_findings(self, *args):
        return [Path(finding["filename"]).relative_to(self.folder).as_posix() for finding in self.findings(*args)]

    def run(self, name, *args, stdin="", **variables):
        """A real program, in a process of its own."""
        executable = {"python": sys.executable, "git": "git"}.get(name) or program(name)
        done = subprocess.run(
            [executable, *map(str, args)],
            cwd=self.folder,
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            env={**os.environ, **variables},
            timeout=600,
        )
        return Done(done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))
