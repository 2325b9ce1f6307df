"""RSM310: the user's own stateful object, which training changes, is missing from the checkpoint."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._state import custom_changes, is_missing, missing
from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.run.states import State, contents
from resumelint.trace.events import Event
from resumelint.trace.values import Const, Object

YIELDS_TO = ("RSM301", "RSM302", "RSM303", "RSM304", "RSM307", "RSM605")


def check(run: Run) -> Iterator[Hazard]:
    for state in run.with_role("custom", "sampler", "dataset", "loader"):
        changes = [change for change in custom_changes(run, state) if _outlasts(run, state, change)]
        if (
            changes
            and is_missing(run, state)
            and not _runs_the_loop(run, state)
            and not _is_loaders_business(run, state)
        ):
            guard = run.timeline.all(run.logic.any(change.guard for change in changes), run.resuming)
            if guard:
                assert isinstance(state.value, Object)
                yield missing(run, state, run.timeline.all(state.value.built.guard, run.resuming))


def _outlasts(run: Run, state: State, change: Event) -> bool:
    """The attribute is not simply set anew before it is next needed, and nothing else restores it."""
    cell = (state.value.attrs or {}).get(change.name)
    if (
        cell is None
        or (isinstance(change.value, Const) and len(custom_changes(run, state)) > 1)
        or any(run.before(write) and run.progress(write.value) for write in cell.writes)
    ):
        return False
    saves = [save for save in run.resume_saves if save.loops]
    resets = [
        write
        for write in cell.writes
        if run.inside(write)
        and isinstance(write.value, Const)
        and run.timeline.follows(write.loops[-1].guard, write.guard)
    ]
    return not any(
        all(len(save.loops) < len(change.loops) and save.loops[-1] in reset.loops for save in saves) for reset in resets
    )


def _runs_the_loop(run: Run, state: State) -> bool:
    """A trainer's own state methods are one way to save; if it saves in another, its parts are judged one by one."""
    return any(place.frame.receiver is state.value for place in run.loop.place.callers())


def _is_loaders_business(run: Run, state: State) -> bool:
    for loader in run.loaders:
        is_dataset = state.role == "dataset" and any(state.value in contents(each.value) for _, each in loader.datasets)
        if is_dataset or state in loader.parts[1:]:
            return bool(loader.skips or loader.offset) or (
                bool(loader.mid_saves) and (loader.state.has("stateful") or is_dataset)
            )
    return False
