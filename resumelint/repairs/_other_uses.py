"""What else leans on the things that a fix changes: on the checkpoint's keys, an object, or the turns of a loop."""

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import ModuleView, Statement
from resumelint.repairs._syntax import called, definition, mentions, nodes_in, plain_name, refers_to, value_assigned
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind, Place
from resumelint.trace.values import Object, Value

_SHARDING = ("FSDP", "FullyShardedDataParallel", "fully_shard", "ZeroRedundancyOptimizer")
_BY_SHARD = """# in every process; load it the same way, with dcp.load and set_state_dict
_, shards = torch.distributed.checkpoint.state_dict.get_state_dict(model, {})
torch.distributed.checkpoint.save({{"optimizer": shards}}, checkpoint_id=folder)"""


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
            tests = [view.code(outer.test) for outer in view.ancestors(use.node) if isinstance(outer, cst.If)]
            is_elsewhere = use.reads and use.node not in inside and test not in tests
            if is_elsewhere and names.bindings(name, use.node) == bindings:
                return name
    return ""


def _is_set_to_none(view: ModuleView, target: cst.Name) -> bool:
    value = value_assigned(view, target)
    return value is not None and view.code(value) == "None"


def require_any_start(editor: Editor, loop: Statement, index: str) -> None:
    """The loop works if `index` starts further on: it sets nothing up in a certain turn, and fills no list from 0."""
    view = editor.view(loop)
    branches: list[cst.If | cst.IfExp] = [*view.walk(loop, cst.If), *view.walk(loop, cst.IfExp)]
    for branch in branches:
        test = view.code(branch.test)
        is_early = _holds_early(view, branch.test, index)
        if is_early is None:
            continue
        name = set_only_in(editor, branch) if is_early and isinstance(branch, cst.If) else ""
        if name := name or _left_by_earlier_turn(view, loop, branch, branch.orelse if is_early else branch.body):
            raise NoFixError(
                f"`{test}` counts on `{name}` being set in an early turn, which a resumed run would then leave out",
                instead=f"{name} = None\n...\nif {name} is None:  # in place of `{test}`\n    {name} = ...",
            )
    appended = {view.code(each.value) for each in view.walk(loop, cst.Attribute) if each.attr.value == "append"}
    lookups = [(view.code(each.value), view.code(each.slice[0].slice), each) for each in view.walk(loop, cst.Subscript)]
    stored = {items for items, _, each in lookups if isinstance(view.parent(each), cst.AssignTarget)}
    for items, key, each in lookups:
        is_past = key.replace(" ", "") == f"{index}-1"
        if (items in appended and key == index) or (is_past and items in appended | stored):
            raise NoFixError(
                f"`{items}` is filled turn by turn, so a resumed run would have no `{view.code(each)}`",
                instead=f'# before each save\ncheckpoint["history"] = {items}\n'
                f'# on a resume, along with `{index}`\n{items} = checkpoint["history"]',
            )


def _holds_early(view: ModuleView, test: cst.BaseExpression, index: str) -> bool | None:
    """Whether a test that tells the early turns from the later holds in the early ones; None for any other test."""
    if isinstance(test, cst.Comparison) and view.code(test.left) == index:
        comparison = test.comparisons[0]
        if isinstance(comparison.operator, cst.LessThan | cst.LessThanEqual):
            return True
        return isinstance(comparison.operator, cst.Equal) if isinstance(comparison.comparator, cst.Integer) else None
    return {index: False, f"not {index}": True}.get(view.code(test))


def _left_by_earlier_turn(
    view: ModuleView, loop: Statement, branch: cst.If | cst.IfExp, later: cst.CSTNode | None
) -> str:
    """A variable that the arm for later turns reads, and that nothing but an earlier turn has given a value."""
    names, uses = view.names, list(view.names.uses_in(loop))
    inside, in_arm = {use.node for use in uses}, {use.node for use in names.uses_in(later)} if later else set()
    passed_by = {use.node for use in names.uses_in(branch)} - in_arm
    for position, use in enumerate(uses):
        if not use.reads or use.node not in in_arm:
            continue
        bindings = names.bindings(use.node.value, use.node)
        earlier = {each.node for each in uses[:position] if view.statement(each.node) is not view.statement(use.node)}
        is_fresh = any(each in earlier - passed_by or view.enclosing(each, cst.CompFor) for each in bindings)
        is_assigned = any(isinstance(view.parent(each), cst.AssignTarget) for each in inside.intersection(bindings))
        if is_assigned and not is_fresh and all(each in inside or _is_set_to_none(view, each) for each in bindings):
            return use.node.value
    return ""


def may_run_empty(editor: Editor, loop: Statement) -> None:
    """A resume from the last checkpoint of all no longer goes through the loop."""
    if isinstance(loop, cst.For | cst.While) and (name := set_only_in(editor, loop)):
        editor.doubt(f"`{name}` is read after the loop, which a resume from the last checkpoint would not enter")


def is_read_whole(run: Run, editor: Editor, checkpoint: Value) -> bool:
    """It is spread into a call or another dict, looped over, or given as it is to a library's `load_state_dict`."""
    for event in run.timeline.events(Kind.ASSIGN, Kind.RESTORE):
        if event.value is checkpoint and event.kind is Kind.RESTORE:
            cls = event.subject.cls if isinstance(event.subject, Object) else None
            if cls is None or cls.member("load_state_dict") is None:
                return True
        elif event.value is checkpoint and run.before(event):
            frame = event.place.frame
            view = editor.view(frame.file.path)
            scope = definition(editor, frame.function) if frame.function and frame.function.name else view.module
            if any(_takes_every_key(view, node) for node in mentions(view, event.place.code, scope)):
                return True
    return False


def _takes_every_key(view: ModuleView, mapping: cst.BaseExpression) -> bool:
    parent = view.parent(mapping)
    if isinstance(parent, cst.Arg):
        return parent.star == "**" or (called(view.parent(parent)) == "update" and not parent.keyword)
    if isinstance(parent, cst.Attribute) and called(call := view.parent(parent)) in ("items", "keys"):
        return isinstance(view.parent(call), cst.For | cst.CompFor)
    return isinstance(parent, cst.StarredDictElement) or (isinstance(parent, cst.For) and parent.iter is mapping)


def new_groups(run: Run, optimizer: Value) -> list[Event]:
    return [call for call in run.timeline.about(optimizer, Kind.CALL) if call.name == "add_param_group"]


def require_same_shape(run: Run, state: State) -> None:
    """The object that a resume builds has to fit the state of the one that was saved."""
    same_name = (each.value for each in run.with_role(state.role) if each.name == state.name)
    changes = [*new_groups(run, state.value), *(each.built for each in same_name if isinstance(each, Object))]
    if change := next(filter(run.inside, changes), None):
        raise NoFixError(
            f"the loop changes `{state.name}` with `{change.place.callee}`, so a resume could not load its later state",
            instead=f"# on a resume, first repeat `{change.place.callee}` if the checkpoint is from after it\n"
            f'{state.name}.load_state_dict(checkpoint["{plain_name(state.name)}"])',
        )


def require_same_wrapping(run: Run, owner: Value, capture: Place) -> None:
    """A wrapper such as DistributedDataParallel puts a prefix on every key, and the analysis sees through it."""
    assigned = {e.place.statement for e in run.timeline.events(Kind.ASSIGN) if e.value is owner and run.before(e)}
    made = [each for each in assigned if not hasattr(each, "params") and any(nodes_in(each, cst.Call))]
    callee = getattr(capture.node, "func", capture.node)
    is_unwrapped = any(each.attr.value in ("module", "_orig_mod") for each in nodes_in(callee, cst.Attribute))
    if len(made) > 1 or is_unwrapped or any(nodes_in(callee, cst.Call)):
        raise NoFixError("the weights may be saved through a wrapper such as DDP, which changes their keys")


def require_unsharded(run: Run, editor: Editor, state: State) -> None:
    if refers_to(editor, run.loop.place.frame, *_SHARDING):
        reason = "each process holds only a shard of this state, so it has to be gathered or saved shard by shard"
        raise NoFixError(reason, instead=_BY_SHARD.format(state.name) if state.role == "optimizer" else "")
