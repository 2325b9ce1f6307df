"""A search over settings trains many models, and its own loop is no training loop."""

import pytest

from tests.analysis.scripts import BUILD, IMPORTS, block, body

TRIALS = [
    "model(torch.ones(8, 4)).sum().backward()",
    "for size in sizes:\n    model(torch.ones(size, 4)).sum().backward()",
]


@pytest.mark.parametrize("trial", TRIALS)
def test_a_backward_pass_before_the_optimizer_is_built(understand, trial):
    model, rest = BUILD.split("\n", 1)
    training = block(body(build=f"{model}\n{trial}\n{rest}"), 1)
    search = "for attempt in range(20):\n    print(attempt)\n    train(sys.argv)\n"
    report = understand.report(f"import sys\n{IMPORTS}def train(sizes):\n{training}{search}")
    assert not report.findings
    [run] = [run for run in report.runs if run.resumes]
    assert [row.name for row in run.state if row.role == "counter"] == ["epoch"]


@pytest.mark.parametrize("read", ["torch.load", "keeper.read"])
def test_a_trial_that_saves_nothing_and_strips_an_old_checkpoint(understand, read):
    strip = f'old = {read}("last.pt")\nold["optimizer"] = None\nold["epoch"] = -1\ntorch.save(old, "last.pt")\n'
    assert not understand.report(f"import keeper\n{IMPORTS}{body(save='pass')}{strip}").findings
