"""RSM703: restored state lies on another device than the one where it is needed."""

from resumelint.checks._hazards import Hazards, about
from resumelint.run.devices import late_moves, mapped_away
from resumelint.run.run import Run

NEEDS_LOOP = False


def check(run: Run) -> Hazards:
    for late in late_moves(run):
        related = [(late.move.place, f"`{late.network.name}` moves here")]
        yield about(late.optimizer, late.restore.place, related=related, network=late.network.name)
    for load, found in {each.load: each for each in reversed(list(mapped_away(run)))}.items():
        related = [(found.restore.place, "it is restored here")]
        yield about(found.state, load.place, "mapped", related, call=found.restore.place.callee)
