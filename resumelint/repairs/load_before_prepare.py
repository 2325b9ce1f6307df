"""RSM605: move the load below the last statement that prepares or registers something."""

from __future__ import annotations

from resumelint.analysis.run import Run
from resumelint.analysis.trace import Kind
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._sites import apart, caused_by, in_first_run
from resumelint.rule import Hazard


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    load, _ = hazard.detail
    handed = [event for event in run.scene.events(Kind.PREPARE, Kind.REGISTER) if event.value is load.subject]
    last = [event for event in handed if run.before(event) and event.time > load.time][-1]
    pair = apart(editor, load.place, last.place)
    moved = caused_by(run, editor, pair.frame, [pair.first], Kind.BUILD, Kind.PREPARE, Kind.REGISTER, Kind.SEED)
    if moved:
        raise NoFixError("the statement that loads also sets things up")
    passed = [*pair.between, pair.second]
    if caused_by(run, editor, pair.frame, passed, Kind.BACKWARD, Kind.CAPTURE, Kind.RESTORE):
        raise NoFixError("what comes between depends on the load")
    stored = {event.value for event in caused_by(run, editor, pair.frame, [pair.first], Kind.STORE)}
    used = caused_by(run, editor, pair.frame, passed, Kind.BUILD, Kind.CALL)
    if stored and any(run.progress(arg) for event in used for arg in event.args or ()):
        raise NoFixError("what comes between uses the restored progress")
    editor.move(pair.first, after=pair.second)
    draws = in_first_run(run, caused_by(run, editor, pair.frame, [pair.first], Kind.DRAW), load)
    return editor.fix("Load the state after everything is prepared", "safe", changes_draws=bool(draws))
