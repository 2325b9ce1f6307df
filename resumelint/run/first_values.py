"""Whether a resume is proved to give a variable or an attribute the value that a first run gives it."""

from resumelint.run.counters import Counter
from resumelint.run.progress import reads_file
from resumelint.run.run import Run
from resumelint.run.states import contents
from resumelint.run.timeline import is_resume_option
from resumelint.trace.events import Event, Frame, Kind
from resumelint.trace.values import (
    Carried,
    Cell,
    Const,
    DictValue,
    External,
    Function,
    Loaded,
    Object,
    Reach,
    Term,
    Value,
    constant,
    descendants,
    is_term,
    owners,
)

_KEPT_BY_MODULE = ("torch.nn.Parameter", "torch.nn.Buffer", "torch.nn.parameter.Parameter", "torch.nn.parameter.Buffer")


def starts_afresh(run: Run, counter: Counter) -> bool:
    cell = counter.cell
    if cell is None or counter.belongs_elsewhere or counter.is_out_of_sight or not _has_plain_owner(run, cell):
        return False
    if _may_be_set_unseen(run, cell):
        return False
    if any(_is_for_resume(run, write) for write in cell.writes if run.before(write)):
        return False
    starts = run.timeline.values(counter.initial, run.resuming)
    return bool(starts) and all(_is_fixed(run, start) for start in starts)


def _has_plain_owner(run: Run, cell: Cell) -> bool:
    """What becomes of its owner's attributes is in sight: no library saves them along with the rest."""
    owner = cell.owner
    if isinstance(owner, Frame):
        return True
    if isinstance(owner, DictValue):
        return not any(map(run.checkpoints.is_loaded, owner.absorbed)) and not _is_saved_whole(run, owner)
    if not isinstance(owner, Object) or owner.opaque or _is_saved_whole(run, owner):
        return False
    if (owner.cls and owner.cls.foreign) or (owner.model and owner.model.role not in ("model", "settings", "dataset")):
        return False
    # As `register_buffer` is.
    calls = run.timeline.about(owner, Kind.CALL)
    return not any(constant(arg) == cell.name for call in calls for arg in call.args or ())


def _may_be_set_unseen(run: Run, cell: Cell) -> bool:
    """Code that the walk did not follow may restore or reset the attribute."""
    owner, timeline = cell.owner, run.timeline
    if not isinstance(owner, Object | DictValue):
        return False
    calls = timeline.events(Kind.CALL)
    is_helper = isinstance(owner, DictValue) or owner.model is None
    handed = (arg for call in calls if _is_in_resume(run, call) for arg in call.args or ())
    if is_helper and owner in timeline.once(("handed on resume", run), lambda: set(contents(*handed))):
        return True
    if isinstance(owner, DictValue):
        return False
    members = (
        value
        for cls in (owner.cls.lineage if owner.cls else ())
        for each in cls.frame.cells.values()
        for _, value in each.options
    )
    setters = {
        each.name for each in members if isinstance(each, Function) and each.summary.own_writes & {cell.name, "*"}
    }
    walked = {write.place.frame.function.name for write in cell.writes if write.place.frame.function}
    in_place = {each.place.frame.function.name for each in run.events(Kind.MUTATE) if each.place.frame.function}
    if setters - walked - in_place - {"__init__"} or any(call.name in setters - {"__init__"} for call in calls):
        return True
    # As in `for layer in network.modules(): layer.memory = None`.
    targets = (store.subject for store in timeline.events(Kind.STORE) if store.name == cell.name)
    return any(each and cell.name in (each.attrs or ()) and getattr(each, "opaque", True) for each in targets)


def _is_in_resume(run: Run, call: Event) -> bool:
    """It comes before training, and only on a resume or once the checkpoint is at hand."""
    if not run.before(call):
        return False
    is_late = any(isinstance(root, Loaded) and root.event.time < call.time for root in run.loaded)
    return is_late or run.timeline.follows(call.guard, run.resuming)


def _is_saved_whole(run: Run, owner: Value) -> bool:
    """It is pickled, or a library that fills it in place is given it."""
    entries = [entry for event in (*run.saves, *run.timeline.events(Kind.LOAD)) for entry in event.entries]
    filled = (entry.container for load in run.timeline.events(Kind.LOAD) for entry in load.entries)
    return any(each is owner for each in filled) or owner in contents(*(entry.value for entry in entries))


def _is_for_resume(run: Run, write: Event) -> bool:
    """Only a resumed run assigns it so, or the assignment is repeated to catch up."""
    timeline = run.timeline
    if not timeline.possible(write.guard, run.resuming):
        return False
    is_conditional = not timeline.follows(run.loop.guard, write.guard) and timeline.follows(write.guard, run.resuming)
    is_first = write.cell is not None and write is write.cell.writes[0]
    by_progress = timeline.depends(write.guard, run.progress, run.loop.guard)
    return not is_first and (is_conditional or by_progress or not set(write.loops) <= set(run.loop.outer))


def _is_fixed(run: Run, start: Value) -> bool:
    """It is made from constants and settings alone, or is a part of a library's new state."""
    if isinstance(start, Const) or any(is_term(each, "made") for each in owners(start)):
        return True
    if not isinstance(start, Term) or run.progress(start) or run.checkpoints.is_loaded(start):
        return False
    if run.timeline.chosen_by(start, run.progress) or (is_term(start, "call") and _is_handed_on(run, start)):
        return False
    for part in descendants(start, lambda each: is_term(each, "len") or _is_setting(run, each)):
        name = part.name if isinstance(part, External) else constant(part)
        is_state = part in run.states or isinstance(part, Carried)
        if is_resume_option(part):
            return False  # it is worked out from where the run goes on
        if is_state or name in _KEPT_BY_MODULE or reads_file(part) or run.unseen.gives(part):
            return False
    return True


def _is_setting(run: Run, value: Value) -> bool:
    """An attribute or item of something that is no state, and that nothing can have filled from the checkpoint."""
    if not is_term(value, "attr", "item") or run.unseen.checkpoint:
        return False
    parts = list(descendants(value))
    made = (part for part in parts if isinstance(part, Object) and part.opaque)
    is_late = any(run.restore and part.built.time > run.restore.time for part in made)
    return not is_late and not any(part in run.states or reads_file(part) for part in parts)


def _is_handed_on(run: Run, tensor: Value) -> bool:
    """Before training it is filled in place, or given to what may keep it, such as an optimizer."""
    events = filter(run.before, run.timeline.events(Kind.CALL, Kind.MUTATE, Kind.BUILD))
    by_library = (each for each in events if each.kind is not Kind.BUILD or not getattr(each.subject, "cls", None))
    given = [value for each in by_library for value in (each.subject, *(each.args or ())) if value]
    return any(map(Reach({tensor}.__contains__, lambda part: isinstance(part, Object)), given))
