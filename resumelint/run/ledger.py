"""Fills in, for each piece of state, where one run uses, saves and restores it, and where it leaves our sight."""

from __future__ import annotations

from typing import TYPE_CHECKING

from resumelint.run.checkpoints import is_text
from resumelint.run.restores import is_resume_restore
from resumelint.run.states import State, contents, sources, tensors_in
from resumelint.trace.events import Entry, Event, Kind
from resumelint.trace.values import (
    DictValue,
    ListValue,
    Object,
    Reach,
    Snapshot,
    Term,
    Value,
    constant,
    descendants,
    is_term,
)

if TYPE_CHECKING:
    from resumelint.run.run import Run

# Reading one of these off a scheduler or optimizer is taking its state by hand. For other roles any part is.
_STATE_ATTRIBUTES = frozenset({"last_epoch", "state", "_step_count"})


def fill_ledger(run: Run) -> None:
    owners = {member: state for state in run.states.values() for member in state.members}
    for state in run.states.values():
        uses = [
            event for member in state.members for event in run.timeline.about(member, Kind.STEP, Kind.USE, Kind.DRAW)
        ]
        state.active = [event for event in uses + run.roles.mutations.get(state.value, []) if run.inside(event)]
    # What is exported after training, to a file that no resume reads, is not in the checkpoint.
    read = [
        save
        for load in run.timeline.events(Kind.LOAD)
        if run.before(load) and load.value
        for save in run.checkpoints.sources(load.value)
    ]
    periodic = any(map(run.inside, run.saves))
    for save in (each for each in run.saves if run.inside(each) or not periodic or _is_read(each, read)):
        for entry in save.entries:
            for state in _held_by(run, entry, owners):
                if run.timeline.possible(entry.guard, entry.for_loaders if state.role == "loader" else entry.guard):
                    state.saves.append((save, entry))
    for event in run.timeline.events(Kind.RESTORE):
        owner = owners.get(event.subject or Value())
        if (
            owner
            and is_resume_restore(run, event)
            and (owner.role != "loader" or run.timeline.possible(event.for_loaders))
        ):
            owner.restores.append(event)
    _find_unpickled(run)
    _find_holders(run)
    _find_escapes(run, owners)


def _find_unpickled(run: Run) -> None:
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


def _is_whole(run: Run, state: State, entry: Entry) -> bool:
    held = _with_originals(run, list(contents(entry.value)))
    return not run.states_in(entry.value) and not set(state.members).isdisjoint(held)


def _is_read(save: Event, read: list[Event]) -> bool:
    """A resume may read it, and it is more than one model's weights."""
    return save in read and any(entry.keys for entry in save.entries)


def _held_by(run: Run, entry: Entry, owners: dict[Value, State]) -> list[State]:
    value = entry.value
    held = [each.owner for each in descendants(value, _is_beside_the_point) if isinstance(each, Snapshot)]
    if not held:
        held = list(contents(value))  # pickled whole
        for each in descendants(value, _is_beside_the_point) if value not in owners else ():
            if is_term(each, "attr", "method") or (isinstance(each, Object) and each.opaque and each.maker):
                held += [source for source in sources(each) if _by_hand(owners.get(source), each)]
            elif is_term(each, "fields"):
                held += each.parts()
    held += [each for each in owners if isinstance(each, DictValue | ListValue) and _has_item_of(value, each)]
    states = dict.fromkeys(owners[each] for each in _with_originals(run, held) if each in owners)
    return [state for state in states if not (state.value is value and _is_plain_loader(state))]


def _is_plain_loader(state: State) -> bool:
    """Pickled whole, it holds no position."""
    return (
        state.role == "loader"
        and state.model is not None
        and not state.has("stateful")
        and not getattr(state.value, "cls", None)
    )


def _has_item_of(value: Value, tensors: Value) -> bool:
    """A dict or list of tensors is saved through its items."""
    return not set(tensors_in(tensors)).isdisjoint(descendants(value, _is_beside_the_point))


def _with_originals(run: Run, values: list[Value]) -> list[Value]:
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


def _find_holders(run: Run) -> None:
    for outer in run.states.values():
        is_module = outer.role == "model" or (outer.model is not None and outer.model.role == "model")
        inner: list[Value] = []
        if is_module and not outer.defines("state_dict"):
            held = [each for part in (outer.value, *_submodules(outer)) for each in contents(part)]
            inner = [each for each in held if _is_module(run, each)]
        elif outer.role == "loader" and (outer.has("stateful") or outer.model is None or outer.saves):
            given = (outer.argument(name) for name in ("sampler", "batch_sampler", "dataset"))
            inner = [each for value in given for each in run.timeline.values(value) if _has_state(run.states.get(each))]
        for value in inner:
            state = run.states.get(value)
            if state and state is not outer and state.holder is None and not _holds(state, outer):
                _hold(run, outer, state)


def _hold(run: Run, outer: State, state: State) -> None:
    """A loader asks its parts for their state out of sight, and they bring along what their `state_dict` names."""
    state.holder = outer
    if not state.defines("state_dict") or not isinstance(state.value, Object) or outer.role == "model":
        return
    text = run.method_text(state.value, "state_dict")
    whole = "__dict__" in text or "vars(" in text
    cells = [
        cell for name, cell in (state.value.attrs or {}).items() if whole or f".{name}" in text or name == "state_dict"
    ]
    for inner in filter(
        None, (run.states.get(each) for cell in cells for _, held in cell.options for each in contents(held))
    ):
        if inner.holder is None and inner is not state and not _holds(inner, state):
            _hold(run, state, inner)


def _submodules(container: State) -> list[Value]:
    """What a library's container, such as `ModuleDict`, was built from."""
    value = container.value
    return list(value.args) if isinstance(value, Object) and value.model and not value.cls and container.saves else []


def _holds(state: State, inner: State) -> bool:
    return inner.holder is not None and (inner.holder is state or _holds(state, inner.holder))


def _is_module(run: Run, value: Value) -> bool:
    state = run.states.get(value)
    return state is not None and (state.role in ("model", "ema") or state.has("module"))


def _has_state(state: State | None) -> bool:
    return state is not None and (state.has("stateful") or state.defines("state_dict"))


def _find_escapes(run: Run, owners: dict[Value, State]) -> None:
    for call in run.timeline.events(Kind.CALL):
        for value in handed_over(run, call):
            state = owners.get(value.owner if isinstance(value, Snapshot) else value)
            # Its state alone lets unseen code save it, and nothing more.
            if state and state.escape is None and not (isinstance(value, Snapshot) and state.saves):
                state.escape = call


def handed_over(run: Run, call: Event) -> list[Value]:
    """What unseen code gets hold of through this call."""
    # What builds a scheduler or a loader, or scales an update, does not save its arguments.
    made, receiver = run.roles.of.get(call.value or Value()), run.roles.of.get(call.subject or Value())
    if (
        call.value in run.roles.factories
        or made in ("scheduler", "optimizer", "loader")
        or receiver in ("scaler", "optimizer", "scheduler")
    ):
        return []
    given = [arg for arg in call.args or () if arg.tracked]
    subject = call.subject
    if isinstance(subject, Object) and subject.cls and subject.cls.foreign and subject.cls.model is None:
        given.append(subject)
    elif subject is not None and subject.attrs and getattr(subject, "opaque", True):
        given += [held for cell in subject.attrs.values() for _, held in cell.options if held.tracked]
    elif is_term(subject, "item", "element"):  # it may be any of what a collection holds
        given += [
            each for each in sources(subject or Value()) if isinstance(each, DictValue | ListValue) and each.tracked
        ]
    return [part for arg in given for part in contents(arg)]


def may_restore_unseen(run: Run, state: State) -> bool:
    """Before training, it or its saved state goes somewhere that we cannot follow."""
    if state.escape is not None and run.before(state.escape) and state.role != "model":
        return True
    if _is_in_engine(run, state) or _goes_along_with_optimizer(run, state):
        return True
    checkpoints = run.checkpoints
    keys = {entry.keys[0] for _, entry in state.saves if entry.keys}

    def is_its_state(value: Value) -> bool:
        origin = checkpoints.origin(value)
        if origin is None:
            return False
        if origin.load and is_text(origin.load) and not any(is_text(save) for save, _ in state.saves):
            return False  # a file of settings may well have a key of the same name
        if origin.keys:
            return origin.keys[0] in keys or (isinstance(origin.keys[0], Value) and origin.root in run.loaded)
        files = checkpoints.sources(origin.root) if origin.root in run.loaded else []
        return any(save in files for save, _ in state.saves) and (bool(keys) or len(files) == 1)

    snapshot = Reach(is_its_state, lambda value: checkpoints.origin(value) is not None)
    if any(snapshot(extra) for each in state.members if isinstance(each, DictValue) for extra in each.absorbed):
        return True
    built = state.built_guard
    events = run.timeline.events(Kind.CALL, Kind.STORE, Kind.MUTATE, Kind.BUILD, Kind.RESTORE, Kind.SAVE)
    return any(
        any(map(snapshot, _could_reach(run, state, event))) and run.timeline.possible(event.guard, built)
        for event in filter(run.before, events)
    )


def _goes_along_with_optimizer(run: Run, state: State) -> bool:
    """A model is handed to all sorts of code. What also gets its optimizer, or gives the checkpoint, may restore it."""
    calls = (
        [(call, handed_over(run, call)) for call in run.timeline.events(Kind.CALL) if run.before(call)]
        if state.escape
        else []
    )
    return any(
        state.value in given
        and (call.value in run.loaded or any(run.roles.of.get(each) == "optimizer" for each in given))
        for call, given in calls
    )


def _is_in_engine(run: Run, state: State) -> bool:
    """It is a model, or was prepared along with one, and an unseen object such as a DeepSpeed engine loads for it."""
    loads = [load for load in run.timeline.events(Kind.LOAD) if "delegated" in load.traits and run.before(load)]
    engines = [load.subject for load in loads if load.subject]
    if engines and (state.role == "model" or any(state.value in sources(engine) for engine in engines)):
        return True
    prepared = run.timeline.about(state.value, Kind.PREPARE)
    return bool(prepared) and any(run.timeline.about(engine, Kind.PREPARE) for engine in engines)


def _could_reach(run: Run, state: State, event: Event) -> list[Value | None]:
    """The values that this event may put into the thing."""
    if event.kind is Kind.RESTORE:
        # An object of which nothing else is known may be another name for it.
        other = run.states.get(event.subject or Value())
        anonymous = other is None or (other.model is None and not other.saves and not getattr(other.value, "cls", None))
        anonymous &= not (
            isinstance(event.subject, Object) and event.subject.built.place is event.place
        )  # made by the load
        # So may the model that it is then copied from.
        copied = any(isinstance(each, Object) and each.copy_of is event.subject for each in state.members)
        return [event.value] if anonymous or copied else []
    if event.kind is Kind.STORE:
        return [event.value] if state.value in sources(event.subject or Value()) else []
    if event.kind is Kind.SAVE:
        return [event.value]  # written to a buffer, for code that only reads files
    return list(event.args or ()) if event.kind is not Kind.BUILD or event.subject is state.value else []
