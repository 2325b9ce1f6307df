"""A checkpoint that is judged without its loop: what its saver writes, one of its loaders must put to use."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from resumelint.project.key_roles import ONLY_FOR_TRAINING, may_be_same, role_of_state
from resumelint.project.summary import FileSummary
from resumelint.run.halves import Keys, Writing, Written, writings
from resumelint.run.pair_losses import STATE, Verdict, judge
from resumelint.run.readings import Reading, readings
from resumelint.trace.events import Event, Kind, Place
from resumelint.trace.logic import Logic
from resumelint.trace.trace import Trace
from resumelint.trace.values import Class, Object, Snapshot, Value, is_term, owners


@dataclass(frozen=True, eq=False)
class Walk:
    trace: Trace
    owner: Class | None = None
    """The class whose method it began in."""
    start: object = None
    """The function that it began in, with symbols for arguments. None for a walk in search of a loop."""
    entered: frozenset[object] = frozenset()
    resumed: frozenset[Value] = frozenset()
    """The checkpoints that its runs resume from."""
    name: str = ""
    """That of the function that it began in."""
    copies: frozenset[Event] = frozenset()
    """The saves that its runs take for no checkpoint, such as a copy of the best model."""

    def is_hook(self, moment: str) -> bool:
        """A library's trainer hands it the checkpoint, at `save` or at `load`."""
        return self.name in self.trace.models.checkpoint_hooks(moment)

    @cached_property
    def logic(self) -> Logic:
        return self.trace.algebra().logic


@dataclass(frozen=True, eq=False)
class Pair:
    writing: Writing
    saver: Walk
    loader: Place
    """The first restore of a resume."""
    verdict: Verdict
    loaders: Sequence[Walk] = ()
    """Those that resume from it."""
    readings: Sequence[Reading] = ()
    """What they and their helpers make of it."""
    is_partial: bool = False
    """They may be meant to restore only a part, and leave the rest to other code."""

    @property
    def lost(self) -> list[Written]:
        return self.verdict.lost

    def with_lost(self, lost: Iterable[Written]) -> Pair:
        return replace(self, verdict=replace(self.verdict, lost=list(lost)))


def checkpoints_in(walk: Walk, file: FileSummary) -> list[Writing]:
    """What it writes that is for a resume, and more than an export of weights."""
    found = writings(walk.trace, file.whole.increments)
    roles = STATE if walk.is_hook("save") else ONLY_FOR_TRAINING
    return [each for each in found if each.save not in walk.copies and any(e.role in roles for e in each.entries)]


def find_pairs(walks: Sequence[Walk], file: FileSummary) -> Iterator[Pair]:
    read = [(walk, reading) for walk in walks for reading in readings(walk.trace, _own_state(walk))]
    # What a helper hands back is judged by what its callers do with it; and a run knows the objects that it fills.
    read = [
        (walk, each)
        for walk, each in read
        if not any((each.goes_out or caller[0].resumed) and _calls(caller, walk, each) for caller in read)
    ]
    written = {walk: checkpoints_in(walk, file) for walk in walks}
    every = [writing for each in written.values() for writing in each]
    for walk in walks:
        if walk.is_hook("save"):
            yield from _with_load_hook(walk, written[walk], read)
        for writing in () if walk.is_hook("save") else written[walk]:
            fitting = [(other, each) for other, each in read if any(map(each.use_of, writing.entries))]
            fitting = [(other, each) for other, each in fitting if other is not walk or _leads_on(each, writing, walk)]
            mine = [(other, each) for other, each in fitting if other is walk or not _is_of_other(each, writing)]
            fitting = mine if any(_is_of_same(each, writing) for _, each in mine) else fitting
            own = [(other, each) for other, each in fitting if are_related(walk.owner, other.owner)]
            resuming = [each for other, each in own if _resumes(writing, each, other, True)]
            pool = [(other, each) for other, each in fitting if not resuming or not other.owner or (other, each) in own]
            if resuming and writing.save.name == "state_dict":
                pool = own  # an object's own state is for its own methods to put back
            resuming = resuming or [each for other, each in pool if _resumes(writing, each, other, False)]
            is_partial = not resuming
            resuming = resuming or [each for other, each in pool if _sets_out_to_resume(writing, each, other)]
            resuming = [each for each in resuming if not any(_taken(each, writing) < _taken(each, w) for w in every)]
            if resuming:
                loaders = [other for other, each in fitting if each in resuming]
                helpers = _with_helpers(writing, resuming, [each for _, each in pool])
                verdict = judge(writing, resuming, helpers, file)
                pair = Pair(writing, walk, _first_restore(resuming), verdict, loaders, helpers, is_partial)
                # A run that resumes has judged the objects that it knows, whichever entries hold them.
                lost = [each for each in pair.lost if not (each.is_modelled and walk.resumed)]
                yield pair.with_lost(each for each in lost if not _is_left_to_caller(each, pair))


def _first_restore(resuming: list[Reading]) -> Place:
    uses = (use for each in resuming for use in each.used.values())
    return min(uses, key=lambda use: use.kind is not Kind.RESTORE).place


def _class_at(event: Event) -> Class | None:
    receiver = event.place.frame.receiver
    return receiver.cls if isinstance(receiver, Object) else None


def _is_of_same(reading: Reading, writing: Writing) -> bool:
    """A method of the class that saves restores from it."""
    restores = (use for use in reading.used.values() if use.kind is Kind.RESTORE)
    return any(are_related(_class_at(use), _class_at(writing.save)) for use in restores)


def _is_of_other(reading: Reading, writing: Writing) -> bool:
    """It is the resume of another trainer, which puts back weights of its own."""
    weights = (reading.use_of(entry) for entry in writing.entries if entry.role == "model")
    return not _is_of_same(reading, writing) and any(use and _class_at(use) for use in weights)


def _with_load_hook(saver: Walk, written: list[Writing], read: list[tuple[Walk, Reading]]) -> Iterator[Pair]:
    """What a hook adds to a library's checkpoint may be a submodule, which comes back anyway.

    So an entry counts as lost only if the hook that loads asks for its key, or does nothing at all.
    """
    for walk, reading in (each for each in read if each[0].is_hook("load")):
        given = parameters(walk)[-1]
        function = given.place.frame.function
        if not function or reading.root is not given.value or not _is_same_class(walk, saver):
            continue
        is_empty = not (function.summary.calls or function.summary.methods or function.summary.work)
        for writing in written:
            entries = [(entry, reading.use_of(entry)) for entry in writing.entries if entry.role in STATE]
            unused = [entry for entry, use in entries if not use and entry.attribute not in reading.changed]
            lost = [entry for entry in unused if is_empty or function.summary.words.issuperset(entry.keys[:1])]
            yield Pair(writing, saver, given.place, Verdict(entries, [] if reading.goes_out else lost))


def _is_same_class(one: Walk, other: Walk) -> bool:
    return one.owner is not None and other.owner is not None and one.owner.node is other.owner.node


def _leads_on(reading: Reading, writing: Writing, walk: Walk) -> bool:
    """One launch can come to both. A branch that loads and then leaves is for evaluation."""
    return any(walk.logic.meet(use.guard, writing.save.guard) for use in reading.used.values())


def is_at_hand(entry: Written, pair: Pair) -> bool:
    """A method that hands the checkpoint back still answers for its own object, if it restores training state."""
    if not any(use and each.role in ONLY_FOR_TRAINING for each, use in pair.verdict.entries):
        return False
    *_, origin = owners(entry.value.owner if isinstance(entry.value, Snapshot) else Value())
    is_own = entry.place.frame.receiver in (origin, *(origin.parts() if is_term(origin, "dynamic") else ()))
    return is_own and any(are_related(pair.saver.owner, each.owner) for each in pair.loaders)


def _is_left_to_caller(entry: Written, pair: Pair) -> bool:
    """A function that is given no scheduler hands the step back, and its caller can build one at that step."""
    is_handed_back = any(each.role == "counter" and use for each, use in pair.verdict.entries)
    given = (each.cell.name for walk in pair.loaders for each in parameters(walk) if each.cell)
    has_one = any(name == entry.name or role_of_state(name) == "scheduler" for name in given)
    is_function = all(walk.start and walk.owner is None for walk in pair.loaders)
    return entry.role == "scheduler" and is_function and is_handed_back and not has_one and not entry.attribute


def _taken(reading: Reading, writing: Writing) -> set[Keys]:
    """The keys that it reads of those. If another dict has them all and more, that one is its checkpoint."""
    return {entry.keys[:1] for entry in writing.entries if reading.use_of(replace(entry, is_state=False))}


def _own_state(walk: Walk) -> list[Value]:
    """What a `load_state_dict` is given, or a method that passes its own name on to its parts, or a hook that loads."""
    own = parameters(walk)[1:2]
    function = own[0].place.frame.function if own and walk.owner else None
    own = own if function and walk.name in ("load_state_dict", *function.summary.methods) else []
    return [each.value for each in (parameters(walk)[-1:] if walk.is_hook("load") else own) if each.value]


def parameters(walk: Walk) -> list[Event]:
    assignments = (each for each in walk.trace.events if each.cell and each.place.frame.function)
    return [each for each in assignments if each.place.statement is walk.start]


def _with_helpers(writing: Writing, resuming: list[Reading], others: list[Reading]) -> list[Reading]:
    """A resume may be split over several loaders. One that loads the weights a second time serves another purpose."""
    weights = [each for each in writing.entries if each.role == "model" and any(r.use_of(each) for r in resuming)]
    return [each for each in others if each in resuming or not any(map(each.use_of, weights))]


def _calls(caller: tuple[Walk, Reading], walk: Walk, reading: Reading) -> bool:
    places = {event.place.node for event in caller[1].used.values()}
    is_same = any(event.place.node in places for event in reading.used.values())
    return caller[0].start is not walk.start and walk.start in caller[0].entered and is_same


def are_related(one: Class | None, other: Class | None) -> bool:
    if one is None or other is None:
        return False
    return any(each.node is other.node for each in one.lineage) or any(each.node is one.node for each in other.lineage)


def _resumes(writing: Writing, reading: Reading, walk: Walk, same_class: bool) -> bool:
    """Evaluation and fine-tuning take weights, and may look at the epoch. A resume takes more, or keeps the epoch."""
    if not reading.is_from_file and not same_class and walk.start:
        return False  # whoever has read the file may restore the rest
    uses = [(entry, use) for entry in writing.entries if entry.keys and (use := reading.use_of(entry))]
    restored = {entry.role for entry, use in uses if entry.is_put_back_by(use)}
    if restored.intersection(ONLY_FOR_TRAINING):
        # One entry may be all that a helper of the saver's class restores. Beside a loop in sight, it shows no resume.
        return (same_class and not writing.save.loops) or len({entry.keys for entry, _ in uses}) > 1
    if same_class and writing.save.name == "state_dict" and walk.name == "load_state_dict":
        return True
    if reading.root in walk.resumed:
        return bool(restored) and len({entry.keys for entry, _ in uses}) > 1
    counts = [use for entry, use in uses if entry.role == "counter"]
    kept = any(use.kind is Kind.STORE and (same_class or use.subject in _holders(reading)) for use in counts)
    kept |= same_class and any(use.kind is Kind.SAVE for use in counts)  # handed back
    trains = any(each.kind is Kind.BACKWARD for each in walk.trace.events)
    takes_weights = any(entry.is_state or use.kind is Kind.RESTORE for entry, use in uses)
    return takes_weights and bool(counts) and (kept or trains or _is_given_optimizer(writing, walk))


def _sets_out_to_resume(writing: Writing, reading: Reading, walk: Walk) -> bool:
    """It puts something back, and restores, asks for or is handed what only training needs."""
    uses = [(each, use) for each in writing.entries if (use := reading.use_of(each))]
    restored = [each for each, use in uses if use.kind in (Kind.RESTORE, Kind.MUTATE) or each.is_put_back_by(use)]
    needed = [each for each in writing.entries if each.role in ONLY_FOR_TRAINING]
    is_asked = any(may_be_same(key, entry.keys[0]) for entry in needed if entry.keys for key in reading.asked)
    is_restored = not writing.save.loops and not set(needed).isdisjoint(restored)
    return bool(restored) and (is_asked or is_restored or _is_given_optimizer(writing, walk))


def _holders(reading: Reading) -> set[Value]:
    """The objects whose parts are restored."""
    restored = (use.subject for use in reading.used.values() if use.kind is Kind.RESTORE and use.subject)
    return {holder for each in restored for holder in owners(each)}


def _is_given_optimizer(writing: Writing, walk: Walk) -> bool:
    """The loader is handed what the saver's optimizer goes by."""
    optimizers = [entry for entry in writing.entries if entry.role == "optimizer"]
    names = {name for entry in optimizers for name in (entry.name, entry.attribute, *entry.keys)}
    return not names.isdisjoint(each.cell.name for each in parameters(walk) if each.cell)
