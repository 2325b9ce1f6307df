"""RSM309: the checkpoint precedes that turn's scheduler step, so each resume lags by one."""

from resumelint.checks._hazards import Hazards, about
from resumelint.run.lags import lags
from resumelint.run.run import Run
from resumelint.run.schedules import resumes_as_loaded, step_missed_by
from resumelint.trace.events import Place


def check(run: Run) -> Hazards:
    for scheduler in run.with_role("scheduler"):
        if not scheduler.restores or not resumes_as_loaded(run, scheduler):
            continue
        origins = [origin for restore in scheduler.restores for origin in run.checkpoints.origins(restore.value)]
        read = {save for origin in origins for save in run.checkpoints.sources(origin.root)}
        for save, entry in (each for each in scheduler.saves if each[0] in read or not read):
            # If the resume runs the saved turn again, that turn's step is made after all.
            step = step_missed_by(run, scheduler, save, entry)
            if step and not any(lag.turns < 0 for each in run.counters for lag in lags(run, each) if lag.save is save):
                related = [(step.place, f"`{scheduler.name}` steps here, after the save")]
                place, setting = _beside(save.place, step.place), run.timeline.setting(step.guard, save.guard)
                yield about(scheduler, place, related=related, detail=(save, step), setting=setting)
                break


def _beside(save: Place, step: Place) -> Place:
    """The call that leads to the save, in the function that the step is reached from too."""
    frames = [place.frame for place in step.callers()]
    return next((place for place in save.callers() if place.frame in frames), save)
