"""A script may resume in several ways, and each has to restore all of the state."""

from collections.abc import Iterator

from resumelint.run.context import any_of, asks_to_resume, loads_behind
from resumelint.run.counters import Counter
from resumelint.run.paths import Match
from resumelint.run.run import Run
from resumelint.run.stakes import at_stake
from resumelint.run.states import State, parts_of
from resumelint.trace.events import Event, Kind, Place
from resumelint.trace.logic import Guard
from resumelint.trace.values import Const, Loaded, Object, Reach, Value, is_term


def branch_without(run: Run, state: State) -> Place | None:
    """Where training goes on from a file that holds the state, under a condition that excludes its restores."""
    timeline = run.timeline
    for event, load, when in _ways_past(run, state):
        holding = [entry.guard for save, entry in state.saves if save in run.checkpoints.sources(load.value)]
        is_used = timeline.possible(when, run.loop.guard, any_of(run, state.active), run.logic.any(holding))
        if is_used and at_stake(run, state) and not run.unseen.may_restore(state, when):
            return None if run.unseen.holds(load.value or state.value) else _beside(load, event)
    return None


def only_when_wrapped(run: Run, network: State) -> Event | None:
    """Its weights are restored under one answer to what wraps it, and under the other the optimizer alone is."""
    timeline, others = run.timeline, _optimizer_restores(run)
    asked = {term for op in ("isinstance", "has") for term in timeline.terms(op) if network.value in term.args[:1]}
    if not asked or not others or network.holder or not at_stake(run, network):
        return None
    asks, reading = Reach(asked.__contains__), any_of(run, (load for e in others for load in loads_behind(run, e)))
    resumed = timeline.all(any_of(run, others), network.built_guard, run.loop.guard)
    restores = [each for each in network.restores if timeline.follows(each.guard, reading)]
    restored = any_of(run, restores)
    tests = (atom for atom in timeline.tests(restored, resumed) if atom.term.op == "true")
    answers = [atom.holds for atom in tests if asks(atom.term) or timeline.chosen_by(atom.term, asks)]
    for way in (*answers, run.logic.negate(run.logic.any(answers))) if answers else ():
        when = timeline.all(resumed, way)
        if when and not timeline.possible(when, restored) and not _may_load_otherwise(run, network, restores[0], when):
            return restores[0]
    return None


def _may_load_otherwise(run: Run, network: State, restore: Event, when: Guard) -> bool:
    """The other branch may give the same entry to a part of it, to another name for it, or to unseen code."""
    read = set(run.checkpoints.origins(restore.value))
    events = (each for each in run.timeline.events(Kind.RESTORE) if run.timeline.possible(each.guard, when))
    is_given = any(read.intersection(run.checkpoints.origins(each.value)) for each in events)
    return not read or is_given or run.unseen.may_restore(network, when)


def _beside(load: Event, event: Event) -> Place:
    """The call that leads to the event, in the function that has also led to the load."""
    frames = {place.frame for place in load.place.callers()}
    return next((place for place in event.place.callers() if place.frame in frames), event.place)


def _ways_past(run: Run, state: State) -> Iterator[tuple[Event, Event, Guard]]:
    """Each with its load and its condition: another load, or another branch after the same one."""
    timeline, read = run.timeline, [load for restore in state.restores for load in loads_behind(run, restore)]
    if not read:
        return
    starts = [counter.initial for counter in run.counters if counter.role == "counter"]
    origins = (origin for start in starts for origin in run.checkpoints.origins(start) if origin.keys)
    own = [root.event for root in run.loaded if isinstance(root, Loaded) and _is_its_file(run, root, state)]
    own = [load for load in own if not _leaves_progress(run, starts, load)]
    for load in (load for load in (*own, *(origin.load for origin in origins)) if load and load not in read):
        is_apart = not timeline.possible(load.guard, any_of(run, [*state.restores, *read]))
        if is_apart and (load in own or _gives_a_start(run, starts, load)):
            yield load, load, load.guard
    others = _optimizer_restores(run)
    if not timeline.possible(any_of(run, others), any_of(run, state.restores)):
        # A loop over the checkpoint's entries takes one branch in one turn, and the other in the next.
        turns = {loop for restore in state.restores for loop in restore.loops}
        for each in others:
            loads = (load for load in loads_behind(run, each) if load in read)
            yield from ((each, load, each.guard) for load in loads if turns.intersection(each.loops) <= {*load.loops})


def _gives_a_start(run: Run, starts: list[Value], load: Event) -> bool:
    """Not if the count is taken only where a second look for the checkpoint contradicts the first."""
    parts = parts_of(starts)
    writes = (each for each in run.timeline.events(Kind.ASSIGN) if each.time > load.time and each.value in parts)
    taking = (each for each in writes if any(o.keys and o.load is load for o in run.checkpoints.origins(each.value)))
    first = next(taking, load)
    return run.timeline.possible(_if_answers_stay(run, run.logic.both(first.guard, load.guard)))


def _if_answers_stay(run: Run, when: Guard) -> Guard:
    """The condition, given that unseen code answers alike each time one call asks, as whether a file exists."""
    logic, first = run.logic, dict[object, Guard]()
    for atom in run.timeline.tests(when):
        answer = atom.term.args[0]
        if isinstance(answer, Object) and answer.opaque and not answer.built.loops:
            same = first.setdefault((answer.built.place.node, atom.term.op, *atom.term.args[1:]), atom.holds)
            differs = logic.either(logic.without(same, atom.holds), logic.without(atom.holds, same))
            when = logic.without(when, differs)
    return when


def _leaves_progress(run: Run, starts: list[Value], load: Event) -> bool:
    """Other ways restore a count. This one restores none, nor an optimizer, so it starts a new run from the weights."""
    is_blurred = Reach(lambda value: is_term(value, "any"))  # it no longer tells which way gives which count
    here = (value for start in starts for value in run.timeline.values(start, load.guard) if not is_blurred(value))
    goes_on = any(map(run.progress, here)) or run.timeline.possible(load.guard, any_of(run, _optimizer_restores(run)))
    return not goes_on and any(map(run.restores_into, starts))


def _optimizer_restores(run: Run) -> list[Event]:
    return [restore for each in run.with_role("optimizer") for restore in each.restores]


def _is_its_file(run: Run, root: Loaded, state: State) -> bool:
    """The loop saves the state to that very file, or a resume is asked for; and more than weights is read from it."""
    checkpoints = run.checkpoints
    saves = [save for save, _ in state.saves if run.inside(save)]
    entries = (entry for save in saves for entry in save.entries if entry.keys)
    beyond_weights = {entry.keys[0] for entry in entries if checkpoints.is_training_state(entry)}
    return bool(beyond_weights & checkpoints.keys_taken(root)) and _is_meant_to_resume(run, root.event, saves)


def _is_meant_to_resume(run: Run, load: Event, saves: list[Event]) -> bool:
    is_same = any(load.value and run.checkpoints.match(load.value, save) is Match.YES for save in saves)
    return is_same or (asks_to_resume(run, load) and run.timeline.possible(load.guard, run.resuming))


def load_without(run: Run, counter: Counter) -> Event | None:
    """A load that gives the optimizer back and leaves the counter at its first value, unlike another."""
    timeline, read = run.timeline, [origin.load for origin in counter.origins if origin.load and origin.keys]
    saves = [save for save, _ in counter.saves if run.inside(save)]
    for restore in _optimizer_restores(run) if read else ():
        for load in loads_behind(run, restore):
            starts = timeline.values(counter.initial, timeline.all(restore.guard, run.loop.guard))
            is_apart = bool(starts) and not timeline.possible(load.guard, any_of(run, read))
            its_saves = [save for save in saves if save in run.checkpoints.sources(load.value)]
            is_fresh = is_apart and all(isinstance(start, Const) for start in starts)
            if is_fresh and its_saves and _is_meant_to_resume(run, load, its_saves):
                return load
    return None
