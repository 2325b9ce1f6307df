"""Classes, their instances, and attributes."""

from __future__ import annotations

from dataclasses import replace

import libcst as cst

from resumelint.interpreter import (
    calls,
    cells,
    containers,
    engines,
    expressions,
    functions,
    managers,
    named_objects,
    names,
    statements,
    trees,
    variables,
)
from resumelint.interpreter.machine import Machine
from resumelint.libraries.models import ClassModel
from resumelint.trace.events import Frame, Kind
from resumelint.trace.logic import ALWAYS, Guard
from resumelint.trace.truth import truth
from resumelint.trace.values import (
    Arguments,
    Carried,
    Cell,
    Choice,
    Class,
    Const,
    DictValue,
    External,
    Function,
    ListValue,
    Module,
    Object,
    Partial,
    Snapshot,
    Super,
    Term,
    Value,
    constant,
    descendants,
)

_PROPERTIES = frozenset({"property", "cached_property"})
_ATTRIBUTE_ACCESS = frozenset({"__init__", "__getattr__", "__setattr__", "__delattr__", "__slots__"})


def define_class(vm: Machine, node: cst.ClassDef) -> Class:
    outer, place = vm.frame, vm.place
    decorators = names.decorators(vm, node.decorators)
    cls = Class(node, Frame(outer.file, outer), decorators, is_record=bool(decorators & {"dataclass", "define"}))
    inherited: list[Class] = []
    extends_dict = False
    for argument in node.bases:
        written = argument.value.value if isinstance(argument.value, cst.Subscript) else argument.value
        base = vm.options(expressions.evaluate(vm, written))[0][1]
        extends_dict |= isinstance(base, External) and base.name == "builtins.dict"
        if isinstance(base, Class):
            inherited = [each for each in inherited if each not in base.lineage] + base.lineage
            cls.model, cls.foreign = cls.model or base.model, cls.foreign or base.foreign
        elif isinstance(base, External) and isinstance(model := vm.models.find(base.name), ClassModel):
            cls.model = cls.model or model
        elif isinstance(base, External) and vm.models.is_harmless(base.name):
            cls.is_record |= base.name == "typing.NamedTuple"
            cls.makes_dicts |= base.name.endswith(".TypedDict")
        else:
            cls.foreign = True
    cls.lineage = [cls, *inherited]
    vm.frame, cls.frame.receiver = cls.frame, cls
    statements.block(vm, place.piece, node.body.body)
    vm.frame, vm.place = outer, place
    cls.is_record |= cls.model is not None and "tree" in cls.model.traits and not cls.member("__init__")
    cls.makes_dicts |= extends_dict and _only_adds_attribute_access(cls)
    return cls


def _only_adds_attribute_access(cls: Class) -> bool:
    """By `__getattr__`, or by a constructor that says `self.__dict__ = self`."""
    constructor = cls.member("__init__")
    if not set(cls.frame.cells) <= _ATTRIBUTE_ACCESS:
        return False
    if isinstance(constructor, Function):
        return "__dict__" in constructor.summary.own_writes
    return cls.member("__getattr__") is not None


def field_names(cls: Class) -> list[str]:
    return list({name: None for each in reversed(cls.lineage) for name in each.fields})


def build(vm: Machine, model: ClassModel, args: Arguments) -> Object:
    """Make an instance of a library class."""
    made = _new(vm, args, model, None)
    initialise_base(vm, made, args)
    return made


def _new(vm: Machine, args: Arguments, model: ClassModel | None, cls: Class | None) -> Object:
    event = vm.emit(Kind.BUILD, args=args)
    event.subject = made = Object(event, args, model, cls)
    made.tracked = model is not None and model.role != "settings"
    return made


def initialise_base(vm: Machine, made: Object, args: Arguments) -> None:
    """What the constructor of a library class does with its arguments."""
    assert made.model is not None
    made.given = {**dict(zip(made.model.params, args.positional, strict=False)), **args.keywords}
    if args.spread:
        made.given["**"] = args.spread[0]
    seed = (made.engine or made).given.get("seed", vm.none)
    if made.model.role == "generator" and constant(seed, 0) is not None:
        vm.emit(Kind.SEED, made, seed)
    if made.model.role == "manager" and "registers-arguments" in made.model.traits:
        managers.register_arguments(vm, made)
    if "variable" in made.model.traits:
        variables.set_up(vm, made)
    if "runs-handlers" in made.model.traits:
        engines.set_up(vm, made)
    if made.model.role == "scheduler":
        # A rate function may capture restored progress, or return what torch.load refuses.
        for function in (value for value in list(made.given.values()) if isinstance(value, Function | Partial)):
            made.given["rate"] = calls.call(vm, function, Arguments([Value()]))
        if own_member(made, "get_lr"):
            place, made.given["own rate"] = vm.place, calls.call_method(vm, made, "get_lr", Arguments())
            vm.place = place
    for name, cases in made.model.when.items():
        for case in cases.keys() & _cases_met(made.given.get(name)):
            made.model = replace(made.model, traits=cases[case])


def _cases_met(argument: Value | None) -> list[object]:
    """The keys under a model's `when` that stand for this argument."""
    if argument is None:
        return [None]
    if isinstance(argument, External):
        return [argument.name]
    if isinstance(argument, ListValue):
        return ["empty"] if argument.exact and not argument.items else []
    return [] if constant(argument) is None else [constant(argument), "any"]


def bare(vm: Machine, cls: Class) -> Object:
    """An instance whose constructor is not walked."""
    return _new(vm, Arguments(), cls.model, cls)


def instantiate(vm: Machine, cls: Class, args: Arguments) -> Value:
    vm.record.reached.add(functions.key_of(cls.frame.file.path, cls.node.name.value))
    if cls.makes_dicts or (any(each.makes_dicts for each in cls.lineage) and not cls.frame.cells):
        return calls.call(vm, names.external(vm, "builtins.dict"), args)
    made = _new(vm, args, cls.model, cls)
    made.tracked |= cls.member("load_state_dict") is not None
    constructor = cls.member("__init__")
    if constructor and not cls.is_record:
        calls.call(vm, bind(vm, constructor, made), args)
    elif any(each.is_record for each in cls.lineage):
        if cls.model:
            initialise_base(vm, made, args)
        _fill_record(vm, made, cls, args)
    elif cls.model:
        initialise_base(vm, made, args)
    elif cls.foreign:
        vm.unseen(made, args, "__init__")
        _replace_defaults(vm, made, cls, args)
    return made


def _replace_defaults(vm: Machine, made: Object, cls: Class, args: Arguments) -> None:
    """A base that is not in sight, such as pydantic's, takes the values of the class's fields from its arguments."""
    for name in field_names(cls):
        if cls.member(name) and (name in args.keywords or args.spread):
            value = args.keywords.get(name) or containers.get_item(vm, args.spread[0], vm.const(name), strict=False)
            cells.write(vm, attribute_cell(made, name), value)


def _fill_record(vm: Machine, made: Object, cls: Class, args: Arguments) -> None:
    place = vm.place
    fields = field_names(cls)
    given = {**dict(zip(fields, args.positional, strict=False)), **args.keywords}
    for name in fields:
        value = given.get(name)
        if value is None and args.spread:
            value = containers.get_item(vm, args.spread[0], vm.const(name), strict=False)
        if value is None:
            value = _default(vm, cls.member(name))
        cell = attribute_cell(made, name)
        vm.place = place
        cells.write(vm, cell, value)
        cell.writes[-1].name = "field"
    if after := cls.member("__post_init__"):
        calls.call(vm, bind(vm, after, made), Arguments())


def replaced(vm: Machine, original: Value, changes: Arguments) -> Value:
    """`dataclasses.replace`."""
    if vm.record.rebinding.parts and trees.is_record(original):
        return trees.replaced(vm, original, changes)
    if not isinstance(original, Object) or original.cls is None:
        return vm.unseen(None, Arguments([original], changes.keywords, changes.spread), "replace")
    kept = {name: get_attribute(vm, original, name) for name in field_names(original.cls) if not changes.spread}
    return instantiate(vm, original.cls, Arguments([], kept | changes.keywords, changes.spread))


def _default(vm: Machine, declared: Value | None) -> Value:
    declared = names.settled(declared) if declared else None
    vm.flag_read |= isinstance(declared, Const)
    if isinstance(declared, Term) and declared.op == "field":
        return calls.call(vm, declared.args[0], Arguments())
    return declared or Value()


def attribute_cell(base: Value, name: str) -> Cell:
    if base.attrs is None:
        base.attrs = {}
    if name not in base.attrs:
        base.attrs[name] = Cell(name, base)
    return base.attrs[name]


def bind(vm: Machine, member: Value, instance: Value) -> Value:
    if not isinstance(member, Function) or "staticmethod" in member.decorators:
        return names.settled(member)
    if "classmethod" in member.decorators:
        return Partial(member, Arguments([getattr(instance, "cls", None) or instance]))
    if isinstance(instance, Class):
        return member
    if member.decorators & _PROPERTIES:
        return calls.call(vm, member, Arguments([instance]))
    bound = Partial(member, Arguments([instance]))
    bound.tracked = instance.tracked
    return bound


def own_member(base: Value, name: str) -> Value | None:
    """What the project's own class defines under this name."""
    if isinstance(base, Super):
        cls = base.instance if isinstance(base.instance, Class) else getattr(base.instance, "cls", None)
        return cls.member(name, after=base.after) if cls else None
    if isinstance(base, Class):
        return base.member(name)
    return base.cls.member(name) if isinstance(base, Object) and base.cls else None


def get_attribute(vm: Machine, base: Value, name: str, changing: bool = False) -> Value:
    if isinstance(base, Choice):
        return vm.each(base, lambda option: get_attribute(vm, option, name, changing))
    cell = base.attrs.get(name) if base.attrs else None
    if cell and cell.options:
        return cells.read(vm, cell, changing)
    if isinstance(base, Module | External):
        return names.member(vm, base, name)
    if isinstance(base, DictValue) and (name in base.entries or not hasattr(dict, name)):
        return containers.get_item(vm, base, vm.const(name), changing)
    if isinstance(base, Const) and name == "value":
        return base  # a member of an Enum
    if member := own_member(base, name):
        return _own_attribute(vm, base, member, name, changing)
    if isinstance(base, Object):
        if base.model and (found := _modelled_attribute(vm, base, base.model, name)):
            return found
        if name == "__dict__":
            return attributes_as_dict(vm, base)
        if base.cls and name == "__class__":
            return base.cls
        if base.cls and base.cls.member("__getattr__") and not name.startswith("__"):
            return calls.call_method(vm, base, "__getattr__", Arguments([vm.const(name)]))
    if (base.has_role or getattr(base, "opaque", False)) and unwraps(vm, name):
        return base
    if name == "generator" and (shared := _generator_of_own_sampler(base)):
        return shared
    return vm.term("attr", base, vm.const(name))


def _own_attribute(vm: Machine, base: Value, member: Value, name: str, changing: bool) -> Value:
    vm.flag_read |= isinstance(member, Const)
    if not isinstance(base, Object):
        return bind(vm, member, base.instance if isinstance(base, Super) else base)
    if isinstance(member, Function) and "cached_property" in member.decorators:
        # It counts as made with its object, whichever branch or turn is the first to ask for it.
        outer = vm.guard, vm.loops
        vm.guard, vm.loops = base.built.guard, base.built.loops
        cells.write(vm, attribute_cell(base, name), calls.call(vm, member, Arguments([base])))
        vm.guard, vm.loops = outer
    elif vm.loops and isinstance(member, Const) and not isinstance(member.value, str):
        attribute_cell(base, name).options = [(ALWAYS, member)]  # a default, which the loop may change
    else:
        return bind(vm, member, base)
    return cells.read(vm, attribute_cell(base, name), changing)


def _generator_of_own_sampler(sampler: Value) -> Value | None:
    """The sampler that a loader makes for itself draws from the loader's generator."""
    if not isinstance(sampler, Term) or sampler.op != "attr" or constant(sampler.args[1]) != "sampler":
        return None
    loader = sampler.args[0]
    is_loader = isinstance(loader, Object) and loader.model is not None and loader.model.role == "loader"
    return loader.given.get("generator") if isinstance(loader, Object) and is_loader else None


def unwraps(vm: Machine, name: str) -> bool:
    """A network's wrappers give the network itself under this name."""
    return vm.models.classes["torch.nn.Module"].attributes.get(name) == "self"


def _modelled_attribute(vm: Machine, base: Object, model: ClassModel, name: str) -> Value | None:
    kind = model.attributes.get(name)
    if kind == "self":
        return base
    if kind == "newest":
        return named_objects.newest(vm, base)
    if kind == "restored":
        return named_objects.restored_count(vm, base, name)
    if kind == "rank":
        return vm.rank
    if kind == "first_rank":
        return vm.term("==", vm.rank, vm.const(0))
    if kind in ("synchronised", "last_batch"):
        return vm.term(kind, base)
    if kind == "state":
        event = vm.emit(Kind.CAPTURE, base)
        event.value = Snapshot(base, event)
        return event.value
    if "namespace" in model.traits and len(base.args.spread) == 1 and base.args.spread[0].tracked:
        return containers.get_item(vm, base.args.spread[0], vm.const(name), strict=False)
    options = base.given.get(model.use.get("options", ""))
    if isinstance(options, Object) and name in model.use.values() and name in options.given:
        return get_attribute(vm, options, name)
    return base.given.get(name) if model.role != "model" else None


def attributes_as_dict(vm: Machine, base: Value) -> Value:
    is_new = vm.frame.receiver is base and vm.frame.function and vm.frame.function.name == "__init__"
    if not (isinstance(base, Object) and base.cls and (base.attrs or is_new)):
        return vm.term("fields", base)
    result = containers.merged(vm)
    for name in list(base.attrs or ()):
        containers.set_item(vm, result, vm.const(name), get_attribute(vm, base, name))
    result.attrs = {"of": Cell("of", result, [(ALWAYS, base)])}
    return result


def has_attribute(vm: Machine, base: Value, name: str) -> Guard:
    def one(option: Value) -> Guard:
        cell = option.attrs.get(name) if option.attrs else None
        if own_member(option, name):
            return ALWAYS
        known = cells.presence(vm, cell)
        if name.endswith("state_dict") and (_is_count(vm, option) or _is_plain_loader(vm, option)):
            return known
        if isinstance(option, Const) or (isinstance(option, Object) and _is_closed(vm, option)):
            return known
        if isinstance(option, Object) and option.model and (found := _model_has(option.model, name)) is not None:
            return ALWAYS if found else known
        return vm.logic.either(known, truth(vm, vm.term("has", option, vm.const(name))))

    cases = [(guard, one(option)) for guard, option in vm.options(base, ALWAYS)]
    if all(has == ALWAYS for _, has in cases):
        return ALWAYS
    return vm.any_of([vm.logic.both(guard, has) for guard, has in cases if has], vm.term("has", base, vm.const(name)))


def _is_count(vm: Machine, value: Value) -> bool:
    """It starts at 0, or a whole number is added to it."""
    if isinstance(value, Term) and value.op == "+":
        return type(constant(value.args[1])) is int
    return isinstance(value, Carried) and any(constant(each) == 0 for _, each in vm.options(value.initial, ALWAYS))


def _is_plain_loader(vm: Machine, value: Value) -> bool:
    """A library's loader that keeps no position, in a script where no library puts another in its place."""
    model = value.model if isinstance(value, Object) and not (value.cls and value.cls.foreign) else None
    return bool(
        model and model.role == "loader" and "stateful" not in model.traits and not vm.record.of_kind[Kind.PREPARE]
    )


def _is_closed(vm: Machine, made: Object) -> bool:
    """It has no attributes but those that were seen. Others may see a network through a wrapper; its methods do not."""
    cls = made.cls
    if cls is None or cls.foreign or cls.member("__getattr__") or not made.attrs:
        return False
    return cls.model is None or (cls.model.name == "torch.nn.Module" and vm.frame.receiver is made)


def _model_has(model: ClassModel, name: str) -> bool | None:
    if name in ("state_dict", "load_state_dict"):
        if model.role in ("model", "optimizer", "scheduler", "scaler", "ema") or "stateful" in model.traits:
            return True
        return False if model.role == "generator" else None
    if name == "set_epoch" and model.role == "sampler":
        return "ordered-by-epoch" in model.traits
    return True if name in model.methods or (model.role == "loader" and name in model.params) else None


def set_attribute(vm: Machine, base: Value, name: str, value: Value) -> None:
    for guard, target in vm.options(base):
        if isinstance(target, Const):
            continue
        with vm.under(guard):
            _set_one(vm, target, name, value)


def _set_one(vm: Machine, target: Value, name: str, value: Value) -> None:
    if isinstance(target, DictValue):
        containers.set_item(vm, target, vm.const(name), value)
        return
    if isinstance(target, Module) and (frame := names.module_frame(vm, target)):
        cells.write(vm, names.find_in(vm, frame, name) or frame.cells.setdefault(name, Cell(name, frame)), value)
        return
    if isinstance(target, Object) and target.model and target.model.attributes.get(name) == "state":
        vm.emit(Kind.RESTORE, target, value)
        return
    if isinstance(target, Object) and target.model and not target.cls and target.model.attributes.get(name) == "epoch":
        vm.emit(Kind.SET_EPOCH, target, value, name=name, args=Arguments([value]))
    if setter := own_member(target, f"{name}.setter"):
        calls.call(vm, setter, Arguments([target, value]))
        return
    if not (target.attrs and name in target.attrs):
        own = isinstance(target, Object) and target.cls is not None
        before = own_member(target, name) if own else get_attribute(vm, target, name)
        if before and not isinstance(before, Function):
            attribute_cell(target, name).options = [(ALWAYS, names.settled(before))]
    if name == "data" and vm.loops and target in descendants(value, lambda part: not isinstance(part, Term)):
        vm.emit(Kind.MUTATE, target, args=Arguments([value]))  # a tensor is changed in place
    vm.emit(Kind.STORE, target, value, name=name)
    cells.write(vm, attribute_cell(target, name), value)
