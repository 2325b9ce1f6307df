"""What a class has from its bases: the constructor that `super` names, a library's attributes, and filled fields."""

import pytest

from tests.analysis.scripts import RESTORE, script
from tests.rules.linting import codes

CHAIN = """
class Base:
    def __init__(self, size): ...

class Middle(Base):
    def __init__(self, size, depth): ...

class Leaf(Middle):
    def __init__(self, saved):
        super({start}).__init__(saved["epoch"])
"""


@pytest.mark.parametrize(("start", "found"), [("Middle, self", []), ("Leaf, self", ["RSM704"]), ("", ["RSM704"])])
def test_super_starts_after_the_class_that_it_is_given(understand, start, found):
    assert codes(understand.report(script(CHAIN.format(start=start), restore=f"{RESTORE}    Leaf(saved)"))) == found


SUBCLASS = """
class Own({base}):
    def recall(self, saved):
        print(self.{read}, saved["epoch"])
"""


@pytest.mark.parametrize(
    ("base", "made", "read", "found"),
    [
        ("DataLoader", "[1]", "sampler", []),
        ("DataLoader", "[1]", "rewind()", ["RSM704"]),
        ("torch.nn.Linear", "4, 1", "in_features", []),
        ("torch.optim.lr_scheduler.StepLR", "optimizer, 1", "base_lrs", []),
        ("torch.nn.Module", "", "in_features", ["RSM704"]),
    ],
)
def test_a_librarys_constructor_sets_attributes_of_its_own(understand, base, made, read, found):
    source = script(SUBCLASS.format(base=base, read=read), restore=f"{RESTORE}    Own({made}).recall(saved)")
    assert codes(understand.report(source)) == found


SETTINGS = """
import json
import pydantic

class Settings(pydantic.BaseModel):
    count_on: bool = False

settings = Settings({given})
"""


@pytest.mark.parametrize(
    ("given", "found"), [('**json.load(open("run.json"))', []), ("count_on=True", []), ("count_on=False", ["RSM401"])]
)
def test_an_unseen_base_may_replace_the_default_of_a_field(understand, given, found):
    restore = RESTORE.replace("    start = saved", "    if settings.count_on:\n        start = saved")
    assert codes(understand.report(script(SETTINGS.format(given=given), restore=restore))) == found
