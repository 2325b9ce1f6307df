"""RSM309: the checkpoint precedes that turn's scheduler step, so each resume lags by one."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.lags import lags
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event, Kind
from resumelint.analysis.values import (
    State,
)
from resumelint.checks._state import (
    scheduler_has_state,
)
from resumelint.rule import Hazard


def check(run: Run) -> Iterator[Hazard]:
    scene = run.scene
    for scheduler in run.with_role("scheduler"):
        steps = scene.about(scheduler.value, Kind.STEP)
        if (
            not scheduler.restores
            or any(map(run.before, steps))
            or not scheduler_has_state(run, scheduler)
            and not scheduler.has("memoryless")
        ):
            continue
        if any(
            run.before(event)
            for event in scene.about(scheduler.value, Kind.STORE)
            if event.time > scheduler.restores[-1].time and event.place.frame.receiver is not scheduler.value
        ):
            continue
        for save, entry in scheduler.saves:
            if save not in run.resume_saves or not save.loops or save.interrupts:
                continue
            taken = entry.value.event.time if isinstance(entry.value, State) else save.time
            turn = save.loops[-1]
            same_turn = [
                step for step in steps if step.loops[-1:] == (turn,) and scene.possible(step.guard, save.guard)
            ]
            updated = any(
                turn in update.loops and update.time < taken for update in run.updates if update.kind is Kind.STEP
            )
            if updated and same_turn and all(step.time > taken for step in same_turn) and _moves_on(run, save):
                place = next(
                    (
                        each
                        for each in save.place.callers()
                        if each.frame.entered <= turn.start
                        or each.frame in [p.frame for p in same_turn[0].place.callers()]
                    ),
                    save.place,
                )
                related = [(same_turn[0].place, f"`{scheduler.name}` steps here, after the save")]
                yield Hazard(
                    place, {"name": scheduler.name}, related=related, subject=scheduler, detail=(save, same_turn[0])
                )
                break


def _moves_on(run: Run, save: Event) -> bool:
    """The resume starts with the next turn. If it runs the saved turn again, that turn's step is made after all."""
    return all(lag.turns >= 0 for counter in run.counters for lag in lags(counter) if lag.save is save)
