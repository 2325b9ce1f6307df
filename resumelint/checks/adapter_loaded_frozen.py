"""RSM607: a resume loads a PEFT adapter for inference, and trains on."""

from resumelint.checks._hazards import Hazards, about
from resumelint.run.adapters import frozen_adapters
from resumelint.run.run import Run

NEEDS_RESUME = False


def check(run: Run) -> Hazards:
    for load, network in frozen_adapters(run):
        related = [(run.loop.place, "training goes on here")]
        yield about(network, load.place, related=related, detail=load, call=load.place.callee)
