"""What else leans on the turns that a fix makes a resumed run leave out: the first one, all of them, a new record."""

from __future__ import annotations

import libcst as cst

from resumelint.codemods.editor import Editor, NoFixError
from resumelint.codemods.view import ModuleView, Statement


def set_only_in(editor: Editor, owner: cst.If | cst.For | cst.While, but: str = "") -> str:
    """A variable that is read elsewhere, but gets a value other than `None` only in this branch or loop."""
    view = editor.view(owner)
    names, test = view.names, view.code(owner.test) if isinstance(owner, cst.If) else None
    inside = {use.node: use for use in names.uses_in(owner.body if test else owner)}
    for name, node in {node.value: node for node, use in inside.items() if use.binds and node.value != but}.items():
        bindings = names.bindings(name, node)
        if not all(each in inside or _is_set_to_none(view, each) for each in bindings):
            continue
        for use in names.uses_of(name):
            tests = (view.code(outer.test) for outer in view.ancestors(use.node) if isinstance(outer, cst.If))
            if (
                use.reads
                and use.node not in inside
                and test not in tests
                and names.bindings(name, use.node) == bindings
            ):
                return name
    return ""


def _is_set_to_none(view: ModuleView, target: cst.Name) -> bool:
    statement = view.statement(target)
    value = statement.value if isinstance(statement, cst.Assign | cst.AnnAssign) else None
    if isinstance(holder := view.parent(target), cst.Element) and isinstance(value, cst.Tuple):
        pairs = zip(getattr(view.parent(holder), "elements", ()), value.elements, strict=False)
        value = next((given.value for element, given in pairs if element is holder), None)
    return value is not None and view.code(value) == "None"


def require_any_start(editor: Editor, loop: Statement, index: str) -> None:
    """The loop works if `index` starts further on: it sets nothing up in a certain turn, and fills no list from 0."""
    view = editor.view(loop)
    for branch in view.walk(loop, cst.If):
        test = branch.test
        is_first = isinstance(test, cst.Comparison) and isinstance(test.comparisons[0].operator, cst.Equal)
        is_first = is_first and view.code(test).partition("==")[0].strip() == index
        if (is_first or view.code(test) == f"not {index}") and (name := set_only_in(editor, branch)):
            raise NoFixError(
                f"`{name}` is only set where `{view.code(test)}`, which a resumed run would then pass by",
                instead=f"{name} = None\n...\nif {name} is None:  # in place of `{view.code(test)}`\n    {name} = ...",
            )
    filled = {view.code(each.value) for each in view.walk(loop, cst.Attribute) if each.attr.value == "append"}
    for item in view.walk(loop, cst.Subscript):
        if (items := view.code(item.value)) in filled and view.code(item.slice[0].slice) == index:
            raise NoFixError(
                f"`{items}` starts empty, so `{view.code(item)}` would be out of range",
                instead=f"{items}[-1]  # in place of `{view.code(item)}`; then run the fix again",
            )


def may_run_empty(editor: Editor, loop: Statement) -> None:
    """A resume from the last checkpoint of all no longer goes through the loop."""
    if isinstance(loop, cst.For | cst.While) and (name := set_only_in(editor, loop)):
        editor.doubt(f"`{name}` is read after the loop, which a resume from the last checkpoint would not enter")
