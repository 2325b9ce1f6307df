"""The effects of libraries that read configs, and that build objects from them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import libcst as cst

from resumelint.interpreter import calls, config_sources, configs, containers, expressions, lookups, names, objects
from resumelint.interpreter.invocation import Invocation
from resumelint.interpreter.machine import Machine
from resumelint.interpreter.syntax import dotted
from resumelint.libraries.models import CallModel, ClassModel
from resumelint.project.configs import Node, Text, child
from resumelint.project.summary import library_names
from resumelint.trace.logic import ALWAYS
from resumelint.trace.values import Arguments, Class, External, Function, Partial, Value, constant


def _config(call: Invocation) -> Value:
    """The content of the file at `path`; without that slot, the merger of the configs that it is given."""
    vm = call.vm
    result = vm.term("call", names.external(vm, call.name), *call.args)
    if path := call.find("path"):
        config_sources.expect(vm, result, partial(config_sources.opened, vm, vm.place, path, config_sources.YAML))
    return result


def supply(vm: Machine, function: Function, parameter: Value) -> None:
    """A decorator such as `@hydra.main(...)` passes its function a config."""
    bound, place = vm.summary(function.closure.file).bound, vm.place
    for written in (each.decorator for each in getattr(function.node, "decorators", ())):
        meant = library_names(dotted(written.func), bound) if isinstance(written, cst.Call) else ()
        for model in map(vm.models.find, meant):
            if isinstance(model, CallModel) and model.effect == "config_main":
                outer, vm.frame = vm.frame, function.closure
                given = {
                    arg.keyword.value if arg.keyword else name: expressions.evaluate(vm, arg.value)
                    for arg, name in zip(written.args, (*model.params, *[""] * len(written.args)), strict=False)
                }
                vm.frame, vm.place = outer, place
                folder, name = (given.get(model.use[slot]) for slot in ("folder", "name"))
                find = partial(config_sources.composed, vm, place.at(written), folder, name)
                config_sources.expect(vm, parameter, find)


@dataclass
class _Builder:
    """Builds what a config describes, by the keys that the library's model names."""

    vm: Machine
    model: CallModel

    def _key(self, slot: str) -> str:
        return self.model.use.get(slot, "")

    def _is_set(self, slot: str, word: str, node: Node, args: Arguments) -> bool:
        given, written = args.keywords.get(self._key(slot)), child(node, self._key(slot))
        return str(constant(given) if given else written.value if isinstance(written, Text) else "").lower() == word

    def _item(self, value: Value, key: object) -> Value:
        return containers.get_item(self.vm, value, self.vm.const(key), strict=False)

    def build(self, value: Value, node: Node, args: Arguments) -> Value:
        """`value` stands for `node` in the script. What names no class stays a setting."""
        vm = self.vm
        if isinstance(target := child(node, self._key("target")), Text):
            return self.call(configs.named(vm, target, partial(names.resolve, vm)) or Value(), value, node, args)
        if not configs.first_text(node, self._key("target")):
            return value
        if isinstance(node, list):
            items = [self.build(self._item(value, index), each, Arguments()) for index, each in enumerate(node)]
            return containers.tuple_of(vm, *items)
        result = containers.merged(vm)
        for key, each in node.items() if isinstance(node, dict) else ():
            containers.set_item(vm, result, vm.const(key), self.build(self._item(value, key), each, Arguments()))
        return result

    def call(self, callee: Value, value: Value, node: Node, args: Arguments) -> Value:
        vm, place, reserved = self.vm, self.vm.place, set(self.model.use.values())
        defers, is_flat = self._is_set("partial", "true", node, args), self._is_set("recursive", "false", node, args)
        if (inner := self._key("arguments")) and child(node, inner):
            value, node = self._item(value, inner), child(node, inner)
        library = vm.models.find(callee.name) if isinstance(callee, External) else None
        # The user may add any argument, so no default of the project's own code is sure. A library's are kept, as
        # they are for null, but for those of a trainer, which is told where to resume from.
        keeps_defaults = isinstance(library, ClassModel) and library.role != "manager"
        given = Arguments(args.positional, {}, [*args.spread, *([] if keeps_defaults else [value])])
        for key, each in node.items() if isinstance(node, dict) else ():
            if key not in reserved and key not in args.keywords and (each is not None or not keeps_defaults):
                item = self._item(value, key)
                given.keywords[key] = item if is_flat else self.build(item, each, Arguments())
        given.keywords |= {key: each for key, each in args.keywords.items() if key not in reserved}
        vm.place = place
        made = Partial(callee, given) if defers else calls.call(vm, callee, given)
        vm.place = place
        return made


def _instantiate(call: Invocation) -> Value:
    vm, subject = call.vm, call.subject
    keywords = {key: each for key, each in call.args.keywords.items() if each is not subject}
    args = Arguments(call.args.positional[1:], keywords, call.args.spread)

    def one(value: Value) -> Value:
        node = configs.with_key(vm, value, call.model.use.get("target", ""))
        if node is None:
            return vm.unseen(names.external(vm, call.name), call.args)
        return _Builder(vm, call.model).build(value, node, args)

    return vm.each(subject, one)


def _command_line(call: Invocation) -> Value:
    """`LightningCLI`: it builds a module, a data module and the trainer that `of` names, and fits."""
    vm, place, builder, config = call.vm, call.vm.place, _Builder(call.vm, call.model), Value()
    config_sources.expect(vm, config, partial(config_sources.opened, vm, place, None, config_sources.YAML))
    result = vm.unseen(None, Arguments(), call.name)
    for slot, section in (("model", "model"), ("datamodule", "data"), ("trainer", "trainer")):
        value, cls = vm.term("item", config, vm.const(section)), call.get(slot)
        cls = names.resolve(vm, call.model.of[0]) if slot == "trainer" and cls is vm.none else cls
        is_named = cls is vm.none or constant(call.find(f"{slot}_subclass")) is True
        node = configs.with_key(vm, value, call.model.use["target"]) if is_named else configs.known(vm, value)
        if isinstance(child(node, call.model.use["target"]), Text):
            made = builder.build(value, node, Arguments())
        elif is_named or not isinstance(cls, Class | External):
            made = Value()
        else:
            extra = containers.merged(vm, call.get("trainer_defaults") if slot == "trainer" else vm.none)
            keywords = {str(key): each for _, key, each in containers.items(vm, extra) if not child(node, key)}
            made = builder.call(cls, value, node, Arguments([], keywords))
        objects.attribute_cell(result, slot).options = [(ALWAYS, made)]
    if constant(call.find("run"), call.find("run") is None):
        parts = {slot: objects.get_attribute(vm, result, slot) for slot in ("model", "datamodule")}
        parts["ckpt_path"] = vm.term("item", config, vm.const("ckpt_path"))
        vm.place = place
        calls.call_method(vm, objects.get_attribute(vm, result, "trainer"), "fit", Arguments([], parts))
    return result


def _members(call: Invocation) -> Value:
    """`items()` or `values()` of a group of objects in a config, such as its callbacks."""
    vm, group = call.vm, call.receiver
    node = configs.known(vm, group) if group else None
    if not group or not isinstance(node, dict):
        return call.result()
    keys = [each.use.get("target", "") for each in vm.models.functions.values() if each.effect == "instantiate"]
    if not any(child(node, name, key) for name in node for key in keys):
        return call.result()
    listed = containers.merged(vm)
    for name, each in node.items():
        item = vm.term("item", group, vm.const(name))
        containers.set_item(vm, listed, vm.const(name), item)
        # The tests with which a script picks the entries that can be built are no settings of the run.
        for key in filter(partial(child, each), keys):
            vm.tests[vm.term("in", vm.const(key), item)] = ALWAYS
            for cls in call.model.of:
                vm.tests[vm.term("isinstance", item, names.external(vm, cls))] = ALWAYS
    return containers.listed(vm, listed, call.name)


EFFECTS: dict[str, Callable[[Invocation], Value]] = {
    "config": _config,
    "config_main": lambda call: call.result(),
    "config_members": _members,
    "locate": lambda call: lookups.imported(call.vm, call.args),
    "instantiate": _instantiate,
    "command_line": _command_line,
}
