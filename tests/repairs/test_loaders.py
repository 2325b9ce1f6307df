"""What the loader's fix depends on, what it says where it declines, and how a lost position is graded."""

import pytest

import resumelint
from tests.repairs.fixing import fix_script

LOOP = """
import os

import litdata
import torch
import torch.distributed as dist
from torch.utils.data import DataLoader, DistributedSampler
from torchdata.stateful_dataloader import StatefulDataLoader

torch.manual_seed(1)
data = torch.ones(40, 2)
{setup}
model = torch.nn.Linear(2, 2)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
first = step = 0
if {resumes}:
    saved = torch.load("last.pt"{load})
    model.load_state_dict(saved["model"])
    first, step = saved["epoch"], saved["step"]
    {restore}
for epoch in range(first, {epochs}):
    for x in loader:
        model(x).sum().backward()
        optimizer.step()
        step += 1
        if step % 3 == 0:
            torch.save({{"model": model.state_dict(), "epoch": epoch, "step": step{save}}}, "last.pt")
"""
TRAINER = """
import lightning
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from torch.utils.data import DataLoader
from torchdata.stateful_dataloader import StatefulDataLoader

class Net(lightning.LightningModule):
    def training_step(self, batch, index):
        return self(batch).sum()

    def configure_optimizers(self):
        self.total = {total}
        return torch.optim.Adam(self.parameters())

loader = {loader}
trainer = lightning.Trainer({options}, callbacks=[ModelCheckpoint(every_n_train_steps=5)])
trainer.fit(Net(), loader, ckpt_path="last.ckpt")
"""
SHUFFLED = "loader = DataLoader(data, shuffle=True)"
OPTION = """\
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--epochs", type=int, default={})
args = parser.parse_args()
loader = DataLoader(data)"""
ESTIMATE = "self.trainer.estimated_stepping_batches"
STATEFUL = "StatefulDataLoader(torch.ones(40, 2))"


def loop(setup=SHUFFLED, resumes='os.path.exists("last.pt")', load="", restore="", epochs=4, save=""):
    return LOOP.format(setup=setup, resumes=resumes, load=load, restore=restore, epochs=epochs, save=save)


def trainer(loader="DataLoader(torch.ones(40, 2))", options="max_epochs=4", total="9"):
    return TRAINER.format(loader=loader, options=options, total=total)


@pytest.fixture
def found(tmp_path):
    def find(script, pin="torchdata==0.11.0"):
        (tmp_path / "train.py").write_text(script)
        (tmp_path / "requirements.txt").write_text(pin + "\n")
        options = resumelint.Options(select=("RSM102", "RSM103"), no_cache=True, jobs=1, isolated=True)
        report = resumelint.check(tmp_path, options)
        assert not report.errors
        [finding] = report.findings
        return finding

    return find


DECLINED = {
    "torchdata 0.7": (loop(), "torchdata==0.7.1", "has no StatefulDataLoader", "torchdata>=0.11"),
    "torchdata 0.9": (loop(), "torchdata==0.9.0", "seed 1", "torchdata>=0.11"),
    "torchdata up to 0.10": (loop(), "torchdata>=0.8,<0.11", "seed 1", "torchdata>=0.11"),
    "torchdata up to 0.9": (loop(), "torchdata<0.10", "torchdata", "torchdata>=0.11"),
    "a tensor that needs the device": (
        loop(load=', map_location="cuda"', restore='mean = saved["mean"]', save=', "mean": x.mean()'),
        "torchdata==0.11.0",
        "map_location",
        'map_location="cpu"',
    ),
    "one rank reads": (
        loop(f'dist.init_process_group("gloo")\n{SHUFFLED}', resumes="dist.get_rank() == 0"),
        "torchdata==0.11.0",
        "only some ranks",
        "get_rank()",
    ),
    "Lightning 2.1": (trainer(), "lightning==2.1.4", "from 2.2", "StatefulDataLoader"),
    "Lightning 2.1, stateful": (trainer(STATEFUL), "pytorch-lightning<2.2", "from 2.2", "lightning>=2.2"),
    "estimate": (trainer(total=ESTIMATE), "torchdata==0.11.0", "estimated_stepping", "StatefulDataLoader"),
    "estimate, stateful": (trainer(STATEFUL, total=ESTIMATE), "torchdata==0.11.0", "estimated_stepping", "max_steps"),
    "several devices": (trainer(options="devices=2"), "torchdata==0.11.0", "its epoch", "set_epoch"),
    "own distributed sampler": (
        trainer("DataLoader(data := torch.ones(40, 2), sampler=torch.utils.data.DistributedSampler(data))"),
        "torchdata==0.11.0",
        "its epoch",
        "set_epoch",
    ),
    "one rank's state is saved": (
        loop(
            'dist.init_process_group("gloo")\nloader = StatefulDataLoader(data, shuffle=True)',
            save=', "loader": loader.state_dict()',
        ),
        "torchdata==0.11.0",
        "each needs its own",
        "get_rank()",
    ),
}


@pytest.mark.parametrize(("script", "pin", "reason", "instead"), DECLINED.values(), ids=list(DECLINED))
def test_an_edit_known_to_fail_is_not_offered(found, script, pin, reason, instead):
    finding = found(script, pin)
    assert finding.fix is None
    assert reason in finding.no_fix.reason
    assert instead in finding.no_fix.instead


@pytest.mark.parametrize(
    ("pin", "applicability"), [("torchdata>=0.11", "safe"), ("torchdata>=0.9", "unsafe"), ("torch", "unsafe")]
)
def test_the_fix_is_safe_only_on_releases_known_to_serve(found, pin, applicability):
    assert found(loop(), pin).fix.applicability == applicability


def test_a_loader_that_lightning_may_build_anew_gets_its_batch_size_by_keyword(tmp_path):
    fix_script(tmp_path, trainer("DataLoader(torch.ones(40, 2), 4)"))
    assert "StatefulDataLoader(torch.ones(40, 2), batch_size=4)" in (tmp_path / "train.py").read_text()


def test_a_litdata_split_gets_its_own_loader(found):
    setup = 'train, _ = litdata.train_test_split(litdata.StreamingDataset("d"), [0.9, 0.1])\nloader = DataLoader(train)'
    assert found(loop(setup)).fix.message.endswith("as a StreamingDataLoader")


@pytest.mark.parametrize(
    ("script", "severity"),
    [
        (loop(epochs=99), "error"),
        (loop(epochs=300), "warning"),
        (loop(epochs='int(os.environ["EPOCHS"])'), "error"),
        (loop(OPTION.format(300), epochs="args.epochs + 1"), "warning"),
        (loop(OPTION.format(3), epochs="args.epochs"), "error"),
        (trainer(options="max_epochs=300"), "warning"),
        (trainer(options="max_epochs=300, max_steps=50"), "error"),
    ],
    ids=["99", "300", "unknown", "many by default", "few by default", "trainer", "trainer cut short"],
)
def test_a_position_lost_in_one_of_many_epochs_is_a_warning(found, script, severity):
    finding = found(script)
    assert finding.severity == severity
    assert ("under 1% of the run" in finding.message) == (severity == "warning")
