"""RSM501: let the load unpickle the checkpoint. That runs whatever the file holds, so the fix is unsafe."""

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._needs import Needs, plain_values
from resumelint.repairs._state_methods import unwrap_scheduler, wrapped_parts
from resumelint.run.run import Run
from resumelint.run.unpickling import refused_state
from resumelint.trace.events import Event
from resumelint.trace.values import Object, Snapshot


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    load, entry = hazard.detail
    state = run.states.get(entry.value.owner) if isinstance(entry.value, Snapshot) else None
    parts = wrapped_parts(run, state) if state else {}
    if state and parts and refused_state(run, state, parts).refused is False:
        unwrap_scheduler(run, state, editor)
        editor.doubt("checkpoints written before the fix still cannot be loaded")
        return editor.fix(f"Save plain state for `{state.name}`, not the objects that it holds")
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
