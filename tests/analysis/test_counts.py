"""Counts that come back wrong: each way to write one, with the numbers that are right and those that are one off."""

import pytest

from tests.analysis.scripts import IMPORTS, block
from tests.rules.linting import concise

HEAD = f"""{IMPORTS}\
import argparse
from itertools import islice
from accelerate import skip_first_batches
parser = argparse.ArgumentParser()
parser.add_argument("--lr", type=float, default=0.1)
parser.add_argument("--first", type=int, default=0)
parser.add_argument("--anew", action="store_true")
args = parser.parse_args()
model = torch.nn.Linear(4, 1)
optimizer = torch.optim.AdamW(model.parameters())
loader = DataLoader(torch.ones(64, 4), batch_size=4)
def train(batch):
    optimizer.zero_grad()
    model(batch).sum().backward()
    optimizer.step()
def save(**more):
    torch.save({{"model": model.state_dict(), "optimizer": optimizer.state_dict(), **more}}, "last.pt")
def load():
    saved = torch.load("last.pt")
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    return saved
"""


def found(understand, code, *parts):
    """The messages of one rule, for a run that is seen to resume."""
    report = understand.report(HEAD + "".join(map(block, parts)))
    assert [run.resumes for run in report.runs] == [True], concise(report)
    return [finding.message for finding in report.findings if finding.code == code]


def says(messages, words):
    return len(messages) == 1 and words in messages[0] if words else not messages


POSITION = """
start = done = 0
if os.path.exists("last.pt"):
    saved = load()
    start, done = saved["epoch"], saved["done"]
for epoch in range(start, 10):
"""
# Each skips `done` batches, and leaves the index of the current one in `i`.
SKIPS = {
    "continue": "for i, batch in enumerate(loader):\n    if i < done:\n        continue",
    "turned": "for i, batch in enumerate(loader):\n    if epoch == start and done > i:\n        continue",
    "from-one": "for n, batch in enumerate(loader, 1):\n    if n <= done:\n        continue\n    i = n - 1",
    "by-hand": "i = -1\nfor batch in loader:\n    i += 1\n    if i < done:\n        continue",
    "countdown": "for i, batch in enumerate(loader):\n    if done > 0:\n        done -= 1\n        continue",
    "numbered-first": "for i, batch in islice(enumerate(loader), done, None):\n    pass",
    "numbered-after": "for i, batch in enumerate(islice(loader, done, None), done):\n    pass",
    "shifted": "for n, batch in enumerate(islice(loader, done, None)):\n    i = n + done",
    "accelerate": "rest = skip_first_batches(loader, done) if epoch == start else loader\n"
    "for i, batch in enumerate(rest, done):\n    pass",
    "next": "it = iter(loader)\nfor _ in range(done):\n    next(it)\nfor i, batch in enumerate(it, done):\n    pass",
    "next-twice": "it = iter(loader)\nfor _ in range(done):\n    next(it)\n"
    "for i in range(done, len(loader)):\n    batch = next(it)",
    "drain": "it = iter(loader)\nfor _ in islice(it, done):\n    pass\nfor i, batch in enumerate(it, done):\n    pass",
    "break": "it = iter(loader)\nif done:\n    for n, _ in enumerate(it, 1):\n        if n == done:\n"
    "            break\nfor i, batch in enumerate(it, done):\n    pass",
}


@pytest.mark.parametrize("skip", SKIPS)
@pytest.mark.parametrize(
    ("turn", "words"),
    [
        ("train(batch); save(epoch=epoch, done=i)", "one batch fewer"),
        ("train(batch); save(epoch=epoch, done=i + 1)", ""),
        ("save(epoch=epoch, done=i); train(batch)", ""),
        ("save(epoch=epoch, done=i + 1); train(batch)", "one batch more"),
    ],
)
def test_a_saved_position(understand, skip, turn, words):
    loop = block(POSITION) + block(SKIPS[skip], 1) + block(turn, 2) + block("done = 0", 1)
    assert says(found(understand, "RSM113", loop), words)


@pytest.mark.parametrize(("saved", "words"), [("i", ""), ("i + 1", "one batch more")])
def test_a_skip_up_to_and_including_the_index(understand, saved, words):
    turn = SKIPS["continue"].replace("<", "<=") + f"\n    train(batch); save(epoch=epoch, done={saved})"
    loop = block(POSITION.replace("start = done = 0", "start, done = 0, -1")) + block(f"{turn}\ndone = -1", 1)
    assert says(found(understand, "RSM113", loop), words)


STEPS = """
step = 0
if os.path.exists("last.pt"):
    step = load()["step"]
start, done = {first}, {done}
for epoch in range(start, 10):
"""


@pytest.mark.parametrize("skip", ["continue", "countdown", "numbered-after", "accelerate", "next"])
@pytest.mark.parametrize(
    ("done", "words"),
    [
        ("step", "the whole run"),
        ("step % len(loader)", ""),
        ("step - step // len(loader) * len(loader)", ""),
        ("divmod(step, len(loader))[1]", ""),
        ("step % args.first", ""),
        ("(step - 1) % len(loader) if step else 0", "one batch fewer"),
    ],
)
def test_a_position_from_the_total(understand, skip, done, words):
    turn = block("train(batch); step += 1; save(step=step)", 2) + block("done = 0", 1)
    loop = block(STEPS.format(first="step // len(loader)", done=done)) + block(SKIPS[skip], 1) + turn
    assert says(found(understand, "RSM113", loop), words)


def test_the_total_counts_down_through_all_epochs(understand):
    loop = block(STEPS.format(first="0", done="step")) + block(SKIPS["countdown"], 1)
    assert not found(understand, "RSM113", loop + block("train(batch); step += 1; save(step=step)", 2))


def test_one_stale_count_is_one_finding(understand):
    loop = block(STEPS.format(first="step // len(loader)", done="step % len(loader)")) + block(SKIPS["continue"], 1)
    loop += block("train(batch); save(step=step); step += 1", 2) + block("done = 0", 1)
    assert says(found(understand, "RSM402", loop), "that step again")
    assert not found(understand, "RSM113", loop)


@pytest.mark.parametrize(
    ("read", "turn", "end", "words"),
    [
        ("", "train(batch); save(step=step); step += 1", "", "that step again"),
        (" + 1", "train(batch); save(step=step); step += 1", "", ""),
        ("", "train(batch); step += 1; save(step=step)", "", ""),
        ("", "step += 1; train(batch); save(step=step)", "", ""),
        ("", "save(step=step); train(batch); step += 1", "", ""),
        (" + 1", "train(batch); step += 1; save(step=step)", "", "leaves out"),
        ("", "train(batch); step += 1", "save(step=step)", ""),
        (" + 1", "train(batch); step += 1", "save(step=step)", "leaves out"),
        (" + 1", "train(batch); step += 1", "save(step=step - 1)", ""),
    ],
)
@pytest.mark.parametrize("use", ['optimizer.param_groups[0]["lr"] = 1 / (1 + step)', "print(step)"])
def test_a_count_of_steps_across_epochs(understand, read, turn, end, words, use):
    loop = f"""
    step = 0
    if os.path.exists("last.pt"):
        step = load()["step"]{read}
    for epoch in range(10):
        for batch in loader:
            {use}
            {turn}
        {end}
    """
    assert says(found(understand, "RSM402", loop), "" if "print" in use else words)


@pytest.mark.parametrize(("saved", "words"), [("step", "that step again"), ("step + 1", "")])
def test_a_count_of_accumulated_steps(understand, saved, words):
    loop = f"""
    step = load()["step"] if os.path.exists("last.pt") else 0
    while step < 1000:
        for i, batch in enumerate(loader):
            model(batch).sum().backward()
            if i % 4 == 3:
                optimizer.step()
                save(step={saved})
                step += 1
    """
    assert says(found(understand, "RSM402", loop), words)


SCHEDULED = """
scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 3)
start, best = 0, 0.0
if os.path.exists("last.pt"):
    saved = load()
    scheduler.load_state_dict(saved["scheduler"])
    start, best = saved["epoch"], saved["best"]
"""
EPOCHS = """
for epoch in range(start, 10):
    {opening}
    for batch in loader:
        train(batch)
    {closing}
    score = model(torch.ones(4)).item()
    best = max(best, score)
    save(epoch=epoch + 1, best=best, scheduler=scheduler.state_dict())
"""
RATE = 'for group in optimizer.param_groups: group["lr"] '


@pytest.mark.parametrize(
    ("then", "opening", "closing", "words"),
    [
        (f"{RATE}= args.lr", "", "scheduler.step()", "configured rate"),
        (f'config = {{"lr": 0.1}}\n{RATE}= config["lr"] * 2', "", "scheduler.step()", "configured rate"),
        (f'import json\n{RATE}= json.load(open("c.json"))["lr"]', "", "scheduler.step()", "configured rate"),
        ('optimizer.param_groups[0]["lr"] = 0.1', "", f"{RATE}*= 0.9", "configured rate"),
        (f"if args.anew:\n    {RATE}= args.lr", "", "scheduler.step()", ""),
        (f"{RATE}= args.lr", "", "", ""),
        (f"{RATE}= args.lr", f"{RATE}= args.lr * 0.9**epoch", "", ""),
        (f"{RATE}= args.lr * 0.9**start", "", "scheduler.step()", ""),
        (f"{RATE}= scheduler.get_last_lr()[0]", "", "scheduler.step()", ""),
        (f'{RATE}= group["lr"] / 2', "", "scheduler.step()", ""),
        (f"{RATE}= args.lr\nfor _ in range(start): scheduler.step()", "", "scheduler.step()", ""),
        ("start = args.first", "", "scheduler.step()", "overwrites `start`"),
        ("best = args.lr", "", "scheduler.step()", "overwrites `best`"),
        ("start = args.first or start", "", "scheduler.step()", ""),
        ("start = max(start, args.first)", "", "scheduler.step()", ""),
        ("if args.first: start = args.first", "", "scheduler.step()", ""),
        ("import ranks\nstart = ranks.agreed()", "", "scheduler.step()", ""),
        ("start = scheduler.last_epoch", "", "scheduler.step()", ""),
    ],
)
def test_a_configured_value_after_the_restore(understand, then, opening, closing, words):
    assert says(found(understand, "RSM307", SCHEDULED, then, EPOCHS.format(opening=opening, closing=closing)), words)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ('start = load()["epoch"]', "is a local"),
        ('global start; start = load()["epoch"]', ""),
        ('total = load()["total"]', "`epoch` starts over"),
    ],
)
def test_a_restored_value_in_a_local(understand, lines, words):
    loop = f"""
    start, total = 0, 10
    def resume():
        {lines}
    if os.path.exists("last.pt"):
        resume()
    for epoch in range(start, total):
        for batch in loader:
            train(batch)
        save(epoch=epoch + 1, total=total)
    """
    assert says(found(understand, "RSM401", loop), words)
