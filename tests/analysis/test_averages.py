"""An average is one piece of state, however its network is chosen and whatever loop the whole run stands in."""

import pytest

from tests.analysis.scripts import BUILD, IMPORTS, RESTORE, SAVE, STEP, block, body, without
from tests.rules.linting import codes, concise

HEAD = """
import copy
import sys
class Average:
    def __init__(self, model):
        self.net = copy.deepcopy(model)
    def update(self, model):
        for name, weight in self.net.state_dict().items():
            weight += 0.01 * (model.state_dict()[name] - weight)
"""
CHOSEN = """\
if os.path.exists("last.pt"):
    model = torch.nn.Linear(4, 1)
else:
    model = torch.nn.Linear(4, 1, bias=False)
"""
FORMS = {
    "wrapped": ("average = Average(model)\n", "average.net", "average.update(model)\n"),
    "bare": (
        "average = copy.deepcopy(model)\n",
        "average",
        "for kept, new in zip(average.parameters(), model.parameters()):\n    kept.data.lerp_(new.data, 0.01)\n",
    ),
}


def trainer(form, is_chosen, is_swept):
    build, network, update = FORMS[form]
    run = body(
        build=(CHOSEN + BUILD.partition("\n")[2] if is_chosen else BUILD) + build,
        restore=RESTORE + f'    {network}.load_state_dict(saved["average"])  # load\n',
        save=SAVE.replace("}\n", f'    "average": {network}.state_dict(),  # save\n}}\n'),
        step=STEP + update,
    )
    sweep = "def train():\n" + block(run, 1) + "for trial in sys.argv:\n    train()\n"
    return {"train.py": IMPORTS + HEAD + (sweep if is_swept else run)}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("is_chosen", [False, True])
@pytest.mark.parametrize("is_swept", [False, True])
def test_an_average_is_judged_as_one(understand, runs, form, is_chosen, is_swept):
    files = trainer(form, is_chosen, is_swept)
    report = understand.report(files)
    assert concise(report) == ""
    assert "ema" in {row.role for row in report.runs[0].state}
    assert not [state for state in runs[0].with_role("model") if getattr(state.value, "copy_of", None)]
    files = without("load", files)
    assert codes(understand.report(files)) == ["RSM305"]
    assert codes(understand.report(without("save", files))) == ["RSM304"]


def test_a_copy_that_each_epoch_makes_anew_is_no_average(understand):
    probe = "probe = copy.deepcopy(model)\nfor weight in probe.parameters():\n    weight.data.mul_(0.5)\n"
    report = understand.report(IMPORTS + HEAD + "for trial in sys.argv:\n" + block(body(save=probe + SAVE), 1))
    assert concise(report) == ""
    assert "ema" not in {row.role for row in report.runs[0].state}
