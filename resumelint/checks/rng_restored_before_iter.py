"""RSM208: torch's generator is restored, and starting the resumed loader then draws from it."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._random import effective_draws, is_undone, order_is_lost, rng_state
from resumelint.checks.hazard import Hazard
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import constant

YIELDS_TO = ("RSM206",)


def check(run: Run) -> Iterator[Hazard]:
    timeline = run.timeline
    rng = rng_state(run, timeline.rng("torch"))
    shuffled = [
        loader
        for loader in run.loaders
        if _keeps_workers(loader) and any(each.generator is rng.value for each in loader.shuffles)
    ]
    draws = effective_draws(run, rng.value) or [
        loader.passes[0].taken for loader in shuffled if not (loader.state.has("stateful") or loader.mid_saves)
    ]
    if not rng.restores or not draws or any(run.inside(seed) for seed in timeline.about(rng.value, Kind.SEED)):
        return
    restore = rng.restores[-1]
    for loader in run.loaders:
        loader_state = loader.state
        if not loader_state.has("draws-on-start") or not loader_state.arguments_known or not _starts_anew(run, loader):
            continue
        if loader.skips and any(
            each.generator is rng.value and order_is_lost(run, loader, each) for each in loader.shuffles
        ):
            continue  # the order itself is lost, which RSM107 reports
        if any(value is not timeline.none for value in timeline.values(loader_state.argument("generator"))):
            continue
        if all(is_undone(run, each.opened) for each in loader.passes):
            continue
        if min(each.opened.time for each in loader.passes) < restore.time or _started_by_state_dict(
            run, loader, restore
        ):
            continue
        related = [
            (loader_state.built, f"`{loader_state.name}` is built here"),
            (draws[0].place, "training draws from it here"),
        ]
        yield Hazard(restore.place, {"name": loader_state.name}, related=related, subject=rng, detail=(loader, restore))


def _starts_anew(run: Run, loader: Loader) -> bool:
    """The resumed run calls `iter` at a point where the unbroken run did not."""
    if loader.state.has("stateful") and loader.state.restores:
        return True
    return _keeps_workers(loader) or (bool(loader.mid_saves) and bool(loader.skips or loader.restores))


def _keeps_workers(loader: Loader) -> bool:
    return constant(loader.state.argument("persistent_workers")) is True


def _started_by_state_dict(run: Run, loader: Loader, restore: Event) -> bool:
    """A bare `state_dict()` after the load builds the iterator that the loop then uses."""
    loads = [event.time for event in loader.state.restores]
    taken = run.timeline.about(loader.state.value, Kind.CAPTURE)
    return bool(loads) and any(max(loads) < event.time < restore.time for event in taken)
