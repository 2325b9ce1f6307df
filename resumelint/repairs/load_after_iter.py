"""RSM104: make the iterator after the load, and take any peek before it."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import Statement
from resumelint.findings import Fix
from resumelint.repairs._arguments import given
from resumelint.repairs._loaders import keep_total
from resumelint.repairs._naming import cell_expression, name_of, sole_name
from resumelint.repairs._sites import MAY_DRAW, Spot, apart, caused_by, in_first_run, load_receiver, statement_at
from resumelint.repairs._syntax import assigned_to
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind, Pass, Place
from resumelint.trace.values import Suspended, Value, View


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    if hazard.detail is None:
        return _renew_sampler_iterator(run, hazard, editor)
    restore, each = hazard.detail
    loader = next(loader for loader in run.loaders if loader.state is hazard.subject)
    bars = [view for one in loader.passes for view in one.views if view.kind == "lazy"]
    if bar := next((b for b in bars if b.made.place.node is hazard.place.node and b.made.time > restore.time), None):
        return _hand_iterator_to_bar(editor, loader, bar)
    if hazard.variant == "peek":
        return _peek_first(run, editor, restore, each)
    return _renew_iterator(run, editor, restore, each)


def _renew_iterator(run: Run, editor: Editor, restore: Event, each: Pass) -> Fix:
    """Make the iterator again after the load. Moving the first one would shift the draws of a first run."""
    stale = next(view for view in each.views if view.made.time < restore.time)
    if any(stale in other.views and other.taken.time < restore.time for other in run.timeline.trace.passes):
        raise NoFixError("a batch is taken from the iterator before the load")
    for site in restore.place.callers():
        home = _home(run, stale, site, restore)
        if home is None or isinstance(site.statement, cst.BaseCompoundStatement):
            continue
        if stale.sources != (each.source,) or stale.made.place.callee != "iter" or not stale.homes:
            code = _same_again(editor, stale, site)
        elif site is restore.place and (loader := load_receiver(run, editor, restore)):
            code = f"iter({loader})"
        else:
            code = f"iter({sole_name(run, each.source, Spot(site, restore.time, restore.guard))})"
        editor.insert_after(_whole_restore(editor, site, restore), f"{home} = {code}")
        return editor.fix("Make the iterator after the load", changes_draws=site is not restore.place)
    raise NoFixError("the iterator cannot be reached from the load")


def _whole_restore(editor: Editor, site: Place, restore: Event) -> Statement:
    """The statement that loads; or the loop round it, which goes over several objects."""
    statement = statement_at(editor, site)
    loop = editor.view(statement).enclosing(statement, cst.For)
    return loop if loop and not restore.loops else statement


def _home(run: Run, stale: View, site: Place, restore: Event) -> str | None:
    """The one variable or attribute that holds the iterator and can be assigned at `site`."""
    # A generator expression holds its iterator out of sight, so its variable is found by its statement.
    writes = (
        write for write in run.timeline.events(Kind.ASSIGN) if write.place.statement is stale.made.place.statement
    )
    homes = stale.homes or [write.cell for write in writes if write.cell and isinstance(write.value, Suspended)]
    own = [cell for cell in homes if cell.owner is site.frame or isinstance(cell.owner, Value)]
    return cell_expression(run, own[0], Spot(site, restore.time, restore.guard)) if len(own) == 1 else None


def _same_again(editor: Editor, stale: View, site: Place) -> str:
    """The code that made the iterator, if it means the same at the load."""
    place, receiver = stale.made.place, site.frame.receiver
    statement = statement_at(editor, place)
    if not isinstance(statement, cst.Assign):
        raise NoFixError("the iterator is not simply assigned")
    node = statement.value
    view = editor.view(node)
    own = view.names.locals(view.names.scope(node)) - {"self"}
    same_object = receiver is not None and receiver is place.frame.receiver and not view.names.read(node) & own
    if assigned_to(editor, node) is None or not (site.frame is place.frame or same_object):
        raise NoFixError("the iterator cannot be made in the same way at the load")
    return editor.code(node)


def _peek_first(run: Run, editor: Editor, restore: Event, peek: Pass) -> Fix:
    pair = apart(editor, restore.place, peek.taken.place)
    calls = editor.view(pair.second).walk(pair.second, cst.Call)
    if peek.own or any(editor.code(call.func) not in ("next", "iter") for call in calls):
        raise NoFixError(f"`{peek.taken.place.code}` does more than look at a batch, so it cannot move above the load")
    editor.move(pair.second, before=pair.first)
    passed = caused_by(run, editor, pair.frame, [pair.first, *pair.between], Kind.SEED, *MAY_DRAW)
    return editor.fix("Peek before the load", changes_draws=bool(in_first_run(run, passed, restore)))


def _hand_iterator_to_bar(editor: Editor, loader: Loader, bar: View) -> Fix:
    """A bar that calls `iter` twice gets the same iterator both times."""
    if loader.epoch_loop and loader.epoch_loop not in bar.made.loops:
        raise NoFixError("the bar serves several epochs, and an iterator would last for one")
    call = editor.find(bar.made.place.location, cst.Call)
    source = given(editor, call, "iterable", 0)
    keep_total(editor, loader, call, editor.code(source))
    editor.embed(source, "iter($)")
    return editor.fix("Give the bar the loader's iterator", changes_draws=True)


def _renew_sampler_iterator(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    restore = next(event for event in run.timeline.events(Kind.RESTORE) if event.place is hazard.place)
    call = editor.find(restore.place.location, cst.Call)
    iterator = restore.subject
    name = hazard.fields["name"]
    instead = f"{name} = iter(sampler)  # over the same sampler\n{restore.place.code}"
    if not isinstance(iterator, View) or not isinstance(call.func, cst.Attribute):
        raise NoFixError("the iterator has no name", instead=instead)
    if any(cell.owner is not restore.place.frame for cell in iterator.homes) or len(iterator.homes) != 1:
        raise NoFixError(f"`{name}` has other names, which would keep the used iterator", instead=instead)
    sampler = name_of(run, iterator.sources[0], restore)
    if sampler is None:
        raise NoFixError(f"no variable holds the sampler that `{name}` goes through", instead=instead)
    editor.insert_before(call, f"{editor.code(call.func.value)} = iter({sampler})")
    return editor.fix("Load the state into a new iterator")
