"""The fixes for scripts that find their place in the data, or derive a counter, in a way of their own."""

import pytest

from tests.repairs.fixing import fix_script

ACCELERATE = """
import os
import sys

import torch
from accelerate import Accelerator, DataLoaderConfiguration
from torch.utils.data import DataLoader

accelerator = Accelerator({options})
model = torch.nn.Linear(2, 2)
optimizer = torch.optim.Adam(model.parameters())
loader = DataLoader(torch.ones(9, 2), shuffle={shuffle})
model, optimizer, loader = accelerator.prepare(model, optimizer, loader)
first = step = skip = 0
if sys.argv[1:]:
    accelerator.load_state(sys.argv[1])
    done = int(os.path.basename(sys.argv[1]).replace("step_", ""))
{resume}
for epoch in range({start}9):
{begin}
    for x in active:
        accelerator.backward(model(x).sum())
        optimizer.step()
        step += 1
        accelerator.save_state(f"step_{{step}}")
"""
SKIPPING = """\
    active = loader
    if epoch == first and skip:
        active = accelerator.skip_first_batches(loader, skip)
        step += skip"""


def repaired(folder, text):
    report = fix_script(folder, text)
    assert not report.errors
    return report, (folder / "train.py").read_text()


def fixes_offered(report, code):
    return [finding.fix for finding in report.findings if finding.code == code]


def test_a_count_that_gets_only_the_skipped_batches_gets_the_earlier_epochs_too(tmp_path):
    resume = "    first = done // len(loader)\n    skip = done % len(loader)"
    text = ACCELERATE.format(options="", shuffle=False, resume=resume, start="first, ", begin=SKIPPING)
    assert "step = first * len(loader)\nfor epoch" in repaired(tmp_path, text)[1]


def test_an_option_that_the_user_chooses_is_not_forced(tmp_path):
    options = "dataloader_config=DataLoaderConfiguration(use_stateful_dataloader=len(sys.argv) > 2)"
    resume = "    step = done\n    first = int(open('epoch').read())"
    text = ACCELERATE.format(
        options=options, shuffle=False, resume=resume, start="first, ", begin="    active = loader"
    )
    assert fixes_offered(repaired(tmp_path, text)[0], "RSM102") == [None]


def test_a_restore_that_slipped_under_a_cap_is_taken_out(tmp_path):
    text = """
    import sys
    import torch
    model = torch.nn.Linear(2, 2)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    ckpt = torch.load("last.pt")
    model.load_state_dict(ckpt["model"])
    start, step = ckpt["epoch"] + 1, 0
    per_epoch, cap = int(sys.argv[1]), int(sys.argv[2])
    if cap < per_epoch:
        per_epoch = cap
        step = start * per_epoch
    for epoch in range(start, 9):
        for _ in range(per_epoch):
            optimizer.param_groups[0]["lr"] = 1 / (step + 1)
            model(torch.ones(2)).sum().backward()
            optimizer.step()
            step += 1
        torch.save({"model": model.state_dict(), "epoch": epoch}, "last.pt")
    """
    assert "    per_epoch = cap\nstep = start * per_epoch\n" in repaired(tmp_path, text)[1]


def test_the_iterator_is_made_again_after_a_loop_that_restores_several_objects(tmp_path):
    text = """
    import torch
    from torchdata.stateful_dataloader import StatefulDataLoader
    model = torch.nn.Linear(2, 2)
    optimizer = torch.optim.Adam(model.parameters())
    loader = StatefulDataLoader(torch.ones(99, 2))
    parts = {"loader": loader, "model": model, "optimizer": optimizer}
    batches = iter(loader)
    ckpt = torch.load("last.pt")
    for name, part in parts.items():
        part.load_state_dict(ckpt[name])
    for x in batches:
        model(x).sum().backward()
        optimizer.step()
        torch.save({name: part.state_dict() for name, part in parts.items()}, "last.pt")
    """
    assert "(ckpt[name])\nbatches = iter(loader)\n" in repaired(tmp_path, text)[1]


def test_an_object_is_registered_in_the_method_that_prepares(tmp_path):
    text = """
    import os
    import torch
    from accelerate import Accelerator
    class Trainer:
        def __init__(self):
            self.accelerator = Accelerator()
            model = torch.nn.Linear(2, 2)
            optimizer = torch.optim.Adam(model.parameters())
            self.scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 5)
            self.model, self.optimizer = self.accelerator.prepare(model, optimizer)
            self.resume()
        def resume(self):
            if os.path.isdir("out"):
                self.accelerator.load_state("out")
        def fit(self):
            while True:
                self.accelerator.backward(self.model(torch.ones(2)).sum())
                self.optimizer.step()
                self.scheduler.step()
                self.accelerator.save_state("out")
    Trainer().fit()
    """
    assert "register_for_checkpointing(self.scheduler)\n        self.resume()" in repaired(tmp_path, text)[1]


@pytest.mark.parametrize(
    ("seeding", "options"),
    [
        ("torch.manual_seed(1)", "(use_seedable_sampler=True)"),
        ("", "(use_seedable_sampler=True, data_seed=0)"),
        ("torch.manual_seed(torch.distributed.get_rank())", "(use_seedable_sampler=True, data_seed=0)"),
        ("seed = int(sys.argv[2])\nif seed:\n    torch.manual_seed(seed)", "data_seed=seed or 0"),
    ],
)
def test_all_processes_shuffle_alike_once_the_sampler_is_seedable(tmp_path, seeding, options):
    resume = "    step = done\nfirst = step // len(loader)"
    text = ACCELERATE.format(options="", shuffle=True, resume=resume, start="first, ", begin="")
    text = text.replace("in active", "in loader").replace("accelerator = ", f"{seeding}\naccelerator = ")
    assert options in repaired(tmp_path, text)[1]
