"""Correct code that lacks the proof for a finding, each beside its twin that has it."""

import pytest

from tests.analysis.scripts import RESTORE, SAVE, STEP, block, script
from tests.analysis.test_pairs import LINES, SAVER, method, without
from tests.rules.linting import codes, concise

OPTIONS = "import argparse\nargs = argparse.ArgumentParser().parse_args()"
WEIGHTS = """\
start = 0
if args.{option}:
    saved = torch.load(args.{option})
    model.load_state_dict(saved["model"])
    {line}
"""


@pytest.mark.parametrize(("given", "lost"), [("locals()", 0), ("dict(locals())", 0), ("{}", 2)])
def test_unseen_code_that_is_given_the_variables(understand, given, lost):
    restore = "".join(line for line in RESTORE.splitlines(True) if "optimizer" not in line and "sched" not in line)
    report = understand.report(script("import keeper", restore=f'{restore}    keeper.restore("last.pt", {given})'))
    assert codes(report) == ["RSM305"] * lost


@pytest.mark.parametrize(
    ("option", "line", "resumes"),
    [
        ("init", 'print("from epoch", saved["epoch"])', False),
        ("init", "print(f\"from epoch {saved['epoch'] + 1}\")", False),
        ("init", 'start = saved["epoch"]; print(saved["epoch"])', True),
        ("resume", 'print("from epoch", saved["epoch"])', True),
    ],
)
def test_an_epoch_that_is_only_printed(understand, option, line, resumes):
    report = understand.report(script(OPTIONS, restore=WEIGHTS.format(option=option, line=line)))
    assert ("RSM305" in codes(report)) is resumes


@pytest.mark.parametrize(("line", "lost"), [('print(saved["epoch"])', 0), ('start = saved["epoch"]', 2)])
def test_fine_tuning_from_the_runs_own_file_beside_a_resume(understand, line, lost):
    weights = 'model.load_state_dict(saved["model"])'
    tuning = f'elif args.tune:\n    saved = torch.load("last.pt")\n    {weights}\n    {line}'
    restore = RESTORE.replace('os.path.exists("last.pt")', "args.go_on") + tuning
    assert codes(understand.report(script(OPTIONS, restore=restore))) == ["RSM305"] * lost


@pytest.mark.parametrize(
    ("line", "lost"),
    [
        ('keeper.retry(lambda: scheduler.load_state_dict(saved["scheduler"]))', 0),
        ('def put():\n        scheduler.load_state_dict(saved["scheduler"])\n    keeper.retry(put)', 0),
        ('keeper.feed("last.pt", scheduler.load_state_dict)', 0),
        ('keeper.retry(lambda: model.load_state_dict(saved["model"]))  # scheduler', 1),
        ("keeper.watch(lambda: scheduler.get_last_lr())", 1),
    ],
)
def test_unseen_code_that_is_given_a_callback(understand, line, lost):
    restore = RESTORE.replace('scheduler.load_state_dict(saved["scheduler"])', line)
    assert codes(understand.report(script("import keeper", restore=restore))) == ["RSM305"] * lost


@pytest.mark.parametrize("entry", ['state["scheduler"]', "state.scheduler"])
def test_an_entry_that_is_added_to_a_dict_from_unseen_code(understand, entry):
    first = "".join(line for line in SAVE.splitlines(True)[:-1] if "scheduler" not in line)
    save = f'state = keeper.extend(state)\n{entry} = scheduler.state_dict()\ntorch.save(state, "last.pt")'
    [run] = (report := understand.report(script("import keeper", save=first + save))).runs
    assert codes(report) == []
    assert [row.saved for row in run.state if row.role == "scheduler"] == ["yes"]


@pytest.mark.parametrize(
    ("base", "line", "lost"),
    [
        ("Runner", LINES["self.mean"], 0),
        ("Middle", LINES["self.mean"], 0),
        ("Runner", LINES["net"], 1),
        ("object", LINES["self.mean"], 1),
    ],
)
def test_a_subclass_in_a_file_that_is_not_checked(understand, base, line, lost):
    files = {
        "runner.py": SAVER + method("resume", *without("self.mean")),
        "middle.py": "import runner\n\nclass Middle(runner.Runner):\n    pass\n",
        "special.py": f"import torch\nfrom middle import Middle\nfrom runner import Runner\n\nclass Special({base}):"
        + method("resume", "super().resume(path)", line),
    }
    assert codes(understand.report(files, "runner.py")) == ["RSM305"] * lost


@pytest.mark.parametrize(
    ("lines", "lost"),
    [
        (["self.mean.fill_from(path)"], 0),
        (["keeper.fill(self.mean, path)"], 0),
        (["keeper.fill(self, path)"], 0),
        (["super().resume(path)"], 0),
        (['self.later.append(lambda: self.mean.load_state_dict(saved["ema"]))'], 0),
        (["def finish():", '    self.mean.load_state_dict(saved["ema"])', "return finish"], 0),
        (["keeper.fill(self.net, path)"], 1),
        (['self.log.info("read %s", path)'], 1),
        (['self.say(f"read {path}")'], 1),
        (['self.later.append(lambda: self.net.load_state_dict(saved["net"]))'], 1),
    ],
)
def test_a_loader_that_leaves_an_entry_to_other_code(understand, lines, lost):
    source = "import keeper" + SAVER.replace("Runner:", "Runner(keeper.Base):")
    assert codes(understand.report(source + method("resume", *without("self.mean"), *lines))) == ["RSM305"] * lost


@pytest.mark.parametrize(
    ("batches", "replays"), [("keeper.Progress(keeper.data)", False), ("torch.randperm(64).split(4)", True)]
)
def test_noise_beside_batches_from_unseen_code(understand, batches, replays):
    source = script("import keeper\ntorch.manual_seed(1)", step=STEP.replace("(batch)", "(batch + torch.randn(4))"))
    source = source.replace("in loader:", f"in {batches}:")
    assert ("RSM205" in codes(understand.report(source))) is replays


LIGHTNING = """
import lightning as L
import torch
from lightning.pytorch.strategies import DDPStrategy
from torch.utils.data import DataLoader

class Net(L.LightningModule):
    def training_step(self, batch):
        return batch.sum()

    def configure_optimizers(self):
        return torch.optim.AdamW(self.parameters())

L.seed_everything(1)
loader = DataLoader(torch.ones(64, 4), shuffle=True)
L.Trainer(max_epochs=5, {options}).fit(Net(), loader, ckpt_path="last")
"""


@pytest.mark.parametrize(
    ("options", "replays"),
    [
        ("devices=1", True),
        ('strategy="auto"', True),
        ('strategy="ddp", use_distributed_sampler=False', True),
        ('strategy="ddp"', False),
        ("strategy=DDPStrategy(find_unused_parameters=True)", False),
        ("devices=4", False),
        ("devices=[0, 1]", False),
    ],
)
def test_a_distributed_trainer_orders_the_data_by_the_epoch(understand, options, replays):
    assert codes(understand.report(LIGHTNING.format(options=options))) == ["RSM205"] * replays


def test_a_message_says_that_a_distributed_launch_is_spared(understand):
    source = "import settings" + LIGHTNING.format(options='strategy="ddp" if settings.many() else "auto"')
    assert "(when the trainer is not distributed)" in concise(understand.report(source))


@pytest.mark.parametrize(
    ("test", "words"), [("> 1", "above 1"), ("< 2", "below 2"), (">= 2", "at least 2"), ("<= 1", "at most 1")]
)
def test_a_message_names_the_bound_that_its_hazard_needs(understand, test, words):
    anew = (
        f"if args.shards {test}:\n    extra = torch.optim.lr_scheduler.StepLR(optimizer, 3)\nelse:\n    extra = None\n"
    )
    step = "model(batch).sum().backward()\noptimizer.step()\nscheduler.step()\nif extra:\n    extra.step()"
    report = understand.report(script(OPTIONS, restore=anew + RESTORE, step=step))
    assert f"(when `args.shards` is {words})" in concise(report)


@pytest.mark.parametrize("test", ["not args.one_pass", "length == len(loader)"])
def test_a_message_names_the_option_that_keeps_an_early_iterator(understand, test):
    source = block(OPTIONS) + block(
        """
        import torch
        from torch.utils.data import DataLoader, DistributedSampler

        model = torch.nn.Linear(4, 1)
        optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
        sampler = DistributedSampler(torch.ones(64, 4))
        loader = DataLoader(torch.ones(64, 4), sampler=sampler)
        saved = torch.load("last.pt")
        model.load_state_dict(saved["model"])
        length = args.steps if args.one_pass else len(loader)
        batches = iter(loader)
        for epoch in range(saved["epoch"], 9):
            sampler.set_epoch(epoch)
            if TEST:
                batches = iter(loader)
            for _ in range(length):
                model(next(batches)).sum().backward()
                optimizer.step()
            torch.save({"model": model.state_dict(), "epoch": epoch + 1}, "last.pt")
        """
    ).replace("TEST", test)
    [message] = [each.message for each in understand.report(source).findings if each.code == "RSM204"]
    assert message.endswith("(when `args.one_pass` is set)")


def test_a_message_names_the_option_that_draws_from_a_generator(understand):
    step = "if args.noisy:\n    batch = batch + torch.randn(4, generator=noise)\n" + STEP
    report = understand.report(script(f"{OPTIONS}\nnoise = torch.Generator().manual_seed(1)", step=step))
    assert codes(report) == ["RSM203"]
    assert "(when `args.noisy` is set)" in concise(report)


def test_a_message_names_the_option_of_a_save_on_failure(understand):
    rescue = "except RuntimeError:\n    if args.rescue:\n" + block(SAVE, 2) + "    raise\n"
    batches = block("for batch in loader:\n" + block(STEP, 1))
    source = script(OPTIONS).replace(block(batches, 1), block("try:\n" + block(batches, 1) + rescue, 1))
    report = understand.report(source)
    [message] = [each.message for each in report.findings if each.code == "RSM102"]
    assert message.endswith("(when `args.rescue` is set)")


FILLED = """\
import os
import lightning
import factory

fabric = lightning.Fabric()
model, optimizer, loader = factory.build()
start = 0
if os.path.exists("last.pt"):
    start = fabric.load("last.pt", {{"model": model, {more}}})["epoch"]
for epoch in range(start, 9):
    for batch in loader:
        fabric.backward(model(batch).sum())
        optimizer.step()
        optimizer.zero_grad()
    fabric.save("last.pt", {{"model": model, "optimizer": optimizer, "epoch": epoch + 1}})
"""


@pytest.mark.parametrize(("more", "lost"), [('"optimizer": optimizer', 0), ("", 1)])
def test_an_object_of_unknown_class_in_a_dict_that_a_library_fills(understand, more, lost):
    assert codes(understand.report(FILLED.format(more=more))) == ["RSM305"] * lost


COUNTING = """
class Counting(torch.utils.data.Sampler):
    def __init__(self):
        self.dealt = 0
    def __iter__(self):
        for index in range(8):
            self.dealt += 1
            yield index
    def state_dict(self):
        return {{"dealt": self.dealt}}
    def load_state_dict(self, state):
        self.dealt = state["dealt"]

held_out = DataLoader(torch.ones(8, 4), sampler=Counting())

{decorator}
def score():
    for rows in held_out:
        print(model(rows).sum())
"""


@pytest.mark.parametrize(("decorator", "lost"), [("@torch.no_grad()", 0), ("", 1)])
def test_a_sampler_that_only_evaluation_moves(understand, decorator, lost):
    source = script(COUNTING.format(decorator=decorator), save=f"score()\n{SAVE}")
    assert codes(understand.report(source)) == ["RSM310"] * lost


@pytest.mark.parametrize(("given", "expected"), [("inner", []), ("model.parameters()", ["RSM301"])])
def test_an_optimizer_that_unseen_code_makes_may_be_saved_through_the_one_that_it_wraps(understand, given, expected):
    build = f"""
        model = torch.nn.Linear(4, 1)
        inner = getattr(torch.optim, args.name)([{{"params": args.groups}}])
        optimizer = library.Distributed({given})
        loader = DataLoader(torch.ones(64, 4), batch_size=4)
    """
    text = script(f"{OPTIONS}\nimport library", build=build)
    lines = [line for line in text.splitlines(True) if "scheduler" not in line]
    text = "".join(lines).replace("optimizer.state_dict", "inner.state_dict").replace("optimizer.load_", "inner.load_")
    assert codes(understand.report(text)) == expected


BY_KEY = """\
parts = {"model": model, "optimizer": optimizer, "scheduler": scheduler}
start = 0
if os.path.exists("last.pt"):
    saved = torch.load("last.pt")
    start = saved.pop("epoch")
    for key in saved:
        if key in parts:
            if isinstance(parts[key], torch.nn.parallel.DistributedDataParallel):
                parts[key].module.load_state_dict(saved[key])
            else:
                parts[key].load_state_dict(saved[key])
"""


def test_the_turns_of_a_loop_over_the_entries_are_one_way_of_resuming(understand):
    assert codes(understand.report(script(restore=BY_KEY))) == []


WAYS = """\
done = 0
def restore(is_whole):
    global done
    saved = torch.load("last.pt")
    model.load_state_dict(saved["model"])
    scheduler.load_state_dict(saved["scheduler"])
    if is_whole:
        optimizer.load_state_dict(saved["optimizer"])
    if {condition}:
        done = saved["epoch"]
if args.mode == "weights":
    restore(False)
{others}
start = done + 1
"""


@pytest.mark.parametrize(("condition", "lost"), [("is_whole", 0), ("True", 1)])
def test_a_load_without_progress_is_a_new_run_among_many_ways_to_resume(understand, condition, lost):
    others = "".join(f'elif args.mode == "run{number}":\n    restore(True)\n' for number in range(12))
    report = understand.report(script(OPTIONS, restore=WAYS.format(condition=condition, others=others)))
    assert codes(report).count("RSM305") == lost


@pytest.mark.parametrize(("target", "expected"), [("tensor[:]", []), ("sizes[name]", ["RSM305"])])
def test_weights_that_are_filled_by_slices(understand, target, expected):
    filling = f"sizes = {{}}\n    for name, tensor in model.state_dict().items():\n        {target} = shelf.read(name)"
    restore = RESTORE.replace('model.load_state_dict(saved["model"])', filling)
    assert codes(understand.report(script("import shelf", restore=restore))) == expected


WARMING_AVERAGE = """
class Average:
    def __init__(self, weights):
        self.count, self.shadows = 0, [each.clone() for each in weights]
    def update(self, weights):
        self.count += 1
        for shadow, each in zip(self.shadows, weights):
            shadow.lerp_(each, 1 / self.count)
    def state_dict(self):
        return {"count": self.count, "shadows": self.shadows}
    def load_state_dict(self, state):
        self.count, self.shadows = state["count"], state["shadows"]
    def reset(self, state):
        self.shadows = state["shadows"]
"""


@pytest.mark.parametrize(("method", "is_lost"), [("load_state_dict", False), ("reset", True)])
def test_the_count_of_an_object_that_stands_in_for_one_that_does_not_fit(understand, method, is_lost):
    restore = f"""average = None\n{RESTORE}
    if library.fits(saved["epoch"]):
        average = Average(model.parameters())
        average.{method}(saved["average"])
if average is None:
    average = Average(model.parameters())
"""
    save = SAVE.replace('"epoch"', '"average": average.state_dict(),\n    "epoch"')
    step = f"{STEP}average.update(model.parameters())"
    text = script(f"import library{WARMING_AVERAGE}", restore=restore, save=save, step=step)
    assert bool(codes(understand.report(text))) is is_lost
