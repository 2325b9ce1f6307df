"""RSM106: confine the skip, or the loaded position, to the epoch that is resumed."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import ModuleView, Statement
from resumelint.findings import Fix
from resumelint.repairs._arguments import argument_code, given, passed_for
from resumelint.repairs._epochs import begin_epochs_with, epoch_loop, epoch_number, epoch_start, fresh_values
from resumelint.repairs._loaders import skip_amount
from resumelint.repairs._naming import sole_name
from resumelint.repairs._sites import apart, site_in, statement_at
from resumelint.repairs._syntax import assigned_to, is_measured, is_reference, mentions, operand
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.run.skips import Skip, Skipping
from resumelint.trace.events import Kind, Place
from resumelint.trace.values import Suspended, View

_OF_THE_PASS = ("end_of_dataloader", "remainder")
"""What accelerate's loader knows only while it is the one that is iterated."""


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    loader, culprit = hazard.detail
    if hazard.variant == "reloaded":
        first = f"if {epoch_number(run, loader, editor)[0]} == first_epoch:  # the epoch that is resumed"
        reason = "above the epoch loop, the load might come before a call that it has to follow"
        raise NoFixError(reason, instead=f"{first}\n    {culprit.place.code}")
    if hazard.variant == "cycle":
        return _start_each_pass_anew(run, editor, loader, culprit)
    if hazard.variant == "stream":
        stream = sole_name(run, culprit.value, epoch_start(loader))
        begin_epochs_with(editor, loader, f"{stream}.set_epoch({epoch_number(run, loader, editor)[0]})")
        return editor.fix("Tell the stream its epoch", changes_draws=True)
    if culprit.view and (hazard.variant == "replaced" or epoch_loop(loader) not in culprit.loops):
        _go_back_to_whole_loader(run, editor, loader, culprit)
    else:
        _skip_once(run, editor, loader, culprit)
    return editor.fix("Skip batches in the resumed epoch only")


def _start_each_pass_anew(run: Run, editor: Editor, loader: Loader, cycle: View) -> Fix:
    call = editor.find(cycle.made.place.location, cst.Call)
    source = editor.code(given(editor, call, None, 0))
    if any(isinstance(each, View | Suspended) for each in run.timeline.values(cycle.sources[0])):
        instead = f"itertools.chain.from_iterable(itertools.repeat({loader.state.name}))"
        raise NoFixError(f"`{source}` may not be able to start again", instead=instead)
    chain, repeat = (editor.name_for(f"itertools.{name}", call) for name in ("chain", "repeat"))
    editor.replace(call, f"{chain}.from_iterable({repeat}({source}))")
    # `cycle` replays the batches of its first pass, so a loader that shuffles now gives other orders.
    return editor.fix("Go through the loader again for each pass", changes_draws=True)


def _go_back_to_whole_loader(run: Run, editor: Editor, loader: Loader, skip: Skip) -> None:
    """Keep the shortened loader under a name of its own. All else then finds the whole one, as in an unbroken run."""
    epochs, site = epoch_loop(loader), _iterated_at(loader, skip)
    call = editor.find(skip.place.location, cst.Call)
    view, source = editor.view(call), given(editor, call, "dataloader", 0)
    choice = parent if isinstance(parent := view.parent(call), cst.IfExp) else None
    target = assigned_to(editor, choice or call)
    if target is None or site is None or skip.place.frame is not site.frame or not is_reference(source):
        raise NoFixError("the shortened loader is not made in the function that loops over the epochs")
    start, whole, active = statement_at(editor, site), editor.code(source), editor.code(target)
    batch_loop = _whole_pass(editor, loader, site)
    is_outside, has_name = epochs not in skip.loops, active != whole
    if has_name:
        editor.insert_after(batch_loop, f"{active} = {whole}")
    else:
        active = editor.fresh_name("active_loader", call)
        for use in _uses_of_pass(editor, start, batch_loop, target):
            editor.replace(use, active)
        first = apart(editor, skip.place, site).first
        if is_outside:
            # Made in the epoch loop, the copy takes over the epoch that the loader has been told by then.
            count = _count_in_place_of(editor, target, call, choice, first)
            shorten = f"{active} = {editor.code(call.func)}({whole}, {count})"
            editor.insert_before(start, f"{active} = {whole}\nif {count}:\n    {shorten}")
            editor.insert_after(batch_loop, f"{count} = 0")
        else:
            if first is not view.statement(call):
                editor.insert_before(first, f"{active} = {whole}")
            editor.replace(target, active)
    # The copy has a count of passes of its own, which it hands to the sampler and the dataset.
    told = [loader.state.value] * is_outside + [skip.view] * (not has_name)
    for setting in (each for value in told if value for each in loader.epoch_settings(value) if epochs in each.loops):
        where = site_in(site.frame, setting.place)
        if where is None or where.statement is site.statement or setting.place.callee == f"{active}.set_epoch":
            continue
        if has_name or not is_outside or run.affected("skip-resets-epoch").affected is not False:
            epoch = argument_code(where, 0) if where is setting.place else epoch_number(run, loader, editor)[0]
            editor.insert_before(start, f"{active}.set_epoch({epoch})")
        break


def _iterated_at(loader: Loader, skip: Skip) -> Place | None:
    """Where, in the epoch loop's function, the shortened loader is wrapped, looped over or passed on."""
    epochs, each = epoch_loop(loader), next((one for one in loader.passes if skip.view in one.views), loader.passes[0])
    wrappers = [view.made for view in each.views if view.kind != "skip" and epochs in view.made.loops]
    return site_in(epochs.place.frame, (wrappers[-1] if wrappers else each.taken).place)


def _uses_of_pass(
    editor: Editor, start: Statement, batch_loop: Statement, loader: cst.BaseExpression
) -> list[cst.BaseExpression]:
    """The mention of the loader that is iterated, and those that ask how far the pass has come."""
    view, name = editor.view(start), editor.code(loader)
    header = start.iter if isinstance(start, cst.For) else start
    iterated = [node for node in mentions(view, name, header) if not _is_only_asked(view, node)]
    if len(iterated) != 1:
        raise NoFixError(f"it is not plain which mention of `{name}` is looped over")
    bound = batch_loop.test if isinstance(batch_loop, cst.While) else getattr(batch_loop, "iter", header)
    if bound is not header and any(view.code(call.func) == "next" for call in view.walk(batch_loop, cst.Call)):
        # `for _ in range(len(loader)): next(batches)` must not ask for more than is left.
        iterated += mentions(view, name, bound)
    asked = (each for each in view.walk(batch_loop, cst.Attribute) if each.attr.value in _OF_THE_PASS)
    return iterated + [each.value for each in asked if view.code(each.value) == name]


def _is_only_asked(view: ModuleView, node: cst.CSTNode) -> bool:
    """For its length or an attribute."""
    return isinstance(view.parent(node), cst.Attribute) or is_measured(view, node)


def _count_in_place_of(
    editor: Editor, target: cst.BaseExpression, call: cst.Call, choice: cst.IfExp | None, first: Statement
) -> str:
    """Turn `loader = skip(loader, n)` into an assignment of `n` to a new variable, and give that."""
    other = (choice.orelse if choice.body is call else choice.body) if choice else target
    if editor.code(other) != editor.code(target) or isinstance(editor.statement(call), cst.AnnAssign):
        raise NoFixError(f"the statement does more than shorten `{editor.code(target)}`")
    count = editor.fresh_name("batches_to_skip", call)
    if first is not editor.statement(call):
        editor.insert_before(first, f"{count} = 0")
    editor.replace(target, count)
    editor.replace(call, operand(editor, given(editor, call, "num_batches", 1)))
    if choice:
        editor.replace(other, "0")
    return count


def _skip_once(run: Run, editor: Editor, loader: Loader, skip: Skip) -> None:
    amount, nothing = _amount(run, editor, skip)
    place = skip.place
    while isinstance(amount, cst.Name) and place.frame is not epoch_loop(loader).place.frame:
        amount, place = _passed_for(editor, amount, place)
    site = site_in(place.frame, loader.passes[0].taken.place)
    if site and _is_variable(run, amount, place):
        batch_loop = _whole_pass(editor, loader, site)
        _require_only_a_position(editor, amount, batch_loop)
        editor.insert_after(_last_use(editor, amount, batch_loop), f"{editor.code(amount)} = {nothing}")
    else:
        editor.embed(amount, f"$ if {_is_first_turn(editor, loader, place)} else {nothing}")


def _amount(run: Run, editor: Editor, skip: Skip) -> tuple[cst.BaseExpression, int]:
    """The expression that says how far to skip, and the number with which nothing is skipped."""
    if skip.view or skip.how is Skipping.LOOP:
        return skip_amount(editor, skip)[0], 0
    view, node = editor.view(skip.place.head), editor.find(skip.place.head, cst.BaseExpression)
    loop = view.enclosing(node, (cst.For, cst.While))
    orderings = (cst.LessThan, cst.LessThanEqual, cst.GreaterThan, cst.GreaterThanEqual)
    tests = [each for each in view.walk(node, cst.Comparison) if isinstance(each.comparisons[0].operator, orderings)]
    if loop is None or len(tests) != 1 or len(tests[0].comparisons) != 1:
        raise NoFixError(f"`{view.code(node)}` is not a plain comparison of the index with the position")
    [comparison], changing = tests[0].comparisons, view.names.bound(loop)
    fixed = [side for side in (tests[0].left, comparison.comparator) if not view.names.read(side) & changing]
    if len(fixed) != 1:
        raise NoFixError(f"it is not plain which side of `{view.code(tests[0])}` is the restored position")
    fresh = fresh_values(run, skip.amount) - {None}
    if len(fresh) == 1 and isinstance(only := fresh.pop(), int):
        return fixed[0], only
    # `index < done` and `index >= done` skip nothing at 0; the other two need -1.
    exclusive = (
        (cst.GreaterThan, cst.LessThanEqual) if fixed[0] is tests[0].left else (cst.LessThan, cst.GreaterThanEqual)
    )
    return fixed[0], 0 if isinstance(comparison.operator, exclusive) else -1


def _passed_for(editor: Editor, parameter: cst.Name, place: Place) -> tuple[cst.BaseExpression, Place]:
    """What the caller passes for a parameter that the function never assigns."""
    passed = passed_for(place.frame, parameter.value)
    if not passed or len(editor.view(parameter).names.bindings(parameter.value, parameter)) != 1:
        raise NoFixError(f"`{parameter.value}` is worked out anew for every epoch")
    return editor.find(passed.location, cst.BaseExpression), passed


def _is_variable(run: Run, amount: cst.BaseExpression, place: Place) -> bool:
    """The script assigns it before the loop, so it can be assigned again."""
    if isinstance(amount, cst.Name):
        cell = place.frame.cells.get(amount.value)
        return cell is not None and not any(map(run.inside, cell.writes))
    if not isinstance(amount, cst.Attribute):
        return False
    targets = (event.place.node for event in run.timeline.events(Kind.ASSIGN, Kind.STORE) if run.before(event))
    return any(isinstance(target, cst.Attribute) and target.attr.value == amount.attr.value for target in targets)


def _require_only_a_position(editor: Editor, amount: cst.BaseExpression, batch_loop: Statement) -> None:
    """In the batch loop the number is only tested or added to the index, so no count is built on it."""
    if not isinstance(batch_loop, cst.For):
        return
    view = editor.view(amount)
    index = view.names.bound(batch_loop.target)
    for use in mentions(view, view.code(amount), batch_loop.body):
        parent = view.parent(use)
        shifts_index = isinstance(parent, cst.BinaryOperation) and view.names.read(parent) & index
        is_tested = isinstance(view.statement(use), cst.If) or isinstance(parent, cst.Attribute)
        if not shifts_index and not is_tested:
            raise NoFixError(f"`{view.code(amount)}` serves for more than the skip, so it cannot be set back")


def _last_use(editor: Editor, amount: cst.BaseExpression, batch_loop: Statement) -> Statement:
    """What sums an epoch up, as in `total / (len(loader) - done)`, still needs the number."""
    view, last = editor.view(amount), batch_loop
    siblings = view.siblings(batch_loop)
    for statement in siblings[siblings.index(batch_loop) + 1 :]:
        if view.walk(statement, cst.Continue):
            break
        if mentions(view, view.code(amount), statement):
            last = statement
    return last


def _whole_pass(editor: Editor, loader: Loader, site: Place) -> Statement:
    """The statement that goes through one epoch's batches."""
    loops = [loop for loop in loader.spans if loop.place.frame is site.frame]
    return statement_at(editor, loops[0].place if loops else site)


def _is_first_turn(editor: Editor, loader: Loader, place: Place) -> str:
    epochs = epoch_loop(loader)
    loop = statement_at(editor, epochs.place)
    if place.frame is epochs.place.frame and epochs.turn and isinstance(loop, cst.For):
        turns, view = loop.iter, editor.view(loop)
        if isinstance(turns, cst.Call) and editor.code(turns.func) == "range" and len(turns.args) > 1:
            first = turns.args[0].value
            if isinstance(first, cst.Name) and first.value not in view.names.bound(loop):
                return f"{editor.code(loop.target)} == {first.value}"
    raise NoFixError("the resumed epoch cannot be told from the others here")
