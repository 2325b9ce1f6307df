"""Sound trainers that look faulty, each beside the small change that does make it faulty."""

import pytest

from tests.analysis.scripts import BUILD, IMPORTS, RESTORE, SAVE, STEP, block, script, without
from tests.rules.linting import codes, concise

SAVE_FINISHED = SAVE.replace("epoch + 1", "epoch")
RESTORE_NEXT = RESTORE.replace('saved["epoch"]', 'saved["epoch"] + 1')


def found(understand, text):
    report = understand.report(text)
    assert any(run.resumes for run in report.runs)
    return codes(report)


def test_a_later_stage_that_saves_before_its_first_update(understand):
    loops = "for epoch in range(start, 10):\n" + block(SAVE_FINISHED, 1) + "    for batch in loader:\n" + block(STEP, 2)
    stage = "def stage():\n" + block(BUILD + RESTORE + loops, 1)
    assert found(understand, IMPORTS + stage + "stage()\nstage()\n") == []


@pytest.mark.parametrize(("leave", "expected"), [("continue", []), ("pass", ["RSM402"])])
def test_a_save_in_a_turn_that_only_evaluates(leave, expected, understand):
    early = f'    if os.environ.get("EVALUATE"):\n{block(SAVE_FINISHED, 2)}        {leave}\n    for batch'
    text = script(restore=RESTORE_NEXT, save=SAVE_FINISHED).replace("    for batch", early)
    assert found(understand, text) == expected


@pytest.mark.parametrize(
    ("test", "is_sound"),
    [("epoch + 1 >= epochs", True), ("epoch == epochs - 1", True), ("epoch + 1 < epochs", False), ("epoch > 2", False)],
)
def test_a_last_save_that_asks_whether_training_is_over(test, is_sound, understand):
    loops = "for epoch in range(start, epochs):\n    for batch in loader:\n" + block(STEP, 2) + block(SAVE, 1)
    ending = f"finally:\n    if {test}:\n" + block(SAVE, 2)
    text = IMPORTS + 'epochs = int(os.environ["EPOCHS"])\n' + BUILD + RESTORE + "try:\n" + block(loops, 1) + ending
    assert (found(understand, text) == []) is is_sound


@pytest.mark.parametrize(
    ("turns", "depth", "expected"),
    [
        ("len(loader)", 1, []),
        ("len(loader.dataset) // 4", 1, []),
        ("len(loader)", 2, ["RSM102"]),
        ("len(loader) // 2", 1, ["RSM102"]),
        ("5", 1, ["RSM102"]),
    ],
)
def test_epochs_that_are_counted_off_one_iterator(turns, depth, expected, understand):
    endless = "def endless():\n    while True:\n        yield from loader\nbatches = endless()\n"
    loops = f"for epoch in range(start, 10):\n    for _ in range({turns}):\n        batch = next(batches)\n"
    text = IMPORTS + BUILD + RESTORE + endless + loops + block(STEP, 2) + block(SAVE, depth)
    assert found(understand, text) == expected


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("iter(self.plan)", []),
        ("iter(self.plan[self.epoch :])", ["RSM204"]),
        ("iter(self.turned())", ["RSM204"]),
        ("iter(list(super().__iter__()))", ["RSM204"]),
    ],
)
def test_a_distributed_sampler_with_an_order_of_its_own(order, expected, understand):
    head = f"""
    class Planned(torch.utils.data.DistributedSampler):
        def turned(self):
            return self.plan[self.epoch :]
        def __iter__(self):
            return {order}
    """
    build = BUILD.replace("batch_size=4", "sampler=Planned(range(64))")
    assert found(understand, script(head, build=build)) == expected


@pytest.mark.parametrize(("moved", "expected"), [("start - 1", []), ("-1", ["RSM305"])])
def test_a_scheduler_that_gets_its_step_through_its_options(moved, expected, understand):
    *_, made, _ = BUILD.splitlines(keepends=True)
    restore = without("scheduler", {"": RESTORE})[""] + f'    config["schedule"]["last_epoch"] = {moved}\n'
    restore += made.replace("100", '**config["schedule"]')
    head = 'import json\nconfig = json.load(open("config.json"))'
    assert found(understand, script(head, build=BUILD.replace(made, ""), restore=restore)) == expected


@pytest.mark.parametrize(("epochs", "expected"), [("1_000_000", []), ("100", ["RSM401"])])
def test_epochs_that_are_meant_never_to_run_out(epochs, expected, understand):
    text = script(step=STEP + "start += 1", save=SAVE.replace("epoch + 1", "start"))
    assert found(understand, text.replace("range(start, 10)", f"range({epochs})")) == expected


@pytest.mark.parametrize("other", ["ExponentialLR(optimizer, 0.9)", "LambdaLR(optimizer, lambda _: 1)"])
def test_a_scheduler_without_state_excuses_none_that_an_option_puts_in_its_place(other, understand):
    *_, made, _ = BUILD.splitlines(keepends=True)
    either = f'if os.environ.get("COSINE"):\n    {made}else:\n    scheduler = torch.optim.lr_scheduler.{other}\n'
    build = BUILD.replace(made, either)
    assert found(understand, script(build=build)) == []
    assert found(understand, script(build=build, restore=without("scheduler", {"": RESTORE})[""])) == ["RSM305"]


PARSED_INTO_DATACLASSES = """
from accelerate import Accelerator
from transformers import AutoModel, AutoProcessor, AutoTokenizer, HfArgumentParser, TrainingArguments
about_model, options = HfArgumentParser((ModelOptions, TrainingArguments)).parse_args_into_dataclasses()
accelerator = Accelerator()
model = AutoModel.from_pretrained(about_model.base)
tokenizer = AutoTokenizer.from_pretrained(about_model.base)
if accelerator.is_main_process:
    tokenizer.save_pretrained(options.output_dir)
processor = AutoProcessor.from_pretrained(options.output_dir)
optimizer = torch.optim.AdamW(model.parameters())
model, optimizer = accelerator.prepare(model, optimizer)
start = 0
if options.resume_from_checkpoint:
    accelerator.load_state(options.resume_from_checkpoint)  # load
    start = int(options.resume_from_checkpoint.split("-")[-1])  # count
    pass
for epoch in range(start, 10):
    accelerator.backward(model(torch.ones(4)).sum())
    optimizer.step()
    accelerator.save_state(f"{options.output_dir}/epoch-{epoch + 1}")
    tokenizer.save_pretrained(options.output_dir)
"""


def test_neither_base_weights_nor_a_file_that_is_read_back_make_a_resume(understand):
    files = {"train.py": IMPORTS + PARSED_INTO_DATACLASSES}
    assert found(understand, files) == []
    report = understand.report(without("load", files))
    assert codes(report) == ["RSM305"]
    assert not any(run.resumes for run in report.runs)
    assert "`resume_from_checkpoint`" in concise(understand.report(without("count", without("load", files))))


def test_a_network_that_is_put_together_from_many_optional_layers(understand):
    added = (f'if "{each}" in os.environ["LAYERS"]:\n    layers.append(torch.nn.Linear(4, 4))\n' for each in range(20))
    flatten = """
    flat = []
    for layer in layers:
        if isinstance(layer, torch.nn.Sequential):
            for inner in layer.children():
                flat.append(inner)
        else:
            flat.append(layer)
    """
    build = BUILD.replace("Linear(4, 1)", "Sequential(*flat)")
    understand(script("layers = []\n" + "".join(added) + block(flatten), build=build))


def test_an_endless_count_of_epochs_is_blamed_only_for_what_it_decides(understand):
    text = script(step=STEP + "start += 1", save=SAVE.replace("epoch + 1", "start"))
    text = text.replace("range(start, 10):", "range(1_000_000):\n    torch.manual_seed(epoch)")
    assert "`epoch` starts over after a resume, and it decides" in concise(understand.report(text))
