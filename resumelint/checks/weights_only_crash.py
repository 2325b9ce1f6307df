"""RSM501: the checkpoint holds objects that its load refuses, as `torch.load` does by default since torch 2.6."""

from resumelint.checks._hazards import Hazards
from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.run.unpickling import first_refused, why_restricted

NEEDS_LOOP = False


def check(run: Run) -> Hazards:
    for origin in filter(None, map(run.checkpoints.origin, run.loaded)):
        for save in (each for each in run.checkpoints.sources(origin.root) if each in run.resume_saves):
            load = origin.load
            if load and run.timeline.possible(load.guard, run.resuming) and (found := first_refused(run, load, save)):
                entry, refusal = found
                what, setting = (
                    refusal.what,
                    run.timeline.setting(refusal.when, run.logic.both(save.guard, run.resuming)),
                )
                release = why_restricted(run, load)
                fields = {"what": what, "origin": release and f" ({release})", "load": load.place.callee}
                related = [(entry.place, f"{what} is saved here")]
                variant = "library" if load.subject else "default"
                yield Hazard(load.place, fields, variant, related, setting=setting, detail=(load, entry))
                break
