"""A loop in the script, round a trainer class that a config picks from a package."""

import pytest

from tests.analysis.scripts import without
from tests.rules.linting import codes, concise

SCANNED = """
import importlib
import os
stems = [file[:-3] for file in os.listdir(os.path.dirname(__file__)) if file.endswith("_task.py")]
modules = [importlib.import_module(f"tasks.{stem}") for stem in stems]
def make(options):
    for module in modules:
        found = getattr(module, options["task"], None)
        if found is not None:
            break
    return found(options)
"""
COMPARED = """
import importlib
def make(options):
    module = importlib.import_module("tasks." + options["family"] + "_task")
    wanted = options["family"] + "task"
    for name, member in module.__dict__.items():
        if name.lower() == wanted.lower():
            found = member
    return found(options)
"""
FILES = {
    "line.yaml": "task: LineTask\nfamily: line\n",
    "tasks/__init__.py": SCANNED,
    "tasks/other_task.py": "class OtherTask:\n    pass\n",
    "tasks/line_task.py": """
import torch
class Ramp(torch.optim.lr_scheduler.LRScheduler):
    def __init__(self, optimizer, length, last_epoch=-1):
        self.length = length
        super().__init__(optimizer, last_epoch)
    def get_lr(self):
        return [rate * self.last_epoch / self.length for rate in self.base_lrs]
class LineTask:
    def __init__(self, options):
        self.net = torch.nn.Linear(4, 1)
        if options["weights"]:
            self.net.load_state_dict(torch.load("net.pt"))
        self.adam = torch.optim.Adam(self.net.parameters())
        self.decays = []
        if options["ramp"]:
            self.decays.append(Ramp(self.adam, **options["ramp"]))
        else:
            self.decays.append(Ramp(self.adam, **options["plain"]))
    def learn(self, batch):
        self.adam.zero_grad()
        self.net(batch).sum().backward()
        self.adam.step()
        for decay in self.decays:
            decay.step()
    def keep(self, epoch):
        torch.save(self.net.state_dict(), "net.pt")
        decays = [decay.state_dict() for decay in self.decays]
        torch.save({"adam": self.adam.state_dict(), "decays": decays, "epoch": epoch + 1}, "last.pt")
    def recall(self, state):
        self.adam.load_state_dict(state["adam"])
        for index, decay in enumerate(state["decays"]):  # decays
            self.decays[index].load_state_dict(decay)  # decays
""",
    "train.py": """
import torch
import yaml
from tasks import make
options = yaml.safe_load(open("line.yaml"))
start = 0
if options["go_on"]:
    state = torch.load("last.pt")
    task = make(options)
    task.recall(state)
    start = state["epoch"]  # epoch
else:
    task = make(options)
for epoch in range(start, 10):
    for batch in torch.ones(8, 2, 4):
        task.learn(batch)
    task.keep(epoch)
""",
}
CONVERTED = FILES["train.py"].replace(
    'options = yaml.safe_load(open("line.yaml"))',
    """
class Lenient(dict):
    def __missing__(self, key):
        return None
def lenient(node):
    if not isinstance(node, dict):
        return node
    copy = {}
    for key, value in node.items():
        copy[key] = lenient(value)
    return Lenient(**copy)
options = lenient(yaml.safe_load(open("line.yaml")))""",
)


@pytest.mark.parametrize(
    "changes",
    [{}, {"tasks/__init__.py": COMPARED}, {"tasks/__init__.py": COMPARED, "train.py": CONVERTED}],
    ids=["scanned", "compared", "converted"],
)
def test_the_class_that_the_config_names_is_followed(understand, changes):
    files = FILES | changes
    report = understand.report(files, "train.py")
    assert concise(report) == ""
    assert [run.resumes for run in report.runs] == [True]
    assert codes(understand.report(without("epoch", files), "train.py")) == ["RSM401"]
    assert set(codes(understand.report(without("decays", files)))) == {"RSM305"}


def test_a_name_that_two_modules_define_is_not_guessed(understand):
    files = without("epoch", FILES) | {"tasks/other_task.py": "class LineTask:\n    pass\n"}
    assert codes(understand.report(files, "train.py")) == []
