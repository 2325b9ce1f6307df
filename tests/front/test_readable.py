"""What a person reads of a large trainer: each thing once, in its own words, within a terminal, the worst first."""

import json

import pytest

from resumelint.report.console import WIDTH
from tests.analysis.scripts import BUILD, IMPORTS, RESTORE, SAVE, STEP, block, script, without

NO_SCHEDULER = without("scheduler", {"": script()})[""]
IDLE = f"{IMPORTS}{BUILD}for batch in loader:\n{block(STEP, 1)}"


def state(project):
    [run] = json.loads(project.lint("--inventory", "--output-format", "json").out)
    return run["state"]


def saving_inside(head="", build=BUILD, first="pass", period="5"):
    """A trainer that counts its steps, and saves inside the epoch."""
    save = SAVE.replace('"epoch": epoch + 1', '"epoch": epoch, "done": index + 1')
    return (
        f"{IMPORTS}{block(head)}{build}done = 0\n{RESTORE}    done = saved['done']\n"
        "for epoch in range(start, 10):\n    for index, batch in enumerate(loader):\n"
        f"{block(first, 2)}{block(STEP, 2)}        if index % {period} == 0:\n{block(save, 3)}    done = 0\n"
    )


def test_a_related_place_is_given_once(project):
    project.write("train.py", "".join(line for line in NO_SCHEDULER.splitlines(True) if '"optimizer"' not in line))
    related = [each["message"] for finding in project.findings() for each in finding["related"]]
    assert related.count("the checkpoint is read here") == 2
    assert project.lint().out.count("the checkpoint is read here") == 1


def test_only_a_save_is_said_to_write_the_checkpoint(project):
    project.write("parts.py", "def gather(model, optimizer):\n    return [model.state_dict(), optimizer.state_dict()]")
    project.write("hooks.py", "import store\ndef after_epoch(state):\n    store.write(state)")
    project.write("store.py", "import torch\ndef write(state):\n    torch.save(state, 'last.pt')")
    text = NO_SCHEDULER.replace('torch.save(state, "last.pt")', "hooks.after_epoch(state)")
    text = text.replace('"epoch": epoch', '"more": parts.gather(model, optimizer), "epoch": epoch')
    project.write("train.py", f"import hooks, parts\n{text}")
    [finding] = project.findings()
    said = {each["filename"]: each["message"] for each in finding["related"]}
    assert said[str(project.folder / "hooks.py")] == "this leads to a save"
    assert [name for name in said if "is written" in said[name]] == [str(project.folder / "store.py")]


def test_a_setting_is_not_named_after_the_parser_that_made_it(project):
    head = """
        import lib
        def parse(fields):
            kwargs = {}
            for f in fields:
                kwargs[f.name] = lib.convert(f)
            return kwargs[f.name]
        config = parse(lib.fields())
    """
    project.write("train.py", saving_inside(head, period="config['checkpoint'].interval"))
    assert "checkpoint every checkpoint.interval steps" in project.lint("--inventory").out


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (saving_inside(first="if index < done:\n    continue"), "batches are skipped by the restored progress"),
        (saving_inside(first="if index < 2:\n    continue"), ""),
        (
            script().replace("batch in loader", "n, batch in enumerate(loader, start)"),
            "checkpoints fall between epochs",
        ),
        (
            saving_inside("import lib", BUILD.replace("DataLoader(", "lib.batches(")),
            "made by code that is not followed",
        ),
    ],
    ids=["by the progress", "by a constant", "only counted", "unseen"],
)
def test_batches_are_said_to_be_skipped_only_where_they_are(text, note, project):
    project.write("train.py", text)
    assert [row["note"] for row in state(project) if row["role"] == "loader"] == [note]


def test_a_name_is_not_listed_under_two_roles(project):
    head = "import lib\ndef put(net, saved):\n    net.head.load_state_dict(saved['head'])"
    build = f"{BUILD}one, other = lib.make(), lib.make()\nfor net in [one]:\n    net.head.parameters()"
    restore = f"{RESTORE}    put(one, saved)\n    put(other, saved)"
    save = SAVE.replace('"epoch"', '"head": one.head.state_dict() if flag else other.head.state_dict(), "epoch"')
    project.write("train.py", script(head, build=build, restore=restore, save=save))
    assert [row["name"] for row in state(project)].count("net.head") == 1


def test_what_takes_one_place_in_the_checkpoint_is_listed_once(project):
    head = "def widen(net):\n    wide = torch.nn.Sequential(net)\n    return wide"
    build = BUILD.replace("optimizer =", "if os.environ.get('WIDE'):\n    model = widen(model)\noptimizer =")
    project.write("train.py", script(head, build=build))
    assert [row["name"] for row in state(project) if row["role"] == "model"] == ["model"]


def test_models_that_one_line_saves_are_listed_apart(project):
    build = f"{BUILD}critic = torch.nn.Linear(4, 1)\nnets = {{'model': model, 'critic': critic}}"
    save = SAVE.replace('"model": model.state_dict()', "**{key: net.state_dict() for key, net in nets.items()}")
    project.write("train.py", script(build=build, save=save, step=f"{STEP}critic(batch).sum().backward()"))
    assert [row["name"] for row in state(project) if row["role"] == "model"] == ["model", "critic"]


@pytest.mark.parametrize("module", ["store", "a_module_whose_name_alone_is_too_long_for_a_column"])
def test_the_inventory_fits_a_terminal(module, project):
    package = "a_package_with_a_very_long_name"
    parts = without("scheduler", {"save": SAVE, "load": f"{RESTORE}return start"})
    functions = [f"def {name}(model, optimizer, epoch):\n{block(text, 1)}" for name, text in parts.items()]
    project.write(f"{package}/{module}.py", IMPORTS + "".join(functions))
    restore = "lib.a_function_with_a_long_name_that_keeps_it(scheduler)\nstart = store.load(model, optimizer, 0)"
    head = f"import lib\nfrom {package} import {module} as store"
    project.write("train.py", script(head, restore=restore, save="store.save(model, optimizer, epoch)"))
    shown = project.lint("--inventory").out
    assert max(map(len, shown.splitlines())) <= WIDTH
    assert f"{package}/{module}.py" in shown
    assert "handed to `lib.a_function_with_a_long_name_that_keeps_it`" in shown


def test_loops_that_keep_nothing_take_a_line_each_and_come_last(project):
    for n in range(5):
        project.write(f"tests/test_{n}.py", IDLE)
    project.write("train.py", script())
    lines = project.lint("--inventory").out.splitlines()
    assert lines[0].startswith("train.py:")
    assert [line for line in lines if "test_" in line] == [f"  tests/test_{n}.py: 9" for n in range(5)]


def test_errors_come_before_warnings(project):
    project.write("a.py", script(head="torch.manual_seed(0)").replace("batch_size=4", "batch_size=4, shuffle=True"))
    project.write("b.py", NO_SCHEDULER)
    assert [finding["severity"] for finding in project.findings()] == ["warning", "error"]
    labels = [line.split("[")[0] for line in project.lint().out.splitlines() if "[RSM" in line]
    assert labels == ["error", "warning"]


@pytest.mark.parametrize(
    ("before", "inside", "rows"), [("made = torch.Generator()", "", 1), ("", "made = torch.Generator()", 0)]
)
def test_a_generator_that_each_turn_makes_anew_is_no_state(before, inside, rows, project):
    project.write("train.py", script(build=BUILD + before, step=f"{STEP}{inside}\ntorch.randn(4, generator=made)"))
    assert [row["role"] for row in state(project)].count("generator") == rows


def test_pretrained_weights_are_not_shown_as_the_restore(project):
    build = BUILD.replace("torch.nn.Linear(4, 1)", "AutoModel.from_pretrained(sys.argv[1])")
    build += "accelerator = Accelerator()\nmodel, optimizer = accelerator.prepare(model, optimizer)"
    head = "import sys\nfrom accelerate import Accelerator\nfrom transformers import AutoModel"
    restore, save = "start = 0\naccelerator.load_state(sys.argv[2])", "accelerator.save_state(sys.argv[3])"
    text = script(head, build=build, restore=restore, save=f"{save}\nmodel.save_pretrained(sys.argv[3])")
    project.write("train.py", text)
    [model] = [row for row in state(project) if row["role"] == "model"]
    assert "load_state" in text.splitlines()[model["restored"]["place"]["row"] - 1]
