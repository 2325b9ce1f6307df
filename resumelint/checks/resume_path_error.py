"""RSM704: code that only a resume reaches cannot work."""

from resumelint.checks._hazards import Hazards
from resumelint.checks.hazard import Hazard
from resumelint.run.path_errors import path_errors
from resumelint.run.run import Run

NEEDS_RESUME = False
NEEDS_LOOP = False
_OTHER_PLACE = {
    "default": "it is defined here",
    "member": "it is built here",
    "option": "the options are parsed here",
    "name": "",
    "unpacking": "it is defined here",
    "path": "it is built here",
    "uncalled": "it is restored here",
}
TAKES_OVER = ("RSM103", "RSM305")


def check(run: Run) -> Hazards:
    for error in path_errors(run):
        fields, related = {"name": error.name, "fault": error.fault}, [(error.other, _OTHER_PLACE[error.kind])]
        yield Hazard(error.place, fields, error.kind, related, subject=error.state)
