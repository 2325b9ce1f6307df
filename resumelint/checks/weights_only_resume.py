"""RSM606: a library's trainer resumes from weights alone."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks.hazard import Hazard
from resumelint.run.paths import Match
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind
from resumelint.trace.logic import Guard
from resumelint.trace.values import constant

NEEDS_RESUME = False


def check(run: Run) -> Iterator[Hazard]:
    fit, timeline = run.managed, run.timeline
    if fit is None:
        return
    resumed = run.logic.any(
        load.guard for load in timeline.events(Kind.LOAD) if "managed" in load.traits and load.subject is fit.subject
    )
    partial = [saver for saver in run.savers if constant(timeline.slot(saver, "weights_only")) is True]
    read = [save for save in run.resume_saves if "managed" in save.traits]
    if resumed and read and all("weights-alone" in save.traits for save in read):
        by_saver = partial and read[0].place.node is fit.place.node
        name = partial[0].parameter("weights_only") if by_saver else "weights_only"
        place = partial[0].built.place if by_saver else read[0].place
        yield Hazard(place.argument(name), {"name": name}, related=[(fit.place, "training resumes here")])
        return
    for restore in filter(run.before, timeline.events(Kind.RESTORE)):
        trained = restore.subject in timeline.values((fit.given or {}).get("model"))
        loads = [origin.load for origin in run.checkpoints.origins(restore.value) if origin.load]
        afresh = timeline.all(restore.guard, run.logic.negate(resumed))
        if trained and afresh and any(_is_own(run, load, afresh) for load in loads):
            yield Hazard(fit.place, {}, "weights", [(restore.place, "only the weights are loaded here")])
            return
    for saver in run.savers:
        if (
            not resumed
            and timeline.possible(timeline.true(timeline.slot(saver, "path")))
            and saver.parameter("path") in (*saver.given, *(saver.attrs or ()))
        ):
            yield Hazard(
                fit.place, {}, "unread", [(saver.built.place.argument(saver.parameter("path")), "it is set here")]
            )


def _is_own(run: Run, load: Event, guard: Guard) -> bool:
    """Under the condition, it reads from the folder that this trainer, and no earlier one, saves to."""
    earlier = any(other.time < load.time for other in run.timeline.events(Kind.FIT))
    saves = [save for save in run.saves if "managed" in save.traits]
    paths = run.timeline.values(load.path, guard)
    return (
        not earlier
        and "managed" not in load.traits
        and any(run.checkpoints.paths.match(path, save) is Match.YES for path in paths for save in saves)
    )
