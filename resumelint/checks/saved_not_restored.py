"""RSM305: state is written to the checkpoint, and a resume never loads it."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.statefulness import optimizer_has_state, scaler_has_state, scheduler_has_state
from resumelint.analysis.facts.things import Thing, contents
from resumelint.analysis.logic import ALWAYS, NEVER, Guard
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Kind
from resumelint.analysis.values import GlobalRng, Object, Value, owners
from resumelint.checks._random import effective_draws, is_reseeded, order_is_lost
from resumelint.checks._state import custom_changes, in_use, load_place, outlives_loop, story
from resumelint.rule import Hazard

YIELDS_TO = ("RSM306", "RSM307", "RSM504", "RSM605", "RSM103", "RSM111", "RSM202", "RSM606")


def check(run: Run) -> Iterator[Hazard]:
    if run.managed and not any("managed" in load.traits for load in run.scene.events(Kind.LOAD)):
        return  # the trainer is not asked to resume at all, which is RSM606's
    lost = [thing for thing in run.things.values() if _is_lost(run, thing)]
    for thing in lost:
        # An object's own `state_dict` brings along what it holds.
        if any(other is not thing and _wraps(other, thing) for other in lost):
            continue
        save, entry = thing.saves[0]
        variant = "rng" if thing.role == "rng" else "default"
        yield Hazard(
            load_place(run),
            {"name": thing.name},
            variant,
            related=story(run, thing),
            subject=thing,
            detail=(save, entry),
        )


def _wraps(outer: Thing, inner: Thing) -> bool:
    return outer.defines("state_dict") and inner.value in contents(outer.value)


def _is_lost(run: Run, thing: Thing) -> bool:
    if not any(run.inside(save) or save in run.resume_saves for save, _ in thing.saves):
        return False
    if thing.role == "rng" and all("registry" in save.traits for save, _ in thing.saves):
        return False  # a library put it there unasked
    if thing.restored or run.may_restore_unseen(thing) or not outlives_loop(run, thing):
        return False
    if any(_is_alternative(other, thing) and _replaced_by(run, other, thing) for other in run.with_role(thing.role)):
        return False
    return run.scene.possible(_has_state(run, thing), run.resuming)


def _replaced_by(run: Run, restored: Thing, thing: Thing) -> bool:
    """In one run, the first is restored and the second built in its place; or the first is built at the saved step."""
    if restored.role == "scheduler" and not scheduler_has_state(run, restored):
        return restored is not thing and run.scene.possible(restored.built_guard, run.resuming)
    built = thing.built_guard
    return any(run.scene.possible(event.guard, built) for event in restored.restores)


def _is_alternative(one: Thing, other: Thing) -> bool:
    """Whichever of the two is in use goes under the same key of the same save."""
    return not {(save, entry.keys or entry) for save, entry in one.saves}.isdisjoint(
        (save, entry.keys or entry) for save, entry in other.saves
    )


def _has_state(run: Run, thing: Thing) -> Guard:
    needs = {"optimizer": optimizer_has_state, "scheduler": scheduler_has_state, "scaler": scaler_has_state}
    if thing.role in needs:
        return run.scene.all(in_use(run, thing), needs[thing.role](run, thing))
    if thing.role in ("rng", "generator"):
        shuffles = any(
            each.generator is thing.value and order_is_lost(run, feed, each)
            for feed in run.feeds
            for each in feed.shuffles
        )
        drawn = shuffles or any(
            run.scene.possible(draw.guard, run.resuming) for draw in effective_draws(run, thing.value)
        )
        return ALWAYS if drawn and not is_reseeded(run, thing.value) else NEVER
    if thing.role == "model":
        built = thing.built_guard
        return built if run.roles.is_trained(thing.value) and not _weights_are_loaded(run, thing) else NEVER
    if thing.role == "ema":
        return in_use(run, thing)
    in_feed = any(thing in feed.parts for feed in run.feeds)
    wrapped = [inner for inner in run.things.values() if inner is not thing and _wraps(thing, inner) and inner.saves]
    # What it gathers from objects that are not in sight is state too, or it would not be asked for.
    gathers = any(
        event.place.frame.receiver is thing.value and not isinstance(event.subject, Object | GlobalRng)
        for event in run.events(Kind.CAPTURE)
    )
    # So is a part of the library object that runs the backward pass, such as its scaler.
    gathers |= any(event.subject in list(owners(thing.value))[1:] for event in run.events(Kind.BACKWARD))
    own = ALWAYS if (gathers or custom_changes(run, thing)) and not in_feed else NEVER
    return run.logic.any(
        [own, *(_has_state(run, inner) for inner in wrapped if not inner.restored and not _wraps(inner, thing))]
    )


def _weights_are_loaded(run: Run, model: Thing) -> bool:
    """Through a part or a wrapper of it, or in a way that we do not recognise."""
    strays = [
        event
        for event in run.scene.events(Kind.RESTORE)
        if run.before(event)
        and run.roles.of.get(event.subject or Value()) in ("model", "custom", None)
        and not getattr(run.things.get(event.subject or Value()), "saves", None)
    ]
    return bool(strays) or model.model is None
