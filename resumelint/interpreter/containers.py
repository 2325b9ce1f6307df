"""Dicts and lists: building them, their items and their methods."""

from __future__ import annotations

from typing import Any

from resumelint.interpreter import calls, cells, lookups, objects, ordering, splits
from resumelint.interpreter.machine import Machine
from resumelint.trace.events import Kind
from resumelint.trace.logic import ALWAYS, Guard
from resumelint.trace.truth import contains, equal, truth
from resumelint.trace.values import (
    Arguments,
    Cell,
    Choice,
    Const,
    DictValue,
    External,
    ListValue,
    Loaded,
    Object,
    Option,
    Term,
    Value,
    constant,
    descendants,
    is_term,
    owners,
)

MAX_ITEMS = 64
MAX_TABLE = 8
_RANK_VARIABLES = ("RANK", "LOCAL_RANK", "SLURM_PROCID")


def new_list(vm: Machine, items: list[Option], exact: bool = True) -> ListValue:
    result = ListValue(items[:MAX_ITEMS], exact and len(items) <= MAX_ITEMS, vm.loops)
    result.tracked = any(value.tracked for _, value in items)
    _let_go(vm, [value for _, value in items[MAX_ITEMS:]])
    return result


def _let_go(vm: Machine, dropped: list[Value]) -> None:
    """State that a container cannot keep track of is out of sight from here on."""
    if any(value.tracked for value in dropped):
        vm.unseen(None, Arguments(dropped))


def tuple_of(vm: Machine, *values: Value) -> ListValue:
    return new_list(vm, [(vm.guard, value) for value in values])


def append(vm: Machine, target: ListValue, value: Value) -> None:
    if len(target.items) < MAX_ITEMS:
        target.items.append((vm.guard, value))
    else:
        _let_go(vm, [value])
    target.exact &= vm.loops == target.loops and len(target.items) < MAX_ITEMS
    target.tracked |= value.tracked


def extend(vm: Machine, target: ListValue, source: Value) -> None:
    for guard, option in vm.options(source):
        known = isinstance(option, ListValue)
        items = list(option.items) if isinstance(option, ListValue) else [(ALWAYS, vm.term("element", option))]
        for condition, item in items:
            with vm.under(vm.logic.both(guard, condition)):
                append(vm, target, item)
        target.exact &= known and getattr(option, "exact", False)


def positions(vm: Machine, value: Value) -> list[Value] | None:
    """The items of a list, if it is known what stands at each index."""
    if not isinstance(value, ListValue) or not value.exact:
        return None
    present = [(guard, item) for guard, item in value.items if vm.logic.both(guard, vm.guard)]
    if all(vm.logic.implies(vm.guard, guard) for guard, _ in present):
        return [item for _, item in present]
    # Built under a narrower condition, but all at once.
    return [item for _, item in present] if len({guard for guard, _ in present}) == 1 else None


def absorb(target: Value, value: Value) -> None:
    if not isinstance(target, Const | External) and value not in target.absorbed[-MAX_ITEMS:]:
        target.absorbed = (*target.absorbed, value)
        target.tracked |= value.tracked


def _entry(base: Value, key: object, create: bool) -> Cell | None:
    """The cell of an item. Values that are no known dict keep their written items among their attributes."""
    if isinstance(base, DictValue):
        if create and key not in base.entries:
            base.entries[key] = Cell(str(key), base)
        return base.entries.get(key)
    return objects.attribute_cell(base, f"[{key!r}]") if create else (base.attrs or {}).get(f"[{key!r}]")


def get_item(vm: Machine, base: Value, key: Value, changing: bool = False, strict: bool = True) -> Value:
    if isinstance(base, Choice):
        return vm.each(base, lambda option: get_item(vm, option, key, changing, strict))
    if isinstance(key, Choice) and all(isinstance(option, Const) for _, option in vm.options(key)):
        return vm.each(key, lambda option: get_item(vm, base, option, changing, strict))
    if isinstance(base, External) and base.name == "os.environ" and constant(key) in _RANK_VARIABLES:
        return vm.rank
    if entry := lookups.registered(vm, base, key) or lookups.in_module(vm, base, key):
        return entry
    if isinstance(base, Object) and base.cls and base.cls.member("__getitem__"):
        return calls.call_method(vm, base, "__getitem__", Arguments([key]))
    if isinstance(key, Const):
        cell = _entry(base, key.value, create=False)
        if cell and vm.logic.meet(cells.presence(vm, cell), vm.guard):
            return cells.read(vm, cell, changing)
        items = positions(vm, base) or record_fields(vm, base)
        if items and isinstance(key.value, int) and -len(items) <= key.value < len(items):
            return vm.narrow(items[key.value])
    if isinstance(base, DictValue) and base.of_lists and isinstance(key, Const) and not base.absorbed:
        set_item(vm, base, key, made := new_list(vm, []))
        return made
    if isinstance(base, DictValue):
        return _unknown_item(vm, base, key, strict)
    if not isinstance(key, Const) and not is_term(key, "slice") and (members := _few_objects(vm, base)):
        return vm.choice([(vm.logic.both(when, equal(vm, key, vm.const(at))), each) for when, at, each in members])
    if isinstance(key, Term) and key.op == "slice" and (texts := _slice_of_texts(vm, base, key)):
        return tuple_of(vm, *texts)
    if part := splits.part_of(vm, base, key):
        return part
    result = vm.term("item", base, key)
    if base.tracked:
        vm.record.places.setdefault(result, vm.place)
    if (
        strict
        and isinstance(constant(key), str)
        and (isinstance(base, Loaded | Object) or is_term(base, "item", "delegated"))
    ):
        vm.emit(Kind.READ, base, result)
    return result


def _slice_of_texts(vm: Machine, base: Value, key: Term) -> list[Value]:
    texts = positions(vm, base) or []
    bounds: list[Any] = [constant(each, "") for each in key.args]
    known = all(type(each) is int or each is None for each in bounds) and bounds[2] is None
    return texts[slice(*bounds)] if known and all(isinstance(constant(each), str) for each in texts) else []


def _few_objects(vm: Machine, base: Value) -> list[tuple[Guard, int, Value]]:
    """The items of a short list of optimizers, networks or the like, each with its condition and its index."""
    if not isinstance(base, ListValue) or not base.exact or len(base.items) > MAX_TABLE:
        return []
    found: list[tuple[Guard, int, Value]] = []
    for guard, item in base.items:
        # What other branches have appended takes up no place before it.
        index = max((at + 1 for when, at, _ in found if vm.logic.meet(when, guard)), default=0)
        found += [(when, index, each) for when, each in vm.options(item, vm.logic.both(guard, vm.guard))]
    return found if all(isinstance(each, Object) and each.model for _, _, each in found) else []


def record_fields(vm: Machine, base: Value) -> list[Value] | None:
    if isinstance(base, Object) and base.cls and base.cls.is_record:
        return [objects.get_attribute(vm, base, name) for name in objects.field_names(base.cls)]
    return None


def _unknown_item(vm: Machine, base: DictValue, key: Value, strict: bool) -> Value:
    if isinstance(key, Const):
        if strict and key.value in base.withheld:
            vm.emit(Kind.NOTE, base, key, name="withheld-key")
        spliced = [value for value in base.absorbed if isinstance(value, Term) and value.op == "spliced"]
        if len(spliced) == 1:
            return get_item(vm, spliced[0].args[0], key, strict=strict and len(base.absorbed) == 1)
    elif 1 < len(base.entries) <= MAX_TABLE and not base.absorbed:
        # A table of factories or objects, chosen from by a setting.
        options = [
            (truth(vm, vm.term("==", key, vm.const(name))), cells.read(vm, cell)) for name, cell in base.entries.items()
        ]
        if not any(isinstance(value, Const) for _, value in options):
            return vm.choice(options)
    return (None if isinstance(key, Const) else lookups.from_table(vm, base, key)) or vm.term("item", base, key)


def set_item(vm: Machine, base: Value, key: Value, value: Value) -> None:
    for guard, target in vm.options(base):
        for condition, name in vm.options(key, guard):
            with vm.under(condition):
                _set_one(vm, target, name, vm.narrow(value))


def _set_one(vm: Machine, base: Value, key: Value, value: Value) -> None:
    if isinstance(base, ListValue):
        base.exact = False
        append(vm, base, value)
        return
    if isinstance(base, DictValue) and (origin := (base.attrs or {}).get("of")):
        # An object's `__dict__`.
        calls.call(vm, External("builtins.setattr"), Arguments([origin.options[0][1], key, value]))
    if isinstance(base, Object) and base.cls and isinstance(value, Object):
        _let_go(vm, [value])  # the methods that it inherits, such as a dict's `items`, are not followed
    if not isinstance(base, DictValue):
        vm.emit(Kind.STORE, base, value, name=str(constant(key, "")))
    if isinstance(key, Const) and not isinstance(base, Const | External):
        cell = _entry(base, key.value, create=True)
        assert cell is not None
        if not cell.options and not isinstance(base, DictValue):
            cell.options = [(ALWAYS, vm.term("item", base, key))]
        cells.write(vm, cell, value)
    else:
        if isinstance(base, DictValue) and base.absorbed and vm.loops and _is_made_from_item(vm, value, base, key):
            vm.emit(Kind.MUTATE, base, args=Arguments([value]))
        absorb(base, vm.term("keyed", value, key))
        base.tracked |= value.tracked


def _is_made_from_item(vm: Machine, value: Value, base: DictValue, key: Value) -> bool:
    """`base[key] = f(base[key])` changes the item, just as a method that works in place would."""
    return vm.term("item", base, key) in descendants(value, lambda part: not isinstance(part, Term | Choice))


def items(vm: Machine, mapping: DictValue) -> list[tuple[int, object, Value]]:
    """Each entry that can be present here, with the condition for that."""
    found = []
    for key, cell in list(mapping.entries.items()):
        guard = cells.presence(vm, cell)
        with vm.under(guard):
            if vm.guard:
                found.append((guard, key, cells.read(vm, cell)))
    return found


def update(vm: Machine, target: Value, source: Value) -> None:
    for guard, option in vm.options(source):
        if isinstance(option, ListValue):
            for condition, pair in option.items:
                with vm.under(vm.logic.both(guard, condition)):
                    set_item(vm, target, get_item(vm, pair, vm.const(0)), get_item(vm, pair, vm.const(1)))
        elif isinstance(option, DictValue):
            for condition, key, value in items(vm, option):
                with vm.under(vm.logic.both(guard, condition)):
                    if vm.guard:
                        set_item(vm, target, vm.const(key), value)
            with vm.under(guard):
                _override(vm, target, option)
            for extra in (*option.absorbed, *filter(None, [option.state_of])):
                absorb(target, extra)
        elif not isinstance(option, Const):
            with vm.under(guard):
                _override(vm, target, option)
            absorb(target, vm.term("spliced", option))
            target.tracked |= option.tracked


def _override(vm: Machine, target: Value, source: Value) -> None:
    """What is read from a file replaces the defaults that it is merged over."""
    merged_in = [part for extra in source.absorbed if is_term(extra, "spliced") for part in extra.parts()]
    is_loaded = any(isinstance(each, Loaded) for part in (source, *merged_in) for each in owners(part))
    if isinstance(target, DictValue) and source.tracked and is_loaded:
        for _, key, default in items(vm, target):
            if key not in getattr(source, "entries", ()):
                set_item(vm, target, vm.const(key), get_or(vm, source, vm.const(key), default))


def merged(vm: Machine, *sources: Value) -> DictValue:
    result = DictValue(vm.place)
    for source in sources:
        update(vm, result, source)
    return result


def get_or(vm: Machine, base: Value, key: Value, default: Value) -> Value:
    """`base.get(key, default)`."""
    if isinstance(base, External) and base.name == "os.environ" and constant(key) in _RANK_VARIABLES:
        return vm.rank
    written = _entry(base, constant(key), create=False) if not isinstance(base, DictValue) else None
    surely = written and vm.logic.implies(vm.guard, vm.logic.any(write.guard for write in written.writes))
    present = ALWAYS if surely else truth(vm, contains(vm, base, key))
    with vm.under(present):
        found = get_item(vm, base, key, strict=False) if vm.guard else default
    return vm.choice([(present, found), (vm.logic.negate(present), default)])


def dict_method(vm: Machine, mapping: DictValue, name: str, args: Arguments) -> Value:
    first, second = [*args.positional, vm.none, vm.none][:2]
    if name in ("get", "pop", "setdefault"):
        found = get_or(vm, mapping, first, second)
        if name == "setdefault":
            set_item(vm, mapping, first, found)
        elif name == "pop":
            delete_item(vm, mapping, first)
        return found
    if name == "update":
        for source in (*args.positional, *args.spread):
            update(vm, mapping, source)
        for key, value in args.keywords.items():
            set_item(vm, mapping, vm.const(key), value)
    elif name == "copy":
        return merged(vm, mapping)
    elif name in ("items", "keys", "values"):
        return listed(vm, mapping, name)
    return vm.none


def listed(vm: Machine, mapping: DictValue, view: str) -> ListValue:
    pairs: list[tuple[int, Value, Value]] = [(guard, vm.const(key), value) for guard, key, value in items(vm, mapping)]
    for extra in mapping.absorbed:
        keyed = isinstance(extra, Term) and extra.op == "keyed"
        value = extra.args[0] if isinstance(extra, Term) and keyed else vm.term("element", extra)
        pairs.append((vm.guard, vm.term("key", extra), value))
    parts = [
        (guard, key if view == "keys" else value if view == "values" else tuple_of(vm, key, value))
        for guard, key, value in pairs
    ]
    return new_list(vm, parts, exact=not mapping.absorbed)


def delete_item(vm: Machine, base: Value, key: Value) -> None:
    cell = base.entries.get(constant(key)) if isinstance(base, DictValue) else None
    if cell:
        cell.options = [(rest, value) for guard, value in cell.options if (rest := vm.logic.without(guard, vm.guard))]


def list_method(vm: Machine, target: ListValue, name: str, args: Arguments) -> Value:
    if name in ("append", "add", "insert") and args.positional:
        append(vm, target, args.positional[-1])
        if target.home and isinstance(target.home.owner, Object) and vm.loops != target.loops:
            vm.emit(Kind.STORE, target.home.owner, target, name=target.home.name)
        target.exact &= name != "insert"
    elif name == "extend" and args.positional:
        extend(vm, target, args.positional[0])
    elif name == "copy":
        return new_list(vm, list(target.items), target.exact)
    elif name == "sort":
        ordering.sort_in_place(vm, target, args)
    else:
        target.exact &= name in ("index", "count")
        return vm.term("element", target)
    return vm.none
