"""RSM403: optimizer steps are used as batches, or the reverse, under gradient accumulation."""

from itertools import islice

from resumelint.checks._hazards import Hazards
from resumelint.checks.hazard import Hazard
from resumelint.run.mixups import mixups
from resumelint.run.run import Run
from resumelint.run.units import Units


def check(run: Run) -> Hazards:
    for units in [Units(run, loader) for loader in run.loaders] or [Units(run, None)]:
        for place, counts_batches in islice(mixups(run, units), 1) if units.factors else ():
            factor = run.timeline.name(units.factors[0]) or "the accumulation factor"
            related = [(run.updates[-1].place, "the optimizer steps here")]
            yield Hazard(place, {"factor": factor}, "batches" if counts_batches else "default", related)
