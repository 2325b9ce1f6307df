"""The arguments of the call by which a model trains itself, and the code that builds its callbacks."""

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.repairs._arguments import given, parameter_for
from resumelint.repairs._syntax import called, can_repeat
from resumelint.run.fits import Fit


def is_plain_path(editor: Editor, node: cst.BaseExpression) -> bool:
    """Working it out again gives the same."""
    if isinstance(node, cst.BinaryOperation):
        return is_plain_path(editor, node.left) and is_plain_path(editor, node.right)
    if called(node) in ("join", "str") and isinstance(node, cst.Call):
        return all(is_plain_path(editor, each.value) for each in node.args)
    return isinstance(node, cst.SimpleString | cst.FormattedString) or can_repeat(editor, node)


def class_beside(editor: Editor, known: cst.BaseExpression, name: str) -> str:
    """Code for another class of the module that the known one comes from."""
    if isinstance(known, cst.Attribute):
        return f"{editor.code(known.value)}.{name}"
    view = editor.view(known)
    for line in view.walk(view.module, cst.ImportFrom):
        aliases = () if isinstance(line.names, cst.ImportStar) else line.names
        if line.module and not line.relative and any(each.evaluated_name == editor.code(known) for each in aliases):
            return editor.name_for(f"{editor.code(line.module)}.{name}", known)
    raise NoFixError("the module of the callbacks is not known")


def add_callback(fit: Fit, code: str, editor: Editor) -> None:
    callbacks = given(editor, fit.call.place, *parameter_for(fit.call, "callbacks"))
    editor.embed(callbacks, f"$ + [{code}]" if isinstance(callbacks, cst.List) else f"[*$, {code}]")
