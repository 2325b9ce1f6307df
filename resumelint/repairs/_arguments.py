"""The arguments of a call: by keyword or position, by a function's parameter, or by a slot of a library's model."""

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.trace.events import Event, Frame, Place
from resumelint.trace.values import Value


def given(editor: Editor, call: Place | cst.Call, keyword: str | None, position: int | None) -> cst.BaseExpression:
    """The expression of an argument that must be written out."""
    argument = editor.argument(call.location if isinstance(call, Place) else call, keyword, position)
    if argument is None:
        raise NoFixError(f"the call's `{keyword or 'first'}` argument is not written out")
    return argument.value


def argument_code(call: Place, position: int) -> str:
    """The user's text for an argument of a call, to be shown; nothing if there is none."""
    args = getattr(call.node, "args", ())
    return call.at(args[position].value).code if position < len(args) else ""


def passed_for(frame: Frame, parameter: str) -> Place | None:
    """The argument that the call of a function writes out for one of its parameters."""
    args = getattr(frame.caller.node, "args", ()) if frame.caller else ()
    if frame.function is None or frame.caller is None or any(arg.star == "*" for arg in args):
        return None
    params = frame.function.node.params
    names = [param.name.value for param in (*params.posonly_params, *params.params)][frame.receiver is not None :]
    passed = dict(zip(names, (arg.value for arg in args if not arg.keyword and not arg.star), strict=False))
    passed |= {arg.keyword.value: arg.value for arg in args if arg.keyword}
    return frame.caller.at(passed[parameter]) if parameter in passed else None


def parameter_for(event: Event, slot: str) -> tuple[str, int | None]:
    """Its usual keyword, and its position."""
    name = _keywords(event, slot)[0]
    return name, _position(event, name)


def passed(editor: Editor, event: Event, slot: str) -> cst.BaseExpression | None:
    """What the call writes out for a slot of its model."""
    found = (editor.argument(event.place.location, name, _position(event, name)) for name in _keywords(event, slot))
    return next((argument.value for argument in found if argument), None)


def given_for(event: Event, slot: str) -> Value | None:
    given = event.given or {}
    return next((given[name] for name in _keywords(event, slot) if name in given), None)


def _keywords(event: Event, slot: str) -> list[str]:
    """What a library's call names the parameter that fills a slot of its model; several, if releases differ."""
    return event.model.use.get(slot, slot).split() if event.model else []


def _position(event: Event, name: str) -> int | None:
    return event.model.params.index(name) if event.model and name in event.model.params else None
