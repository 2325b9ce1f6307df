"""Each library that saves and restores."""

import pytest

from tests.analysis.scripts import BUILD, IMPORTS, RESTORE, SAVE, script, statuses
from tests.analysis.test_checkpoints import REGISTRY, resuming
from tests.rules.linting import codes, concise

LIGHTNING = f"""{IMPORTS}
import lightning as L

class Net(L.LightningModule):
    def training_step(self, batch, index):
        return self(batch).sum()

    def configure_optimizers(self):
        optimizer = torch.optim.AdamW(self.parameters())
        return [optimizer], [torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 100)]

saver = L.pytorch.callbacks.ModelCheckpoint("out", save_last=True)
L.Trainer(callbacks=[saver]).fit(Net(), DataLoader(torch.ones(64, 4)), ckpt_path="out/last.ckpt")
"""
TRANSFORMERS = """
from transformers import AutoModel, Trainer, TrainingArguments
from corpus import dataset

arguments = TrainingArguments("out", save_steps=100)
Trainer(AutoModel.from_pretrained("gpt2"), arguments, train_dataset=dataset).train(resume_from_checkpoint=True)
"""


def test_torch(understand):
    understand(script())


def test_pickle(understand):
    restore = RESTORE.replace('torch.load("last.pt")', 'pickle.load(open("last.pt", "rb"))')
    save = SAVE.replace('torch.save(state, "last.pt")', 'with open("last.pt", "wb") as f:\n    pickle.dump(state, f)')
    understand(script("import pickle", restore=restore, save=save))


@pytest.mark.parametrize(
    ("save", "load"),
    [
        ("save_file(model.state_dict(), WEIGHTS)", "model.load_state_dict(load_file(WEIGHTS))"),
        ("save_model(model, WEIGHTS)", "load_model(model, WEIGHTS)"),
    ],
    ids=["file", "model"],
)
def test_safetensors(save, load, understand):
    head = 'from safetensors.torch import load_file, load_model, save_file, save_model\nWEIGHTS = "model.safetensors"'
    restore = RESTORE.replace('model.load_state_dict(saved["model"])', load)
    understand(script(head, restore=restore, save=SAVE.replace('"model": model.state_dict(),', "") + save))


def test_distributed_checkpoint(understand):
    head = """
    import torch.distributed.checkpoint as dcp
    from torch.distributed.checkpoint.state_dict import get_state_dict, set_state_dict

    def collect(model, optimizer, scheduler, epoch):
        weights, moments = get_state_dict(model, optimizer)
        state = {"model": weights, "optimizer": moments, "epoch": epoch}
        state["scheduler"] = scheduler  # scheduler
        return state
    """
    restore = """
    state = collect(model, optimizer, scheduler, 0)
    dcp.load(state, checkpoint_id="last.pt")
    set_state_dict(model, optimizer, model_state_dict=state["model"], optim_state_dict=state["optimizer"])
    start = state["epoch"]
    """
    save = 'dcp.save(collect(model, optimizer, scheduler, epoch + 1), checkpoint_id="last.pt")'
    understand(script(head, restore=resuming(restore), save=save))


@pytest.mark.parametrize("taken", ["scheduler = hub.prepare(scheduler)", "hub.register_for_checkpointing(scheduler)"])
def test_accelerate(taken, understand):
    build = (
        f"hub = Accelerator()\nmodel, optimizer, loader = hub.prepare(model, optimizer, loader)\n{taken}  # scheduler"
    )
    restore = resuming('hub.load_state("out")\nstart = torch.load("last.pt")')
    save = 'hub.save_state("out")\ntorch.save(epoch + 1, "last.pt")'
    understand(script("from accelerate import Accelerator", build=BUILD + build, restore=restore, save=save))


def test_fabric(understand):
    build = f"{BUILD}fabric = Fabric()\nmodel, optimizer = fabric.setup(model, optimizer){REGISTRY}"
    restore = resuming('start = fabric.load("last.pt", parts)["epoch"]')
    save = 'fabric.save("last.pt", {**parts, "epoch": epoch + 1})'
    understand(script("from lightning import Fabric", build=build, restore=restore, save=save))


def test_deepspeed(understand):
    build = """
engine, optimizer, _, _ = deepspeed.initialize(
    model=model,
    optimizer=optimizer,
    lr_scheduler=scheduler,  # scheduler
    config="deepspeed.json",
)"""
    restore = resuming('_, extra = engine.load_checkpoint("out")\nstart = extra["epoch"]')
    step = "engine.backward(engine(batch).sum())\nengine.step()\nscheduler.step()"
    save = 'engine.save_checkpoint("out", client_state={"epoch": epoch + 1})'
    understand(script("import deepspeed", build=BUILD + build, restore=restore, step=step, save=save))


def test_lightnings_trainer_saves_what_the_module_configures(understand):
    report = understand.report(LIGHTNING)
    assert (concise(report), report.runs[0].resumes) == ("", True)
    assert {(role, "yes", "yes") for role in ("model", "optimizer", "scheduler")} <= statuses(report.runs[0])


def test_lightnings_trainer_loses_the_place_of_a_plain_loader(understand):
    assert codes(understand.report(LIGHTNING.replace("save_last=True", "every_n_train_steps=5"))) == ["RSM102"]


def test_transformers_trainer(understand):
    report = understand.report(TRANSFORMERS)
    assert (concise(report), report.runs[0].resumes) == ("", True)
    assert ("model", "yes", "yes") in statuses(report.runs[0])


@pytest.mark.parametrize(
    "source",
    [
        LIGHTNING.replace("save_last=True", "save_last=True, save_weights_only=True"),
        TRANSFORMERS.replace("save_steps=100", "save_only_model=True"),
    ],
    ids=["lightning", "transformers"],
)
def test_a_trainer_that_is_told_to_save_weights_alone(source, understand):
    assert codes(understand.report(source)) == ["RSM606"]


@pytest.mark.parametrize(
    "source",
    [LIGHTNING.replace(', ckpt_path="out/last.ckpt"', ""), TRANSFORMERS.replace("resume_from_checkpoint=True", "")],
    ids=["lightning", "transformers"],
)
def test_a_trainer_that_is_not_told_to_resume(source, understand):
    report = understand.report(source)
    assert (concise(report), [run.resumes for run in report.runs]) == ("", [False])
