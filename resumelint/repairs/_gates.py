"""A restore that stands under a test for another entry's key, and comes back to life once that entry is saved."""

from collections.abc import Iterable
from contextlib import suppress

from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._keeping import awaited_restore, save_and_restore
from resumelint.repairs._store import Store, store_for_state
from resumelint.repairs._syntax import Keys
from resumelint.run.run import Run
from resumelint.trace.events import Event
from resumelint.trace.values import constant


def awaited_key(run: Run, restores: Iterable[Event]) -> tuple[Store, Keys] | None:
    """The one key that a restore asks for and no save writes, with its checkpoint."""
    store = store_for_state(run)
    for restore in restores if store else ():
        tests = (atom for atom in run.timeline.tests(restore.guard) if atom.term.op == "in")
        closed = [atom for atom in tests if not run.timeline.possible(atom.holds)]
        keys = {constant(atom.term.args[0]) for atom in closed}
        opened = run.logic.any(atom.holds for atom in closed)
        if store and run.before(restore) and len(keys) == 1 and not run.logic.without(restore.guard, opened):
            return store, (keys.pop(),)
    return None


def save_awaited_state(store: Store, keys: Keys, editor: Editor) -> Fix | None:
    """None unless the script restores an object from that key, and the object can be saved."""
    for state in store.run.states.values():
        if not state.saved and awaited_restore(store, state)[1] == keys:
            with suppress(NoFixError):
                save_and_restore(store.run, state, trial := editor.trial())
                return trial.fix(f"Save `{state.name}`, for whose key the restore waits")
    return None
