"""RSM104: a loader's state is loaded after the iterator in use was made, or is used up by a peek."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks.hazard import Hazard
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind, Pass
from resumelint.trace.values import View

NEEDS_RESUME = False


def check(run: Run) -> Iterator[Hazard]:
    yield from _into_used_iterator(run)
    for loader in run.loaders if run.resumes else ():
        if not loader.state.restores:
            continue
        restore = loader.state.restores[-1]
        related = [(restore.place, f"`{loader.state.name}` is restored here")]
        fields = {"name": loader.state.name}
        first = [each for each in loader.passes if run.timeline.possible(each.taken.guard, restore.guard)][:1]
        for each in first:
            if each.opened.time < restore.time < each.taken.time:
                yield Hazard(each.opened.place, fields, related=related, subject=loader.state, detail=(restore, each))
            elif peek := _peek(run, loader, restore, each):
                yield Hazard(peek.taken.place, fields, "peek", related, subject=loader.state, detail=(restore, peek))


def _peek(run: Run, loader: Loader, restore: Event, training: Pass) -> Pass | None:
    if not loader.resumes_mid_epoch or not loader.state.has("replays-sampler") or loader.prepared:
        return None
    for each in loader.side_passes:
        between = restore.time < each.opened.time < training.opened.time and each.opened is not training.opened
        if between and run.timeline.possible(each.taken.guard, restore.guard) and "generator" not in each.taken.modes:
            return each
    return None


def _into_used_iterator(run: Run) -> Iterator[Hazard]:
    """A stateful sampler's iterator runs forward from where it stands, so it must be a fresh one."""
    timeline = run.timeline
    for restore in timeline.events(Kind.RESTORE):
        iterator = restore.subject
        if not isinstance(iterator, View) or iterator.kind != "iter":
            continue
        model = run.roles.model_of(iterator.sources[0])
        used = [each for each in timeline.trace.passes if iterator in each.views and each.taken.time < restore.time]
        if model and model.role == "sampler" and "stateful" in model.traits and used:
            fields = {"name": restore.place.callee.rpartition(".")[0]}
            yield Hazard(restore.place, fields, "used", [(used[0].taken.place, "items are taken from it here")])
