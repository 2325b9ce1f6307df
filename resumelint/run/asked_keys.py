"""State whose saver is out of sight, and whose key a resume looks for without loading it."""

from collections.abc import Iterator

from resumelint.project.key_roles import role_of_state
from resumelint.run.context import outlives_loop
from resumelint.run.run import Run
from resumelint.run.stakes import LIBRARY_STATE, at_stake
from resumelint.run.states import State
from resumelint.trace.events import Kind, Place
from resumelint.trace.values import Reach, Value, constant

_ONLY_LOOK = (Kind.READ, Kind.SHOW, Kind.NOTE)


def asked_in_vain(run: Run) -> Iterator[tuple[State, Place]]:
    """Each with the test, such as `"optimizer" in checkpoint`, which shows that the script takes it to be saved."""
    timeline = run.timeline
    for atom in (atom for atom in timeline.trace.atoms if atom.term.op == "in" and atom.term.args[1] in run.loaded):
        key, checkpoint = atom.term.args
        role = role_of_state(str(constant(key, "")))
        states = run.with_role(role) if role in LIBRARY_STATE else []
        if any(state.saved or timeline.about(state.value, Kind.RESTORE) for state in states):
            continue
        handed = [state for state in states if state.hidden and outlives_loop(run, state)]
        if handed and not _is_put_to_use(run, checkpoint, key):
            lost = (state for state in handed if not run.unseen.may_restore(state) and at_stake(run, state))
            yield from [(state, atom.place) for state in lost][:1]


def _is_put_to_use(run: Run, checkpoint: Value, key: Value) -> bool:
    """Its item goes somewhere, or all of the checkpoint does."""
    timeline = run.timeline
    is_item = Reach({timeline.term("item", checkpoint, key)}.__contains__)
    uses = (each for each in timeline.trace.events if each.kind not in _ONLY_LOOK)
    given = (value for each in uses for value in (each.value, *(each.args or ())))
    return bool(run.unseen.holds(checkpoint)) or any(map(is_item, given))
