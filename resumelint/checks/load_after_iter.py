"""RSM104: a loader's state is loaded after the iterator in use was made, or is used up by a peek."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event, Kind, Pass
from resumelint.analysis.values import View
from resumelint.rule import Hazard

NEEDS_RESUME = False


def check(run: Run) -> Iterator[Hazard]:
    yield from _into_used_iterator(run)
    for feed in run.feeds if run.resumes else ():
        if not feed.loader.restores:
            continue
        restore = feed.loader.restores[-1]
        related = [(restore.place, f"`{feed.loader.name}` is restored here")]
        fields = {"name": feed.loader.name}
        first = [each for each in feed.passes if run.scene.possible(each.taken.guard, restore.guard)][:1]
        for each in first:
            if each.opened.time < restore.time < each.taken.time:
                yield Hazard(each.opened.place, fields, related=related, subject=feed.loader, detail=(restore, each))
            elif peek := _peek(run, feed, restore, each):
                yield Hazard(peek.taken.place, fields, "peek", related, subject=feed.loader, detail=(restore, peek))


def _peek(run: Run, feed: Feed, restore: Event, training: Pass) -> Pass | None:
    if not feed.resumes_mid_epoch or not feed.loader.has("replays-sampler") or feed.prepared:
        return None
    for each in feed.side_passes:
        between = restore.time < each.opened.time < training.opened.time and each.opened is not training.opened
        if between and run.scene.possible(each.taken.guard, restore.guard) and "generator" not in each.taken.modes:
            return each
    return None


def _into_used_iterator(run: Run) -> Iterator[Hazard]:
    """A stateful sampler's iterator runs forward from where it stands, so it must be a fresh one."""
    scene = run.scene
    for restore in scene.events(Kind.RESTORE):
        iterator = restore.subject
        if not isinstance(iterator, View) or iterator.kind != "iter":
            continue
        model = run.roles.model_of(iterator.sources[0])
        used = [each for each in scene.vm.passes if iterator in each.views and each.taken.time < restore.time]
        if model and model.role == "sampler" and "stateful" in model.traits and used:
            fields = {"name": restore.place.callee.rpartition(".")[0]}
            yield Hazard(restore.place, fields, "used", [(used[0].taken.place, "items are taken from it here")])
