"""The line over a training loop claims no more than the inventory does."""

from dataclasses import replace
from pathlib import Path

from resumelint import Gap, Location, Position, RunSummary, StateRow
from resumelint.server.lenses import one_line

HERE = Location(Path("train.py"), Position(1, 1), Position(1, 2))
RUN = RunSummary(HERE, True, "checkpoint between epochs", (), ())


def row(name, restored, **more):
    return StateRow(name, "custom", HERE, restored, None, restored, None, **more)


def test_what_is_unknown_is_not_called_lost_and_what_needs_no_saving_is_not_counted():
    state = (
        row("model", "yes"),
        row("scheduler", "yes", codes=("RSM305",)),
        row("loader", "no", note="checkpoints fall between epochs"),
        row("engine", "unknown", followed=False),
        *(row(name, "no") for name in "abcd"),
    )
    assert one_line(replace(RUN, state=state, gaps=(Gap("too deep", HERE),))) == (
        "2 of 7 restored; `a`, `b`, `c` and 1 more are not; `engine` is not followed; `scheduler` has a finding; "
        "lost track in 1 place"
    )


def test_a_run_that_does_not_resume_has_no_count():
    run = replace(RUN, resumes=False, state=(row("model", "no"),))
    assert one_line(run) == "checkpoint between epochs; no restore in sight"
