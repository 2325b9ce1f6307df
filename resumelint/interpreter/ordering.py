"""`sorted`, `sort`, `max` and `min`: whether items are put in their natural order, as text would be."""

from __future__ import annotations

from resumelint.interpreter import calls, containers
from resumelint.interpreter.machine import Machine
from resumelint.trace.events import Kind
from resumelint.trace.values import Arguments, DictValue, External, ListValue, Term, Value, constant, is_term

_TEXT_PARTS = frozenset({"name", "stem", "split", "rsplit", "partition", "rpartition", "lower", "replace"})


def pick(vm: Machine, source: Value, args: Arguments, name: str) -> Value:
    """Put items in order, or take the greatest. The result marks that this was done."""
    if isinstance(source, DictValue):
        keys = [extra.args[1] for extra in source.absorbed if isinstance(extra, Term) and extra.op == "keyed"]
        source = containers.new_list(vm, [(vm.guard, key) for key in keys], exact=False)
    mark = Term("picked", (source,))
    if _is_natural(vm, source, args):
        vm.emit(Kind.PICK, source, mark, name=name)
    return mark


def sort_in_place(vm: Machine, target: Value, args: Arguments) -> None:
    if isinstance(target, ListValue):
        target.exact = False
    mark = Term("picked", ())
    if _is_natural(vm, target, args):
        vm.emit(Kind.PICK, target, mark, name="sort")
    target.absorbed = (*(part for part in target.absorbed if not is_term(part, "picked")), mark)


def _is_natural(vm: Machine, source: Value, args: Arguments) -> bool:
    """There is no key, or one that gives the item's name or a piece of it."""
    if "key" not in args.keywords:
        return True
    item, place = vm.term("element", source), vm.place
    key = calls.call(vm, args.keywords["key"], Arguments([item]))
    vm.place = place
    while isinstance(key, Term) and key is not item:
        if key.op == "call" and isinstance(key.args[0], External) and key.args[0].name == "os.path.basename":
            key = key.args[-1]
        elif (
            key.op == "concat"
            or (key.op == "item" and is_term(key.args[0], "method"))
            or (key.op in ("attr", "method") and constant(key.args[1]) in _TEXT_PARTS)
        ):
            key = key.args[0]
        else:
            return False
    return key is item
