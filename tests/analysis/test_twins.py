"""Something else that is restored does not excuse a missing load. Each script is clean until `# load` goes."""

import pytest

from tests.analysis.scripts import BUILD, RESTORE, SAVE, STEP, script, without
from tests.rules.linting import codes, concise, lint, write

OPTIONS = """
import argparse
import copy
parser = argparse.ArgumentParser()
parser.add_argument("--source")
args = parser.parse_args()
"""
AVERAGE = {
    "build": BUILD + "average = copy.deepcopy(model)",
    "step": STEP + "for mine, new in zip(average.parameters(), model.parameters()):\n    mine.lerp_(new, 0.1)",
    "save": SAVE.replace("}", '"average": average.state_dict()}'),
}
OLD_FORMAT = """
start = 0
if os.path.exists("last.pt"):
    saved = torch.load("last.pt")
    if len(saved) > 20:
        model.load_state_dict(saved)
        average.load_state_dict(saved)
    else:
        model.load_state_dict(saved["model"])
        optimizer.load_state_dict(saved["optimizer"])
        scheduler.load_state_dict(saved["scheduler"])
        average.load_state_dict(saved["average"])  # load
        start = saved["epoch"]
"""
BETTER_OF_TWO = f"""{RESTORE}\
    average.load_state_dict(saved["average"])  # load
elif args.source:
    model.load_state_dict(torch.load(args.source)["average"])
"""
SECOND_WAY = f"""{RESTORE}\
elif args.resume:
    given = torch.load(args.resume)
    model.load_state_dict(given["model"])
    optimizer.load_state_dict(given["optimizer"])
    scheduler.load_state_dict(given["scheduler"])
    start = given["epoch"]  # load
"""
CLASSES = """
import sys
import torch
class Trainer:
    def __init__(self):
        self.net = torch.nn.Linear(4, 1)
        self.optimizer = torch.optim.Adam(self.net.parameters())
    def update(self, batch):
        self.optimizer.zero_grad()
        self.net(batch).sum().backward()
        self.optimizer.step()
    def save(self):
        torch.save(self.net.state_dict(), "net.pt")
        torch.save(self.optimizer.state_dict(), "optimizer.pt")
class Plain(Trainer):
    def load(self):
        self.net.load_state_dict(torch.load("net.pt"))
        self.optimizer.load_state_dict(torch.load("optimizer.pt"))  # load
class Adversarial(Trainer):
    def load(self):
        self.net.load_state_dict(torch.load("net.pt"))
        self.optimizer.load_state_dict(torch.load("optimizer.pt"))
trainer = Plain() if sys.argv[1] == "plain" else Adversarial()
if sys.argv[2] == "again":
    trainer.load()
while True:
    trainer.update(torch.ones(4))
    trainer.save()
"""
BANK = """
class Bank(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("rows", torch.zeros(8, 1))
    def forward(self, x):
        score = x @ self.rows.T
        self.push(x)
        return score
    def push(self, x):
        self.rows[:4] = x.detach()
"""
WITH_BANK = {
    "build": BUILD + "bank = Bank()",
    "restore": RESTORE + '    bank.load_state_dict(saved["bank"])  # load',
    "step": STEP.replace("model(batch)", "bank(model(batch))"),
    "save": SAVE.replace("}", '"bank": bank.state_dict()}'),
}
TAUGHT = {
    "build": BUILD.replace("model.parameters()", "[*model.parameters(), *head.parameters()]").replace(
        "optimizer =", "head, teacher = torch.nn.Linear(1, 1), torch.nn.Linear(4, 1)\noptimizer =", 1
    )
    + "teacher.load_state_dict(torch.load(args.source))",
    "restore": RESTORE + '    head.load_state_dict(saved["head"])  # load',
    "step": STEP.replace("model(batch)", "(head(model(batch)) - teacher(batch))"),
    "save": SAVE.replace("}", '"head": head.state_dict()}'),
}
ENTERED = """
import os
import accelerate
import torch
class Runner:
    def __init__(self):
        self.accelerator = accelerate.Accelerator()
        self.net = torch.nn.Linear(4, 1)
        self.optimizer = torch.optim.Adam(self.net.parameters())
    def __enter__(self):
        self.net, self.optimizer = self.accelerator.prepare(self.net, self.optimizer)
        if os.path.exists("state"):
            print("going on")
            self.accelerator.load_state("state")  # load
        return self
    def run(self):
        while True:
            self.optimizer.zero_grad()
            self.accelerator.backward(self.net(torch.ones(4)).sum())
            self.optimizer.step()
            self.accelerator.save_state("state")
"""
LOADER = """
def load(path):
    saved = torch.load(path)
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    scheduler.load_state_dict(saved["scheduler"])
    return saved["epoch"]
"""
FOUND = 'start = 0\nif os.path.exists("last.pt"):\n    print("found")\n'
WEIGHTS_AND_EPOCH = {
    "build": BUILD.replace("AdamW", "SGD").replace("scheduler =", "# "),
    "restore": """
        start = 0
        if args.resume:
            saved = torch.load(args.resume)
            model.load_state_dict(saved["model"])
            start = saved["epoch"]  # load
        """,
    "step": STEP.replace("scheduler.step()", ""),
    "save": 'torch.save({"model": model.state_dict(), "epoch": epoch + 1}, "last.pt")',
}
NUMBERED_PARTS = """
class Job:
    def __init__(self, count):
        self.net = torch.nn.Linear(4, 1)
        self.optimizer = torch.optim.Adam(self.net.parameters())
        self.scheduler = torch.optim.lr_scheduler.StepLR(self.optimizer, 3)
        self.count = count
        for index in range(count):
            setattr(self, f"critic_{index}", torch.nn.Linear(1, 1))
    def load(self, path):
        saved = torch.load(path)
        self.net.load_state_dict(saved["net"])
        self.optimizer.load_state_dict(saved["optimizer"])
        self.scheduler.load_state_dict(saved["scheduler"])  # load
        for index in range(self.count):
            getattr(self, f"critic_{index}").load_state_dict(saved[f"critic_{index}"])
    def train(self):
        while True:
            self.optimizer.zero_grad()
            self.net(torch.ones(4)).sum().backward()
            self.optimizer.step()
            self.scheduler.step()
            saved = {name: getattr(self, name).state_dict() for name in ("net", "optimizer", "scheduler")}
            for index in range(self.count):
                saved[f"critic_{index}"] = getattr(self, f"critic_{index}").state_dict()
            torch.save(saved, "last.pt")
"""
BEST_COPY = {
    "build": BUILD.replace("torch.optim.AdamW", "kit.optimizer") + "best = 0",
    "restore": RESTORE.replace('["optimizer"])', '["optimizer"])  # load') + '    best = saved["best"]',
    "save": SAVE.replace("}", '"best": best}')
    + "if (score := kit.score()) > best:\n    best = score\n"
    + '    torch.save({"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch}, "best.pt")',
}
RECORDS = {
    "build": BUILD + "bests = {name: 0 for name in kit.names()}",
    "restore": RESTORE + '    bests = saved["bests"]  # load',
    "save": "for name, score in kit.scores().items():\n    if score > bests[name]:\n        bests[name] = score\n"
    + '        torch.save(model.state_dict(), f"best-{name}.pt")\n'
    + SAVE.replace("}", '"bests": bests}'),
}
SAVED_UNSEEN = {
    "restore": """
        start = 0
        if args.source:
            saved = torch.load(args.source)
            scheduler.load_state_dict(saved["scheduler"])
            start = saved["epoch"]
            if "optimizer" in saved:
                print("with its moments")
                optimizer.load_state_dict(saved["optimizer"])  # load
        """,
    "save": "kit.save(model, optimizer, scheduler, epoch)",
}
CASES = {
    "saver-out-of-sight": (
        script(OPTIONS + "import kit", **SAVED_UNSEEN),
        "RSM305",
        "asked for the entry of `optimizer`",
    ),
    "dict-of-records": (script("import kit", **RECORDS), "RSM404", "`bests` is saved but never read back"),
    "beside-a-copy-of-the-best": (script("import kit", **BEST_COPY), "RSM305", "`optimizer` is saved but never"),
    "numbered-parts": ("import torch" + NUMBERED_PARTS, "RSM305", "`self.scheduler` is saved but never"),
    "old-format": (script(OPTIONS, restore=OLD_FORMAT, **AVERAGE), "RSM305", "`average` is not loaded on this way"),
    "copied-before": (script(OPTIONS, restore=BETTER_OF_TWO, **AVERAGE), "RSM305", "`average` is saved but never"),
    "count-on-a-second-way": (script(OPTIONS, restore=SECOND_WAY), "RSM401", "on some resumes only"),
    "another-class": (CLASSES, "RSM305", "`self.optimizer` is saved but never"),
    "memory-bank": (script(BANK, **WITH_BANK), "RSM305", "`bank` is saved but never"),
    "bank-method": (
        script(BANK.replace("[:4] = x.detach()", ".index_copy_(0, torch.arange(4), x)"), **WITH_BANK),
        "RSM305",
        "`bank` is saved but never",
    ),
    "beside-a-teacher": (script(OPTIONS, **TAUGHT), "RSM305", "`head` is saved but never"),
    "context-manager": (ENTERED, "RSM305", "this test finds is never loaded"),
    "own-file": (script(LOADER, restore=FOUND + '    start = load("last.pt")  # load'), "RSM305", "this test finds"),
    "weights-and-epoch": (script(OPTIONS, **WEIGHTS_AND_EPOCH), "RSM401", "`epoch` starts over"),
}


def lacking(text):
    return without("load", {"": text})[""]


ASKED_TWICE = """
import kit
def has_checkpoint():
    return kit.files.is_there("last.pt")
def load_or_start():
    if not has_checkpoint():
        return torch.load(args.source)
    saved = torch.load("last.pt")
    optimizer.load_state_dict(saved["optimizer"])
    scheduler.load_state_dict(saved["scheduler"])
    return saved
"""
SILENT = {
    "one-question-asked-twice": script(
        OPTIONS + ASKED_TWICE,
        restore='saved = load_or_start()\nmodel.load_state_dict(saved["model"])\n'
        'start = 0\nif has_checkpoint():\n    start = saved["epoch"]',
    ),
    "entry-handed-on": script(OPTIONS + "import kit", **SAVED_UNSEEN).replace("optimizer.load_state_dict", "kit.later"),
    "checkpoint-handed-on": lacking(script(OPTIONS + "import kit", **SAVED_UNSEEN)).replace(
        'print("with its moments")', "kit.later(saved)"
    ),
    "records-updated": script("import kit", **RECORDS).replace(
        'bests = saved["bests"]', 'bests.update(saved["bests"])'
    ),
    "records-by-key": script("import kit", **RECORDS).replace(
        'bests = saved["bests"]', 'for each in bests: bests[each] = saved.get("bests", bests)[each]'
    ),
    "records-of-no-save": lacking(script("import kit", **RECORDS)).replace(
        "torch.save(model.state_dict(), f", "print(f"
    ),
    "copied-after": script(
        OPTIONS,
        **AVERAGE | {"build": BUILD},
        restore=RESTORE.replace('saved["model"]', 'saved["average"]') + "average = copy.deepcopy(model)",
    ),
    "warm-start": lacking(script(OPTIONS, restore=SECOND_WAY.replace("args.resume", "args.source"))),
    "weights-and-average-only": script(
        OPTIONS,
        **AVERAGE,
        restore=BETTER_OF_TWO.replace(
            '    model.load_state_dict(torch.load(args.source)["average"])',
            '    both = torch.load("last.pt")\n    model.load_state_dict(both["model"])\n'
            '    average.load_state_dict(both["average"])',
        ).replace('if os.path.exists("last.pt")', "if args.again"),
    ),
    "constant-buffer": lacking(script(BANK.replace("self.rows[:4] = x.detach()", "x.clone().mul_(2)"), **WITH_BANK)),
    "buffer-not-in-state": lacking(script(BANK.replace("(8, 1))", "(8, 1), persistent=False)"), **WITH_BANK)),
    "file-removed": script(restore=FOUND + '    os.remove("last.pt")'),
    "file-removed-by-shell": script(restore=FOUND + '    os.system("rm last.pt")'),
    "already-done": script(restore=FOUND + "    raise SystemExit"),
    "tested-in-the-loop": script(restore="start = 0", save='if os.path.exists("last.pt"):\n    print(1)\n' + SAVE),
    "folder-made": lacking(ENTERED).replace("if os", "if not os").replace('print("going on")', 'os.makedirs("state")'),
    "fine-tuning": lacking(script(OPTIONS, **WEIGHTS_AND_EPOCH)).replace("args.resume", "args.source"),
    "no-start-to-set": lacking(script(OPTIONS, **WEIGHTS_AND_EPOCH)).replace("range(start, 10)", "range(10)"),
}


def check(folder, text):
    return lint(write(folder, {"train.py": text}))


@pytest.mark.parametrize(("text", "code", "words"), CASES.values(), ids=CASES)
def test_a_missing_load_is_one_finding(text, code, words, tmp_path):
    assert concise(check(tmp_path, text)) == ""
    report = check(tmp_path, lacking(text))
    assert codes(report) == [code], concise(report)
    assert words in concise(report)


@pytest.mark.parametrize("text", SILENT.values(), ids=SILENT)
def test_what_only_looks_like_it_is_silent(text, tmp_path):
    report = check(tmp_path, text)
    assert report.runs
    assert concise(report) == ""
