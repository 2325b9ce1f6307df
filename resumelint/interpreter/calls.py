"""Decides what a call is: the project's own code, a modelled library call, or code that is not in sight."""

from __future__ import annotations

from dataclasses import replace

import libcst as cst

from resumelint.interpreter import (
    background,
    builtin_calls,
    compiled,
    containers,
    effects,
    expressions,
    functional,
    functions,
    iteration,
    lookups,
    mentions,
    names,
    objects,
    relevance,
    results,
    running,
    scopes,
    variables,
)
from resumelint.interpreter.machine import Machine
from resumelint.libraries.models import CallModel, ClassModel
from resumelint.project.effects import Effect
from resumelint.trace.values import (
    Arguments,
    Carried,
    Choice,
    Class,
    Const,
    DictValue,
    External,
    Function,
    ListValue,
    Loaded,
    Module,
    Object,
    Partial,
    Snapshot,
    Super,
    Suspended,
    Term,
    Value,
    View,
    constant,
    descendants,
    is_term,
    owners,
)

_DATA_OPS = ("concat", "path", "call", "+", "-", "*", "/", "//", "%", "int", "float", "picked", "listing", "draw")
_OF_STATE = ("capture", "restore")
_FORWARD_MATTERS = Effect.DRAW | Effect.STEP | Effect.MUTATE


def call_node(vm: Machine, node: cst.Call) -> Value:
    func = node.func
    target = expressions.evaluate(vm, func.value if type(func) is cst.Attribute else func)
    args = _arguments(vm, node)
    vm.place = vm.place.at(node)
    if type(func) is cst.Attribute:
        mentions.attribute(vm, func, target, args)
        return mentions.returned(vm, args, call_method(vm, target, func.attr.value, args))
    return mentions.returned(vm, args, call(vm, target, args))


def _arguments(vm: Machine, node: cst.Call) -> Arguments:
    args = Arguments()
    for argument in node.args:
        value = expressions.evaluate(vm, argument.value)
        if argument.keyword:
            args.keywords[argument.keyword.value] = value
        elif not argument.star:
            # After `*unknown`, nothing tells which parameter gets it.
            (args.spread if args.spread else args.positional).append(value)
        elif argument.star == "*" and (items := containers.positions(vm, value)) is not None:
            args.positional += items
        elif argument.star == "**" and all(isinstance(option, DictValue) for _, option in vm.options(value)):
            more = keyword_arguments(vm, value if isinstance(value, DictValue) else containers.merged(vm, value))
            args.keywords.update(more.keywords)
            args.spread += more.spread
        else:
            args.spread.append(value)
    return args


def keyword_arguments(vm: Machine, mapping: DictValue) -> Arguments:
    """`**mapping`."""
    keywords = {
        str(key): vm.choice([(guard, value), (vm.logic.negate(guard), vm.none)])
        for guard, key, value in containers.items(vm, mapping)
    }
    return Arguments([], keywords, [part.args[0] if isinstance(part, Term) else part for part in mapping.absorbed])


def call(vm: Machine, callee: Value, args: Arguments) -> Value:
    if isinstance(callee, Choice):
        return vm.each(callee, lambda option: call(vm, option, args))
    if type(callee) is results.NoState:
        return call(vm, results.stand_in(vm, callee), args)
    if isinstance(callee, Function):
        return functions.call_function(vm, callee, args)
    if isinstance(callee, Partial):
        first = callee.args
        joined = Arguments(
            first.positional + args.positional, first.keywords | args.keywords, first.spread + args.spread
        )
        return call(vm, callee.function, joined)
    if isinstance(callee, Class):
        return objects.instantiate(vm, callee, args)
    if isinstance(callee, External):
        return _call_external(vm, callee, args)
    if isinstance(callee, Term) and callee.op == "attr" and not isinstance(callee.args[0], Module):
        owner, name = callee.args[0], str(constant(callee.args[1]))
        if name not in (owner.attrs or ()):
            return call_method(vm, owner, name, args)
        # It is what the attribute held before the script assigned to it.
        model = _method_model(vm, owner, name)
        return effects.apply(vm, model, owner, args, name) if model else vm.unseen(owner, args, name)
    if isinstance(callee, Object) and not callee.opaque:
        return _call_instance(vm, callee, args)
    return Value() if isinstance(callee, Const) else vm.unseen(callee, args)


def _call_instance(vm: Machine, instance: Object, args: Arguments) -> Value:
    if objects.own_member(instance, "__call__") or (instance.model and "__call__" in instance.model.methods):
        return call_method(vm, instance, "__call__", args)
    forward = objects.own_member(instance, "forward")
    # A network's own arithmetic is of no interest, and there is a great deal of it.
    keeps_value = bool(vm.loops) and running.is_kept_in(vm, instance)
    if isinstance(forward, Function) and (keeps_value or forward.summary.effects & _FORWARD_MATTERS):
        return vm.term("call", instance, call_method(vm, instance, "forward", args), *args)
    if keeps_value and instance.cls is None:  # a library's container of layers
        layers = [each for each in instance.args if running.is_kept_in(vm, each)]
        return vm.term("call", instance, *(call(vm, layer, args) for layer in layers), *args)
    if instance.model and instance.model.role == "scaler":
        return effects.scaled_update(vm, instance, args)
    return vm.term("call", instance, *args)


def _call_external(vm: Machine, callee: External, args: Arguments) -> Value:
    if callee.name == "builtins.vars" and not args.positional:
        return scopes.local(vm)
    owner, _, name = callee.name.rpartition(".")
    args = variables.read_for(vm, callee.name, args)
    model, method = vm.models.find(callee.name), vm.models.methods.get(name)
    if method and method.effect in _OF_STATE and args.positional and isinstance(vm.models.find(owner), ClassModel):
        return effects.apply(vm, method, args.positional[0], replace(args, positional=args.positional[1:]), name)
    if isinstance(model, ClassModel):
        return objects.build(vm, model, args)
    if model:
        return effects.apply(vm, model, None, args, callee.name)
    if handler := builtin_calls.HANDLERS.get(callee.name):
        return handler(vm, args)
    if owner in vm.models.classes and args.positional and (unbound := vm.models.classes[owner].methods.get(name)):
        return effects.apply(vm, unbound, args.positional[0], replace(args, positional=args.positional[1:]), name)
    if method and "builds" in method.traits:
        return effects.apply(vm, method, callee, args, callee.name)
    if vm.models.is_harmless(callee.name) and not _carries_state(args):
        return vm.term("call", callee, *args)
    return vm.unseen(callee, args)


def _carries_state(args: Arguments) -> bool:
    """State that has been taken is on its way somewhere, and any call that we do not know may write it."""
    wrapped = (part for arg in filter(_is_wrapping, args) for part in descendants(arg, lambda v: not _is_wrapping(v)))
    return Snapshot in map(type, args) or Snapshot in map(type, wrapped)


def _is_wrapping(value: Value) -> bool:
    return type(value) in (DictValue, ListValue, Choice) or is_term(value, "serialised")


def call_method(vm: Machine, receiver: Value, name: str, args: Arguments) -> Value:
    if isinstance(receiver, Choice):
        if fit := compiled.shared_fit(vm, receiver, name):
            return effects.apply(vm, fit, receiver, args, name)
        return vm.each(receiver, lambda option: call_method(vm, option, name, args))
    if type(receiver) is results.NoState and (meant := results.stand_in(vm, receiver, name)) is not receiver:
        return call_method(vm, meant, name, args)
    if (on_values := functional.method(vm, receiver, name, args)) is not None:
        return on_values
    if isinstance(receiver, Carried) and _is_only_unwrapped(vm, receiver):
        return call_method(vm, receiver.initial, name, args)
    if isinstance(receiver, Carried):
        background.may_wait(vm, receiver, name)
        return vm.term("method", receiver, vm.const(name), *args)
    if args.positional and _is_class_of(vm, receiver, args.positional[0]):
        return call_method(vm, args.positional[0], name, replace(args, positional=args.positional[1:]))
    if name in ("items", "values") and isinstance(receiver, Module | DictValue):
        scopes.go_through(vm, receiver)
    if entry := lookups.registry_method(vm, receiver, name, args):
        return entry
    held = receiver.entries if isinstance(receiver, DictValue) and not hasattr(dict, name) else receiver.attrs
    if isinstance(receiver, Module | External) or (held and name in held):
        return call(vm, objects.get_attribute(vm, receiver, name), args)
    if isinstance(receiver, DictValue):
        return builtin_calls.dict_method(vm, receiver, name, args)
    if isinstance(receiver, ListValue):
        return containers.list_method(vm, receiver, name, args)
    instance = receiver.instance if isinstance(receiver, Super) else receiver
    general = vm.models.methods.get(name)
    if general and "builds" in general.traits and isinstance(receiver, Class) and receiver.frame.file is not vm.entry:
        return effects.apply(vm, general, receiver, args, name)
    if member := objects.own_member(receiver, name):
        return _call_own(vm, receiver, instance, member, name, args)
    if isinstance(instance, View) and instance.kind in ("skip", "lazy") and name == "set_epoch":
        return effects.apply(vm, vm.models.methods[name], instance, args, name)
    if isinstance(instance, View | Suspended) and name in ("next", "__next__"):
        return iteration.take(vm, instance)
    if (found := builtin_calls.plain_method(vm, instance, name, args)) is not None:
        return found
    if model := _method_model(vm, instance, name):
        return effects.apply(vm, model, instance, args, name)
    return _unmodelled_method(vm, instance, name, args)


def _is_only_unwrapped(vm: Machine, carried: Carried) -> bool:
    """A loop that is over did no more to it than `net = net.module`, before it was known for a network."""

    def is_inner(value: Value) -> bool:
        if isinstance(value, Term) and value.op == "attr":
            return objects.unwraps(vm, str(constant(value.args[1]))) and is_inner(value.args[0])
        return all(map(is_inner, value.parts())) if isinstance(value, Choice) else value is carried

    written = [write.value or Value() for write in carried.updates]
    return carried.loop not in vm.loops and bool(written) and all(map(is_inner, written))


def _is_class_of(vm: Machine, value: Value, instance: Value) -> bool:
    """`type(instance)` or `instance.__class__`, where that is no class of the project's."""
    if not isinstance(value, Term) or value.op not in ("type", "attr") or not value.args:
        return False
    if value.op == "attr" and constant(value.args[1]) != "__class__":
        return False
    return {each for _, each in vm.options(value.args[0])} == {each for _, each in vm.options(instance)}


def _call_own(vm: Machine, receiver: Value, instance: Value, member: Value, name: str, args: Arguments) -> Value:
    """A method of the project's own. Where its name has a meaning, that holds too."""
    bound, model = objects.bind(vm, member, instance), vm.models.methods.get(name)
    if model is None or isinstance(receiver, Super | Class) or model.effect not in effects.ALSO_FOR_OWN_METHODS:
        return call(vm, bound, args)
    marked = effects.apply(vm, model, instance, args, name)
    result = call(vm, bound, args)
    if isinstance(marked, Snapshot):
        return effects.mark_as_state(vm, result, marked)
    return result


def _method_model(vm: Machine, instance: Value, name: str) -> CallModel | None:
    model = getattr(instance, "model", None) or vm.record.annotated.get(instance)
    model = model or compiled.told_by(vm, instance, name)
    if model and name in model.methods:
        found: CallModel = model.methods[name]
        return found
    if isinstance(instance, Term) and instance.op == "call" and isinstance(maker := instance.args[0], External):
        method = vm.models.find(f"{maker.name}.{name}")  # of a library's object that is no state, as a distribution
        if isinstance(method, CallModel) and method.effect == "draw":
            return method
    cls = instance.cls if isinstance(instance, Object) and not model else None
    if cls and not cls.foreign and cls.member("__getattr__"):
        return None  # the call is passed on
    general = vm.models.methods.get(name)
    if general and general.effect.startswith("delegate") and (model or _is_data(instance)):
        return None
    return general


def _is_data(value: Value) -> bool:
    """It is a number, text, tensor or file content, whose methods keep nothing."""
    *_, root = owners(value)
    return isinstance(root, Const | Loaded | Snapshot | View | Suspended) or is_term(root, *_DATA_OPS)


def _declared_method(vm: Machine, instance: Value, name: str) -> Value | None:
    """That of the dataclass which a parameter is annotated with. Any other class may well stand for a subclass."""
    cls = names.settled(vm.declared.get(instance, vm.none))
    return cls.member(name) if isinstance(cls, Class) and cls.is_record else None


def _unmodelled_method(vm: Machine, instance: Value, name: str, args: Arguments) -> Value:
    cls = instance.cls if isinstance(instance, Object) else instance if isinstance(instance, Class) else None
    if isinstance(instance, Object) and name == "__init__":
        if instance.model:
            objects.initialise_base(vm, instance, args)
        return vm.unseen(instance, args, name) if cls and cls.foreign else vm.none
    if isinstance(instance, Object) and cls and cls.member("__getattr__") and not name.startswith("__"):
        return call(vm, objects.get_attribute(vm, instance, name), args)
    if isinstance(instance, Object) and cls and cls.is_record and name == "_replace":
        return objects.replaced(vm, instance, args)
    if any(map(relevance.is_state, args)) and (method := _declared_method(vm, instance, name)):
        return call(vm, objects.bind(vm, method, instance), args)
    if isinstance(instance, Class) and name in ("remote", "options"):  # a Ray actor
        return instance if name == "options" else call(vm, instance, args)
    if isinstance(instance, Partial | Function) and name == "remote":
        return call(vm, instance, args)
    if (
        _is_data(instance)
        and not _carries_state(args)
        and not any(isinstance(arg, Object) and arg.tracked for arg in args)
    ):
        return vm.term("method", instance, vm.const(name), *args)
    return vm.unseen(instance, args, name)
