"""What a script does for one kind of loader says nothing about another."""

import pytest

from tests.repairs.state_scripts import RANKS, SGD, script
from tests.rules.linting import codes

PER_RANK = f"""\
import elsewhere
from torchdata.stateful_dataloader import StatefulDataLoader
{SGD}
{RANKS}
torch.manual_seed(rank)
loader = {{}}(torch.ones(8, 2), shuffle=True)"""


@pytest.mark.parametrize(("kind", "is_shared"), [("StatefulDataLoader", True), ("DataLoader", False)])
def test_only_a_loader_with_state_can_have_another_ranks(understand, kind, is_shared):
    text = script(
        setup=PER_RANK.format(kind),
        load='if elsewhere.has_state(loader):\n    loader.load_state_dict(ckpt["loader"])',
        entries=', "loader": loader.state_dict() if elsewhere.has_state(loader) else None',
    )
    report = understand.report(text.replace("in torch.ones(3, 2):", "in loader:"))
    assert ("RSM109" in codes(report)) is is_shared


MAKER = f"""\
import elsewhere
{SGD}
{RANKS}
def make():
    data = torch.ones(8, 2)
    return DataLoader(data, sampler=torch.utils.data.DistributedSampler(data))
loader = make()"""


@pytest.mark.parametrize(
    ("start", "is_missing"),
    [
        ("if elsewhere.STREAMS:\n        loader = make()\n    else:\n        loader.sampler.set_epoch(epoch)", False),
        ("if elsewhere.STREAMS:\n        loader = make()", True),
        ("loader.sampler.set_epoch(epoch)\n    loader = make()", True),
    ],
)
def test_a_loader_that_is_either_told_the_epoch_or_rebuilt(understand, start, is_missing):
    text = script(setup=MAKER).replace("for x in torch.ones(3, 2):", f"{start}\n    for x in loader:")
    assert ("RSM204" in codes(understand.report(text))) is is_missing
