"""Scripts that set out to resume without restoring any progress, each beside the one that does not set out to."""

import pytest

from tests.analysis.scripts import BUILD, IMPORTS, RESTORE, STEP, block, body, script
from tests.analysis.test_checkpointers import FVCORE
from tests.rules.linting import codes

PARSER = "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument({})\nargs = parser.parse_args()\n"
PLAIN = "".join(line for line in BUILD.splitlines(True) if "scheduler" not in line)
PLAIN_STEP = STEP.replace("scheduler.step()\n", "")
AVERAGE = "from torch_ema import ExponentialMovingAverage"


def weights_only(option, restore, save, build="", step=""):
    """A loop that has no count to lose, and saves no optimizer."""
    loop = f"while True:\n    for batch in loader:\n{block(PLAIN_STEP + step, 2)}{block(save, 1)}"
    return IMPORTS + PARSER.format(option) + PLAIN + build + f"if args.source:\n{block(restore, 1)}{loop}"


@pytest.mark.parametrize(
    ("default", "found"),
    [
        ('"last.pt"', ["RSM301"]),
        ('"last.pt" if os.path.exists("last.pt") else None', ["RSM301"]),
        ('"imagenet.pt"', []),
        ("None", []),
    ],
)
def test_an_option_whose_default_is_the_loops_own_file(understand, default, found):
    restore, save = "model.load_state_dict(torch.load(args.source))", 'torch.save(model.state_dict(), "last.pt")'
    assert codes(understand.report(weights_only(f'"--source", default={default}', restore, save))) == found


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        ('model.load_state_dict(saved["raw"]); average.load_state_dict(saved["mean"])', ["RSM301"]),
        ('model.load_state_dict(saved["raw"])', []),
        ('average.load_state_dict(saved["mean"]); average.copy_to()', []),
        ('model.load_state_dict(saved["mean"] if args.smooth else saved["raw"])', []),
    ],
)
def test_weights_that_come_back_with_their_average(understand, lines, found):
    build = f"{AVERAGE}\naverage = ExponentialMovingAverage(model.parameters(), 0.99)\n"
    save = 'torch.save({"raw": model.state_dict(), "mean": average.state_dict()}, "last.pt")'
    text = weights_only('"--source"', f"saved = torch.load(args.source)\n{lines}", save, build, "average.update()")
    assert codes(understand.report(text)) == found


@pytest.mark.parametrize(
    ("call", "found"),
    [
        ("print(args.resume)\ntrain()", ["RSM305"]),
        ("if args.test:\n    keeper.score(args.resume)\nelse:\n    train()", ["RSM305"]),
        ("if os.path.exists(args.resume):\n    print('found')\ntrain()", ["RSM305"]),
        ("print(args.resume)\ntrain(args.resume)", []),
        ("train(os.path.exists(args.resume))", []),
        ("keeper.prepare(args.resume)\ntrain()", []),
    ],
)
def test_an_option_that_is_not_passed_on(understand, call, found):
    training = block(body(restore=RESTORE.replace('os.path.exists("last.pt")', "go_on")), 1)
    head = "import keeper\n" + IMPORTS + PARSER.format('"--resume"')
    assert codes(understand.report(f"{head}def train(go_on=False):\n{training}{call}\n")) == found


@pytest.mark.parametrize(("flag", "lost"), [("False", 2), ("True", 0), ("len(sys.argv) > 2", 0)])
def test_a_checkpointer_that_is_never_told_to_resume(understand, flag, lost):
    report = understand.report(FVCORE.replace('resume_or_load("")', f'resume_or_load("", resume={flag})'))
    assert codes(report) == ["RSM305"] * lost
    assert not any(finding.fix for finding in report.findings)


def test_a_generator_that_is_set_from_a_seed(understand):
    [run] = understand.report(script(restore="start = 0\ntorch.set_rng_state(torch.manual_seed(1).get_state())")).runs
    assert not run.resumes


def test_a_loader_that_tries_several_keys_for_the_weights(understand):
    picking = 'weights = tidy(kept["model"] if sys.argv[1] else kept.get("state_dict"))'
    after = f'kept = torch.load("last.pt")\n{picking}\nmodel.load_state_dict(weights)\n'
    head = "import sys\ndef tidy(weights):\n    return weights"
    assert codes(understand.report(script(head, restore="start = 0") + after)) == []
