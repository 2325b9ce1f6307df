"""RSM101: an index over a loader that resumes mid-epoch starts again at 0."""

from dataclasses import replace

from resumelint.checks._hazards import Hazards, about, story
from resumelint.run.indexes import resumed_indexes
from resumelint.run.rehearsals import is_looked_at
from resumelint.run.run import Run
from resumelint.run.uses import uses_of

YIELDS_TO = ("RSM105",)


def check(run: Run) -> Hazards:
    for loader in run.loaders:
        for index in resumed_indexes(run, loader):
            if not (index.restarts or index.is_stale) or index.is_made_up_for:
                continue
            uses = uses_of(run, {index.value})
            purpose = uses.steers or uses.paces
            is_shown = uses.shown or uses.shown_within or (not run.updates and is_looked_at(run.timeline, index.value))
            # With no training in sight, a count that only ends this leg of the reading is meant to start again.
            if is_shown or (purpose and (run.trains or not loader.rehearsed)):
                related = [(index.skip.place, "batches are skipped here")] if index.skip else story(run, loader.state)
                variant = "stale" if index.is_stale else "default" if purpose else "shown"
                hazard = about(loader.state, index.view.made.place, variant, related, purpose=purpose)
                detail = loader, index.over, index.view, index.skip
                yield replace(hazard, severity="error" if purpose else "warning", detail=detail)
