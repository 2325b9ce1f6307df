"""A fix is safe only where what it depends on can be shown, and a finding without one shows what to write."""

import ast

import pytest

import resumelint
from resumelint.config.catalogue import all_rules
from resumelint.edits.errors import NoFixError
from tests.repairs.state_scripts import ADAM, HEAD, RANKS, SGD, in_order, script

NUMPY_RATE = 'optimizer.param_groups[0]["lr"] = 0.1 * numpy.cos(epoch / 9)'
NEW_GROUP = 'optimizer.add_param_group({"params": [torch.nn.Parameter(torch.ones(1))]})'
TRUSTED = ", weights_only=False"
TRACKER = """import collections, elsewhere
class Tracker:
    def __init__(self):
        self.count, self.seen = 0, %s
    def update(self, x):
        self.count += %s
    def state_dict(self):
        return {"count": self.count, "seen": self.seen}
    def load_state_dict(self, state):
        self.count, self.seen = state["count"], state["seen"]
tracker = Tracker()
"""
UPDATE = "tracker.update(x)\nmodel(x * tracker.count).sum().backward()"


@pytest.fixture
def found(tmp_path):
    def run(text, code, requirements=""):
        (tmp_path / "train.py").write_text(text)
        (tmp_path / "requirements.txt").write_text(requirements)
        report = resumelint.check(tmp_path, resumelint.Options(strict=True, no_cache=True, jobs=1, isolated=True))
        assert not report.errors
        return next(finding for finding in report.findings if finding.code == code)

    return run


def outcome(finding):
    if finding.fix is None:
        assert finding.no_fix.reason
        assert ast.parse(finding.no_fix.instead).body
        return "none"
    assert bool(finding.fix.doubts) == (finding.fix.applicability == "unsafe")
    return finding.fix.applicability


@pytest.mark.parametrize(
    ("parts", "requirements", "expected"),
    [
        ({}, "", "none"),
        ({}, "torch>=2.0", "none"),
        ({}, "torch==2.5.1", "safe"),
        ({"loading": TRUSTED}, "", "safe"),
        ({"loading": ", weights_only=bool(sys.argv[1:])"}, "", "unsafe"),
        ({"loading": TRUSTED, "after": 'print(torch.load("last.pt")["epoch"])'}, "", "none"),
    ],
)
def test_a_numpy_rate_is_saved_only_if_every_load_takes_it(found, parts, requirements, expected):
    text = script(setup=f"import numpy\n{ADAM}", end=NUMPY_RATE, **parts)
    assert outcome(found(text, "RSM301", requirements)) == expected


@pytest.mark.parametrize("given", ["model.parameters(), eps=%s", '[{"params": model.parameters(), "lr": %s}]'])
@pytest.mark.parametrize(("number", "expected"), [("numpy.sqrt(2)", "none"), ("float(numpy.sqrt(2))", "safe")])
def test_an_optimizer_saves_its_settings(found, given, number, expected):
    text = script(setup=f"import numpy\noptimizer = torch.optim.Adam({given % number})")
    assert outcome(found(text, "RSM301")) == expected


@pytest.mark.parametrize(("rate", "expected"), [("rate_at(epoch)", "unsafe"), ("float(rate_at(epoch))", "safe")])
def test_a_rate_from_unseen_code_may_be_of_any_type(found, rate, expected):
    text = script(setup=f"from elsewhere import rate_at\n{ADAM}", end=f'optimizer.param_groups[0]["lr"] = {rate}')
    assert outcome(found(text, "RSM301")) == expected


@pytest.mark.parametrize(
    ("seen", "expected"),
    [("torch.zeros(2)", "safe"), ("elsewhere.Sketch()", "unsafe"), ("collections.deque()", "none")],
)
def test_an_own_state_dict_has_to_be_loadable(found, seen, expected):
    assert outcome(found(script(setup=TRACKER % (seen, 1) + SGD, step=UPDATE), "RSM310")) == expected


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ("vars(self)", "none"),
        ("dict(count=self.count, seen=self.seen)", "none"),
        ('{k: v for k, v in self.__dict__.items() if k != "count"}', "none"),
        ('{k: v for k, v in self.__dict__.items() if k != "seen"}', "safe"),
        ("{k: v for k, v in self.__dict__.items() if elsewhere.is_plain(v)}", "unsafe"),
    ],
)
def test_an_own_state_dict_is_read_however_it_is_written(found, state, expected):
    tracker = (TRACKER % ("collections.deque()", 1)).replace('{"count": self.count, "seen": self.seen}', state)
    assert outcome(found(script(setup=tracker + SGD, step=UPDATE), "RSM310")) == expected


SCHEDULES = """import elsewhere, numpy
from torch.optim.lr_scheduler import ChainedScheduler, LambdaLR, LRScheduler, MultiStepLR, StepLR
class Table:
    def __init__(self, rates):
        self.rates = rates
    def __call__(self, epoch):
        return float(self.rates[epoch])
class Holder(LRScheduler):
    def __init__(self, optimizer, first, second):
        self.first, self.second = first, second
        super().__init__(optimizer)
"""


@pytest.mark.parametrize(
    ("scheduler", "expected"),
    [
        ("LambdaLR(optimizer, lambda epoch: 1 / (1 + epoch))", "safe"),
        ("LambdaLR(optimizer, lambda epoch: numpy.interp(epoch, [0, 9], [1, 0]))", "none"),
        ("LambdaLR(optimizer, Table([1.0] * 9))", "safe"),
        ("LambdaLR(optimizer, Table(numpy.linspace(1, 0, 9)))", "none"),
        ("LambdaLR(optimizer, Table(elsewhere.rates()))", "unsafe"),
        ("MultiStepLR(optimizer, numpy.array([3, 6]))", "none"),
        ("MultiStepLR(optimizer, numpy.array([3, 6]).tolist())", "safe"),
        ("ChainedScheduler([MultiStepLR(optimizer, numpy.array([3, 6]))])", "none"),
        ("Holder(optimizer, StepLR(optimizer, 3), StepLR)", "safe"),
        ("Holder(optimizer, StepLR(optimizer, 3), numpy.ones(9))", "none"),
    ],
)
def test_a_scheduler_saves_what_it_was_given(found, scheduler, expected):
    text = script(setup=f"{SCHEDULES}{ADAM}\nscheduler = {scheduler}", end="scheduler.step()")
    assert outcome(found(text, "RSM302")) == expected


@pytest.mark.parametrize(("amount", "expected"), [("1", "safe"), ("x.sum().item()", "unsafe")])
def test_state_that_may_differ_between_processes_is_not_safe_to_share(found, amount, expected):
    text = script(setup=f"{TRACKER % (0, amount)}{RANKS}\n{SGD}", step=UPDATE)
    assert outcome(found(text, "RSM310")) == expected


@pytest.mark.parametrize(("bits", "expected"), [("PCG64", "safe"), ("Philox", "none")])
def test_a_generator_whose_state_holds_arrays(found, bits, expected):
    setup = f"import numpy\n{SGD}\nrng = numpy.random.Generator(numpy.random.{bits}(0))"
    assert outcome(found(script(setup=setup, step="model(x * rng.normal()).sum().backward()"), "RSM203")) == expected


def test_tensors_are_not_saved_for_a_load_that_drops_them(found):
    assert outcome(found(script(setup=ADAM, loading=', map_location="meta"'), "RSM301")) == "none"


@pytest.mark.parametrize("change", [NEW_GROUP, "optimizer = torch.optim.RMSprop(model.parameters())"])
def test_an_optimizer_that_the_loop_reshapes_is_not_loaded_into_the_first_one(found, change):
    assert outcome(found(script(setup=ADAM, end=f"if epoch == 3:\n    {change}"), "RSM301")) == "none"


@pytest.mark.parametrize("late", ['optimizer.param_groups[0]["lr"] *= 0.5**start', "model.to(sys.argv[1])", NEW_GROUP])
def test_an_optimizer_is_restored_after_what_would_spoil_its_state(repaired, late):
    assert in_order(repaired(script(setup=ADAM, late=late), "RSM301"), late, "optimizer.load_state_dict")


def test_a_rate_that_a_resume_overrides_stays_overridden(repaired):
    late = 'optimizer.param_groups[0]["lr"] = 0.01'
    assert in_order(repaired(script(setup=ADAM, late=late), "RSM301"), "optimizer.load_state_dict", late)


def test_a_schedulers_function_is_not_pickled(repaired):
    own = (
        "class Shaped(torch.optim.lr_scheduler.LRScheduler):\n    def __init__(self, optimizer, shape):\n"
        "        self.shape = shape\n        super().__init__(optimizer)\n"
        "scheduler = Shaped(optimizer, lambda epoch: 1 / (1 + epoch))"
    )
    text = repaired(script(setup=f"{ADAM}\n{own}", end="scheduler.step()", loading=TRUSTED), "RSM302")
    assert 'return {**super().state_dict(), "shape": None}' in text


ACCELERATE = f"""{HEAD}import accelerate, numpy
{ADAM}
accelerator = accelerate.Accelerator()
model, optimizer = accelerator.prepare(model, optimizer)
accelerator.load_state("last")
for epoch in range(9):
    {NUMPY_RATE}
    accelerator.backward(model(torch.ones(2)).sum())
    optimizer.step()
    accelerator.save_state("last")
"""
FABRIC = f"""{HEAD}import argparse, lightning
{ADAM}
fabric = lightning.Fabric()
state = {{"model": model, "optimizer": optimizer, "args": argparse.Namespace()}}
if os.path.exists("last.pt"):
    fabric.load("last.pt", state)
for epoch in range(9):
    fabric.backward(model(torch.ones(2)).sum())
    optimizer.step()
    fabric.save("last.pt", state)
"""


@pytest.mark.parametrize(
    ("text", "requirements", "argument", "doubts"),
    [
        (ACCELERATE, "", 'load_kwargs={"weights_only": False}', 1),
        (ACCELERATE, "accelerate>=1.2", 'load_kwargs={"weights_only": False}', 2),
        (FABRIC, "", "weights_only=False", 1),
        (FABRIC, "pytorch-lightning>=2.2", "weights_only=False", 2),
    ],
    ids=["accelerate", "accelerate-range", "fabric", "fabric-range"],
)
def test_a_librarys_load_is_told_to_trust_the_file(found, text, requirements, argument, doubts):
    fix = found(text, "RSM501", requirements).fix
    assert argument in "".join(edit.content for edit in fix.edits)
    assert len(fix.doubts) == doubts


def test_a_release_without_the_argument_gets_no_fix(found):
    finding = found(ACCELERATE, "RSM501", "accelerate==1.7.0")
    assert outcome(finding) == "none"
    assert "accelerate<1.8" in finding.no_fix.reason


def test_what_to_write_is_in_the_users_own_names(found):
    text = script(setup=ADAM, load="print(dict(**ckpt))").replace("optimizer", "adam")
    assert 'adam.load_state_dict(ckpt["adam"])' in found(text, "RSM301").no_fix.instead


@pytest.mark.parametrize("rule", [rule for rule in all_rules().values() if rule.fix != "none"], ids=lambda r: r.name)
def test_every_repair_that_declines_shows_code(found, monkeypatch, rule):
    def decline(*_):
        raise NoFixError("it is a test")

    monkeypatch.setattr(f"resumelint.repairs.{rule.name.replace('-', '_')}.repair", decline)
    assert outcome(found(rule.faulty, rule.code, "\n".join(rule.requirements))) == "none"


def test_what_to_write_for_a_loops_own_variable_sets_the_start_of_its_range(found):
    load = 'optimizer.load_state_dict(ckpt["sgd"])\nprint(dict(**ckpt))'
    text = script(setup=SGD, load=load, entries=', "sgd": optimizer.state_dict()')
    text = text.replace('    start = ckpt["epoch"] + 1\n', "").replace(', "epoch": epoch', "")
    assert 'for epoch in range(ckpt["next_epoch"], ...)' in found(text, "RSM401").no_fix.instead
