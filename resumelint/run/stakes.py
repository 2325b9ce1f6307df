"""What a resume loses with a piece of state, and which state it is proved to lose."""

from itertools import chain

from resumelint.project.key_roles import role_of_state
from resumelint.run.attributes import state_changes
from resumelint.run.base_weights import is_passed_over
from resumelint.run.buffers import changes_in_place
from resumelint.run.context import any_of, is_done_by, outlives_loop
from resumelint.run.randomness import effective_draws, is_reseeded, orders_from
from resumelint.run.run import Run
from resumelint.run.statefulness import is_built_at_step, optimizer_has_state, scaler_has_state, scheduler_has_state
from resumelint.run.states import State, contents
from resumelint.trace.events import Event, Kind
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.values import GlobalRng, Loaded, Object, Reach, Value, owners

LIBRARY_STATE = {"optimizer": optimizer_has_state, "scheduler": scheduler_has_state, "scaler": scaler_has_state}
"""The roles whose state has a library's own form, each with the condition under which it has any."""


def at_stake(run: Run, state: State) -> Guard:
    """The condition under which a resumed run trains otherwise unless it gets this state back."""
    if state.role in LIBRARY_STATE:
        return run.timeline.all(run.in_use(state), LIBRARY_STATE[state.role](run, state))
    if state.role in ("rng", "generator"):
        drawn = run.timeline.possible(any_of(run, effective_draws(run, state.value)), run.resuming)
        shuffles = any(orders_from(run, loader, state.value) for loader in run.loaders)
        return ALWAYS if (drawn or shuffles) and not is_reseeded(run, state) else NEVER
    if state.role == "model":
        return state.built_guard if run.roles.is_trained(state.value) or changes_in_place(run, state) else NEVER
    if state.role == "ema":
        return NEVER if _is_overwritten_each_turn(run, state) else run.in_use(state)
    if not any(state in loader.parts for loader in run.loaders) and (state_changes(run, state) or _gathers(run, state)):
        return ALWAYS
    if _is_saved_as_changing(run, state) and is_passed_over(run, state):
        return ALWAYS
    parts = [part for part in run.states.values() if wraps(state, part) and not wraps(part, state)]
    return run.logic.any(at_stake(run, part) for part in parts if part.saves and not part.restored)


def _is_saved_as_changing(run: Run, state: State) -> bool:
    """Its class is not known, so only its key can tell that it is an average, an optimizer or the like."""
    keys = (key for save, entry in state.saves if run.inside(save) for key in entry.keys if isinstance(key, str))
    is_unseen = state.role == "custom" and state.model is None and not state.defines("state_dict")
    return is_unseen and any(role_of_state(key) in ("ema", "optimizer", "scheduler", "scaler") for key in keys)


def wraps(outer: State, inner: State) -> bool:
    """An object's own `state_dict` brings along what it holds."""
    return outer is not inner and outer.defines("state_dict") and inner.value in contents(outer.value)


def _gathers(run: Run, state: State) -> bool:
    """It takes the state of objects that are not in sight, or is part of the one that runs the backward pass."""
    taken = [event.subject for event in run.events(Kind.CAPTURE) if is_done_by(event, state)]
    of_engine = any(event.subject in list(owners(state.value))[1:] for event in run.events(Kind.BACKWARD))
    return of_engine or not all(isinstance(each, Object | GlobalRng) for each in taken)


def _is_overwritten_each_turn(run: Run, average: State) -> bool:
    """Every turn opens by copying other weights over it, and no checkpoint falls inside a turn."""
    if not run.updates or any(loader.mid_saves for loader in run.loaders):
        return False
    its_own, first = Reach(average.members.__contains__), run.updates[0]
    copies = [each for each in average.active if each.name == "copy_" and not any(map(its_own, each.args or ()))]
    return any(copy.time < first.time and run.timeline.follows(first.guard, copy.guard) for copy in copies)


def unsaved(run: Run, role: str) -> list[tuple[State, Guard]]:
    """The objects of this role that the checkpoint lacks, each with the condition under which that matters."""
    missing = [state for state in run.with_role(role) if state.active and is_missing(run, state)]
    return [(state, when) for state in missing if (when := at_stake(run, state))]


def is_missing(run: Run, state: State) -> bool:
    """It lasts from turn to turn, and is proved not to be in the checkpoint."""
    return outlives_loop(run, state) and run.saved(state).no


def is_never_loaded(run: Run, state: State) -> bool:
    """It is proved that a resume loads neither it, nor another object in its place."""
    if not run.restored(state).no or not outlives_loop(run, state):
        return False
    may_have_alias = state.role == "model" and (run.unseen.may_fill(state) or _loads_other_weights(run, state))
    if may_have_alias and not is_passed_over(run, state):
        return False
    return not any(_takes_place_of(run, other, state) for other in run.with_role(state.role) if other is not state)


def _loads_other_weights(run: Run, model: State) -> bool:
    """Its weights may go into what is not saved itself, which may be a part or a wrapper of any model."""
    restores = [each for each in run.timeline.events(Kind.RESTORE) if _fills_unsaved(run, each) and run.before(each)]
    keys = {entry.keys[0] if entry.keys else None for _, entry in model.saves}
    if not restores or not all(isinstance(key, str) for key in keys):
        return bool(restores)
    resumed = {root.event.path if isinstance(root, Loaded) else None for root in run.loaded}
    # A restore does not read them if it takes another key, or all of another file, as for a teacher.
    origins = [run.checkpoints.origins(restore.value) for restore in restores]
    return not all(origins) or any(
        each.keys[0] in keys
        if each.keys and isinstance(each.keys[0], str)
        else each.load is None or each.load.path in resumed
        for each in chain.from_iterable(origins)
    )


def _fills_unsaved(run: Run, restore: Event) -> bool:
    target = run.states.get(restore.subject or Value())
    return target is None or (target.role in ("model", "custom") and not target.saves)


def share_a_slot(one: State, other: State) -> bool:
    """Both go under one key of one save."""
    slots = {(save, entry.keys or entry) for save, entry in one.saves}
    return not slots.isdisjoint((save, entry.keys or entry) for save, entry in other.saves)


def _takes_place_of(run: Run, other: State, state: State) -> bool:
    """They share a slot, and the other is restored, or is a scheduler built at the saved step."""
    if not share_a_slot(state, other):
        return False
    if other.role == "scheduler" and not scheduler_has_state(run, other):
        # That an option can choose one which needs no state does nothing for the others.
        beside = ALWAYS if is_built_at_step(run, other) else state.built_guard
        return run.timeline.possible(other.built_guard, beside, run.resuming)
    return run.timeline.possible(any_of(run, other.restores), state.built_guard)
