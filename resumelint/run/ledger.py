"""Fills in, for each piece of state, where one run uses, saves and restores it."""

from collections.abc import Iterable

from resumelint.run.restores import is_resume_restore
from resumelint.run.states import State, contents, sources, tensors_in
from resumelint.run.training import Training
from resumelint.trace.events import Entry, Event, Kind
from resumelint.trace.values import DictValue, ListValue, Object, Snapshot, Term, Value, constant, descendants, is_term

# Reading one of these off a scheduler or optimizer is taking its state by hand. For other roles any part is.
_STATE_ATTRIBUTES = frozenset({"last_epoch", "state", "_step_count"})


def fill_ledger(run: Training) -> None:
    timeline = run.timeline
    for state in run.states.values():
        uses = [event for member in state.members for event in timeline.about(member, Kind.STEP, Kind.USE, Kind.DRAW)]
        state.active = [event for event in uses + run.roles.mutations.get(state.value, []) if run.inside(event)]
    for save in _checkpoint_saves(run):
        for entry in save.entries:
            for state in _held_by(run, entry):
                if timeline.possible(entry.guard, entry.for_loaders if state.role == "loader" else entry.guard):
                    state.saves.append((save, entry))
    for event in timeline.events(Kind.RESTORE):
        owner = run.owners.get(event.subject or Value())
        if owner and is_resume_restore(run, event) and (owner.role != "loader" or timeline.possible(event.for_loaders)):
            owner.restores.append(event)
    _find_unpickled(run)
    _find_holders(run)


def _checkpoint_saves(run: Training) -> list[Event]:
    """What is exported after training is left out, unless a resume may read it and it is more than bare weights."""
    loads = [load.value for load in run.timeline.events(Kind.LOAD) if run.before(load) and load.value]
    read = {save for load in loads for save in run.checkpoints.sources(load) if save.keys}
    periodic = any(map(run.inside, run.saves))
    return [save for save in run.saves if run.inside(save) or not periodic or save in read]


def _find_unpickled(run: Training) -> None:
    """An object that is saved whole is restored by taking it out of the checkpoint."""
    whole = [
        (state, entry)
        for state in run.with_role("model", "ema", "optimizer", "scheduler", "scaler")
        for save, entry in (() if state.restores else state.saves)
        if entry.keys and run.inside(save) and _is_whole(run, state, entry)
    ]
    for event in filter(run.before, run.timeline.events(Kind.ASSIGN)) if whole else ():
        origins = filter(None, map(run.checkpoints.origin, sources(event.value or Value())))
        written = [entry for origin in origins if origin.keys for _, entry in run.checkpoints.written(origin)]
        for state, entry in whole:
            if entry in written and not state.restores and is_resume_restore(run, event):
                state.restores.append(event)


def _is_whole(run: Training, state: State, entry: Entry) -> bool:
    held = _with_originals(run, list(contents(entry.value)))
    return not run.states_in(entry.value) and not set(state.members).isdisjoint(held)


def _held_by(run: Training, entry: Entry) -> list[State]:
    value, owners = entry.value, run.owners
    parts = list(descendants(value, _is_beside_the_point))
    held = [each.owner for each in parts if isinstance(each, Snapshot)]
    if not held:
        held = list(contents(value))  # pickled whole
        for each in parts if value not in owners else ():
            if is_term(each, "attr", "method") or (isinstance(each, Object) and each.opaque and each.maker):
                held += [source for source in sources(each) if _by_hand(owners.get(source), each)]
            elif is_term(each, "fields"):
                held += each.parts()
    # A dict or list of tensors is saved through its items.
    within, groups = set(parts), (each for each in owners if isinstance(each, DictValue | ListValue))
    held += [each for each in groups if not within.isdisjoint(tensors_in(each))]
    states = dict.fromkeys(owners[each] for each in _with_originals(run, held) if each in owners)
    return [state for state in states if not (state.value is value and _is_plain_loader(state))]


def _is_plain_loader(state: State) -> bool:
    """Pickled whole, it holds no position."""
    is_librarys = state.model is not None and not getattr(state.value, "cls", None)
    return state.role == "loader" and is_librarys and not state.has("stateful")


def _with_originals(run: Training, values: list[Value]) -> list[Value]:
    """A copy that is made in the loop, for saving, stands for its original."""
    objects = (value for value in values if isinstance(value, Object))
    return values + [each.copy_of for each in objects if each.copy_of is not None and run.inside(each.built)]


def _is_beside_the_point(value: Value) -> bool:
    """What a loss or a counter was once computed from is not saved with it."""
    return hasattr(value, "loop") or is_term(value, "call", "draw")


def _by_hand(state: State | None, part: Value) -> bool:
    if state is None or state.role in ("model", "loader", "dataset"):
        return False
    if state.role in ("optimizer", "scheduler"):
        return isinstance(part, Term) and constant(part.args[1]) in _STATE_ATTRIBUTES
    return not (isinstance(part, Object) and state.role == "generator")


def _find_holders(run: Training) -> None:
    for outer in run.states.values():
        is_module = outer.role == "model" or (outer.model is not None and outer.model.role == "model")
        inner: list[Value] = []
        if is_module and not outer.defines("state_dict"):
            held = contents(outer.value, *_submodules(outer))
            inner = [each for each in held if _is_module(run, each) and not _is_kept_aside(run, each, outer)]
        elif outer.role == "loader" and (outer.has("stateful") or outer.model is None or outer.saves):
            given = (outer.argument(name) for name in ("sampler", "batch_sampler", "dataset"))
            inner = [each for value in given for each in run.timeline.values(value) if _has_state(run.states.get(each))]
        _hold(run, outer, inner)


def _hold(run: Training, outer: State, inner: Iterable[Value]) -> None:
    """A loader asks its parts for their state out of sight, and they bring along what their `state_dict` names."""
    for state in filter(None, map(run.states.get, inner)):
        if state is outer or state.holder or _holds(state, outer):
            continue
        state.holder = outer
        if state.defines("state_dict") and outer.role != "model":
            cells = [
                cell for name, cell in (state.value.attrs or {}).items() if state.keeps(name) or name == "state_dict"
            ]
            _hold(run, state, contents(*(held for cell in cells for _, held in cell.options)))


def _submodules(container: State) -> list[Value]:
    """What a library's container, such as `ModuleDict`, was built from."""
    value = container.value
    return list(value.args) if isinstance(value, Object) and value.model and not value.cls and container.saves else []


def _is_kept_aside(run: Training, value: Value, outer: State) -> bool:
    """An average that a module holds only in a plain dict or list, and that is saved by itself, is no submodule."""
    state = run.states[value]
    if state.role != "ema" or not state.saves:
        return False
    held = [each for cell in (outer.value.attrs or {}).values() for _, each in cell.options]
    plain = [each for each in held if isinstance(each, DictValue | ListValue)]
    return value in contents(*plain) and value not in contents(*(each for each in held if each not in plain))


def _holds(state: State, inner: State) -> bool:
    return inner.holder is not None and (inner.holder is state or _holds(state, inner.holder))


def _is_module(run: Training, value: Value) -> bool:
    state = run.states.get(value)
    if state and state.saves and isinstance(value, Object) and value.cls and not (value.model or value.cls.foreign):
        return False  # a plain class, which the script has to save by itself
    return state is not None and (state.role in ("model", "ema") or state.has("module"))


def _has_state(state: State | None) -> bool:
    return state is not None and (state.has("stateful") or state.defines("state_dict"))
