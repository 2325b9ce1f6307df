"""A loader from epoch to epoch: how many there are, which one a resume enters, and what lasts into the next."""

from resumelint.run.arithmetic import sums
from resumelint.run.context import entries_behind, outlives_loop
from resumelint.run.counters import Counter
from resumelint.run.library_options import may_lack_workers
from resumelint.run.loaders import Loader
from resumelint.run.options import offered
from resumelint.run.run import Run
from resumelint.run.skips import Skip
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Carried, Object, Reach, Snapshot, Term, Turn, Value, View, constant, is_term


def planned_epochs(run: Run, loader: Loader) -> int:
    """How many epochs the run has by default, of which a resume repeats no more than one; 0 if that is not known."""
    loop, limit = loader.epoch_loop, None
    if run.managed and isinstance(trainer := run.managed.subject, Object):
        limit = None if trainer.given.keys() & {"max_steps", "max_time", "**"} else trainer.given.get("max_epochs")
    elif loop and loop.turn and run.restores_into(loop.turn.first):
        breaks = [jump.loops[-1] for jump in run.events(Kind.JUMP) if jump.name == "break"]
        limit = None if {loop, *loader.spans} & set(breaks) else loop.limit
    counts = [
        total.offset + count if isinstance(count, int) else 0
        for _, total in sums(run.timeline, limit)
        for count in (map(constant, offered(run.timeline, total.single)) if total.terms else [0])
    ]
    return min(counts, default=0)


def by_epoch(loader: Loader) -> Reach:
    """Whether a value changes from one epoch to the next."""

    def changes(value: Value) -> bool:
        moves = isinstance(value, Turn) or (isinstance(value, Carried) and bool(value.updates))
        return moves and getattr(value, "loop", None) is loader.epoch_loop

    return Reach(changes)


def replaces_loader(run: Run, loader: Loader, skip: Skip) -> bool:
    """`loader = skip(loader, n)` inside the epoch loop, with nothing that puts the whole loader back."""
    timeline, epochs = run.timeline, loader.epoch_loop
    for cell in skip.view.homes if skip.view else ():
        before = [write.value for write in cell.writes if epochs and write.time < epochs.start]
        inside = [each for write in cell.writes if epochs in write.loops for each in timeline.values(write.value)]
        if before and inside and all(isinstance(each, View) and each.kind == "skip" for each in inside):
            return loader.state.value in timeline.values(before[-1])
    return False


def skips_every_epoch(run: Run, loader: Loader, skip: Skip) -> bool:
    timeline, epochs, changes = run.timeline, loader.epoch_loop, by_epoch(loader)
    if epochs is None or changes(skip.amount) or timeline.chosen_by(skip.amount, changes):
        return False
    if timeline.depends(skip.guard, changes, epochs.guard):
        return False
    if skip.view is None or epochs in skip.loops:
        return epochs in skip.loops
    # Made once: `islice` is used up by the first pass, and a name that is assigned again is no longer it.
    homes = [write.cell for write in timeline.events(Kind.ASSIGN) if skip.view in timeline.values(write.value)]

    def is_handed_on(write: Event) -> bool:
        is_same = skip.view in timeline.values(write.value) and not timeline.chosen_by(write.value or Value(), changes)
        return is_same and write.place.frame is not epochs.place.frame

    writes = (write for cell in filter(None, homes) for write in cell.writes if epochs in write.loops)
    reassigned = not all(map(is_handed_on, writes))
    return not skip.view.eager and not reassigned


def reload_in_every_epoch(run: Run, loader: Loader) -> Event | None:
    """A load of the same saved position in every epoch, with nothing that tells the first from the others."""
    changes = by_epoch(loader)
    for event in (each for each in loader.state.restores if loader.epoch_loop in each.loops[-1:]):
        # `pop` or `del` would use the entry up, so only a variable that was filled before the loop is certain.
        is_kept = any(write.value is event.value and run.before(write) for write in run.timeline.events(Kind.ASSIGN))
        varies = changes(event.value) or run.timeline.depends(event.guard, changes, event.loops[-1].guard)
        if is_kept and not varies and run.checkpoints.origins(event.value):
            return event
    return None


def streams_stuck_at_position(run: Run, loader: Loader) -> list[State]:
    """The restored streams that begin every pass at the loaded position, since nothing tells them of a new epoch."""
    told = any(run.inside(call) for part in loader.parts for call in run.timeline.about(part.value, Kind.SET_EPOCH))
    return [
        stream
        for guard, stream in (loader.datasets if loader.repeats and not (told or loader.prepared) else ())
        if stream.has("keeps-position") and stream.restored and outlives_loop(run, stream) and not stream.hidden
        # Workers get the position in their own copies, which do not outlive the pass.
        if (stream.restores or may_lack_workers(run, loader))
        and not run.timeline.depends(guard, by_epoch(loader), loader.guard)
    ]


def minds_boundary(run: Run, loader: Loader, restore: Event) -> bool:
    """The restore, or the entry that it reads, depends on where in the epoch the checkpoint fell."""
    timeline, by_length = run.timeline, Reach(loader.is_length)
    flags = [atom.term.args[0] for atom in timeline.tests(restore.guard) if atom.term.op in ("true", "<", "==")]
    return (
        any(not isinstance(entry.value, Snapshot) for flag in flags for _, entry in entries_behind(run, flag))
        or any(timeline.depends(entry.guard, by_length, save.guard) for save, entry in loader.state.saves)
        or timeline.depends(restore.guard, Reach(lambda value: is_term(value, "%", "-", "//") and run.progress(value)))
    )


def enters_next_epoch(run: Run, loader: Loader, epoch: Counter) -> bool:
    """After an epoch's last batch, the restored epoch is the next one."""
    timeline, by_length = run.timeline, Reach(loader.is_length)
    advanced = {change.value for counter in run.counters for change in counter.changes}
    for _, start in sums(timeline, epoch.initial, run.resuming):
        value = start.single or Value()
        if isinstance(value, Term) and value.op == "//" and start.offset == 0 and by_length(value.args[1]):
            # `step // len(loader)`, but not `(step - 1) // len(loader)`.
            if {total.offset for _, total in sums(timeline, value.args[0], run.resuming) if total.terms} == {0}:
                return True
        elif run.checkpoints.origin(value):
            written = [each for each in entries_behind(run, value) if set(loader.spans) & set(each[0].loops)]
            for save, entry in written:
                for guard, saved in sums(timeline, entry.value, entry.guard):
                    number, ahead = saved.single, saved.offset + start.offset
                    on_last = loader.is_on_last_batch(save) or timeline.depends(guard, by_length, save.guard)
                    is_quotient = isinstance(number, Term) and number.op == "//" and number.args[0] in advanced
                    if (ahead == 1 and on_last and number in epoch.symbols) or (ahead == 0 and is_quotient):
                        return True
    return False
