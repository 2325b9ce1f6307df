"""RSM106: the skip or position meant for the resumed epoch applies to later epochs too."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.facts.skips import Skip
from resumelint.analysis.facts.things import Thing
from resumelint.analysis.logic import Guard
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event, Kind, Loop
from resumelint.analysis.values import Carried, Reach, Turn, Value, View
from resumelint.checks._state import outlives_loop, story
from resumelint.rule import Hazard

YIELDS_TO = ("RSM105",)


def check(run: Run) -> Iterator[Hazard]:
    for feed in run.feeds:
        fields = {"name": feed.loader.name}
        for skip in feed.skips:
            if variant := _lasts(run, feed, skip):
                yield Hazard(
                    skip.place, fields, variant, story(run, feed.loader)[:1], subject=feed.loader, detail=(feed, skip)
                )
        if not feed.resumes_mid_epoch:
            continue
        if reload := _reload(run, feed):
            related = story(run, feed.loader)[:1]
            yield Hazard(reload.place, fields, "reloaded", related, subject=feed.loader, detail=(feed, reload))
        cycle = next((view for each in feed.passes for view in each.views if view.kind == "cycle"), None)
        if cycle and any(event.time < cycle.made.time for event in feed.restores):
            yield Hazard(
                cycle.made.place, fields, "cycle", story(run, feed.loader), subject=feed.loader, detail=(feed, cycle)
            )
        for guard, stream in feed.datasets:
            if (
                stream.has("keeps-position")
                and _stream_sticks(run, feed, stream)
                and not _is_replaced(run, feed, guard)
            ):
                place = feed.passes[0].taken.place
                yield Hazard(
                    place, {"name": stream.name}, "stream", story(run, stream), subject=stream, detail=(feed, stream)
                )


def _lasts(run: Run, feed: Feed, skip: Skip) -> str:
    epochs, scene = feed.epoch_loop, run.scene
    if epochs is None or not run.progress(skip.amount) or skip.counts_down:
        return ""
    if skip.view and _replaces_loader(feed, skip.view, epochs):
        return "replaced"
    changes = Reach(lambda value: _changes_in(value, epochs))
    tests = [atom.term for atom in scene.tests(skip.guard, epochs.guard)]
    if changes(skip.amount) or scene.chosen_by(skip.amount, changes) or any(map(changes, tests)):
        return ""
    if skip.view and epochs not in skip.loops:
        # Made once: `islice` is used up by the first pass, and a name that is assigned again is no longer it.
        homes = [each.cell for each in scene.events(Kind.ASSIGN) if each.cell and skip.view in scene.values(each.value)]
        writes = [write for cell in homes for write in cell.writes if epochs in write.loops]
        handed_on = [
            write
            for write in writes
            if write.place.frame is not epochs.place.frame and skip.view in scene.values(write.value)
        ]
        reassigned = any(write not in handed_on or scene.chosen_by(write.value or Value(), changes) for write in writes)
        return "" if skip.view.eager or reassigned else "default"
    return "default" if epochs in skip.loops else ""


def _reload(run: Run, feed: Feed) -> Event | None:
    """A load of the same saved position in every epoch, with nothing that tells the first from the others."""
    epochs, scene = feed.epoch_loop, run.scene
    if epochs is None:
        return None
    changes = Reach(lambda value: _changes_in(value, epochs))
    for event in feed.loader.restores:
        if event.loops[-1:] != (epochs,) or event.value is None:
            continue
        # `pop` or `del` would use the entry up, so only a variable that was filled before the loop is certain.
        is_kept = any(write.value is event.value and run.before(write) for write in scene.events(Kind.ASSIGN))
        varies = changes(event.value) or scene.depends(event.guard, changes, epochs.guard)
        if is_kept and not varies and run.checkpoints.origins(event.value):
            return event
    return None


def _changes_in(value: Value, epochs: Loop) -> bool:
    if isinstance(value, Turn):
        return value.loop is epochs
    return isinstance(value, Carried) and value.loop is epochs and bool(value.updates)


def _replaces_loader(feed: Feed, view: View, epochs: Loop) -> bool:
    """`loader = skip(loader, n)` inside the epoch loop, with nothing that puts the whole loader back."""
    for cell in view.homes:
        before = [write for write in cell.writes if write.time < epochs.start]
        inside = [write for write in cell.writes if epochs in write.loops]
        if before and inside and all(_only_skips(feed, write.value) for write in inside):
            return feed.loader.value in feed.run.scene.values(before[-1].value)
    return False


def _only_skips(feed: Feed, value: Value | None) -> bool:
    return all(isinstance(each, View) and each.kind == "skip" for each in feed.run.scene.values(value))


def _is_replaced(run: Run, feed: Feed, in_use: Guard) -> bool:
    """Whether this stream is the one in use depends on the epoch."""
    epochs = feed.epoch_loop
    return epochs is not None and run.scene.depends(in_use, Reach(lambda value: _changes_in(value, epochs)), feed.guard)


def _stream_sticks(run: Run, feed: Feed, stream: Thing) -> bool:
    if not feed.repeats or not stream.restored or not outlives_loop(run, stream):
        return False
    told = [event for part in feed.parts for event in run.scene.about(part.value, Kind.SET_EPOCH) if run.inside(event)]
    # Workers get the position in their own copies, which do not outlive the pass.
    in_workers = not stream.restores and not run.scene.possible(run.logic.negate(feed.workers))
    return not told and not in_workers and feed.prepared is None and not stream.hidden
