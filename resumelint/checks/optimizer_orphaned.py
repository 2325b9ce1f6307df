"""RSM314: a resume replaces a network, or its parameters, after the optimizer took them."""

from resumelint.checks._hazards import Hazards, about, built_here
from resumelint.run.orphans import orphans
from resumelint.run.run import Run
from resumelint.trace.events import Kind

NEEDS_RESUME = False  # taking a whole network out of a file is a resume too, though nothing is restored


def check(run: Run) -> Hazards:
    for found in orphans(run):
        variant = "copy" if found.is_copy else "assigned" if found.event.kind is Kind.RESTORE else "default"
        yield about(found.optimizer, found.event.place, variant, [built_here(found.optimizer)], network=found.name)
