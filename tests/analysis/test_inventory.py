"""The inventory says what was understood of a run, and what was not."""

import pytest

from tests.analysis.scripts import BUILD, IMPORTS, RESTORE, SAVE, STEP, block, body, script, statuses, without
from tests.analysis.test_loops import EPOCHS, HEAD, PREEMPTIONS

UNSAVED = without("scheduler", {"train.py": script()})["train.py"]


def line_at(location):
    return location.path.read_text().splitlines()[location.start.row - 1].strip()


def row_of(report, role):
    [row] = [row for run in report.runs for row in run.state if row.role == role]
    return row


def test_each_piece_of_state_has_its_places(understand):
    report = understand.report(script())
    [run] = report.runs
    assert line_at(run.location) == "for epoch in range(start, 10):"
    assert [row.role for row in run.state] == ["model", "optimizer", "scheduler", "loader", "counter"]
    optimizer = row_of(report, "optimizer")
    assert optimizer.name == "optimizer"
    assert [line_at(place) for place in (optimizer.built, optimizer.saved_at, optimizer.restored_at)] == [
        "optimizer = torch.optim.AdamW(model.parameters())",
        '"optimizer": optimizer.state_dict(),',
        'optimizer.load_state_dict(saved["optimizer"])',
    ]
    assert run.gaps == ()


def test_lost_state_names_its_rule(understand):
    row = row_of(understand.report(UNSAVED), "scheduler")
    assert (row.saved, row.restored, row.codes) == ("no", "no", ("RSM302",))


def test_state_that_needs_no_saving_says_why(understand):
    row = row_of(understand.report(script()), "loader")
    assert (row.saved, row.codes, row.note) == ("no", (), "checkpoints fall between epochs")


def test_state_that_unseen_code_gets_is_unknown_and_has_no_finding(understand):
    report = understand.report(UNSAVED.replace("start = 0", "import hooks\nhooks.register(scheduler)\nstart = 0"))
    row = row_of(report, "scheduler")
    assert (report.findings, row.saved, row.restored) == ((), "unknown", "unknown")
    assert (row.note, line_at(row.note_at)) == ("handed to `hooks.register`, not followed", "hooks.register(scheduler)")


@pytest.mark.parametrize(
    ("loop", "words"),
    [
        (EPOCHS + "        if step % 500 == 0:\n            save()", "checkpoint every 500 steps (mid-epoch)"),
        (EPOCHS + "    save()", "checkpoint between epochs"),
        (EPOCHS + "save()", "checkpoint after training"),
        (PREEMPTIONS["signal handler"], "checkpoint on interruption (mid-epoch)"),
        (EPOCHS, "no checkpoint in sight"),
    ],
    ids=["steps", "epochs", "end", "signal", "never"],
)
def test_it_says_when_checkpoints_are_taken(loop, words, understand):
    assert [run.checkpoints for run in understand.report(HEAD + loop).runs] == [words]


@pytest.mark.parametrize(
    "restore",
    ["start = 0", 'start = 0\nmodel.load_state_dict(torch.load("pretrained.pt"))'],
    ids=["from scratch", "from pretrained weights"],
)
def test_a_run_that_does_not_resume_is_listed_and_left_alone(restore, understand):
    report = understand.report(script(restore=restore, save='torch.save(model.state_dict(), "last.pt")'))
    assert (report.findings, [run.resumes for run in report.runs]) == ((), [False])


def test_evaluation_is_no_run(understand):
    report = understand.report(f"{IMPORTS}{BUILD}{RESTORE}for batch in loader:\n    print(model(batch))\n")
    assert (report.findings, report.runs) == ((), ())


def test_two_runs_in_one_file_are_kept_apart(understand):
    second = body(RESTORE.replace("last", "other"), SAVE.replace("last", "other"), step=STEP)
    second = without("scheduler", {"": second})[""]
    report = understand.report(f"{IMPORTS}def one():\n{block(body(), 1)}def two():\n{block(second, 1)}one()\ntwo()\n")
    assert [("scheduler", "yes", "yes") in statuses(run) for run in report.runs] == [True, False]
    assert [finding.code for finding in report.findings] == ["RSM302"]
