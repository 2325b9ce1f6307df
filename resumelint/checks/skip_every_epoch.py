"""RSM106: the skip or position meant for the resumed epoch applies to later epochs too."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._state import outlives_loop, story
from resumelint.checks.hazard import Hazard
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.run.skips import Skip
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind, Loop
from resumelint.trace.logic import Guard
from resumelint.trace.values import Carried, Reach, Turn, Value, View

YIELDS_TO = ("RSM105",)


def check(run: Run) -> Iterator[Hazard]:
    for loader in run.loaders:
        fields = {"name": loader.state.name}
        for skip in loader.skips:
            if variant := _lasts(run, loader, skip):
                yield Hazard(
                    skip.place,
                    fields,
                    variant,
                    story(run, loader.state)[:1],
                    subject=loader.state,
                    detail=(loader, skip),
                )
        if not loader.resumes_mid_epoch:
            continue
        if reload := _reload(run, loader):
            related = story(run, loader.state)[:1]
            yield Hazard(reload.place, fields, "reloaded", related, subject=loader.state, detail=(loader, reload))
        cycle = next((view for each in loader.passes for view in each.views if view.kind == "cycle"), None)
        if cycle and any(event.time < cycle.made.time for event in loader.restores):
            yield Hazard(
                cycle.made.place,
                fields,
                "cycle",
                story(run, loader.state),
                subject=loader.state,
                detail=(loader, cycle),
            )
        for guard, stream in loader.datasets:
            if (
                stream.has("keeps-position")
                and _stream_sticks(run, loader, stream)
                and not _is_replaced(run, loader, guard)
            ):
                place = loader.passes[0].taken.place
                yield Hazard(
                    place, {"name": stream.name}, "stream", story(run, stream), subject=stream, detail=(loader, stream)
                )


def _lasts(run: Run, loader: Loader, skip: Skip) -> str:
    epochs, timeline = loader.epoch_loop, run.timeline
    if epochs is None or not run.progress(skip.amount) or skip.counts_down:
        return ""
    if skip.view and _replaces_loader(loader, skip.view, epochs):
        return "replaced"
    changes = Reach(lambda value: _changes_in(value, epochs))
    tests = [atom.term for atom in timeline.tests(skip.guard, epochs.guard)]
    if changes(skip.amount) or timeline.chosen_by(skip.amount, changes) or any(map(changes, tests)):
        return ""
    if skip.view and epochs not in skip.loops:
        # Made once: `islice` is used up by the first pass, and a name that is assigned again is no longer it.
        homes = [
            each.cell for each in timeline.events(Kind.ASSIGN) if each.cell and skip.view in timeline.values(each.value)
        ]
        writes = [write for cell in homes for write in cell.writes if epochs in write.loops]
        handed_on = [
            write
            for write in writes
            if write.place.frame is not epochs.place.frame and skip.view in timeline.values(write.value)
        ]
        reassigned = any(
            write not in handed_on or timeline.chosen_by(write.value or Value(), changes) for write in writes
        )
        return "" if skip.view.eager or reassigned else "default"
    return "default" if epochs in skip.loops else ""


def _reload(run: Run, loader: Loader) -> Event | None:
    """A load of the same saved position in every epoch, with nothing that tells the first from the others."""
    epochs, timeline = loader.epoch_loop, run.timeline
    if epochs is None:
        return None
    changes = Reach(lambda value: _changes_in(value, epochs))
    for event in loader.state.restores:
        if event.loops[-1:] != (epochs,) or event.value is None:
            continue
        # `pop` or `del` would use the entry up, so only a variable that was filled before the loop is certain.
        is_kept = any(write.value is event.value and run.before(write) for write in timeline.events(Kind.ASSIGN))
        varies = changes(event.value) or timeline.depends(event.guard, changes, epochs.guard)
        if is_kept and not varies and run.checkpoints.origins(event.value):
            return event
    return None


def _changes_in(value: Value, epochs: Loop) -> bool:
    if isinstance(value, Turn):
        return value.loop is epochs
    return isinstance(value, Carried) and value.loop is epochs and bool(value.updates)


def _replaces_loader(loader: Loader, view: View, epochs: Loop) -> bool:
    """`loader = skip(loader, n)` inside the epoch loop, with nothing that puts the whole loader back."""
    for cell in view.homes:
        before = [write for write in cell.writes if write.time < epochs.start]
        inside = [write for write in cell.writes if epochs in write.loops]
        if before and inside and all(_only_skips(loader, write.value) for write in inside):
            return loader.state.value in loader.run.timeline.values(before[-1].value)
    return False


def _only_skips(loader: Loader, value: Value | None) -> bool:
    return all(isinstance(each, View) and each.kind == "skip" for each in loader.run.timeline.values(value))


def _is_replaced(run: Run, loader: Loader, in_use: Guard) -> bool:
    """Whether this stream is the one in use depends on the epoch."""
    epochs = loader.epoch_loop
    return epochs is not None and run.timeline.depends(
        in_use, Reach(lambda value: _changes_in(value, epochs)), loader.guard
    )


def _stream_sticks(run: Run, loader: Loader, stream: State) -> bool:
    if not loader.repeats or not stream.restored or not outlives_loop(run, stream):
        return False
    told = [
        event for part in loader.parts for event in run.timeline.about(part.value, Kind.SET_EPOCH) if run.inside(event)
    ]
    # Workers get the position in their own copies, which do not outlive the pass.
    in_workers = not stream.restores and not run.timeline.possible(run.logic.negate(loader.workers))
    return not told and not in_workers and loader.prepared is None and not stream.hidden
