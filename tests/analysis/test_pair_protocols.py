"""Savers and loaders that go by methods, keys and hooks of the project's own."""

import pytest

from tests.analysis.test_pairs import LINES, SAVER, found, method, without
from tests.analysis.test_pairs_in_project import check
from tests.rules.linting import lint, write

SOLVER = [("RSM305", "self.solver")]
TASK = """
class Task:
    def __init__(self, first):
        self.updates = 0

    def advance(self):
        self.updates += 1

    def snapshot(self):
        return {"net": self.net.snapshot(), "optimizer": self.solver.snapshot(), "updates": self.updates}

    def recall(self, state):
        self.net.recall(state["net"])
"""
RECALL = {
    "self.solver": '        self.solver.recall(state["optimizer"])\n',
    "updates": '        self.updates = state["updates"]\n',
}


@pytest.mark.parametrize(
    ("missing", "expected"), [("", []), ("self.solver", SOLVER), ("updates", [("RSM401", "updates")])]
)
def test_a_protocol_that_is_passed_on_to_the_parts(missing, expected, tmp_path):
    assert check(tmp_path, task=TASK + "".join(line for name, line in RECALL.items() if name != missing)) == expected


@pytest.mark.parametrize(("start", "lost"), [("0", True), ("first", False)])
def test_a_count_that_a_caller_may_give_to_the_constructor(start, lost, tmp_path):
    task = TASK.replace("self.updates = 0", f"self.updates = {start}") + RECALL["self.solver"]
    main = 'import torch\ndef make(kind, path):\n    return kind(torch.load(path)["updates"])'
    assert check(tmp_path, task=task, main=main) == [("RSM401", "updates")] * lost


FILE = """
import torch

class Runner:
    def save(self, path):
        torch.save({"net": self.net.export(), "optimizer": self.solver.export(), "epoch": self.epoch}, path)
"""


@pytest.mark.parametrize(
    ("lines", "lost"),
    [
        (['self.net.adopt(saved["net"])'], True),
        (['self.net.adopt(saved["net"])', 'self.solver.adopt(saved["optimizer"])'], False),
        (['self.net = self.build(saved["net"])'], False),
    ],
)
def test_a_getter_gives_state_only_if_its_object_takes_it_back(lines, lost, tmp_path):
    assert check(tmp_path, runner=FILE + method("resume", *lines, 'self.epoch = saved["epoch"]')) == SOLVER * lost


NUMBERED = """
import torch

class Runner:
    def save(self, path):
        state = {"net": self.net.state_dict()}
        for index in range(self.count):
            state[f"optimizer{index}"] = self.solvers[index].state_dict()
            state[f"{index}_scaler"] = self.scalers[index].state_dict()
        torch.save(state, path)
"""


@pytest.mark.parametrize(
    ("more", "lost"),
    [
        ("pass", True),
        ('self.parts[index].load_state_dict(saved[f"optimizer{index}"])', False),
        ('self.first.load_state_dict(saved["optimizer0"])', False),
        ("self.parts[index].load_state_dict(saved[self.keys[index]])", False),
        ("self.scalers[index].load_state_dict(saved[self.keys[index]])", True),
    ],
)
def test_keys_that_are_computed_in_part(more, lost, tmp_path):
    loop = ["for index in range(self.count):", '    self.scalers[index].load_state_dict(saved[f"{index}_scaler"])']
    runner = NUMBERED + method("resume", LINES["net"], *loop, f"    {more}")
    assert check(tmp_path, runner=runner) == [("RSM305", "self.solvers[index]")] * lost


@pytest.mark.parametrize(("branch", "lost"), [("pass", True), ("solver.load_state_dict(saved[key])", False)])
def test_a_loop_that_tells_the_keys_apart(branch, lost, tmp_path):
    lines = ["solver = self.find()", "for key in saved:", '    if key == "net":']
    lines += ["        self.net.load_state_dict(saved[key])", '    elif key == "optimizer":', f"        {branch}"]
    lines += ["    else:", "        setattr(self, key, saved[key])"]
    assert check(tmp_path, runner=SAVER + method("resume", *lines)) == SOLVER * lost


HOOK = """
class Hook:
    def keep(self, state):
        self.best = state["best_score"]

    def on_resume(self, runner, saved):
"""


@pytest.mark.parametrize(
    ("body", "lost"),
    [
        ('self.patience = saved.get("patience")', True),
        ("self.keep(saved)", True),
        ('self.waiting = saved["optimizer"]', False),
        ("self.waiting = saved", False),
        ("self.library.take(saved)", False),
        ("self.__dict__.update(**saved)", False),
    ],
)
def test_a_hook_of_the_project_that_gets_the_checkpoint(body, lost, tmp_path):
    runner = SAVER + method("resume", *without("self.solver"), "self.hook.on_resume(self, saved)")
    hook = f"{HOOK}        {body}"
    assert check(tmp_path, runner=runner, hook=hook) == SOLVER * lost


@pytest.mark.parametrize(("key", "lost"), [("net", True), ("all", False)])
def test_a_file_that_may_hold_nothing_but_weights(key, lost, tmp_path):
    lines = [f'self.library.fill(saved.get("{key}", saved))', *without("net", "self.solver"), LINES["net"]]
    assert check(tmp_path, runner=SAVER + method("resume", *lines)) == SOLVER * lost


PLAIN = SAVER.replace(', "ema": self.mean.state_dict()', "").replace(', "best_score": self.best', "")
OTHER = """
import torch
class Other:
    def resume(self, path):
        self.solver.load_state_dict(torch.load(path)["optimizer"])
"""
ITS_SAVER = "    def save(self, path):\n        torch.save(dict(optimizer=self.solver.state_dict()), path)\n"
SETTINGS = """
import torch
def build(config):
    return config["optimizer"], config["rate"], config["decay"], torch.load(config["weights"])
"""


@pytest.mark.parametrize(
    ("test", "other", "lost"),
    [
        ("pass", "", False),
        ('if "optimizer" in saved: print("found")', "", True),
        ('if "optimizer" in saved: print("found")', OTHER, False),
        ('if "optimizer" in saved: print("found")', OTHER + ITS_SAVER, True),
        ('if "optimizer" in saved: print("found")', SETTINGS, True),
        ('if "optimizer" in saved: print("found")', 'KEY = "optimizer"', False),
    ],
)
def test_a_loader_that_only_asks_for_the_optimizer(test, other, lost, tmp_path):
    runner = PLAIN.replace(', "epoch": self.epoch + 1, "step": self.step', "") + method("resume", LINES["net"], test)
    assert check(tmp_path, runner=runner, other=other) == SOLVER * lost


KEPT = """
class Wrapper:
    def __init__(self, resume):
        self.resume = resume

    def configure(self):
        self.plan.load_state_dict(self.resume["scheduler"])
        self.first = self.resume["epoch"]
"""


@pytest.mark.parametrize(
    ("more", "lost"),
    [
        ("", True),
        ('    def later(self):\n        self.waiting = self.resume["optimizer"]', False),
        (
            "    def later(self, key):\n        setattr(self, key, self.resume[key])",
            False,
        ),
    ],
)
def test_another_class_that_keeps_the_checkpoint_in_an_attribute(more, lost, tmp_path):
    saver = SAVER.replace('"ema": self.mean', '"scheduler": self.plan').replace(', "best_score": self.best', "")
    assert check(tmp_path, runner=saver.replace(', "step": self.step', ""), wrapper=KEPT + more) == SOLVER * lost


def test_a_scheduler_that_only_some_classes_step_with_a_score(tmp_path):
    lines = ["if self.on_plateau:", "    self.plan.step(self.score)", "else:", "    self.plan.step()"]
    runner = SAVER.replace('"ema": self.mean', '"scheduler": self.plan') + method("resume", *without("self.mean"))
    assert check(tmp_path, runner=runner + method("end", *lines)) == [("RSM305", "self.plan")]


@pytest.mark.parametrize("has_heir", [True, False])
def test_a_subclass_that_replaces_the_loader(has_heir, tmp_path):
    top = "import torch\nfrom runner import Runner\n"
    special = top + "class Special(Runner):" + method("resume", *without())
    heir = top + "class Heir(Runner):\n    pass" if has_heir else ""
    runner = SAVER + method("resume", *without("self.solver"))
    folder = write(tmp_path, {"runner.py": runner, "special.py": special, "heir.py": heir})
    assert found(lint(folder / "runner.py")) == SOLVER * has_heir


def test_a_subclass_with_another_whole_loader(tmp_path):
    top = "import torch\nfrom runner import Runner\n"
    special = top + "class Special(Runner):" + method("carry_on", *without())
    runner = SAVER + method("resume", *without("self.mean"))
    folder = write(tmp_path, {"runner.py": runner, "special.py": special, "heir.py": top + "class Heir(Runner): ..."})
    assert found(lint(folder / "runner.py")) == [("RSM305", "self.mean")]


@pytest.mark.parametrize(
    "lines",
    [
        ['state["optimizer"] = self.solver.state_dict()', 'state["scheduler"] = self.plan.state_dict()'],
        ['state.update({"optimizer": self.solver.state_dict(), "scheduler": self.plan.state_dict()})'],
    ],
)
@pytest.mark.parametrize("lost", [True, False])
def test_a_saver_that_fills_the_dict_which_it_is_given(lines, lost, tmp_path):
    job = "class Job:\n    def save_to(self, state):\n" + "".join(f"        {line}\n" for line in lines)
    job += '    def load_from(self, saved):\n        self.plan.load_state_dict(saved["scheduler"])\n'
    assert check(tmp_path, job=job if lost else f"{job}        {LINES['self.solver']}") == SOLVER * lost


@pytest.mark.parametrize(
    ("store", "lost"),
    [
        ("", False),
        ("return torch.load(self.path)", True),
        ("for key, part in self.parts.items(): part.load_state_dict(torch.load(self.path)[key])", False),
    ],
)
def test_a_checkpoint_that_another_object_fetches(store, lost, tmp_path):
    runner = SAVER + method("resume", *without("self.solver")).replace("torch.load(path)", "self.store.newest()")
    store = store and f"import torch\nclass Store:\n    def newest(self):\n        {store}"
    assert check(tmp_path, runner=runner, store=store) == SOLVER * lost


def test_a_loop_that_saves_empty_lists_hides_no_pair(tmp_path):
    runner = """
import torch
class Runner:
    def __init__(self):
        self.solvers, self.plans = [], []

    def save(self, path):
        solvers, plans = [each.state_dict() for each in self.solvers], [each.state_dict() for each in self.plans]
        torch.save({"optimizers": solvers, "schedulers": plans, "scaler": self.scale.state_dict()}, path)

    def fit(self, batches):
        for batch in batches:
            self.loss(batch).backward()
            self.first.step()
            self.save("last.pt")
"""
    lines = ['solvers = saved["optimizers"]', 'for plan, state in zip(self.others, saved["schedulers"]):']
    lines += ["    plan.load_state_dict(state)", 'self.scale.load_state_dict(saved["scaler"])']
    assert ("RSM305", "optimizers") in check(tmp_path, runner=runner + method("_resume", *lines))


AGENT = """
import torch, outside
class Agent:
    def __init__(self):
        self.net = torch.nn.Linear(2, 1)
        self.solver = torch.optim.Adam(self.net.parameters())
        self.step = 0

    def save(self, path):
        torch.save({"net": self.net.state_dict(), "optimizer": self.solver.state_dict(), "step": self.step}, path)
%s
    def fit(self):
        outside.watch(self)
        while self.step < 9:
            self.net(torch.ones(2)).backward()
            self.solver.step()
            self.step += 1
            self.save("last.pt")

agent = Agent()
agent.resume("last.pt")
agent.fit()
"""


@pytest.mark.parametrize("lost", [True, False])
def test_a_trainer_that_is_handed_to_unseen_code(lost, tmp_path):
    lines = [LINES["net"], LINES["step"], "pass" if lost else LINES["self.solver"]]
    assert check(tmp_path, agent=AGENT % method("resume", *lines)) == SOLVER * lost
