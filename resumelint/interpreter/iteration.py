"""Loops over iterables, and `next`. Taking items from what may be a loader is recorded as a `Pass`."""

from __future__ import annotations

from collections.abc import Callable

from resumelint.interpreter import calls, carrying, containers, objects
from resumelint.interpreter.machine import Exits, Machine
from resumelint.trace.events import Event, Kind, Loop, Pass, Place
from resumelint.trace.logic import NEVER, Guard
from resumelint.trace.values import (
    Arguments,
    Carried,
    Choice,
    Const,
    DictValue,
    Function,
    ListValue,
    Object,
    Option,
    Partial,
    Suspended,
    Turn,
    Value,
    View,
    constant,
    is_network,
    is_term,
)

MAX_UNROLLED = 24
MAX_NESTED_TURNS = 200
MAX_OPTIONAL_LAYERS = 8
Body = Callable[[Value], None]


def view(
    vm: Machine,
    kind: str,
    sources: tuple[Value, ...],
    amount: Value | None = None,
    stop: Value | None = None,
    eager: bool = True,
) -> View:
    made = View(kind, sources, vm.emit(Kind.ITERATE), amount, stop, eager)
    made.tracked = any(source.tracked for source in sources)
    return made


def iterator(vm: Machine, source: Value) -> Value:
    """`iter(source)`."""

    def one(option: Value) -> Value:
        if isinstance(option, Suspended) or (isinstance(option, View) and option.eager and option.kind != "range"):
            return option
        if objects.own_member(option, "__iter__"):
            return calls.call_method(vm, option, "__iter__", Arguments())
        return view(vm, "iter", (option,))

    return vm.each(source, one)


def begin_loop(vm: Machine, place: Place) -> Loop:
    loop = Loop(place, vm.loops, vm.guard, len(vm.record.events))
    vm.record.loops.append(loop)
    vm.loops = (*vm.loops, loop)
    return loop


def end_loop(vm: Machine, loop: Loop) -> None:
    carrying.leave(vm, loop)
    loop.end, vm.loops = len(vm.record.events), loop.outer
    vm.guard = vm.logic.without(loop.guard, vm.frame.returned) or loop.guard
    # What the loop turned out not to change is what it was before.
    for carried in loop.carried:
        if not carried.updates:
            carried.cell.options = [
                (guard, carried.initial if value is carried else value) for guard, value in carried.cell.options
            ]


def run_over(vm: Machine, source: Value, place: Place, body: Body) -> Guard:
    """Walk `body` for the items of `source`. Gives the condition under which it ended with `break`."""
    outer, vm.exits = vm.exits, Exits()
    known = known_items(vm, source)
    # State among the items would be out of sight from here on, which is worth more turns.
    limit = containers.MAX_ITEMS if any(item.tracked for _, item in known or ()) else MAX_UNROLLED
    if known and _are_optional_layers(known):
        limit = 0
    if known is not None and len(known) <= limit and vm.unrolled * len(known) <= MAX_NESTED_TURNS:
        _unroll(vm, known, body)
    else:
        vm.place = place
        if known and any(item.tracked for _, item in known):
            vm.unseen(None, Arguments([item for _, item in known]))  # too many to follow one by one
        loop = begin_loop(vm, place)
        body(_Opener(vm, loop).open(source, ()))
        end_loop(vm, loop)
    broke, vm.exits = vm.exits.broke, outer
    return broke


def _are_optional_layers(items: list[Option]) -> bool:
    """Parts of a network, each under its own condition. Sorting them one by one doubles the conditions with each."""
    return len({guard for guard, item in items if is_network(item)}) > MAX_OPTIONAL_LAYERS


def _unroll(vm: Machine, items: list[Option], body: Body) -> None:
    logic, going, factor = vm.logic, vm.guard, vm.unrolled
    vm.unrolled *= max(1, len(items))
    for guard, item in items:
        vm.guard, vm.exits.continued = logic.both(going, guard), NEVER
        if vm.guard:
            body(item)
            going = logic.any((logic.without(going, guard), vm.guard, vm.exits.continued))
    vm.guard, vm.unrolled = logic.either(going, vm.exits.broke), factor


def known_items(vm: Machine, source: Value) -> list[Option] | None:
    """The items that iterating gives, if they can be told one by one."""
    if isinstance(source, Choice):
        found: list[Option] = []
        for guard, option in vm.options(source):
            items = [] if option is vm.none else known_items(vm, option)
            if items is None:
                return None
            found += [(vm.logic.both(guard, condition), item) for condition, item in items]
        return found
    if not objects.own_member(source, "__iter__") and (fields := containers.record_fields(vm, source)):
        return [(vm.guard, each) for each in fields]
    if isinstance(source, DictValue):
        source = containers.listed(vm, source, "keys")
    if isinstance(source, ListValue):
        if source.exact and not _are_numbers(source):
            return list(source.items)
        # Samples that are objects keep their identity; a list of batches is looped over like a loader.
        objects_only = source.items and all(_holds_object(item) for _, item in source.items)
        return list(source.items) if objects_only else None
    if isinstance(source, View) and source.kind in ("enumerate", "zip", "lazy", "chain"):
        return _known_combined(vm, source)
    return None


def _are_numbers(items: ListValue) -> bool:
    return len(items.items) > 1 and all(type(constant(item)) in (int, float) for _, item in items.items)


def _holds_object(item: Value) -> bool:
    if isinstance(item, ListValue | Choice):
        return any(map(_holds_object, item.parts()))
    return isinstance(item, Object) and (item.tracked or item.cls is not None) and not item.opaque


def _known_combined(vm: Machine, source: View) -> list[Option] | None:
    columns = [known_items(vm, part) for part in source.sources]
    known = [column for column in columns if column is not None]
    if not known or (len(known) < len(columns) and source.kind != "zip"):
        return None
    if source.kind in ("lazy", "chain"):
        return [item for column in known for item in column]
    rows: list[Option] = []
    for index, (guard, _) in enumerate(known[0][: min(map(len, known))]):
        number = vm.const(index)
        row = [
            column[index][1] if column is not None else containers.get_item(vm, part, number)
            for column, part in zip(columns, source.sources, strict=True)
        ]
        rows.append((guard, containers.tuple_of(vm, *([number] if source.kind == "enumerate" else []), *row)))
    return rows


def take(vm: Machine, source: Value) -> Value:
    """`next(source)`."""
    return _Opener(vm, None).open(source, ())


class _Opener:
    """Finds what one turn of a loop, or one `next`, takes from an iterable, through all its wrappers."""

    def __init__(self, vm: Machine, loop: Loop | None) -> None:
        self.vm, self.loop = vm, loop
        self.taken = vm.emit(Kind.ITERATE)

    def turn(self, first: Value) -> Value:
        loops = self.vm.loops
        found: Value = self.vm.shared(("turn", loops[-1], first), lambda: Turn(loops[-1], first)) if loops else first
        return found

    def open(self, source: Value, views: tuple[View, ...]) -> Value:
        vm = self.vm
        if isinstance(source, Choice):
            return vm.each(source, lambda option: self.open(option, views))
        if isinstance(source, Carried):
            return self.open(source.initial, views)
        if isinstance(source, View):
            return self._open_view(source, views)
        if isinstance(source, Suspended):
            return self._pull(source.resume, views, source.loops)
        if isinstance(source, Object) and source.cls and not self._is_loader_subclass(source):
            if source.cls.member("__next__") and (not self.loop or not source.cls.member("__iter__")):
                return self._pull_next(source, views)
            if source.cls.member("__iter__"):
                return self._open_own(source, views)
        if isinstance(source, Const):
            return Value()
        if isinstance(source, ListValue) and len(source.items) == 1:
            return vm.term("any", source.items[0][1], vm.term("element", source, self.turn(vm.const(0))))
        return self._open_leaf(source, views)

    @staticmethod
    def _is_loader_subclass(source: Object) -> bool:
        return source.model is not None and source.model.role == "loader"

    def _open_own(self, source: Object, views: tuple[View, ...]) -> Value:
        """An iterable of the project's own: a wrapper round a loader, or else a loader in its own right."""
        vm, before = self.vm, len(self.vm.record.passes)
        inner = calls.call_method(vm, source, "__iter__", Arguments())
        item = self._pull_next(source, views) if inner is source else self.open(inner, views)
        wrapped = any(getattr(each.source, "model", None) or each.source.tracked for each in vm.record.passes[before:])
        if not wrapped or objects.own_member(source, "load_state_dict"):
            return vm.term("any", item, self._open_leaf(source, views))
        return item

    def _pull_next(self, source: Object, views: tuple[View, ...]) -> Value:
        since = self.loop.outer if self.loop else source.built.loops
        return self._pull(lambda: calls.call_method(self.vm, source, "__next__", Arguments()), views, since)

    def _pull(self, resume: Callable[[], Value], views: tuple[View, ...], since: tuple[Loop, ...]) -> Value:
        """Take an item from the user's own iterator, which was made inside the loops `since`."""
        vm, first = self.vm, len(self.vm.record.passes)
        with vm.mode("generator"):
            item = resume()
        for found in vm.record.passes[first:]:
            found.spans += [loop for loop in vm.loops if loop not in since or loop is self.loop]
            found.views = (*views, *found.views)
        return item

    def _open_view(self, source: View, views: tuple[View, ...]) -> Value:
        vm, inner = self.vm, (*views, source)
        if source.kind == "range":
            turn = self.turn(source.amount or vm.const(0))
            if self.loop and self.loop.turn is None and isinstance(turn, Turn):
                self.loop.turn, self.loop.limit = turn, source.stop
            return turn
        first = len(vm.record.passes)
        items = [self.open(part, inner) for part in source.sources]
        numbers = [
            (part, item)
            for part, item in zip(source.sources, items, strict=True)
            if source.kind == "zip" and isinstance(part, View) and part.kind == "range"
        ]
        if source.kind == "enumerate":
            items.insert(0, self.turn(source.amount or vm.const(0)))
            numbers = [(source, items[0])]
        for found in vm.record.passes[first:]:
            found.numbering += numbers
        if source.kind in ("enumerate", "zip"):
            return containers.tuple_of(vm, *items)
        return items[0] if len(items) == 1 else vm.term("any", *items)

    def _open_leaf(self, source: Value, views: tuple[View, ...]) -> Value:
        vm = self.vm
        item = vm.term("element", source, self.turn(vm.const(0)))
        if is_term(source, "method", "call", "listing", "picked") or isinstance(source, ListValue | DictValue):
            return item
        taken: Event = vm.emit(Kind.ITERATE, source)
        taken.place = self.taken.place
        opened = next((each.made for each in reversed(views) if each.eager), taken)
        if (
            opened is taken
            and self.loop is None
            and isinstance(source, Object)
            and objects.own_member(source, "__next__")
        ):
            opened = source.built  # it is its own iterator
        spans = [loop for loop in vm.loops if loop not in opened.loops or loop is self.loop]
        vm.record.passes.append(Pass(source, taken, opened, views, self.loop, item, spans))
        if isinstance(source, Object) and source.model and source.model.role == "loader" and "data" not in vm.modes:
            self._walk_data(source)
        return item

    def _walk_data(self, loader: Object) -> None:
        """What the user's own dataset and sampler do when the loader reads them."""
        vm = self.vm
        if (loader, vm.loops) in vm.walked:
            return
        vm.walked.add((loader, vm.loops))
        with vm.mode("data"):
            for name in ("sampler", "batch_sampler", "dataset"):
                for guard, part in vm.options(loader.given.get(name, vm.none)):
                    with vm.under(guard):
                        if objects.own_member(part, "__iter__"):
                            take(vm, iterator(vm, part))
                        elif objects.own_member(part, "__getitem__"):
                            calls.call_method(vm, part, "__getitem__", Arguments([Value()]))
            if isinstance(collate := loader.given.get("collate_fn"), Function | Partial | Object):
                calls.call(vm, collate, Arguments([Value()]))
