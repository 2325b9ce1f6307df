"""Reading and writing small pieces of code. Nothing here knows of training."""

import re
from collections.abc import Collection, Iterator

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.expressions import string
from resumelint.edits.names import numbered
from resumelint.edits.view import Block, ModuleView, N, Statement
from resumelint.trace.events import Frame
from resumelint.trace.values import Function, Object

Keys = tuple[object, ...]


def is_reference(node: cst.CSTNode) -> bool:
    """`name`, `a.b.c` or `a["b"]`."""
    if isinstance(node, cst.Subscript):
        index = node.slice[0].slice
        return isinstance(index, cst.Index) and isinstance(index.value, cst.SimpleString) and is_reference(node.value)
    return is_reference(node.value) if isinstance(node, cst.Attribute) else isinstance(node, cst.Name)


def can_repeat(editor: Editor, node: cst.BaseExpression) -> bool:
    """Working the expression out a second time has no effect and gives the same."""
    inner = editor.view(node).walk(node, (cst.Call, cst.NamedExpr, cst.Await, cst.Yield))
    callees = (editor.code(each.func) if isinstance(each, cst.Call) else "" for each in inner)
    return all(callee in ("len", "int", "range", "min", "max") for callee in callees)


def operand(editor: Editor, node: cst.BaseExpression) -> str:
    """The expression's code, fit to stand in a sum or a conditional expression."""
    loose = isinstance(node, cst.IfExp | cst.BooleanOperation | cst.Comparison) and not node.lpar
    return f"({editor.code(node)})" if loose else editor.code(node)


def assigned_to(editor: Editor, node: cst.BaseExpression) -> cst.BaseExpression | None:
    """The one variable or attribute that takes the expression as it is."""
    parent = editor.view(node).parent(node)
    if isinstance(parent, cst.Assign) and len(parent.targets) == 1 and is_reference(parent.targets[0].target):
        return parent.targets[0].target
    return parent.target if isinstance(parent, cst.AnnAssign) and parent.value is node else None


def is_dropped(editor: Editor, node: cst.BaseExpression) -> bool:
    """It stands as a statement, so nothing takes its result."""
    return isinstance(editor.view(node).parent(node), cst.Expr)


def has_jump(view: ModuleView, *statements: Statement) -> bool:
    return any(view.walk(each, (cst.Return, cst.Break, cst.Continue)) for each in statements)


def hoist(editor: Editor, node: cst.BaseExpression, wanted: str) -> str:
    """Give an expression a variable of its own above its statement, which must always work it out, and once."""
    require_unconditional(editor, node)
    name = editor.fresh_name(wanted, node)
    editor.insert_before(node, f"{name} = {editor.code(node)}")
    editor.replace(node, name)
    return name


def require_unconditional(editor: Editor, node: cst.BaseExpression) -> None:
    """Refuse an expression that its statement may work out never, or more than once."""
    view = editor.view(node)
    statement = view.statement(node)
    for outer in view.ancestors(node):
        if isinstance(outer, cst.IfExp | cst.BooleanOperation | cst.Lambda | cst.BaseComp | cst.While | cst.If):
            raise NoFixError("the expression is not always worked out once")
        if outer is statement:
            return


def definition(editor: Editor, function: Function | None) -> cst.FunctionDef:
    if function is None:
        raise NoFixError("the checkpoint is read at the top level of another module")
    return editor.find(function.piece.location(function.node), cst.FunctionDef)


def class_definition(editor: Editor, instance: Object) -> cst.ClassDef:
    assert instance.cls is not None
    name = instance.cls.node.name.value
    view = editor.view(instance.cls.frame.file.path)
    found = [node for node in view.walk(view.module, cst.ClassDef) if node.name.value == name]
    if len(found) != 1:
        raise NoFixError(f"several classes in the file are called `{name}`")
    return found[0]


def plain_name(code: str) -> str:
    """`scheduler` for `self._scheduler` and for `state["scheduler"]`."""
    words = re.findall(r"[A-Za-z]\w*", code.partition("(")[0])
    return words[-1] if words else "state"


def guarded(code: str, *tests: str) -> str:
    condition = " and ".join(filter(None, tests))
    return f"if {condition}:\n{indented(code)}" if condition else code


def item_code(mapping: str, keys: Keys) -> str:
    return mapping + "".join(f"[{key_code(key)}]" for key in keys)


def key_code(key: object) -> str:
    if not isinstance(key, str | int):
        raise NoFixError("the entry's key is only worked out when the script runs")
    return string(key) if isinstance(key, str) else str(key)


def plus(code: str, number: int) -> str:
    if number == -1 and code.endswith(" + 1"):
        return code.removesuffix(" + 1")
    return f"{code} {'+' if number > 0 else '-'} {abs(number)}" if number else code


def last_statement(editor: Editor, owner: cst.FunctionDef | cst.ClassDef) -> Statement:
    assert isinstance(owner.body, Block)
    return editor.view(owner).statements(owner.body)[-1]


def nodes_in(node: cst.CSTNode, kind: type[N]) -> Iterator[N]:
    """Those in a node of the analysis, which needs no view of its file. Of a compound statement, only the header."""
    if isinstance(node, kind):
        yield node
    for child in node.children:
        if not isinstance(child, cst.BaseSuite):
            yield from nodes_in(child, kind)


def called(node: cst.CSTNode) -> str:
    """The last name of what a call calls: `get` for `checkpoint.get(...)`. Nothing for any other node."""
    func = node.func if isinstance(node, cst.Call) else None
    return func.attr.value if isinstance(func, cst.Attribute) else func.value if isinstance(func, cst.Name) else ""


def conjuncts(test: cst.BaseExpression) -> list[cst.BaseExpression]:
    if isinstance(test, cst.BooleanOperation) and isinstance(test.operator, cst.And):
        return [*conjuncts(test.left), *conjuncts(test.right)]
    return [test]


def compared(
    view: ModuleView, test: cst.CSTNode, operator: type[cst.BaseCompOp], right: str | None = None
) -> cst.BaseExpression | None:
    """The left side of a test such as `x is not None`, if it has this operator and any given right side."""
    if not isinstance(test, cst.Comparison) or not isinstance(test.comparisons[0].operator, operator):
        return None
    return test.left if right in (None, view.code(test.comparisons[0].comparator)) else None


def mentions(view: ModuleView, code: str, within: cst.CSTNode) -> list[cst.BaseExpression]:
    """Where a variable, or an attribute or item of one, stands in a node."""
    extent, variable = view.extent(within), code.partition(".")[0].partition("[")[0]
    found: list[cst.BaseExpression] = []
    for use in view.names.uses_of(variable):
        node: cst.BaseExpression = use.node
        while view.code(node) != code and isinstance(outer := view.parent(node), cst.Attribute | cst.Subscript):
            node = outer
        if view.code(node) == code and extent.covers(view.span(node)):
            found.append(node)
    return found


def is_measured(view: ModuleView, node: cst.CSTNode) -> bool:
    """It stands in a call of `len`."""
    call = view.enclosing(node, cst.Call)
    return call is not None and view.code(call.func) == "len"


def refers_to(editor: Editor, frame: Frame, *words: str, within: cst.CSTNode | None = None) -> bool:
    """An import, attribute, keyword or string of the frame's file names one of these things of a library's.

    It also sees the code that the walk passes by. Comments, docstrings and the user's own variables do not count.
    """
    if not any(word in frame.file.source.text for word in words):
        return False  # which spares parsing the file
    view = editor.view(frame.file.path)
    for node in view.walk(within or view.module, (cst.Attribute, cst.ImportAlias, cst.Arg, cst.BaseString)):
        if isinstance(node, cst.BaseString):
            is_named = not isinstance(view.parent(node), cst.Expr) and view.code(node).lstrip("f\"'").startswith(words)
        else:
            name = node if isinstance(node, cst.ImportAlias) else getattr(node, "attr", getattr(node, "keyword", None))
            is_named = name is not None and any(word in view.code(name) for word in words)
        if is_named:
            return True
    return False


def value_assigned(view: ModuleView, target: cst.CSTNode) -> cst.BaseExpression | None:
    """The expression that an assignment gives to this target, which may be one of a tuple."""
    statement, holder = view.statement(target), view.parent(target)
    value = statement.value if isinstance(statement, cst.Assign | cst.AnnAssign) else None
    if isinstance(holder, cst.Element) and isinstance(value, cst.Tuple):
        elements = getattr(view.parent(holder), "elements", ())
        return value.elements[elements.index(holder)].value if len(elements) == len(value.elements) else None
    return value if isinstance(holder, cst.AssignTarget | cst.AnnAssign) else None


def binding_with(view: ModuleView, name: cst.BaseExpression) -> tuple[cst.With, cst.BaseExpression] | None:
    """The `with` round a name that binds it, and what it opens."""
    items = ((block, item) for block in view.ancestors(name) if isinstance(block, cst.With) for item in block.items)
    code = view.code(name)
    return next(((b, item.item) for b, item in items if item.asname and view.code(item.asname.name) == code), None)


def indented(code: str) -> str:
    return "    " + code.replace("\n", "\n    ")


def unused_key(wanted: str, taken: Collection[object]) -> str:
    return numbered(wanted, taken.__contains__)
