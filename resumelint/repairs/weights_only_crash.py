"""RSM501: let the load unpickle the checkpoint. That runs whatever the file holds, so the fix is unsafe."""

from __future__ import annotations

from resumelint.analysis.facts.unpickling import refused_state
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event
from resumelint.analysis.values import Object, State
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._needs import Needs, plain_values
from resumelint.repairs._own_state import unwrap_scheduler, wrapped_parts
from resumelint.rule import Hazard


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    load, entry = hazard.detail
    thing = run.things.get(entry.value.owner) if isinstance(entry.value, State) else None
    parts = wrapped_parts(run, thing) if thing else {}
    if thing and parts and refused_state(run, thing, parts).refused is False:
        unwrap_scheduler(run, thing, editor)
        editor.doubt("checkpoints written before the fix still cannot be loaded")
        return editor.fix(f"Save plain state for `{thing.name}`, not the objects that it holds")
    _trust(Needs(run, editor), load, plain_values(hazard.fields["what"]))
    editor.doubt("the load will run any code that the file holds")
    return editor.fix("Load with `weights_only=False`, which is for trusted files only")


def _trust(needs: Needs, load: Event, instead: str) -> None:
    editor, call = needs.editor, load.place.location
    library = load.subject.model.name if isinstance(load.subject, Object) and load.subject.model else "torch"
    if (load.given or {}).get("weights_only"):
        raise NoFixError("the script itself asks for `weights_only`", instead=instead)
    if library.startswith("accelerate"):
        needs.release_without("no-load-kwargs", "cannot pass `weights_only` on to the load", instead)
        if options := editor.argument(call, "load_kwargs"):
            editor.add_entry(options.value, "weights_only", "False")
        else:
            editor.add_argument(call, '{"weights_only": False}', "load_kwargs")
        return
    if library.startswith("lightning"):
        needs.release_without("no-weights-only-argument", "does not take `weights_only`", instead)
    elif library != "torch":
        raise NoFixError(f"`{load.place.callee}` always loads with `weights_only`", instead=instead)
    editor.add_argument(call, "False", "weights_only")
