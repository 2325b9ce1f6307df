"""The rules that need no loop are asked about a saver and a loader, with the ordinary facts of a run."""

import pytest

import resumelint

METHODS = """
import glob
import os

import numpy as np
import torch

class Runner:
    def advance(self):
        self.step += 1

    def save(self):
        state = {"net": self.net.state_dict(), "optimizer": self.solver.state_dict(), "step": self.step}
        state["scheduler"] = self.rate.state_dict()
        torch.save(state, os.path.join(self.folder, f"step_{self.step:08d}.pt"))
        for old in sorted(glob.glob(os.path.join(self.folder, "step_*.pt")), key=os.path.getmtime)[:-3]:
            os.remove(old)

    def resume(self):
        self.load(sorted(glob.glob(os.path.join(self.folder, "step_*.pt")), key=os.path.getctime)[-1])

    def load(self, path):
        saved = torch.load(path)
        self.net.load_state_dict(saved["net"])
        self.solver.load_state_dict(saved["optimizer"])
        self.rate.load_state_dict(saved["scheduler"])
        self.step = saved["step"]
"""
FUNCTIONS = """
import glob
import os

import numpy as np
import torch

def save(folder, net, solver, rate, done):
    state = {"net": net.state_dict(), "optimizer": solver.state_dict(), "step": done}
    state["scheduler"] = rate.state_dict()
    torch.save(state, os.path.join(folder, f"step_{done:08d}.pt"))
    for old in sorted(glob.glob(os.path.join(folder, "step_*.pt")), key=os.path.getmtime)[:-3]:
        os.remove(old)

def load(folder, net, solver, rate):
    path = sorted(glob.glob(os.path.join(folder, "step_*.pt")), key=os.path.getctime)[-1]
    saved = torch.load(path)
    net.load_state_dict(saved["net"])
    solver.load_state_dict(saved["optimizer"])
    rate.load_state_dict(saved["scheduler"])
    return saved["step"]
"""
OWN_STATE = """
class Runner:
    def state_dict(self):
        return {"net": self.net.state_dict(), "optimizer": self.solver.state_dict()}

    def load_state_dict(self, saved):
        self.net.load_state_dict(saved["net"])
        self.solver.load_state_dict(saved["optimizer"])
"""
LOOP = """
from runner import load, save
import torch

net = torch.nn.Linear(1, 1)
solver = torch.optim.Adam(net.parameters())
rate = torch.optim.lr_scheduler.StepLR(solver, 1)
for step in range(load("out", net, solver, rate), TURNS):
    net(torch.ones(1)).backward()
    solver.step()
    rate.step()
    save("out", net, solver, rate, step + 1)
"""
UNPADDED = (":08d", "")
NEWEST_BY_NAME = (", key=os.path.getctime", "")
PRUNED_BY_NAME = (", key=os.path.getmtime", "")
NUMPY_STATE = ('{"net"', '{"draws": np.random.get_state(), "net"')
WRONG_KEY = ('saved["scheduler"]', 'saved["lr_sched"]')
shapes = pytest.mark.parametrize("source", [METHODS, FUNCTIONS], ids=["methods", "functions"])


def edited(source, *edits):
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    return source


@pytest.fixture
def lint(tmp_path):
    def run(source, **others):
        (tmp_path / "pyproject.toml").touch()
        for name, text in {"runner": source, **others}.items():
            (tmp_path / f"{name}.py").write_text(text)
        options = resumelint.Options(no_cache=True, jobs=1)
        report = resumelint.check([tmp_path], options)
        assert not report.errors
        return report.findings

    return run


def codes(findings):
    return [each.code for each in findings]


@shapes
@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([], []),
        ([WRONG_KEY], ["RSM306"]),
        ([('saved["step"]', 'saved["iteration"]')], ["RSM306"]),
        ([UNPADDED], []),
        ([NEWEST_BY_NAME, PRUNED_BY_NAME], []),
        ([UNPADDED, NEWEST_BY_NAME], ["RSM502"]),
        ([UNPADDED, PRUNED_BY_NAME], ["RSM506"]),
    ],
)
def test_each_fault_has_one_finding_and_no_fix(lint, source, edits, expected):
    findings = lint(edited(source, *edits))
    assert codes(findings) == expected
    assert all(each.fix is None and each.no_fix for each in findings)


@shapes
@pytest.mark.parametrize(
    ("edit", "is_refused"),
    [
        (("import os", "import os"), True),
        (("load(path)\n", "load(path, weights_only=False)\n"), False),
        (("import torch", "import torch\ntorch.serialization.add_safe_globals(ALLOWED)"), False),
        (("import torch", "import torch\nos.environ['TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD'] = '1'"), False),
    ],
)
def test_what_the_load_refuses(lint, source, edit, is_refused):
    assert ("RSM501" in codes(lint(edited(source, NUMPY_STATE, edit)))) is is_refused


def test_state_from_the_entry_of_another_object(lint):
    assert "RSM306" in codes(lint(edited(METHODS, ('saved["scheduler"]', 'saved["optimizer"]'))))


def test_an_objects_own_state(lint):
    assert not lint(OWN_STATE)
    assert codes(lint(edited(OWN_STATE, ('saved["optimizer"]', 'saved["optim"]')))) == ["RSM306"]


@pytest.mark.parametrize(
    "edit",
    [
        ("        torch.save(", "        state.update(self.extras())\n        torch.save("),
        ("        torch.save(", "        self.hooks.before_save(state)\n        torch.save("),
        ("        torch.save(", "        for hook in self.hooks:\n            hook(state)\n        torch.save("),
        ("        torch.save(", "        return state\n        torch.save("),
        ("        self.seen =", "        self.hooks.after_load(saved)\n        self.seen ="),
        ("        self.seen =", "        if self.is_legacy:\n            self.seen ="),
        ("        self.seen =", "        if 'seen' in saved:\n            self.seen ="),
        (
            'saved["seen"]\n',
            'saved["seen"]\n\nclass Counting(Runner):\n    def save(self):\n'
            '        torch.save({"optimizer": self.solver.state_dict(), "seen": self.seen}, self.path)\n',
        ),
    ],
)
def test_a_key_that_may_come_from_elsewhere(lint, edit):
    source = METHODS + '        self.seen = saved["seen"]\n'
    assert codes(lint(source)) == ["RSM306"]
    assert "RSM306" not in codes(lint(edited(source, edit)))


def test_pruning_beside_the_saver(lint):
    apart = ("        for old in", "\n    def checkpoint(self):\n        self.save()\n        for old in")
    assert not lint(edited(METHODS, apart, UNPADDED))
    assert codes(lint(edited(METHODS, apart, UNPADDED, PRUNED_BY_NAME))) == ["RSM506"]


@pytest.mark.parametrize(("name", "expected"), [("{self.step:08d}_{self.step}", []), ("{self.step}", ["RSM502"])])
def test_the_name_that_a_file_is_renamed_to(lint, name, expected):
    aside = ("torch.save(state, ", 'torch.save(state, "new")\n        os.rename("new", ')
    assert codes(lint(edited(METHODS, aside, ("{self.step:08d}", name), NEWEST_BY_NAME))) == expected


def test_a_name_that_is_not_known_to_hold_a_count(lint):
    assert not lint(edited(METHODS, ("{self.step:08d}", "{self.tag}"), NEWEST_BY_NAME, PRUNED_BY_NAME))


@pytest.mark.parametrize(("turns", "expected"), [("500", ["RSM502"]), ("5", [])])
def test_a_run_that_is_found_has_the_last_word(lint, turns, expected):
    findings = lint(edited(FUNCTIONS, UNPADDED, NEWEST_BY_NAME), train=LOOP.replace("TURNS", turns))
    assert codes(findings) == expected
    assert all(each.fix for each in findings)
