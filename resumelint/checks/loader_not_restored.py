"""RSM103: a loader's position is saved and never loaded."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._state import load_place, story
from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.trace.events import Kind
from resumelint.trace.logic import NEVER
from resumelint.trace.values import constant

YIELDS_TO = ("RSM306", "RSM307", "RSM605", "RSM108")


def check(run: Run) -> Iterator[Hazard]:
    for loader in run.loaders:
        if loader.restores or loader.skips or loader.offset or loader.hidden:
            continue
        for part in loader.parts:
            mid = [(save, entry) for save, entry in part.saves if loader.is_mid_epoch(save)]
            loaded = any(
                event.time < loader.passes[0].taken.time for event in run.timeline.about(part.value, Kind.RESTORE)
            )
            if mid and not loaded and not run.may_restore_unseen(part):
                fields = {"name": part.name}
                variant = "started-early" if run.managed and run.timeline.notes("loader-started-early") else "default"
                yield Hazard(load_place(run), fields, variant, story(run, part), subject=part, detail=(loader, *mid[0]))
                break
    yield from _told_not_to_skip(run)


def _told_not_to_skip(run: Run) -> Iterator[Hazard]:
    timeline, fit = run.timeline, run.managed
    for options in run.savers:
        by_epoch = timeline.equals(timeline.slot(options, "strategy"), "epoch")
        if fit and constant(timeline.slot(options, "no_skip")) is True and by_epoch == NEVER:
            place = options.built.place.argument(options.parameter("no_skip"))
            yield Hazard(place, {}, "no-skip", [(fit.place, "training resumes here")], detail=options)
