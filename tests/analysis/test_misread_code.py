"""Code that resembles a hazard, or has it only under an option, each beside a twin that plainly has it."""

import pytest

from tests.analysis.scripts import BUILD, RESTORE, SAVE, STEP, script
from tests.rules.linting import codes, concise, lint, write

OPTIONS = """\
import argparse
import pathlib
import numpy
import storage
files = storage.connect()
args = argparse.ArgumentParser().parse_args()
"""
TWO_WAYS = """\
start = 0
if args.go_on:
    with {resumed} as stream:
        saved = torch.load(stream)
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    scheduler.load_state_dict(saved["scheduler"])
    start = saved["epoch"]
elif args.initial:
    with {other} as stream:
        saved = torch.load(stream)
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
"""


@pytest.mark.parametrize(("other", "lost"), [("args.initial", 0), ("args.output", 1)])
@pytest.mark.parametrize(
    "opener",
    [
        'files.open({path}, "{mode}")',
        'files.open({path}, mode="{mode}")',
        '{path}.open("{mode}")',
        '{path}.open(mode="{mode}")',
        'pathlib.Path({path}).open(args.modes["{mode}"])',
    ],
)
def test_files_that_one_file_system_opens_are_told_apart(understand, opener, other, lost):
    resumed, initial = (opener.format(path=path, mode="rb") for path in ("args.output", other))
    written = f"with {opener.format(path='args.output', mode='wb')} as stream:\n    torch.save(state, stream)"
    save = SAVE.replace('torch.save(state, "last.pt")', written)
    report = understand.report(script(OPTIONS, restore=TWO_WAYS.format(resumed=resumed, other=initial), save=save))
    assert codes(report).count("RSM305") == lost, concise(report)


WRAPPER = """\
numpy.random.seed(3)
class Groups(torch.utils.data.Sampler):
    def __init__(self, indices):
        self.indices = indices

    def __iter__(self):
        order = list(self.indices)
        {line}
        for index in order:
            yield [(index, side)]
"""


@pytest.mark.parametrize(
    ("line", "replays"),
    [("side = numpy.random.randint(32, 64)", False), ("side = 32; numpy.random.shuffle(order)", True)],
)
def test_a_sampler_that_draws_beside_the_order_of_another(understand, line, replays):
    build = BUILD.replace("batch_size=4", "batch_sampler=Groups(torch.utils.data.RandomSampler(range(64)))")
    report = understand.report(script(OPTIONS + WRAPPER.format(line=line), build=build))
    assert ("RSM205" in codes(report)) is replays, concise(report)


@pytest.mark.parametrize(("test", "ending"), [("args.by_epoch", "(when `args.by_epoch` is set)"), ("True", "behind")])
def test_a_late_scheduler_step_names_its_option(understand, test, ending):
    step, save = STEP.replace("scheduler.step()\n", ""), f"{SAVE}if {test}:\n    scheduler.step()"
    [finding] = understand.report(script(OPTIONS, restore=RESTORE, step=step, save=save)).findings
    assert finding.code == "RSM309"
    assert finding.message.endswith(ending)


CONFIG = """\
import bags
class Settings(bags.Bag):
    def __getattr__(self, name):
        return super().__getattr__(name)
settings = Settings(vars(args))
"""


def test_an_option_that_a_config_looks_up_itself_is_named(understand):
    step, save = STEP.replace("scheduler.step()\n", ""), f"{SAVE}if settings.by_epoch:\n    scheduler.step()"
    [finding] = understand.report(script(OPTIONS + CONFIG, step=step, save=save)).findings
    assert finding.message.endswith("(when `settings.by_epoch` is set)")


@pytest.mark.parametrize(("first", "mismatched"), [("mean", False), ("missing", True)])
def test_weights_that_are_looked_for_under_several_keys(tmp_path, first, mismatched):
    build = BUILD + "mean = torch.optim.swa_utils.AveragedModel(model)\n"
    save = SAVE.replace('"epoch":', '"mean": mean.state_dict(),\n    "epoch":')
    tries = f'if "warm" in saved:\n        model.load_state_dict(blend(saved.get("{first}"), saved.get("weights")))'
    restore = RESTORE.replace('model.load_state_dict(saved["model"])', tries)
    head = "def blend(one, other):\n    return one + other"
    text = script(head, build=build, restore=restore, save=save, step=STEP + "mean.update_parameters(model)\n")
    report = lint([write(tmp_path, {"train.py": text})])
    assert any("looked for under" in each.message for each in report.findings) == mismatched, concise(report)
