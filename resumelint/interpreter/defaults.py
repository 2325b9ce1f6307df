"""What a script's options are when the user leaves them alone. The options stay unknown; this is noted beside them."""

from __future__ import annotations

import libcst as cst

from resumelint.interpreter import assembly, expressions
from resumelint.interpreter.machine import Machine
from resumelint.libraries.flags import RESUME_OPTION, variable_for
from resumelint.trace.events import Kind
from resumelint.trace.values import External, Function, Term, Value, constant


def note(vm: Machine, option: Value, default: Value) -> Value:
    if default is not vm.none:
        vm.emit(Kind.NOTE, name="default", given={"option": option, "default": default})
    return option


def of(vm: Machine, option: Value) -> Value | None:
    """The default that has been noted for an option, or that a parser declares under its name."""
    is_field = isinstance(option, Term) and option.op in ("attr", "item") and not isinstance(option.args[0], External)
    name = constant(option.args[1]) if isinstance(option, Term) and is_field else None
    for event in vm.record.of_kind[Kind.NOTE]:
        given = event.given or {}
        if (event.name == "default" and given["option"] is option) or (name and event.declares(name)):
            return given.get("default")
    return None


def has_resume_option(vm: Machine) -> bool:
    """The command line has one, so nobody is meant to edit a parameter's default in order to resume."""
    options = (event for event in vm.record.of_kind[Kind.NOTE] if event.name == "option")
    flags = (constant(flag) for event in options if event.args for flag in event.args.positional)
    return any(RESUME_OPTION.fullmatch(variable_for(str(flag))) for flag in flags)


def of_parameter(vm: Machine, function: Function, param: cst.Param, option: Value) -> None:
    """A parameter that nobody in sight passes: its own default, or that which a decorator gives it."""
    assembly.supply(vm, function, option)
    written = param.default or _from_decorator(function, param.name.value)
    if isinstance(written, cst.Call) and written.args:  # `typer.Option("text")`
        written = written.args[0].value
    if isinstance(written, cst.SimpleString | cst.Integer | cst.Name):
        frame, vm.frame = vm.frame, function.closure
        note(vm, option, expressions.evaluate(vm, written))
        vm.frame = frame


def _from_decorator(function: Function, name: str) -> cst.BaseExpression | None:
    """`@click.option("--name", default=...)`."""
    for decorator in getattr(function.node, "decorators", ()):
        args = getattr(decorator.decorator, "args", ())
        flags = [str(arg.value.evaluated_value) for arg in args if isinstance(arg.value, cst.SimpleString)]
        given: dict[str, cst.BaseExpression] = {arg.keyword.value: arg.value for arg in args if arg.keyword}
        if name in (variable_for(flag.partition("/")[0]) for flag in flags):
            return given.get("default")
    return None
