"""A long call that did nothing to training is not walked again, unless it is given something that matters."""

import pytest

from resumelint.interpreter import functions
from tests.analysis.scripts import RESTORE, SAVE, block, script

LONG = block("total = len(scores)\n" + "total = total * 2 + 1\n" * 70, 1)
SCORE = f"def score(scores):\n{LONG}    return total\n"


@pytest.fixture
def entered(monkeypatch):
    names, enter = [], functions._enter

    def counting(vm, function, *rest):
        names.append(function.name)
        return enter(vm, function, *rest)

    monkeypatch.setattr(functions, "_enter", counting)
    return names


def test_scoring_is_walked_once(understand, entered):
    train = script("from metrics import score", save="print(score([epoch]))\n" * 3 + SAVE)
    [run] = understand.report({"train.py": train, "metrics.py": SCORE}, "train.py").runs
    assert run.resumes
    assert entered.count("score") == 1


def test_a_later_call_with_state_is_followed(understand):
    helper = f"def score(scores, part=None):\n{LONG}    return part.state_dict() if part else total\n"
    save = "print(score([epoch]))\n" + SAVE.replace("scheduler.state_dict()", "score([epoch], scheduler)")
    understand({"train.py": script("from metrics import score", save=save), "metrics.py": helper})


@pytest.mark.parametrize(("holder", "store"), [("Kept()", "kept.last"), ('{"last": 0}', 'kept["last"]')])
def test_a_call_that_can_keep_a_number_between_turns_is_followed(understand, entered, holder, store):
    helper = f"class Kept:\n    pass\ndef score(scores, kept):\n{LONG}    {store} = total\n"
    restore = f"{RESTORE}kept = {holder}\n"
    train = script("from metrics import Kept, score", restore=restore, save="score([epoch], kept)\n" * 3 + SAVE)
    understand.report({"train.py": train, "metrics.py": helper}, "train.py")
    assert entered.count("score") == 3


def test_a_method_of_an_object_that_many_branches_lead_to_is_walked_once(understand, entered):
    head = "import sys\nclass Log:\n    def note(self, epoch):\n        self.last = epoch\nlog, other = Log(), Log()\n"
    swaps = "".join(f"if sys.argv[{number}]:\n    log, other = other, log\n" for number in range(4))
    understand.report(script(head + swaps, save=f"log.note(epoch)\n{SAVE}"))
    assert entered.count("note") == 2
