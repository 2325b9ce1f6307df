"""A saver and a loader are judged together where no loop is in sight."""

from textwrap import dedent, indent

import pytest

import resumelint
from resumelint.report.summary import of_runs

SAVER = """
import torch

class Runner:
    def __init__(self):
        self.step = 0

    def advance(self):
        self.step += 1

    def note(self, score):
        self.best = max(self.best, score)

    def save(self, path):
        state = {"net": self.net.state_dict(), "optimizer": self.solver.state_dict(), "ema": self.mean.state_dict()}
        torch.save({**state, "epoch": self.epoch + 1, "step": self.step, "best_score": self.best}, path)
"""
LINES = {
    "net": 'self.net.load_state_dict(saved["net"])',
    "self.solver": 'self.solver.load_state_dict(saved["optimizer"])',
    "self.mean": 'self.mean.load_state_dict(saved["ema"])',
    "epoch": 'self.first = saved["epoch"]',
    "step": 'self.step = saved["step"]',
    "best": 'self.best = saved["best_score"]',
}


def method(name, *lines):
    return indent(
        f"\ndef {name}(self, path):\n" + indent("\n".join(["saved = torch.load(path)", *lines]), "    "), "    "
    )


def without(*names):
    return [line for name, line in LINES.items() if name not in names]


@pytest.fixture
def lint(tmp_path):
    def run(source, **others):
        (tmp_path / "pyproject.toml").touch()
        for name, text in {"runner": source, **others}.items():
            (tmp_path / f"{name}.py").write_text(dedent(text) + "\n")
        report = resumelint.check([tmp_path], resumelint.Options(no_cache=True, jobs=1))
        assert not report.errors
        return report

    return run


def found(report):
    return [(finding.code, finding.message.split("`")[1]) for finding in report.findings]


@pytest.mark.parametrize(
    ("name", "code"), [("self.solver", "RSM305"), ("self.mean", "RSM305"), ("step", "RSM401"), ("best", "RSM404")]
)
def test_an_entry_that_does_not_come_back(lint, name, code):
    report = lint(SAVER + method("resume", *without(name)))
    assert found(report) == [(code, name)]
    assert report.findings[0].fix is None


def test_a_whole_pair_is_listed_and_silent(lint):
    report = lint(SAVER + method("resume", *without()))
    assert not report.findings
    assert of_runs(report) == "Checked 1 file: no training run; 1 checkpoint judged without a loop."


@pytest.mark.parametrize(
    "lines",
    [
        ["return saved"],
        ["self.pending = saved"],
        ['self.later = saved["optimizer"]'],
        ["self.hooks.restore(saved)"],
        ["for key in self.parts:", "    getattr(self, key).load_state_dict(saved[key])"],
        ["for key, value in saved.items():", "    self.parts[key].load_state_dict(value)"],
        ['if (state := saved.get("optimizer")) is not None:', "    self.solver.load_state_dict(state)"],
        ['self.solver.load_state_dict(torch.load(path + ".solver"))'],
    ],
)
def test_other_ways_back(lint, lines):
    assert not lint(SAVER + method("resume", *without("self.solver"), *lines)).findings


def test_a_test_or_a_message_is_no_use(lint):
    lines = ['if "optimizer" in saved:', '    state = saved["optimizer"]', "    print(state)"]
    assert found(lint(SAVER + method("resume", *without("self.solver"), *lines))) == [("RSM305", "self.solver")]


def test_a_loader_for_evaluation_is_no_resume(lint):
    evaluate = method("evaluate", LINES["net"], LINES["self.mean"], 'print(saved["epoch"])')
    assert not lint(SAVER + evaluate).runs
    assert found(lint(SAVER + evaluate + method("resume", *without("self.mean")))) == [("RSM305", "self.mean")]


def test_a_record_beside_the_checkpoint(lint):
    record = method("log", 'torch.save({"optimizer": self.solver.state_dict(), "iter": self.turn}, path)')
    assert not lint(SAVER + record + method("resume", *without())).findings


def test_a_resume_in_two_methods(lint):
    assert not lint(SAVER + method("resume", *without("self.mean")) + method("more", LINES["self.mean"])).findings


def test_a_counter_that_follows_from_another(lint):
    assert not lint(SAVER + method("resume", *without("epoch"))).findings


def test_progress_from_the_name_of_the_file(lint):
    lines = without("epoch", "step")
    assert found(lint(SAVER + method("resume", *lines))) == [("RSM401", "epoch"), ("RSM401", "step")]
    assert not lint(SAVER + method("resume", *lines, 'self.done = int(path.split("-")[-1])')).findings


def test_a_loader_in_a_subclass_in_another_file(lint):
    subclass = "import torch\nfrom runner import Runner\nclass Special(Runner):" + method(
        "resume", *without("self.solver")
    )
    assert found(lint(SAVER, special=subclass)) == [("RSM305", "self.solver")]


FUNCTIONS = """
import torch

def store(path, model, optimizer, scheduler, epoch):
    state = dict(model=model.state_dict(), optimizer=optimizer.state_dict(), scheduler=scheduler.state_dict())
    torch.save({**state, "epoch": epoch}, path)

def fetch(path, model, optimizer, scheduler):
    saved = torch.load(path)
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    return saved["epoch"]
"""
TRAINING = """
import torch
from runner import fetch, store

model = torch.nn.Linear(2, 1)
optimizer = torch.optim.Adam(model.parameters())
scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 9)
for epoch in range(fetch("last.pt", model, optimizer, scheduler), 9):
    model(torch.ones(2)).backward()
    optimizer.step()
    scheduler.step({})
    store("last.pt", model, optimizer, scheduler, epoch + 1)
"""


def test_a_run_that_has_followed_the_entry_decides(lint):
    assert found(lint(FUNCTIONS)) == [("RSM305", "scheduler")]
    report = lint(FUNCTIONS, train=TRAINING.format(""))
    assert found(report) == [("RSM305", "scheduler")]
    assert [run.has_loop for run in report.runs] == [True]
    assert not lint(FUNCTIONS, train=TRAINING.format("epoch")).findings


OWN_STATE = """
class Progress:
    def move(self, cursor):
        self.cursor = cursor

    def state_dict(self):
        return {"scheduler": self.rates.state_dict(), "cursor": self.cursor, "size": self.size}

    def load_state_dict(self, state):
        self.rates.load_state_dict(state["scheduler"])
"""


def test_an_objects_own_state(lint):
    assert found(lint(OWN_STATE)) == [("RSM305", "cursor")]
    assert not lint(OWN_STATE + '        self.cursor = state["cursor"]').findings


def test_an_own_loader_that_restores_only_numbers(lint):
    source = OWN_STATE.replace('self.rates.load_state_dict(state["scheduler"])', 'self.cursor = state["cursor"]')
    assert found(lint(source)) == [("RSM305", "self.rates")]


def test_a_loader_in_a_neighbouring_file(lint):
    def hook(*lines):
        return "import torch\nclass Hook:" + method("start", *lines)

    assert found(lint(SAVER, hook=hook(*without("self.mean")))) == [("RSM305", "self.mean")]
    assert not lint(SAVER, hook=hook(*without())).findings


OWN_FILES = """
import torch

class Runner:
    def save(self, folder):
        torch.save(self.optimizer.state_dict(), folder / "a.pt")
        torch.save(self.scheduler.state_dict(), folder / "b.pt")

    def resume(self, folder):
        self.optimizer.load_state_dict(torch.load(folder / "a.pt"))
        rates = torch.load(folder / "b.pt")
"""


def test_a_file_for_each_object(lint):
    assert found(lint(OWN_FILES)) == [("RSM305", "self.scheduler")]
    assert not lint(OWN_FILES + "        self.scheduler.load_state_dict(rates)").findings
    assert not lint(OWN_FILES + "        self.later = rates").findings


LOOP = """
import torch, yaml, recipes
model = torch.nn.Linear(2, 1)
{build}
first = 0
if recipes.resuming:
{restore}
for epoch in range(first, 9):
    optimizer.zero_grad()
    model(torch.ones(2)).backward()
    optimizer.step()
{save}
"""
ADAM = "optimizer = torch.optim.Adam(model.parameters())"
BOTH = 'torch.save({"w": model.state_dict(), "o": optimizer.state_dict(), "e": epoch + 1}, "last.pt")'
READ = ['saved = torch.load("last.pt")', 'first = saved["e"]']
RESTORE = 'optimizer.load_state_dict(saved["o"])'


def loop(build, restore, save):
    return LOOP.format(build=build, restore=indent("\n".join(restore), "    "), save=indent("\n".join(save), "    "))


def test_weights_that_come_back_by_copy(lint):
    restore = [*READ, "for name, weight in model.named_parameters():", '    weight.data.copy_(saved["w"][name])']
    assert found(lint(loop(ADAM, restore, [BOTH]))) == [("RSM305", "optimizer")]
    assert not lint(loop(ADAM, [*restore, RESTORE], [BOTH])).findings


def test_a_scheduler_that_comes_with_its_optimizer(lint):
    build, restore = "optimizer, rates = recipes.make(model)", [*READ, 'model.load_state_dict(saved["w"])', RESTORE]
    assert found(lint(loop(build, restore, ["rates.step()", BOTH]))) == [("RSM302", "rates")]
    assert not lint(loop(build, restore, ["rates.note(epoch)", BOTH])).findings


def test_progress_in_a_yaml_file(lint):
    restore = ["model.load_state_dict(torch.load(recipes.file))", 'first = yaml.load(open(recipes.notes)).get("e", 0)']
    save = [
        'torch.save(model.state_dict(), f"{epoch}.pt")',
        'open(f"{epoch}.yaml", "w").write(yaml.dump({"e": epoch + 1}))',
    ]
    assert found(lint(loop(ADAM, restore, save))) == [("RSM301", "optimizer")]


SCHEDULED = SAVER.replace('"ema": self.mean', '"scheduler": self.plan') + method("resume", *without("self.mean"))


@pytest.mark.parametrize(
    ("later", "lost"),
    [
        ("self.plan.step(self.step)", False),
        ("self.plan.last_epoch = self.step", False),
        ("self.plan = StepLR(self.solver, 3, last_epoch=self.step - 1)", False),
        ("for _ in range(self.step): self.plan.step()", False),
        ("self.plan.step()", True),
        ("self.plan = StepLR(self.solver, 3, last_epoch=-1)", True),
        ("self.bar.step(self.step)", True),
    ],
)
def test_a_scheduler_that_is_moved_to_the_restored_step(lint, later, lost):
    report = lint(f"{SCHEDULED}\n\n    def later(self):\n        {later}")
    assert found(report) == [("RSM305", "self.plan")] * lost


@pytest.mark.parametrize(("given", "lost"), [("", False), (", plan", True)])
def test_a_scheduler_that_is_left_to_the_caller(lint, given, lost):
    source = f"""
    import torch

    def save(path, solver, plan, step):
        torch.save({{"optimizer": solver.state_dict(), "scheduler": plan.state_dict(), "step": step}}, path)

    def load(path, solver{given}):
        saved = torch.load(path)
        solver.load_state_dict(saved["optimizer"])
        return saved["step"]
    """
    assert found(lint(source)) == [("RSM305", "plan")] * lost


@pytest.mark.parametrize(("more", "lost"), [(LINES["self.solver"], False), (LINES["net"], True)])
def test_a_subclass_in_another_file_that_restores_more(lint, more, lost):
    special = "import torch\nfrom runner import Runner\n\nclass Special(Runner):"
    special += method("resume", "super().resume(path)", more)
    report = lint(SAVER + method("resume", *without("self.solver")), special=special)
    assert found(report) == [("RSM305", "self.solver")] * lost
