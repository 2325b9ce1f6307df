"""Fine-tuning scripts on accelerate, transformers, Lightning and DeepSpeed. Each is clean until `# load` goes."""

import pytest

from tests.analysis.scripts import BUILD, RESTORE, SAVE, script, without
from tests.rules.linting import codes, concise, lint, write

ACCELERATE = """
import argparse
import os
import accelerate
import kit
import torch
from torch.utils.data import DataLoader
args = argparse.ArgumentParser().parse_args()
manager = accelerate.Accelerator()
net = kit.Net.from_pretrained(args.base)
solver = torch.optim.Adam(net.parameters())
net, solver = manager.prepare(net, solver)
first = 0
# hooks
if args.resume:
    manager.load_state(args.resume)  # load
    first = int(args.resume.split("-")[1])
    # more
def fit():
    for epoch in range(first, 9):
        for batch in DataLoader(torch.ones(8, 4)):
            manager.backward(net(batch))
            solver.step()
        manager.save_state(f"run/epoch-{epoch + 1}")
fit()
"""
HOOK = """
def take(nets, folder):
    while nets:
        one = nets.pop()
        stored = kit.Net.from_pretrained(folder)
        one.register_to_config(**stored.config)
        one.load_state_dict(stored.state_dict())  # load
manager.register_load_state_pre_hook(take)
"""
HOOKED = ACCELERATE.replace("  # load", "").replace("# hooks", HOOK)
TWO_WAYS = """
if args.weights:
    net.load_state_dict(kit.read(args.weights))
    first = int(args.weights.split("-")[1])
if args.state:"""
STARRED = ", *rest = manager.prepare(net, solver, *args.rest)"
EXPLAINED = """
import argparse
import kit
import lightning
parser = argparse.ArgumentParser()
parser.add_argument("--ckpt", help="where to resume from")
args = parser.parse_args()
lightning.Trainer().fit(
    kit.Task(),
    ckpt_path=args.ckpt,  # load
)
"""
VALIDATION = """
if first == 0:
    for batch in DataLoader(torch.ones(8, 4)):
        kit.score(net, batch)
fit()
"""
FROM_CONFIG = """
import os
import accelerate
import kit
import omegaconf
import sys
import torch
def main(base, resume_from=None):
    manager = accelerate.Accelerator()
    net = kit.Net.from_pretrained(base)
    solver = torch.optim.Adam(net.parameters())
    net, solver = manager.prepare(net, solver)
    first = 0
    if resume_from:
        manager.load_state(resume_from)  # load
        first = int(resume_from.split("-")[1])
    for step in range(first, 9):
        manager.backward(net(torch.ones(4)))
        solver.step()
        manager.save_state(f"run/step-{step + 1}")
main(**omegaconf.OmegaConf.load(sys.argv[1]))
"""
TWO_PARSERS = """
import sys
import transformers
parser = transformers.HfArgumentParser([transformers.TrainingArguments])
if sys.argv[1].endswith(".json"):
    _, options = parser.parse_json_file(sys.argv[1])
else:
    _, options = parser.parse_args_into_dataclasses()
newest, path = transformers.get_last_checkpoint(options.output_dir), None
if options.resume_from_checkpoint is not None:
    print("as told")
    path = options.resume_from_checkpoint  # load
elif newest is not None:
    path = newest
transformers.Trainer(make(), options).train(resume_from_checkpoint=path)
"""
OWN_TRAINER = """
import transformers
class Ranker(transformers.Trainer):
    def __init__(self, model, args, rows):
        super().__init__(model=model, args=args, train_dataset=rows.map(self.encode))
    def encode(self, row):
        return row
def main(model, options, rows):
    trainer, path = Ranker(model, options, rows), None
    if options.resume_from_checkpoint:
        print("as told")
        path = options.resume_from_checkpoint  # load
    trainer.train(resume_from_checkpoint=path)
"""
LIGHTNING = """
import argparse
import kit
import lightning
args = argparse.ArgumentParser().parse_args()
trainer, task = lightning.Trainer(), kit.Task()
if args.resume and args.only_weights:
    task = kit.Task.load_from_checkpoint(args.resume)
if args.resume and not args.only_weights:
    trainer.fit(
        task,
        ckpt_path=args.resume,  # load
    )
else:
    trainer.fit(task)
"""
ENGINE = """
import argparse
import deepspeed
import torch
args = argparse.ArgumentParser().parse_args()
engine, solver, *_ = deepspeed.initialize(model=torch.nn.Linear(4, 1), optimizer=None, config="zero.json")
first = 0
if args.resume:
    print("resuming")
    first = engine.load_checkpoint("run")[1]["step"]  # load
for step in range(first, 9):
    engine.backward(engine(torch.ones(4)))
    engine.step()
    engine.save_checkpoint("run", client_state={"step": step + 1})
"""
OPTIONS = "import argparse\nimport kit\nargs = argparse.ArgumentParser().parse_args()"
OWN = RESTORE.replace('saved["model"])', 'saved["model"])  # load')
BASE = "model.load_state_dict(torch.load(args.base))\n"
KEYED = 'model.load_state_dict(torch.load(args.base)["model"])\n'
BY_OPTION = OWN.replace('os.path.exists("last.pt")', "args.resume").replace('"last.pt"', "args.resume")
UNSEEN = script(OPTIONS, restore=OWN).replace("torch.nn.Linear(4, 1)", "kit.Net.from_pretrained(args.base)")
APART = """
start = 0
if args.resume:
    weights = torch.load("run/net.pt")
    model.load_state_dict(weights)  # load
    saved = torch.load("run/rest.pt")
    optimizer.load_state_dict(saved["optimizer"])
    scheduler.load_state_dict(saved["scheduler"])
    start = saved["epoch"]
"""
SAVED_APART = SAVE.replace('"model": model.state_dict(),', "").replace("last.pt", "run/rest.pt")
SAVED_APART += 'torch.save(model.state_dict(), "run/net.pt")'
BY_PATTERN = ACCELERATE.replace('args.resume.split("-")', 're.search("-(.+)", args.resume)')
BY_PATTERN = "import re" + BY_PATTERN.replace("args.resume", "args.state")
PICKED = """
import os
import kit
import lightning
saver = lightning.pytorch.callbacks.ModelCheckpoint("run", save_last=True)
path = "run/last.ckpt" if os.path.exists("run/last.ckpt") else None
lightning.Trainer(callbacks=[saver]).fit(
    kit.Task(),
    ckpt_path=path,  # load
)
"""
SHARDED = "from torch.distributed.fsdp import FullyShardedDataParallel as FSDP\n" + UNSEEN.replace(
    'saved["optimizer"]', 'FSDP.optim_state_dict_to_load(model, optimizer, saved["optimizer"])'
)
NOT_LOADED, ONLY_BASE = "taken from a checkpoint's name", "gets only the weights that a new run starts from"
CASES = {
    "optimizer-is-stored": (ACCELERATE.replace("# more", "manager._optimizers = [solver]"), NOT_LOADED),
    "loop-is-reached-twice": (
        ACCELERATE.replace("\nfit()", "\nif args.profile:\n    fit()\nelse:\n    fit()").replace(
            "        for batch", "        if epoch > args.last:\n            return\n        for batch"
        ),
        NOT_LOADED,
    ),
    "another-count-beside-it": (
        ACCELERATE.replace("args.resume", "args.state").replace("\nif args.state:", TWO_WAYS),
        NOT_LOADED,
    ),
    "validation-comes-first": (ACCELERATE.replace("\nfit()", VALIDATION), NOT_LOADED),
    "starred-loaders": (ACCELERATE.replace("= manager.prepare(net, solver)", STARRED), NOT_LOADED),
    "option-explained-by-its-help": (EXPLAINED, "`--ckpt` asks for a resume"),
    "paths-do-not-tell": (
        script(OPTIONS, restore=BASE + APART.replace('"run/net.pt"', "args.net"), save=SAVED_APART),
        ONLY_BASE,
    ),
    "number-by-a-pattern": (BY_PATTERN, NOT_LOADED),
    "path-is-picked": (PICKED, "this test finds"),
    "sharded-network": (SHARDED, ONLY_BASE),
    "options-from-one-file": (FROM_CONFIG, NOT_LOADED),
    "hook-takes-the-networks": (HOOKED, ONLY_BASE),
    "two-parsers": (TWO_PARSERS, "asks for a resume"),
    "method-prepares-the-data": (OWN_TRAINER, "asks for a resume"),
    "weights-for-another-call": (LIGHTNING, "asks for a resume"),
    "optimizer-from-the-engine": (ENGINE, "asks for a resume"),
    "bare-base-weights": (script(OPTIONS, restore=BASE + OWN), ONLY_BASE),
    "base-under-the-same-key": (script(OPTIONS, restore=KEYED + BY_OPTION), ONLY_BASE),
    "base-of-an-unseen-class": (UNSEEN, ONLY_BASE),
    "weights-in-a-file-of-their-own": (script(OPTIONS, restore=BASE + APART, save=SAVED_APART), ONLY_BASE),
}
BY_HOOK = "one.load_state_dict(stored.state_dict())  # load"
BY_KEY = 'model.load_state_dict(saved["model"])  # load'
SILENT = {
    "hook-hands-them-on": HOOKED.replace(BY_HOOK, "kit.fill(one, folder)"),
    "hook-tells-their-holder": HOOKED.replace(BY_HOOK, "pipeline.fill(folder)").replace(
        "first = 0", "first, pipeline = 0, kit.Pipeline(net)"
    ),
    "hook-leaves-the-list": HOOKED.replace(BY_HOOK, "")
    .replace("while nets:", "for one in nets:")
    .replace("one = nets.pop()", ""),
    "hook-drops-a-few": HOOKED.replace(BY_HOOK, "").replace("while nets:", "for _ in range(args.frozen):"),
    "base-is-the-checkpoint": script(
        OPTIONS, restore=KEYED.replace("args.base", "args.resume or args.base") + BY_OPTION.replace(BY_KEY, "")
    ),
    "checkpoint-is-named-twice": script(
        OPTIONS, restore=KEYED + BY_OPTION.replace(BY_KEY, "").replace("args.resume", "args.solver")
    ),
    "base-may-be-the-other-file": without("load", {"": CASES["weights-in-a-file-of-their-own"][0]})[""].replace(
        '    weights = torch.load("run/net.pt")\n', ""
    ),
    "into-a-part": UNSEEN.replace(BY_KEY, 'model.body.load_state_dict(saved["model"])'),
    "into-unseen-code": UNSEEN.replace(BY_KEY, 'kit.fill(saved["model"])'),
    "key-by-key": UNSEEN.replace(
        BY_KEY, 'for name, each in model.named_parameters():\n        each.data = saved["model"][name]'
    ),
}


def check(folder, text, **more):
    return lint(write(folder, {"train.py": text, **more}))


@pytest.mark.parametrize(("text", "words"), CASES.values(), ids=CASES)
def test_a_missing_load_is_one_finding(text, words, tmp_path):
    assert concise(check(tmp_path, text)) == ""
    report = check(tmp_path, without("load", {"": text})[""])
    assert codes(report) == ["RSM305"], concise(report)
    assert words in concise(report)


@pytest.mark.parametrize("text", SILENT.values(), ids=SILENT)
def test_weights_that_may_come_back_otherwise(text, tmp_path):
    report = check(tmp_path, text)
    assert [run.resumes for run in report.runs] == [True]
    assert concise(report) == ""


@pytest.mark.parametrize(("pin", "found"), [("lightning==2.1.2", ["RSM305"]), ("lightning==1.9.5", []), ("", [])])
def test_only_an_old_trainer_finds_a_checkpoint_among_its_options(pin, found, tmp_path):
    text = without("load", {"": LIGHTNING})[""].replace("Trainer()", "Trainer(**args.trainer)")
    assert codes(check(tmp_path, text, **{"requirements.txt": pin})) == found


@pytest.mark.parametrize(("name", "found"), [("mean.bin", []), ("log.bin", ["RSM304"])])
def test_a_file_that_an_unseen_writer_is_told_to_write(name, found, tmp_path):
    head = f"{OPTIONS}\nimport torch_ema\npinned = dict()"
    restore = "mean = torch_ema.ExponentialMovingAverage(model.parameters(), 0.9)\n" + RESTORE
    restore += '    mean.load_state_dict(torch.load("run/mean.bin"))'
    save = f'mean.update()\n{SAVE}kit.write_later("run/{name}", pinned)'
    assert codes(check(tmp_path, script(head, restore=restore, save=save))) == found


@pytest.mark.parametrize(("stateful", "found"), [(True, True), (False, False)])
def test_a_stream_is_restored_only_through_a_stateful_loader(stateful, found, tmp_path):
    text = ACCELERATE.replace("Accelerator()", "Accelerator(dataloader_config=how)").replace(
        "manager =", f"how = accelerate.DataLoaderConfiguration(use_stateful_dataloader={stateful})\nmanager ="
    )
    rows = (
        'import datasets\nrows = manager.prepare(DataLoader(datasets.load_dataset("a", split="train", streaming=True)))'
    )
    text = text.replace("# hooks", rows).replace("DataLoader(torch.ones(8, 4))", "rows")
    assert ("RSM601" in codes(check(tmp_path, text, **{"requirements.txt": "datasets==5.0.0"}))) is found


def test_an_abstract_method_s_body_is_reached_through_super(understand):
    head = """
    import abc
    class Base(abc.ABC):
        @abc.abstractmethod
        def update(self, batch):
            model(batch).sum().backward()
            optimizer.step()
            scheduler.step()
    class Plain(Base):
        def update(self, batch):
            super().update(batch)
    """
    understand(script(head, step="Plain().update(batch)"))


def test_a_draw_is_no_batch_where_neither_data_nor_saves_are_in_sight(tmp_path):
    text = script("torch.manual_seed(0)").replace("for batch in loader:", "for _ in range(4):")
    text = text.replace("model(batch)", "model(torch.ones(9, 4)[torch.randint(9, (2,))])")
    assert codes(check(tmp_path, text)) == ["RSM205"]
    assert codes(check(tmp_path, text.replace('torch.save(state, "last.pt")', ""))) == []


def test_batches_that_are_skipped_by_a_number_in_the_name(tmp_path):
    text = ACCELERATE.replace("range(first, 9)", "range(1)").replace("args.resume", "args.state")
    text = text.replace(
        "DataLoader(torch.ones(8, 4))", "manager.skip_first_batches(DataLoader(torch.ones(8, 4)), first)"
    )
    assert NOT_LOADED not in concise(check(tmp_path, text))
    assert NOT_LOADED in concise(check(tmp_path, without("load", {"": text})[""]))


def test_an_unused_checkpoint_option_that_promises_nothing(tmp_path):
    text = without("load", {"": EXPLAINED})[""].replace("where to resume from", "what to evaluate")
    assert concise(check(tmp_path, text)) == ""


def test_a_loop_over_networks_replaces_none_of_them(tmp_path):
    build = "teacher = torch.nn.Linear(4, 1)\nteacher.load_state_dict(torch.load(args.base))\n" + BUILD
    build += "for each in (teacher, model):\n    print(each)"
    text = script(OPTIONS, build=build, restore=RESTORE.replace('model.load_state_dict(saved["model"])', ""))
    assert codes(check(tmp_path, text)) == ["RSM305"]
