"""The script reads its own checkpoint in sight, so unseen code does not answer for an entry that it leaves there."""

import pytest

from tests.analysis.scripts import BUILD, RESTORE, SAVE, script, without
from tests.rules.linting import codes, concise

NO_WEIGHTS = RESTORE.replace('    model.load_state_dict(saved["model"])\n', "")


def made_by(call):
    return BUILD.replace("torch.nn.Linear(4, 1)", call)


def test_weights_of_an_unseen_class_are_left_in_the_file(understand):
    parts = {"head": "import zoo", "build": made_by('zoo.make("line")')}
    assert concise(understand.report(script(**parts))) == ""
    assert codes(understand.report(script(**parts, restore=NO_WEIGHTS))) == ["RSM305"]


@pytest.mark.parametrize("call", ['zoo.make("line", weights="last.pt")', 'zoo.make("line"); model.fill("last.pt")'])
def test_code_that_is_told_the_file_may_load_them(understand, call):
    assert codes(understand.report(script("import zoo", build=made_by(call), restore=NO_WEIGHTS))) == []


TRAINER = """
import os
import torch
import board
class Trainer:
    def __init__(self):
        self.net = torch.nn.Linear(4, 1)
        self.adam = torch.optim.Adam(self.net.parameters())
        self.step = 0
    def fit(self):
        board.watch(self)
        if os.path.exists("last.pt"):
            saved = torch.load("last.pt")
            self.net.load_state_dict(saved["net"])
            self.adam.load_state_dict(saved["adam"])
            self.step = saved["step"]  # step
        while self.step < 100:
            self.net(torch.ones(4)).sum().backward()
            self.adam.step()
            self.step += 1
            torch.save({"net": self.net.state_dict(), "adam": self.adam.state_dict(), "step": self.step}, "last.pt")
Trainer().fit()
"""


def test_a_count_is_left_in_the_file_though_its_owner_is_handed_away(understand):
    files = {"train.py": TRAINER}
    assert concise(understand.report(files)) == ""
    assert codes(understand.report(without("step", files))) == ["RSM401"]
    told = {"train.py": TRAINER.replace("watch(self)", 'watch(self, "last.pt")')}
    assert codes(understand.report(without("step", told))) == []


def test_a_number_is_filled_into_a_joined_path(understand):
    restore = """
        start = 0
        done = [int(name[4:]) for name in os.listdir("out") if name.startswith("net_")]
        if done:
            model.load_state_dict(torch.load(os.path.join(FOLDER, "net_{:03d}").format(max(done))))
            optimizer.load_state_dict(torch.load(os.path.join(FOLDER, "opt_{:03d}").format(max(done))))  # optimizer
            start = max(done) + 1
    """.replace('"out"', "FOLDER")
    save = """
        torch.save(model.state_dict(), os.path.join(FOLDER, "net_{:03d}").format(epoch))
        torch.save(optimizer.state_dict(), os.path.join(FOLDER, "opt_{:03d}").format(epoch))
    """
    step = "model(batch).sum().backward()\noptimizer.step()"
    files = {"train.py": script('FOLDER = os.environ["OUT"]', restore=restore, save=save, step=step)}
    assert concise(understand.report(files)) == ""
    assert codes(understand.report(without("optimizer", files))) == ["RSM305"]


def test_a_filtered_listing_does_not_read_every_file_of_its_folder(understand):
    restore = RESTORE.replace(
        'torch.load("last.pt")',
        'torch.load(max(os.path.join("out", name) for name in os.listdir("out") if WORD in name))',
    )
    save = SAVE.replace('"last.pt"', 'f"out/run_{epoch:03d}.pt"')
    save += 'torch.save({"model": model.state_dict(), "optimizer": optimizer.state_dict()}, "out/spare.pt")'
    assert "RSM306" not in codes(understand.report(script('WORD = os.environ["WORD"]', restore=restore, save=save)))


def test_a_sampler_that_counts_its_own_epochs_needs_no_call(understand):
    head = """
        class Rotating(torch.utils.data.DistributedSampler):
            def __iter__(self):
                yield from torch.randperm(64, generator=torch.Generator().manual_seed(self.epoch)).tolist()
                self.epoch += 1  # counted
        data = torch.ones(64, 4)
    """
    build = BUILD.replace("torch.ones(64, 4), batch_size=4", "data, sampler=Rotating(data)")
    files = {"train.py": script(head, build=build)}
    assert "RSM204" not in codes(understand.report(files))
    assert "RSM204" in codes(understand.report(without("counted", files)))


def test_a_count_stays_one_when_all_attributes_are_asked_for_their_state(understand):
    text = """
import os
import torch
class Solver:
    def __init__(self, options):
        self.net = torch.nn.Linear(4, 1)
        self.adam = torch.optim.Adam(self.net.parameters())
        self.loader = torch.utils.data.DataLoader(torch.ones(8, 4))
        self.done = options.done
    def fit(self):
        if os.path.exists("last.pt"):
            saved = torch.load("last.pt")
            self.done = saved["done"]
            for name, part in self.__dict__.items():
                if hasattr(part, "load_state_dict") and name in saved:
                    part.load_state_dict(saved[name])
        for epoch in range(self.done, 10):
            for batch in self.loader:
                self.net(batch).sum().backward()
                self.adam.step()
            self.done += 1
            state = {"done": self.done}
            for name, part in self.__dict__.items():
                if hasattr(part, "state_dict"):
                    state[name] = part.state_dict()
            torch.save(state, "last.pt")
"""
    report = understand.report(text)
    assert concise(report) == ""
    assert [row.saved for run in report.runs for row in run.state if row.role == "loader"] != ["yes"]


WRAPPED = """\
    if isinstance(model, (torch.nn.DataParallel, torch.nn.parallel.DistributedDataParallel)):
        model.module.load_state_dict(saved["model"])
    else:
        OTHERWISE
"""


@pytest.mark.parametrize(
    ("otherwise", "found"),
    [
        ("pass", ["RSM305"]),
        ('model.load_state_dict(saved["model"])', []),
        ('zoo.fill(model, saved["model"])', []),
        ('zoo.inner(model).load_state_dict(saved["model"])', []),
        ("raise TypeError", []),
    ],
)
def test_weights_are_needed_whatever_wraps_the_network(understand, otherwise, found):
    restore = RESTORE.replace('    model.load_state_dict(saved["model"])\n', WRAPPED.replace("OTHERWISE", otherwise))
    assert codes(understand.report(script("import zoo", restore=restore))) == found


def test_the_option_that_names_the_checkpoint_tells_the_progress(understand):
    restore = """
        start = 0
        if wanted["go_on"]:
            saved = torch.load("{folder}/at-{epoch}.pt".format(**wanted))
            model.load_state_dict(saved["model"])
            optimizer.load_state_dict(saved["optimizer"])
            scheduler.last_epoch = wanted["epoch"]  # moved
            start = wanted["epoch"]  # epoch
    """
    save = SAVE.replace('"last.pt"', """f"{wanted['folder']}/at-{epoch + 1}.pt\"""")
    files = {"train.py": script("import zoo\nwanted = zoo.OPTIONS", restore=restore, save=save)}
    assert concise(understand.report(files)) == ""
    assert codes(understand.report(without("moved", files))) == ["RSM305"]
    assert codes(understand.report(without("epoch", files))) == ["RSM401"]


@pytest.mark.parametrize(("donor", "found"), [("zoo.line(trained=True)", ["RSM305"]), ("zoo.line(zoo.path())", [])])
def test_the_weights_of_a_stock_network_are_no_resume(understand, donor, found):
    build = f"{BUILD}model.load_state_dict({donor}.state_dict())"
    assert codes(understand.report(script("import zoo", build=build, restore=NO_WEIGHTS))) == found


COUNTED = """
import copy
import os
import torch
import yaml
import zoo
settings = yaml.safe_load(open("settings.yaml"))
net = torch.nn.Linear(4, 1)
adam = torch.optim.Adam(net.parameters())
step, pause = 0, 3
if os.path.exists("last.pt"):
    saved = torch.load("last.pt")
    net.load_state_dict(saved["net"])
    adam.load_state_dict(saved["adam"])
    pause = saved["pause"]
    step = saved["step"]  # step
while step < 100:
    net(torch.ones(4)).sum().backward()
    adam.step()
    step += 1
    if step > pause:
        print(step)
    torch.save({"net": net.state_dict(), "adam": adam.state_dict(), "step": step, "pause": pause}, "last.pt")
"""
AVERAGED = (
    COUNTED.replace("torch.nn.Linear(4, 1)", 'zoo.make(settings["net"]).inner')
    .replace("step, pause =", "mean = AveragedModel(net)\nmean.load_state_dict(net.state_dict())\nstep, pause =")
    .replace("import copy", "from torch.optim.swa_utils import AveragedModel")
    .replace("step > pause", 'step > settings["pause"]')
)


@pytest.mark.parametrize("text", [COUNTED, AVERAGED], ids=["restored limit", "setting behind an average"])
def test_a_comparison_with_what_is_no_count_does_not_make_up_for_one(understand, text):
    assert "RSM401" not in codes(understand.report(text))
    assert "RSM401" in codes(understand.report(without("step", {"train.py": text})))


def test_weights_that_only_another_branch_loads_are_no_resume(understand):
    first = """if zoo.FIRST:\n    model.load_state_dict(torch.load(zoo.FIRST)["model"])\nelif os.path"""
    assert codes(understand.report(script("import zoo", restore=RESTORE.replace("if os.path", first)))) == []
    assert codes(understand.report(script("import zoo", restore=NO_WEIGHTS.replace("if os.path", first)))) == ["RSM305"]
