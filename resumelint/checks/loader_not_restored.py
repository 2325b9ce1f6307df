"""RSM103: a loader's position is saved and never loaded."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.logic import NEVER
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Kind
from resumelint.analysis.values import constant
from resumelint.analysis.walk.trainers import setting
from resumelint.checks._state import load_place, story
from resumelint.rule import Hazard

YIELDS_TO = ("RSM306", "RSM307", "RSM605", "RSM108")


def check(run: Run) -> Iterator[Hazard]:
    for feed in run.feeds:
        if feed.restores or feed.skips or feed.offset or feed.hidden:
            continue
        for part in feed.parts:
            mid = [(save, entry) for save, entry in part.saves if feed.is_mid_epoch(save)]
            loaded = any(event.time < feed.passes[0].taken.time for event in run.scene.about(part.value, Kind.RESTORE))
            if mid and not loaded and not run.may_restore_unseen(part):
                fields = {"name": part.name}
                variant = "started-early" if run.managed and run.scene.notes("loader-started-early") else "default"
                yield Hazard(load_place(run), fields, variant, story(run, part), subject=part, detail=(feed, *mid[0]))
                break
    yield from _told_not_to_skip(run)


def _told_not_to_skip(run: Run) -> Iterator[Hazard]:
    scene, fit = run.scene, run.managed
    for options in run.savers:
        by_epoch = scene.equals(setting(scene.vm, options, "strategy"), "epoch")
        if fit and constant(setting(scene.vm, options, "no_skip")) is True and by_epoch == NEVER:
            place = options.built.place.argument(options.parameter("no_skip"))
            yield Hazard(place, {}, "no-skip", [(fit.place, "training resumes here")], detail=options)
