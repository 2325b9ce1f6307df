"""Correct code in which a guess would give a finding, each beside its twin that has the fault."""

import pytest

from resumelint.trace.events import Kind
from tests.analysis.scripts import BUILD, IMPORTS, RESTORE, SAVE, STEP, block, script, without
from tests.rules.linting import codes, concise

OPTIONS = "import argparse\nargs = argparse.ArgumentParser().parse_args()\n"
BY_RANK = """
import torch
import torch.distributed as dist

class Learner:
    def __init__(self, folder=None):
        self.folder = folder
        self.net = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(4, 1))
        self.solver = torch.optim.Adam(self.net.parameters())
        self.rate = torch.optim.lr_scheduler.StepLR(self.solver, 30)

    def advance(self, step):
        loss = self.net(torch.ones(4)).sum()
        if self.folder is not None:
            state = {"net": self.net.state_dict(), "solver": self.solver.state_dict(), "step": step}
            state["rate"] = self.rate.state_dict()  # scheduler
            torch.save(state, "last.pt")
        loss.backward()
        self.solver.step()
        self.rate.step()

    def load(self):
        saved = torch.load("last.pt", map_location="cpu")
        self.net.load_state_dict(saved["net"])
        self.solver.load_state_dict(saved["solver"])
        self.rate.load_state_dict(saved["rate"])  # scheduler
        return saved["step"]

dist.init_process_group("gloo")
if dist.get_rank() TEST 0:
    learner = Learner(FIRST)
else:
    learner = Learner(SECOND)
start = learner.load() if args.resume else 0
for step in range(start, 100):
    learner.advance(step)
"""


@pytest.mark.parametrize(("test", "first", "second"), [("==", "'out'", ""), ("!=", "", "'out'")])
def test_each_rank_builds_a_trainer_of_its_own(understand, test, first, second):
    files = {"train.py": OPTIONS + BY_RANK.replace("TEST", test).replace("FIRST", first).replace("SECOND", second)}
    assert concise(understand.report(files)) == ""
    assert codes(understand.report(without("scheduler", files))) == ["RSM302"]


@pytest.mark.parametrize("other", ["Wide()", "lib.Spread(Net()).inner"])
def test_one_call_on_either_of_two_objects_builds_one_optimizer(understand, other):
    head = """
    import lib
    class Net(torch.nn.Module):
        def make_solver(self):
            return torch.optim.Adam(self.parameters()), None
    class Wide(Net):
        pass
    """
    build = f"model = Net() if args.narrow else {other}\noptimizer, _ = model.make_solver()\nloader = [1, 2]"
    train = OPTIONS + script(head, build=build, step=STEP.replace("scheduler.step()", ""))
    train = train.replace('["optimizer"])', '["optimizer"])  # scheduler').replace(
        "optimizer.state_dict(),", "optimizer.state_dict(),  # scheduler"
    )
    assert codes(understand.report(without("scheduler", {"train.py": train}))) == ["RSM301"]


@pytest.mark.parametrize(("before", "found"), [("if TEST:\n    optimizer.train()", []), ("", ["RSM313"])])
@pytest.mark.parametrize("test", ['"Free" in type(optimizer).__name__', "args.switches", 'hasattr(optimizer, "eval")'])
def test_both_switches_of_mode_stand_under_one_test(understand, test, before, found):
    files = script(
        OPTIONS + "import schedulefree",
        build=BUILD.replace("torch.optim.AdamW", "schedulefree.AdamWScheduleFree") + "optimizer.train()",
        step=f"{before}\n{STEP}".replace("TEST", test),
        save=f"if {test}:\n    optimizer.eval()\n{SAVE}",
    )
    assert codes(understand.report(files)) == found


AVERAGE = """
class Average:
    def __init__(self, net):
        self.shadow = [each.clone() for each in net.parameters()]
    def update(self, net):
        for mine, its in zip(self.shadow, net.parameters()):
            mine.mul_(0.9).add_(its, alpha=0.1)
    def lend(self, net):
        for mine, its in zip(self.shadow, net.parameters()):
            its.data.copy_(mine)
    def keep(self, net):
        self.kept = [each.clone() for each in net.parameters()]
    def give_back(self, net):
        for kept, its in zip(self.kept, net.parameters()):
            its.data.copy_(kept)
"""
SWAPS = {
    "own": (AVERAGE, "average = Average(model)\n", "average.update(model)", "average.lend(model)\nif True:\n"),
    "library": (
        "import torch_ema",
        "average = torch_ema.ExponentialMovingAverage(model.parameters(), 0.9)\n",
        "average.update()",
        "with average.average_parameters():\n",
    ),
}


@pytest.mark.parametrize("kind", SWAPS)
@pytest.mark.parametrize(("read", "lost"), [(True, 0), (False, 1)])
def test_an_average_is_saved_as_the_network_and_built_from_that(understand, kind, read, lost):
    head, build, update, swap = SWAPS[kind]
    load = 'if args.resume:\n    model.load_state_dict(torch.load("mean.pt"))\n' if read else ""
    restore = load + build + RESTORE.replace('os.path.exists("last.pt")', "args.resume")
    save = f'{SAVE}{swap}    torch.save(model.state_dict(), "mean.pt")'
    report = understand.report(script(OPTIONS + head, restore=restore, step=STEP + update, save=save))
    assert codes(report).count("RSM304") == lost


@pytest.mark.parametrize(
    ("kind", "scoring"),
    [
        ("library", "with average.average_parameters():\n    model(batch)\n"),
        ("library", "average.copy_to()\naverage.restore()\n"),
        ("own", "average.keep(model)\naverage.lend(model)\naverage.give_back(model)\n"),
    ],
)
def test_an_average_that_is_swapped_out_again_is_not_saved(understand, kind, scoring):
    head, build, update, _ = SWAPS[kind]
    report = understand.report(script(head, restore=RESTORE + build, step=STEP + update, save=scoring + SAVE))
    assert codes(report) == ["RSM304"]


@pytest.mark.parametrize(("otherwise", "found"), [("args.first_step", []), ("0", ["RSM401"])])
def test_a_start_that_the_user_gives_does_not_start_over(understand, otherwise, found):
    restore = RESTORE.replace('saved["epoch"]', f'saved["epoch"] if args.seen < args.total else {otherwise}')
    assert codes(understand.report(script(OPTIONS, restore=restore))) == found


def test_a_start_is_not_restored_where_the_script_exits(understand):
    head = f"""{OPTIONS}class Progress:
    def take(self, saved):
        if args.total <= saved["epoch"] * args.length:
            exit()
        self.epoch = saved["epoch"]
progress = Progress()
progress.epoch = 0"""
    restore = RESTORE.replace('start = saved["epoch"]', "progress.take(saved)") + "start = progress.epoch"
    assert concise(understand.report(script(head, restore=restore))) == ""


SETTINGS = """
import yaml
class Layered:
    pass
settings = yaml.safe_load(open(args.config))
if TEST:
    settings = Layered()
"""


@pytest.mark.parametrize(("test", "setting"), [('"parent" in settings', None), ("args.layered", "`args.layered`")])
def test_a_refused_object_that_only_some_runs_save(understand, test, setting):
    save = SAVE.replace("torch.save", 'state["settings"] = settings\ntorch.save')
    report = understand.report(script(OPTIONS + SETTINGS.replace("TEST", test), save=save))
    assert codes(report) == ["RSM501"] * bool(setting)
    assert not setting or f"(when {setting} is set)" in concise(report)


def test_a_load_for_fine_tuning_is_no_resume_that_crashes(understand):
    restore = RESTORE + 'elif args.tune:\n    model.load_state_dict(torch.load("last.pt")["model"])'
    save = SAVE.replace("torch.save", 'state["args"] = args\ntorch.save')
    assert codes(understand.report(script(OPTIONS, restore=restore, save=save))) == ["RSM501"]


@pytest.mark.parametrize(("given", "lost"), [("stage", 0), ("", 1)])
def test_a_scheduler_is_stepped_to_a_number_made_from_the_restored_one(understand, given, lost):
    loop = f"""
stage = start
for index, batch in enumerate(loader):
    if stage != index // 50 + start:
        stage = index // 50 + start
        torch.save({{"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": stage}}, "last.pt")
        scheduler.step({given})
    model(batch).sum().backward()
    optimizer.step()
"""
    files = without("scheduler", {"train.py": IMPORTS + BUILD + RESTORE + loop})
    assert codes(understand.report(files)).count("RSM302") == lost


@pytest.mark.parametrize(("line", "lost"), [("", 0), ('start = saved["epoch"]', 2)])
def test_a_way_that_takes_weights_and_buffers_but_no_progress(understand, line, lost):
    other = f"""elif args.weights_only:
    saved = torch.load("last.pt")
    model.load_state_dict(saved["model"])
    model.density = saved["density"]
    {line}
"""
    restore = RESTORE.replace('os.path.exists("last.pt")', "args.go_on") + other
    save = SAVE.replace("torch.save", 'state["density"] = epoch / 2\ntorch.save')
    assert codes(understand.report(script(OPTIONS, restore=restore, save=save))) == ["RSM305"] * lost


@pytest.mark.parametrize(
    ("test", "taken"),
    [
        ("sys.version_info[0] == 2", False),
        ("sys.version_info[0] < 3", False),
        ("sys.version_info.major != 3", False),
        ("sys.version_info < (3, 0)", False),
        ("sys.version_info[:2] <= (2, 7)", False),
        ("not sys.version_info >= (3,)", False),
        ('sys.version[0] == "2"', False),
        ("six.PY2", False),
        ("not six.PY3", False),
        ("sys.version_info[0] == 3", True),
        ("sys.version_info > (3, 0)", True),
        ("six.PY3", True),
    ],
)
def test_a_branch_for_python_2(understand, test, taken):
    restore = f'{RESTORE}    if {test}:\n        start = long(saved["epoch"])'
    assert ("RSM704" in codes(understand.report(script("import sys, six", restore=restore)))) is taken


@pytest.mark.parametrize(("test", "found"), [("<", []), (">=", ["RSM402"])])
def test_a_start_that_only_python_2_takes(understand, test, found):
    restore = f'{RESTORE}    if sys.version_info {test} (3,):\n        start = saved["epoch"] - 1'
    assert codes(understand.report(script("import sys", restore=restore))) == found


STORE = """
class Store:
    def __init__(self, tree):
        self.tree = tree

    def read(self, part, key):
        return self.tree[part][key]
"""


@pytest.mark.parametrize("between", [0, 30])
@pytest.mark.parametrize("earlier", [0, 30])
@pytest.mark.parametrize(("key", "agree"), [("again", True), ("other", False)])
def test_two_reads_of_one_setting_agree(understand, runs, earlier, between, key, agree):
    reads = "".join(f'size = store.read("net", "width{number}")\n' for number in range(30)).splitlines(True)
    restore = RESTORE.replace('os.path.exists("last.pt")', 'store.read("run", "again")') + "".join(reads[:between])
    restore += f'if not store.read("run", "{key}"):\n    scale = 2.0'
    head = "import lib\nfrom store import Store\nstore = Store(lib.tree())\n" + "".join(reads[:earlier])
    understand.report({"train.py": script(head, restore=restore), "store.py": STORE}, "train.py")
    [run] = runs
    [fresh] = (each for each in run.timeline.events(Kind.ASSIGN) if each.place.code == "scale")
    assert run.timeline.possible(fresh.guard, run.resuming) is not agree


CACHE = """
class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(4, 1)
        self.room = 16
    def forward(self, batch):
        TEST
            self.room = GROWN
        return self.layer(batch + torch.arange(self.room)[: len(batch)])
"""


@pytest.mark.parametrize(
    ("test", "grown", "found"),
    [
        ("if len(batch) > self.room:", "self.room * 2", []),
        ("while self.room < batch.shape[1]:", "2 * self.room", []),
        ("if batch.size(1) >= self.room:", "max(batch.size(1), self.room * 2)", []),
        ("if self.training:", "self.room * 2", ["RSM312"]),
        ("if self.room < 512:", "self.room * 2", ["RSM312"]),
    ],
)
def test_a_cache_that_grows_to_fit(understand, test, grown, found):
    head = CACHE.replace("TEST", test).replace("GROWN", grown)
    assert codes(understand.report(script(head, build=BUILD.replace("torch.nn.Linear(4, 1)", "Net()")))) == found


@pytest.mark.parametrize("loop", ["for epoch in range(start, args.epochs):", "while epoch < args.epochs:"])
@pytest.mark.parametrize("line", ["args.epochs = 0", "args.epochs = epoch"])
def test_a_limit_that_is_set_to_end_training(understand, loop, line):
    save = f"{SAVE}if model(batch).sum() < 0.1:\n    {line}\nepoch += 1"
    train = script(OPTIONS, restore=RESTORE + "epoch = start", save=save).replace(
        "for epoch in range(start, 10):", loop
    )
    assert concise(understand.report(train)) == ""


@pytest.mark.parametrize(
    ("read", "written", "found"),
    [
        ("runs/pretrain/last.pt", "runs/tune/last.pt", []),
        ("../pretrain/last.pt", "../tune/last.pt", []),
        ("runs/last.pt", "runs/tune/last.pt", ["RSM508"]),
    ],
)
def test_a_checkpoint_of_an_earlier_stage(understand, read, written, found):
    train = script(restore=RESTORE.replace("last.pt", read), save=SAVE.replace("last.pt", written))
    assert codes(understand.report(train)) == found


@pytest.mark.parametrize(("option", "found"), [("teacher", []), ("resume", ["RSM704"])])
def test_a_crash_that_a_fresh_start_with_a_teacher_shares(understand, option, found):
    head = f"{OPTIONS}def advise(net):\n    return net, 1, 2"
    restore = RESTORE.replace('os.path.exists("last.pt")', "args.resume") + (
        'teacher = torch.nn.Linear(4, 1)\nif args.teacher:\n    teacher.load_state_dict(torch.load("last.pt")["model"])'
    )
    step = f"if args.{option}:\n    hint, weight = advise(teacher)\n{STEP}"
    assert codes(understand.report(script(head, restore=restore, step=step))) == found


LAZY = """
import torch

class Trainer:
    def __init__(self, net):
        self.net, self.solver, self.start = net, None, 0

    def SETUP(self):
        self.solver = torch.optim.Adam(self.net.parameters())

    def resume(self):
        saved = torch.load("last.pt")
        self.net.load_state_dict(saved["net"])
        if self.solver is not None:
            self.solver.load_state_dict(saved["solver"])
        self.start = saved["step"]

    def train(self):
        if self.solver is None:
            self.SETUP()
        for step in range(self.start, 100):
            self.net(torch.ones(4)).sum().backward()
            self.solver.step()
            torch.save({"net": self.net.state_dict(), "solver": self.solver.state_dict(), "step": step + 1}, "last.pt")
"""


@pytest.mark.parametrize(("name", "is_guess"), [("prepare", True), ("_prepare", False)])
def test_the_message_names_an_order_that_no_caller_shows(understand, name, is_guess):
    report = understand.report(LAZY.replace("SETUP", name))
    assert codes(report) == ["RSM305"]
    assert ("(when `resume` is called before `prepare`)" in concise(report)) is is_guess


def test_the_message_names_a_parameter_that_is_off_by_default(understand):
    rescue = f"except RuntimeError:\n    if on_failure:\n{block(SAVE, 2)}    raise"
    loop = f"for epoch in range(start, 10):\n    try:\n        for batch in loader:\n{block(STEP, 3)}{block(rescue, 1)}"
    train = f"{IMPORTS}def main(on_failure=False):\n{block(BUILD + RESTORE + loop + block(SAVE, 1), 1)}"
    assert concise(understand.report(train)).endswith("(when `on_failure` is set)")


def test_the_message_names_a_bound_that_is_an_option(understand):
    step = f"if len(clip) > args.longest:\n    batch = batch[picker.randint(0, 3) :]\n{STEP}"
    report = understand.report(
        script(f"{OPTIONS}import random\npicker, clip = random.Random(1), open(args.file).read()", step=step)
    )
    assert concise(report).endswith("(when `len(clip) > args.longest`)")


@pytest.mark.parametrize(
    ("read", "written", "found"),
    [
        ('newest, args.name + ".pt"', 'args.launch, f"{epoch}.pt"', []),
        ('newest, "state.pt"', 'f"{epoch}", "state.pt"', ["RSM502"]),
        ("newest", 'f"{epoch}.pt"', ["RSM502"]),
    ],
)
def test_the_order_of_launches_is_not_that_of_their_checkpoints(understand, read, written, found):
    restore = RESTORE.replace('os.path.exists("last.pt")', "args.resume").replace(
        'saved = torch.load("last.pt")',
        f'newest = sorted(os.listdir("runs"))[-1]\n    saved = torch.load(os.path.join("runs", {read}))',
    )
    train = script(OPTIONS, restore=restore, save=SAVE.replace('"last.pt"', f'os.path.join("runs", {written})'))
    assert codes(understand.report(train.replace("start, 10", "start, 100"))) == found


@pytest.mark.parametrize(("given", "lost"), [(', eval(args.resume.split("-")[-1])', 0), ("", 1)])
def test_a_scheduler_hands_its_start_to_the_base_class_by_position(understand, given, lost):
    head = f"""{OPTIONS}class Ramp(torch.optim.lr_scheduler.LRScheduler):
    def __init__(self, optimizer, length, done=-1):
        self.length = length
        super().__init__(optimizer, done)
    def get_lr(self):
        return [self.last_epoch / self.length]
"""
    train = script(head, restore=f"{RESTORE}scheduler = Ramp(optimizer, 50{given})")
    assert codes(understand.report(without("scheduler", {"train.py": train}))).count("RSM302") == lost


@pytest.mark.parametrize(("line", "lost"), [('torch.set_rng_state(saved["rng"])', 0), ("", 1)])
def test_a_generator_is_restored_before_other_training(understand, line, lost):
    warm_up = "if args.warm_up:\n    for _ in range(3):\n        torch.ones(1).sum().backward()\n        other.step()\n"
    head = f"{OPTIONS}torch.manual_seed(0)\nother = torch.optim.SGD([])"
    restore = f"{RESTORE}    {line}\n{warm_up}{RESTORE}"
    save = SAVE.replace("torch.save", 'state["rng"] = torch.get_rng_state()\ntorch.save') if line else SAVE
    build = BUILD.replace("batch_size=4", "shuffle=True")
    assert codes(understand.report(script(head, build=build, restore=restore, save=save))).count("RSM205") == lost


def test_the_order_is_named_for_an_object_of_an_unseen_class_too(understand):
    text = "import lib" + LAZY.replace("SETUP", "prepare")
    text = text.replace('"step": step', '"ema": self.mean.net.state_dict(), "step": step')
    text = text.replace("parameters())", "parameters()); self.mean = lib.Mean(self.net)")
    text = text.replace('["solver"])', '["solver"]); self.mean.net.load_state_dict(saved["ema"])')
    lines = concise(understand.report(text)).splitlines()
    assert any("`self.mean.net`" in line for line in lines)
    assert all(line.endswith("(when `resume` is called before `prepare`)") for line in lines)


@pytest.mark.parametrize(("calls", "found"), [("job.prepare(); job.resume()", []), ("job.resume()", ["RSM305"])])
def test_a_caller_that_is_not_walked_shows_the_order(understand, calls, found):
    files = {"train.py": LAZY.replace("SETUP", "prepare"), "start.py": f"def start(job):\n    {calls}; job.train()\n"}
    assert codes(understand.report(files, "train.py")) == found
