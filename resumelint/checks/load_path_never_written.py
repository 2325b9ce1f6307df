"""RSM508: the resume looks for a name that no save writes, or hands a folder to a call that reads a file."""

from resumelint.checks._hazards import Hazards
from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.run.strays import stray_loads

NEEDS_RESUME = False


def check(run: Run) -> Hazards:
    for stray in {each.load.place.location: each for each in stray_loads(run)}.values():
        fields = {"wanted": stray.wanted, "written": stray.written}
        related = [(stray.save.place, "the checkpoint is written here")]
        yield Hazard(stray.load.place, fields, "folder" if stray.is_folder else "default", related)
