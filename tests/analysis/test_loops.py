"""The forms of a batch loop, and the saves that can cut one short."""

import pytest

from tests.analysis.scripts import BUILD, IMPORTS, SAVE, STEP, block, script
from tests.rules.linting import codes, concise

HEAD = f"""{IMPORTS}
import itertools, signal
from tqdm import tqdm
{BUILD.replace("DataLoader", "StatefulDataLoader")}
step = 0
if os.path.exists("last.pt"):
    saved = torch.load("last.pt")
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    scheduler.load_state_dict(saved["scheduler"])
    loader.load_state_dict(saved["loader"])  # loader
    step = saved["step"]

def save(*_):
    state = dict(model=model.state_dict(), optimizer=optimizer.state_dict(), scheduler=scheduler.state_dict())
    state["loader"] = loader.state_dict()  # loader
    torch.save(dict(state, step=step), "last.pt")

def forever(source):
    while True:
        yield from source

def on_device(source):
    for batch in source:
        yield batch.cuda()
"""
UPDATE = STEP + "step += 1\n"
LOOPS = {
    "for": "for batch in loader:",
    "tqdm": "for batch in tqdm(loader):",
    "while with next": "batches = iter(loader)\nwhile step < 1000:\n    batch = next(batches)",
    "range with next": "batches = iter(loader)\nfor _ in range(step, 1000):\n    batch = next(batches)",
    "restart when exhausted": """
        batches = iter(loader)
        while step < 1000:
            try:
                batch = next(batches)
            except StopIteration:
                batches = iter(loader)
                batch = next(batches)
        """,
    "endless generator": "for batch in forever(loader):",
    "wrapping generator": "for batch in on_device(loader):",
    "generator expression": "for batch in (each.cuda() for each in loader):",
    "next of a generator": "batches = forever(on_device(loader))\nwhile step < 1000:\n    batch = next(batches)",
}
EPOCHS = f"while step < 1000:\n    for batch in loader:\n{block(UPDATE, 2)}"
PREEMPTIONS = {
    "signal handler": f"signal.signal(signal.SIGTERM, save)\n{EPOCHS}",
    "lambda as handler": f"signal.signal(signal.SIGTERM, lambda number, frame: save())\n{EPOCHS}",
    "except": f"try:\n{block(EPOCHS, 1)}except KeyboardInterrupt:\n    save()\n",
    "finally": f"try:\n{block(EPOCHS, 1)}finally:\n    save()\n",
    "flag set by a handler": (
        "stop = False\ndef ask(*_):\n    global stop\n    stop = True\nsignal.signal(signal.SIGTERM, ask)\n"
        f"{EPOCHS}        if stop:\n            save()\n            raise SystemExit\n"
    ),
}


@pytest.mark.parametrize("form", LOOPS)
def test_a_save_among_the_batches_needs_the_position(form, understand):
    loop = block(LOOPS[form]) + block(UPDATE + "if step % 50 == 0:\n    save()", 1)
    understand(HEAD + loop, lost="loader", code="RSM102")


@pytest.mark.parametrize("way", PREEMPTIONS)
def test_a_save_on_preemption_needs_the_position(way, understand):
    understand(HEAD + PREEMPTIONS[way], lost="loader", code="RSM102")


def without_position(loop):
    return "".join(line for line in HEAD.splitlines(keepends=True) if "# loader" not in line) + loop


@pytest.mark.parametrize("save", ["    save()\n", "save()\n"], ids=["between epochs", "after training"])
def test_other_saves_do_not(save, understand):
    report = understand.report(without_position(EPOCHS + save))
    assert (concise(report), report.runs[0].resumes) == ("", True)


def test_a_loader_for_evaluation_needs_nothing(understand):
    evaluation = "with torch.no_grad():\n    for batch in held_out:\n        print(model(batch))\nsave()"
    loop = "held_out = StatefulDataLoader(torch.ones(8, 4))\nfor batch in loader:\n" + block(UPDATE + evaluation, 1)
    assert codes(understand.report(HEAD + loop)) == []
    [finding] = understand.report(without_position(loop)).findings
    assert "`loader`" in finding.message


def test_a_best_score_is_seen_in_a_test_that_is_too_intricate_to_keep(understand):
    wanted = " or ".join(f"epoch % {number}" for number in range(2, 13))
    save = f"""{SAVE}score = evaluate(model)
if ({wanted}) and (best is None or score < best):
    best = score
    torch.save(model.state_dict(), "best.pt")
"""
    report = understand.report(script("from elsewhere import evaluate\nbest = None", save=save))
    assert [finding.code for finding in report.findings] == ["RSM404"]
