"""The ways to tell how many batches of a pass are done as it is numbered. Each gives code for that number."""

from __future__ import annotations

import libcst as cst

from resumelint.analysis.facts.arithmetic import Sum, sums
from resumelint.analysis.facts.counters import Counter
from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.facts.skips import Skip
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event, Kind, Pass
from resumelint.analysis.values import Value, View
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.codemods.view import Statement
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

_ZERO = Sum(frozenset(), 0)


def skipped(run: Run, editor: Editor, feed: Feed, skip: Skip, numbering: View) -> str:
    """The number that the script skips, in the passes in which it does."""
    made = numbering.made
    if skip.place.frame is not made.place.frame or skip.loops != made.loops:
        raise NoFixError("the batches are skipped elsewhere")
    _require_whole_length(run, editor, skip)
    amount, skipping = _amount(editor, skip)
    code = _when_skipping(editor, skipping, operand(editor, amount))
    view = editor.view(amount)
    statement = view.statement(skipping)
    if feed.resumes_mid_epoch:
        statement = _either_way(run, editor, feed, statement)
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


def _either_way(run: Run, editor: Editor, feed: Feed, skipping: Statement) -> Statement:
    """The `if` that chooses between skipping and a stateful loader. Both go on from the same batch."""
    flag = run.scene.name((feed.prepared.given or {}).get("stateful")) if feed.prepared else ""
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


def counted(run: Run, feed: Feed, each: Pass, numbering: View) -> str | None:
    """From a count of all batches so far that the script restores. It needs passes that all run to their end."""
    made = numbering.made
    if each.own is None or each.spans != [each.own] or made.loops != each.own.outer or is_cut_short(run, feed):
        return None
    if any(other.source is not each.source for other in _passes_through(run, numbering)):
        return None
    # An interruption may fall between taking a batch and counting it.
    if any(save.interrupts for save in feed.mid_saves) or any(_is_optional(run, event) for event in feed.restores):
        return None
    if not run.scene.follows(run.scene.all(run.resuming, feed.guard), feed.restored_guard):
        return None
    counter = next((counter for counter in run.counters if _counts_batches(run, feed, each, counter)), None)
    count = counter and counter.cell and cell_expression(run, counter.cell, made.place, made.time, made.guard)
    if not count or not feed.repeats:
        return count or None
    loader = name_of(run, each.source, made.place, made.time, made.guard)
    return f"{count} % len({loader})" if loader and has_length(run, feed) else None


def _counts_batches(run: Run, feed: Feed, each: Pass, counter: Counter) -> bool:
    """It goes up with every batch, before the loader's state is taken, and every checkpoint holds it."""
    if not comes_back(run, feed, each, counter):
        return False
    [change], starts = counter.changes, [start for _, start in sums(run.scene, counter.initial) if start != _ZERO]
    is_read = all(start.single and _is_always_read(run, start.single) for start in starts)
    is_early = all(change.time < capture.time for capture in feed.captures)
    return is_read and is_early and run.scene.follows(each.taken.guard, change.guard)


def comes_back(run: Run, feed: Feed, each: Pass, counter: Counter) -> bool:
    """It starts at 0, goes up in the batch loop, and comes back as it was after its last increase."""
    if counter.role != "counter" or counter.loop is not each.own or counter.cell is None or len(counter.changes) != 1:
        return False
    [change], scene = counter.changes, run.scene
    reads = [start.single if not start.offset else None for _, start in sums(scene, counter.initial) if start != _ZERO]
    origins = [run.checkpoints.origin(read) if read else None for read in reads]
    if not origins or not all(origins) or sum(map(run.inside, counter.cell.writes)) != 1:
        return False
    written = [pair for origin in origins if origin for pair in run.checkpoints.written(origin)]
    saved = [(save, entry.value) for save, entry in written if feed.is_mid_epoch(save)]
    return bool(saved) and all(
        scene.values(value, run.logic.both(save.guard, change.guard)) == [change.value] for save, value in saved
    )


def _is_always_read(run: Run, item: Value) -> bool:
    return any(read.value is item and not _is_optional(run, read) for read in run.scene.events(Kind.READ))


def _is_optional(run: Run, restore: Event) -> bool:
    """Older checkpoints may lack it. After a resume from one, the count and the loader are out of step for good."""
    return any(atom.term.op == "in" for atom in run.scene.tests(restore.guard))


def is_stream(feed: Feed) -> bool:
    return any(dataset.has("iterable") for _, dataset in feed.datasets)


def has_length(run: Run, feed: Feed) -> bool:
    if any(map(feed.is_length, run.scene.terms("len"))):
        return True
    if is_stream(feed) or any(thing.has("keeps-position") for _, thing in feed.datasets):
        return False
    if feed.samplers:
        return all(each.defines("__len__") or not each.defines("__iter__") for _, each in feed.samplers)
    return bool(feed.shuffles) or any(thing.model and not thing.defines("__iter__") for _, thing in feed.datasets)


def pending(run: Run, editor: Editor, feed: Feed, each: Pass, numbering: View) -> str:
    """From the state that waits in accelerate's stateful loader, whose own iterator is a bare generator."""
    made = numbering.made
    stateful = run.scene.follows(feed.guard, feed.prepared_with("stateful"))
    if not stateful or run.scene.possible(feed.workers) or each.opened.time < made.time:
        raise NoFixError("the position is not known to be in the loader's state")
    if any(other.source is not each.source for other in _passes_through(run, numbering)):
        raise NoFixError("other loaders pass through here")
    loader = sole_name(run, each.source, made.place, made.time, made.guard)
    call = editor.find(made.place.location, cst.Call)
    state, name = editor.fresh_name("restored", call), editor.fresh_name("first_batch", call)
    position = f'{state}["_num_yielded"] if {state} and not {state}["_iterator_finished"] else 0'
    editor.insert_before(call, f"{state} = {loader}.next_iter_state\n{name} = {position}")
    return name


def yielded(run: Run, editor: Editor, feed: Feed, each: Pass, numbering: View) -> str:
    """From the iterator of a `StatefulDataLoader`, which gets a variable if it has none."""
    alike = all(_counts_itself(run, other, each, numbering) for other in _passes_through(run, numbering))
    if not feed.loader.has("replays-sampler") or not feed.loader.restores or not alike:
        raise NoFixError("the iterator does not know its position")
    if any(thing.has("iterable") and not thing.defines("state_dict") for _, thing in feed.datasets):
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
    index = next((i for i, source in enumerate(wrapper.sources) if inner in run.scene.values(source)), None)
    if index is None or wrapper.kind not in ("enumerate", "zip", "lazy"):
        raise NoFixError("a wrapper of the project's own stands between the loader and the index")
    call = editor.find(wrapper.made.place.location, cst.Call)
    loader = given(editor, call, "iterable", index)
    if innermost.kind == "iter" and not editor.code(loader).startswith("iter("):
        raise NoFixError("the iterator is not the loader's own")
    require_unconditional(editor, loader)
    name, code = editor.fresh_name("batch_iter", call), editor.code(loader)
    editor.insert_before(call, f"{name} = {code if innermost.kind == 'iter' else f'iter({code})'}")
    editor.replace(loader, name)
    if wrapper is innermost and wrapper.kind == "lazy":
        keep_total(editor, feed, call, code)
    return f"{name}._num_yielded"


def keep_total(editor: Editor, feed: Feed, bar: cst.Call, loader: str) -> None:
    """An iterator has its loader's length, except over a stream."""
    sized_stream = any(thing.has("iterable") and thing.defines("__len__") for _, thing in feed.datasets)
    if sized_stream and editor.argument(bar, "total", 2) is None:
        editor.add_argument(bar, f"len({loader})", "total")


def _counts_itself(run: Run, other: Pass, each: Pass, numbering: View) -> bool:
    """The pass goes the same way from the index on, to a loader with torch's own iterator."""
    thing = run.things.get(other.source)
    if thing is None or thing.defines("__iter__") or run.scene.about(thing.value, Kind.PREPARE):
        return False
    return thing.has("draws-on-start") and _wrappers(other, numbering) == _wrappers(each, numbering)


def _wrappers(each: Pass, numbering: View) -> list[cst.CSTNode]:
    nodes = [view.made.place.node for view in each.views]
    node = numbering.made.place.node
    return nodes[nodes.index(node) :] if node in nodes else nodes


def _passes_through(run: Run, numbering: View) -> list[Pass]:
    """All passes that this piece of code numbers, in every call of its function."""
    node = numbering.made.place.node
    return [each for each in run.scene.vm.passes if any(view.made.place.node is node for view, _ in each.numbering)]
