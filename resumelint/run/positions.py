"""Whether a loader's position in its pass is kept, and by what."""

from resumelint.run.attributes import state_changes
from resumelint.run.context import building, is_within, outlives_loop
from resumelint.run.library_options import ignored_by_trainer
from resumelint.run.loaders import Loader
from resumelint.run.pipelines import is_resampled
from resumelint.run.run import Run
from resumelint.run.stakes import is_missing
from resumelint.run.states import State, contents
from resumelint.trace.events import Event, Kind, Pass
from resumelint.trace.logic import NEVER, Guard
from resumelint.trace.values import Const, Object, Suspended, Value, View, constant, descendants


def finds_own_place(loader: Loader) -> bool:
    """A resume may find its place without the loader's state: by skipping, by an offset, or out of sight."""
    return bool(loader.skips) or loader.offset or loader.hidden


def restored_stateful_loaders(run: Run) -> list[Loader]:
    """Those that are given their state, and find their place by going through their sampler again."""
    return [loader for loader in run.loaders if loader.state.has("replays-sampler") and loader.state.restores]


def replays_from_start(run: Run, loader: Loader) -> bool:
    """A resume goes through every batch since the very first again, and so draws every order again."""
    return bool(loader.skips) and not any(each.restored for each in run.counters if each.loop is loader.epoch_loop)


def is_state_ignored(run: Run, loader: Loader) -> bool:
    return bool(run.managed and loader.state.has("stateful") and ignored_by_trainer(run).affected)


def position_lost(run: Run, loader: Loader) -> Guard:
    """The condition under which it is proved that no checkpoint holds the position, and that nothing rebuilds it."""
    state = loader.state
    kept_by_part = any(_keeps(run, loader, part) for part in loader.parts[1:])
    if kept_by_part or finds_own_place(loader) or not _has_position(run, loader):
        return NEVER
    used = run.timeline.all(loader.guard, run.resuming)
    if not state.saves:
        return used if run.saved(state).no else NEVER
    # A library that saves it only with an option on does not with the option off.
    left_out = run.logic.any(run.logic.negate(entry.for_loaders) for _, entry in state.saves)
    return used if is_state_ignored(run, loader) else run.timeline.all(used, left_out)


def _has_position(run: Run, loader: Loader) -> bool:
    """It is known for a loader, lasts for at least an epoch, and is no endless stream of draws."""
    state, built = loader.state, building(loader.state)
    if not (state.model or loader.prepared or state.restores) or is_resampled(run, loader):
        return False
    if built and not (outlives_loop(run, state) or "generator" in built.modes or loader.epoch_loop in built.loops[-1:]):
        return False
    loops = [loop for draw in run.events(Kind.DRAW) if "data" in draw.modes for loop in draw.loops[1:]]
    is_stream = bool(loader.datasets) and all(dataset.has("iterable") for _, dataset in loader.datasets)
    return not (is_stream and any(constant(loop.limit) is True for loop in loops))


def _keeps(run: Run, loader: Loader, part: State) -> bool:
    """The sampler or dataset is saved, or saves itself; or it is the user's own, and is judged by itself."""
    if part.saves or (part.restores and not is_missing(run, part)):
        return True
    is_judged = any(part is each for _, each in loader.samplers) and not loader.state.has("stateful")
    writes = any(is_within(save.place, part.value) for save in run.saves if run.inside(save))
    return writes or (is_judged and bool(state_changes(run, part)))


def unloaded_positions(run: Run) -> list[tuple[State, Event]]:
    """Attributes that come along with each batch, and that `state_dict` gives but `load_state_dict` passes over."""
    timeline, found = run.timeline, []
    fetches = {each.place.statement for each in run.events(Kind.ASSIGN) if each.value in run.loss_parts}
    fetches -= {each.place.statement for each in run.events(Kind.BACKWARD, Kind.STEP)}
    for state in (each for each in run.with_role("custom") if each.restores and not each.hidden):
        load = state.method("load_state_dict")
        if load is None or "__dict__" in load.summary.own_reads:
            continue
        earlier = {each.name: each.value for each in filter(run.before, timeline.about(state.value, Kind.STORE))}
        for change in state_changes(run, state):
            is_touched = {change.name, "*"} & (load.summary.own_writes | load.summary.own_reads)
            start = earlier.get(change.name)
            if change.place.statement in fetches and not is_touched and start and not run.checkpoints.is_loaded(start):
                found += [(state, change)] if _opens_stream(run, start) else []
    return found


def _opens_stream(run: Run, start: Value) -> bool:
    streams = [each.value for each in filter(run.before, run.timeline.events(Kind.ASSIGN)) if each.value]
    generators = (part for value in streams for part in descendants(value) if isinstance(part, Suspended))
    return not isinstance(start, Const) and any(start in each.args for each in generators)


def is_position(run: Run, state: State) -> bool:
    """It is a part of a loader, and its state is the position that the loader's rules ask about."""
    for loader in run.loaders:
        is_dataset = state.role == "dataset" and any(state.value in contents(each.value) for _, each in loader.datasets)
        if is_dataset or state in loader.parts[1:]:
            is_expected = bool(loader.mid_saves) and (is_dataset or loader.state.has("stateful"))
            return is_expected or bool(loader.skips) or loader.offset
    return False


def feeds_only_evaluation(run: Run, state: State, changes: list[Event]) -> bool:
    """It is a source of batches that moves only while gradients are off, and training's loaders do not hold it."""
    if state.role == "custom" or not all("no_grad" in change.modes for change in changes):
        return False
    given = [each.value for loader in run.loaders for each in (*loader.parts, *(data for _, data in loader.datasets))]
    return bool(given) and state.value not in contents(*given)


def started_at(run: Run, loader: Loader) -> int:
    """When its first iterator is made. A bare `state_dict()` after its restore makes the one that the loop uses."""
    captures = run.timeline.about(loader.state.value, Kind.CAPTURE)
    taken = [event for restore in loader.state.restores[-1:] for event in captures if event.time > restore.time]
    return min(event.time for event in (*taken, *(each.opened for each in loader.passes)))


def peek_before(run: Run, loader: Loader, training: Pass) -> Pass | None:
    """A pass between the loader's restore and training's own, which uses up the restored position."""
    if not loader.resumes_mid_epoch or not loader.state.has("replays-sampler") or loader.prepared:
        return None
    restore = loader.state.restores[-1]
    peeks = (each for each in loader.side_passes if restore.time < each.opened.time < training.opened.time)
    possible = (each for each in peeks if run.timeline.possible(each.taken.guard, restore.guard))
    return next((each for each in possible if "generator" not in each.taken.modes), None)


def stateless_class(run: Run, dataset: State) -> str:
    """Its class's name, if that is in sight and neither it nor what its `__iter__` gives has state methods."""
    value, method = dataset.value, dataset.method("__iter__")
    may_be_stateful = dataset.has("stateful") or dataset.defines("state_dict") or dataset.defines("__getattr__")
    if not isinstance(value, Object) or not value.cls or value.cls.foreign or method is None or may_be_stateful:
        return ""
    frames = (event.place.frame for event in run.timeline.trace.events)
    frame = next((each for each in frames if each.receiver is value and each.function is method), None)
    results = [each for _, result in frame.returns for each in run.timeline.values(result)] if frame else []
    results += [source for each in results if isinstance(each, View) for source in each.sources[:1]]
    objects = (each for each in results if isinstance(each, Object))
    may_have_state = any(each.opaque or (each.cls and each.cls.member("state_dict")) for each in objects)
    return value.cls.node.name.value if frame and not may_have_state else ""


def earlier_use(run: Run, restore: Event) -> Event | None:
    """Where items were taken from the stateful sampler's iterator that this restore goes into."""
    iterator = restore.subject
    if not isinstance(iterator, View) or iterator.kind != "iter":
        return None
    model = run.roles.model_of(iterator.sources[0])
    passes = run.timeline.trace.passes if model and model.role == "sampler" and "stateful" in model.traits else ()
    return next((each.taken for each in passes if iterator in each.views and each.taken.time < restore.time), None)
