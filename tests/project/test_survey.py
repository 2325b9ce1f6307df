"""Which files get an analysis, under the real library models."""

import pytest

from resumelint.lint.memory import Surveys
from resumelint.lint.plan import Plan
from resumelint.source.workspace import Workspace
from tests.project.layout import SETTINGS, write

LIBRARY = """
import torch

def pad(text):
    return text

@torch.enable_grad()

def fit(model, optimizer, loader):
    optimizer.load_state_dict(torch.load("last.pt"))
    for batch in loader:
        model(batch).backward()

RUNNERS = {"fit": fit}
if torch.cuda.is_available():
    def on_device(*args):
        pad(args)

if __name__ == "__main__":
    fit()
"""


def planned(root, *named):
    """The names of the files that are analysed, and of those that are only parsed."""
    workspace = Workspace()
    files = [root / name for name in named]
    plan = Plan(files, lambda _: SETTINGS, workspace, Surveys(workspace), True)
    plan.add(files, 1)
    return tuple([task.path.name for task in plan.tasks if task.analyse == kind] for kind in (True, False))


@pytest.mark.parametrize(
    ("text", "is_entry"),
    [
        ("from lib import fit\nfit()", True),
        ("from lib import RUNNERS\nRUNNERS['fit']()", True),
        ("import lib\ngetattr(lib, 'fit')()", True),
        ("from lib import *\ndef go(): fit()\nglobals()['go']()", True),
        ("from lib import fit\ndef go():\n    x = [\n1,\n]\n    fit()\ngo()", True),
        ("from transformers import Trainer as T\nT().train()", True),
        ("from litdata import optimize as prepare\nprepare()", True),
        ("from datasets import load_dataset\nload_dataset('x').load_state_dict(state)", True),
        ("from lib import pad, on_device, fit\npad(on_device())", False),
        ("def update(optimizer):\n    optimizer.step()", False),
        ("'for x in loader: loss.backward()'\n# for x in y: optimizer.step()", False),
        ("model.load_state_dict(weights)  # trained on many datasets", False),
    ],
)
def test_a_file_is_analysed_if_the_definitions_that_it_uses_can_train(tmp_path, text, is_entry):
    write(tmp_path, {"a.py": text, "lib.py": LIBRARY})
    assert ("a.py" in planned(tmp_path, "a.py")[0]) == is_entry


@pytest.mark.parametrize(
    "body",
    [
        "return torch.optim.SGD(x, 0.1)",
        "pickle.dump(x, open(y, 'wb'))",
        "x.load_state_dict(y)",
        "x.step += 1",
        "random.seed(x)",
        "x.best = min(x.best, y)",
        "return sorted(x)[-1]",
    ],
)
def test_a_small_helper_leads_to_the_scripts_that_use_it_and_to_no_others(tmp_path, body):
    files = {
        "helper.py": f"import pickle, random, torch\ndef help(x, y):\n    {body}\n",
        "middle.py": "import helper\ndef near(): helper.help()\ndef far(): pass\n",
        "lib.py": LIBRARY,
        **{f"{name}.py": f"import lib, middle\nmiddle.{name}()\nlib.fit()" for name in ("near", "far")},
    }
    assert planned(write(tmp_path, files), "helper.py")[0] == ["near.py"]


def test_the_callers_of_a_file_that_can_hold_no_finding_are_not_looked_for(tmp_path):
    helper = "# torch.save the step\nclass Text:\n    def __init__(self, epoch): self.step = epoch"
    write(tmp_path, {"text.py": helper, "lib.py": LIBRARY, "a.py": "import lib, text\ntext.Text()\nlib.fit()"})
    assert planned(tmp_path, "text.py") == ([], [])


def test_only_a_file_that_restores_or_cannot_be_parsed_is_read_for_its_own_sake(tmp_path):
    files = {"save.py": "torch.save(x, y)", "load.py": "x.load_state_dict(y)", "cut.py": "torch.save(", "text.py": "("}
    assert planned(write(tmp_path, files), *files) == ([], ["cut.py", "load.py"])


def test_a_change_to_a_file_is_a_change_to_its_summary(tmp_path):
    write(tmp_path, {"a.py": "from lib import fit\nfit()", "lib.py": "def fit(): pass"})
    assert planned(tmp_path, "a.py")[0] == []
    assert planned(write(tmp_path, {"lib.py": LIBRARY}), "a.py")[0] == ["a.py"]
