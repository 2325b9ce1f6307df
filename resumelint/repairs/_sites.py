"""Relates the events of a run to the statements that cause them, for the fixes that rewrite or reorder code."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import Statement
from resumelint.repairs._reach import Reference, reference_to
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Event, Frame, Kind, Place
from resumelint.trace.logic import Guard
from resumelint.trace.values import Value

MAY_DRAW = (Kind.BUILD, Kind.DRAW, Kind.INITIALISE, Kind.ITERATE, Kind.CALL)
"""The events that may take numbers from a global generator."""


@dataclass(frozen=True)
class Apart:
    """Two statements of one block, of which `first` stands above `second`."""

    frame: Frame
    first: Statement
    between: list[Statement]
    second: Statement


def argument_code(call: Place, position: int) -> str:
    """The user's text for an argument of a call, to be shown; nothing if there is none."""
    args = getattr(call.node, "args", ())
    return call.at(args[position].value).code if position < len(args) else ""


def site_in(frame: Frame, place: Place) -> Place | None:
    """The place itself, or the call in `frame` that leads to it."""
    return next((site for site in place.callers() if site.frame is frame), None)


def statement_at(editor: Editor, place: Place) -> Statement:
    return editor.statement(place.head)


def apart(editor: Editor, earlier: Place, later: Place) -> Apart:
    """The statements that lead to two places, in the innermost block that leads to both."""
    for site in earlier.callers():
        other = site_in(site.frame, later)
        if other is None:
            continue
        view = editor.view(site.head)
        one, two = statement_at(editor, site), statement_at(editor, other)
        block, outer = view.block(one), set(view.ancestors(two))
        while block not in outer:
            block = view.block(block)
        siblings = view.statements(block)
        start, end = (siblings.index(view.statement_in(block, each)) for each in (one, two))
        if start < end:
            return Apart(site.frame, siblings[start], siblings[start + 1 : end], siblings[end])
        break
    raise NoFixError(f"`{_short(earlier)}` and `{_short(later)}` do not follow each other in one block")


def _short(place: Place) -> str:
    return f"{place.callee}(...)" if isinstance(place.node, cst.Call) else place.code.partition(":")[0]


def caused_by(run: Run, editor: Editor, frame: Frame, statements: Sequence[Statement], *kinds: Kind) -> list[Event]:
    """The events of these kinds that happen while the statements run in `frame`."""
    view = editor.view(frame.file.path)
    extents = [view.extent(statement) for statement in statements]
    found = []
    for event in run.timeline.events(*kinds):
        if site := site_in(frame, event.place):
            start, _ = view.source.offsets(site.head)
            if any(extent.start <= start < extent.end for extent in extents):
                found.append(event)
    return found


def in_first_run(run: Run, events: Sequence[Event], restore: Event) -> list[Event]:
    """Those of the events that can happen without the restore."""
    return [event for event in events if run.timeline.possible(event.guard, run.logic.negate(restore.guard))]


def nearest(run: Run, value: Value, place: Place, time: int, guard: Guard) -> Reference | None:
    """Code for a value; through the function's own variables if it can, as the module's may not be there for others."""
    own = replace(place, frame=replace(place.frame, outer=None))
    return reference_to(run, value, own, time, guard) or reference_to(run, value, place, time, guard)


def name_of(run: Run, value: Value, place: Place, time: int, guard: Guard) -> str | None:
    """Code at `place` that gives the value and nothing else."""
    found = nearest(run, value, place, time, guard)
    return found.code if found and not found.optional and not found.others else None


def sole_name(run: Run, value: Value, place: Place, time: int, guard: Guard) -> str:
    """Like `name_of`, where there is no fix without it."""
    code = name_of(run, value, place, time, guard)
    if code is None:
        raise NoFixError(f"`{run.timeline.name(value) or 'the object'}` has no name of its own where the edit belongs")
    return code


def given(editor: Editor, call: Place | cst.Call, keyword: str | None, position: int | None) -> cst.BaseExpression:
    """The expression of an argument that must be written out."""
    argument = editor.argument(call.location if isinstance(call, Place) else call, keyword, position)
    if argument is None:
        raise NoFixError(f"the call's `{keyword or 'first'}` argument is not written out")
    return argument.value


def load_receiver(run: Run, editor: Editor, restore: Event) -> str | None:
    """The `x` of `x.load_state_dict(...)`, unless that call loads other objects too, as in a loop over a registry."""
    call = editor.find(restore.place.location, cst.BaseExpression)
    method = call.func if isinstance(call, cst.Call) else None
    same_call = [event for event in run.timeline.events(Kind.RESTORE) if event.place.node is restore.place.node]
    alone = all(event.subject is restore.subject or _stands_in_for(run, event, restore) for event in same_call)
    if isinstance(method, cst.Attribute) and method.attr.value == "load_state_dict" and alone:
        return editor.code(method.value)
    return None


def _stands_in_for(run: Run, one: Event, other: Event) -> bool:
    """Under other settings, the call loads another object of the same library class."""
    first, second = (getattr(event.subject, "model", None) for event in (one, other))
    return first is not None and first is second and not run.timeline.possible(one.guard, other.guard)


def constructor(editor: Editor, state: State) -> cst.Call:
    """The call that builds an object of a library's own class."""
    if state.built is None or getattr(state.value, "cls", None):
        raise NoFixError("it is of the project's own class, whose arguments may differ")
    return editor.find(state.built.location, cst.Call)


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
