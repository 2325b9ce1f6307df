"""Counts and scores that look restored or lost, and are the opposite."""

import pytest

from tests.analysis.scripts import RESTORE, SAVE, STEP, block, script
from tests.analysis.test_libraries import LIGHTNING
from tests.rules.linting import codes, concise

WEIGHTS_AND_EPOCH = 'torch.save({"model": model.state_dict(), "epoch": epoch + 1}, "last.pt")'
EPOCH_APART = 'torch.save(model.state_dict(), "weights.pt")\ntorch.save({"epoch": epoch + 1}, "last.pt")'


@pytest.mark.parametrize(("save", "resumes"), [(WEIGHTS_AND_EPOCH, True), (EPOCH_APART, False)])
def test_going_on_from_the_epoch_that_is_saved_with_the_weights_is_a_resume(understand, save, resumes):
    restore = 'start = 0\nif os.path.exists("last.pt"):\n    start = torch.load("last.pt")["epoch"]'
    report = understand.report(script(restore=restore, save=save))
    assert ("`model` is saved but never loaded" in concise(report)) is resumes


SETTINGS = """\
class Settings:
    def __init__(self, path):
        self.__dict__["values"] = open(path)
    def __getattr__(self, name):
        return self.values.get(name)
"""


def test_a_start_from_a_config_object_is_no_restored_epoch(understand):
    reads = "".join(f"print(cfg.option{number})\n" for number in range(210))
    text = script("import sys\nfrom settings import Settings\ncfg = Settings(sys.argv[1])\n" + reads)
    text = text.replace("start = 0\n", "").replace("range(start,", "range(cfg.start,")
    kept, lost = (text.replace('start = saved["epoch"]', line) for line in ('cfg.start = saved["epoch"]', "pass"))
    assert codes(understand.report({"train.py": kept, "settings.py": SETTINGS})) == []
    assert codes(understand.report({"train.py": lost, "settings.py": SETTINGS})) == ["RSM401"]


@pytest.mark.parametrize(("value", "expected"), [("cfg.power", []), ("cfg", ["RSM501"])])
def test_what_a_config_makes_up_for_a_missing_name_is_not_in_the_checkpoint(understand, value, expected):
    save = SAVE.replace('"epoch"', f'"power": {value},\n    "epoch"')
    settings = "class Settings:\n    def __getattr__(self, name):\n        return Settings()\n"
    assert codes(understand.report(script(f"{settings}cfg = Settings()", save=save))) == expected


@pytest.mark.parametrize(
    ("update", "is_record"),
    [("last = loss", False), ("if loss < last:\n    last = loss", True)],
    ids=["the last score", "the best"],
)
def test_the_last_score_is_no_record(understand, update, is_record):
    patience = """
        loss = model(batch).sum().item()
        if loss >= last:
            waited += 1
            if waited > 3:
                break
        if loss < last:
            torch.save(model.state_dict(), "better.pt")
    """
    text = script(restore=f'{RESTORE}last, waited = float("inf"), 0', save=f"{block(patience)}{update}\n{SAVE}")
    assert ("RSM404" in codes(understand.report(text))) is is_record


@pytest.mark.parametrize(("goal", "expected"), [("start", False), ("2", True)])
def test_epochs_that_catch_up_with_a_restored_count(understand, goal, expected):
    catching_up = f"if done < {goal}:\n    done += 1\n    continue\nprint(epoch)\ndone += 1\n"
    text = script(restore=f"{RESTORE}done = 0", save=catching_up + SAVE.replace("epoch + 1", "done"), step=STEP)
    report = understand.report(text.replace("range(start, 10)", "range(10)"))
    assert ("`epoch` starts over" in concise(report)) is expected


AVERAGE = """
class Average:
    def __init__(self, weights):
        self.shadows = [each.clone() for each in weights]
    def update(self, weights):
        for shadow, each in zip(self.shadows, weights):
            shadow.lerp_(each, 0.01)
    def state_dict(self):
        return {"shadows": self.shadows}
    def load_state_dict(self, state):
        self.shadows = state["shadows"]

class Net(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.average = Average(self.parameters())

    def optimizer_step(self, epoch, index, optimizer, closure):
        optimizer.step(closure=closure)
        self.average.update(self.parameters())

    def on_save_checkpoint(self, checkpoint):
        checkpoint["average"] = self.average.state_dict()

    def on_load_checkpoint(self, checkpoint):
        self.seen = checkpoint["global_step"]
        self.average.load_state_dict(checkpoint["average"])  # average
"""


def test_what_lightning_does_round_the_optimizers_step_is_followed(understand):
    text = LIGHTNING.replace("\nclass Net(L.LightningModule):\n", AVERAGE)
    assert codes(understand.report(text)) == []
    lost = text.replace('self.average.load_state_dict(checkpoint["average"])', "")
    assert codes(understand.report(lost)) == ["RSM305"]


@pytest.mark.parametrize(("key", "expected"), [("model_ema", ["RSM305"]), ("encoder", [])])
def test_only_its_key_tells_that_an_unknown_object_changes(understand, key, expected):
    save = SAVE.replace('"epoch"', f'"{key}": wrapper.inner.state_dict(),\n    "epoch"')
    restore = f"wrapper = library.make()\n{RESTORE}"
    assert codes(understand.report(script("import library", restore=restore, save=save))) == expected
