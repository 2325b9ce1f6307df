"""RSM310: the user's own stateful object, which training changes, is missing from the checkpoint."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.things import Thing, contents
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event
from resumelint.analysis.values import Const, Object
from resumelint.checks._state import custom_changes, is_missing, missing
from resumelint.rule import Hazard

YIELDS_TO = ("RSM301", "RSM302", "RSM303", "RSM304", "RSM307", "RSM605")


def check(run: Run) -> Iterator[Hazard]:
    for thing in run.with_role("custom", "sampler", "dataset", "loader"):
        changes = [change for change in custom_changes(run, thing) if _outlasts(run, thing, change)]
        if (
            changes
            and is_missing(run, thing)
            and not _runs_the_loop(run, thing)
            and not _is_loaders_business(run, thing)
        ):
            guard = run.scene.all(run.logic.any(change.guard for change in changes), run.resuming)
            if guard:
                assert isinstance(thing.value, Object)
                yield missing(run, thing, run.scene.all(thing.value.built.guard, run.resuming))


def _outlasts(run: Run, thing: Thing, change: Event) -> bool:
    """The attribute is not simply set anew before it is next needed, and nothing else restores it."""
    cell = (thing.value.attrs or {}).get(change.name)
    if (
        cell is None
        or (isinstance(change.value, Const) and len(custom_changes(run, thing)) > 1)
        or any(run.before(write) and run.progress(write.value) for write in cell.writes)
    ):
        return False
    saves = [save for save in run.resume_saves if save.loops]
    resets = [
        write
        for write in cell.writes
        if run.inside(write)
        and isinstance(write.value, Const)
        and run.scene.follows(write.loops[-1].guard, write.guard)
    ]
    return not any(
        all(len(save.loops) < len(change.loops) and save.loops[-1] in reset.loops for save in saves) for reset in resets
    )


def _runs_the_loop(run: Run, thing: Thing) -> bool:
    """A trainer's own state methods are one way to save; if it saves in another, its parts are judged one by one."""
    return any(place.frame.receiver is thing.value for place in run.loop.place.callers())


def _is_loaders_business(run: Run, thing: Thing) -> bool:
    for feed in run.feeds:
        is_dataset = thing.role == "dataset" and any(thing.value in contents(each.value) for _, each in feed.datasets)
        if is_dataset or thing in feed.parts[1:]:
            return bool(feed.skips or feed.offset) or (
                bool(feed.mid_saves) and (feed.loader.has("stateful") or is_dataset)
            )
    return False
