"""RSM706: a tree is restored with no target, so plain dicts come back where typed state is used."""

from resumelint.checks._hazards import Hazards
from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.run.trees import untyped_loads


def check(run: Run) -> Hazards:
    for found in untyped_loads(run):
        related = [(run.loop.place, f"training uses `{found.name}` here")]
        fields = {"name": found.name, "restore": found.load.place.callee}
        yield Hazard(found.load.place, fields, "optimizer" if found.state else "default", related, detail=found)
