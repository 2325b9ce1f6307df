"""What a saver and a loader leave open, and a search of the rest of the project settles."""

from dataclasses import replace

from resumelint.project.elsewhere import Elsewhere, constant_starts, restores_any_key
from resumelint.project.summary import Summary
from resumelint.run.halves import Written
from resumelint.run.pairs import Pair, is_at_hand, parameters
from resumelint.source.syntax import ParsedFile
from resumelint.trace.events import Kind


def proved_in_project(elsewhere: Elsewhere, file: ParsedFile, pair: Pair) -> Pair:
    """The pair, with only those entries `lost` that no other code can bring back."""
    names, followed = {walk.name for walk in pair.loaders if walk.name}, _followed(pair)
    is_apart = pair.save.place.callers()[-1].frame.file.path.parent != file.path.parent
    is_handed_on = pair.is_kept or pair.is_returned
    is_open = is_handed_on or is_apart

    def is_unspelt(entry: Written) -> bool:
        is_named = bool(entry.keys) and not entry.keys[0].startswith(".")
        return is_named and not elsewhere.may_read(entry.keys[-1], names, followed)

    counts = [entry for entry in pair.unread if _stays_at_its_start(elsewhere, file, pair, entry)]
    lost = [entry for entry in pair.lost if not is_open or is_unspelt(entry)]
    lost += [entry for entry in counts if not (is_open or _is_given(pair)) or is_unspelt(entry)]
    own = [entry for entry in pair.lost if not pair.is_kept and is_at_hand(entry, pair)]
    if is_handed_on and (lost or own):
        callers = elsewhere.callers(names)
        others = [each for each in callers if each not in followed]
        own = [entry for entry in own if all(each.words.isdisjoint(entry.keys[-1:]) for each in others)]
        lost = [] if any(map(restores_any_key, others)) else list(dict.fromkeys([*own, *(lost if callers else ())]))
    return replace(pair, lost=lost)


def _is_given(pair: Pair) -> bool:
    """A loader gets the dict from its caller, who may take the numbers out."""
    return not all(any(each.kind is Kind.LOAD for each in walk.trace.events) for walk in pair.loaders)


def _followed(pair: Pair) -> set[Summary]:
    """The functions whose use of the keys the pair shows."""
    places = [pair.save.place, *(entry.place for entry, _ in pair.entries)]
    places += [event.place for walk in pair.loaders for event in walk.trace.events]
    return {frame.function.summary for frame in {place.frame for place in places} if frame.function}


def _stays_at_its_start(elsewhere: Elsewhere, file: ParsedFile, pair: Pair, count: Written) -> bool:
    """It is an attribute that is only ever added to; or the epoch, in a class whose epochs start at a constant."""
    owner = pair.saver.owner
    if owner is None or owner.frame.file is not file:
        return False
    cls = owner.node.name.value
    if count.attribute and _is_of_self(pair, count) and elsewhere.changes(cls, count.attribute):
        return True
    is_epoch = "epoch" in count.keys[-1].lower()
    starts = (name for name in constant_starts(file.tree()) if "epoch" in name.lower()) if is_epoch else ()
    return any(elsewhere.changes(cls, name) == 0 for name in starts)


def _is_of_self(pair: Pair, count: Written) -> bool:
    return not {each.value for each in parameters(pair.saver)[:1]}.isdisjoint(count.value.parts())
