"""What a saver and a loader leave open, and a search of the rest of the project settles."""

from resumelint.project.elsewhere import Checkpoint, Elsewhere, range_starts, restores_any_key
from resumelint.run.halves import Written, attribute_of
from resumelint.run.pairs import Pair, is_at_hand, parameters
from resumelint.source.syntax import ParsedFile


def proved_in_project(elsewhere: Elsewhere, file: ParsedFile, pair: Pair) -> Pair:
    """The pair, with only those entries `lost` that no other code can bring back."""
    readings = pair.readings
    counts = [entry for entry in pair.verdict.unread if _stays_at_its_start(elsewhere, file, pair, entry)]
    if not readings or not (pair.lost or counts):
        return pair
    taken = elsewhere.keys_taken({each for reading in readings for each in reading.handed})
    if taken is None or not all(elsewhere.only_fetches(each.maker) for each in readings if each.maker):
        return pair.with_lost(())
    checkpoint = _checkpoint(pair)

    def is_unread(entry: Written) -> bool:
        is_named = bool(entry.keys) and not entry.keys[0].startswith(".")
        return is_named and not elsewhere.may_read(entry.keys[-1], checkpoint)

    is_given = not any(each.is_from_file for each in readings)
    is_kept = any(each.is_kept for each in readings) or all(each.is_shared for each in readings)
    is_handed_on = is_kept or any(each.is_returned for each in readings) or (pair.is_partial and is_given)
    is_open = is_handed_on or pair.is_partial or checkpoint.saver.parent != file.path.parent
    lost = [entry for entry in pair.lost if not is_open or is_unread(entry)]
    # Whoever hands a loader the dict may take the numbers out.
    proved = [entry for entry in counts if not (is_open or is_given) or _is_never_set(elsewhere, pair, entry)]
    lost += [entry for entry in counts if entry in proved or is_unread(entry)]
    own = [entry for entry in pair.lost if not is_kept and not pair.is_partial and is_at_hand(entry, pair)]
    if is_handed_on and (lost or own):
        callers = elsewhere.callers(checkpoint.loaders, {attribute_of(each.root) for each in readings} - {""})
        others = [each for each in callers if each not in checkpoint.followed]
        own = [entry for entry in own if all(each.words.isdisjoint(entry.keys[-1:]) for each in others)]
        lost = [] if any(map(restores_any_key, others)) else list(dict.fromkeys([*own, *(lost if callers else ())]))
    return pair.with_lost(entry for entry in lost if not taken or (entry.keys and taken.isdisjoint(entry.keys[:1])))


def _checkpoint(pair: Pair) -> Checkpoint:
    save = pair.writing.save.place
    places = [save, *(entry.place for entry, _ in pair.verdict.entries)]
    places += [event.place for walk in pair.loaders for event in walk.trace.events]
    followed = {frame.function.summary for frame in {place.frame for place in places} if frame.function}
    keys = {key for entry in pair.writing.entries for key in entry.keys}
    loaders = {each.name for each in pair.loaders if each.name}
    return Checkpoint(keys, save.callers()[-1].frame.file.path, loaders, followed)


def _own_class(pair: Pair, count: Written) -> str:
    """That of the saver, if the count is an attribute of its `self`."""
    is_own = not {each.value for each in parameters(pair.saver)[:1]}.isdisjoint(count.value.parts())
    return pair.saver.owner.node.name.value if pair.saver.owner and count.attribute and is_own else ""


def _stays_at_its_start(elsewhere: Elsewhere, file: ParsedFile, pair: Pair, count: Written) -> bool:
    """It is an attribute that is only ever added to; or the epoch, in a class whose epochs start at a constant."""
    owner = pair.saver.owner
    if owner is None or owner.frame.file is not file:
        return False
    cls = owner.node.name.value
    if _own_class(pair, count) and (changes := elsewhere.changes(cls, count.attribute)) and changes.is_advanced:
        return True
    is_epoch = "epoch" in "".join(count.keys[-1:]).lower()
    starts = (name for name in range_starts(file.tree()) if "epoch" in name.lower()) if is_epoch else ()
    return any(elsewhere.changes(cls, name) == (False, True) for name in starts)


def _is_never_set(elsewhere: Elsewhere, pair: Pair, count: Written) -> bool:
    """Whoever may read its key, not even a constructor has a way to put the number back."""
    cls = _own_class(pair, count)
    return bool(cls) and elsewhere.changes(cls, count.attribute) == (True, True)
