"""The interface for writing a rule. The built-in rules are made of the same parts.

A plugin is a module with a list `RULES` of `Rule`, registered in the entry point group `resumelint.rules`.

`Rule`, `RuleInfo`, `Message`, `Hazard`, `Editor` (but for its constructor and `view`) and `NoFixError` are public as
a whole. Of the classes that describe a training run, only these members are. The others change without notice.

    Run: resumes, several_processes, with_role, events, saves, checkpoint, restore, before, inside
    State: name, role, built, active, saved, restored, restores, hidden, has
    Event: kind, place, time
    Kind: BACKWARD, STEP, SET_EPOCH, SEED, DRAW, CAPTURE, RESTORE, SAVE, LOAD
    Place: location, code, node, argument, callers
"""

from resumelint.checks.hazard import Hazard
from resumelint.config.catalogue import Message, RuleInfo
from resumelint.edits.editor import Editor
from resumelint.edits.errors import NoFixError
from resumelint.lint.rule import Rule
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind, Place

Thing = State
"""The name that `State` was first released under."""

__all__ = [
    "Editor",
    "Event",
    "Hazard",
    "Kind",
    "Message",
    "NoFixError",
    "Place",
    "Rule",
    "RuleInfo",
    "Run",
    "State",
    "Thing",
]
