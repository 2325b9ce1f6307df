"""RSM309: move the scheduler's step above the statement that takes the checkpoint's state."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._sites import apart, caused_by
from resumelint.repairs._syntax import definition, refers_to
from resumelint.run.run import Run
from resumelint.trace.events import Event, Frame, Kind
from resumelint.trace.values import Snapshot, Value

_RATE = ("param_groups", "get_last_lr", "get_lr")


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    save, step = hazard.detail
    # The optimizer's state holds the rate, so it has to be taken after the step too.
    states = [entry.value for entry in save.entries if isinstance(entry.value, Snapshot)]
    taken = [state.event for state in states if run.roles.of.get(state.owner) in ("optimizer", "scheduler")]
    pair = apart(editor, min(taken, key=lambda event: event.time, default=save).place, step.place)
    passed = [pair.first, *pair.between]
    if caused_by(run, editor, pair.frame, passed, Kind.BACKWARD, Kind.STEP):
        raise NoFixError("training goes on between the save and the step")
    moved = caused_by(run, editor, pair.frame, [pair.second], Kind.STEP, Kind.BACKWARD, Kind.SAVE, Kind.ASSIGN)
    if any(_does_more(run, event) for event in moved):
        raise NoFixError(f"the statement with `{step.place.code}` does more than step the scheduler")
    editor.move(pair.second, before=pair.first)
    frames = {event.place.frame for event in caused_by(run, editor, pair.frame, passed, *Kind)} - {pair.frame}
    helpers = {frame.function: frame for frame in frames if frame.function and frame.function.name}
    code: list[tuple[Frame, cst.CSTNode]] = [(pair.frame, statement) for statement in passed]
    code += [(frame, definition(editor, function)) for function, frame in helpers.items()]
    if any(refers_to(editor, frame, *_RATE, within=node) for frame, node in code):
        editor.doubt("the code that the step passes reads the learning rate, and would then get the next one")
    return editor.fix("Step the scheduler before the save")


def _does_more(run: Run, event: Event) -> bool:
    if event.kind is Kind.STEP:
        return run.roles.of.get(event.subject or Value()) != "scheduler"
    if event.kind is Kind.ASSIGN:
        return any(event in counter.changes for counter in run.counters)
    return True
