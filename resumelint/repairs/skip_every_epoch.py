"""RSM106: confine the skip, or the loaded position, to the epoch that is resumed."""

from __future__ import annotations

import libcst as cst

from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.facts.skips import Skip
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Kind, Place
from resumelint.analysis.values import Const, View
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.codemods.view import Statement
from resumelint.findings import Fix
from resumelint.repairs._epochs import begin_epochs_with, epoch_loop, epoch_number
from resumelint.repairs._sites import (
    apart,
    assigned_to,
    can_repeat,
    given,
    is_reference,
    operand,
    site_in,
    sole_name,
    statement_at,
)
from resumelint.rule import Hazard


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    feed, culprit = hazard.detail
    if hazard.variant == "reloaded":
        raise NoFixError("the load may have to follow other calls in the epoch loop")
    if hazard.variant == "cycle":
        return _start_each_pass_anew(editor, culprit)
    if hazard.variant == "stream":
        loop = epoch_loop(feed)
        stream = sole_name(run, culprit.value, loop.place, loop.start, loop.guard)
        begin_epochs_with(editor, feed, f"{stream}.set_epoch({epoch_number(run, feed, editor)[0]})")
        return editor.fix("Tell the stream its epoch", "safe", changes_draws=True)
    if culprit.view and (hazard.variant == "replaced" or epoch_loop(feed) not in culprit.loops):
        _go_back_to_whole_loader(editor, feed, culprit)
    else:
        _skip_once(run, editor, feed, culprit)
    return editor.fix("Skip batches in the resumed epoch only", "safe")


def _start_each_pass_anew(editor: Editor, cycle: View) -> Fix:
    call = editor.find(cycle.made.place.location, cst.Call)
    loader = given(editor, call, None, 0)
    if not is_reference(loader):
        raise NoFixError("what is cycled may not be able to start again")
    batch, count = editor.fresh_name("batch", call), editor.name_for("itertools.count", call)
    editor.replace(call, f"({batch} for _ in {count}() for {batch} in {editor.code(loader)})")
    # `cycle` replays the batches of its first pass, so a loader that shuffles now gives other orders.
    return editor.fix("Go through the loader again for each pass", "safe", changes_draws=True)


def _go_back_to_whole_loader(editor: Editor, feed: Feed, skip: Skip) -> None:
    """Keep the shortened loader under a name of its own, which is the whole loader again after its pass."""
    epochs, taken = epoch_loop(feed), feed.passes[0].taken
    call = editor.find(skip.place.location, cst.Call)
    loader, target = given(editor, call, "dataloader", 0), assigned_to(editor, call)
    site = site_in(epochs.place.frame, taken.place)
    if target is None or site is None or skip.place.frame is not site.frame or not is_reference(loader):
        raise NoFixError("the shortened loader is made elsewhere")
    batch_loop, whole, active = statement_at(editor, site), editor.code(loader), editor.code(target)
    if active == whole:
        view = editor.view(call)
        header = batch_loop.iter if isinstance(batch_loop, cst.For) else batch_loop
        uses = [node for node in view.walk(header, type(target)) if view.code(node) == whole]
        uses = [node for node in uses if not _is_measured(editor, node)]
        if len(uses) != 1:
            raise NoFixError("it is not plain which mention of the loader is iterated")
        active = editor.fresh_name("active_loader", call)
        first = apart(editor, skip.place, site).first
        if first is not view.statement(call):
            editor.insert_before(first, f"{active} = {whole}")
        editor.replace(target, active)
        editor.replace(uses[0], active)
    if epochs not in skip.loops:
        editor.insert_after(batch_loop, f"{active} = {whole}")


def _is_measured(editor: Editor, node: cst.CSTNode) -> bool:
    view = editor.view(node)
    parent = view.parent(node)
    call = view.parent(parent) if isinstance(parent, cst.Arg) else None
    return isinstance(call, cst.Call) and view.code(call.func) == "len"


def _skip_once(run: Run, editor: Editor, feed: Feed, skip: Skip) -> None:
    amount, nothing = _amount(run, editor, feed, skip)
    place = skip.place
    while isinstance(amount, cst.Name) and place.frame is not epoch_loop(feed).place.frame:
        amount, place = _passed_for(editor, amount, place)
    site = site_in(place.frame, feed.passes[0].taken.place)
    if site and _is_variable(run, editor, amount, place):
        batch_loop = _whole_pass(editor, feed, site)
        _require_only_a_position(editor, amount, batch_loop)
        editor.insert_after(batch_loop, f"{editor.code(amount)} = {nothing}")
    else:
        editor.embed(amount, f"$ if {_is_first_turn(editor, feed, place)} else {nothing}")


def _amount(run: Run, editor: Editor, feed: Feed, skip: Skip) -> tuple[cst.BaseExpression, int]:
    """The expression that says how far to skip, and the number with which nothing is skipped."""
    if skip.view:
        return given(editor, skip.place, "num_batches", 1), 0
    view = editor.view(skip.place.head)
    node = editor.find(skip.place.head, cst.BaseExpression)
    if skip.how == "loop":
        if not isinstance(node, cst.Call) or view.code(node.func) != "range" or len(node.args) != 1:
            raise NoFixError("the skipping loop does not run over a plain range")
        return node.args[0].value, 0
    loop = view.enclosing(node, (cst.For, cst.While))
    orderings = (cst.LessThan, cst.LessThanEqual, cst.GreaterThan, cst.GreaterThanEqual)
    tests = [each for each in view.walk(node, cst.Comparison) if isinstance(each.comparisons[0].operator, orderings)]
    if loop is None or len(tests) != 1 or len(tests[0].comparisons) != 1:
        raise NoFixError("the test is not a plain comparison")
    [comparison], changing = tests[0].comparisons, view.names.bound(loop)
    fixed = [side for side in (tests[0].left, comparison.comparator) if not view.names.read(side) & changing]
    if len(fixed) != 1:
        raise NoFixError("it is not plain which side is the restored position")
    fresh = {value.value for value in run.scene.values(skip.amount) if isinstance(value, Const)} - {None}
    if len(fresh) == 1 and isinstance(only := fresh.pop(), int):
        return fixed[0], only
    # `index < done` and `index >= done` skip nothing at 0; the other two need -1.
    exclusive = (
        (cst.GreaterThan, cst.LessThanEqual) if fixed[0] is tests[0].left else (cst.LessThan, cst.GreaterThanEqual)
    )
    return fixed[0], 0 if isinstance(comparison.operator, exclusive) else -1


def _passed_for(editor: Editor, parameter: cst.Name, place: Place) -> tuple[cst.BaseExpression, Place]:
    """What the caller passes for a parameter."""
    view = editor.view(parameter)
    function, caller = view.enclosing(parameter, cst.FunctionDef), place.frame.caller
    bindings = view.names.bindings(parameter.value, parameter)
    if not function or not caller or len(bindings) != 1 or not isinstance(view.parent(bindings[0]), cst.Param):
        raise NoFixError("the number is worked out anew for every epoch")
    names = [param.name.value for param in (*function.params.posonly_params, *function.params.params)]
    names = names[1:] if names[:1] == ["self"] else names
    position = names.index(parameter.value) if parameter.value in names else None
    return given(editor, caller, parameter.value, position), caller


def _is_variable(run: Run, editor: Editor, amount: cst.BaseExpression, place: Place) -> bool:
    """The script assigns it before the loop, so it can be assigned again."""
    if isinstance(amount, cst.Name):
        cell = place.frame.cells.get(amount.value)
        return cell is not None and not any(map(run.inside, cell.writes))
    if not isinstance(amount, cst.Attribute):
        return False
    targets = (event.place.node for event in run.scene.events(Kind.ASSIGN, Kind.STORE) if run.before(event))
    return any(isinstance(target, cst.Attribute) and target.attr.value == amount.attr.value for target in targets)


def _require_only_a_position(editor: Editor, amount: cst.BaseExpression, batch_loop: Statement) -> None:
    """In the batch loop the number is only tested or added to the index, so no count is built on it."""
    if not isinstance(batch_loop, cst.For):
        return
    view = editor.view(amount)
    index = view.names.bound(batch_loop.target)
    for use in view.walk(batch_loop.body, type(amount)):
        parent = view.parent(use)
        shifts_index = isinstance(parent, cst.BinaryOperation) and view.names.read(parent) & index
        is_tested = isinstance(view.statement(use), cst.If) or isinstance(parent, cst.Attribute)
        if view.code(use) == view.code(amount) and not shifts_index and not is_tested:
            raise NoFixError("the number serves for more than the skip")


def _whole_pass(editor: Editor, feed: Feed, site: Place) -> Statement:
    """The statement that goes through one epoch's batches."""
    loops = [loop for loop in feed.spans if loop.place.frame is site.frame]
    return statement_at(editor, loops[0].place if loops else site)


def _is_first_turn(editor: Editor, feed: Feed, place: Place) -> str:
    epochs = epoch_loop(feed)
    loop = statement_at(editor, epochs.place)
    if place.frame is epochs.place.frame and epochs.turn and isinstance(loop, cst.For):
        turns, view = loop.iter, editor.view(loop)
        if isinstance(turns, cst.Call) and editor.code(turns.func) == "range" and len(turns.args) > 1:
            first = turns.args[0].value
            steady = not view.names.read(first) & view.names.bound(loop) and isinstance(first, cst.Name)
            if steady and can_repeat(editor, first):
                return f"{editor.code(loop.target)} == {operand(editor, first)}"
    raise NoFixError("the resumed epoch cannot be told from the others here")
