"""Pretrained weights are loaded in every launch, and are no resume of the network that is trained from them."""

from resumelint.run.checkpoints import is_text
from resumelint.run.context import any_of, asks_to_resume, loads_behind
from resumelint.run.core import Core
from resumelint.run.paths import Match, file_name
from resumelint.run.progress import name_parts
from resumelint.run.restores import WEIGHTS
from resumelint.run.states import State
from resumelint.trace.events import Entry, Event, Kind
from resumelint.trace.values import Const, External, Loaded, Object, Snapshot, Term


def is_passed_over(run: Core, network: State) -> bool:
    """A resume restores the optimizer and reads the network's saved weights, but puts those into nothing at all."""
    if network.role not in WEIGHTS or not run.has_loop or (network.holder and network.holder.restored):
        return False
    restores = (event for each in run.with_role("optimizer") for event in each.restores)
    reads = [load for event in restores for load in loads_behind(run, event) if "weights" not in load.traits]
    saved = [(save, entry) for save, entry in network.saves if run.inside(save)] if reads else []
    found = [(load, entry) for save, entry in saved for load in _loads_of(run, save, entry, reads)]
    if not found or any(_is_used(run, load, entry) or run.unseen.is_told_file(network, load) for load, entry in found):
        return False
    reads += [load for load, _ in found]
    is_base = all(_gives_base(run, restore, reads, saved) for restore in network.restores)
    return is_base and not run.unseen.may_restore(network, run.resuming)


def _loads_of(run: Core, save: Event, entry: Entry, reads: list[Event]) -> list[Event]:
    """The loads of a resume that give the entry: the optimizer's own, or one of another file that is read with it."""
    if not isinstance(entry.value, Snapshot):
        return []
    if entry.keys:
        is_known = isinstance(entry.keys[0], str | int)
        return [load for load in reads if is_known and save in run.checkpoints.sources(load.value)]
    loads = (load for load in run.timeline.events(Kind.LOAD) if run.before(load) and load not in reads)
    along = [load for load in loads if run.timeline.follows(load.guard, any_of(run, reads)) and not is_text(load)]
    fits = {load: run.checkpoints.match(load.value, save) for load in along if load.value}
    # Where the paths do not tell, it is the file that is read for nothing.
    idle = [load for load, fit in fits.items() if fit and not run.checkpoints.keys_read(load.value or entry.value)]
    sure = [load for load, fit in fits.items() if fit is Match.YES and _names_file(run, load)]
    return sure or [load for load in idle if not _is_used(run, load, entry)]


def _names_file(run: Core, load: Event) -> bool:
    """It reads more than just some file of a folder."""
    return any(file_name(each) != "*" for each in run.checkpoints.paths.patterns(load.path))


def _is_used(run: Core, load: Event, entry: Entry) -> bool:
    """It goes into some object, which may be a part or a wrapper of the network, or into unseen code."""
    for event in run.timeline.events(Kind.RESTORE, Kind.MUTATE, Kind.STORE, Kind.CALL, Kind.BUILD):
        given = (event.value, *(event.args or ())) if run.before(event) else ()
        for origin in (each for value in given for each in run.checkpoints.origins(value) if each.load is load):
            if not origin.keys or not entry.keys or not isinstance(origin.keys[0], str | int):
                return True
            if origin.keys[0] == entry.keys[0]:
                return True
    return False


def _gives_base(run: Core, restore: Event, reads: list[Event], saved: list[tuple[Event, Entry]]) -> bool:
    """Only a new run does it; or a new run does it too, from a file that has nothing to do with the resume's."""
    timeline, origins = run.timeline, run.checkpoints.origins(restore.value)
    if not timeline.possible(restore.guard, run.loop.guard, run.logic.negate(run.resuming)):
        return False
    if not timeline.possible(restore.guard, run.logic.any(load.guard for load in reads)):
        return True  # it stands in another branch
    if not origins:
        return _is_from_stock_network(run, restore)
    resumed = {part for load in reads for part in name_parts(load.path)}
    for origin in origins:
        root = origin.root
        if not isinstance(root, Loaded) or root.event in reads or not resumed.isdisjoint(name_parts(root.event.path)):
            return False
        if asks_to_resume(run, root.event) and timeline.possible(restore.guard, run.resuming):
            return False
        if any(run.checkpoints.match(root, save) is Match.YES for save, _ in saved):
            return False
        # The user may name the same checkpoint twice, unless one option promises all of a resume.
        fits = any(origin.keys[:1] == entry.keys[:1] for _, entry in saved) and bool(origin.keys)
        if fits and not all(asks_to_resume(run, load) for load in reads):
            return False
    return True


def _is_from_stock_network(run: Core, restore: Event) -> bool:
    """As `resnet50(pretrained=True).state_dict()`: a network that is made from constants alone, and left as it is."""
    donor = restore.value.owner if isinstance(restore.value, Snapshot) else None
    if not isinstance(donor, Object | Term) or not all(isinstance(arg, Const | External) for arg in donor.args):
        return False
    return not getattr(donor, "cls", None) and not run.timeline.about(donor, Kind.RESTORE, Kind.CALL)
