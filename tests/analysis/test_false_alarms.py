"""Correct code that lacks the proof for a finding, each beside its twin that has it."""

import pytest

from tests.analysis.scripts import RESTORE, SAVE, block, script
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


def test_an_entry_that_is_added_to_a_dict_from_unseen_code(understand):
    first = "".join(line for line in SAVE.splitlines(True)[:-1] if "scheduler" not in line)
    save = 'state = keeper.extend(state)\nstate["scheduler"] = scheduler.state_dict()\ntorch.save(state, "last.pt")'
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
