"""RSM310: save and restore the user's own stateful object."""

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs import state_of
from resumelint.repairs._keeping import keep_state
from resumelint.repairs._side_files import state_in_own_files
from resumelint.repairs._store import serves_all_ranks, store_for_state
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Kind
from resumelint.trace.values import Object, Rank, descendants, is_term


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    state, store = state_of(hazard), store_for_state(run)
    if serves_all_ranks(run, store) and not _only_counts(run, state):
        reason = f"each process may have its own state in `{state.name}`, and all would get the first one's"
        if state.role != "custom":
            raise NoFixError(reason, instead=state_in_own_files(state))
        editor.doubt(reason)
    return keep_state(run, hazard, editor)


def _only_counts(run: Run, state: State) -> bool:
    """Nothing that training puts into it comes from a batch, a draw or the rank."""
    changes = list(filter(run.inside, run.timeline.about(state.value, Kind.STORE)))
    parts = (part for change in changes if change.value for part in descendants(change.value))
    differs = any(isinstance(part, Rank | Object) or is_term(part, "draw", "element", "call") for part in parts)
    return state.role == "custom" and not differs
