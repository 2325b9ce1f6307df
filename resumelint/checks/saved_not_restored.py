"""RSM305: state is written to the checkpoint, and a resume never loads it."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._random import effective_draws, is_reseeded, order_is_lost
from resumelint.checks._state import custom_changes, in_use, load_place, outlives_loop, story
from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.run.statefulness import optimizer_has_state, scaler_has_state, scheduler_has_state
from resumelint.run.states import State, contents
from resumelint.trace.events import Kind
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.values import GlobalRng, Object, Value, owners

YIELDS_TO = ("RSM306", "RSM307", "RSM504", "RSM605", "RSM103", "RSM111", "RSM202", "RSM606")


def check(run: Run) -> Iterator[Hazard]:
    if run.managed and not any("managed" in load.traits for load in run.timeline.events(Kind.LOAD)):
        return  # the trainer is not asked to resume at all, which is RSM606's
    lost = [state for state in run.states.values() if _is_lost(run, state)]
    for state in lost:
        # An object's own `state_dict` brings along what it holds.
        if any(other is not state and _wraps(other, state) for other in lost):
            continue
        save, entry = state.saves[0]
        variant = "rng" if state.role == "rng" else "default"
        yield Hazard(
            load_place(run),
            {"name": state.name},
            variant,
            related=story(run, state),
            subject=state,
            detail=(save, entry),
        )


def _wraps(outer: State, inner: State) -> bool:
    return outer.defines("state_dict") and inner.value in contents(outer.value)


def _is_lost(run: Run, state: State) -> bool:
    if not any(run.inside(save) or save in run.resume_saves for save, _ in state.saves):
        return False
    if state.role == "rng" and all("registry" in save.traits for save, _ in state.saves):
        return False  # a library put it there unasked
    if state.restored or run.may_restore_unseen(state) or not outlives_loop(run, state):
        return False
    if any(_is_alternative(other, state) and _replaced_by(run, other, state) for other in run.with_role(state.role)):
        return False
    return run.timeline.possible(_has_state(run, state), run.resuming)


def _replaced_by(run: Run, restored: State, state: State) -> bool:
    """In one run, the first is restored and the second built in its place; or the first is built at the saved step."""
    if restored.role == "scheduler" and not scheduler_has_state(run, restored):
        return restored is not state and run.timeline.possible(restored.built_guard, run.resuming)
    built = state.built_guard
    return any(run.timeline.possible(event.guard, built) for event in restored.restores)


def _is_alternative(one: State, other: State) -> bool:
    """Whichever of the two is in use goes under the same key of the same save."""
    return not {(save, entry.keys or entry) for save, entry in one.saves}.isdisjoint(
        (save, entry.keys or entry) for save, entry in other.saves
    )


def _has_state(run: Run, state: State) -> Guard:
    needs = {"optimizer": optimizer_has_state, "scheduler": scheduler_has_state, "scaler": scaler_has_state}
    if state.role in needs:
        return run.timeline.all(in_use(run, state), needs[state.role](run, state))
    if state.role in ("rng", "generator"):
        shuffles = any(
            each.generator is state.value and order_is_lost(run, loader, each)
            for loader in run.loaders
            for each in loader.shuffles
        )
        drawn = shuffles or any(
            run.timeline.possible(draw.guard, run.resuming) for draw in effective_draws(run, state.value)
        )
        return ALWAYS if drawn and not is_reseeded(run, state.value) else NEVER
    if state.role == "model":
        built = state.built_guard
        return built if run.roles.is_trained(state.value) and not _weights_are_loaded(run, state) else NEVER
    if state.role == "ema":
        return in_use(run, state)
    in_loader = any(state in loader.parts for loader in run.loaders)
    wrapped = [inner for inner in run.states.values() if inner is not state and _wraps(state, inner) and inner.saves]
    # What it gathers from objects that are not in sight is state too, or it would not be asked for.
    gathers = any(
        event.place.frame.receiver is state.value and not isinstance(event.subject, Object | GlobalRng)
        for event in run.events(Kind.CAPTURE)
    )
    # So is a part of the library object that runs the backward pass, such as its scaler.
    gathers |= any(event.subject in list(owners(state.value))[1:] for event in run.events(Kind.BACKWARD))
    own = ALWAYS if (gathers or custom_changes(run, state)) and not in_loader else NEVER
    return run.logic.any(
        [own, *(_has_state(run, inner) for inner in wrapped if not inner.restored and not _wraps(inner, state))]
    )


def _weights_are_loaded(run: Run, model: State) -> bool:
    """Through a part or a wrapper of it, or in a way that we do not recognise."""
    strays = [
        event
        for event in run.timeline.events(Kind.RESTORE)
        if run.before(event)
        and run.roles.of.get(event.subject or Value()) in ("model", "custom", None)
        and not getattr(run.states.get(event.subject or Value()), "saves", None)
    ]
    return bool(strays) or model.model is None
