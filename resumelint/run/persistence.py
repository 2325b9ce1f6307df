"""Whether a piece of state is saved, and whether it is restored."""

from resumelint.run.answers import NO, Answer
from resumelint.run.base_weights import is_passed_over
from resumelint.run.checkpoints import Origin, is_text
from resumelint.run.context import any_of, building, is_after_block, is_within, may_follow
from resumelint.run.core import Core
from resumelint.run.paths import Match, file_name, is_literal
from resumelint.run.states import State, contents, sources
from resumelint.trace.events import Entry, Event, Kind
from resumelint.trace.logic import ALWAYS
from resumelint.trace.values import Const, Object, Reach, Snapshot, Value, is_term

_NETWORKS = ("model", "custom")


def saved(run: Core, state: State) -> Answer:
    if state.saved:
        return Answer(True, state.saved_at)
    if (unseen := run.unseen.saves(state)).unknown:
        return unseen
    if run.checkpoint is None:
        return Answer(None, why="the checkpoint is written out of sight")
    if _is_on_ranks_that_never_save(run, state):
        return Answer(None, why="another process writes the checkpoint")
    # One of its own methods writes a file, and it is not the trainer.
    saves_itself = any(is_within(save.place, state.value) for save in run.saves)
    if (
        (saves_itself and not is_within(run.loop.place, state.value))
        or _may_be_saved_as_another(run, state)
        or _is_read_from_an_entry(run, state)
        or _has_file_written_unseen(run, state)
        or (state.role == "ema" and (_is_copied_to_be_saved(run, state) or _passes_through_network(run, state)))
    ):
        return Answer(None, why="it may be part of an entry that is not followed")
    return NO


def restored(run: Core, state: State) -> Answer:
    is_left = is_passed_over(run, state)
    if state.restored and not is_left:
        return Answer(True, state.restored_at)
    if _is_filled_by_hand(run, state):
        return Answer(None, why="its tensors are filled one by one, in a way that is not followed")
    if is_left:
        return NO
    if run.unseen.may_restore(state, run.resuming):
        return Answer(None, why="its saved state goes into code that is not followed")
    if may_be_loaded(run, state):
        return Answer(None, why="it is loaded, but other training may come between")
    if _is_filled_unawares(run, state):
        return Answer(None, why="it is handed to a load before anything shows what it is")
    return NO


def may_be_loaded(run: Core, state: State) -> bool:
    """A checkpoint is loaded into it before the loop, though other training may come between."""
    loads = (each for member in state.members for each in run.timeline.about(member, Kind.RESTORE))
    return any(run.may_lead_to_loop(each) and run.checkpoints.origins(each.value) for each in filter(run.before, loads))


def _is_filled_by_hand(run: Core, network: State) -> bool:
    """As by `tensor[:] = file.get_tensor(name)`, for the items of its `state_dict` or its parameters."""
    stores = filter(run.before, run.timeline.events(Kind.STORE)) if network.role == "model" else ()
    return any(
        is_term(store.subject, "element", "item")
        and not isinstance(store.value, Const)
        and network.value in sources(store.subject or Value())
        and run.timeline.possible(store.guard, run.resuming)
        and not run.timeline.follows(run.loop.guard, store.guard)
        for store in stores
    )


def _is_filled_unawares(run: Core, state: State) -> bool:
    """A library restores the objects of a dict in place, and only the loop gives away that this one has state."""
    if isinstance(state.value, Object) and not state.value.opaque:
        return False
    loads = filter(run.before, run.timeline.events(Kind.LOAD))
    return any(entry.value in state.members for load in loads for entry in load.entries)


def _may_be_saved_as_another(run: Core, state: State) -> bool:
    others = [each for each in run.states.values() if each.saves]
    if state.role == "optimizer" and any(_is_part_of(state, each) for each in others):
        return True
    return state.model is None and any(_may_be_same(run, state, each) for each in others)


def _is_copied_to_be_saved(run: Core, average: State) -> bool:
    """The loop loads its weights into another object, which is saved and is not the one that trains."""
    its_own = Reach({*average.members, *contents(average.value)}.__contains__)
    copies = (run.states.get(each.subject or Value()) for each in run.events(Kind.RESTORE) if its_own(each.value))
    return any(copy and copy is not average and copy.saves and not run.roles.is_trained(copy.value) for copy in copies)


def _passes_through_network(run: Core, average: State) -> bool:
    """It stands in for a network's weights as those are saved, and a resume builds it once it has loaded that file."""
    timeline, its_own = run.timeline, Reach(average.members.__contains__)
    swaps = [use for use in timeline.about(average.value, Kind.USE) if run.inside(use)]
    swaps += [
        change
        for change in run.events(Kind.MUTATE)
        if change.name == "copy_" and any(map(its_own, change.args or ())) and not its_own(change.subject)
    ]
    built = building(average)
    loads = (load for load in timeline.events(Kind.LOAD) if built and load.time < built.time and load.value)
    read = {save for load in loads for save in run.checkpoints.sources(load.value)} if swaps else set()
    held = (entry.value for save in read if run.inside(save) for entry in save.entries)
    taken = (each.event for each in held if isinstance(each, Snapshot) and run.roles.of.get(each.owner) in _NETWORKS)
    return any(_is_swapped_in(run, average, swaps, event) for event in taken)


def _is_swapped_in(run: Core, average: State, swaps: list[Event], taken: Event) -> bool:
    """One of the swaps is made just for this, and is not taken back first."""
    timeline = run.timeline
    ends = [*run.events(Kind.MUTATE, Kind.RESTORE, Kind.STEP), *timeline.about(average.value, Kind.CALL)]
    return any(
        not any(each.time < taken.time and each not in swaps and may_follow(run, swap, each) for each in ends)
        for swap in swaps
        if may_follow(run, swap, taken) and not is_after_block(taken, swap)
    )


def _is_on_ranks_that_never_save(run: Core, state: State) -> bool:
    """The process that saves has built an object of its own in its place."""
    is_apart = not run.timeline.possible(state.built_guard, any_of(run, run.resume_saves))
    return is_apart and run.timeline.depends(state.built_guard, run.timeline.ranked, run.loop.guard)


def _is_read_from_an_entry(run: Core, state: State) -> bool:
    """Something that we cannot identify is written under the key that it is restored from."""
    for event in state.restores:
        origins = _read_from(run, event)
        written = [entry for origin in origins for entry in _written_as(run, state, origin)]
        if not origins or any(run.timeline.possible(entry.guard, event.guard) for entry in written):
            return True
    return state.restored and not state.restores


def _has_file_written_unseen(run: Core, state: State) -> bool:
    """It is restored from a file of its own, whose name the loop gives to unseen code, such as a background writer."""
    patterns = run.checkpoints.paths.patterns
    loads = (origin.load for event in state.restores for origin in _read_from(run, event) if not origin.keys)
    names = set(filter(is_literal, (file_name(each) for load in loads if load for each in patterns(load.path))))
    given = (arg for call in run.events(Kind.CALL) if len(list(call.args or ())) > 1 for arg in call.args or ())
    return bool(names) and any(file_name(each) in names for arg in given for each in patterns(arg))


def _read_from(run: Core, restore: Event) -> list[Origin]:
    """What a restore reads; where it takes the state of another object, what that was loaded from."""
    before = [
        event for state in run.states_in(restore.value) for event in run.timeline.about(state.owner, Kind.RESTORE)
    ]
    events = [restore, *(event for event in before if event.time < restore.time)]
    return next(filter(None, (run.checkpoints.origins(event.value, event.guard) for event in events)), [])


def _is_part_of(optimizer: State, other: State) -> bool:
    """An optimizer that wraps others may be saved through them."""
    is_attribute = is_term(other.value, "attr") and optimizer.value in sources(other.value)
    given = optimizer.value.args if isinstance(optimizer.value, Object) and optimizer.value.opaque else ()
    return is_attribute or (other.role != "model" and other.value in contents(optimizer.value, *given))


def _may_be_same(run: Core, state: State, other: State) -> bool:
    """The other is saved, but is only some item of an unseen collection, which may hold the thing."""
    if other.active or not is_term(other.value, "element", "item", "any"):
        return False
    return any(run.timeline.possible(entry.guard, run.in_use(state) or ALWAYS) for _, entry in other.saves)


def _written_as(run: Core, state: State, origin: Origin) -> list[Entry]:
    if origin.keys:
        written = [entry for _, entry in run.checkpoints.written(origin)]
        return [entry for entry in written if not (state.role == "ema" and _is_raw_weights(run, entry))]
    # A whole file, or all of a checkpoint, is handed to it. A library's object takes a file that holds nothing else.
    saves = run.checkpoints.sources(origin.root)
    exact = [save for save in saves if save in run.saves and run.checkpoints.match(origin.root, save) is Match.YES]
    if alone := [entry for save in exact for entry in save.entries if not entry.keys and "registry" not in save.traits]:
        return alone
    if state.role != "custom" and not state.defines("load_state_dict"):
        saves = [
            save for save in saves if not is_text(save) and not any(_is_known_state(run, each) for each in save.entries)
        ]
    entries = [entry for save in saves for entry in save.entries if not isinstance(entry.value, Const)]
    return [entry for entry in entries if not _is_known_state(run, entry)]


def _is_known_state(run: Core, entry: Entry) -> bool:
    return any(state.owner in run.states for state in run.states_in(entry.value))


def _is_raw_weights(run: Core, entry: Entry) -> bool:
    """It is the state of a network into which the loop never swaps other weights."""
    owner = entry.value.owner if isinstance(entry.value, Snapshot) else None
    if owner is None or run.roles.of.get(owner) != "model":
        return False
    return not any(owner in sources(event.subject or Value()) for event in run.events(Kind.RESTORE, Kind.MUTATE))
