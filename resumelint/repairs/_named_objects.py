"""The one repair for a checkpoint that a library makes of named objects: name the missing one as well."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._naming import reference_to
from resumelint.repairs._sites import Spot
from resumelint.repairs._syntax import plain_name, unused_key
from resumelint.run.counters import Counter
from resumelint.run.named_objects import engine_of, restored_holders, saved_holders
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.values import DictValue, Object, Value

_CURED = (
    "optimizer_not_saved",
    "scheduler_not_saved",
    "scaler_not_saved",
    "saved_not_restored",
    "counter_not_restored",
)


def repair(rule: str, run: Run, hazard: Hazard, editor: Editor) -> Fix:
    value = _missing(run, hazard) if rule in _CURED else None
    if value is None:
        instead = "# edit by hand, as the help says"
        raise NoFixError("a library puts this checkpoint together or runs the loop", instead=instead)
    name = run.timeline.name(value)
    try:
        _name_everywhere(run, editor, value)
    except NoFixError as error:
        instead = f"{name}  # among the objects that are saved, and among those that are restored"
        raise NoFixError(str(error), instead=instead) from None
    return editor.fix(f"Save and restore `{name}`")


def _missing(run: Run, hazard: Hazard) -> Value | None:
    subject = hazard.subject
    if isinstance(subject, State):
        return subject.value if subject.model and subject.role in ("optimizer", "scheduler", "scaler") else None
    engine = engine_of(run)
    return engine if isinstance(subject, Counter) and subject.cell and subject.cell.owner is engine else None


def _held(holder: Value) -> dict[object, Value | None]:
    if isinstance(holder, DictValue):
        return {key: cell.writes[-1].value for key, cell in holder.entries.items()}
    return dict(getattr(holder, "given", {}))


def _name_everywhere(run: Run, editor: Editor, value: Value) -> None:
    saved, restored = saved_holders(run), restored_holders(run)
    if not saved or len(restored) != 1:
        raise NoFixError("the objects that are saved and restored are not named in one place each")
    keys = [key for holder in saved for key, held in _held(holder).items() if held is value]
    if keys and isinstance(keys[0], str) and all(_held(holder).get(keys[0]) is value for holder in saved):
        _add(run, editor, restored[0], keys[0], value)
        return
    if keys or len(saved) != 1 or (isinstance(saved[0], DictValue) and len(saved[0].entries) == 1):
        raise NoFixError("another object would change the name or the layout of the checkpoint's files")
    awaited = [key for key, held in _held(restored[0]).items() if held is value and isinstance(key, str)]
    taken = {str(key) for holder in (*saved, *restored) for key in _held(holder)}
    key = awaited[0] if awaited else unused_key(plain_name(run.timeline.name(value)), taken)
    for holder in dict.fromkeys(saved if awaited else [*saved, *restored]):
        _add(run, editor, holder, key, value)
    editor.doubt(f"checkpoints written before the fix lack `{run.timeline.name(value)}`, and may no longer load")


def _add(run: Run, editor: Editor, holder: Value, key: str, value: Value) -> None:
    assert isinstance(holder, DictValue | Object)
    made = Spot.making(holder)
    place, node = made.place, made.place.node
    is_call = isinstance(node, cst.Call) and all(arg.keyword for arg in node.args) and key.isidentifier()
    is_written_out = isinstance(node, cst.Dict) or (is_call and (isinstance(holder, Object) or place.callee == "dict"))
    reference = reference_to(run, value, made)
    if not is_written_out or key in _held(holder):
        raise NoFixError("the objects are not written out where they are named")
    if reference is None or reference.optional:
        raise NoFixError(f"`{run.timeline.name(value)}` does not exist yet where the objects are named")
    editor.add_entry(place.location, key, reference.code)
