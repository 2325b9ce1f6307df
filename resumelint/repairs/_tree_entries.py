"""Saving and restoring one more part of a tree, in the very form that the script uses for its weights."""

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import Statement
from resumelint.findings import Fix
from resumelint.repairs._arguments import given_for, passed
from resumelint.repairs._sites import statement_at
from resumelint.repairs._syntax import assigned_to, called, plain_name, unused_key
from resumelint.repairs._tree_sites import (
    entries_of,
    gives_typed_tree,
    is_part,
    taken_at,
    the_load,
    the_saves,
    unwrapped,
    variable_of,
)
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.values import Lineage, Object

_OLD_CHECKPOINTS = "checkpoints written before the fix lack `{}`, and will no longer load"


def keep(run: Run, state: State, editor: Editor) -> Fix:
    """Add what is missing to the saved tree and to the target, and take it from the result."""
    load, weights, name = the_load(run), _weights(run, state), variable_of(state)
    like, is_typed = variable_of(weights), gives_typed_tree(load)
    built = state.value.built if isinstance(state.value, Object) else None
    first = state.value.home.writes[0] if isinstance(state.value, Lineage) else built
    if not built or not first or is_part(state) or first.place.frame is not load.place.frame or first.time > load.time:
        raise NoFixError(f"`{state.name}` has no variable of its own where the tree is restored")
    if is_typed and state.role == "generator" and called(built.place.node) != "PRNGKey":
        raise NoFixError("not every way of saving a tree accepts a typed key")
    saved = [entries_of(run, editor, save.value) for save in the_saves(run)]
    target = [entries_of(run, editor, given_for(load, "target"))] if is_typed else []
    holding = (key for _, entries in saved for key, node in entries.items() if editor.code(unwrapped(node)) == name)
    old_key = next(holding, None)
    key = old_key or unused_key(plain_name(name), {key for _, entries in saved for key in entries})
    for mapping, entries in dict((*saved, *target)).items():
        pattern = next((node for node in entries.values() if editor.code(unwrapped(node)) == like), None)
        if pattern is None or (state.role == "generator" and called(mapping) not in ("", "dict")):
            raise NoFixError(f"`{name}` cannot be entered in the same form as `{like}`")
        if key not in entries:
            editor.add_entry(mapping, key, _swapped(editor, pattern, {unwrapped(pattern): name}))
    anchor = statement_at(editor, taken_at(run, weights).place)
    result = assigned_to(editor, editor.find(load.place.location, cst.Call))
    if result is None:
        raise NoFixError("the restored tree has no name")
    code = _like(editor, anchor, like, name, editor.code(result), key)
    if is_typed and not old_key:
        editor.doubt(_OLD_CHECKPOINTS.format(name))
    elif not old_key:
        code = f'if "{key}" in {editor.code(result)}:\n    {code}'
    editor.insert_after(anchor, code)
    return editor.fix(f"Restore `{name}`" if old_key else f"Save and restore `{name}`")


def _weights(run: Run, state: State) -> State:
    """Restored weights that are the same kind of thing as the state: both rebound, or both changed in place."""
    is_rebound = isinstance(state.value, Lineage)
    for each in run.with_role("model"):
        if each.restores and each is not state and isinstance(each.value, Lineage) == is_rebound:
            return each
    raise NoFixError("no weights are restored in a form that would suit it")


def _like(editor: Editor, statement: Statement, like: str, name: str, result: str, key: str) -> str:
    """`like = f(result["k"])` or `update(like, result["k"])`, written for another name and key."""
    whole: cst.CSTNode = statement
    holder: cst.BaseExpression | None = None
    read = None
    if isinstance(statement, cst.Assign) and len(statement.targets) == 1:
        holder, read = statement.targets[0].target, unwrapped(statement.value)
    elif isinstance(statement, cst.Expr) and isinstance(call := statement.value, cst.Call) and len(call.args) == 2:
        whole, holder, read = call, call.args[0].value, unwrapped(call.args[1].value)
    is_item = isinstance(read, cst.Subscript | cst.Attribute) and editor.code(read.value) == result
    if holder is None or read is None or not is_item or editor.code(holder) != like:
        raise NoFixError(f"`{like}` is not simply taken from `{result}`")
    return _swapped(editor, whole, {holder: name, read: f'{result}["{key}"]'})


def _swapped(editor: Editor, node: cst.CSTNode, new: dict[cst.BaseExpression, str]) -> str:
    view = editor.view(node)
    start, _ = view.source.offsets(view.location(node))
    code = view.code(node)
    for (first, last), text in sorted(
        ((view.source.offsets(view.location(k)), v) for k, v in new.items()), reverse=True
    ):
        code = code[: first - start] + text + code[last - start :]
    return code


def take_whole(run: Run, state: State, editor: Editor) -> Fix:
    """`state = state.replace(params=restored.params)` becomes `state = restored`."""
    load, name = the_load(run), variable_of(state)
    result = assigned_to(editor, editor.find(load.place.location, cst.Call))
    call = getattr(statement_at(editor, taken_at(run, state).place), "value", None)
    if result and gives_typed_tree(load) and isinstance(call, cst.Call) and editor.code(call.func) == f"{name}.replace":
        copied = [(f"{editor.code(result)}.{arg.keyword and arg.keyword.value}", arg.value) for arg in call.args]
        if all(editor.code(node) == field for field, node in copied):
            target = passed(editor, load, "target")
            if target is None or editor.code(unwrapped(target)) != name:
                editor.doubt(f"`{editor.code(result)}` has to be a record of the same class as `{name}`")
            editor.replace(call, editor.code(result))
            return editor.fix(f"Take all of `{name}` from the checkpoint")
    raise NoFixError(f"`{name}` is not plainly copied from the restored tree", instead=f"{name} = restored")


def keep_position(run: Run, loader: Loader, editor: Editor) -> Fix:
    """Add Grain's iterator to the items of an Orbax checkpoint. It is restored in place."""
    load, opened = the_load(run), {each.opened for each in loader.passes}
    first = next(iter(opened))
    is_ready = len(opened) == 1 and first.place.frame is load.place.frame and first.time < load.time
    iterator = assigned_to(editor, editor.find(first.place.location, cst.BaseExpression)) if is_ready else None
    if iterator is None or not loader.state.has("position-in-iterator"):
        raise NoFixError("no iterator that can be saved has a name before the restore")
    trees = [*((save.value, "Save") for save in the_saves(run)), (given_for(load, "target"), "Restore")]
    found = [(*entries_of(run, editor, tree), verb) for tree, verb in trees]
    name, key = editor.code(iterator), unused_key("data", {key for _, entries, _ in found for key in entries})
    for mapping, _, verb in found:
        if called(mapping) != "Composite":
            raise NoFixError("the checkpoint is one tree, and has no room for an iterator")
        editor.add_entry(mapping, key, f"{editor.name_for('grain', mapping)}.checkpoint.Checkpoint{verb}({name})")
    editor.doubt(_OLD_CHECKPOINTS.format(name))
    return editor.fix(f"Save and restore the position of `{name}`")
