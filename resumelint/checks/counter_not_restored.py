"""RSM401: the epoch or step counter starts over."""

from collections.abc import Iterator
from dataclasses import replace

from resumelint.checks._words import about, read_here
from resumelint.checks.hazard import Hazard
from resumelint.run.counters import Counter
from resumelint.run.restarts import (
    Restart,
    has_no_start,
    is_outranked,
    is_the_step,
    matters,
    progress_counters,
    restart_of,
    stale_entry,
)
from resumelint.run.run import Run

YIELDS_TO = ("RSM306", "RSM307")
_VARIANTS = {Restart.WHOLE: "default", Restart.WITHIN_EPOCH: "offset", Restart.SOMETIMES: "partly"}


def check(run: Run) -> Iterator[Hazard]:
    if run.managed or not any(map(run.inside, run.resume_saves)):
        return
    for counter in progress_counters(run):
        if stale := stale_entry(run, counter):
            save, entry = stale
            yield about(counter, save.place, "stale", [(entry.place, "the entry is set only here")], detail=stale)
        elif restart := restart_of(run, counter):
            if matters(run, counter):
                steers = restart is Restart.WHOLE and counter.cell and counter.uses.steers
                variant = "steers" if steers else "shown" if is_outranked(run, counter) else _VARIANTS[restart]
                yield _hazard(run, counter, variant)
            elif counter.uses.shown and is_the_step(run, counter):
                yield replace(_hazard(run, counter, "shown"), severity="warning")


def _hazard(run: Run, counter: Counter, variant: str) -> Hazard:
    related = [read_here(run), *((change.place, "it advances here") for change in counter.changes[:1])]
    hazard = about(counter, counter.built, variant, related, purpose=counter.uses.steers)
    if has_no_start(counter):  # no fault of whatever saves and loads
        hazard.related = [
            (place, text) for place, text in related if place and place.frame.file is counter.built.frame.file
        ]
        hazard.involves_checkpoint = False
    return hazard
