"""When an optimizer, a scaler or a scheduler has state that a resume would lose."""

from resumelint.project.key_roles import role_of_number
from resumelint.run.arithmetic import sums
from resumelint.run.checkpoints import Origin
from resumelint.run.run import Run
from resumelint.run.states import State, contents, sources
from resumelint.trace.events import Event, Kind
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.values import Const, DictValue, ListValue, Object, Reach, Term, Value, constant, is_term


def optimizer_has_state(run: Run, optimizer: State) -> Guard:
    return run.logic.either(optimizer_has_moments(run, optimizer), _holds_rate(run, optimizer))


def optimizer_has_moments(run: Run, optimizer: State) -> Guard:
    # One of unseen class may be plain SGD, but a script that is configured for it is configured for others too.
    if not optimizer.has("stateless-without-momentum"):
        return ALWAYS
    added = [call.args for call in run.timeline.about(optimizer.value, Kind.CALL) if call.name == "add_param_group"]
    given = [optimizer.argument("params") or Value(), *(group for args in added for group in args or ())]
    groups = [each for value in given for each in contents(value) if isinstance(each, DictValue)]
    momenta = [value for each in groups if "momentum" in each.entries for _, value in each.entries["momentum"].options]
    stored = [store.value for store in option_stores(run, optimizer, "momentum")]
    cycles = [each.built_guard for each in schedulers_of(run, optimizer) if any_member(run, each, "sets-momentum")]
    return run.logic.any([*map(run.timeline.true, [optimizer.argument("momentum"), *momenta, *stored]), *cycles])


def _holds_rate(run: Run, optimizer: State) -> Guard:
    """Training changes its rate, and nothing works that out again before the first update of a resume."""
    rate = optimizer.argument("lr")
    steps = [step for step in optimizer.active if step.kind is Kind.STEP]
    if not steps or run.checkpoints.origins(rate) or run.progress(rate):
        return NEVER
    stores = [store for store in run.timeline.events(Kind.STORE) if store.name == "lr"]
    if any(
        store.time < steps[0].time and (run.before(store) or not from_current_rate(store.value)) for store in stores
    ):
        return NEVER
    changes = [
        store.guard
        for store in option_stores(run, optimizer, "lr")
        if run.inside(store) and from_current_rate(store.value)
    ]
    for scheduler in schedulers_of(run, optimizer):
        anew = scheduler.has("sets-rate") and any(step.time < steps[0].time for step in scheduler.active)
        if not (anew or is_fixed(run, scheduler) or is_moved_on(run, scheduler)):
            changes += [step.guard for step in scheduler.active]
    return run.logic.any(changes)


def from_current_rate(value: Value | None) -> bool:
    """As `group["lr"] * 0.5`."""
    return Reach(lambda part: isinstance(part, Term) and part.op == "item" and constant(part.args[1]) == "lr")(value)


def option_stores(run: Run, optimizer: State, option: str) -> list[Event]:
    """Where an option of one of its parameter groups is written."""
    stores = (store for store in run.timeline.events(Kind.STORE) if store.name == option)
    return [store for store in stores if optimizer.value in sources(store.subject or Value())]


def schedulers_of(run: Run, optimizer: State) -> list[State]:
    return [each for each in run.with_role("scheduler") if optimizer in optimizers_of(run, each)]


def optimizers_of(run: Run, scheduler: State) -> list[State]:
    given = [value for each in _members(run, scheduler) for value in run.timeline.values(each.argument("optimizer"))]
    return [each for each in run.with_role("optimizer") if each.value in given]


def _members(run: Run, scheduler: State) -> list[State]:
    """The schedulers that a chain steps together; any other scheduler is its own only member."""
    listed = set(contents(scheduler.argument("schedulers") or Value())) if scheduler.has("chain") else set()
    return [each for each in run.with_role("scheduler") if each.value in listed] or [scheduler]


def any_member(run: Run, scheduler: State, trait: str) -> bool:
    return any(each.has(trait) for each in _members(run, scheduler))


def is_fixed(run: Run, scheduler: State) -> bool:
    return all(each.has("fixed-rate") for each in _members(run, scheduler))


def is_memoryless(run: Run, scheduler: State) -> bool:
    """It changes the rate, but the next rate follows from the optimizer's alone."""
    return not is_fixed(run, scheduler) and all(
        each.has("memoryless")
        or each.has("fixed-rate")
        or (each.has("memoryless-at-step-size-one") and constant(each.argument("step_size")) == 1)
        for each in _members(run, scheduler)
    )


def scaler_has_state(run: Run, scaler: State) -> Guard:
    return run.timeline.true(scaler.argument("enabled"), default=True)


def scheduler_has_state(run: Run, scheduler: State) -> Guard:
    """It would start over: nothing moves it to the restored step, and its rate does not live in the optimizer."""
    spared = (is_moved_on, is_fixed, is_memoryless, _is_over_by_first_save)
    return NEVER if any(reason(run, scheduler) for reason in spared) else ALWAYS


def is_built_at_step(run: Run, scheduler: State) -> bool:
    """Its constructor is given the restored step."""
    timeline, value = run.timeline, scheduler.value
    given = [*getattr(value, "args", ()), *getattr(value, "given", {}).values()]
    given = [each for each in given if all(run.roles.of.get(option) != "optimizer" for option in timeline.values(each))]
    start = scheduler.argument("last_epoch") or getattr(getattr(value, "args", None), "keywords", {}).get("last_epoch")
    if start and _is_only_spread(value, start):
        start = None
    given = [each for each in given if not _is_from_settings(run, each)]
    # Built at a step that starts over, it is that counter's fault.
    from_counter = any(each.role == "counter" and each.start.no and each.saves for each in run.counters)
    if start and (from_counter or not (isinstance(start, Const) or constant(start) == -1)):
        return True
    return any(map(run.progress, given)) or _is_built_from_moved_options(run, scheduler)


def _is_only_spread(built: Value, argument: Value) -> bool:
    """Nobody passes it. It could only be among the options of a `**config`."""
    spread = built.args.spread if isinstance(built, Object) else []
    return isinstance(argument, Term) and argument.op == "item" and argument.args[0] in spread


def is_moved_on(run: Run, scheduler: State) -> bool:
    """The script itself brings it to the restored step."""
    if is_built_at_step(run, scheduler):
        return True
    for event in run.timeline.about(scheduler.value, Kind.STEP, Kind.CALL, Kind.STORE):
        handed = [event.value] if event.kind is Kind.STORE else list(event.args or ())
        if run.before(event) and (
            any(map(run.progress, handed)) or any(run.progress(each.limit) for each in event.loops)
        ):
            return True
        if event.name == "last_epoch" and run.before(event) and _is_told_where(run, event):
            return True
        if event.kind is Kind.STEP and (_replays_done_turn(run, event) or _catches_up(run, event)):
            return True
        is_told = any(_is_count(run)(each) or _follows_restored_count(run, each) for each in handed if each)
        if event.kind is Kind.STEP and not scheduler.has("steps-on-metric") and is_told:
            return True
    return False


def _is_told_where(run: Run, store: Event) -> bool:
    """A resume sets its count by hand, as from the option that also names the checkpoint."""
    totals = sums(run.timeline, store.value, run.logic.both(store.guard, run.resuming))
    return store.kind is Kind.STORE and any(total.terms for _, total in totals)


def _is_built_from_moved_options(run: Run, scheduler: State) -> bool:
    """`options["last_epoch"] = start`, and then `Scheduler(optimizer, **options)`."""
    value, timeline = scheduler.value, run.timeline
    if not isinstance(value, Object):
        return False
    given = (each for arg in value.args for each in timeline.values(arg) if each not in run.states)
    stores = (store for each in given for store in timeline.about(each, Kind.STORE))
    return any(store.time < value.built.time and run.progress(store.value) for store in stores)


def _is_from_settings(run: Run, value: Value) -> bool:
    """All that it has from a checkpoint is a configuration, which each run saves as it has read it."""
    checkpoints = run.checkpoints

    def is_handed_on(origin: Origin) -> bool:
        entries = [entry.value for _, entry in checkpoints.written(origin)] if origin.keys else []
        is_same = any(origin in checkpoints.origins(each) for each in entries)
        return (
            is_same
            and not any(map(run.timeline.varies, entries))
            and not role_of_number(str(origin.keys[-1]), advances=True)
        )

    origins = checkpoints.origins(value)
    return bool(origins) and all(map(is_handed_on, origins))


def _catches_up(run: Run, step: Event) -> bool:
    """`while scheduler.last_epoch < epoch: scheduler.step()`: its own count is held against training's."""
    own = Reach(lambda value: isinstance(value, Term) and value.op == "attr" and value.args[0] is step.subject)
    tests: list[Value] = [atom.term for atom in run.timeline.tests(step.guard, run.loop.guard)]
    tests += [
        ListValue([(ALWAYS, each) for each in (loop.limit, loop.turn) if each])
        for loop in step.loops
        if not run.trains_in(loop)
    ]
    return any(own(test) and _is_count(run)(test) for test in tests)


def _replays_done_turn(run: Run, step: Event) -> bool:
    """`if epoch <= done: scheduler.step(); continue`."""
    trains = any(run.timeline.possible(step.guard, update.guard) for update in run.updates)
    return run.inside(step) and not trains and run.timeline.depends(step.guard, run.progress, run.loop.guard)


def _is_over_by_first_save(run: Run, scheduler: State) -> bool:
    """A warm-up that is stepped in the first epoch alone, with no checkpoint before that epoch's end."""
    timeline, turn = run.timeline, run.loop.turn
    steps = [step for step in timeline.about(scheduler.value, Kind.STEP) if run.inside(step)]
    if turn is None or not steps:
        return False
    if any(save.interrupts or len(save.loops) > len(run.loop.outer) + 1 for save in run.resume_saves):
        return False
    starts = [constant(value) for value in timeline.values(turn.first) if isinstance(constant(value), int)]
    return any(all(timeline.follows(step.guard, timeline.equals(turn, start)) for step in steps) for start in starts)


def _is_count(run: Run) -> Reach:
    symbols = {symbol for counter in run.counters if counter.role == "counter" for symbol in counter.symbols}
    return Reach(symbols.__contains__, lambda value: is_term(value, "call", "element") or isinstance(value, Object))


def _follows_restored_count(run: Run, value: Value) -> bool:
    """As `index // length + start`."""
    sums = (each for each in run.timeline.values(value, run.resuming) if is_term(each, "+"))
    return any(run.restores_into(part) and not run.timeline.varies(part) for each in sums for part in each.parts())
