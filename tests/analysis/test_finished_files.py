"""What is done to a checkpoint once training is over does not help a run that was interrupted."""

import pytest

import resumelint
from tests.repairs.state_scripts import SGD, script

TIDYING = """\
final = {load}("last.pt")
for key in ("optimizer", "epoch"):
    final[key] = None
torch.save(final, "last.pt")
"""


@pytest.mark.parametrize("load", ["torch.load", "elsewhere.read"])
@pytest.mark.parametrize("is_saved", [True, False])
def test_a_key_that_only_the_finished_file_gets_is_missing(tmp_path, load, is_saved):
    restore, entry = 'optimizer.load_state_dict(ckpt["optimizer"])', ', "optimizer": optimizer.state_dict()'
    text = script(setup=f"import elsewhere\n{SGD}", load=restore, entries=entry) + TIDYING.format(load=load)
    (tmp_path / "train.py").write_text(text if is_saved else text.replace(', "epoch": epoch', ""), encoding="utf-8")
    report = resumelint.check([tmp_path], resumelint.Options(no_cache=True, jobs=1, isolated=True))
    assert ("RSM306" in {finding.code for finding in report.findings}) != is_saved
