"""Checkpoints that are built, and taken apart, in steps."""

import pytest

from tests.analysis.scripts import BUILD, RESTORE, SAVE, block, script, statuses, without
from tests.fixture_cases import FIXTURES
from tests.rules.linting import lint, write

START = 'state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": epoch + 1}\n'
ADDITIONS = {
    "item": 'state["scheduler"] = scheduler.state_dict()',
    "update with a dict": 'state.update({"scheduler": scheduler.state_dict()})',
    "update with a keyword": "state.update(scheduler=scheduler.state_dict())",
    "setdefault": 'state.setdefault("scheduler", scheduler.state_dict())',
    "unpacking": 'state = {**state, "scheduler": scheduler.state_dict()}',
    "dict call": "state = dict(state, scheduler=scheduler.state_dict())",
    "union": 'state = state | {"scheduler": scheduler.state_dict()}',
    "union in place": 'state |= {"scheduler": scheduler.state_dict()}',
    "another name": 'same = state; same["scheduler"] = scheduler.state_dict()',
    "computed key": 'state[f"{PREFIX}uler"] = scheduler.state_dict()',
    "conditional": 'state["scheduler"] = scheduler.state_dict() if scheduler is not None else None',
}
REGISTRY = """
parts = {
    "model": model,
    "optimizer": optimizer,
    "scheduler": scheduler,  # scheduler
}
"""


def resuming(text):
    return 'start = 0\nif os.path.exists("last.pt"):\n' + block(text, 1)


@pytest.mark.parametrize("way", ADDITIONS)
def test_an_entry_that_is_added_later(way, understand):
    understand(script('PREFIX = "sched"', save=f'{START}{ADDITIONS[way]}  # scheduler\ntorch.save(state, "last.pt")'))


@pytest.mark.parametrize("removal", ['del state["scheduler"]', 'state.pop("scheduler")'])
def test_an_entry_that_is_taken_out_again(removal, understand):
    report = understand.report(script(save=SAVE.replace("torch.save", f"{removal}\ntorch.save")))
    assert [row.saved for row in report.runs[0].state if row.role == "scheduler"] == ["no"]
    assert len(report.findings) == 1


def over_a_registry(registry):
    restore = """
    saved = torch.load("last.pt")
    for name, part in parts.items():
        part.load_state_dict(saved[name])
    start = saved["epoch"]
    """
    save = 'torch.save({name: part.state_dict() for name, part in parts.items()} | {"epoch": epoch + 1}, "last.pt")'
    return script(build=BUILD + registry, restore=resuming(restore), save=save)


def test_a_comprehension_over_a_registry(understand):
    understand(over_a_registry(REGISTRY))


@pytest.mark.parametrize("size", [30, 100])
def test_a_registry_too_long_to_unroll_gives_no_false_alarm(size, understand):
    heads = "".join(f'"head{n}": torch.nn.Linear(4, 1), ' for n in range(size))
    assert understand.report(over_a_registry(REGISTRY.replace("{", "{" + heads))).findings == ()


@pytest.mark.parametrize(
    ("constants", "key"),
    [
        ('SCHEDULER = "scheduler"', "keys.SCHEDULER"),
        ('class Keys:\n    SCHEDULER = "scheduler"', "keys.Keys.SCHEDULER"),
        ('import enum\nclass Keys(enum.Enum):\n    SCHEDULER = "scheduler"', "keys.Keys.SCHEDULER.value"),
    ],
    ids=["module", "class", "enum"],
)
def test_keys_that_are_held_in_constants(constants, key, understand):
    understand({"keys.py": constants, "train.py": script("import keys", save=SAVE.replace('"scheduler"', key))})


def test_getattr_and_setattr_over_constant_names(understand):
    head = """
    class Holder:
        PARTS = (
            "model",
            "optimizer",
            "scheduler",  # scheduler
        )
        NUMBERS = ["epoch"]
    """
    build = "holder = Holder()\nholder.model, holder.optimizer, holder.scheduler = model, optimizer, scheduler"
    restore = """
    holder.epoch = 0
    if os.path.exists("last.pt"):
        saved = torch.load("last.pt")
        for name in holder.PARTS:
            getattr(holder, name).load_state_dict(saved[name])
        for name in holder.NUMBERS:
            setattr(holder, name, saved[name])
    start = holder.epoch
    """
    save = """
    holder.epoch = epoch + 1
    state = {name: getattr(holder, name).state_dict() for name in holder.PARTS}
    state.update({name: getattr(holder, name) for name in holder.NUMBERS})
    torch.save(state, "last.pt")
    """
    understand(script(head, build=BUILD + build, restore=restore, save=save))


def test_several_files_for_one_checkpoint(understand):
    restore = """
    model.load_state_dict(torch.load("out/model.pt"))
    optimizer.load_state_dict(torch.load(os.path.join("out", "optimizer.pt")))
    scheduler.load_state_dict(torch.load(Path("out") / "scheduler.pt"))  # scheduler
    start = torch.load("last.pt")["epoch"]
    """
    save = """
    torch.save(model.state_dict(), "out/model.pt")
    torch.save(optimizer.state_dict(), "out/optimizer.pt")
    torch.save(scheduler.state_dict(), "out/scheduler.pt")  # scheduler
    torch.save({"epoch": epoch + 1}, "last.pt")
    """
    understand(script("from pathlib import Path", restore=resuming(restore), save=save))


def test_values_that_are_returned_in_tuples(understand):
    everything = "model, optimizer, scheduler, loader"
    head = f"def build():\n{block(BUILD, 1)}    return {everything}\n"
    head += f"def load(model, optimizer, scheduler):\n{block(RESTORE, 1)}    return model, (start, 0.0)"
    restore = "model, (start, _) = load(model, optimizer, scheduler)"
    understand(script(head, build=f"{everything} = build()", restore=restore))


def test_nested_dicts(understand):
    restore = RESTORE.replace('torch.load("last.pt")', 'torch.load("last.pt")["training"]')
    understand(script(restore=restore, save=SAVE.replace("save(state", 'save({"training": state}')))


PROGRESS = """\
import json
def write(n):
    with open("at.json", "w") as file:
        json.dump({"n": n}, file)
def read():
    with open("at.json") as file:
        return json.load(file)
def first(record):
    return record["n"]
"""


def test_a_counter_comes_back_from_json_through_helpers_that_touch_no_other_state(understand):
    restore = RESTORE.replace('saved["epoch"]', "at.first(at.read())")
    save = SAVE.replace('    "epoch": epoch + 1,\n', "") + "at.write(epoch + 1)"
    files = {"train.py": script("import at", restore=restore, save=save), "at.py": PROGRESS}
    understand(files)
    assert ("counter", "yes", "yes") in statuses(understand.report(files).runs[0])


def test_one_load_that_comes_too_early_for_two_objects_is_one_finding(tmp_path):
    text = (FIXTURES / "load-before-prepare/faulty/flat/train.py").read_text()
    assert [each.code for each in lint(write(tmp_path, {"train.py": text})).findings] == ["RSM605"]


def test_two_objects_that_one_load_leaves_out_are_both_reported(tmp_path):
    restore = RESTORE.replace('(saved["optimizer"])', '(saved["optimizer"])  # scheduler')
    files = without("scheduler", {"train.py": restore})
    found = lint(write(tmp_path, {"train.py": script(restore=files["train.py"])})).findings
    assert [(each.code, each.message.split("`")[1]) for each in found] == [
        ("RSM305", "optimizer"),
        ("RSM305", "scheduler"),
    ]
