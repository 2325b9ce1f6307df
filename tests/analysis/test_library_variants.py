"""Fixtures that use a library in another way, or pin another release, each with the findings that it then gives."""

import pytest

from tests.fixture_cases import FIXTURES
from tests.rules.linting import codes, concise, lint, write

WEIGHTS = "weights-only-resume/faulty/class"
BY_HAND = "weights-only-resume/faulty/save-checkpoint"
ARGUMENTS = "weights-only-crash/faulty/lightning-hyperparameters"
NUMPY_RATE = "weights-only-crash/faulty/accelerate-numpy-rate"
FREED = "optimizer-not-saved/correct/freed-before-prepare"
FORKED = "reseed-after-restore/correct/forked-for-evaluation"
FIT, LAST = "    trainer.fit(model, loader)", '"checkpoints/last.ckpt"'
REWRITES = {
    "path-in-constructor": (WEIGHTS, "logger=False", f"resume_from_checkpoint={LAST}", []),
    "path-assigned": (WEIGHTS, FIT, f"    trainer.ckpt_path = {LAST}\n{FIT}", []),
    "weights-by-position": (BY_HAND, "weights_only=True", "True", ["RSM606"]),
    "whole-by-hand": (BY_HAND, ", weights_only=True", "", []),
    "argument-named": (ARGUMENTS, "save_hyperparameters()", 'save_hyperparameters("folder")', ["RSM501"]),
    "fit-trusts": (ARGUMENTS, "ckpt_path=last", "ckpt_path=last, weights_only=False", []),
    "rate-converted": (NUMPY_RATE, "np.cos(epoch / 6)", "float(np.cos(epoch / 6))", []),
    "freed-each-epoch": (FREED, "    for points", "    accelerator.clear()\n    for points", ["RSM301"]),
    "freed-at-the-end": (FREED, "str(epoch + 1))\n", "str(epoch + 1))\naccelerator.free_memory()\n", []),
    "isolated": (
        FORKED,
        "with torch.random.fork_rng(devices=[])",
        "from lightning.pytorch.utilities.seed import isolate_rng\n    with isolate_rng()",
        [],
    ),
    "all-but-last-batch": ("loader-not-saved/correct/end-of-dataloader", "if not acc", "if acc", ["RSM102"]),
    "trainers-last-batch": (
        BY_HAND,
        'epoch_end(self):\n        self.trainer.save_checkpoint("run/last.ckpt", weights_only=True)',
        'batch_end(self, *_):\n        if self.trainer.is_last_batch: self.trainer.save_checkpoint("run/last.ckpt")',
        ["RSM102"],
    ),
    "progress-bar": ("load-after-iter/faulty/tqdm-auto", "from tqdm.auto", "from accelerate.utils", ["RSM104"]),
}


def source_of(fixture):
    return (FIXTURES / fixture / "train.py").read_text(encoding="utf-8")


@pytest.mark.parametrize(("fixture", "old", "new", "expected"), REWRITES.values(), ids=REWRITES)
def test_rewritten(fixture, old, new, expected, tmp_path):
    source = source_of(fixture)
    assert old in source
    report = lint(write(tmp_path, {"train.py": source.replace(old, new)}))
    assert codes(report) == expected, concise(report)


@pytest.mark.parametrize(
    ("fixture", "pins", "expected"),
    [
        (ARGUMENTS, "lightning==2.5.6", []),
        (ARGUMENTS, "lightning==2.6.0", ["RSM501"]),
        (NUMPY_RATE, "accelerate==1.0.0\ntorch==2.5.1", []),
        (NUMPY_RATE, "accelerate==1.1.0\ntorch==2.5.1", ["RSM501"]),
        ("weights-only-crash/correct/accelerate-registered", "accelerate==1.0.0\ntorch==2.6.0", ["RSM501"]),
    ],
)
def test_what_a_load_refuses_goes_by_release(fixture, pins, expected, tmp_path):
    report = lint(write(tmp_path, {"train.py": source_of(fixture), "requirements.txt": pins}))
    assert codes(report) == expected, concise(report)


@pytest.mark.parametrize(("release", "expected"), [("0.7.0", ["RSM503"]), ("0.8.0", [])])
def test_safetensors_writes_aside_by_release(release, expected, tmp_path):
    script = source_of("non-atomic-overwrite/correct/safetensors")
    project = write(tmp_path, {"train.py": script, "requirements.txt": f"safetensors=={release}"})
    assert codes(lint(project, strict=True)) == expected
