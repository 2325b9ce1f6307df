"""RSM401: the epoch or step counter starts over."""

from dataclasses import replace

from resumelint.checks._fits import restarted_epochs
from resumelint.checks._hazards import Hazards, about, read_here
from resumelint.checks.hazard import Hazard
from resumelint.run import restarts
from resumelint.run.counters import Counter
from resumelint.run.restarts import Restart
from resumelint.run.run import Run

YIELDS_TO = ("RSM306", "RSM307")
_VARIANTS = {Restart.WHOLE: "default", Restart.WITHIN_EPOCH: "offset", Restart.SOMETIMES: "partly"}


def check(run: Run) -> Hazards:
    yield from restarted_epochs(run)
    if not any(map(run.inside, run.resume_saves)):
        return
    for counter in restarts.progress_counters(run):
        if run.managed and not restarts.is_saved_by_hook(run, counter):
            continue
        if stale := restarts.stale_entry(run, counter):
            save, entry = stale
            yield about(counter, save.place, "stale", [(entry.place, "the entry is set only here")], detail=stale)
        elif restart := restarts.on_resume(run, counter):
            if restart is Restart.WHOLE and (local := restarts.shadowed_restore(run, counter)):
                related = [(counter.loop.place, "the loop goes by another variable")]
                hazard = about(counter, local.place, "local", related, detail=local, variable=local.place.code)
                yield hazard if restarts.matters(run, counter) else replace(hazard, severity="warning")
            elif restarts.matters(run, counter):
                sets_length = counter.cell is None and not restarts.is_endless(run, counter)
                steers = restart is Restart.WHOLE and not sets_length and counter.uses.steers
                variant = "steers" if steers else "shown" if restarts.is_outranked(run, counter) else _VARIANTS[restart]
                yield _hazard(run, counter, variant)
            elif counter.uses.shown and restarts.is_the_step(run, counter):
                yield replace(_hazard(run, counter, "shown"), severity="warning")
            elif restart is Restart.WHOLE and restarts.has_unset_start(counter):
                yield replace(_hazard(run, counter, "unset"), severity="warning")


def _hazard(run: Run, counter: Counter, variant: str) -> Hazard:
    related = [read_here(run), *((change.place, "it advances here") for change in counter.changes[:1])]
    hazard = about(counter, counter.built, variant, related, purpose=counter.uses.steers)
    if restarts.has_no_start(counter):  # no fault of whatever saves and loads
        hazard.related = [each for each in related if each[0] and each[0].frame.file is counter.built.frame.file]
        hazard.involves_checkpoint = False
    return hazard
