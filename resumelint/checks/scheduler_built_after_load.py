"""RSM308: building the scheduler overwrites the learning rate that was just loaded."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.run.statefulness import any_member, optimizers_of
from resumelint.run.states import State
from resumelint.trace.events import Kind
from resumelint.trace.values import Object


def check(run: Run) -> Iterator[Hazard]:
    timeline = run.timeline
    for scheduler in run.with_role("scheduler"):
        value = scheduler.value
        if (
            not any_member(run, scheduler, "sets-rate")
            or not scheduler.restores
            or not scheduler.active
            or not isinstance(value, Object)
        ):
            continue
        if scheduler.argument("last_epoch") or not scheduler.arguments_known or not scheduler.built:
            continue
        for optimizer in (each for each in optimizers_of(run, scheduler) if each.restores):
            load = optimizer.restores[-1]
            if (
                load.time < value.built.time
                and timeline.possible(load.guard, value.built.guard)
                and not _rate_is_set(run, scheduler)
            ):
                related = [(load.place, f"`{optimizer.name}` is restored here")]
                fields = {"name": scheduler.name, "optimizer": optimizer.name}
                yield Hazard(scheduler.built, fields, related=related, subject=scheduler, detail=(optimizer, load))


def _rate_is_set(run: Run, scheduler: State) -> bool:
    """Between the scheduler's restore and the first update, something writes the rate again."""
    steps = [event for event in run.updates if event.kind is Kind.STEP] or run.updates
    start, end = scheduler.restores[-1].time, steps[0].time
    rates = [event for event in run.timeline.events(Kind.STORE) if event.name == "lr"]
    return any(start < event.time < end for event in rates + run.timeline.about(scheduler.value, Kind.STEP))
