"""Pieces of a small trainer, and the question that most tests here ask about one."""

from textwrap import dedent, indent

from tests.rules.linting import codes, concise, lint, write

IMPORTS = """\
import os
import torch
from torch.utils.data import DataLoader
from torchdata.stateful_dataloader import StatefulDataLoader
"""
BUILD = """\
model = torch.nn.Linear(4, 1)
optimizer = torch.optim.AdamW(model.parameters())
scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 100)
loader = DataLoader(torch.ones(64, 4), batch_size=4)
"""
STEP = """\
optimizer.zero_grad()
model(batch).sum().backward()
optimizer.step()
scheduler.step()
"""
RESTORE = """\
start = 0
if os.path.exists("last.pt"):
    saved = torch.load("last.pt")
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    scheduler.load_state_dict(saved["scheduler"])  # scheduler
    start = saved["epoch"]
"""
SAVE = """\
state = {
    "model": model.state_dict(),
    "optimizer": optimizer.state_dict(),
    "scheduler": scheduler.state_dict(),  # scheduler
    "epoch": epoch + 1,
}
torch.save(state, "last.pt")
"""


def block(text, depth=0):
    return indent(dedent(text).strip("\n"), "    " * depth) + "\n"


def body(restore=RESTORE, save=SAVE, build=BUILD, step=STEP):
    """A training run that saves between epochs."""
    loops = "for epoch in range(start, 10):\n    for batch in loader:\n"
    return block(build) + block(restore) + loops + block(step, 2) + block(save, 1)


def script(head="", **parts):
    return IMPORTS + block(head) + body(**parts)


def without(marker, files):
    """The files less the lines that end in `# marker`."""
    return {
        name: "".join(line for line in text.splitlines(keepends=True) if not line.rstrip().endswith(f"# {marker}"))
        for name, text in files.items()
    }


def statuses(run):
    """Whether the state of each role is saved and restored."""
    return {(row.role, row.saved, row.restored) for row in run.state}


class Understanding:
    def __init__(self, folder):
        self.folder = folder

    def report(self, files, named="", **options):
        files = {"train.py": files} if isinstance(files, str) else files
        return lint(write(self.folder, files) / named, **options)

    def __call__(self, files, lost="scheduler", code="RSM302"):
        """The run is seen to resume and is clean; less the lines marked `# scheduler`, it has that one finding.

        Silence alone would also come from an analysis that had lost track.
        """
        files = {"train.py": files} if isinstance(files, str) else files
        report = self.report(files)
        assert concise(report) == ""
        [run] = report.runs
        assert run.resumes
        assert {(role, "yes", "yes") for role in ("model", lost)} <= statuses(run)
        report = self.report(without(lost, files))
        assert codes(report) == [code], concise(report)
