"""A `set_epoch` that is tried on a loader's own samplers does not reach its dataset."""

import pytest

import resumelint
from tests.repairs.state_scripts import SGD, script

STREAM = """\
import elsewhere
class Stream(torch.utils.data.IterableDataset):
    def __init__(self):
        self.epoch = 0
    def set_epoch(self, epoch):
        self.epoch = epoch
    def __iter__(self):
        yield from torch.randn(3, 2, generator=torch.Generator().manual_seed(self.epoch))
loader = DataLoader(Stream(), batch_size=None{more})"""


@pytest.mark.parametrize(
    ("part", "more", "is_missing"),
    [("batch_sampler", "", True), ("dataset", "", False), ("batch_sampler", ", **elsewhere.OPTIONS", False)],
)
def test_a_dataset_needs_its_own_call(tmp_path, part, more, is_missing):
    call = f'if hasattr(loader.{part}, "set_epoch"):\n        loader.{part}.set_epoch(epoch)'
    text = script(setup=f"{SGD}\n{STREAM.format(more=more)}")
    text = text.replace("for x in torch.ones(3, 2):", f"{call}\n    for x in loader:")
    (tmp_path / "train.py").write_text(text, encoding="utf-8")
    report = resumelint.check([tmp_path], resumelint.Options(no_cache=True, jobs=1, isolated=True))
    assert ("RSM204" in {finding.code for finding in report.findings}) == is_missing
