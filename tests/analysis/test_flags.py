"""A constant that switches the resume off is there to be changed, so the script is read again with it open."""

import pytest

from resumelint.lint import engine
from tests.analysis.scripts import RESTORE, block, script, without
from tests.rules.linting import codes, lint, write

GUARDED = RESTORE.replace('os.path.exists("last.pt")', "{}")
HELPER = f"def begin(wanted, model, optimizer, scheduler):\n{block(GUARDED.format('wanted'), 1)}    return start"
FLAGS = {
    "global": ("AGAIN = False", GUARDED.format("AGAIN")),
    "imported": ("from options import AGAIN", GUARDED.format("AGAIN")),
    "imported and read before": ("from options import AGAIN\nprint(AGAIN)", GUARDED.format("AGAIN")),
    "derived": ("SOURCE = None\nagain = SOURCE is not None", GUARDED.format("again")),
    "class attribute": ("class Options:\n    again = False", GUARDED.format("Options().again")),
    "field": (
        "import dataclasses\n@dataclasses.dataclass\nclass Options:\n    again: bool = False\noptions = Options()",
        GUARDED.format("options.again"),
    ),
    "returned": ("AGAIN = False\ndef again():\n    return AGAIN", GUARDED.format("again()")),
    "argument": (
        f"AGAIN = False\ndef same(x):\n    print(x)\n    return x\n{HELPER}",
        "start = begin(AGAIN, same(model), optimizer, scheduler)",
    ),
}


@pytest.mark.parametrize("flag", FLAGS)
def test_the_restore_behind_a_flag_is_checked(flag, tmp_path):
    head, restore = FLAGS[flag]
    files = {"train.py": script(head, restore=restore), "options.py": "AGAIN = False\n"}
    assert codes(lint(write(tmp_path, without("scheduler", files)))) == ["RSM302"]


def test_a_constant_that_is_no_flag_costs_no_second_walk(tmp_path, monkeypatch):
    walks = []
    monkeypatch.setattr(engine, "freeze", lambda vm, real=engine.freeze: walks.append(1) or real(vm))
    lint(write(tmp_path, {"train.py": script("QUIET = False", restore=GUARDED.format("1 > 2"))}))
    assert len(walks) == 1
