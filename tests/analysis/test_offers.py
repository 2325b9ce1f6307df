"""A resume that loads nothing, or less on one way than on another. Each script is clean until `# load` goes."""

import pytest

from tests.analysis.scripts import RESTORE, SAVE, script, without
from tests.rules.linting import codes, concise, lint, write

LOADER = """
import argparse
import glob
def load(path):
    saved = torch.load(path)
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    scheduler.load_state_dict(saved["scheduler"])
    return saved["epoch"]
parser = argparse.ArgumentParser()
parser.add_argument("--source")
"""
NUMBERED = SAVE.replace('"last.pt"', 'f"run/epoch_{epoch + 1:03d}.pt"')
PARSE = "args = parser.parse_args()\nstart = 0\n"
TRAINER = """
import transformers
from transformers.trainer_utils import get_last_checkpoint
from trl import DPOTrainer
def main(model, options):
    trainer = DPOTrainer(model, None, options)
    newest = get_last_checkpoint(options.output_dir)
    path = None
    if options.resume_from_checkpoint is not None:
        print("as told")
        path = options.resume_from_checkpoint  # option
    elif newest is not None:
        print("from", newest)
        path = newest  # search
    trainer.train(resume_from_checkpoint=path)
"""
LIGHTNING = """
import lightning
def main(module, config):
    trainer = lightning.Trainer()
    path = None
    if config.get("resume"):
        print("resuming")
        path = config["last"]  # load
    trainer.fit(module, ckpt_path=path)
"""
SPREAD = LIGHTNING.replace("Trainer()", "Trainer(**config.trainer)")
OWN_MODULE = """
import kit
import lightning
import torch
class Task(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = torch.nn.Linear(4, 1)
        self.optimizer = torch.optim.Adam(self.net.parameters())
        kit.describe(self)
    def configure_optimizers(self):
        return self.optimizer
""" + LIGHTNING.replace("main(module, ", "main(").replace("fit(module", "fit(Task()")
FROM_PARSER = """
import argparse
import os
import lightning
parser = argparse.ArgumentParser()
parser.add_argument("--resume")
args = parser.parse_args()
if args.resume:
    path = os.path.join(args.resume, "last.ckpt")
    args.resume_from_checkpoint = path  # load
lightning.Trainer.from_argparse_args(args).fit(make())
"""
HOOKS = """
import copy
import os
import lightning
import torch
class Average:
    def __init__(self, net):
        self.net = copy.deepcopy(net)
    def update(self, net):
        for mine, new in zip(self.net.parameters(), net.parameters()):
            mine.lerp_(new, 0.1)
class Task(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = torch.nn.Linear(4, 1)
        self.average, self.seen = Average(self.net), 0
    def training_step(self, batch, index):
        self.seen += 1
        self.average.update(self.net)
        return self.net(batch).sum() * self.seen
    def configure_optimizers(self):
        return torch.optim.Adam(self.net.parameters())
    def on_save_checkpoint(self, saved):
        saved["average"], saved["seen"] = self.average.net.state_dict(), self.seen
    def on_load_checkpoint(self, saved):
        self.average.net.load_state_dict(saved["average"])  # average
        self.seen = saved["seen"]  # count
path = None
if os.path.exists("run/last.ckpt"):
    print("resuming")
    path = "run/last.ckpt"  # path
saver = lightning.pytorch.callbacks.ModelCheckpoint("run", save_last=True)
lightning.Trainer(callbacks=[saver]).fit(Task(), ckpt_path=path)
"""
EITHER_CALL = """
import pathlib
import transformers
def main(model, options, data):
    trainer = transformers.Trainer(model, options, **data)
    if list(pathlib.Path(options.output_dir).glob("checkpoint-*")):
        print("resuming")
        trainer.train(resume_from_checkpoint=True)  # load
    else:
        trainer.train()
    trainer.save_model()
"""
ENGINE = """
import deepspeed
import torch
model = torch.nn.Linear(4, 1)
engine, *_ = deepspeed.initialize(model=model, config="zero.json")
batches = iter(torch.utils.data.DataLoader(torch.ones(64, 4)))
_, extra = engine.load_checkpoint(
    "run",
    load_optimizer_states=False,
)
for epoch in range(extra["epoch"], 9):
    for batch in torch.utils.data.DataLoader(torch.ones(64, 4)):
        engine.backward(engine(batch))
        engine.step()
    engine.save_checkpoint("run", client_state={"epoch": epoch + 1})
"""
CASES = {
    "declared-option": (
        script(LOADER + 'parser.add_argument("--resume")', restore=PARSE + "start = load(args.resume)  # load"),
        "load",
        "`--resume` asks for a resume",
    ),
    "newest-file": (
        script(
            LOADER,
            restore='start = 0\nlast = sorted(glob.glob("run/epoch_*.pt"))[-1]\nif last:\n    print(last)\n'
            "    start = load(last)  # load",
            save=NUMBERED,
        ),
        "load",
        "looked up as `last`",
    ),
    "number-in-name": (
        script(
            LOADER,
            restore=PARSE
            + 'if args.source:\n    load(args.source)  # load\n    start = int(args.source.split("_")[1][:3])',
            save=NUMBERED,
        ),
        "load",
        "`start` is taken from a checkpoint's name",
    ),
    "one-of-two-files": (
        script(
            LOADER + PARSE,
            restore=RESTORE.replace("# scheduler", "# load") + "elif args.source:\n    start = load(args.source)",
        ),
        "load",
        "`scheduler` is not loaded on this way",
    ),
    "trainer-option": (TRAINER, "option", "`options.resume_from_checkpoint` asks for a resume"),
    "trainer-search": (TRAINER, "search", "looked up as `newest`"),
    "lightning-file": (HOOKS, "path", "this test finds"),
    "lightning-hook": (HOOKS, "average", "`self.average` is saved but never loaded"),
    "one-of-two-calls": (EITHER_CALL, "load", "this test finds"),
    "beside-spread-options": (SPREAD, "load", "asks for a resume"),
    "module-handed-away": (OWN_MODULE, "load", "asks for a resume"),
    "trainer-from-a-parser": (FROM_PARSER, "load", "`args.resume` asks for a resume"),
    "lightning-option": (LIGHTNING, "load", "asks for a resume"),
}
WEIGHTS = PARSE + "if args.resume:\n    model.load_state_dict(torch.load(args.resume))\n"
SILENT = {
    "fine-tuning": script(LOADER, restore=WEIGHTS),
    "unseen-loader": script(LOADER + "import kit", restore=PARSE + "if args.resume:\n    kit.go_on(model, optimizer)"),
    "no-optimizer-saved": script(
        LOADER, restore=PARSE + "if args.resume:\n    print(1)", save='torch.save(model.state_dict(), "last.pt")'
    ),
    "old-file-removed": script(
        LOADER, restore='start = 0\nold = sorted(glob.glob("run/epoch_*.pt"))[0]\nos.remove(old)', save=NUMBERED
    ),
    "size-in-name": script(LOADER, restore=PARSE + 'size = int(args.source.split("_")[1])', save=NUMBERED),
    "refuses-to-overwrite": TRAINER.replace("path = newest  # search", "raise SystemExit(1)"),
    "refuses-the-option": script(LOADER, restore=PARSE + "if args.resume:\n    raise NotImplementedError"),
    "already-trained": without("load", {"": EITHER_CALL})[""].replace("    trainer.save_model()", ""),
    "options-spread": without("load", {"": SPREAD})[""].replace(", ckpt_path=path", ""),
    "path-among-the-options": FROM_PARSER.replace("args.resume_from_checkpoint =", "args.extra['path'] ="),
    "trainer-handed-away": without("load", {"": OWN_MODULE})[""].replace(
        "path = None", "path = None; kit.tune(trainer)"
    ),
    "results-in-a-side-file": script(
        LOADER + "import json",
        restore=PARSE + 'start = json.load(open(args.source))["epoch"]',
        save=SAVE + 'json.dump({"epoch": epoch}, open("results.json", "w"))',
    ),
    "engine-warm-start": ENGINE.replace('range(extra["epoch"], 9)', "range(9)"),
    "engine-whole": ENGINE.replace("=False", "=True"),
}


def check(folder, text):
    return lint(write(folder, {"train.py": text}))


@pytest.mark.parametrize(("text", "marker", "words"), CASES.values(), ids=CASES)
def test_a_missing_load_is_one_finding(text, marker, words, tmp_path):
    assert concise(check(tmp_path, text)) == ""
    report = check(tmp_path, without(marker, {"": text})[""])
    assert codes(report) == ["RSM305"], concise(report)
    assert words in concise(report)


@pytest.mark.parametrize("text", SILENT.values(), ids=SILENT)
def test_what_only_looks_like_it_is_silent(text, tmp_path):
    report = check(tmp_path, text)
    assert report.runs
    assert concise(report) == ""


def test_the_run_s_own_file_is_a_resume_though_it_gives_no_count(tmp_path):
    restore = without("scheduler", {"": RESTORE})[""].replace('    start = saved["epoch"]\n', "")
    text = script(LOADER + PARSE, restore=restore + "elif args.source:\n    load(args.source)")
    assert "`scheduler` is not loaded on this way" in concise(check(tmp_path, text))


def test_a_count_that_a_hook_saves_has_to_come_back(tmp_path):
    assert codes(check(tmp_path, without("count", {"": HOOKS})[""])) == ["RSM312"]


@pytest.mark.parametrize(("epochs", "found"), [("range(start, 10)", ["RSM401"]), ("range(10)", [])])
def test_a_first_epoch_that_no_resume_sets(epochs, found, tmp_path):
    restore = "done = 0\n" + RESTORE.replace('start = saved["epoch"]', 'done = saved["done"]')
    save = "done += 1\n" + SAVE.replace('"epoch": epoch + 1', '"done": done') + "if done >= 5:\n    break"
    assert codes(check(tmp_path, script(restore=restore, save=save).replace("range(start, 10)", epochs))) == found


@pytest.mark.parametrize("source", ["args.resume", "fetch()"])
def test_weights_whose_name_gives_the_start_are_a_resume(source, tmp_path):
    restore = WEIGHTS.replace("load(args.resume)", f"load({source})") + '    start = int(args.resume.split("_")[1][:3])'
    report = check(tmp_path, script(LOADER, restore=restore, save=NUMBERED))
    assert "`optimizer` is saved but never loaded" in concise(report)


@pytest.mark.parametrize("update", ["engine.step()", "engine.train_batch(batches)"])
def test_an_engine_that_is_told_to_leave_the_optimizer_out(update, tmp_path):
    assert "RSM305" in codes(check(tmp_path, ENGINE.replace("engine.step()", update)))


@pytest.mark.parametrize(("kept", "resumes"), [("", False), ('"order": order.get_state()', True)])
def test_a_generator_from_a_cache_of_the_data_is_no_resume(kept, resumes, tmp_path):
    restore = 'start = 0\norder = torch.Generator()\norder.set_state(torch.load(args.source)["order"])'
    save = "torch.randperm(4, generator=order)\n" + SAVE.replace("}", kept + "}")
    assert ("RSM401" in codes(check(tmp_path, script(LOADER, restore=restore, save=save)))) == resumes


def test_base_weights_are_no_resume_though_a_count_is_parsed_beside_them(tmp_path):
    restore = WEIGHTS.replace("load(args.resume)", 'load("run/epoch_001.pt")') + (
        'else:\n    model.load_state_dict(torch.load("base.bin"))\n    start = int(args.source.split("_")[1])'
    )
    assert "RSM401" in codes(check(tmp_path, script(LOADER, restore=restore, save=NUMBERED)))


def test_a_count_from_the_loop_s_own_side_file_is_a_resume(tmp_path):
    restore = PARSE + 'if args.source:\n    start = json.load(open(args.source + "/progress.json"))["epoch"]'
    save = SAVE + 'json.dump({"epoch": epoch + 1}, open("run/progress.json", "w"))'
    report = check(tmp_path, script(LOADER + "import json", restore=restore, save=save))
    assert "`optimizer` is saved but never loaded" in concise(report)
