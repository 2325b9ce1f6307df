"""RSM102: a mid-epoch checkpoint without the training loader's position."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.logic import ALWAYS
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Kind
from resumelint.analysis.values import Object, constant
from resumelint.checks._state import checkpoint_place, custom_changes, is_absent, is_missing, outlives_loop, story
from resumelint.rule import Hazard

YIELDS_TO = ("RSM108", "RSM605")


def check(run: Run) -> Iterator[Hazard]:
    for feed in run.feeds:
        loader = feed.loader
        known = loader.model is not None or feed.prepared is not None or loader.restores
        if not known or not feed.mid_saves or feed.skips or feed.offset or feed.hidden or _is_made_within_a_pass(feed):
            continue
        if _keeps_position(run, feed) or _writes_own_position(run, feed) or _never_repeats(run, feed):
            continue
        # A library that saves it only with an option on does not with the option off.
        optional = run.logic.any(run.logic.negate(entry.for_loaders) for _, entry in loader.saves)
        lost = run.scene.all(feed.guard, run.resuming, optional if loader.saves else ALWAYS)
        if lost and (loader.saves or is_absent(run, loader)):
            words = run.scene.setting(lost, run.scene.all(feed.guard, run.resuming))
            save = max(feed.mid_saves, key=lambda event: len(event.entries))
            variant = "default" if loader.has("stateful") else "prepared" if "registry" in save.traits else "plain"
            related = [*story(run, loader), (save.place, "this checkpoint can fall inside an epoch")]
            fields = {"name": loader.name}
            yield Hazard(
                checkpoint_place(run, save),
                fields,
                variant,
                related,
                subject=loader,
                setting=words,
                detail=(feed, save),
            )


def _is_made_within_a_pass(feed: Feed) -> bool:
    """One that is made anew for each epoch, or by a generator, has a position all the same."""
    built = feed.loader.value.built if isinstance(feed.loader.value, Object) else None
    if built is None or outlives_loop(feed.run, feed.loader) or "generator" in built.modes:
        return False
    return built.loops[-1:] != (feed.epoch_loop,)


def _keeps_position(run: Run, feed: Feed) -> bool:
    """Its sampler or dataset is saved in its place, or is the user's own and gets a finding of its own."""
    return any(part.saves or (part.restores and not is_missing(run, part)) for part in feed.parts[1:]) or any(
        custom_changes(run, sampler) for _, sampler in feed.samplers if not feed.loader.has("stateful")
    )


def _writes_own_position(run: Run, feed: Feed) -> bool:
    """Its dataset or sampler writes checkpoints of its own as it is iterated."""
    parts = {part.value for part in feed.parts[1:]}
    return any(
        place.frame.receiver in parts for save in run.saves if run.inside(save) for place in save.place.callers()
    )


def _never_repeats(run: Run, feed: Feed) -> bool:
    """It has no position: an endless stream of draws."""
    endless = any(
        "data" in loop_event.modes and any(constant(loop.limit) is True for loop in loop_event.loops[1:])
        for loop_event in run.events(Kind.DRAW)
    )
    return endless and bool(feed.datasets) and all(dataset.has("iterable") for _, dataset in feed.datasets)
