"""Ignite's engines, their handlers and their checkpoints."""

import pytest

import resumelint
from tests.rules.linting import codes, concise, lint, options, write

PARTS = {
    "build": """
net = torch.nn.Linear(4, 1)
solver = torch.optim.Adam(net.parameters())
decay = torch.optim.lr_scheduler.CosineAnnealingLR(solver, 9)
data = DataLoader(torch.ones(64, 4), batch_size=4)""",
    "engine": """
def update(engine, batch):
    net(batch).sum().backward()
    solver.step()
engine = Engine(update)""",
    "handlers": "engine.add_event_handler(Events.EPOCH_COMPLETED, lambda: decay.step())",
    "kept": 'kept = {"net": net, "solver": solver, "decay": decay, "engine": engine}',
    "save": 'engine.add_event_handler(Events.EPOCH_COMPLETED, Checkpoint(kept, DiskSaver("out", require_empty=False)))',
    "load": "if len(sys.argv) > 1:\n    Checkpoint.load_objects(kept, sys.argv[1])",
    "run": "engine.run(data, max_epochs=9)",
}
IMPORTS = """
import sys, torch, acme
from torch.utils.data import DataLoader, DistributedSampler
from ignite.contrib.engines import common
from ignite.engine import DeterministicEngine, Engine, Events, create_supervised_evaluator, create_supervised_trainer
from ignite.handlers import Checkpoint, DiskSaver, LRScheduler, ModelCheckpoint, PiecewiseLinear, ProgressBar
from ignite.handlers import TerminateOnNan
"""
BY_STEPS = PARTS["save"].replace("EPOCH_COMPLETED", "ITERATION_COMPLETED(every=10)")
SAMPLED = PARTS["build"].replace("batch_size=4", "sampler=(order := DistributedSampler(range(64)))")
SHAPES = {
    "plain": {},
    "supervised": {"engine": "engine = create_supervised_trainer(net, solver, torch.nn.MSELoss())"},
    "subclass": {
        "engine": "class Own(Engine):\n    def __init__(self):\n        super().__init__(self.update)\n"
        "    def update(self, engine, batch):\n        net(batch).sum().backward()\n        solver.step()\n"
        "engine = Own()"
    },
    "decorated": {"handlers": "@engine.on(Events.EPOCH_COMPLETED(every=1))\ndef advance(_):\n    decay.step()"},
    "arguments": {"handlers": "engine.add_event_handler(Events.EPOCH_COMPLETED, lambda one: one.step(), decay)"},
    "wrapped scheduler": {"handlers": "engine.add_event_handler(Events.ITERATION_STARTED, LRScheduler(decay))"},
    "own scheduler": {
        "handlers": 'decay = PiecewiseLinear(solver, "lr", [(0, 1), (99, 0)])\n'
        "engine.add_event_handler(Events.ITERATION_STARTED, decay)"
    },
    "watched": {
        "run": "ProgressBar().attach(engine)\n"
        "engine.add_event_handler(Events.ITERATION_COMPLETED, TerminateOnNan())\n" + PARTS["run"]
    },
    "model checkpoint": {
        "save": 'engine.add_event_handler(Events.EPOCH_COMPLETED | Events.COMPLETED, ModelCheckpoint("out"), kept)'
    },
    "called by hand": {
        "save": 'saver = ModelCheckpoint("out")\n@engine.on(Events.EPOCH_COMPLETED)\ndef keep():\n'
        "    saver(engine, to_save=kept)"
    },
    "whole epochs of steps": {"save": BY_STEPS.replace("10", "len(data)")},
    "deterministic": {"engine": PARTS["engine"].replace("= Engine", "= DeterministicEngine"), "save": BY_STEPS},
    "own epoch length": {"save": BY_STEPS, "run": "engine.run(data, max_epochs=9, epoch_length=10)"},
    "usual handlers": {
        "handlers": "",
        "save": 'common.setup_common_training_handlers(engine, None, kept, len(data), "out", lr_scheduler=decay)',
    },
    "read first": {"load": "if len(sys.argv) > 1:\n    Checkpoint.load_objects(kept, torch.load(sys.argv[1]))"},
    "at the start": {
        "load": "@engine.on(Events.STARTED)\ndef resume():\n    if len(sys.argv) > 1:\n"
        "        Checkpoint.load_objects(to_load=kept, checkpoint=sys.argv[1])"
    },
    "evaluated": {
        "run": "judge = create_supervised_evaluator(net)\n"
        'judge.add_event_handler(Events.COMPLETED, Checkpoint({"net": net}, "out", "best", score_name="f1"))\n'
        "engine.add_event_handler(Events.EPOCH_COMPLETED, lambda: judge.run(DataLoader(range(8))))\n" + PARTS["run"]
    },
    "sampler": {
        "build": SAMPLED,
        "run": "engine.add_event_handler(Events.EPOCH_STARTED, lambda e: order.set_epoch(e.state.epoch))\n"
        + PARTS["run"],
    },
}
WRAPPED = PARTS["kept"].replace('"net": net', '"net": torch.nn.DataParallel(net)')
SHUFFLED = "torch.manual_seed(0)" + PARTS["build"].replace("batch_size=4", "shuffle=True")
BEST = """
engine.state.best = 0
@engine.on(Events.EPOCH_COMPLETED)
def keep_best():
    if (score := acme.score()) > engine.state.best:
        engine.state.best = score
        torch.save(net.state_dict(), "best.pt")"""
BY_HAND = {
    "kept": "",
    "save": "@engine.on(Events.EPOCH_COMPLETED)\ndef keep(engine):\n    torch.save({'net': net.state_dict(), "
    "'solver': solver.state_dict(), 'decay': decay.state_dict(), 'epoch': engine.state.epoch}, 'last.pt')",
    "load": "@engine.on(Events.STARTED)\ndef resume(engine):\n    saved = torch.load('last.pt')\n"
    "    net.load_state_dict(saved['net'])\n    solver.load_state_dict(saved['solver'])\n"
    "    decay.load_state_dict(saved['decay'])\n    engine.state.epoch = saved['epoch']",
}
READ_BY_HAND = BY_HAND["load"].replace("'epoch']", "'engine']['iteration'] // 16").replace("last.pt", "out/a.pt")


def script(**parts):
    return IMPORTS + "\n".join({**PARTS, **parts}.values()) + "\n"


def found(folder, text):
    return codes(lint(write(folder, {"train.py": text})))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_is_clean_and_each_loss_is_noticed(shape, tmp_path):
    text = script(**SHAPES[shape])
    assert concise(lint(write(tmp_path, {"train.py": text}))) == ""
    for name, code in {"solver": "RSM301", "decay": "RSM302", "engine": "RSM401"}.items():
        assert found(tmp_path, text.replace(f', "{name}": {name}', "")) == [code]


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"save": BY_STEPS}, ["RSM102"]),
        ({"build": SAMPLED}, ["RSM204"]),
        ({"handlers": "", "load": PARTS["handlers"] + "\n" + PARTS["load"]}, ["RSM309"]),
        ({"load": 'Checkpoint.load_objects({"net": net}, "pretrained.pt")'}, []),
        ({"load": "Checkpoint.load_objects(acme.choose(kept), sys.argv[1])"}, []),
        ({"kept": 'kept = {"net": net, "engine": engine, **acme.more(solver, decay)}'}, []),
        ({"save": 'engine.add_event_handler(acme.Events.SOMETIME, Checkpoint(kept, "out"))'}, []),
        ({"kept": WRAPPED, "load": PARTS["load"].replace("kept", '{**kept, "net": net}')}, []),
        ({"kept": WRAPPED, "load": READ_BY_HAND}, []),
        ({"build": SHUFFLED}, ["RSM205"]),
        ({"build": SHUFFLED, "engine": SHAPES["deterministic"]["engine"]}, []),
        ({"kept": PARTS["kept"] + BEST}, ["RSM404"]),
        ({"kept": PARTS["kept"] + BEST + '\nengine.state_dict_user_keys.append("best")'}, []),
        (BY_HAND, []),
        ({**BY_HAND, "load": BY_HAND["load"].replace("engine.state.epoch =", "_ =")}, ["RSM401"]),
        ({**BY_HAND, "load": BY_HAND["load"] + " + 1"}, ["RSM402"]),
    ],
)
def test_findings(parts, expected, tmp_path):
    assert found(tmp_path, script(**parts)) == expected


def fixed(folder, text, unsafe):
    write(folder, {"train.py": text})
    resumelint.fix(folder, options(), unsafe=unsafe)
    return (folder / "train.py").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["solver", "decay", "engine"])
def test_what_is_saved_is_safely_added_to_the_load(name, tmp_path):
    fewer = PARTS["kept"].partition(" = ")[2].replace(f', "{name}": {name}', "")
    text = script(load=PARTS["load"].replace("kept", fewer))
    assert f'{fewer[:-1]}, "{name}": {name}}}' in fixed(tmp_path, text, unsafe=False)
    assert codes(lint(tmp_path)) == []


def test_a_new_entry_is_unsafe(tmp_path):
    text = script().replace(', "engine": engine', "")
    assert fixed(tmp_path, text, unsafe=False) == text.lstrip()
    assert fixed(tmp_path, text, unsafe=True) == script().lstrip()


@pytest.mark.parametrize("parts", [{"save": BY_STEPS}, {"build": SAMPLED}])
def test_a_repair_for_a_loop_of_the_scripts_own_is_declined(parts, tmp_path):
    assert fixed(tmp_path, script(**parts), unsafe=True) == script(**parts).lstrip()
