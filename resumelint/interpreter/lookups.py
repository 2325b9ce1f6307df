"""Classes and functions that are chosen by name: from a registry, a table or a module."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path

import libcst as cst

from resumelint.interpreter import calls, configs, containers, defaults, names, objects
from resumelint.interpreter.machine import Machine
from resumelint.interpreter.syntax import dotted
from resumelint.libraries.flags import variable_for
from resumelint.project.imports import ModuleLocation
from resumelint.project.registries import Entry, code_in, naming
from resumelint.trace.events import Kind
from resumelint.trace.truth import equal
from resumelint.trace.values import (
    Arguments,
    Choice,
    Class,
    DictValue,
    External,
    Function,
    ListValue,
    Module,
    Object,
    Term,
    Value,
    constant,
    descendants,
    is_term,
)

Find = Callable[[str], Value | None]


def by_name(vm: Machine, name: Value, find: Find) -> Value | None:
    """The code that a name stands for, if the name is a constant, an option with a default or set in a config."""
    text = constant(name, constant(_default(vm, name)))

    def choose(chosen: str) -> Value | None:
        found = find(chosen)
        if not isinstance(found, Class | Function | Module | External):
            return None
        # Other tests of the option have to agree with the choice. Which of several options it is stays open.
        if not isinstance(name, Choice):
            vm.record.assumed = vm.logic.both(vm.record.assumed, equal(vm, name, vm.const(chosen))) or vm.record.assumed
        return found

    return configs.by_name(vm, name, choose) or (choose(text) if isinstance(text, str) else None)


def _default(vm: Machine, option: Value) -> Value | None:
    """Its own, or that which an `ArgumentParser` gives to the option of its name; or a text made of such."""
    if is_term(option, "concat", "+"):
        texts = [_text_by_default(vm, part) for part in option.parts()]
        return None if None in texts else vm.const("".join(map(str, texts)))
    parsed = isinstance(option, Term) and option.op == "attr" and getattr(option.args[0], "model", None)
    name = constant(option.args[1]) if isinstance(option, Term) and parsed else None
    for note in (each for each in vm.record.of_kind[Kind.NOTE] if each.given and "default" in each.given):
        flags = [variable_for(str(constant(each))) for each in note.args.positional] if note.args else []
        if note.given and (note.given.get("option") is option or (note.name == "option" and name in flags)):
            return note.given["default"]
    return None


def _text_by_default(vm: Machine, value: Value) -> str | None:
    """The one text that it is while the options are left alone."""
    texts = {constant(each, constant(_default(vm, each) or defaults.of(vm, each))) for _, each in vm.options(value)}
    return text if len(texts) == 1 and isinstance(text := texts.pop(), str) else None


def imported(vm: Machine, args: Arguments) -> Value:
    """`importlib.import_module`, and its like for a dotted name of any kind."""

    def one(name: Value) -> Value:
        return by_name(vm, name, lambda text: names.resolve(vm, text)) or vm.unseen(None, args, "import")

    return vm.each(next(iter(args), Value()), one)


def attribute(vm: Machine, module: Value, name: Value) -> Value | None:
    """`getattr(module, name)`."""
    if isinstance(module, Module | External):
        return by_name(vm, name, partial(objects.get_attribute, vm, module))
    package = _package_of(vm, module)
    return by_name(vm, name, partial(_defined_below, vm, package)) if package else None


def _package_of(vm: Machine, module: Value) -> Module | None:
    """The package of a module that is imported by a name of which only the beginning is known."""
    for each in descendants(module, lambda part: not (isinstance(part, ListValue) or is_term(part, "element", "any"))):
        name = next(iter(each.args), None) if isinstance(each, Object) and each.built.name == "import" else None
        if isinstance(name, Term) and name.op in ("concat", "+") and isinstance(start := constant(name.args[0]), str):
            package = names.resolve(vm, start.rpartition(".")[0])
            return package if isinstance(package, Module) else None
    return None


def _defined_below(vm: Machine, package: Module, name: str) -> Value | None:
    """The class of this name, if only one of the package's modules defines one."""
    files = (file for folder in package.location.folders for file in code_in(vm.project.workspace, folder))
    found = [
        each for each in naming(vm.project.workspace, files, name) if name in vm.project.graph.file(each).definitions
    ]
    return names.member(vm, Module("", ModuleLocation(found[0], ())), name) if len(found) == 1 else None


def in_module(vm: Machine, module: Value, name: Value) -> Value | None:
    """`module.__dict__[name]`, `globals()[name]` or `sys.modules[name]`."""
    if isinstance(module, External) and module.name == "sys.modules":
        is_own = name is names.lookup(vm, "__name__")
        return own_module(vm) if is_own else by_name(vm, name, lambda text: names.resolve(vm, text))
    return attribute(vm, module, name) if isinstance(module, Module) else None


def own_module(vm: Machine) -> Module:
    return Module("", ModuleLocation(vm.frame.file.path, ()))


def evaluated(vm: Machine, args: Arguments) -> Value:
    """`eval` of a name."""

    def find(text: str) -> Value:
        first, *rest = text.split(".")
        return reduce(partial(objects.get_attribute, vm), rest, names.lookup(vm, first))

    return by_name(vm, next(iter(args), Value()), find) or vm.term("call", names.external(vm, "builtins.eval"), *args)


def from_table(vm: Machine, table: DictValue, key: Value) -> Value | None:
    """The class or function that a setting picks from a dict of them."""
    held = list(table.parts())
    if not any(isinstance(each, Class | Function | External) for each in held):
        return None
    if len(held) == 1 and isinstance(held[0], Class) and not table.absorbed:
        return held[0]
    return by_name(vm, key, lambda text: containers.get_item(vm, table, vm.const(text), strict=False))


def registered(vm: Machine, holder: Value, key: Value) -> Value | None:
    """What a registry, or the dict inside one, holds under this key. Its decorators need not be walked for that."""
    registry, registries = _registry(vm, holder), vm.project.graph.registries
    if registry is None:
        return None
    if isinstance(key, Choice):
        return vm.each(key, lambda option: registered(vm, holder, option) or vm.term("item", holder, option))
    found = by_name(vm, key, lambda text: _value(vm, registries.named(*registry, text)))
    return found or (_value(vm, registries.only(*registry)) if constant(key) is None else None)


def registry_method(vm: Machine, holder: Value, name: str, args: Arguments) -> Value | None:
    """`get(name)` and `build(config)`, as fvcore and mmengine have them and as projects copy them."""
    if name not in ("get", "build") or not args.positional or _registry(vm, holder) is None:
        return None
    first = args.positional[0]
    if name == "get":
        return registered(vm, holder, first)
    found = registered(vm, holder, containers.get_item(vm, first, vm.const("type"), strict=False))
    if found is None or constant(first) is not None:
        return None
    options = containers.merged(vm, args.keywords.get("default_args", vm.none), first)
    containers.delete_item(vm, options, vm.const("type"))
    return calls.call(vm, found, calls.keyword_arguments(vm, options))


def _value(vm: Machine, entry: Entry | None) -> Value | None:
    return names.member(vm, Module("", ModuleLocation(entry.path, ())), entry.name) if entry else None


def _registry(vm: Machine, holder: Value) -> tuple[Path, str] | None:
    """The file and the top-level variable or class for which it was made, if decorators enter things there."""
    if not isinstance(holder, DictValue | Object):
        return None
    place = holder.place if isinstance(holder, DictValue) else holder.built.place
    while place.frame.caller:
        place = place.frame.caller
    statement, frame = place.statement, place.frame
    if frame.function or not isinstance(statement, cst.Assign | cst.AnnAssign):
        return None
    target = statement.targets[0].target if isinstance(statement, cst.Assign) else statement.target
    name = frame.receiver.node.name.value if isinstance(frame.receiver, Class) else dotted(target)
    return (frame.file.path, name) if vm.project.graph.registries.files(frame.file.path, name) else None
