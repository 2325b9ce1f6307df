"""The state of the project's own classes, attribute by attribute."""

from resumelint.project.summary import NOTHING, Summary
from resumelint.run.run import Run
from resumelint.run.skips import within_method
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Cell, Const, Value


def _summary(state: State, method: str) -> Summary:
    found = state.method(method)
    return found.summary if found else NOTHING


def _in_state_dict(state: State) -> dict[str, Cell]:
    return {name: cell for name, cell in (state.value.attrs or {}).items() if state.keeps(name)}


def epoch_attributes(sampler: State) -> frozenset[str]:
    """What its `set_epoch` writes, if `__iter__` reads that and `load_state_dict` does not bring it back."""
    names, load = _summary(sampler, "set_epoch").own_writes, _summary(sampler, "load_state_dict")
    is_loaded = load is NOTHING or load.own_writes & {*names, "*"} or load.methods & {"set_epoch", "update"}
    is_read = names & _summary(sampler, "__iter__").own_reads
    return names if is_read and not (sampler.restored and is_loaded) else frozenset()


def has_own_order(sampler: State) -> bool:
    """Its `__iter__` replaces the library's, and leaves the library's epoch unread or counts it up by itself."""
    own = _summary(sampler, "__iter__")
    reads = own.own_reads.union(*(_summary(sampler, name).own_reads for name in own.own_reads))
    epochs = {name for name, slot in sampler.model.attributes.items() if slot == "epoch"} if sampler.model else set()
    is_unread = own is not NOTHING and "__iter__" not in own.methods and reads.isdisjoint(epochs)
    return is_unread or not epochs.isdisjoint(own.increments)


def state_changes(run: Run, state: State) -> list[Event]:
    """Where training changes an attribute that the object's own `state_dict` gives."""
    if not state.defines("state_dict") or not state.defines("load_state_dict"):
        return []
    names, stores = _in_state_dict(state), filter(run.inside, run.timeline.about(state.value, Kind.STORE))
    return [store for store in stores if store.name in names and not within_method(store, "set_epoch")]


def lasting_changes(run: Run, state: State) -> list[Event]:
    """The changes that a resume needs: the attribute is not set anew before its next use, or restored by hand."""
    changes = state_changes(run, state)
    counted = [change for change in changes if len(changes) == 1 or not isinstance(change.value, Const)]
    return [change for change in counted if _lasts(run, change, _in_state_dict(state)[change.name].writes)]


def _lasts(run: Run, change: Event, writes: list[Event]) -> bool:
    if any(run.before(write) and run.progress(write.value) for write in writes):
        return False
    saves = [save for save in run.resume_saves if save.loops]
    constants = [write for write in writes if run.inside(write) and isinstance(write.value, Const)]
    resets = [write for write in constants if run.timeline.follows(write.loops[-1].guard, write.guard)]
    return not any(
        all(len(save.loops) < len(change.loops) and save.loops[-1] in reset.loops for save in saves) for reset in resets
    )


def differs_by_rank(run: Run, state: State) -> bool:
    """Its own `state_dict` gives something that is made or seeded from the number of the process."""
    firsts = [cell.writes[0].value or Value() for cell in _in_state_dict(state).values() if cell.writes]
    seeds = [seed.value for first in firsts for seed in run.timeline.about(first, Kind.SEED)]
    return any(map(run.timeline.ranked, (*firsts, *seeds)))
