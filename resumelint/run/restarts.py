"""Whether a counter or a best score starts over on a resume, and whether that matters."""

from enum import Enum, auto

from resumelint.run.arithmetic import Sum, sums
from resumelint.run.branches import load_without
from resumelint.run.context import entries_behind
from resumelint.run.counters import Counter
from resumelint.run.passing_over import catches_up, counts_passed_over
from resumelint.run.paths import Match
from resumelint.run.run import Run
from resumelint.run.shadows import shadowing_writes
from resumelint.run.stakes import share_a_slot
from resumelint.run.states import State
from resumelint.trace.events import Entry, Event, Kind
from resumelint.trace.values import Const, Loaded, Object, Reach, Snapshot, Value, constant, descendants, is_term

STOPPING = "when training stops"
ENDLESS_EPOCHS = 1_000_000
"""A loop over this many epochs is written to go on until someone stops it."""


class Restart(Enum):
    WHOLE = auto()
    WITHIN_EPOCH = auto()
    """It gets back its offset in the epoch, and no more."""
    SOMETIMES = auto()
    """It is restored for one kind of checkpoint only, or when a comparison of two settings happens to hold."""


def progress_counters(run: Run) -> list[Counter]:
    """The counters that stand for the whole run's progress, and for which no other counter or object answers."""
    passes = [each for loader in run.loaders if loader.resumes_mid_epoch for each in loader.passes]
    indexes = {index for each in passes for _, index in each.numbering}
    shadowed = {each.shadows for each in run.counters if each.shadows and each.saves and each.start.no}
    counters = [each for each in run.counters if each.role == "counter" and not each.belongs_elsewhere]
    own = [each for each in counters if each.symbol not in indexes and each not in shadowed]
    return [each for each in own if not _limits_one_launch(run, each) and not _is_of_stand_in(run, each)]


def _is_of_stand_in(run: Run, counter: Counter) -> bool:
    """Its owner is built where a resume has none to restore, and is saved in the place of the restored one."""
    owner, state = counter.owner
    if counter.restored or state is None or not isinstance(owner, Object) or owner.cls is None:
        return False
    twins = (each for each in run.states.values() if getattr(each.value, "cls", None) is owner.cls)
    return any(each is not state and each.restores and share_a_slot(each, state) for each in twins)


def has_no_start(counter: Counter) -> bool:
    """It is the variable of `range(n)`."""
    return counter.cell is None and len(getattr(getattr(counter.loop.place.node, "iter", None), "args", ())) == 1


def has_unset_start(counter: Counter) -> bool:
    """It is the variable of `range(first, n)`, and `first` is a variable that only ever holds a constant."""
    cells = counter.start_cells if counter.cell is None and isinstance(counter.initial, Const) else []
    return any(cell.writes and all(write.value is counter.initial for write in cell.writes) for cell in cells)


def shadowed_restore(run: Run, counter: Counter) -> Event | None:
    """Where its restored start is put into a function's own variable of the same name."""
    writes = (write for cell in counter.start_cells for write in shadowing_writes(run, cell))
    return max(writes, key=lambda write: write.time, default=None)


def is_saved_by_hook(run: Run, counter: Counter) -> bool:
    """The script adds it to the checkpoint that a library's trainer resumes from."""
    is_resumed = any("managed" in load.traits for load in run.timeline.events(Kind.LOAD))
    return is_resumed and any("managed" in save.traits for save, _ in counter.saves)


def on_resume(run: Run, counter: Counter) -> Restart | None:
    timeline = run.timeline
    if _is_made_up_for(run, counter):
        return None
    writes = [each for each in getattr(counter.symbol, "updates", ()) if each not in counter.changes]
    writes = [write for write in writes if timeline.possible(write.guard)]
    totals = [total for write in writes for _, total in sums(timeline, write.value, write.guard)]
    if any(term not in counter.symbols for total in totals for term, _ in total.terms):
        # What is worked out anew in every turn is meant to be an offset.
        if counter.restored or all(timeline.follows(write.loops[-1].guard, write.guard) for write in writes):
            return None
        offsets = [total for total in totals if len(total.terms) > 1]
        return Restart.WITHIN_EPOCH if offsets and all(map(_is_offset_in_epoch, offsets)) else None
    if counter.restored and (_is_restored_by_accident(run, counter) or load_without(run, counter)):
        return Restart.SOMETIMES
    return Restart.WHOLE if counter.start.no else None


def _is_offset_in_epoch(total: Sum) -> bool:
    """`step % n`, or `step - step // n * n`."""
    products = [(term, factor) for term, factor in total.terms if is_term(term, "*")]
    floored = any(is_term(part, "//") for term, factor in products if factor == -1 for part in descendants(term))
    return (floored or any(is_term(term, "%") for term, _ in total.terms)) and 1 not in dict(products).values()


def _is_restored_by_accident(run: Run, counter: Counter) -> bool:
    """The checkpoint's name or two settings decide it. A flag would be a choice."""
    timeline = run.timeline
    options = timeline.options(counter.initial, run.resuming)
    restored = run.logic.any(guard for guard, value in options if run.progress(value))
    paths = {root.event.path for root in run.loaded if isinstance(root, Loaded)}
    # A start that is neither restored nor a constant is the user's to give.
    going_on = [run.logic.negate(note.guard) for note in timeline.notes("exit") if run.before(note)]
    starts_over = any(isinstance(value, Const) and timeline.possible(guard, *going_on) for guard, value in options)
    for atom in timeline.tests(restored, run.resuming) if starts_over else ():
        args = atom.term.args
        if atom.term.op == "in" and not run.checkpoints.origins(args[1]) and paths & set(descendants(args[1])):
            return True
        known = (isinstance(arg, Const) or run.checkpoints.origin(arg) or counter.is_like_start(arg) for arg in args)
        if atom.term.op == "<" and not any(known) and timeline.follows(restored, atom.holds):
            return True
    return False


def _is_made_up_for(run: Run, counter: Counter) -> bool:
    """The script adds restored progress to it, compares it with that, or shortens the loop by that."""
    timeline = run.timeline
    ends = [total for _, total in sums(timeline, counter.loop.limit, run.resuming)] if counter.cell is None else []
    taken_off = (term for end in ends for term, factor in end.terms if factor < 0 or len(end.terms) == 1)
    if any(map(run.restores_into, taken_off)):
        # Unless that number is saved from the loop's own variable, which counts from this launch.
        written = [entry for _, entry in entries_behind(run, counter.loop.limit)]
        saved = {total.single for entry in written for _, total in sums(timeline, entry.value, entry.guard)}
        return saved != {counter.symbol}
    if counter.restored:
        return False
    if counter.symbol is run.loop.turn and any(done.saves or done.restored for done, _ in counts_passed_over(run)):
        return True  # if that count starts over too, the fault is its own
    if counter.symbol is run.loop.turn and catches_up(run):
        return True
    mine = Reach(counter.symbols.__contains__, lambda value: not is_term(value, "+", "-", "*"))
    own_updates = {write.value for write in getattr(counter.symbol, "updates", ())}
    pairs = [atom.term for atom in timeline.trace.atoms if atom.term.op in ("<", "in")] + timeline.terms("+")
    recorded = {entry.value for save in run.resume_saves for entry in save.entries}
    names = [value for save in run.resume_saves for value in (save.path, *(save.args or ()))]
    recorded.update(part for value in filter(None, (*names, run.loop.limit)) for part in descendants(value))
    of_weights = Reach({model.value for model in run.with_role("model", "ema")}.__contains__)

    def is_offset(term: Value, other: Value) -> bool:
        # Whatever is added to it before a checkpoint records it, or the loop tests it, is where this launch began.
        is_open = not all(isinstance(each, Const) for each in timeline.values(other)) and not of_weights(other)
        return _may_be_its_progress(run, counter, other) or (is_term(term, "+") and term in recorded and is_open)

    return any(
        mine(own) and not mine(other) and not timeline.varies(other) and is_offset(term, other)
        for term in pairs
        if term not in own_updates
        for own, other in (term.args, term.args[::-1])
    )


def _may_be_its_progress(run: Run, counter: Counter, value: Value) -> bool:
    """It is restored; and if the variable has an entry of its own, from that or from another count."""
    if not run.restores_into(value):
        return False
    own = [entry for _, entry in counter.saves if entry.keys] if counter.cell else []
    origins = run.checkpoints.origins(value)
    if not own or not origins or not all(origin.keys for origin in origins):
        return True
    counts = {entry for each in run.counters if each.role == "counter" for _, entry in each.saves}
    written = [entry for _, entry in entries_behind(run, value)]
    return not written or not counts.isdisjoint(written)


def stale_entry(run: Run, counter: Counter) -> tuple[Event, Entry] | None:
    """It is restored from an entry that the loop never brings up to date."""
    may_change = Reach(lambda value: run.timeline.varies(value) or run.unseen.gives(value))
    for _, start in sums(run.timeline, counter.initial, run.resuming):
        if (origin := run.checkpoints.origin(start.single or Value())) and origin.keys:
            written = [(save, entry) for save, entry in run.checkpoints.written(origin) if run.inside(save)]
            if written and all(entry.keys == origin.keys and not may_change(entry.value) for _, entry in written):
                return written[0]
    return None


def _restored_twins(run: Run, counter: Counter) -> list[Counter]:
    """The restored counters of the same turns, beside which it may well mean "steps since launch"."""
    restored = [other for other in run.counters if other.role == "counter" and other.restored]
    return [other for other in restored if other.loop is counter.loop]


def _limits_one_launch(run: Run, counter: Counter) -> bool:
    """It only ends this job early or holds back its first checkpoint, beside a restored counter of the same turns."""
    twins = [] if counter.cell is None or counter.restored or counter.saves else _restored_twins(run, counter)
    if twins and counter.uses.steers == STOPPING:
        return any(Reach(twin.symbols.__contains__)(run.loop.limit) for twin in twins)
    return bool(twins) and counter.uses.steers == "when checkpoints are taken"


def is_outranked(run: Run, counter: Counter) -> bool:
    """It is a loop's variable that decides no more than when to stop, and a restored counter ends training too."""
    restored = Reach({symbol for other in run.counters if other.restored for symbol in other.symbols}.__contains__)
    stops = [jump for jump in run.events(Kind.JUMP) if jump.name != "continue" and run.trains_in(jump.loops[-1])]
    only_stops = counter.cell is None and counter.uses.steers in ("", STOPPING)
    by_count = any(run.timeline.depends(jump.guard, restored, run.loop.guard) for jump in stops)
    return only_stops and (by_count or is_endless(run, counter))


def is_endless(run: Run, counter: Counter) -> bool:
    """It counts epochs whose number is out of reach, and a counter that may be restored tells the progress."""
    limit = constant(counter.loop.limit)
    has_batches = any(loader.epoch_loop is counter.loop for loader in run.loaders)
    has_other = any(other.role == "counter" and not other.start.no for other in run.counters)
    return isinstance(limit, int) and limit >= ENDLESS_EPOCHS and has_batches and has_other


def matters(run: Run, counter: Counter) -> bool:
    """A variable steers training or starts a scheduler. A loop's variable is used, or decides how long to train."""
    uses, limit = counter.uses, counter.loop.limit
    if counter.cell is not None:
        given = [arg for state in run.with_role("scheduler") for arg in getattr(state.value, "args", ())]
        is_start = Reach(lambda value: value is counter.initial and not isinstance(value, Const))
        return bool(uses.steers) or any(map(is_start, given))
    # A caller that is not in sight may ask only for the turns that are left.
    sets_length = limit is not None and not run.unseen.gives(limit) and not is_outranked(run, counter)
    return uses.shown or uses.steers not in ("", STOPPING) or sets_length


def is_the_step(run: Run, counter: Counter) -> bool:
    """It advances with every update, and no restored counter does."""
    timeline = run.timeline
    synchronised = [timeline.true(term) for term in timeline.terms("synchronised")]
    updates = [timeline.all(update.guard, run.resuming, *synchronised) for update in run.updates]
    changes = counter.changes[:1] if run.trains_in(counter.loop) and not _restored_twins(run, counter) else []
    return any(timeline.follows(update, change.guard) for update in updates for change in changes)


def lost_average_counts(run: Run) -> list[tuple[State, Counter]]:
    """The saved averages whose own count of updates sets their decay, is in no checkpoint and starts over."""
    return [
        (average, counter)
        for average in run.with_role("ema")
        for counter in run.counters
        if average.saved and not average.hidden and counter.cell and counter.cell.owner is average.value
        if counter.role == "counter" and not counter.saves and counter.start.no and _sets_decay(counter, average)
    ]


def _sets_decay(counter: Counter, average: State) -> bool:
    changes = [event for event in average.active if event.kind is Kind.MUTATE]
    from_count = Reach(counter.symbols.__contains__)
    return any(from_count(each) for change in changes for each in (change.value, *(change.args or ())))


def latest_score(run: Run, best: Counter) -> Entry | None:
    """The entry that a best score is restored from, if that holds the score of its turn, be it the best or not."""
    scores = {change.value for change in best.changes if not is_term(change.value, "max", "min")}
    written = run.checkpoints.written(best.origins[0]) if len(best.origins) == 1 and best.origins[0].keys else []
    for save, entry in written if all(entry.value in scores for _, entry in written) else ():
        is_read = save in run.resume_saves and run.checkpoints.match(best.origins[0].root, save) is Match.YES
        if is_read and not best.decides(save):
            return entry
    return None


def overwrite_decided_by(run: Run, best: Counter) -> Event | None:
    """A write that a new record allows, and that replaces weights. A file named after the epoch replaces nothing."""
    is_state = Reach(lambda each: isinstance(each, Snapshot) or each in run.states, lambda each: is_term(each, "call"))
    for write in filter(best.decides, run.events(Kind.SAVE, Kind.COPY, Kind.RENAME)):
        paths = [write.path] if write.path else [arg for arg in write.args or () if is_term(arg, "concat", "/", "path")]
        has_weights = not write.entries or any(not entry.keys or is_state(entry.value) for entry in write.entries)
        if has_weights and not any(map(run.timeline.varies, paths)) and not _only_follows_stop(run, write):
            return write
    return None


def stops(run: Run) -> list[Event]:
    """The jumps out of the training loop itself."""
    jumps = (jump for jump in run.events(Kind.JUMP) if jump.name != "continue")
    own_frame = run.loop.place.frame
    return [
        each
        for each in jumps
        if each.loops[-1] is run.loop or (each.name == "return" and each.place.frame is own_frame)
    ]


def _only_follows_stop(run: Run, write: Event) -> bool:
    """Scores have a part in it only in that they may end training just before."""
    logic = run.logic
    stopped = logic.any(jump.guard for jump in stops(run) if jump.time < write.time)
    own_tests = logic.support(write.guard) & ~(logic.support(stopped) & ~logic.support(run.loop.guard))
    is_scored = any(
        atom.term.op == "<" for atom in run.timeline.tests(logic.only_on(write.guard, own_tests), run.loop.guard)
    )
    going_on = logic.without(logic.only_on(write.guard, own_tests), stopped)
    return bool(stopped) and not is_scored and run.timeline.follows(going_on, write.guard)
