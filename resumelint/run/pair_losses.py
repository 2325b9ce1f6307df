"""Which entries of a checkpoint its loaders leave out."""

from __future__ import annotations

from dataclasses import dataclass, field

from resumelint.project.key_roles import ONLY_FOR_TRAINING
from resumelint.project.summary import FileSummary
from resumelint.run.halves import Writing, Written, attribute_of
from resumelint.run.readings import Reading
from resumelint.trace.events import Event
from resumelint.trace.values import Snapshot, owners

STATE = (*ONLY_FOR_TRAINING, "ema", "loader", "rng")


@dataclass(frozen=True)
class Verdict:
    entries: list[tuple[Written, Event | None]]
    """The training state and the progress that are saved, each with where it is put to use."""
    lost: list[Written] = field(default_factory=list)
    """Those of them that do not come back, unless other code of the project gets the checkpoint."""
    unread: list[Written] = field(default_factory=list)
    """Further counts that no loader reads, and that may yet be worked out from others."""


def judge(writing: Writing, resuming: list[Reading], pool: list[Reading], file: FileSummary) -> Verdict:
    """`pool` are those that resume, and their helpers."""
    uses = {entry: next(filter(None, (each.use_of(entry) for each in pool)), None) for entry in writing.entries}
    back = [entry for entry, use in uses.items() if use]
    unused = _not_back_otherwise([each for each in uses if each not in back], writing, back, pool)
    known = {entry.keys[:1] for entry in writing.entries}
    if any(keys[:1] not in known for each in resuming for keys in each.used):
        unused = [entry for entry in unused if entry.keys]  # a computed key may be any of these
    # A method gives state only if another one takes that back.
    protocols = {"", *(entry.getter for entry, use in uses.items() if use and entry.is_put_back_by(use))}
    lost = [entry for entry in unused if entry.role in STATE and entry.getter in protocols]
    # Whoever hands a loader the dict may take the numbers out itself, unless the dict is an object's own state.
    if writing.save.name == "state_dict" or any(each.is_from_file for each in resuming):
        lost += [entry for entry in unused if not entry.is_state and _is_lost_number(entry, writing, back, pool, file)]
    shown = [(entry, use) for entry, use in uses.items() if entry.role or entry in lost]
    if all(each.is_shared for each in resuming) and not all(attribute_of(each.root) for each in resuming):
        return Verdict(shown)
    counts = [] if any(each.has_other_progress for each in pool) else unused
    return Verdict(shown, lost, [entry for entry in counts if entry.role == "counter" and entry not in lost])


def _not_back_otherwise(
    left: list[Written], writing: Writing, back: list[Written], pool: list[Reading]
) -> list[Written]:
    """An object may come back from another entry or file; and a number may be a buffer of a module that does."""
    changed = {each.attribute for each in back if each.attribute}.union(*(each.changed for each in pool))
    modules = {each.value.owner for each in back if isinstance(each.value, Snapshot)}

    def comes_back(entry: Written) -> bool:
        if _known_by(entry, back) in changed or any(each.name == entry.name for each in back):
            return True
        is_buffer = not entry.is_state and not modules.isdisjoint(owners(entry.value))
        return is_buffer or any(each.may_use(entry, writing) for each in pool)

    return [entry for entry in left if not comes_back(entry)]


def _known_by(entry: Written, back: list[Written]) -> str:
    """Its attribute, unless a restore of that name is one of another object that is saved too."""
    twins = (each for each in back if each.attribute == entry.attribute and each.keys != entry.keys)
    is_told_apart = entry.is_state and entry.attribute and any(each.way != entry.way for each in twins)
    return entry.way if is_told_apart else entry.attribute


def _is_lost_number(
    entry: Written, writing: Writing, back: list[Written], pool: list[Reading], file: FileSummary
) -> bool:
    stores, increments = file.whole.stores.count(entry.attribute), file.whole.increments.count(entry.attribute)
    is_alone = all(other.role != entry.role for other in back)
    if entry.role == "best":
        return is_alone and stores > 0
    if entry.role == "counter":
        if any(each.has_other_progress for each in pool):
            return False
        # The number in the file's name may be what a caller asks for, and keeps in an attribute of the key's name.
        set_anew = file.whole.stores.count(entry.name) - file.whole.increments.count(entry.name) > 1
        if writing.is_numbered and not entry.attribute and set_anew:
            return False
        # With another counter back, this one may be derived from it; but not if it is only ever set once and advanced.
        only_advances = increments > 0 and stores - increments <= 1
        return only_advances or (is_alone and not (writing.is_numbered and writing.save.place.frame.receiver is None))
    constructors = file.functions.get("__init__", [])
    changes = stores > sum(each.summary.stores.count(entry.attribute) for each in constructors)
    return changes and writing.save.name == "state_dict"
