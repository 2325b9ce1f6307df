"""RSM701: a resumed run needs a variable, an attribute or a folder that only a fresh run makes in time."""

from resumelint.checks._hazards import Hazards, read_here
from resumelint.checks.hazard import Hazard
from resumelint.run.folders import unmade_folders
from resumelint.run.run import Run
from resumelint.run.unbound import unbound_reads

_READ = {
    "default": "a resumed run reads it here",
    "passed": "a later step reads it here",
    "carried": "the next turn reads it here",
}


def check(run: Run) -> Hazards:
    for each in unbound_reads(run):
        fields = {"name": each.name, "outcome": "is still None" if each.is_none else "does not exist"}
        if each.why == "early":
            yield Hazard(each.read, fields, each.why, [(each.write, "it is set here")], setting=each.setting)
        else:
            related = [(each.read, _READ[each.why]), read_here(run)]
            yield Hazard(each.write, fields, each.why, related, setting=each.setting)
    for maker, save in unmade_folders(run):
        yield Hazard(maker.place, {}, "folder", [(save.place, "a checkpoint is written into it here"), read_here(run)])
