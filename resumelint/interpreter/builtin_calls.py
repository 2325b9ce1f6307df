"""Python's own functions, and the methods of text and of dicts whose content is not known."""

from __future__ import annotations

import re
from collections.abc import Callable

from resumelint.interpreter import (
    assignments,
    calls,
    config_sources,
    configs,
    containers,
    defaults,
    expressions,
    iteration,
    lookups,
    names,
    objects,
    ordering,
    scopes,
)
from resumelint.interpreter.machine import Machine
from resumelint.libraries.models import ClassModel
from resumelint.project.effects import IMPORTERS
from resumelint.trace.events import Kind
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.truth import flag, truth
from resumelint.trace.values import (
    Arguments,
    Choice,
    Class,
    Const,
    DictValue,
    External,
    Function,
    ListValue,
    Loaded,
    Object,
    Partial,
    Snapshot,
    Super,
    Suspended,
    Term,
    Value,
    View,
    constant,
    is_term,
)

Handler = Callable[[Machine, Arguments], Value]
_TEXT_METHODS = ("lower", "upper", "strip", "startswith", "endswith", "replace", "removeprefix", "removesuffix")
_CUTS = ("split", "rsplit", "partition", "rpartition")
_MAPPINGS = ("builtins.dict", "collections.OrderedDict", "collections.abc.Mapping", "typing.Mapping")


def _nth(vm: Machine, args: Arguments, index: int) -> Value:
    return args.positional[index] if index < len(args.positional) else vm.none


def _converted(name: str) -> Handler:
    def convert(vm: Machine, args: Arguments) -> Value:
        value = _nth(vm, args, 0)
        if isinstance(value, Const) and name != "str":
            try:
                return vm.const({"int": int, "float": float}[name](value.value))
            except (TypeError, ValueError, OverflowError):
                return Value()
        return expressions.concat(vm, [value]) if name == "str" else value if value is vm.rank else vm.term(name, value)

    return convert


def _length(vm: Machine, args: Arguments) -> Value:
    value = _nth(vm, args, 0)
    items = containers.positions(vm, value)
    return vm.const(len(items)) if items else vm.term("len", value)


def _range(vm: Machine, args: Arguments) -> Value:
    first, stop = (vm.const(0), _nth(vm, args, 0)) if len(args.positional) < 2 else args.positional[:2]
    return iteration.view(vm, "range", (), first, stop=stop)


def _enumerate(vm: Machine, args: Arguments) -> Value:
    start = args.keywords.get("start") or (args.positional[1] if len(args.positional) > 1 else vm.const(0))
    return iteration.view(vm, "enumerate", (args.keywords.get("iterable") or _nth(vm, args, 0),), start)


def _list(vm: Machine, args: Arguments) -> Value:
    result = containers.new_list(vm, [])
    if args.positional:
        iteration.run_over(vm, args.positional[0], vm.place, lambda item: containers.append(vm, result, item))
    return result


def _dict(vm: Machine, args: Arguments) -> Value:
    result, source = containers.merged(vm), _nth(vm, args, 0)
    if isinstance(source, View) and (pairs := iteration.known_items(vm, source)):
        args = Arguments([containers.new_list(vm, pairs)], args.keywords, args.spread)
    containers.dict_method(vm, result, "update", args)
    return result


def _extreme(name: str) -> Handler:
    def extreme(vm: Machine, args: Arguments) -> Value:
        if len(args.positional) != 1:
            return vm.term(name, *args.positional)
        return vm.term("element", ordering.pick(vm, args.positional[0], args, name))

    return extreme


def _sorted(vm: Machine, args: Arguments) -> Value:
    source = _nth(vm, args, 0)
    if isinstance(source, DictValue) or (containers.positions(vm, source) and source.tracked) or _are_hooks(source):
        return _list(vm, Arguments([source]))
    return ordering.pick(vm, source, args, "sorted")


def _are_hooks(value: Value) -> bool:
    """A list of the project's own objects."""
    items = list(value.parts()) if isinstance(value, ListValue) else []
    return bool(items) and all(getattr(item, "cls", None) for item in items)


def _getattr(vm: Machine, args: Arguments) -> Value:
    base = _nth(vm, args, 0)

    def one(name: Value) -> Value:
        text = constant(name)
        if not isinstance(text, str):
            return lookups.attribute(vm, base, name) or vm.term("dynamic", base, name)
        if len(args.positional) < 3:
            return objects.get_attribute(vm, base, text)
        return vm.each(base, lambda option: _attribute_or(vm, option, text, args.positional[2]))

    return vm.each(_nth(vm, args, 1), one)


def _attribute_or(vm: Machine, base: Value, name: str, default: Value) -> Value:
    present = objects.has_attribute(vm, base, name)
    with vm.under(present):
        found = objects.get_attribute(vm, base, name) if vm.guard else default
    # A setting that may be absent is still that setting.
    if is_term(found, "attr") and isinstance(default, Const):
        return found
    return vm.choice([(present, found), (vm.logic.negate(present), default)])


def _setattr(vm: Machine, args: Arguments) -> Value:
    base, value = _nth(vm, args, 0), _nth(vm, args, 2)
    for guard, name in vm.options(_nth(vm, args, 1)):
        with vm.under(guard):
            if isinstance(text := constant(name), str):
                objects.set_attribute(vm, base, text, value)
            else:
                _set_any_attribute(vm, base, value)
    return vm.none


def _set_any_attribute(vm: Machine, base: Value, value: Value) -> None:
    """Some attribute is set, and there is no telling which."""
    is_setting = config_sources.is_from_config(vm, value)
    vm.unseen(None, Arguments([base, value]), "setattr")
    for guard, target in vm.options(base):
        for name, cell in list((target.attrs or {}).items()):
            if all(isinstance(old, Const) for _, old in cell.options):
                with vm.under(guard):
                    if is_setting:
                        new: Value = Term("setting", (objects.get_attribute(vm, target, name),))
                    else:
                        new = containers.get_item(vm, value, vm.const(name), strict=False)
                    objects.set_attribute(vm, target, name, new)


def _hasattr(vm: Machine, args: Arguments) -> Value:
    name = constant(_nth(vm, args, 1))
    if not isinstance(name, str):
        return vm.term("has", *args)
    return flag(vm, objects.has_attribute(vm, _nth(vm, args, 0), name))


def _is_instance(vm: Machine, value: Value, cls: Value) -> Guard:
    if isinstance(cls, ListValue):
        return vm.logic.any(_is_instance(vm, value, each) for _, each in cls.items)
    name = cls.name if isinstance(cls, External) else ""
    if isinstance(value, Const):
        kind = type(value.value).__name__
        return ALWAYS if name == f"builtins.{kind}" or (kind, name) == ("bool", "builtins.int") else NEVER
    if isinstance(value, DictValue | Loaded | Snapshot) and (name or isinstance(cls, Class)):
        return ALWAYS if name in _MAPPINGS else NEVER
    if isinstance(value, ListValue) and name in _MAPPINGS:
        return NEVER
    if is_term(value, "refused") and name in ("builtins.int", "builtins.float", "builtins.str", "builtins.bool"):
        return NEVER
    if isinstance(value, Object) and not value.opaque:
        if isinstance(cls, Class):
            return ALWAYS if value.cls and cls in value.cls.lineage else NEVER
        model = vm.models.find(name)
        if name.startswith("builtins.") or (isinstance(model, ClassModel) and _differ(value.model, model)):
            return NEVER
        if model is value.model and model is not None and "*" not in model.name:
            return ALWAYS
    return truth(vm, vm.term("isinstance", value, cls))


def _differ(own: ClassModel | None, asked: ClassModel) -> bool:
    return own is not None and asked.role != "model" and (own.role != asked.role or not asked.traits <= own.traits)


def _isinstance(vm: Machine, args: Arguments) -> Value:
    value, cls = _nth(vm, args, 0), _nth(vm, args, 1)
    result = vm.each(value, lambda option: flag(vm, _is_instance(vm, option, cls)))
    if isinstance(value, Choice) and not isinstance(result, Const):
        # An intricate test counts as one unknown, but must still keep out the objects that cannot pass it.
        kept_out = vm.logic.any(guard for guard, each in vm.options(value) if _is_instance(vm, each, cls) == NEVER)
        vm.tests[result] = vm.logic.without(truth(vm, result), kept_out)
    return result


def _super(vm: Machine, args: Arguments) -> Value:
    if len(args.positional) == 2 and isinstance(after := args.positional[0], Class):
        receiver: Value | None = args.positional[1]
        cls = receiver if isinstance(receiver, Class) else getattr(receiver, "cls", None)
        if cls and after in cls.lineage:
            return Super(args.positional[1], after)
    function, receiver = vm.frame.function, vm.frame.receiver
    return Super(receiver, function.owner) if function and function.owner and receiver else Value()


def _exit(vm: Machine, _args: Arguments) -> Value:
    vm.emit(Kind.NOTE, name="exit")
    vm.guard = NEVER
    return vm.none


def _exec(vm: Machine, _args: Arguments) -> Value:
    """Code from elsewhere may overwrite any of the module's constants."""
    assignments.open_constants(vm)
    return lookups.own_module(vm)


def _field(vm: Machine, args: Arguments) -> Value:
    factory = args.keywords.get("default_factory")
    return vm.term("field", factory) if factory else args.keywords.get("default") or Value()


def _callable(vm: Machine, args: Arguments) -> Value:
    def one(value: Value) -> Value:
        if isinstance(value, Const | Function | Partial):
            return vm.const(not isinstance(value, Const))
        return vm.term("callable", value)

    return vm.each(_nth(vm, args, 0), one)


def _filter(vm: Machine, args: Arguments) -> Value:
    source = _nth(vm, args, 1)
    if not isinstance(source, ListValue) or not _are_hooks(source):
        return vm.term("call", names.external(vm, "builtins.filter"), *args)
    kept = []
    for guard, item in source.items:
        test = item if _nth(vm, args, 0) is vm.none else calls.call(vm, _nth(vm, args, 0), Arguments([item]))
        kept.append((vm.logic.both(guard, truth(vm, test)), item))
    return containers.new_list(vm, kept, source.exact)


def _map(vm: Machine, args: Arguments) -> Value:
    result = containers.new_list(vm, [])
    function, source, place = _nth(vm, args, 0), _nth(vm, args, 1), vm.place

    def body(item: Value) -> None:
        containers.append(vm, result, calls.call(vm, function, Arguments([item])))

    def resume() -> Value:
        iteration.run_over(vm, source, place, body)
        return vm.term("any", *result.parts())

    if _is_loader(source):
        return Suspended(resume, args, vm.loops)
    iteration.run_over(vm, source, place, body)
    return result


def _is_loader(value: Value) -> bool:
    return isinstance(value, Object) and value.model is not None and value.model.role == "loader"


def _flatten(vm: Machine, args: Arguments) -> Value:
    """`chain.from_iterable`, which takes nothing from a loader until it is asked for an item."""
    source, place = _nth(vm, args, 0), vm.place
    members = source.parts() if isinstance(source, ListValue) else ()
    if not any(map(_is_loader, members)):
        return vm.term("call", External("itertools.chain.from_iterable"), source)

    def resume() -> Value:
        items: list[Value] = []

        def drain(inner: Value) -> None:
            iteration.run_over(vm, inner, place, items.append)

        iteration.run_over(vm, source, place, drain)
        return vm.term("any", *items)

    return Suspended(resume, args, vm.loops)


def _default_dict(vm: Machine, args: Arguments) -> Value:
    if _nth(vm, args, 0) is not names.external(vm, "builtins.list") or len(args.positional) > 1:
        return vm.term("call", names.external(vm, "collections.defaultdict"), *args)
    return DictValue(vm.place, of_lists=True)


def _take_items(vm: Machine, args: Arguments) -> Value:
    """What `operator.itemgetter` gives is called with its keys first, and then the container."""
    *keys, container = args.positional or [Value()]
    found = [containers.get_item(vm, container, key) for key in keys]
    return found[0] if len(found) == 1 else containers.tuple_of(vm, *found)


HANDLERS: dict[str, Handler] = {
    **{f"builtins.{name}": _converted(name) for name in ("int", "float", "str")},
    **{f"builtins.{name}": _extreme(name) for name in ("max", "min")},
    **dict.fromkeys(("builtins.list", "builtins.tuple", "builtins.set"), _list),
    **dict.fromkeys(("builtins.dict", "collections.OrderedDict"), _dict),
    **dict.fromkeys(("builtins.exit", "builtins.quit", "sys.exit", "os._exit", "os.abort"), _exit),
    **dict.fromkeys(("builtins.exec", "builtins.globals"), _exec),
    **dict.fromkeys(IMPORTERS, lambda vm, args: lookups.imported(vm, args)),
    "builtins.bool": lambda vm, args: vm.term("not", vm.term("not", _nth(vm, args, 0))),
    "builtins.callable": _callable,
    "builtins.divmod": lambda vm, args: containers.tuple_of(
        vm, *(vm.term(op, _nth(vm, args, 0), _nth(vm, args, 1)) for op in ("//", "%"))
    ),
    "builtins.enumerate": _enumerate,
    "builtins.eval": lambda vm, args: lookups.evaluated(vm, args),
    "builtins.filter": _filter,
    "builtins.getattr": _getattr,
    "builtins.hasattr": _hasattr,
    "builtins.isinstance": _isinstance,
    "builtins.iter": lambda vm, args: iteration.iterator(vm, _nth(vm, args, 0)),
    "builtins.len": _length,
    "builtins.locals": lambda vm, _args: scopes.local(vm),
    "builtins.map": _map,
    "builtins.next": lambda vm, args: iteration.take(vm, _nth(vm, args, 0)),
    "builtins.range": _range,
    "builtins.reversed": lambda vm, args: _nth(vm, args, 0),
    "builtins.setattr": _setattr,
    "builtins.sorted": _sorted,
    "builtins.super": _super,
    "builtins.type": lambda vm, args: getattr(_nth(vm, args, 0), "cls", None) or vm.term("type", *args),
    "builtins.zip": lambda vm, args: iteration.view(vm, "zip", (*args.positional, *args.spread)),
    "collections.defaultdict": _default_dict,
    "dataclasses.field": _field,
    "dataclasses.replace": lambda vm, args: vm.each(_nth(vm, args, 0), lambda each: objects.replaced(vm, each, args)),
    "itertools.chain.from_iterable": _flatten,
    "itertools.repeat": lambda vm, args: containers.new_list(vm, [(vm.guard, _nth(vm, args, 0))], exact=False),
    "math.ceil": lambda vm, args: vm.term("int", *args),
    "math.floor": lambda vm, args: vm.term("int", *args),
    "operator.itemgetter": lambda vm, args: Partial(External("operator.itemgetter.__call__"), args),
    "operator.itemgetter.__call__": _take_items,
    "os.environ.get": lambda vm, args: _environment(vm, args),
    "os.getenv": lambda vm, args: _environment(vm, args),
    "tqdm.trange": _range,
    "typing.cast": lambda vm, args: _nth(vm, args, 1),
}


def _environment(vm: Machine, args: Arguments) -> Value:
    variable = containers.get_item(vm, names.external(vm, "os.environ"), _nth(vm, args, 0))
    return defaults.note(vm, variable, args.keywords.get("default") or _nth(vm, args, 1))


def dict_method(vm: Machine, mapping: DictValue, name: str, args: Arguments) -> Value:
    """A method of a known dict. Updating an object's `__dict__` sets its attributes."""
    origin = (mapping.attrs or {}).get("of")
    if origin and name == "update":
        given = containers.merged(vm)
        containers.dict_method(vm, given, name, args)
        for guard, key, value in containers.items(vm, given):
            with vm.under(guard):
                objects.set_attribute(vm, origin.options[0][1], str(key), value)
        for key in [key for key in mapping.entries if given.absorbed and key not in given.entries]:
            value = containers.get_item(vm, _nth(vm, args, 0), vm.const(key), strict=False)
            if not isinstance(containers.get_item(vm, mapping, vm.const(key)), Object):
                objects.set_attribute(vm, origin.options[0][1], str(key), value)
        return vm.none
    return containers.dict_method(vm, mapping, name, args)


def plain_method(vm: Machine, receiver: Value, name: str, args: Arguments) -> Value | None:
    """A method of text, or one that dicts and lists have. None where the call is something else."""
    text = constant(receiver)
    if isinstance(text, str) and name == "format":
        return _format(vm, text, args)
    if name == "format" and isinstance(receiver, Term) and receiver.op == "concat":
        # As on a joined path. The fields are in its literal text, and the other parts are taken to have none.
        fields = [each for each in receiver.args if "{" in str(constant(each, ""))]
        if len(fields) == 1:
            filled = _format(vm, str(constant(fields[0])), args)
            return expressions.concat(vm, [filled if each is fields[0] else each for each in receiver.args])
    if isinstance(text, str) and name == "join" and (items := containers.positions(vm, _nth(vm, args, 0))):
        return expressions.concat(vm, [part for item in items for part in (receiver, item)][1:])
    if isinstance(receiver, Const) and not is_term(_nth(vm, args, 0), "serialised"):  # else it stands for an open file
        values = [constant(arg) for arg in args]
        if isinstance(text, str) and name in _CUTS and values in (["."], [".", 1], [":"], [":", 1]):
            cut = getattr(text, name)(values[0], *([1] if values[1:] and name.endswith("split") else []))
            return containers.tuple_of(vm, *map(vm.const, cut))  # a dotted name is taken apart
        if isinstance(text, str) and name in _TEXT_METHODS and all(isinstance(value, str) for value in values):
            try:
                return vm.const(getattr(text, name)(*values[:2]))
            except TypeError:
                return Value()
        return vm.term("method", receiver, vm.const(name), *args)
    if isinstance(receiver, Object) and not receiver.opaque:
        return iteration.iterator(vm, receiver) if name == "__iter__" and not receiver.cls else None
    if name in ("get", "pop") and args.positional and isinstance(constant(args.positional[0]), str):
        if name == "pop" and len(list(args)) == 1:  # it raises where the key is missing
            return containers.get_item(vm, receiver, args.positional[0], strict=False)
        return _get(vm, receiver, args.positional[0], args.keywords.get("default") or _nth(vm, args, 1))
    if name == "update" and _is_parameter_group(receiver):
        containers.update(vm, receiver, _dict(vm, args))
        return vm.none
    if name == "update" and isinstance(receiver, Loaded | Snapshot) | is_term(receiver, "item"):
        for value in args:
            containers.absorb(receiver, value)
        return vm.none
    if name == "sort":
        ordering.sort_in_place(vm, receiver, args)
        return vm.none
    if name == "replace" and len(args.positional) == 1:  # of a path; that of text takes two
        return calls.call_method(vm, receiver, "rename", args)
    if name == "replace" or (isinstance(receiver, Term) and receiver.op == "call" and name == "format"):
        return vm.term("method", receiver, vm.const(name), *args)
    return None


def _format(vm: Machine, template: str, args: Arguments) -> Value:
    """With `**mapping`, a field that no keyword fills is an item of that."""
    fields = re.findall(r"\{([A-Za-z_]\w*)", template) if args.spread else []
    spread = {name: containers.get_item(vm, args.spread[-1], vm.const(name), strict=False) for name in fields}
    return expressions.fill(vm, template, args.positional, spread | args.keywords)


def _is_parameter_group(value: Value) -> bool:
    """One of the dicts in an optimizer's `param_groups`."""
    groups = value.args[0] if isinstance(value, Term) and value.op in ("item", "element") else None
    return isinstance(groups, Term) and groups.op == "attr" and constant(groups.args[1]) == "param_groups"


def _get(vm: Machine, receiver: Value, key: Value, default: Value) -> Value:
    # A setting that may be absent is still that setting; only of a checkpoint do we later learn the keys.
    if not receiver.tracked and isinstance(default, Const) and not isinstance(receiver, Object):
        return defaults.note(vm, containers.get_item(vm, receiver, key, strict=False), default)
    if configs.has_section(vm, receiver, key):
        return containers.get_item(vm, receiver, key, strict=False)
    return containers.get_or(vm, receiver, key, default)
