"""Scripts in which something else leans on what a rewriting fix would change."""

import re

import pytest

from tests.repairs.fixing import fix_script
from tests.repairs.shapes import NUMBERED, script
from tests.rules.linting import lint, write

EPOCHS = """\
import os
import torch
{head}
model = torch.nn.Linear(3, 3)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
start = 0
if os.path.exists("last.pt"):
    saved = torch.load("last.pt")
    model.load_state_dict(saved["model"])
    {resume}
{before}
for epoch in range(start, 30):
    loss = model(torch.randn(3)).square().mean()
    loss.backward()
    optimizer.step()
    {turn}
    state = {{"model": model.state_dict(), "epoch": epoch + 1, "rng": torch.get_rng_state()}}
    {save}
{after}
"""
START = 'start = saved["epoch"]'
RNG = 'torch.set_rng_state(saved["rng"])'
PARTS = {"head": "", "resume": f"{START}; {RNG}", "before": "", "turn": "", "after": ""}
RECORD = """score = evaluate(model)
    if score > best:
        best = score
        torch.save(model.state_dict(), "best.pt")"""
BEST = {"head": "from metrics import evaluate\nbest = 0", "turn": RECORD}
SEEDING = "def seed_all():\n    torch.manual_seed(0)\n    torch.backends.cudnn.deterministic = True"


def epochs(**parts):
    return EPOCHS.format_map({"save": 'torch.save(state, "last.pt")'} | PARTS | parts)


def finding(folder, text, code):
    report = lint(write(folder, {"train.py": text}), select=[code])
    assert not report.errors
    [found] = report.findings
    return found


DECLINED = {
    "set up in the first batch": (
        "RSM101",
        "`probe`",
        script(**NUMBERED, guard="if i == 0:\n    probe = x", inputs="probe"),
    ),
    "list that the index looks into": (
        "RSM101",
        "no `seen[i]`",
        script(**NUMBERED, resumed="seen = []", guard="seen.append(x)", inputs="seen[i]"),
    ),
    "batch kept from the turn before": (
        "RSM101",
        "`previous`",
        script(**NUMBERED, guard="if i > 0:\n    print(previous)\nprevious = x"),
    ),
    "running mean that the first epoch starts": (
        "RSM401",
        "`mean`",
        epochs(resume=RNG, turn="mean = loss.item() if epoch == 0 else 0.9 * mean + loss.item()"),
    ),
    "entry of the epoch before": (
        "RSM401",
        "no `log[epoch - 1]`",
        epochs(resume=RNG, before="log = {}", turn="log[epoch] = loss\n    print(epoch and log[epoch - 1])"),
    ),
    "set up in the first epoch": (
        "RSM401",
        "`first_loss`",
        epochs(resume=RNG, turn="if epoch == 0:\n        first_loss = loss.item()\n    print(loss / first_loss)"),
    ),
    "weights that are kept with the record": (
        "RSM404",
        "`kept`",
        epochs(
            head=BEST["head"] + "\nkept = None",
            turn=RECORD + "\n        kept = model.weight.clone()",
            after="print(kept.norm())",
        ),
    ),
    "record that is used as a tensor": ("RSM404", "no `item`", epochs(**BEST, after="print(best.item())")),
    "seed that keeps the ranks apart": (
        "RSM206",
        "every process",
        epochs(before="torch.manual_seed(1 + torch.distributed.get_rank())"),
    ),
    "save in another thread": (
        "RSM503",
        "`pool.submit`",
        epochs(
            head="from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)",
            save='pool.submit(torch.save, state, "last.pt")',
        ),
    ),
    "another library's open": (
        "RSM503",
        "not Python's own",
        epochs(
            head="from fsspec import open", save='with open("last.pt", "wb") as file:\n        torch.save(state, file)'
        ),
    ),
    "average copied between the load and prepare": (
        "RSM605",
        "`average`",
        epochs(
            head="import copy\nfrom accelerate import Accelerator\naccelerator = Accelerator()",
            resume=f'{START}\nmodel = accelerator.prepare(model)\nif start:\n    accelerator.load_state("state")',
            before="average = copy.deepcopy(model)\noptimizer = accelerator.prepare(optimizer)",
            turn='accelerator.save_state("state")',
        ).replace("SGD", "Adam"),
    ),
}
DOUBTED = {
    "mean over the index": (
        "RSM101",
        "`total / (i + 1)`",
        script(loop="total = 0\n" + NUMBERED["loop"], guard="total += x.sum()", shown="i, total / (i + 1)"),
    ),
    "loop variable read after the loop": (
        "RSM402",
        "`loss`",
        epochs(after="print(loss)").replace("epoch + 1", "epoch"),
    ),
    "seeding helper that sets flags": (
        "RSM206",
        "deterministic",
        epochs(head=SEEDING, before="noise = torch.randn(3)\nseed_all()"),
    ),
}


@pytest.mark.parametrize("name", DECLINED)
def test_an_edit_that_would_break_something_is_not_offered(tmp_path, name):
    code, reason, text = DECLINED[name]
    found = finding(tmp_path, text, code)
    assert found.fix is None
    assert reason in found.no_fix.reason
    assert found.no_fix.instead


@pytest.mark.parametrize("name", DOUBTED)
def test_an_edit_that_might_is_unsafe_and_says_why(tmp_path, name):
    code, reason, text = DOUBTED[name]
    fix = finding(tmp_path, text, code).fix
    assert fix.applicability == "unsafe"
    assert reason in " ".join(fix.doubts)


def test_a_late_branch_that_sets_what_it_reads_is_no_obstacle(tmp_path):
    text = epochs(resume=RNG, turn="if epoch > 3:\n        score = loss.item()\n        print(score, loss)")
    assert finding(tmp_path, text, "RSM401").fix.applicability == "safe"


def test_a_number_that_names_the_file_is_shifted_after_the_load(repaired):
    resume = f'{START}; {RNG}\n    optimizer.load_state_dict(torch.load(f"optimizer-{{start}}.pt"))'
    text = epochs(resume=resume, turn='torch.save(optimizer.state_dict(), f"optimizer-{epoch}.pt")')
    assert '{start}.pt"))\n    start += 1\n' in repaired(text.replace("epoch + 1", "epoch"), "RSM402")


LISTED = epochs(
    head='import glob\nfound = sorted(glob.glob("*.pt"))',
    save='torch.save(state, f"epoch-{epoch}.pt")\n'
    '    for old in sorted(glob.glob("*.pt"))[:-2]:\n        os.remove(old)',
).replace('"last.pt"', "found[-1]")


def test_the_resume_and_the_pruning_are_ordered_by_one_fix(tmp_path):
    for code in ("RSM502", "RSM506"):
        edits = finding(tmp_path, LISTED, code).fix.edits
        assert sum("zfill" in edit.content for edit in edits) == 2


def test_a_pruning_that_is_not_in_sight_is_ordered_too(tmp_path):
    edits = finding(tmp_path, LISTED.replace("os.remove(old)", 'os.system(f"rm {old}")'), "RSM502").fix.edits
    assert sum("zfill" in edit.content for edit in edits) == 2


def test_a_shortened_loader_that_is_handed_to_a_function_is_the_whole_one_afterwards(repaired):
    head = """from accelerate import skip_first_batches
loader = torch.utils.data.DataLoader(torch.randn(8, 3))
def train(batches):
    for x in batches:
        model(x).sum().backward()
        optimizer.step()"""
    text = epochs(
        head=head, resume=f'{START}\n    loader = skip_first_batches(loader, saved["done"])', turn="train(loader)"
    )
    assert "train(active_loader)\n    batches_to_skip = 0" in repaired(
        text.replace('"rng":', '"done": epoch % 8, "rng":'), "RSM106"
    )


def test_a_used_iterator_is_shown_made_anew_before_the_load(tmp_path):
    text = """from torchdata.stateful_dataloader.sampler import RandomSampler
indices = iter(RandomSampler(range(9)))
state = indices.state_dict()
next(indices)
indices.load_state_dict(state)
"""
    first, second = finding(tmp_path, text, "RSM104").no_fix.instead.splitlines()
    assert first.startswith("indices = iter(")
    assert second == "indices.load_state_dict(state)"


def test_other_files_keep_their_place_in_the_order(tmp_path):
    fix_script(tmp_path, LISTED)
    [key] = set(re.findall(r"key=(lambda .*str\(p\)\))", (tmp_path / "train.py").read_text()))
    names = ["best.pt", "epoch-9.pt", "epoch-10.pt", "epoch-².pt", "last.pt"]
    as_text = sorted(names)
    assert sorted(as_text, key=eval(key, {"re": re})) == names


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("range(start, 30)", "range(start, 9)"),
        ("epoch-{epoch}", "{loss.item():.4f}-epoch-{epoch}"),
        ("[:-2]:", ":"),
    ],
    ids=["few epochs", "by score", "all of them"],
)
def test_a_text_order_that_does_no_harm_is_not_reported(tmp_path, old, new):
    assert not lint(write(tmp_path, {"train.py": LISTED.replace(old, new)}), select=["RSM506"]).findings
