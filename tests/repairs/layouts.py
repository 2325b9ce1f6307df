"""Runnable trainers that differ in where the checkpoint is read and written, each with a piece of state missing."""

from dataclasses import dataclass, field
from textwrap import dedent, indent

HEAD = """\
import copy
import os
import random
from dataclasses import dataclass

import numpy as np
import torch

"""
BUILD = """\
torch.manual_seed(0)
model = torch.nn.Linear(2, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
"""
DECAY = "scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 3, 0.5)"
WEIGHTS = 'ckpt = torch.load("last.pt")\nmodel.load_state_dict(ckpt["model"])'
EXISTS = 'if os.path.exists("last.pt"):'
SAVE = 'torch.save({"model": model.state_dict(), "epoch": epoch}, "last.pt")'
COUNTS = {"scale": "min(1, (step + 1) / 20)", "each": "step += 1"}
RECORD = (
    'score = loss.item() + epoch\nif score < best:\n    best = score\n    torch.save(model.state_dict(), "best.pt")'
)
RANKS = (
    'torch.distributed.init_process_group("gloo", store=torch.distributed.HashStore(), rank=0, world_size=1)\n'
    "rank = torch.distributed.get_rank()"
)
FABRIC = 'from lightning.fabric import Fabric\nfabric = Fabric(accelerator="cpu", devices=1)'
ACCELERATOR = "from accelerate import Accelerator\naccelerator = Accelerator()"


def lines(*parts):
    return "".join(dedent(part).strip("\n") + "\n" for part in parts if part)


def under(header, *body):
    return f"{header}\n{indent(lines(*body), '    ')}"


def loop(start="start", scale="1", each="", shown="", end="", save=SAVE, x="torch.ones(2)"):
    step = lines(
        f"loss = (model({x}) - 3).pow(2).mean() * {scale}",
        "optimizer.zero_grad()\nloss.backward()\noptimizer.step()",
        each,
        f'print("step", epoch, loss.item(), {shown})',
    )
    return under(f"for epoch in range({start and f'{start}, '}8):", under("for _ in range(2):", step), end, save)


def flat(setup="", load="", **parts):
    return lines(BUILD, setup, "start = 0", under(EXISTS, WEIGHTS, 'start = ckpt["epoch"] + 1', load), loop(**parts))


def in_main(*body):
    return lines(under("def main():", BUILD, *body), "main()")


def reader(result, missing="", signature="(model)"):
    """A helper that reads the checkpoint, and returns `missing` early if there is none."""
    early = missing and under('if not os.path.exists("last.pt"):', missing)
    return under(f"def resume{signature}:", early, WEIGHTS, result)


def trainer(init="", load="", fit="", outside=""):
    own = "model, optimizer = self.model, self.optimizer"
    methods = [
        under("def __init__(self):", BUILD, "self.model, self.optimizer = model, optimizer", init),
        under("def load(self):", WEIGHTS.replace("model.", "self.model."), load),
        under("def fit(self):", own, fit),
    ]
    return lines(under("class Trainer:", *methods), "trainer = Trainer()", outside, "trainer.fit()")


@dataclass(frozen=True)
class Layout:
    code: str
    writes: str
    """A piece of the repaired files."""
    text: str
    others: dict[str, str] = field(default_factory=dict)

    @property
    def files(self):
        return {name: HEAD + text for name, text in {"train.py": self.text, **self.others}.items()}


NEXT = 'return ckpt["epoch"] + 1'
SELF_LOAD = under(EXISTS, "self.load()")
SELF_START = {"init": f"self.start = 0\n{SELF_LOAD}", "load": 'self.start = ckpt["epoch"] + 1'}
WITH_SCHEDULE = SAVE.replace("epoch}", 'epoch, "optimizer": optimizer.state_dict(), "decay": scheduler.state_dict()}')
LOAD_OPTIMIZER = 'optimizer.load_state_dict(ckpt["optimizer"])'
WITH_OPTIMIZER = SAVE.replace("epoch}", 'epoch, "optimizer": optimizer.state_dict()}')
NOISE = {"x": "torch.rand(2, generator=noise)"}
TWO_ADAMS = "optimizers = [torch.optim.Adam([model.weight]), torch.optim.Adam([model.bias])]"
STEP_BOTH = "for each in optimizers:\n    each.step()"
AVERAGE = """
class Average:
    def __init__(self, model):
        self.shadow = {name: value.clone() for name, value in model.state_dict().items()}
        self.updates = 0

    def update(self, model):
        self.updates += 1
        for name, value in model.state_dict().items():
            self.shadow[name].lerp_(value, 1 / (self.updates + 1))
"""
PROGRESS = "@dataclass\nclass Progress:\n    epoch: int = 0\n    step: int = 0"


def with_fabric(setup="", **parts):
    state = 'state = {"model": model, "optimizer": optimizer, "epoch": 0}'
    save = 'state["epoch"] = epoch + 1\nfabric.save("last.pt", state)'
    resume = under(EXISTS, 'fabric.load("last.pt", state)')
    return lines(FABRIC, BUILD, setup, state, resume, loop('state["epoch"]', save=save, **parts))


def with_accelerate(setup="", **parts):
    resume = under(
        'if os.path.isdir("out"):',
        'start = max(int(name) for name in os.listdir("out"))\naccelerator.load_state(f"out/{start}")',
    )
    prepare = "model, optimizer = accelerator.prepare(model, optimizer)\nstart = 0"
    save = 'accelerator.save_state(f"out/{epoch + 1}")'
    return lines(ACCELERATOR, BUILD, setup, prepare, resume, loop(save=save, **parts))


LAYOUTS = {
    "a helper in another file returns one more result": Layout(
        "RSM401",
        "start, step = resume(model, step=step)",
        lines("from helper import resume", in_main("start = resume(model)\nstep = 0", loop(**COUNTS))),
        {"helper.py": reader(NEXT, "return 0")},
    ),
    "a helper that another file calls keeps its result": Layout(
        "RSM401",
        "start = resume(model, resumed=resumed)",
        lines("from helper import resume", in_main("start = resume(model)\nstep = 0", loop(**COUNTS))),
        {"helper.py": reader(NEXT, "return 0"), "other.py": "from helper import resume\nprint(resume(None) + 1)\n"},
    ),
    "results of two shapes": Layout(
        "RSM401",
        'step = resumed["step"]',
        lines(
            reader(f"{NEXT}, ckpt.get('note')", "return None"),
            in_main("start = step = 0\nfound = resume(model)\nif found:\n    start, _ = found", loop(**COUNTS)),
        ),
    ),
    "a call in a conditional expression": Layout(
        "RSM401",
        "else (0, step)",
        lines(
            reader(NEXT),
            in_main('step = 0\nstart = resume(model) if os.path.exists("last.pt") else 0', loop(**COUNTS)),
        ),
    ),
    "a helper without a result": Layout(
        "RSM401",
        "start_epoch: int = 0) -> int:",
        lines(reader("", "return", "(model: torch.nn.Module) -> None"), in_main("resume(model)", loop(""))),
    ),
    "a dropped result": Layout(
        "RSM401",
        "start_epoch = resume(model)\n",
        lines(reader(NEXT, "return 0"), in_main("resume(model)", loop(""))),
    ),
    "a restored variable that the range ignores": Layout("RSM401", "range(start, 8)", flat(start="")),
    "a constant in the helper's result": Layout(
        "RSM401",
        'ckpt.get("step", 0)',
        lines(reader(f"{NEXT}, 0", "return 0, 0"), in_main("start, step = resume(model)", loop(**COUNTS))),
    ),
    "a nested helper": Layout(
        "RSM401",
        "nonlocal start, step",
        in_main(
            "start = step = 0",
            under("def resume():", "nonlocal start", WEIGHTS, 'start = ckpt["epoch"] + 1'),
            under(EXISTS, "resume()"),
            loop(**COUNTS),
        ),
    ),
    "a loop in a function that is called after the resume": Layout(
        "RSM401",
        "initial_step=initial_step",
        lines(
            under("def train(model, optimizer, start):", "step = 0", loop(**COUNTS)),
            in_main("start = 0", under(EXISTS, WEIGHTS, 'start = ckpt["epoch"] + 1'), "train(model, optimizer, start)"),
        ),
    ),
    "a class that loads as it is built": Layout(
        "RSM401", "range(self.start_epoch, 8)", trainer(init=SELF_LOAD, fit=loop(""))
    ),
    "a class that is told to load": Layout(
        "RSM404",
        "best = self.initial_best",
        trainer(
            init="self.start = 0",
            load=SELF_START["load"],
            fit=lines("best = np.inf", loop("self.start", shown="best", end=RECORD)),
            outside=under(EXISTS, "trainer.load()"),
        ),
    ),
    "a record that the resume builds": Layout(
        "RSM401",
        'progress.step = ckpt.get("step", progress.step)',
        lines(
            PROGRESS,
            reader('return Progress(epoch=ckpt["epoch"] + 1)', "return Progress()"),
            in_main(
                "progress = resume(model)",
                loop("progress.epoch", scale="min(1, (progress.step + 1) / 20)", each="progress.step += 1"),
            ),
        ),
    ),
    "a score that is known only after the save": Layout(
        "RSM404",
        '"best.pt")\n    torch.save(',
        flat("best = 9e9", shown="best", save=lines(SAVE, RECORD)),
    ),
    "an attribute that some settings never assign": Layout(
        "RSM302",
        'if hasattr(self, "decay")',
        trainer(
            init=lines(
                under('if "CONSTANT" not in os.environ:', DECAY.replace("scheduler =", "self.decay =")),
                SELF_START["init"],
            ),
            load=f"{SELF_START['load']}\nself.{LOAD_OPTIMIZER}",
            fit=loop("self.start", end='if "CONSTANT" not in os.environ:\n    self.decay.step()', save=WITH_OPTIMIZER),
        ),
    ),
    "a variable that a flag brings about": Layout(
        "RSM302",
        "scheduler.state_dict() if decays else None",
        flat(
            f'decays = os.environ.get("DECAY", "yes")\nif decays:\n    {DECAY}',
            LOAD_OPTIMIZER,
            end="if decays:\n    scheduler.step()",
            save=WITH_OPTIMIZER,
        ),
    ),
    "an object that is built after the helper has returned": Layout(
        "RSM305",
        "scheduler.load_state_dict(decay_state)",
        lines(
            reader(f"{LOAD_OPTIMIZER}\n{NEXT}", "return 0", "(model, optimizer)"),
            in_main("start = resume(model, optimizer)", DECAY, loop(end="scheduler.step()", save=WITH_SCHEDULE)),
        ),
    ),
    "a list of optimizers": Layout(
        "RSM301", "[each.state_dict() for each in optimizers]", flat(TWO_ADAMS, each=STEP_BOTH)
    ),
    "a saved list of optimizers": Layout(
        "RSM305",
        'optimizers[1].load_state_dict(ckpt["adams"][1])',
        flat(
            TWO_ADAMS,
            each=STEP_BOTH,
            save=SAVE.replace("epoch}", 'epoch, "adams": [each.state_dict() for each in optimizers]}'),
        ),
    ),
    "a class without state methods": Layout(
        "RSM304",
        'return {"shadow": self.shadow, "updates": self.updates}',
        lines(AVERAGE, flat("ema = Average(model)", each="ema.update(model)", shown='ema.shadow["bias"].item()')),
    ),
    "a list of averaged tensors": Layout(
        "RSM304",
        "tensor.data.copy_(value)",
        flat(
            "shadow = [each.detach().clone() for each in model.parameters()]",
            each="for mine, theirs in zip(shadow, model.parameters()):\n    mine.lerp_(theirs.detach(), 0.1)",
            shown="shadow[1].item()",
        ),
    ),
    "a helper that saves its keywords": Layout(
        "RSM302",
        "scheduler=scheduler.state_dict()",
        lines(
            under("def save(epoch, **state):", 'torch.save({"epoch": epoch, **state}, "last.pt")'),
            flat(
                DECAY,
                LOAD_OPTIMIZER,
                end="scheduler.step()",
                save="save(epoch, model=model.state_dict(), optimizer=optimizer.state_dict())",
            ),
        ),
    ),
    "a file of weights alone": Layout(
        "RSM401",
        '"last.pt.extra"',
        lines(
            BUILD,
            under(EXISTS, 'model.load_state_dict(torch.load("last.pt"))'),
            loop("", save='torch.save(model.state_dict(), "last.pt")'),
        ),
    ),
    "a file for each object": Layout(
        "RSM305",
        'optimizer.load_state_dict(torch.load("adam.pt"))',
        lines(
            BUILD.replace("SGD", "Adam"),
            "start = 0",
            under(EXISTS, 'model.load_state_dict(torch.load("last.pt"))\nstart = torch.load("meta.pt")["epoch"] + 1'),
            loop(
                save='torch.save(model.state_dict(), "last.pt")\ntorch.save(optimizer.state_dict(), "adam.pt")\n'
                'torch.save({"epoch": epoch}, "meta.pt")'
            ),
        ),
    ),
    "a counter under Fabric": Layout("RSM401", 'remainder.get("step", step)', with_fabric("step = 0", **COUNTS)),
    "a generator under Fabric": Layout(
        "RSM203",
        'noise.set_state(remainder["noise"])',
        with_fabric("noise = torch.Generator().manual_seed(1)", **NOISE),
    ),
    "a counter under accelerate": Layout("RSM401", '"extra_state.pt"', with_accelerate("step = 0", **COUNTS)),
    "a generator under accelerate": Layout(
        "RSM203", '"extra_state.pt"', with_accelerate("noise = torch.Generator().manual_seed(1)", **NOISE)
    ),
    "torch's generator in several processes": Layout(
        "RSM205",
        "torch.manual_seed(base_seed + 100_003 * (epoch + 1))",
        flat(f"{RANKS}\ntorch.manual_seed(rank)", x="torch.randn(2)"),
    ),
    "numpy's generator in several processes": Layout(
        "RSM205",
        "np.random.seed([base_seed, epoch])",
        flat(f"{RANKS}\nnp.random.seed(rank)", x="torch.eye(2)[np.random.randint(2, size=5)]"),
    ),
    "Python's generator in several processes": Layout(
        "RSM205",
        "base_seed = random.getrandbits(32)",
        flat(f"{RANKS}\nrandom.seed(rank)", x="torch.eye(2)[random.choices(range(2), k=5)]"),
    ),
    "a generator that is seeded from the rank": Layout(
        "RSM203",
        "base_seed = noise.initial_seed()",
        with_fabric("noise = torch.Generator().manual_seed(fabric.global_rank)", **NOISE),
    ),
}
