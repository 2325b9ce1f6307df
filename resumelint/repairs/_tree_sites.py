"""Where a tree is saved and restored, for the repairs that edit both."""

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import DictValue, Lineage, Value


def the_load(run: Run) -> Event:
    return _beside_loop(run, [each for each in run.timeline.events(Kind.LOAD) if run.before(each)], "restored")


def the_saves(run: Run) -> list[Event]:
    sites = {each.place.node: each for each in run.resume_saves}
    return [_beside_loop(run, [each], "saved") for each in sites.values()]


def _beside_loop(run: Run, events: list[Event], done: str) -> Event:
    """Only there do the loop's own variables name its state."""
    if len({each.place.node for each in events}) != 1 or events[0].place.frame is not run.loop.place.frame:
        raise NoFixError(f"the tree is not {done} in one place, in the function that holds the loop")
    return events[0]


def gives_typed_tree(load: Event) -> bool:
    """It rebuilds a target's types, where a pickle brings back whatever went in."""
    return load.model is not None and load.model.effect == "load_tree"


def entries_of(
    run: Run, editor: Editor, tree: Value | None
) -> tuple[cst.BaseExpression, dict[str, cst.BaseExpression]]:
    """The dict, or the call with keywords, that writes a tree out; and its entries."""
    if isinstance(tree, DictValue) and tree.place.frame is run.loop.place.frame:
        node = editor.find(tree.place.location, cst.BaseExpression)
        items: list[tuple[object, cst.BaseExpression]] = []
        if isinstance(node, cst.Dict):
            items = [(getattr(getattr(e, "key", None), "evaluated_value", None), e.value) for e in node.elements]
        elif isinstance(node, cst.Call):
            items = [(arg.keyword and arg.keyword.value, arg.value) for arg in node.args]
        if items and {key for key, _ in items} == set(tree.entries):
            return node, {str(key): value for key, value in items}
    raise NoFixError("the tree is not written out as a dict in the function that holds the loop")


def unwrapped(node: cst.BaseExpression) -> cst.BaseExpression:
    """`x` in `f(g(x))`."""
    while isinstance(node, cst.Call) and len(node.args) == 1 and not node.args[0].star:
        node = node.args[0].value
    return node


def variable_of(state: State) -> str:
    """The variable that holds the state, alone or in a tree."""
    value = state.value
    return value.home.name if isinstance(value, Lineage) else state.name


def taken_at(run: Run, state: State) -> Event:
    """Where the restored state goes into its variable or its object."""
    writes = state.value.home.writes if isinstance(state.value, Lineage) else state.restores
    later = [each for each in writes if run.before(each) and each.time >= the_load(run).time]
    return _beside_loop(run, later, "taken up")


def is_part(state: State) -> bool:
    return isinstance(state.value, Lineage) and state.value.carried.cell is not state.value.home
