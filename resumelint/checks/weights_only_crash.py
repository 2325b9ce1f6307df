"""RSM501: the checkpoint holds objects that its load refuses, as `torch.load` does by default since torch 2.6."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.run.unpickling import first_refused, why_restricted
from resumelint.trace.values import Loaded


def check(run: Run) -> Iterator[Hazard]:
    for root in (each for each in run.loaded if isinstance(each, Loaded)):
        load = root.event
        for save in (each for each in run.checkpoints.sources(root) if each in run.resume_saves):
            if found := first_refused(run, load, save):
                entry, what = found
                origin = why_restricted(run, load)
                fields = {"what": what, "origin": origin and f" ({origin})", "load": load.place.callee}
                variant = "library" if load.subject else "default"
                yield Hazard(
                    load.place, fields, variant, [(entry.place, f"{what} is saved here")], detail=(load, entry)
                )
                break
