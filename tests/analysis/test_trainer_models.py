"""A model file can describe a trainer of its own: the hooks that it calls, and what it saves."""

import pytest

from resumelint.errors import ConfigError
from resumelint.libraries.models import load_models
from tests.rules.linting import codes, lint, write

MODEL = """
format: 1
loops:
  acme:
    hooks:
      optimizers: make_solvers
      step: compute_loss(batch)
    saves: [optimizers]
classes:
  acme.Runner:
    role: manager
    methods:
      run: {effect: fit, loop: acme, params: [model, loader, path]}
"""
SCRIPT = """
import acme, torch

class Net(torch.nn.Module):
    def {hook}(self):
        solver = torch.optim.Adam(self.parameters())
        return solver

acme.Runner().run(Net(), acme.batches(), acme.newest())
"""


def optimizers(folder, model, hook):
    config = '[tool.resumelint]\nmodel-files = ["acme.yaml"]\n'
    report = lint([write(folder, {"train.py": SCRIPT.format(hook=hook), "acme.yaml": model, "pyproject.toml": config})])
    [run] = report.runs
    return [row.saved for row in run.state if row.role == "optimizer"], codes(report)


def test_the_hooks_are_those_that_the_loop_names(tmp_path):
    assert optimizers(tmp_path / "a", MODEL, "make_solvers") == (["yes"], [])
    assert optimizers(tmp_path / "b", MODEL, "configure_optimizers") == ([], [])


def test_what_the_loop_does_not_save_is_lost(tmp_path):
    assert optimizers(tmp_path, MODEL.replace("[optimizers]", "[]"), "make_solvers") == (["no"], ["RSM301"])


def test_a_call_that_names_no_loop_has_the_hooks_of_lightning(tmp_path):
    assert optimizers(tmp_path, MODEL.replace(" loop: acme,", ""), "configure_optimizers") == (["yes"], [])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("step:", "stepp:", "loops.acme.hooks: unknown `stepp`; did you mean `step`"),
        ("(batch)", "(bach)", "loops.acme.hooks.step: unknown `bach`"),
        ("(batch)", "(batch", "loops.acme.hooks.step: expected a method"),
        ("[optimizers]", "[all]", "loops.acme.saves: unknown `all`"),
        ("loop: acme", "loop: acne", "run.loop: unknown `acne`"),
    ],
)
def test_a_mistake_is_reported_with_its_place(tmp_path, old, new, message):
    path = write(tmp_path, {"acme.yaml": MODEL.replace(old, new)}) / "acme.yaml"
    with pytest.raises(ConfigError, match=message):
        load_models((path,))
