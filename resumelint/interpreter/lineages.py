"""Makes an ordinary piece of state of each value that a loop advances and rebinds, once the walk is over.

Only then is it known what the loop carries. Each such value becomes a `Lineage`, and the trace is put in the words that
fit an object which changes in place: it is built, restored, stepped, and saved as a snapshot.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from resumelint.interpreter import trees
from resumelint.interpreter.machine import Machine
from resumelint.interpreter.rebinding import Advance
from resumelint.interpreter.tree_storage import backdated
from resumelint.trace.events import Entry, Event, Kind
from resumelint.trace.logic import ALWAYS
from resumelint.trace.values import (
    Arguments,
    Carried,
    Const,
    DictValue,
    Function,
    Lineage,
    Loaded,
    Object,
    Partial,
    Snapshot,
    Value,
    constant,
    is_network,
    is_term,
)

_EVENT_OF_ROLE = {"optimizer": Kind.STEP, "model": Kind.USE, "ema": Kind.MUTATE, "generator": Kind.DRAW}
"""In order: what is advanced in several ways has the first of those roles."""
_WRAPPING = ("serialised", "any", "blend", "call")


@dataclass(eq=False)
class _Line:
    root: Carried
    """Its value as a turn of its outermost loop begins."""
    symbols: set[Carried] = field(default_factory=set)
    advances: list[Advance] = field(default_factory=list)

    @property
    def first(self) -> Advance:
        roles = list(_EVENT_OF_ROLE)
        return min(self.advances, key=lambda each: (each.towards is not None, roles.index(each.kind.role)))

    @property
    def values(self) -> set[Value]:
        return {*self.symbols, *(write.value for each in self.symbols for write in each.updates if write.value)}


def settle(vm: Machine) -> None:
    _tell_memory_of_objects(vm)
    if not vm.record.rebinding.advances:
        return
    _note_made_by_rules(vm)
    lines = _find(vm)
    made = {line: _build(vm, line) for line in lines}
    starts = (line.root.initial for line in lines if line.first.kind.role == "model")
    first_weights = {each for start in starts for _, each in vm.options(start)}
    trained = {each for line in lines if line.first.kind.role == "model" for each in line.values}
    owners: dict[Value, list[Lineage]] = {}
    for line, state in made.items():
        steps = {each.new for each in line.advances if each.new in vm.record.rebinding.parts and not each.towards}
        for value in {option for each in (*line.values, *steps) for _, option in vm.options(each)}:
            # An average may be set to the weights for a while, which saves it only while that lasts.
            if not isinstance(value, Const) and (line.first.kind.role != "ema" or value not in trained):
                owners.setdefault(value, []).append(state)
        if line.first.kind.role == "optimizer":
            state.args = Arguments([each for each in made.values() if each.model and each.model.role == "model"])
        _start(vm, line, state, first_weights)
    for save in vm.record.of_kind[Kind.SAVE]:
        save.entries = tuple(new for entry in save.entries for new in _as_snapshots(vm, save, entry, owners))
        _keep_to_outermost(save)
    _hand_over(vm, owners)
    symbols = {each for line in lines for each in line.symbols}
    vm.record.carried[:] = [each for each in vm.record.carried if each not in symbols]
    vm.record.rebinding.advances.clear()


def _find(vm: Machine) -> list[_Line]:
    lines: dict[Carried, _Line] = {}
    for advance in vm.record.rebinding.advances:
        for carried in _carried_in(vm, advance.old):
            if chain := _chain(vm, carried, advance.new):
                line = lines.setdefault(chain[-1], _Line(chain[-1]))
                line.symbols.update(chain)
                line.advances.append(advance)
    weights = {each for line in lines.values() if line.first.kind.role == "model" for each in line.symbols}
    # A blend is an average only if weights go into it.
    return [
        line
        for line in lines.values()
        if any(each.towards is None or _is_made_of(each.towards, weights) for each in line.advances)
    ]


def _is_made_of(value: Value, weights: set[Carried]) -> bool:
    parts = trees.within(value, lambda each: isinstance(each, Carried) or is_term(each, "gradients", "updates"))
    return any(each in weights or (isinstance(each, Snapshot) and is_network(each.owner)) for each in parts)


def _carried_in(vm: Machine, value: Value) -> Iterator[Carried]:
    """What the loops carry that this is a later form of."""
    ends = ("next", "made", "gradients")
    for each in trees.within(value, lambda part: isinstance(part, Carried) or is_term(part, *ends)):
        if isinstance(each, Carried):
            yield from [each] if each.updates else _carried_in(vm, each.initial)
        elif is_term(each, "next"):
            yield from _carried_in(vm, next(iter(each.parts())))


def _chain(vm: Machine, carried: Carried, new: Value) -> list[Carried]:
    """It, and what the loops round it carry in its place, as far out as the new value is handed back."""
    written = (write.value for write in carried.updates if write.value)
    if not any(new in trees.within(value, lambda each: isinstance(each, Carried)) for value in written):
        return []
    outer = (each for each in _carried_in(vm, carried.initial) if each.loop in carried.loop.outer)
    return [carried, *next(filter(None, (_chain(vm, each, new) for each in outer)), [])]


def _origins(vm: Machine, value: Value) -> list[Value]:
    """What a first value is made from. A new state owes nothing to the weights that gave it its shape."""
    made = vm.record.rebinding.made
    return list(trees.within(value, lambda each: each in made or is_term(each, "gradients", "updates")))


def _is_same_at_each_launch(key: Value) -> bool:
    """No clock or other generator seeds it, and no loop winds it forward."""
    parts = list(trees.within(key, lambda each: is_term(each, "attr", "next") or isinstance(each, Object)))
    earlier = (next(iter(each.parts())) for each in parts if is_term(each, "next"))
    is_fresh = any(is_term(each, "call", "draw") or isinstance(each, Carried) for each in parts)
    return not is_fresh and all(map(_is_same_at_each_launch, earlier))


def _note_made_by_rules(vm: Machine) -> None:
    """What a rule that is out of sight makes before training is a new state for it."""
    rebinding = vm.record.rebinding
    rules = {getattr(each.rule, "initial", each.rule) for each in rebinding.advances if each.rule}
    options = {option for rule in rules for _, option in vm.options(rule)}
    for call in vm.record.of_kind[Kind.CALL]:
        if call.value and call.subject in options and call.name in vm.models.making_methods:
            rebinding.made[call.value] = call


def _build(vm: Machine, line: _Line) -> Lineage:
    root, first, rebinding = line.root, line.first, vm.record.rebinding
    earlier = [write for write in root.cell.writes if write.time < root.loop.start]
    made = [rebinding.made[each] for each in _origins(vm, root.initial) if each in rebinding.made]
    own = made if first.kind.role in ("optimizer", "generator") else []
    at = next(iter([*own, *earlier]), vm.record.events[max(root.loop.start - 1, 0)])
    built = replace(backdated(at, Kind.BUILD, None), guard=ALWAYS, loops=root.loop.outer)
    write = root.updates[0]
    name = root.cell.name if write.name == "part" else write.place.code
    homes = (home for home, slots in rebinding.slots.items() if root.cell in slots.values())
    home = next(homes, root.cell)
    built.subject = state = Lineage(built, Arguments(), first.kind, name=name, carried=root, home=home)
    state.tracked = True
    rebinding.backdated.append(built)
    if first.kind.role == "optimizer":
        _tell_memory(vm, state, first.rule)
        for count in _carried_in(vm, first.count or vm.none):
            count.cell.owner = state
    for advance in (each for each in line.advances if each.kind.role == first.kind.role):
        event = advance.event
        if event.kind is not Kind.NOTE:  # it advances another lineage too
            rebinding.backdated.append(event := replace(event))
        event.kind, event.subject, event.name = _EVENT_OF_ROLE[first.kind.role], state, ""
    return state


def _start(vm: Machine, line: _Line, state: Lineage, first_weights: set[Value]) -> None:
    """What it holds as the loop begins has been restored, seeded, or made by code that is not in sight."""
    rebinding, role, root = vm.record.rebinding, line.first.kind.role, line.root
    options = vm.options(root.initial, root.loop.guard)
    for guard, first in options:
        origins = _origins(vm, first)
        is_made = any(each in rebinding.made for each in origins)
        rest = [each for each in origins if each not in rebinding.made]
        unseen = [each.built for each in rest if isinstance(each, Object) and each.opaque]
        if role == "generator" and is_made and _is_same_at_each_launch(first):
            rebinding.backdated.append(replace(backdated(state.built, Kind.SEED, state, first), guard=guard))
        if read := next((each.event for each in origins if isinstance(each, Loaded)), None):
            writes = (each for each in vm.record.of_kind[Kind.ASSIGN] if each.value is first)
            at = next((each for each in writes if each.time < root.loop.start), read)
            restore = backdated(at, Kind.RESTORE, state, first)
            restore.guard = vm.logic.both(read.guard, vm.logic.either(guard, vm.logic.negate(root.loop.guard)))
            restore.name = "untyped" if trees.is_untyped(vm, first) else ""
            rebinding.backdated.append(restore)
            continue
        if role == "ema":
            is_plain = first in first_weights or (len(options) == 1 and not unseen)
        else:  # a library's call that has no model may read a file
            is_plain = is_made and not unseen and (role != "optimizer" or not any(is_term(e, "call") for e in rest))
        if role != "model" and not is_plain:
            call = backdated(next(iter(unseen), state.built), Kind.CALL, None)
            rebinding.backdated.append(replace(call, args=Arguments([state])))


def _as_snapshots(vm: Machine, save: Event, entry: Entry, owners: dict[Value, list[Lineage]]) -> list[Entry]:
    losses = {loss for each in vm.record.of_kind[Kind.BACKWARD] for loss in list((each.value or Value()).parts())[:1]}

    def ends(value: Value) -> bool:
        head = next(iter(value.parts())) if is_term(value, "call", "method") else None
        is_output = value in losses or is_term(value, "gradients") or (isinstance(head, Object) and not head.opaque)
        return is_output or value in owners or (isinstance(value, Carried) and bool(value.updates))

    parts = list(trees.within(entry.value, ends))
    held: list[Value] = [state for each in parts for state in owners.get(each, ())]
    # The state of an object that changes in place may be handed from turn to turn too.
    carried = (each.initial for each in parts if isinstance(each, Carried) and each not in owners)
    held += [each.owner for first in carried for each in trees.leaves(vm, first) if isinstance(each, Snapshot)]
    found = []
    for state in dict.fromkeys(held):
        taken = backdated(save, Kind.CAPTURE, state)
        taken.value = Snapshot(state, taken)
        vm.record.rebinding.backdated.append(taken)
        found.append(replace(entry, value=taken.value))
    # What is computed from state may be a number too, and a tree that is saved as one piece may have any key.
    return found if entry.value in owners and entry.keys else [*found, entry]


def _keep_to_outermost(save: Event) -> None:
    """An entry belongs in the tree that is made for the save, not in one that the step gives."""
    whole, frames = save.value, {each.frame for each in save.place.callers()}
    for entry in (each for each in save.entries if isinstance(getattr(each.value, "owner", None), Lineage)):
        entry.container = whole if isinstance(whole, DictValue) and whole.place.frame in frames else None
        entry.place = entry.place if entry.place.frame in frames else save.place


def _hand_over(vm: Machine, owners: dict[Value, list[Lineage]]) -> None:
    """Unseen code that is given state may save it, unless it is a part of the step."""
    results = [*owners, *(each.value for each in vm.record.of_kind[Kind.BACKWARD] if each.value)]
    in_step = set(trees.within(vm.term("any", *results), lambda _: False))

    def is_shut(value: Value) -> bool:
        return value in owners or not (trees.is_container(value) or is_term(value, *_WRAPPING))

    for call in vm.record.of_kind[Kind.CALL]:
        if call.args and call.value not in in_step and "differentiated" not in call.modes:
            given = [
                state for arg in call.args for each in trees.within(arg, is_shut) for state in owners.get(each, ())
            ]
            call.args = replace(call.args, spread=[*call.args.spread, *given]) if given else call.args


def _tell_memory_of_objects(vm: Machine) -> None:
    for event in vm.record.of_kind[Kind.BUILD]:
        made = event.subject
        if isinstance(made, Object) and made.model and made.model.role == "optimizer" and "rule" in made.model.use:
            _tell_memory(vm, made, made.given.get(made.parameter("rule")))


def _tell_memory(vm: Machine, optimizer: Object, rule: Value | None) -> None:
    """An optimizer whose rule keeps nothing but momentum has state only with that."""
    momenta = _momenta(vm, rule or Value())
    if momenta is not None and len(momenta) <= 1 and optimizer.model:
        optimizer.model = replace(optimizer.model, traits=optimizer.model.traits | {"stateless-without-momentum"})
        optimizer.given = {**optimizer.given, "momentum": next(iter(momenta), vm.none)}


def _momenta(vm: Machine, rule: Value) -> list[Value] | None:
    """None if it surely keeps more, or is not known. A schedule among its arguments keeps a count."""
    found: list[Value] = []
    for _, each in vm.options(rule):
        if not isinstance(each, Object) or not each.model or "stateless-without-momentum" not in each.model.traits:
            return None
        for name, argument in [*each.given.items(), *(("", arg) for arg in each.args.positional)]:
            options = [option for _, option in vm.options(argument)]
            if name == "momentum":
                found += [argument] if constant(argument, True) else []
            elif "learning_rate" in name and any(isinstance(option, Function | Partial) for option in options):
                return None
            for inner in (option for option in options if isinstance(option, Object) and not option.opaque):
                if (more := _momenta(vm, inner)) is None:
                    return None
                found += more
    return list(dict.fromkeys(found))
