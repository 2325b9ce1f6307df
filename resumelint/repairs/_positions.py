"""The ways to tell how many batches of a pass are done as it is numbered. Each gives code for that number."""

from __future__ import annotations

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import Statement
from resumelint.repairs._epochs import is_cut_short
from resumelint.repairs._reach import cell_expression
from resumelint.repairs._sites import (
    apart,
    can_repeat,
    given,
    name_of,
    operand,
    require_unconditional,
    sole_name,
    statement_at,
)
from resumelint.run.arithmetic import Sum, sums
from resumelint.run.counters import Counter
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.run.skips import Skip
from resumelint.trace.events import Event, Kind, Pass
from resumelint.trace.values import Value, View

_ZERO = Sum(frozenset(), 0)


def skipped(run: Run, editor: Editor, loader: Loader, skip: Skip, numbering: View) -> str:
    """The number that the script skips, in the passes in which it does."""
    made = numbering.made
    if skip.place.frame is not made.place.frame or skip.loops != made.loops:
        raise NoFixError("the batches are skipped elsewhere")
    _require_whole_length(run, editor, skip)
    amount, skipping = _amount(editor, skip)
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
    taken = choice.body in (skipping, *view.ancestors(skipping))
    return f"{amount} if {test} else 0" if taken else f"0 if {test} else {amount}"


def _either_way(run: Run, editor: Editor, loader: Loader, skipping: Statement) -> Statement:
    """The `if` that chooses between skipping and a stateful loader. Both go on from the same batch."""
    flag = run.timeline.name((loader.prepared.given or {}).get("stateful")) if loader.prepared else ""
    choice = editor.view(skipping).enclosing(skipping, cst.If)
    if not flag or choice is None or editor.code(choice.test).removeprefix("not ") != flag:
        raise NoFixError("the position comes from a skip or from the loader's state")
    return choice


def _amount(editor: Editor, skip: Skip) -> tuple[cst.BaseExpression, cst.CSTNode]:
    """The expression that says how many batches are skipped, and the node that skips them."""
    skipping: cst.CSTNode
    if skip.view:
        skipping = call = editor.find(skip.place.location, cst.Call)
        amount = given(editor, call, "num_batches", 1)
    else:
        skipping = loop = statement_at(editor, skip.place)
        turns = loop.iter if isinstance(loop, cst.For) else None
        if not isinstance(turns, cst.Call) or editor.code(turns.func) != "range" or len(turns.args) != 1:
            raise NoFixError("the skipping loop does not run over a plain range")
        amount = turns.args[0].value
    if not can_repeat(editor, amount):
        raise NoFixError("the number of skipped batches cannot be worked out again")
    return amount, skipping


def _require_whole_length(run: Run, editor: Editor, skip: Skip) -> None:
    """An index that is measured against the length of what is left has to start at 0."""
    names = {cell.name for cell in skip.view.homes} if skip.view else set()
    view = editor.view(skip.place.head)
    for operation in (
        view.walk(statement_at(editor, run.loop.place), (cst.Comparison, cst.BinaryOperation)) if names else ()
    ):
        if any(f"len({name})" in view.code(operation) for name in names):
            raise NoFixError("the index is measured against the batches that are left")


def counted(run: Run, loader: Loader, each: Pass, numbering: View) -> str | None:
    """From a count of all batches so far that the script restores. It needs passes that all run to their end."""
    made = numbering.made
    if each.own is None or each.spans != [each.own] or made.loops != each.own.outer or is_cut_short(run, loader):
        return None
    if any(other.source is not each.source for other in _passes_through(run, numbering)):
        return None
    # An interruption may fall between taking a batch and counting it.
    if any(save.interrupts for save in loader.mid_saves) or any(_is_optional(run, event) for event in loader.restores):
        return None
    if not run.timeline.follows(run.timeline.all(run.resuming, loader.guard), loader.restored_guard):
        return None
    counter = next((counter for counter in run.counters if _counts_batches(run, loader, each, counter)), None)
    count = counter and counter.cell and cell_expression(run, counter.cell, made.place, made.time, made.guard)
    if not count or not loader.repeats:
        return count or None
    loader_state = name_of(run, each.source, made.place, made.time, made.guard)
    return f"{count} % len({loader_state})" if loader_state and has_length(run, loader) else None


def _counts_batches(run: Run, loader: Loader, each: Pass, counter: Counter) -> bool:
    """It goes up with every batch, before the loader's state is taken, and every checkpoint holds it."""
    if not comes_back(run, loader, each, counter):
        return False
    [change], starts = counter.changes, [start for _, start in sums(run.timeline, counter.initial) if start != _ZERO]
    is_read = all(start.single and _is_always_read(run, start.single) for start in starts)
    is_early = all(change.time < capture.time for capture in loader.captures)
    return is_read and is_early and run.timeline.follows(each.taken.guard, change.guard)


def comes_back(run: Run, loader: Loader, each: Pass, counter: Counter) -> bool:
    """It starts at 0, goes up in the batch loop, and comes back as it was after its last increase."""
    if counter.role != "counter" or counter.loop is not each.own or counter.cell is None or len(counter.changes) != 1:
        return False
    [change], timeline = counter.changes, run.timeline
    reads = [
        start.single if not start.offset else None for _, start in sums(timeline, counter.initial) if start != _ZERO
    ]
    origins = [run.checkpoints.origin(read) if read else None for read in reads]
    if not origins or not all(origins) or sum(map(run.inside, counter.cell.writes)) != 1:
        return False
    written = [pair for origin in origins if origin for pair in run.checkpoints.written(origin)]
    saved = [(save, entry.value) for save, entry in written if loader.is_mid_epoch(save)]
    return bool(saved) and all(
        timeline.values(value, run.logic.both(save.guard, change.guard)) == [change.value] for save, value in saved
    )


def _is_always_read(run: Run, item: Value) -> bool:
    return any(read.value is item and not _is_optional(run, read) for read in run.timeline.events(Kind.READ))


def _is_optional(run: Run, restore: Event) -> bool:
    """Older checkpoints may lack it. After a resume from one, the count and the loader are out of step for good."""
    return any(atom.term.op == "in" for atom in run.timeline.tests(restore.guard))


def is_stream(loader: Loader) -> bool:
    return any(dataset.has("iterable") for _, dataset in loader.datasets)


def has_length(run: Run, loader: Loader) -> bool:
    if any(map(loader.is_length, run.timeline.terms("len"))):
        return True
    if is_stream(loader) or any(state.has("keeps-position") for _, state in loader.datasets):
        return False
    if loader.samplers:
        return all(each.defines("__len__") or not each.defines("__iter__") for _, each in loader.samplers)
    return bool(loader.shuffles) or any(state.model and not state.defines("__iter__") for _, state in loader.datasets)


def pending(run: Run, editor: Editor, loader: Loader, each: Pass, numbering: View) -> str:
    """From the state that waits in accelerate's stateful loader, whose own iterator is a bare generator."""
    made = numbering.made
    stateful = run.timeline.follows(loader.guard, loader.prepared_with("stateful"))
    if not stateful or run.timeline.possible(loader.workers) or each.opened.time < made.time:
        raise NoFixError("the position is not known to be in the loader's state")
    if any(other.source is not each.source for other in _passes_through(run, numbering)):
        raise NoFixError("other loaders pass through here")
    loader_state = sole_name(run, each.source, made.place, made.time, made.guard)
    call = editor.find(made.place.location, cst.Call)
    state, name = editor.fresh_name("restored", call), editor.fresh_name("first_batch", call)
    position = f'{state}["_num_yielded"] if {state} and not {state}["_iterator_finished"] else 0'
    editor.insert_before(call, f"{state} = {loader_state}.next_iter_state\n{name} = {position}")
    return name


def yielded(run: Run, editor: Editor, loader: Loader, each: Pass, numbering: View) -> str:
    """From the iterator of a `StatefulDataLoader`, which gets a variable if it has none."""
    alike = all(_counts_itself(run, other, each, numbering) for other in _passes_through(run, numbering))
    if not loader.state.has("replays-sampler") or not loader.state.restores or not alike:
        raise NoFixError("the iterator does not know its position")
    if any(state.has("iterable") and not state.defines("state_dict") for _, state in loader.datasets):
        raise NoFixError("over a stream with no state, the iterator counts restored batches twice")
    made = numbering.made
    innermost = each.views[-1]
    is_own_iterator = innermost.kind == "iter" and innermost.made.place.callee == "iter"
    if is_own_iterator and (name := name_of(run, innermost, made.place, made.time, made.guard)):
        return f"{name}._num_yielded"
    wrapper = next((view for view in reversed(each.views) if view.kind != "iter"), innermost)
    if wrapper.made.place.frame is not made.place.frame or wrapper.made.loops != made.loops:
        raise NoFixError("the loader is wrapped elsewhere")
    inner = each.source if wrapper is innermost else innermost
    index = next((i for i, source in enumerate(wrapper.sources) if inner in run.timeline.values(source)), None)
    if index is None or wrapper.kind not in ("enumerate", "zip", "lazy"):
        raise NoFixError("a wrapper of the project's own stands between the loader and the index")
    call = editor.find(wrapper.made.place.location, cst.Call)
    loader_state = given(editor, call, "iterable", index)
    if innermost.kind == "iter" and not editor.code(loader_state).startswith("iter("):
        raise NoFixError("the iterator is not the loader's own")
    require_unconditional(editor, loader_state)
    name, code = editor.fresh_name("batch_iter", call), editor.code(loader_state)
    editor.insert_before(call, f"{name} = {code if innermost.kind == 'iter' else f'iter({code})'}")
    editor.replace(loader_state, name)
    if wrapper is innermost and wrapper.kind == "lazy":
        keep_total(editor, loader, call, code)
    return f"{name}._num_yielded"


def keep_total(editor: Editor, loader: Loader, bar: cst.Call, loader_state: str) -> None:
    """An iterator has its loader's length, except over a stream."""
    sized_stream = any(state.has("iterable") and state.defines("__len__") for _, state in loader.datasets)
    if sized_stream and editor.argument(bar, "total", 2) is None:
        editor.add_argument(bar, f"len({loader_state})", "total")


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
    return [
        each for each in run.timeline.trace.passes if any(view.made.place.node is node for view, _ in each.numbering)
    ]
