"""RSM708: every process loads the checkpoint onto the GPU of the one that wrote it."""

from resumelint.checks._hazards import Hazards
from resumelint.checks.hazard import Hazard
from resumelint.run.crowding import crowding_loads
from resumelint.run.run import Run


def check(run: Run) -> Hazards:
    for found in {each.load.place.location: each for each in crowding_loads(run)}.values():
        related = [(found.move.place, "each process takes its own GPU here"), (found.save.place, "it is written here")]
        yield Hazard(found.load.place, {}, "default", related)
