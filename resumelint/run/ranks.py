"""State that differs from process to process, and restores that only some processes make."""

from resumelint.run.context import any_of, loads_behind
from resumelint.run.randomness import effective_draws, orders_from
from resumelint.run.run import Run
from resumelint.run.stakes import at_stake
from resumelint.run.states import State
from resumelint.trace.events import Entry, Event, Kind
from resumelint.trace.values import (
    UNKNOWN_KEY,
    Loaded,
    Object,
    Rank,
    Reach,
    Snapshot,
    Term,
    Value,
    descendants,
    is_term,
)

_BY_LIBRARY = frozenset({"per-rank", "delegated", "registry", "managed"})
_SENDING = ("broadcast", "broadcast_object_list", "scatter", "scatter_object_list", "send", "isend", "send_object_list")
_EXCHANGES = frozenset(f"torch.distributed.{name}" for name in _SENDING)


def own_seed(run: Run, generator: State) -> Event | None:
    """The seed that gives each process a stream of its own, if training draws from that stream."""
    seeds = [seed for member in generator.members for seed in run.timeline.about(member, Kind.SEED)]
    last = max((seed for seed in seeds if seed.time < run.loop.end), key=lambda seed: seed.time, default=None)
    if last is None or run.inside(last) or not run.timeline.ranked(last.value) or run.progress(last.value):
        return None
    if any(each.time < last.time and run.timeline.possible(each.guard, last.guard) for each in generator.restores):
        return None
    is_drawn = effective_draws(run, generator.value) or any(
        orders_from(run, each, generator.value) for each in run.loaders
    )
    return last if is_drawn else None


def shared_entry(run: Run, state: State) -> Entry | None:
    """The entry in which one process saves its own state, and from which all of them are restored."""
    ranked = run.timeline.ranked
    for restore in state.restores:
        loads = loads_behind(run, restore)
        if not loads or any(map(ranked, (restore.value, *(load.path for load in loads)))):
            return None
        if run.timeline.depends(restore.guard, ranked, run.loop.guard):
            return None
    saves = [(save, entry) for save, entry in state.saves if save in run.resume_saves]
    is_single = all(_is_one_copy(run, save, entry) for save, entry in saves)
    return saves[0][1] if saves and state.restores and is_single else None


def _is_one_copy(run: Run, save: Event, entry: Entry) -> bool:
    if save.traits & _BY_LIBRARY or UNKNOWN_KEY in entry.keys or run.timeline.ranked(save.path):
        return False
    parts = descendants(entry.value)
    if any(is_term(part, "gathered") or (isinstance(part, Object) and part.opaque) for part in parts):
        return False
    return run.timeline.depends(save.guard, run.timeline.ranked, run.loop.guard)


def restored_by_some(run: Run) -> list[State]:
    """The state that all processes train, and that a test of the rank keeps some of them from restoring."""
    states = [each for each in run.with_role("optimizer", "model", "scheduler", "scaler") if each.restores]
    found = [state for state in states if _leaves_ranks_out(run, state) and not _may_be_passed_on(run, state)]
    return [state for state in found if run.timeline.possible(at_stake(run, state))]


def _leaves_ranks_out(run: Run, state: State) -> bool:
    logic, restored = run.logic, any_of(run, state.restores)
    used = logic.both(any_of(run, run.updates if state.role == "model" else state.active), state.built_guard)
    for atom in run.timeline.tests(restored, run.loop.guard):
        if atom.term.op in ("==", "in", "<", "true") and _is_about_rank(run, atom.term.args):
            holds = run.timeline.true(atom.term.args[0]) if atom.term.op == "true" else atom.holds
            for others in (holds, logic.negate(holds)):
                if not logic.meet(restored, others) and logic.meet(used, others):
                    return True
    return False


def _is_about_rank(run: Run, sides: tuple[Value, ...]) -> bool:
    """The rank itself is tested, and not a path or an object that was made from it."""
    return any(isinstance(option, Rank) for side in sides for option in _bare(run, side))


def _bare(run: Run, value: Value) -> list[Value]:
    options = run.timeline.values(value)
    return [
        each
        for option in options
        for each in (_bare(run, option.args[0]) if isinstance(option, Term) and option.op == "int" else [option])
    ]


def _may_be_passed_on(run: Run, state: State) -> bool:
    """The other processes may get it from this one."""
    timeline, first = run.timeline, state.restores[0]
    of_state = Reach(lambda value: value in run.owners or isinstance(value, Snapshot | Loaded))
    later = (call for call in timeline.events(Kind.CALL) if run.before(call) and call.time > first.time)
    if any(of_state(arg) for call in later if call.value not in run.states for arg in call.args or ()):
        return True
    exchanges = (call for call in timeline.terms("call") if getattr(call.args[0], "name", "") in _EXCHANGES)
    if any(of_state(call) and not _is_position(run, call) for call in exchanges):
        return True
    if state.role != "model":
        return state.hidden
    # A wrapper for several processes copies the first one's weights as it is built.
    wraps = [*timeline.notes("wrapped"), *timeline.about(state.value, Kind.PREPARE)]
    return not any(each.subject is state.value for each in wraps) or any(each.time > first.time for each in wraps)


def _is_position(run: Run, exchange: Value) -> bool:
    """All that it sends is read from entries that hold no object's state, as the step is."""
    origins = run.checkpoints.origins(exchange)
    written = [entry for origin in origins for _, entry in run.checkpoints.written(origin)]
    is_plain = all(origin.keys for origin in origins) and not any(run.states_in(entry.value) for entry in written)
    holds_state = any(part in run.owners or isinstance(part, Snapshot) for part in descendants(exchange))
    return bool(written) and is_plain and not holds_state
