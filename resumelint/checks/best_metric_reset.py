"""RSM404: the best score starts over, so a worse model replaces the best."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._state import load_place
from resumelint.checks.hazard import Hazard
from resumelint.run.counters import Counter
from resumelint.run.paths import Match
from resumelint.run.run import Run
from resumelint.trace.events import Entry, Event, Kind
from resumelint.trace.values import Reach, Snapshot, is_term

YIELDS_TO = ("RSM306", "RSM307")


def check(run: Run) -> Iterator[Hazard]:
    for best in run.counters:
        if best.role != "best" or best.belongs_elsewhere:
            continue
        latest = _restored_from_latest(run, best)
        writes = run.events(Kind.SAVE, Kind.COPY, Kind.RENAME) if latest or best.starts_over else []
        write = next((each for each in writes if best.decides(each) and _replaces_weights(run, each)), None)
        if write:
            related = [
                (write.place, "it decides whether this is written"),
                (load_place(run), "the checkpoint is read here"),
            ]
            place, variant = (latest.place, "latest") if latest else (best.built, "default")
            yield Hazard(place, {"name": best.name}, variant, related, subject=best)


def _restored_from_latest(run: Run, best: Counter) -> Entry | None:
    """The entry that it is restored from holds the score of that turn, be it the best or not."""
    scores = {change.value for change in best.changes if not is_term(change.value, "max", "min")}
    written = [found for origin in best.origins if origin.keys for found in run.checkpoints.written(origin)]
    certain = all(entry.value in scores for _, entry in written) and len(best.origins) == 1
    return next(
        (
            entry
            for save, entry in written
            if certain
            and save in run.resume_saves
            and not best.decides(save)
            and run.checkpoints.match(best.origins[0].root, save) is Match.YES
        ),
        None,
    )


def _replaces_weights(run: Run, write: Event) -> bool:
    return _overwrites(run, write) and _may_hold_weights(run, write)


def _may_hold_weights(run: Run, write: Event) -> bool:
    is_state = Reach(
        lambda value: isinstance(value, Snapshot) or value in run.states, lambda value: is_term(value, "call")
    )
    plain = [entry for entry in write.entries if entry.keys and not is_state(entry.value)]
    return not write.entries or len(plain) < len(write.entries)


def _overwrites(run: Run, write: Event) -> bool:
    """A file named after the epoch or the score replaces nothing."""
    paths = [write.path] if write.path else [arg for arg in write.args or () if is_term(arg, "concat", "/", "path")]
    return not any(map(run.timeline.varies, paths))
