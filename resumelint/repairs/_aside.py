"""Making a save write to another name, and renaming its file once that is whole."""

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import Statement
from resumelint.repairs._arguments import given, parameter_for
from resumelint.repairs._syntax import binding_with, called, has_jump, is_dropped, nodes_in
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Object, Term, Value, constant, is_term

_WRITERS = {"torch": "f", "pickle": "file", "json": "fp", "safetensors": "filename"}
"""The libraries whose save has written a local file when it returns, with its keyword for that file."""


def write_aside(run: Run, save: Event, editor: Editor, other_name: str = "") -> None:
    """To the same name with `.tmp`; or to `other_name`, code with `$` for the final name and `{path}` for `os.path`."""
    library = save.name.partition(".")[0]
    if library not in _WRITERS:
        raise NoFixError(f"`{save.place.callee}` may not have written a local file when it returns")
    if save.place.callee.rpartition(".")[2] != save.name.rpartition(".")[2]:
        raise NoFixError(f"the save goes through `{save.place.callee}`, and may not be over when that returns")
    require_one_writer(run, save, editor)
    call = editor.find(save.place.location, cst.Call)
    path, writing = _path_and_writer(editor, call, given(editor, call, _WRITERS[library], 1), library)
    if not isinstance(writing, cst.With):
        _require_file_name(run, save)
    final = editor.code(path)
    if isinstance(path, cst.SimpleString) and len(path.quote) == 1:
        aside = f"{final[:-1]}.tmp{final[-1]}"
    else:
        # Before Python 3.12, quotes and line breaks cannot stand in the braces of an f-string.
        if not final.replace(".", "").isidentifier():
            final = editor.fresh_name("checkpoint_path", path)
            editor.insert_before(writing, f"{final} = {editor.code(path)}")
        aside = f'f"{{{final}}}.tmp"'
    if other_name:
        aside, module = editor.fresh_name("unfinished", path), editor.name_for("os", writing) + ".path"
        editor.insert_before(writing, f"{aside} = {other_name.format(path=module).replace('$', final)}")
    editor.replace(path, aside)
    editor.insert_after(writing, f"{editor.name_for('os.replace', writing)}({aside}, {final})")


def require_one_writer(run: Run, save: Event, editor: Editor) -> None:
    if run.several_processes and not run.timeline.ranked(save.path):
        if not run.timeline.depends(save.guard, run.timeline.ranked):
            raise NoFixError("of several processes that write one file, only the first would find it to rename")
        editor.doubt("if one process on each node writes this file, only the first would find it to rename")


def path_given(editor: Editor, save: Event) -> cst.BaseExpression:
    """The argument that tells a save where to write."""
    if save.model is None:
        arguments = editor.find(save.place.location, cst.Call).args
        if save.path and len(arguments) == 1 and not arguments[0].star:
            return arguments[0].value
        raise NoFixError("it is not plain where the save writes")
    return given(editor, save.place, *parameter_for(save, "path"))


def _require_file_name(run: Run, save: Event) -> None:
    """In every call of this code the target is a name, and no buffer or open file."""
    targets = [event.path for event in run.timeline.events(Kind.SAVE) if event.place.node is save.place.node]
    if not all(_is_name(value) for target in targets for value in run.timeline.values(target)):
        raise NoFixError("the target may not be a file's name")


def _is_name(target: Value) -> bool:
    """Of the results of calls, only those that are known to be paths."""
    if isinstance(target, Term) and target.op == "call":
        return str(getattr(target.args[0], "name", constant(target.args[0]))).startswith("os.path.")
    is_opened = is_term(target, "method") and "open" in map(constant, target.parts())
    return not isinstance(target, Object) and not is_opened


def _path_and_writer(
    editor: Editor, save: cst.Call, target: cst.BaseExpression, library: str
) -> tuple[cst.BaseExpression, Statement]:
    """The expression that names the file, and the statement after which the file is closed."""
    view = editor.view(save)
    if found := binding_with(view, target):
        block, opening = found
        if not isinstance(opening, cst.Call) or editor.code(opening.func) != "open":
            raise NoFixError("the file may not be a local one")
        if view.names.bindings("open", opening):
            raise NoFixError("this `open` is not Python's own, so the file may not be a local one")
        if has_jump(view, block):
            raise NoFixError("a jump may pass the rename")
        mode = given(editor, opening, "mode", 1)
        if not isinstance(mode, cst.SimpleString) or "w" not in mode.value:
            raise NoFixError("the file is not written anew")
        return given(editor, opening, "file", 0), block
    if library in ("pickle", "json") or not is_dropped(editor, save) or _opens(target):
        raise NoFixError("it is not plain when the file is closed")
    bindings = view.names.bindings(target.value, target) if isinstance(target, cst.Name) else []
    if any(_opens(view.statement(each)) for each in bindings):
        raise NoFixError("this is an open file, not its name")
    return target, view.statement(save)


def _opens(node: cst.CSTNode) -> bool:
    return any(called(call).endswith("open") for call in nodes_in(node, cst.Call))
