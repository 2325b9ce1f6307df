"""RSM105: a loader is restored to its position and skipped forward too."""

from resumelint.checks._hazards import Hazards, about, story
from resumelint.run.indexes import skips_nothing
from resumelint.run.run import Run


def check(run: Run) -> Hazards:
    for loader in (each for each in run.loaders if each.resumes_mid_epoch):
        for skip in loader.skips:
            amounts = run.timeline.values(skip.amount, run.timeline.all(skip.guard, loader.restored_guard))
            if any(map(run.restores_into, amounts)) and not skips_nothing(loader, skip):
                yield about(loader.state, skip.place, related=story(run, loader.state))
                break
