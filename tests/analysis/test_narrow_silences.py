"""Where something is out of sight, only what it can bear on is unknown. Each is clean until `# load` goes."""

import pytest

from tests.analysis.scripts import RESTORE, SAVE, STEP, block, script, without
from tests.rules.linting import codes, concise

LOADS = RESTORE.replace("# scheduler", "# load")
TRAINER = """
import copy
import torch
class Trainer(torch.nn.Module):
    def __init__(self, net, batches):
        super().__init__()
        self.net, self.batches = net, batches
        self.solver = torch.optim.Adam(net.parameters())
        self.rate = torch.optim.lr_scheduler.CosineAnnealingLR(self.solver, 9)
        self.register_buffer("steps", torch.zeros(1))
    def save(self, path):
        torch.save(
            dict(
                net=self.net.state_dict(),
                optimizer=self.solver.state_dict(),
                scheduler=self.rate.state_dict(),
                steps=self.steps.item(),
            ),
            path,
        )
    def load(self, path):
        saved = torch.load(path)
        self.net.load_state_dict(saved["net"])
        self.solver.load_state_dict(saved["optimizer"])
        self.rate.load_state_dict(saved["scheduler"])
        self.steps.copy_(saved["steps"])
    def advance(self, batch):
        self.net(batch).backward()
        self.solver.step()
        self.rate.step()
        self.steps += 1
"""
LOOP = """
    def train(self):
        width = int(self.net.shape[1:][0])
        for _ in iter(int, 1):
            self.advance(torch.ones(width))
            self.save("last.pt")
"""
AVERAGE = """
import copy
average = {name: copy.deepcopy(weight.data) for name, weight in model.state_dict().items()}
start = 0
if os.path.exists("last.pt"):
    saved = torch.load("last.pt")
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    scheduler.load_state_dict(saved["scheduler"])
    start = saved["epoch"]
    for name in average:
        print(name)
        average[name].copy_(saved["slow"][name])  # load
"""
WRAPPED = """
import copy
class Average:
    def __init__(self, net):
        self.net = copy.deepcopy(net)
    def follow(self, net):
        for mine, new in zip(self.net.parameters(), net.parameters()):
            mine.lerp_(new, 0.1)
def weights(part):
    return weights(part.net) if isinstance(part, Average) else part.state_dict()
"""
MANUAL = """
import lightning
import torch
class Task(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.maker, self.critic = torch.nn.Linear(4, 4), torch.nn.Linear(4, 1)
    def configure_optimizers(self):
        return torch.optim.Adam(self.maker.parameters()), torch.optim.Adam(self.critic.parameters())
    def training_step(self, batch, index):
        first, second = self.optimizers()
        first.zero_grad()
        second.zero_grad()
        self.critic(self.maker(batch)).backward()
        first.step()
        second.step()
lightning.Trainer().fit(Task(), ckpt_path="last")
"""


def marked(text, line):
    assert line in text
    return text.replace(line, f"{line}  # load")


def with_call(call):
    return script("import sys\nimport hooks\npath = sys.argv[1]", restore=f"{call}\n{LOADS}").replace(
        '"last.pt"', "path"
    )


SCHEDULER, COUNT = 'self.rate.load_state_dict(saved["scheduler"])', 'self.steps.copy_(saved["steps"])'
CASES = {
    "handed on without the file": (with_call("hooks.watch(scheduler)"), "RSM305"),
    "count in a buffer": (marked(TRAINER, COUNT), "RSM401"),
    "count among keywords, beside a loop": (marked(TRAINER + LOOP, COUNT), "RSM401"),
    "checkpoint handed back": (marked(TRAINER, SCHEDULER).replace(COUNT, f"{COUNT}\n        return saved"), "RSM305"),
    "checkpoint from the network's own load": (
        marked(TRAINER + LOOP, SCHEDULER).replace("torch.load(path)", "self.net.load(path)"),
        "RSM305",
    ),
    "average of copied tensors": (
        script(
            restore=AVERAGE,
            step=STEP + "for name, weight in model.state_dict().items():\n    average[name].lerp_(weight, 0.1)",
            save=SAVE.replace('"epoch":', '"slow": average, "epoch":'),
        ),
        "RSM305",
    ),
    "average behind a helper that calls itself": (
        script(
            WRAPPED,
            restore="average = Average(model)\n" + RESTORE + '    average.net.load_state_dict(saved["slow"])  # load',
            step=STEP + "average.follow(model)",
            save=SAVE.replace('"epoch":', '"slow": weights(average), "epoch":'),
        ),
        "RSM305",
    ),
    "average that only a warm start hands on": (
        script(
            WRAPPED + "import zoo",
            restore="average = Average(model)\n"
            + RESTORE
            + '    average.net.load_state_dict(saved["slow"])  # load\n'
            + 'else:\n    zoo.adapt(model, torch.load("base.pt")["slow"])',
            step=STEP + "average.follow(model)",
            save=SAVE.replace('"epoch":', '"slow": average.net.state_dict(), "epoch":'),
        ),
        "RSM305",
    ),
    "average that is also released as the weights": (
        script(
            WRAPPED + "import zoo",
            restore="average = Average(model)\n"
            + RESTORE
            + '    zoo.check(saved["model"])\n    average.net.load_state_dict(saved["slow"])  # load',
            step=STEP + "average.follow(model)",
            save=SAVE.replace('"epoch":', '"slow": average.net.state_dict(), "epoch":')
            + 'torch.save({"model": average.net.state_dict()}, f"release-{epoch}.pt")',
        ),
        "RSM305",
    ),
    "start from a file of settings": (
        script(
            'import yaml\nsettings = yaml.safe_load(open("run.yaml"))',
            restore=marked(RESTORE, 'start = saved["epoch"]').replace("start = 0", 'start = settings["first"]'),
        ),
        "RSM401",
    ),
}


@pytest.mark.parametrize(("text", "code"), CASES.values(), ids=CASES)
def test_a_restore_that_is_taken_out(understand, text, code):
    assert concise(understand.report(text)) == ""
    assert codes(understand.report(without("load", {"train.py": text}))) == [code]


@pytest.mark.parametrize("call", ["hooks.watch(scheduler, path)", 'hooks.watch(scheduler, path + ".rate")'])
def test_code_that_is_told_the_file_may_restore_from_it(understand, call):
    assert codes(understand.report(without("load", {"train.py": with_call(call)}))) == []


def test_a_count_is_left_to_whoever_gets_the_checkpoint_back(understand):
    assert codes(understand.report(TRAINER.replace(COUNT, "return saved"))) == []


def test_a_buffer_comes_back_with_its_module(understand):
    text = TRAINER.replace("self.net.state_dict", "self.state_dict").replace("self.net.load_", "self.load_")
    assert codes(understand.report(text.replace(COUNT, "pass"))) == []


def test_a_start_from_a_file_that_the_loop_keeps_up(understand):
    record = 'json.dump({"first": epoch + 1}, open("run.json", "w"))'
    restore = RESTORE.replace('start = saved["epoch"]', 'start = json.load(open("run.json"))["first"]')
    assert codes(understand.report(script("import json", restore=restore, save=block(SAVE) + record))) == []


def test_optimizers_that_a_module_asks_its_trainer_for(understand):
    assert concise(understand.report(MANUAL)) == ""


SIDE_BY_SIDE = """
def newest(word):
    return max(os.path.join("run", name) for name in os.listdir("run") if word in name)
start = 0
if os.path.isdir("run"):
    weights = torch.load(newest("net"))
    model.load_state_dict(weights["model"])
    start = weights["epoch"]
    rest = torch.load("run/rest.pt")
    optimizer.load_state_dict(rest["optimizer"])
    scheduler.load_state_dict(rest["scheduler"])
"""


def test_a_listing_that_is_filtered_does_not_give_the_file_beside_it(understand):
    save = """
        torch.save({"model": model.state_dict(), "epoch": epoch + 1}, f"run/net_{epoch:04d}.pt")
        torch.save({"optimizer": optimizer.state_dict(), "scheduler": scheduler.state_dict()}, "run/rest.pt")
    """
    assert concise(understand.report(script(restore=SIDE_BY_SIDE, save=save))) == ""


def test_a_file_of_bare_state_is_not_the_record_beside_it(understand):
    parts = ("model", "optimizer", "scheduler")
    restore = "".join(f'{each}.load_state_dict(torch.load(place("{each}")))\n' for each in parts)
    restore += 'start = torch.load(place("record"))["epoch"]'
    save = "".join(f'torch.save({each}.state_dict(), place("{each}"))\n' for each in parts)
    save += 'torch.save({"epoch": epoch + 1, "score": numpy.mean([epoch])}, place("record"))'
    text = script("import numpy\nfrom folders import place", restore=restore, save=save)
    [finding] = understand.report(text).findings
    assert (finding.code, "record" in text.splitlines()[finding.location.start.row - 1]) == ("RSM501", True)


@pytest.mark.parametrize(("weight", "found"), [("index", []), ("9", ["RSM312"])])
def test_a_mean_that_each_pass_begins_anew(understand, weight, found):
    scoring = f"""
        for index, batch in enumerate(loader):
            mean = (mean * {weight} + model(batch).item()) / ({weight} + 1)
        if mean < 0.1:
            break
    """
    assert codes(understand.report(script("mean = 0.0", save=block(scoring) + SAVE))) == found


def test_tensors_that_come_back_one_by_one_from_a_file_of_their_own(understand):
    restore = AVERAGE.replace('.copy_(saved["slow"][name])', " = copy.deepcopy(torch.load(folders.slow())[name])")
    step = STEP + "for name, weight in model.state_dict().items():\n    average[name].lerp_(weight, 0.1)"
    text = script("import folders", restore=restore, step=step, save=SAVE + 'torch.save(average, "slow.pt")')
    assert codes(understand.report(text)) == []
    assert codes(understand.report(without("load", {"train.py": text}))) == ["RSM305"]
