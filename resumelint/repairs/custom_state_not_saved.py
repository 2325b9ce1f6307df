"""RSM310: save and restore the user's own stateful object."""

from __future__ import annotations

from resumelint.analysis.facts.things import Thing
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Kind
from resumelint.analysis.values import Object, Rank, descendants, is_term
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._keeping import keep_state
from resumelint.repairs._passing import plain_name
from resumelint.repairs._store import store_for_state
from resumelint.rule import Hazard


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    thing = hazard.subject
    assert isinstance(thing, Thing)
    store = store_for_state(run)
    if run.several_processes and not (store and store.is_per_process) and not _only_counts(run, thing):
        reason = f"each process may have its own state in `{thing.name}`, and all would get the first one's"
        if thing.role != "custom":
            path = f'f"{{path}}.{plain_name(thing.name)}{{rank}}"'
            instead = f"# in every process, at each save\ntorch.save({thing.name}.state_dict(), {path})\n"
            raise NoFixError(
                reason, instead=f"{instead}# on a resume\n{thing.name}.load_state_dict(torch.load({path}))"
            )
        editor.doubt(reason)
    return keep_state(run, thing, editor)


def _only_counts(run: Run, thing: Thing) -> bool:
    """Nothing that training puts into it comes from a batch, a draw or the rank."""
    changes = list(filter(run.inside, run.scene.about(thing.value, Kind.STORE)))
    parts = (part for change in changes if change.value for part in descendants(change.value))
    differs = any(isinstance(part, Rank | Object) or is_term(part, "draw", "element", "call") for part in parts)
    return thing.role == "custom" and not differs
