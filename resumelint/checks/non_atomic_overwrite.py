"""RSM503: the only checkpoint is overwritten in place."""

from resumelint.checks._hazards import Hazards, load_place
from resumelint.checks.hazard import Hazard
from resumelint.run.context import is_moved
from resumelint.run.releases import call_has
from resumelint.run.run import Run


def check(run: Run) -> Hazards:
    paths, saves = run.checkpoints.paths, list(filter(run.inside, run.saves))
    numbered = [save for save in saves if save.path and not paths.is_fixed(save.path)]
    for save in (each for each in saves if each in run.resume_saves and paths.is_fixed(each.path)):
        in_place = call_has(run, save, "atomic") is False and not save.traits & {"folder", "delegated", "registry"}
        has_history = any(len(other.entries) >= len(save.entries) for other in numbered)
        if in_place and not has_history and not is_moved(run, save):
            yield Hazard(save.place, related=[(load_place(run), "a resume reads it here")], subject=save, detail=save)
