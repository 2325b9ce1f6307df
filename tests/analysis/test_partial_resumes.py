"""Resumes that have lost their main restore, and still show by some other sign that they are resumes."""

import pytest

from tests.analysis.scripts import BUILD, IMPORTS, STEP, block, script, without
from tests.analysis.test_signs_of_resuming import PARSER
from tests.rules.linting import codes, concise

KEEPER = """
def keep(**numbers):
    torch.save({**numbers, **{name: part.state_dict() for name, part in parts.items()}}, "last.pt")
def bring_back(path):
    saved = torch.load(path)
    for name, part in parts.items():
        assert name in saved
        part.load_state_dict(saved[name])  # load
    return {name: value for name, value in saved.items() if name not in parts}
parts = {"model": model, "optimizer": optimizer, "scheduler": scheduler}
"""
FOLDERS = """
import accelerate
import safetensors.torch
accelerator = accelerate.Accelerator()
model, optimizer, scheduler = accelerator.prepare(model, optimizer, scheduler)
start = 0
if os.path.isdir("run"):
    newest = max(os.listdir("run"), key=lambda name: int(name.split("-")[1]))
    accelerator.load_state(os.path.join("run", newest))  # load
    model.load_state_dict(torch.load(os.path.join(FOLDER, newest, "weights", "pytorch_model.bin")))
    start = int(newest.split("-")[1])
for epoch in range(start, 10):
    for batch in loader:
STEP
    accelerator.save_state(os.path.join("run", f"epoch-{epoch + 1}"))
""".replace("STEP\n", block(STEP, 2))


@pytest.mark.parametrize(
    ("flag", "is_offer"),
    [
        ("--resume-epoch", True),
        ("--resume_to_checkpoint", True),
        ("--continue-training", True),
        ("--continue_from", True),
        ("--no-resume", False),
        ("--resume-wandb-run", False),
        ("--continue-on-error", False),
    ],
)
def test_what_the_name_of_an_option_promises(understand, flag, is_offer):
    report = understand.report(script(PARSER.format(repr(flag)), restore="start = 0"))
    assert codes(report) == ["RSM305"] * is_offer


def test_counts_that_come_back_among_the_leftovers(understand):
    loop = f"while done < 9:\n    done += 1\n    for batch in loader:\n{block(STEP, 2)}    keep(done=done)\n"
    files = {"train.py": f'{IMPORTS}{BUILD}{KEEPER}done = bring_back("last.pt").get("done", 0)\n{loop}'}
    assert concise(understand.report(files)) == ""
    assert set(codes(understand.report(without("load", files)))) == {"RSM305"}


@pytest.mark.parametrize(("folder", "resumes"), [('"run"', True), ('"released"', False)])
def test_weights_from_within_a_folder_that_a_library_fills(understand, folder, resumes):
    files = {"train.py": IMPORTS + BUILD + FOLDERS.replace("FOLDER", folder)}
    report = understand.report(without("load", files))
    assert [run.resumes for run in report.runs] == [resumes]
    assert ("RSM305" in codes(report)) == resumes


def test_an_option_that_gives_the_epoch_to_resume_from(understand):
    restore = """
        start = args.resume_epoch
        if start > 0:
            print("resuming")
            saved = torch.load(f"{start}.pt")  # load
            model.load_state_dict(saved["model"])  # load
            optimizer.load_state_dict(saved["optimizer"])  # load
            scheduler.load_state_dict(saved["scheduler"])  # load
    """
    text = script(PARSER.format('"--resume-epoch"'), restore=restore).replace('"last.pt"', 'f"{epoch + 1}.pt"')
    assert concise(understand.report(text)) == ""
    assert codes(understand.report(without("load", {"train.py": text}))) == ["RSM305"]


def test_pretrained_weights_from_the_config_that_names_the_checkpoint(understand):
    """Both paths are fields of what one call gives, which does not make them one file."""
    head = """
        import importlib, sys
        options = importlib.import_module(sys.argv[1]).options
        model.load_state_dict(torch.load(options.backbone))
    """
    lines = [line for line in FOLDERS.splitlines(keepends=True) if "FOLDER" not in line]
    text = IMPORTS + BUILD + block(head) + "".join(lines).replace('"run"', "options.folder")
    report = understand.report(without("load", {"train.py": text}))
    assert [run.resumes for run in report.runs] == [False]
    assert codes(report) == ["RSM305"]
