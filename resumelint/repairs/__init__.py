"""One file for each rule that has a fix, with a function `repair`. Files that start with `_` are shared.

From the bottom up:

    _syntax  _sites  _naming  _passing       code, where it stands, and how a value is named or handed on there
    _arguments                               what a call is given
    _needs  _other_uses                      what an edit depends on
    _store  _side_files  _anchors            where a checkpoint has room, and where a resume reads it
    _saving  _restoring  _returning          writing one more entry, and getting it back to where it is needed
    _keeping  _state_methods  _libraries     objects with `state_dict`
    _gates                                   a restore that waits for another entry's key
    _random_state  _seeding  _counters       generators; counters and best scores
    _epochs  _loaders  _loader_*             the position and order of the data
    _aside                                   writing a file under another name, and renaming it
    _named_objects                           a checkpoint that a library makes of named objects
    _fits  _fit_*                            a model that trains itself
    _trees  _tree_*                          state that is rebound, and saved as a tree
    _choice                                  which of these suits a run
    _by_hand                                 what to write where there is no fix
"""

from resumelint.checks.hazard import Hazard
from resumelint.run.states import State


def state_of(hazard: Hazard) -> State:
    assert isinstance(hazard.subject, State)
    return hazard.subject
