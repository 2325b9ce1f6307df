"""RSM110: an exhausted loader is restored while the epoch number has moved on."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._state import story
from resumelint.checks.hazard import Hazard
from resumelint.run.arithmetic import sums
from resumelint.run.counters import Counter
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.trace.events import Event
from resumelint.trace.values import Reach, Snapshot, Term, Value, is_term


def check(run: Run) -> Iterator[Hazard]:
    timeline = run.timeline
    for loader in run.loaders:
        loader_state, epochs = loader.state, loader.epoch_loop
        if (
            not loader_state.has("replays-sampler")
            or not loader_state.restores
            or epochs is None
            or loader.drained
            or run.managed
        ):
            continue
        counter = next((each for each in run.counters if each.loop is epochs and each.restored), None)
        restore = loader_state.restores[0]
        if counter is None or _drops_state_at_boundary(run, loader, restore):
            continue
        fields, related = (
            {"name": loader_state.name},
            [*story(run, loader_state)[:2], (counter.restored_at, "the epoch is worked out here")],
        )
        in_loop = [event for event in loader.captures if any(loop in event.loops for loop in loader.spans)]
        if in_loop and _moves_on(run, loader, counter):
            yield Hazard(restore.place, fields, related=related, subject=counter)
        elif len(in_loop) < len(loader.captures) and timeline.possible(run.logic.negate(loader.workers)):
            after_epoch = any(epochs in event.loops and event not in in_loop for event in loader.captures)
            if after_epoch and any(sampler.has("stays-exhausted") for _, sampler in loader.samplers):
                yield Hazard(restore.place, fields, "sampler", related[:2], subject=loader_state)


def _drops_state_at_boundary(run: Run, loader: Loader, restore: Event) -> bool:
    """The restore, or the entry that it reads, depends on where in the epoch the checkpoint fell."""
    timeline = run.timeline
    computed = Reach(lambda value: is_term(value, "%", "-", "//") and run.progress(value))
    flags = [atom.term.args[0] for atom in timeline.tests(restore.guard) if atom.term.op in ("true", "<", "==")]
    stored = [
        entry
        for flag in flags
        for origin in run.checkpoints.origins(flag)
        if origin.keys
        for _, entry in run.checkpoints.written(origin)
        if not isinstance(entry.value, Snapshot)
    ]
    at_save = any(
        timeline.depends(entry.guard, Reach(loader.is_length), save.guard) for save, entry in loader.state.saves
    )
    return at_save or bool(stored) or timeline.depends(restore.guard, computed)


def _moves_on(run: Run, loader: Loader, counter: Counter) -> bool:
    """After an epoch's last batch, the restored epoch is the next one."""
    timeline = run.timeline
    for _, start in sums(timeline, counter.initial, run.resuming):
        value = start.single
        if (
            start.offset == 0
            and isinstance(value, Term)
            and value.op == "//"
            and _counts_done_batches(run, loader, value)
        ):
            return True
        origin = run.checkpoints.origin(value) if value else None
        for save, entry in run.checkpoints.written(origin) if origin and origin.keys else ():
            if not any(loop in save.loops for loop in loader.spans):
                continue
            for guard, saved in sums(timeline, entry.value, entry.guard):
                on_last = loader.is_on_last_batch(save) or timeline.depends(guard, Reach(loader.is_length), save.guard)
                if saved.single in counter.symbols and saved.offset + start.offset == 1 and on_last:
                    return True
                if (
                    is_term(saved.single, "//")
                    and saved.offset + start.offset == 0
                    and _after_increment(run, saved.single)
                ):
                    return True
    return False


def _after_increment(run: Run, quotient: Value | None) -> bool:
    count = next(iter(quotient.parts())) if quotient else None
    return any(count is change.value for counter in run.counters for change in counter.changes)


def _counts_done_batches(run: Run, loader: Loader, quotient: Term) -> bool:
    """`step // len(loader)`, but not `(step - 1) // len(loader)`."""
    count, length = quotient.args
    totals = [total for _, total in sums(run.timeline, count, run.resuming) if total.terms]
    return Reach(loader.is_length)(length) and bool(totals) and all(total.offset == 0 for total in totals)
