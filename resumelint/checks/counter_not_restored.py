"""RSM401: the epoch or step counter starts over."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from resumelint.checks._state import load_place
from resumelint.checks.hazard import Hazard
from resumelint.run.arithmetic import Sum, sums
from resumelint.run.counters import Counter
from resumelint.run.run import Run
from resumelint.trace.events import Entry, Event, Kind
from resumelint.trace.values import Const, Loaded, Reach, Value, descendants, is_term

YIELDS_TO = ("RSM306", "RSM307")


def check(run: Run) -> Iterator[Hazard]:
    if not any(run.inside(save) for save in run.resume_saves) or run.managed:
        return
    for counter in run.counters:
        if counter.role != "counter" or counter.belongs_elsewhere or _numbers_restored_loader(run, counter):
            continue
        if any(other.shadows is counter and other.saves and other.starts_over for other in run.counters):
            continue
        if _limits_one_launch(run, counter):
            continue
        if stale := _stale_entry(run, counter):
            save, entry = stale
            related = [(entry.place, "the entry is set only here")]
            yield Hazard(save.place, {"name": counter.name}, "stale", related, subject=counter, detail=stale)
        elif variant := _fault(run, counter):
            if (
                _range_matters(run, counter)
                if counter.cell is None
                else counter.uses.steers or _sets_schedule(run, counter)
            ):
                steers = variant == "default" and counter.cell is not None and counter.uses.steers
                only_shown = (
                    counter.cell is None and _ends_by_step(run) and counter.uses.steers in ("", "when training stops")
                )
                yield _hazard(run, counter, "steers" if steers else "shown" if only_shown else variant)
            elif counter.cell is not None and counter.uses.shown and _is_the_step(run, counter):
                yield replace(_hazard(run, counter, "shown"), severity="warning")


def _hazard(run: Run, counter: Counter, variant: str) -> Hazard:
    related = [(load_place(run), "the checkpoint is read here")]
    related += [(change.place, "it advances here") for change in counter.changes[:1]]
    # A range with no start in it at all is no fault of whatever saves and loads.
    source = getattr(counter.loop.place.node, "iter", None)
    alone = counter.cell is None and len(getattr(source, "args", ())) == 1
    related = [(place, text) for place, text in related if not alone or place.frame.file is counter.built.frame.file]
    fields = {"name": counter.name, "purpose": counter.uses.steers}
    return Hazard(counter.built, fields, variant, related, subject=counter, involves_checkpoint=not alone)


def _limits_one_launch(run: Run, counter: Counter) -> bool:
    """It only ends this job early or holds back its first checkpoint, beside a restored counter of the same turns."""
    if counter.cell is None or counter.restored or counter.saves:
        return False
    twins = [other for other in run.counters if other.restored and other.loop is counter.loop]
    if counter.uses.steers == "when training stops":
        return any(Reach(other.symbols.__contains__)(run.loop.limit) for other in twins)
    return counter.uses.steers == "when checkpoints are taken" and bool(twins)


def _numbers_restored_loader(run: Run, counter: Counter) -> bool:
    """`zip(range(n), loader)`, which is RSM101's."""
    loaders = [loader for loader in run.loaders if loader.resumes_mid_epoch]
    return any(index is counter.symbol for loader in loaders for each in loader.passes for _, index in each.numbering)


def _fault(run: Run, counter: Counter) -> str:
    timeline = run.timeline
    if _is_made_up_for(run, counter):
        return ""
    later = [
        write
        for write in getattr(counter.symbol, "updates", ())
        if write not in counter.changes and timeline.possible(write.guard)
    ]
    added = [
        term
        for write in later
        for _, total in sums(timeline, write.value, write.guard)
        for term, _ in total.terms
        if term not in counter.symbols
    ]
    if added:
        offsets = [
            total for write in later for _, total in sums(timeline, write.value, write.guard) if len(total.terms) > 1
        ]
        # What is worked out anew in every turn is meant to be an offset.
        if all(timeline.follows(write.loops[-1].guard, write.guard) for write in later):
            return ""
        return "offset" if not counter.restored and offsets and all(map(_is_offset_in_epoch, offsets)) else ""
    if counter.restored:
        return "partly" if _restored_by_accident(run, counter) else ""
    return "default" if counter.starts_over else ""


def _is_offset_in_epoch(total: Sum) -> bool:
    """`step % n`, or `step - step // n * n`."""
    return any(
        is_term(term, "%")
        or (factor == -1 and is_term(term, "*") and any(is_term(part, "//") for part in descendants(term)))
        for term, factor in total.terms
    ) and not any(factor == 1 and is_term(term, "*") for term, factor in total.terms)


def _restored_by_accident(run: Run, counter: Counter) -> bool:
    """It is restored for one kind of checkpoint only, or when a comparison of two settings happens to hold.

    A flag would be a choice."""
    timeline = run.timeline
    options = timeline.options(counter.initial, run.resuming)
    restored = run.logic.any(guard for guard, value in options if run.progress(value))
    if all(run.progress(value) for _, value in options):
        return False
    tests = timeline.tests(restored, run.resuming)
    if any(atom.term.op == "in" and _is_checkpoint_name(run, atom.term.args[1]) for atom in tests):
        return True
    return any(
        atom.term.op == "<"
        and not any(isinstance(arg, Const) for arg in atom.term.args)
        and not any(run.checkpoints.origin(arg) for arg in atom.term.args)
        and timeline.follows(restored, atom.holds)
        and not any(map(counter.is_like_start, atom.term.args))
        for atom in tests
    )


def _is_checkpoint_name(run: Run, text: Value) -> bool:
    paths = {root.event.path for root in run.loaded if isinstance(root, Loaded)}
    return not run.checkpoints.origins(text) and not paths.isdisjoint(descendants(text))


def _is_made_up_for(run: Run, counter: Counter) -> bool:
    """The script adds restored progress to it, compares it with that, or shortens the loop by that."""
    timeline = run.timeline
    if counter.cell is None and _is_shortened(run, counter.loop.limit):
        return not _records_itself(run, counter)
    if counter.restored:
        return False
    mine = Reach(counter.symbols.__contains__, lambda value: not is_term(value, "+", "-", "*"))
    own_updates = {write.value for write in getattr(counter.symbol, "updates", ())}
    pairs = [atom.term for atom in timeline.trace.atoms if atom.term.op in ("<", "in")] + timeline.terms("+")
    recorded = {entry.value for save in run.resume_saves for entry in save.entries}
    names = [value for save in run.resume_saves for value in (save.path, *(save.args or ())) if value]
    recorded.update(part for value in (*names, run.loop.limit or Value()) for part in descendants(value))

    def is_offset(term: Value, other: Value) -> bool:
        # Whatever is added to it before a checkpoint records it, or the loop tests it, is where this launch began.
        return run.restores_into(other) or (
            is_term(term, "+")
            and term in recorded
            and not all(isinstance(each, Const) for each in timeline.values(other))
            and not any(model.value in descendants(other) for model in run.with_role("model", "ema"))
        )

    return any(
        mine(own) and not mine(other) and is_offset(term, other) and not timeline.varies(other)
        for term in pairs
        if term not in own_updates
        for own, other in (term.args, term.args[::-1])
    )


def _is_shortened(run: Run, limit: Value | None) -> bool:
    """Restored progress goes into the loop's end, other than by being added to it."""
    return any(
        run.restores_into(term) and (factor < 0 or len(total.terms) == 1)
        for _, total in sums(run.timeline, limit, run.resuming)
        for term, factor in total.terms
    )


def _records_itself(run: Run, counter: Counter) -> bool:
    """The loop is shortened by a number that is saved from its own variable, which counts from this launch."""
    written = [
        entry
        for origin in run.checkpoints.origins(counter.loop.limit)
        if origin.keys
        for _, entry in run.checkpoints.written(origin)
    ]
    totals = [total for entry in written for _, total in sums(run.timeline, entry.value, entry.guard)]
    return bool(totals) and all(total.single is counter.symbol for total in totals)


def _range_matters(run: Run, counter: Counter) -> bool:
    """A loop that a restored counter ends, and whose own variable is never used, only says "again"."""
    uses = counter.uses
    used = uses.shown or uses.steers not in ("", "when training stops")
    limit = counter.loop.limit
    # A caller that is not in sight may ask only for the turns that are left.
    return used or not (limit is None or run.is_unknown(limit) or _ends_by_step(run))


def _ends_by_step(run: Run) -> bool:
    restored = Reach({symbol for other in run.counters if other.restored for symbol in other.symbols}.__contains__)
    stops = [jump for jump in run.events(Kind.JUMP) if jump.name != "continue"]
    return any(run.timeline.depends(jump.guard, restored, run.loop.guard) for jump in stops)


def _sets_schedule(run: Run, counter: Counter) -> bool:
    start = Reach(lambda value: value is counter.initial)
    given = [arg for state in run.with_role("scheduler") for arg in getattr(state.value, "args", ())]
    return not isinstance(counter.initial, Const) and any(map(start, given))


def _is_the_step(run: Run, counter: Counter) -> bool:
    """It advances with training, and no restored counter does the same: that would make it "steps since launch"."""
    if any(other.restored and other.loop is counter.loop for other in run.counters if other.role == "counter"):
        return False
    change = counter.changes[0]
    steps = [run.timeline.true(term) for term in run.timeline.terms("synchronised")]
    return run.trains_in(counter.loop) and any(
        run.timeline.follows(run.timeline.all(update.guard, run.resuming, *steps), change.guard)
        for update in run.updates
    )


def _stale_entry(run: Run, counter: Counter) -> tuple[Event, Entry] | None:
    """It is restored from an entry that the loop never brings up to date."""
    for _, start in sums(run.timeline, counter.initial, run.resuming):
        origin = run.checkpoints.origin(start.single) if start.single else None
        if origin is None or not origin.keys:
            continue
        written = [(save, entry) for save, entry in run.checkpoints.written(origin) if run.inside(save)]
        if written and all(entry.keys == origin.keys and _is_fixed(run, entry.value) for _, entry in written):
            return written[0]
    return None


def _is_fixed(run: Run, value: Value) -> bool:
    return not run.timeline.varies(value) and not any(map(run.is_unknown, descendants(value)))
