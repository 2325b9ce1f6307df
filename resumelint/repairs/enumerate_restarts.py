"""RSM101: start the index at the position from which the pass goes on."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import Statement
from resumelint.findings import Fix
from resumelint.repairs._anchors import asks_for_a_key
from resumelint.repairs._arguments import given
from resumelint.repairs._epochs import is_cut_short
from resumelint.repairs._loaders import comes_back, has_length, keep_total, skip_amount
from resumelint.repairs._naming import cell_expression, name_of, sole_name
from resumelint.repairs._other_uses import require_any_start
from resumelint.repairs._sites import apart, statement_at
from resumelint.repairs._syntax import called, can_repeat, is_measured, mentions, operand, require_unconditional
from resumelint.run.arithmetic import Sum, sums
from resumelint.run.counters import Counter
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.run.skips import Skip, Skipping
from resumelint.trace.events import Kind, Pass
from resumelint.trace.values import Value, View

_ZERO = Sum(frozenset(), 0)


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    loader, each, view, skip = hazard.detail
    if hazard.variant == "stale":
        instead = "# after the batch loop\n" + f"{run.timeline.name(view.amount) or 'start'} = 0"
        raise NoFixError("the script keeps the start itself, and may use it for more", instead=instead)
    call = editor.find(view.made.place.location, cst.Call)
    if any(inner.kind in ("cycle", "chain") for inner in each.views):
        raise NoFixError("the index runs over more than one pass")
    _judge_uses(editor, each, view)
    changes_draws = False
    if skip := skip or next((other for other in loader.skips if other.how is Skipping.WRAPPER), None):
        position = _skipped(run, editor, loader, skip, view)
    elif count := _counted(run, loader, each, view):
        position = count
    elif loader.prepared:
        position = _pending(run, editor, loader, each, view)
    else:
        position = _yielded(run, editor, loader, each, view)
        changes_draws = _has_eager_bar(loader, each)
    _start_at(editor, call, view, position)
    return editor.fix("Start the index at the restored position", changes_draws=changes_draws)


def _judge_uses(editor: Editor, each: Pass, numbering: View) -> None:
    """Some code takes the index for the number of batches that this process has seen in the pass."""
    loop = statement_at(editor, each.own.place) if each.own else None
    if not isinstance(loop, cst.For) or not isinstance(loop.target, cst.Tuple):
        return
    view = editor.view(loop)
    zipped = next((outer.sources for outer in each.views if numbering in outer.sources), (numbering,))
    index = view.code(loop.target.elements[min(zipped.index(numbering), len(loop.target.elements) - 1)].value)
    require_any_start(editor, loop, index)
    totals = {view.code(update.target) for update in view.walk(loop, cst.AugAssign)}
    for mean in view.walk(view.block(loop), cst.BinaryOperation):
        is_mean = isinstance(mean.operator, cst.Divide) and index in view.names.read(mean.right)
        if is_mean and view.code(mean.left) in totals:
            editor.doubt(f"in the resumed epoch, `{view.code(mean)}` would also divide by the batches before the stop")


def _start_at(editor: Editor, call: cst.Call, view: View, position: str) -> None:
    if view.stop is not None and len(call.args) == 1:  # range(stop)
        editor.replace(call, f"{editor.code(call.func)}({position}, {editor.code(given(editor, call, None, 0))})")
        return
    is_count = view.kind == "range" and view.stop is None
    if len(call.args) > (1 if is_count else 2):
        raise NoFixError("the index does not go in steps of one")
    old = editor.argument(call, "start", 1 if view.kind == "enumerate" else 0)
    if old is None:
        editor.add_argument(call, position, "start")
    elif editor.code(old.value) == "0":
        editor.replace(old.value, position)
    else:
        editor.embed(old.value, f"({position}) + $" if " if " in position else f"{position} + $")


def _has_eager_bar(loader: Loader, each: Pass) -> bool:
    """`tqdm.auto` calls `iter` once more than the loop does, and each call on a loader draws a seed."""
    bars = [view.made.place.node for view in each.views if view.kind == "lazy"]
    return any(other.opened.place.node in bars for other in loader.side_passes)


def _skipped(run: Run, editor: Editor, loader: Loader, skip: Skip, numbering: View) -> str:
    """The number that the script skips, in the passes in which it does."""
    made = numbering.made
    if skip.place.frame is not made.place.frame or skip.loops != made.loops:
        raise NoFixError("the batches are skipped elsewhere")
    _require_whole_length(run, editor, skip)
    amount, skipping = skip_amount(editor, skip)
    if not can_repeat(editor, amount):
        raise NoFixError("the number of skipped batches cannot be worked out again")
    code = _when_skipping(editor, skipping, operand(editor, amount))
    view = editor.view(amount)
    statement = view.statement(skipping)
    if loader.resumes_mid_epoch:
        statement = _either_way(run, editor, loader, statement)
    if statement is statement_at(editor, made.place):
        return code
    pair = apart(editor, skip.place, made.place)
    rebound = {name for each in (statement, *pair.between) for name in view.names.bound(each)}
    if rebound & view.names.read(amount):
        raise NoFixError("the number changes before the batches are numbered")
    if pair.first is statement and code == editor.code(amount):
        return code
    name = editor.fresh_name("first_batch", statement)
    if pair.first is not statement:
        editor.insert_before(pair.first, f"{name} = 0")
    editor.insert_after(statement, f"{name} = {code}")
    return name


def _when_skipping(editor: Editor, skipping: cst.CSTNode, amount: str) -> str:
    """The amount, or 0 where a conditional expression chooses not to skip."""
    view = editor.view(skipping)
    choice = view.enclosing(skipping, cst.IfExp)
    if view.enclosing(skipping, cst.BooleanOperation) or (choice and not can_repeat(editor, choice.test)):
        raise NoFixError("it is not plain when batches are skipped")
    if choice is None:
        return amount
    require_unconditional(editor, choice)
    test = editor.code(choice.test)
    taken = view.holds(choice.body, skipping)
    return f"{amount} if {test} else 0" if taken else f"0 if {test} else {amount}"


def _either_way(run: Run, editor: Editor, loader: Loader, skipping: Statement) -> Statement:
    """The `if` that chooses between skipping and a stateful loader. Both go on from the same batch."""
    flag = run.timeline.name((loader.prepared.given or {}).get("stateful")) if loader.prepared else ""
    choice = editor.view(skipping).enclosing(skipping, cst.If)
    if not flag or choice is None or editor.code(choice.test).removeprefix("not ") != flag:
        raise NoFixError("the position comes from a skip or from the loader's state")
    return choice


def _require_whole_length(run: Run, editor: Editor, skip: Skip) -> None:
    """An index that is measured against the length of what is left has to start at 0."""
    view, loop = editor.view(skip.place.head), statement_at(editor, run.loop.place)
    for name in {cell.name for cell in skip.view.homes} if skip.view and view is editor.view(loop) else ():
        lengths = (node for node in mentions(view, name, loop) if is_measured(view, node))
        if any(view.enclosing(node, (cst.Comparison, cst.BinaryOperation)) for node in lengths):
            raise NoFixError("the index is measured against the batches that are left")


def _counted(run: Run, loader: Loader, each: Pass, numbering: View) -> str | None:
    """From a count of all batches so far that the script restores. It needs passes that all run to their end."""
    made = numbering.made
    if each.own is None or each.spans != [each.own] or made.loops != each.own.outer or is_cut_short(run, loader):
        return None
    if any(other.source is not each.source for other in _passes_through(run, numbering)):
        return None
    # An interruption may fall between taking a batch and counting it. After a resume from an older checkpoint that
    # lacks the loader, the two are out of step for good.
    if any(save.interrupts for save in loader.mid_saves) or any(
        asks_for_a_key(run, event) for event in loader.restores
    ):
        return None
    if not run.timeline.follows(run.timeline.all(run.resuming, loader.guard), loader.restored_guard):
        return None
    counter = next((counter for counter in run.counters if _counts_batches(run, loader, each, counter)), None)
    count = counter and cell_expression(run, counter.cell, made)
    if not count or not loader.repeats:
        return count or None
    source = name_of(run, each.source, made)
    return f"{count} % len({source})" if source and has_length(run, loader) else None


def _counts_batches(run: Run, loader: Loader, each: Pass, counter: Counter) -> bool:
    """It goes up with every batch, before the loader's state is taken, and every checkpoint holds it."""
    if not comes_back(run, loader, each, counter):
        return False
    [change], starts = counter.changes, [start for _, start in sums(run.timeline, counter.initial) if start != _ZERO]
    is_read = all(start.single and _is_always_read(run, start.single) for start in starts)
    is_early = all(change.time < capture.time for capture in loader.captures)
    return is_read and is_early and run.timeline.follows(each.taken.guard, change.guard)


def _is_always_read(run: Run, item: Value) -> bool:
    return any(read.value is item and not asks_for_a_key(run, read) for read in run.timeline.events(Kind.READ))


def _pending(run: Run, editor: Editor, loader: Loader, each: Pass, numbering: View) -> str:
    """From the state that waits in accelerate's stateful loader, whose own iterator is a bare generator."""
    made = numbering.made
    stateful = run.timeline.follows(loader.guard, loader.prepared_with("stateful"))
    if not stateful or run.timeline.possible(loader.workers) or each.opened.time < made.time:
        raise NoFixError("the position is not known to be in the loader's state")
    if any(other.source is not each.source for other in _passes_through(run, numbering)):
        raise NoFixError("other loaders pass through here")
    source = sole_name(run, each.source, made)
    call = editor.find(made.place.location, cst.Call)
    state, name = editor.fresh_name("restored", call), editor.fresh_name("first_batch", call)
    position = f'{state}["_num_yielded"] if {state} and not {state}["_iterator_finished"] else 0'
    editor.insert_before(call, f"{state} = {source}.next_iter_state\n{name} = {position}")
    return name


def _yielded(run: Run, editor: Editor, loader: Loader, each: Pass, numbering: View) -> str:
    """From the iterator of a `StatefulDataLoader`, which gets a variable if it has none."""
    alike = all(_counts_itself(run, other, each, numbering) for other in _passes_through(run, numbering))
    if not loader.state.has("replays-sampler") or not loader.state.restores or not alike:
        raise NoFixError("the iterator does not know its position")
    if any(state.has("iterable") and not state.defines("state_dict") for _, state in loader.datasets):
        raise NoFixError("over a stream with no state, the iterator counts restored batches twice")
    made = numbering.made
    innermost = each.views[-1]
    is_own_iterator = innermost.kind == "iter" and innermost.made.place.callee == "iter"
    if is_own_iterator and (name := name_of(run, innermost, made)):
        return f"{name}._num_yielded"
    wrapper = next((view for view in reversed(each.views) if view.kind != "iter"), innermost)
    if wrapper.made.place.frame is not made.place.frame or wrapper.made.loops != made.loops:
        raise NoFixError("the loader is wrapped elsewhere")
    inner = each.source if wrapper is innermost else innermost
    index = next((i for i, source in enumerate(wrapper.sources) if inner in run.timeline.values(source)), None)
    if index is None or wrapper.kind not in ("enumerate", "zip", "lazy"):
        raise NoFixError("a wrapper of the project's own stands between the loader and the index")
    call = editor.find(wrapper.made.place.location, cst.Call)
    source = given(editor, call, "iterable", index)
    if innermost.kind == "iter" and called(source) != "iter":
        raise NoFixError("the iterator is not the loader's own")
    require_unconditional(editor, source)
    name, code = editor.fresh_name("batch_iter", call), editor.code(source)
    editor.insert_before(call, f"{name} = {code if innermost.kind == 'iter' else f'iter({code})'}")
    editor.replace(source, name)
    if wrapper is innermost and wrapper.kind == "lazy":
        keep_total(editor, loader, call, code)
    return f"{name}._num_yielded"


def _counts_itself(run: Run, other: Pass, each: Pass, numbering: View) -> bool:
    """The pass goes the same way from the index on, to a loader with torch's own iterator."""
    state = run.states.get(other.source)
    if state is None or state.defines("__iter__") or run.timeline.about(state.value, Kind.PREPARE):
        return False
    return state.has("draws-on-start") and _wrappers(other, numbering) == _wrappers(each, numbering)


def _wrappers(each: Pass, numbering: View) -> list[cst.CSTNode]:
    nodes = [view.made.place.node for view in each.views]
    node = numbering.made.place.node
    return nodes[nodes.index(node) :] if node in nodes else nodes


def _passes_through(run: Run, numbering: View) -> list[Pass]:
    """All passes that this piece of code numbers, in every call of its function."""
    node = numbering.made.place.node
    return [one for one in run.timeline.trace.passes if any(view.made.place.node is node for view, _ in one.numbering)]
