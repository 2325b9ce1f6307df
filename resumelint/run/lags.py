"""How far the number that a resume starts its loop from is from the turn that should come next."""

from dataclasses import dataclass

from resumelint.run.arithmetic import sums
from resumelint.run.counters import Counter
from resumelint.run.paths import Match
from resumelint.run.progress import reads_file
from resumelint.run.restarts import STOPPING
from resumelint.run.run import Run
from resumelint.trace.events import Entry, Event, Kind, Loop
from resumelint.trace.logic import Guard
from resumelint.trace.values import Carried, Turn, Value, constant, descendants, is_term

_TEXT = ("concat", "format", "path", "/")


@dataclass
class Lag:
    save: Event
    entry: Entry
    turns: int
    """0 is right, -1 runs a finished turn again, and 1 leaves one out."""


def lags(run: Run, counter: Counter) -> list[Lag]:
    """One for each save whose arithmetic is plain. Only a counter of the loop's turns, or of the steps, has any."""
    if counter.role != "counter" or not (counter.loop is run.loop or _is_step_of_run(run, counter)):
        return []
    if not _counts_every_turn(run, counter):
        return []
    by_save: dict[Event, list[Lag]] = {}
    for guard, start in sums(run.timeline, counter.initial, run.resuming):
        if not start.terms:
            continue
        written = written_as(run, start.single) if start.single else None
        if written is None or _depends_on_content(run, guard):
            return []
        for save, entry in written:
            expected = turns_done(run, counter.loop, save)
            if expected is None or save not in run.resume_saves:
                continue
            for _, saved in sums(run.timeline, entry.value, entry.guard):
                shift = _ahead_of(run, counter, saved.single)
                turns = 0 if shift is None else saved.offset + shift + start.offset - expected
                by_save.setdefault(save, []).append(Lag(save, entry, turns))
    # Where a flag or a test chooses between sums, one that is right is taken to be the one that applies.
    return [min(found, key=lambda lag: abs(lag.turns)) for found in by_save.values()]


def is_gone_by(run: Run, counter: Counter) -> bool:
    """The rate, the end of training or the place in the data follows from it, and not only a log or a file's name."""
    skipped = [each for loader in run.loaders for skip in loader.skips for each in run.checkpoints.origins(skip.amount)]
    return counter.uses.steers in ("the learning rate", STOPPING) or any(each in skipped for each in counter.origins)


def written_as(run: Run, number: Value) -> list[tuple[Event, Entry]] | None:
    """Where a restored number was saved: under a key, or in the checkpoint's name. None if that is not known."""
    origin = run.checkpoints.origin(number)
    if origin and origin.keys:
        return [(save, entry) for save, entry in run.checkpoints.written(origin) if entry.keys == origin.keys]
    if origin:  # a file that holds nothing else
        saves = [save for save in run.resume_saves if run.checkpoints.match(origin.root, save) is Match.YES]
        return [(save, entry) for save in saves for entry in save.entries if not entry.keys]
    if not is_term(number, "int") or not run.progress(number) or run.checkpoints.origins(number):
        return None
    if any(map(reads_file, descendants(number))):
        return None
    found = []
    for save in run.resume_saves:
        parts = descendants(save.path, lambda part: not is_term(part, *_TEXT)) if save.path else ()
        numbers = [part for part in parts if not is_term(part, *_TEXT) and run.timeline.varies(part)]
        if len(numbers) == 1:
            found.append((save, Entry((), numbers[0], save.guard, save.place)))
    return found


def _is_step_of_run(run: Run, counter: Counter) -> bool:
    """It counts on through the epochs in the loop that updates, and is no part of a schedule or an average."""
    if run.managed or counter.cell is None or not any(each.loops[-1] is counter.loop for each in run.updates):
        return False
    parts = [state.value for state in run.with_role("scheduler", "ema", "optimizer")]
    return counter.cell.owner not in parts and list(filter(run.inside, counter.cell.writes)) == counter.changes


def _counts_every_turn(run: Run, counter: Counter) -> bool:
    """Under gradient accumulation it may count only those in which the optimizer steps, if no other has a save."""
    timeline = run.timeline
    steps = [each for each in run.updates if each.kind is Kind.STEP and each.loops[-1] is counter.loop]
    saves = [save for save in run.resume_saves if counter.loop in save.loops]
    return len(counter.changes) <= 1 and all(
        any(
            all(timeline.follows(event.guard, change.guard) for event in events)
            for events in (run.updates[:1], steps and saves and [*steps, *saves])
            if events
        )
        and 1 in map(constant, change.value.parts() if change.value else ())
        for change in counter.changes
    )


def _depends_on_content(run: Run, guard: Guard) -> bool:
    """The start is chosen by comparing what the checkpoint holds, as in `if batch == len(loader): epoch += 1`."""
    tests = [atom.term for atom in run.timeline.tests(guard, run.resuming)]
    return any(
        test.op in ("<", "==")
        and any(run.checkpoints.origins(arg) for arg in test.args)
        and run.timeline.none not in test.args
        for test in tests
    )


def turns_done(run: Run, loop: Loop, save: Event) -> int | None:
    """1 if the training of the loop's latest turn is over at the save, 0 if it is not, None if that varies."""
    if cut_short := run.cut_short_at(save):
        return 0 if any(run.trains_in(each) and loop in each.outer for each in cut_short) else None
    if loop not in save.loops:
        return 1 if run.loop in save.loops and save.time >= loop.end else None
    if any(run.trains_in(each) for each in save.loops[save.loops.index(loop) + 1 :]):
        return None if any(loader.is_on_last_batch(save) for loader in run.loaders) else 0
    # A turn that only evaluates has no training to be before or after.
    times = [update.time for update in run.updates if run.timeline.possible(update.guard, save.guard)]
    return 1 if times and save.time > max(times) else 0 if times and save.time < min(times) else None


def _ahead_of(run: Run, counter: Counter, saved: Value | None) -> int | None:
    """By how much a value that goes in step with the counter is greater."""
    if isinstance(saved, Turn | Carried) and saved in counter.symbols and saved.loop is counter.loop:
        return 0
    other = next((each for each in run.counters if each.symbol is saved and each.loop is run.loop), None)
    if other is None or counter.loop is not run.loop or not _counts_every_turn(run, other):
        return None
    starts = sums(run.timeline, other.initial, run.resuming)
    gaps = {a.plus(b, -1) for guard, a in starts for _, b in sums(run.timeline, counter.initial, guard)}
    return next(iter(gaps)).offset if len(gaps) == 1 and not next(iter(gaps)).terms else None
