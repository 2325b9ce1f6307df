"""Restores whose result goes wrong: new state that is dropped, and a result that is no state but is used as some."""

from collections.abc import Iterator
from typing import NamedTuple

from resumelint.run.context import asks_to_resume, happens_in
from resumelint.run.counters import Counter
from resumelint.run.run import Run
from resumelint.run.states import State, contents
from resumelint.run.trees import states_in_result
from resumelint.trace.events import Event, Kind, Place
from resumelint.trace.values import External, ListValue, Loaded, Object, Value


class Dropped(NamedTuple):
    call: Event
    """It stands at the call, and its value is the result."""
    lost: list[State]
    """What training goes on with, unrestored."""
    counters: list[Counter]
    """Those that start over, where the result holds the progress too."""


def taken_for_state(run: Run) -> Iterator[tuple[Place, State]]:
    """The calls that restore an object in place, and whose result a resumed run then uses as that object."""
    seen = set()
    for use in run.timeline.notes("taken-for-state") if run.resumes else ():
        for value in run.timeline.values(use.subject, use.guard):
            state = run.owners.get(value)
            # A class of which nothing is known may well return itself.
            is_known = state is not None and (state.role != "custom" or use.value is run.timeline.none)
            is_new = use.place.node not in seen
            if state and is_known and is_new and state.restores and run.timeline.possible(use.guard, run.resuming):
                seen.add(use.place.node)
                yield use.place, state


def dropped_states(run: Run) -> Iterator[Dropped]:
    """The calls before training that give state from the run's checkpoint, which nothing takes."""
    for call in run.timeline.notes("dropped") if run.has_loop else ():
        if run.before(call) and run.may_lead_to_loop(call):
            lost = [state for part in results_of(run, call) for state in meant_for(run, call, part)]
            if lost:
                counts = any(
                    run.checkpoints.origins(part) or states_in_result(run, part) for part in results_of(run, call)
                )
                counters = [each for each in run.counters if not each.restored] if counts else []
                yield Dropped(call, list(dict.fromkeys(lost)), counters)


def results_of(run: Run, call: Event) -> list[Value]:
    """What it gives, with a tuple taken apart."""
    options = run.timeline.values(call.value, call.guard)
    parts = [part for each in options for part in (each.parts() if isinstance(each, ListValue) else [each])]
    return [option for part in parts for option in run.timeline.values(part, call.guard)]


def meant_for(run: Run, call: Event, result: Value) -> list[State]:
    """The unrestored state that this part of a dropped result should have replaced."""
    waiting = [each for each in run.states.values() if each.saves and not _is_put_back(run, each, call)]
    waiting = [each for each in waiting if not each.holder and not _is_made_by(each.value, call)]
    if in_tree := states_in_result(run, result):
        return [each for each in waiting if each in in_tree and run.restored(each).no]
    if origin := run.checkpoints.origin(result):
        return _pickled(run, call, result, waiting) if _is_resume_file(run, origin.root) else []
    roles = set()
    for made in contents(result) if _is_made_by(result, call) else ():
        restores = run.timeline.about(made, Kind.RESTORE) if _is_made_by(made, call) else []
        roots = [origin.root for each in restores for origin in run.checkpoints.origins(each.value)]
        state = run.states.get(made)
        if state and any(_is_resume_file(run, root) for root in roots) and not _may_work_in_place(run, made):
            if state.saves or state.active or made in run.loss_parts:
                return []  # it is kept somewhere too
            roles.add("model" if state.role == "custom" and not state.defines("state_dict") else state.role)
    receivers = [each for each in waiting if each.value is getattr(result, "maker", None)]
    return receivers if roles and receivers else [each for each in waiting if each.role in roles]


def _pickled(run: Run, call: Event, result: Value, waiting: list[State]) -> list[State]:
    """A function of the project's hands on what it has read, and restores nothing itself."""
    loads = [each for each in run.timeline.events(Kind.LOAD) if happens_in(each, call.place)]
    restores = [each for each in run.timeline.events(Kind.RESTORE) if happens_in(each, call.place)]
    stored = [each.value for each in run.timeline.events(Kind.STORE) if each.value and happens_in(each, call.place)]
    if restores or any(load.place.node is call.place.node for load in loads) or result in contents(*stored):
        return []
    origin = run.checkpoints.origin(result)
    entries = [entry for _, entry in run.checkpoints.written(origin)] if origin and origin.keys else None
    held = [each for each in waiting if entries is None or any(entry in entries for _, entry in each.saves)]
    lost = [each for each in held if not run.unseen.may_restore(each)]
    return lost if any(each.role == "model" for each in lost) or entries else []


def _is_made_by(value: Value, call: Event) -> bool:
    return isinstance(value, Object) and happens_in(value.built, call.place)


def _is_resume_file(run: Run, root: Value) -> bool:
    if not isinstance(root, Loaded):
        return False
    return root in run.loaded or run.checkpoints.is_own(root) or asks_to_resume(run, root.event)


def _is_put_back(run: Run, state: State, call: Event) -> bool:
    """Whenever the call is made, it is also restored from the run's checkpoint."""
    restores = [each for each in state.restores if each.kind is Kind.RESTORE or not happens_in(each, call.place)]
    return any(
        not origins or any(each.root in run.loaded or _is_resume_file(run, each.root) for each in origins)
        for restore in restores
        if run.timeline.possible(restore.guard, call.guard)
        for origins in [run.checkpoints.origins(restore.value)]
    )


def _may_work_in_place(run: Run, made: Value) -> bool:
    """It comes from a method of an object whose class is not known, and may give that name another meaning."""
    receiver = made.maker if isinstance(made, Object) else None
    if receiver is None or isinstance(receiver, External):
        return False
    if not isinstance(receiver, Object):
        return True
    maker = receiver.maker
    is_librarys = isinstance(maker, External) and run.timeline.trace.models.is_harmless(maker.name)
    return not (is_librarys or (receiver.model and not (receiver.cls and receiver.cls.foreign)))
