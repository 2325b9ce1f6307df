"""When an optimizer, a scaler or a scheduler has state that a resume would lose."""

from __future__ import annotations

from resumelint.analysis.facts.things import Thing
from resumelint.analysis.logic import ALWAYS, NEVER, Guard
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event, Kind
from resumelint.analysis.values import Object, Reach, constant, is_term


def optimizer_has_state(run: Run, optimizer: Thing) -> Guard:
    if optimizer.has("stateless-without-momentum"):
        return run.scene.true(optimizer.argument("momentum"))
    # One of unseen class may be plain SGD, but a script that is configured for it is configured for others too.
    return ALWAYS


def scaler_has_state(run: Run, scaler: Thing) -> Guard:
    return run.scene.true(scaler.argument("enabled"), default=True)


def scheduler_has_state(run: Run, scheduler: Thing) -> Guard:
    """It would start over: nothing moves it to the restored step, and its rate does not live in the optimizer."""
    scene, value = run.scene, scheduler.value
    given = [*getattr(value, "args", ()), *getattr(value, "given", {}).values()]
    given = [each for each in given if all(run.roles.of.get(option) != "optimizer" for option in scene.values(each))]
    start = scheduler.argument("last_epoch") or getattr(getattr(value, "args", None), "keywords", {}).get("last_epoch")
    # Built at a step that starts over, it is that counter's fault.
    from_counter = any(each.role == "counter" and each.starts_over and each.saves for each in run.counters)
    if (start and (constant(start) != -1 or from_counter)) or any(map(run.progress, given)):
        return NEVER
    for event in scene.about(value, Kind.STEP, Kind.CALL, Kind.STORE):
        handed = [event.value] if event.kind is Kind.STORE else list(event.args or ())
        if run.before(event) and (
            any(map(run.progress, handed)) or any(run.progress(each.limit) for each in event.loops)
        ):
            return NEVER
        if event.kind is Kind.STEP and _replays_done_turn(run, event):
            return NEVER
        if event.kind is Kind.STEP and not scheduler.has("steps-on-metric") and any(map(_is_count(run), handed)):
            return NEVER
    memoryless = scheduler.has("memoryless") or (
        scheduler.has("memoryless-at-step-size-one") and constant(scheduler.argument("step_size")) == 1
    )
    return NEVER if memoryless or _is_over_by_first_save(run, scheduler) else ALWAYS


def _replays_done_turn(run: Run, step: Event) -> bool:
    """`if epoch <= done: scheduler.step(); continue`."""
    trains = any(run.scene.possible(step.guard, update.guard) for update in run.updates)
    return run.inside(step) and not trains and run.scene.depends(step.guard, run.progress, run.loop.guard)


def _is_over_by_first_save(run: Run, scheduler: Thing) -> bool:
    """A warm-up that is stepped in the first epoch alone, with no checkpoint before that epoch's end."""
    scene, turn = run.scene, run.loop.turn
    steps = [step for step in scene.about(scheduler.value, Kind.STEP) if run.inside(step)]
    if turn is None or not steps:
        return False
    if any(save.interrupts or len(save.loops) > len(run.loop.outer) + 1 for save in run.resume_saves):
        return False
    starts = [constant(value) for value in scene.values(turn.first) if isinstance(constant(value), int)]
    return any(all(scene.follows(step.guard, scene.equals(turn, start)) for step in steps) for start in starts)


def _is_count(run: Run) -> Reach:
    symbols = {symbol for counter in run.counters if counter.role == "counter" for symbol in counter.symbols}
    return Reach(symbols.__contains__, lambda value: is_term(value, "call", "element") or isinstance(value, Object))
