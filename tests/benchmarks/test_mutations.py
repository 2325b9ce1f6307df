"""The benchmark's mutations: what is listed, and what each leaves behind."""

import ast

import pytest

from benchmarks.mutations import list_mutations
from benchmarks.trainers import RIGHT_RULES


@pytest.mark.parametrize(
    ("source", "role", "side", "expected"),
    [
        ("optimizer.load_state_dict(c['o'])", "optimizer", "restore", "pass"),
        ("if x:\n    self.ema.load_state_dict(\n        c,\n    )\ny", "ema", "restore", "if x:\n    pass\n\n\ny"),
        ("s = 'é'; loader.sampler.set_epoch(e)\r\ny", "set_epoch", "restore", "s = 'é'; pass\r\ny"),
        ("c = {'scaler': s.state_dict(), 'm': m}", "scaler", "save", "c = {'m': m}"),
        ("c = {'m': m.state_dict(), keys.EPOCHS_KEY: e}", "counter", "save", "c = {'m': m.state_dict(), }"),
        ("c['model_ema'] = get_state_dict(e)", "ema", "save", "pass"),
        ("torch.save(loader_state, path)", "loader", "save", "pass"),
        ("args.start_epoch = c['epoch'] + 1", "counter", "restore", "pass"),
        ("step = 0\nif r:\n    step = c['s']", "counter", "restore", "step = 0\nif r:\n    pass"),
        ("start_epoch = c['epoch'] + 1", "counter", "restore", "start_epoch = 0"),
        (
            "if r:\n    step = 1\nelse:\n    step = c['s']",
            "counter",
            "restore",
            "if r:\n    step = 1\nelse:\n    step = 0",
        ),
        ("self.best_loss = c['b']", "best", "restore", "pass"),
        ("s = make(o, last_epoch=step - 1)", "scheduler", "restore", "s = make(o, last_epoch=-1)"),
        ("s.last_epoch = first - 1", "scheduler", "restore", "pass"),
        ("active = a.skip_first_batches(\nloader, n)", "loader", "restore", "active = (loader\n)"),
        ("m, scheduler, d = a.prepare(m, scheduler, d)", "scheduler", "save", "m, d = a.prepare(m, d)"),
        ("restart_from_checkpoint(p, optimizer=o, m=m)", "optimizer", "restore", "restart_from_checkpoint(p, m=m)"),
        ("def load():\n    dcp.load({'optimizer': o})", "optimizer", "restore", "def load():\n    dcp.load({})"),
    ],
)
def test_one_thing_is_removed_and_lines_keep_their_numbers(source, role, side, expected):
    (mutation,) = list_mutations("train.py", source.encode())
    result = mutation.apply(source.encode()).decode()
    assert (mutation.role, mutation.side, result) == (role, side, expected)
    assert result.count("\n") == source.count("\n")
    assert (role, side) in RIGHT_RULES
    ast.parse(result)


@pytest.mark.parametrize(
    "source",
    [
        "log({'epoch': epoch, 'loss': loss})",
        "start_epoch = 0",
        "steps_per_epoch = len(loader)",
        "for i in x:\n    step = i + 1",
        "start_epoch = load_checkpoint(path, model, optimizer)",
        "schema.load_state_dict(c)",
        "scheduler.step(epoch)",
    ],
)
def test_look_alikes_are_not_listed(source):
    assert list_mutations("train.py", source.encode()) == []


def test_mutations_come_in_source_order_with_their_text():
    source = b"def save():\n    return {\n'epoch': e,\n'optimizer': o.state_dict(),\n}\nsampler.set_epoch(e)\n"
    assert [(mutation.place, mutation.removed) for mutation in list_mutations("a.py", source)] == [
        ("a.py:3", "'epoch': e"),
        ("a.py:4", "'optimizer': o.state_dict()"),
        ("a.py:6", "sampler.set_epoch(e)"),
    ]
