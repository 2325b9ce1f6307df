"""RSM313: go back to training mode just before the loop."""

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs import state_of
from resumelint.repairs._naming import nearest
from resumelint.repairs._sites import Spot, statement_at
from resumelint.run.run import Run


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    state, cause = state_of(hazard), hazard.detail
    instead = f"# once the resume is done with it\n{state.name}.train()"
    spots = (spot for spot in Spot.before(run.loop).outward() if spot.time > cause.time)
    for spot in spots:
        if (reference := nearest(run, state.value, spot)) and not reference.optional:
            break
    else:
        raise NoFixError(f"`{state.name}` has no name between the switch and the loop", instead=instead)
    if state.role == "model":
        others = (each for each in run.timeline.notes("mode") if run.before(each) and each.subject is not state.value)
        if any(run.timeline.possible(run.logic.negate(run.timeline.true(each.value))) for each in others):
            editor.doubt("a part of it may be meant to stay in evaluation mode")
        elif state.escape and run.before(state.escape):
            editor.doubt("code that is not followed may keep a part of it in evaluation mode")
    elif reference.others:
        raise NoFixError("under other settings the optimizer is one that may have no modes", instead=instead)
    editor.insert_before(statement_at(editor, spot.place), f"{reference.code}.train()")
    return editor.fix(f"Call `{reference.code}.train()` before training goes on")
