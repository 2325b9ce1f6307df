"""RSM110: an exhausted loader is restored while the epoch number has moved on."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.arithmetic import sums
from resumelint.analysis.facts.counters import Counter
from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event
from resumelint.analysis.values import Reach, State, Term, Value, is_term
from resumelint.checks._state import story
from resumelint.rule import Hazard


def check(run: Run) -> Iterator[Hazard]:
    scene = run.scene
    for feed in run.feeds:
        loader, epochs = feed.loader, feed.epoch_loop
        if not loader.has("replays-sampler") or not loader.restores or epochs is None or feed.drained or run.managed:
            continue
        counter = next((each for each in run.counters if each.loop is epochs and each.restored), None)
        restore = loader.restores[0]
        if counter is None or _drops_state_at_boundary(run, feed, restore):
            continue
        fields, related = (
            {"name": loader.name},
            [*story(run, loader)[:2], (counter.restored_at, "the epoch is worked out here")],
        )
        in_loop = [event for event in feed.captures if any(loop in event.loops for loop in feed.spans)]
        if in_loop and _moves_on(run, feed, counter):
            yield Hazard(restore.place, fields, related=related, subject=counter)
        elif len(in_loop) < len(feed.captures) and scene.possible(run.logic.negate(feed.workers)):
            after_epoch = any(epochs in event.loops and event not in in_loop for event in feed.captures)
            if after_epoch and any(sampler.has("stays-exhausted") for _, sampler in feed.samplers):
                yield Hazard(restore.place, fields, "sampler", related[:2], subject=loader)


def _drops_state_at_boundary(run: Run, feed: Feed, restore: Event) -> bool:
    """The restore, or the entry that it reads, depends on where in the epoch the checkpoint fell."""
    scene = run.scene
    computed = Reach(lambda value: is_term(value, "%", "-", "//") and run.progress(value))
    flags = [atom.term.args[0] for atom in scene.tests(restore.guard) if atom.term.op in ("true", "<", "==")]
    stored = [
        entry
        for flag in flags
        for origin in run.checkpoints.origins(flag)
        if origin.keys
        for _, entry in run.checkpoints.written(origin)
        if not isinstance(entry.value, State)
    ]
    at_save = any(scene.depends(entry.guard, Reach(feed.is_length), save.guard) for save, entry in feed.loader.saves)
    return at_save or bool(stored) or scene.depends(restore.guard, computed)


def _moves_on(run: Run, feed: Feed, counter: Counter) -> bool:
    """After an epoch's last batch, the restored epoch is the next one."""
    scene = run.scene
    for _, start in sums(scene, counter.initial, run.resuming):
        value = start.single
        if (
            start.offset == 0
            and isinstance(value, Term)
            and value.op == "//"
            and _counts_done_batches(run, feed, value)
        ):
            return True
        origin = run.checkpoints.origin(value) if value else None
        for save, entry in run.checkpoints.written(origin) if origin and origin.keys else ():
            if not any(loop in save.loops for loop in feed.spans):
                continue
            for guard, saved in sums(scene, entry.value, entry.guard):
                on_last = feed.is_on_last_batch(save) or scene.depends(guard, Reach(feed.is_length), save.guard)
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


def _counts_done_batches(run: Run, feed: Feed, quotient: Term) -> bool:
    """`step // len(loader)`, but not `(step - 1) // len(loader)`."""
    count, length = quotient.args
    totals = [total for _, total in sums(run.scene, count, run.resuming) if total.terms]
    return Reach(feed.is_length)(length) and bool(totals) and all(total.offset == 0 for total in totals)
