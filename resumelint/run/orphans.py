"""Optimizers that, after a resume, update other parameters than those which the loss is computed from."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from resumelint.run.context import entries_behind
from resumelint.run.run import Run
from resumelint.run.states import State, contents, parts_of, sources
from resumelint.trace.events import Event, Kind
from resumelint.trace.logic import Guard
from resumelint.trace.values import Choice, ListValue, Object, Snapshot, Term, Value, constant, is_term


@dataclass(frozen=True)
class Orphan:
    optimizer: State
    name: str
    """Of what is replaced."""
    event: Event
    is_copy: bool = False
    """It is the optimizer that is replaced, by one with parameters of its own."""


def holds(optimizer: State, network: Value) -> bool:
    """It was built from the network's parameters."""
    return isinstance(optimizer.value, Object) and network in parts_of(optimizer.value.args)


def orphans(run: Run) -> Iterator[Orphan]:
    timeline = run.timeline
    for optimizer in run.with_role("optimizer") if run.has_loop and not run.managed else ():
        value = optimizer.value
        steps = [step.guard for step in optimizer.active if step.kind is Kind.STEP]
        if steps and isinstance(value, Term):
            yield from filter(None, [_unpickled(run, optimizer, steps)])
        if not (steps and isinstance(value, Object) and timeline.events(Kind.LOAD)) or _is_given_others(run, value):
            continue
        taken = parts_of(value.args)
        for kind, replaces in ((Kind.ASSIGN, _rebinds), (Kind.RESTORE, _assigns), (Kind.STORE, _sets_parameter)):
            later = (each for each in timeline.events(kind) if value.built.time < each.time < run.loop.start)
            if event := next((each for each in later if replaces(run, each, taken, steps)), None):
                name = timeline.name(event.subject) if kind is Kind.RESTORE else event.place.code
                yield Orphan(optimizer, name, event)
                break


def _stepped(run: Run, steps: list[Guard], guard: Guard) -> Guard:
    """Ask this last: steps under many separate tests make a condition that can spend the whole budget."""
    return run.timeline.all(guard, run.logic.any(steps))


def _is_given_others(run: Run, optimizer: Object) -> bool:
    """Its parameters may be changed after it is built."""
    timeline = run.timeline
    stores = [each for each in timeline.events(Kind.STORE) if each.name in ("params", "param_groups", "")]
    touched = [each.subject for each in (*timeline.events(Kind.CALL), *stores) if run.before(each) and each.subject]
    return any(optimizer in sources(each) for each in touched)


def _unpickled(run: Run, optimizer: State, steps: list[Guard]) -> Orphan | None:
    """An optimizer that is taken whole from a checkpoint brings its own copy of the parameters."""
    origin = run.checkpoints.origin(optimizer.value)
    saved = [entry.value for _, entry in run.checkpoints.written(origin)] if origin and origin.keys else []
    originals = [each for each in run.with_role("optimizer") if each.value in saved]
    write = next((each for each in run.timeline.events(Kind.ASSIGN) if each.value is optimizer.value), None)
    if write is None or not originals:
        return None
    used = _in_loss(run, _stepped(run, steps, write.guard))
    kept = (each for each in run.with_role("model") if each.value in used and holds(originals[0], each.value))
    network = next(kept, None)
    return Orphan(originals[0], network.name, write, is_copy=True) if network else None


def _assigns(run: Run, restore: Event, taken: set[Value], steps: list[Guard]) -> bool:
    """`load_state_dict(..., assign=True)`."""
    if restore.subject not in taken or restore.place.argument("assign").code != "True":
        return False
    keeps_identity = run.timeline.notes("swaps-parameters")
    return not keeps_identity and _is_read(run, restore.value) and bool(_stepped(run, steps, restore.guard))


def _sets_parameter(run: Run, store: Event, taken: set[Value], steps: list[Guard]) -> bool:
    """`network.weight = Parameter(saved)`."""
    if not (_is_parameter(store.value) and _was_parameter(store) and _is_read(run, store.value)):
        return False
    is_taken = any(each in taken and run.roles.is_trained(each) for each in sources(store.subject or Value()))
    return is_taken and bool(_stepped(run, steps, store.guard))


def _rebinds(run: Run, write: Event, taken: set[Value], steps: list[Guard]) -> bool:
    """A variable or attribute that held what the optimizer took is given something from a checkpoint."""
    if write.cell is None or write.cell.writes[0] is write or write.value is None:
        return False
    held = {each for other in write.cell.writes if other.time < write.time for each in _plain(other.value or Value())}
    for old in (each for each in held & taken if run.roles.is_trained(each) or _is_listed(each, taken)):
        for guard, new in run.timeline.options(write.value, write.guard):
            if new in taken or not _is_resumed(run, new, guard):
                continue
            if (when := _stepped(run, steps, guard)) and _is_resumed(run, new, when) and _replaces(run, new, old, when):
                return True
    return False


def _plain(value: Value) -> list[Value]:
    return [each for part in value.parts() for each in _plain(part)] if isinstance(value, Choice) else [value]


def _is_listed(tensor: Value, taken: set[Value]) -> bool:
    """`Adam([temperature])`."""
    return is_term(tensor, "call") and any(isinstance(each, ListValue) and tensor in each.parts() for each in taken)


def _is_parameter(value: Value | None) -> bool:
    return isinstance(value, Term) and value.op == "call" and constant(value.args[0]) == "torch.nn.Parameter"


def _was_parameter(store: Event) -> bool:
    """The attribute is not new: the class sets it, or it belongs to one of a library's layers."""
    cell = ((store.subject or Value()).attrs or {}).get(store.name)
    is_own = getattr(store.subject, "cls", None) is not None
    return not is_own or (cell is not None and cell.writes[0].time < store.time)


def _is_read(run: Run, value: Value | None) -> bool:
    """It comes from a checkpoint of this run's."""
    roots = (origin.root for origin in run.checkpoints.origins(value))
    return any(root in run.loaded or run.checkpoints.is_own(root) for root in roots)


def _is_resumed(run: Run, network: Value, when: Guard) -> bool:
    written = (entry for _, entry in entries_behind(run, network)) if isinstance(network, Term) else ()
    if any(isinstance(entry.value, Snapshot) or run.timeline.varies(entry.value) for entry in written):
        return False  # a dict of states, a count or a score, which is another fault
    restores = (each for each in run.timeline.about(network, Kind.RESTORE) if run.timeline.possible(each.guard, when))
    return _is_read(run, network) or any(_is_read(run, each.value) for each in restores)


def _replaces(run: Run, new: Value, old: Value, when: Guard) -> bool:
    """The loss is computed from the new one alone, and no optimizer has that."""
    made_from = parts_of([new, *(new.args if isinstance(new, Object) else ())])
    if old in made_from or old in contents(new) or any(holds(each, new) for each in run.with_role("optimizer")):
        return False
    used = _in_loss(run, when)
    networks = (each for each in used if run.roles.of.get(each) == "model" and each is not new)
    return new in used and old not in used and not any(old in contents(each) for each in networks)


def _in_loss(run: Run, when: Guard) -> set[Value]:
    """All that the loss is computed from under the condition."""
    used = set[Value]()
    stack = [event.value for event in run.events(Kind.BACKWARD) if run.timeline.possible(event.guard, when)]
    while stack:
        for value in run.timeline.values(stack.pop(), when):
            if value not in used:
                used.add(value)
                stack += value.parts()
    return used
