"""RSM605: move the load below the last statement that prepares or registers something."""

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._sites import apart, caused_by, in_first_run
from resumelint.run.run import Run
from resumelint.trace.events import Kind
from resumelint.trace.values import Reach, is_term


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    load, _ = hazard.detail
    handed = [event for event in run.timeline.events(Kind.PREPARE, Kind.REGISTER) if event.value is load.subject]
    last = [event for event in handed if run.before(event) and event.time > load.time][-1]
    pair = apart(editor, load.place, last.place)
    moved = caused_by(run, editor, pair.frame, [pair.first], Kind.BUILD, Kind.PREPARE, Kind.REGISTER, Kind.SEED)
    if moved:
        raise NoFixError("the statement that loads also sets things up")
    passed = [*pair.between, pair.second]
    if caused_by(run, editor, pair.frame, passed, Kind.BACKWARD, Kind.CAPTURE, Kind.RESTORE):
        raise NoFixError(f"the code before `{last.place.callee}` trains, saves or restores, so the load cannot pass it")
    stored = {event.value for event in caused_by(run, editor, pair.frame, [pair.first], Kind.STORE)}
    used = caused_by(run, editor, pair.frame, passed, Kind.BUILD, Kind.CALL)
    if stored and any(run.progress(arg) for event in used for arg in event.args or ()):
        raise NoFixError(f"the code before `{last.place.callee}` uses the restored progress")
    restored = {event.subject for event in caused_by(run, editor, pair.frame, [pair.first], Kind.RESTORE)}
    reads = Reach(lambda value: is_term(value, "attr") and next(iter(value.parts())) in restored)
    for event in caused_by(run, editor, pair.frame, passed, Kind.ASSIGN):
        original = getattr(event.value, "copy_of", None)
        if (original and original in restored) or (reads(event.value) and run.progress(event.value)):
            raise NoFixError(f"`{event.place.code}` would be taken from state that is not yet restored")
    editor.move(pair.first, after=pair.second)
    draws = in_first_run(run, caused_by(run, editor, pair.frame, [pair.first], Kind.DRAW), load)
    return editor.fix("Load the state after everything is prepared", changes_draws=bool(draws))
