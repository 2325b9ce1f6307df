"""What undoes a restore before training begins."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from resumelint.run.checkpoints import is_text
from resumelint.run.context import building, may_follow
from resumelint.run.counters import Counter
from resumelint.run.run import Run
from resumelint.run.statefulness import from_current_rate, is_fixed, is_memoryless, option_stores, schedulers_of
from resumelint.run.states import State, sources
from resumelint.run.trees import states_in_result
from resumelint.trace.events import Event, Frame, Kind, Place
from resumelint.trace.values import Choice, Lineage, Loaded, Object, Value, descendants, is_term


class Overwrite(NamedTuple):
    restore: Event
    place: Place


def overwrites(run: Run, state: State) -> Iterator[Overwrite]:
    """At most one of each kind."""
    kinds = [_rebuilt(run, state), _rebound(run, state)]
    if state.restores and state.saves and state.role == "model":
        kinds += [_initialised(run, state), _loaded_over(run, state)]
    if state.restores and state.role == "dataset" and state.has("stream"):
        kinds.append(_transformed(run, state))
    return filter(None, (next(kind, None) for kind in kinds))


def _always(run: Run, restore: Event, undo: Event) -> bool:
    """It follows the restore whatever the flags; under a flag, the reset is asked for."""
    is_between = restore.time < undo.time < run.loop.start
    return is_between and run.timeline.follows(run.timeline.all(restore.guard, run.loop.guard), undo.guard)


def _assignments(run: Run, state: State) -> list[Event]:
    """Where it is put into a variable or an attribute."""
    return run.timeline.once("assignments", lambda: _by_value(run)).get(state.value, [])


def _by_value(run: Run) -> dict[Value, list[Event]]:
    found: dict[Value, list[Event]] = {}
    options = cache(lambda value: list(descendants(value, lambda each: not isinstance(each, Choice))))
    for write in run.timeline.events(Kind.ASSIGN):
        for value in options(write.value) if write.value and write.value.tracked else ():
            found.setdefault(value, []).append(write)
    return found


def _rebuilt(run: Run, new: State) -> Iterator[Overwrite]:
    """A new object, made without the old one, is put where the restored one was."""
    value = new.value
    if new.restored or not isinstance(value, Object) or value.copy_of or any(map(run.progress, value.args)):
        return
    if not (new.active or run.roles.is_trained(value) or any(loader.state is new for loader in run.loaders)):
        return
    for old in (each for each in run.with_role(new.role) if each.restores and each.value not in value.args):
        if may_follow(run, restore := old.restores[-1], value.built) and not run.in_use(old):
            earlier = _assignments(run, old)
            for write in _assignments(run, new):
                replaces = any(_replaces(write, each) for each in earlier)
                if replaces and _always(run, restore, write) and not run.unseen.may_restore(new):
                    yield Overwrite(restore, write.place)


def _replaces(write: Event, earlier: Event) -> bool:
    """A loop's variable holds one object after another, and none takes the place of the one before."""
    is_local = write.cell is not None and isinstance(write.cell.owner, Frame)
    is_in_turn = is_local and write.place.node is earlier.place.node
    return earlier.cell is write.cell and earlier.time < write.time and not is_in_turn


def _rebound(run: Run, state: State) -> Iterator[Overwrite]:
    """Its variable is given the restored value, and then one that owes nothing to the checkpoint."""
    if not isinstance(state.value, Lineage) or not run.restored(state).no:
        return
    writes = [write for write in state.value.home.writes if run.before(write)]
    restores = [write for write in writes if state in states_in_result(run, write.value or Value())]
    later = [write for write in writes if restores and write.time > restores[-1].time]
    if later and _always(run, restores[-1], later[0]):
        yield Overwrite(restores[0], later[0].place)


def _initialised(run: Run, model: State) -> Iterator[Overwrite]:
    """Its weights are drawn anew: all of them, or in a loop or a function whose tests only pick out the layers."""
    timeline, restore = run.timeline, model.restores[-1]
    layers = [model.value, *(each.value for each in run.states.values() if each.holder is model)]
    loaded = {each for each in layers if not (isinstance(each, Object) and each.built.time > restore.time)}
    for event in filter(run.before, timeline.events(Kind.INITIALISE)):
        if not may_follow(run, restore, event) or loaded.isdisjoint(sources(event.subject or Value())):
            continue
        by_type = all(is_term(atom.term.args[0], "isinstance") for atom in timeline.tests(event.guard, restore.guard))
        for_layers = timeline.follows(restore.guard, event.loops[0].guard) if event.loops else by_type
        if for_layers or _always(run, restore, event):
            callers = (each for each in event.place.callers() if each.frame.entered <= restore.time)
            yield Overwrite(restore, next(callers, event.place))


def _loaded_over(run: Run, model: State) -> Iterator[Overwrite]:
    """The weights that a first run starts from are loaded after those of the checkpoint."""
    *earlier, last = model.restores
    own = [event for event in earlier if any(each.root in run.loaded for each in run.checkpoints.origins(event.value))]
    origin = run.checkpoints.origin(last.value or Value())
    foreign = origin is not None and not any(save in run.saves for save in run.checkpoints.sources(origin.root))
    if own and foreign and last.place.argument("strict") is last.place and _always(run, own[-1], last):
        yield Overwrite(own[-1], last.place)


def _transformed(run: Run, stream: State) -> Iterator[Overwrite]:
    """A stream that is made from a restored one, and put in its place, starts from the beginning."""
    restore, writes = stream.restores[-1], _assignments(run, stream)
    for note in (each for each in run.timeline.about(stream.value, Kind.NOTE) if _always(run, restore, each)):
        before = {write.cell for write in writes if write.time < note.time}
        if any(write.cell in before and write.place.statement is note.place.statement for write in writes):
            yield Overwrite(restore, note.place)


def _is_configured(run: Run, write: Event, first: Value | None) -> bool:
    """Constants, options and config files alone decide its value, or it is the one that a first run starts from."""
    timeline, checkpoints = run.timeline, run.checkpoints

    def is_open(part: Value) -> bool:
        if isinstance(part, Loaded):
            return part in run.loaded or not is_text(part.event) or checkpoints.is_own(part)
        return part in run.states or run.unseen.gives(part) or is_term(part, "method") or timeline.varies(part)

    values = timeline.values(write.value, timeline.all(write.guard, run.resuming))
    return bool(values) and not any(
        run.progress(value) or (value is not first and any(map(is_open, descendants(value)))) for value in values
    )


def rate_reset(run: Run, optimizer: State) -> Overwrite | None:
    """The configured rate is written over one that training has moved, and the next update goes by it."""
    steps = [step for step in optimizer.active if step.kind is Kind.STEP]
    if not (optimizer.restores and steps):
        return None
    restore, stores = optimizer.restores[-1], option_stores(run, optimizer, "lr")
    earlier = [store for store in stores if run.before(store)]
    if not earlier or not _always(run, restore, reset := earlier[-1]):
        return None
    if not _is_configured(run, reset, optimizer.argument("lr")):
        return None
    schedulers = schedulers_of(run, optimizer)
    if any(not each.model or not (each.restores or is_memoryless(run, each)) for each in schedulers):
        return None  # a schedule that starts over, or whose class is not known, may well need its first rate
    rates = [store for store in run.timeline.events(Kind.STORE) if store.name == "lr"]
    setting = [store for store in rates if not from_current_rate(store.value)]
    setting += [event for each in schedulers for event in run.timeline.about(each.value, Kind.STEP)]
    setting += filter(None, map(building, schedulers))
    if any(reset.time < event.time < steps[0].time for event in setting):
        return None
    by_hand = (from_current_rate(each.value) or run.timeline.varies(each.value) for each in stores if run.inside(each))
    is_moved = any(by_hand) or any(each.active and not is_fixed(run, each) for each in schedulers)
    return Overwrite(restore, reset.place) if is_moved else None


def reset_of(run: Run, counter: Counter) -> Overwrite | None:
    """The variable that it starts from is restored, and then set to a constant or from the options."""
    for cell in () if counter.restored else counter.start_cells:
        writes = [write for write in cell.writes if run.before(write) and run.timeline.possible(write.guard)]
        loaded = [write for write in writes if run.restores_into(write.value)]
        if loaded and _always(run, loaded[-1], writes[-1]) and _is_configured(run, writes[-1], writes[0].value):
            return Overwrite(loaded[-1], writes[-1].place)
    return None
