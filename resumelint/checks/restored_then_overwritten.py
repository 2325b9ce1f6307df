"""RSM307: a restored object or value is rebuilt or reset before it is used."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._state import in_use
from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.run.states import State, sources
from resumelint.trace.events import Event, Kind, Place
from resumelint.trace.values import Choice, Const, Object, Value, descendants, is_term


def check(run: Run) -> Iterator[Hazard]:
    yield from _rebuilt(run)
    yield from _initialised(run)
    yield from _loaded_over(run)
    yield from _transformed(run)
    yield from _reset(run)


def _always(run: Run, restore: Event, undo: Event) -> bool:
    """It follows the restore whatever the flags; under a flag, the reset is asked for."""
    return restore.time < undo.time < run.loop.start and run.timeline.follows(
        run.timeline.all(restore.guard, run.loop.guard), undo.guard
    )


def _hazard(place: Place, name: str, restore: Event, subject: object) -> Hazard:
    return Hazard(place, {"name": name}, related=[(restore.place, f"`{name}` is restored here")], subject=subject)


def _rebuilt(run: Run) -> Iterator[Hazard]:
    for state in run.states.values():
        value = state.value
        fed = any(loader.state is state for loader in run.loaders)
        if state.restored or not (state.active or fed or run.roles.is_trained(value)):
            continue
        if not isinstance(value, Object) or value.copy_of or any(map(run.progress, value.args)):
            continue
        replaced = [
            old
            for old in run.with_role(state.role)
            if old.restores
            and old.restores[-1].time < value.built.time
            and run.timeline.possible(old.restores[-1].guard, value.built.guard)
            and old.value not in value.args
            and not in_use(run, old)
        ]
        found = next(filter(None, (_replacement(run, old, state) for old in replaced)), None)
        if found and not run.may_restore_unseen(state):
            yield found


def _replacement(run: Run, old: State, new: State) -> Hazard | None:
    """The assignment that puts the new object where the restored one was."""
    timeline, restore = run.timeline, old.restores[-1]
    for write in timeline.events(Kind.ASSIGN):
        if (
            write.cell
            and _holds(write, new)
            and any(_holds(each, old) for each in write.cell.writes if each.time < write.time)
            and _always(run, restore, write)
        ):
            return _hazard(write.place, new.name, restore, new)
    return None


def _holds(write: Event, state: State) -> bool:
    value = write.value
    return (
        value is not None
        and value.tracked
        and state.value in descendants(value, lambda each: not isinstance(each, Choice))
    )


def _initialised(run: Run) -> Iterator[Hazard]:
    models = {state.value: state for state in run.with_role("model") if state.restores and state.saves}
    for event in run.timeline.events(Kind.INITIALISE):
        for source in sources(event.subject or Value()):
            state = run.states.get(source)
            model = models.get(source) or (models.get(state.holder.value) if state and state.holder else None)
            if model is None or (isinstance(source, Object) and source.built.time > model.restores[-1].time):
                continue
            restore = model.restores[-1]
            if _always(run, restore, event) or _always_for_layers(run, restore, event):
                place = next(
                    (each for each in event.place.callers() if each.frame.entered <= restore.time), event.place
                )
                yield _hazard(place, model.name, restore, model)
                return


def _loaded_over(run: Run) -> Iterator[Hazard]:
    """The weights that a first run starts from are loaded after those of the checkpoint."""
    for model in (state for state in run.with_role("model") if state.saves and len(state.restores) > 1):
        *earlier, last = model.restores
        own = [
            event for event in earlier if any(each.root in run.loaded for each in run.checkpoints.origins(event.value))
        ]
        origin = run.checkpoints.origin(last.value or Value())
        foreign = origin is not None and not any(save in run.saves for save in run.checkpoints.sources(origin.root))
        if own and foreign and last.place.argument("strict") is last.place and _always(run, own[-1], last):
            yield _hazard(last.place, model.name, own[-1], model)


def _transformed(run: Run) -> Iterator[Hazard]:
    """A stream that is made from a restored one starts from the beginning."""
    for stream in (state for state in run.with_role("dataset") if state.has("stream") and state.restores):
        later = [
            note for note in run.timeline.about(stream.value, Kind.NOTE) if _always(run, stream.restores[-1], note)
        ]
        writes = [write for write in run.timeline.events(Kind.ASSIGN) if _holds(write, stream)]
        for note in later:
            before = {write.cell for write in writes if write.time < note.time}
            if any(write.cell in before and write.place.statement is note.place.statement for write in writes):
                yield _hazard(note.place, stream.name, stream.restores[-1], stream)
                break


def _always_for_layers(run: Run, restore: Event, event: Event) -> bool:
    """In a loop over the layers, or in a function that is applied to them, whose tests only pick out which."""
    if not restore.time < event.time < run.loop.start:
        return False
    if event.loops:
        return run.timeline.follows(restore.guard, event.loops[0].guard)
    tests = run.timeline.tests(event.guard, restore.guard)
    return run.timeline.possible(restore.guard, event.guard) and all(
        is_term(atom.term.args[0], "isinstance") for atom in tests
    )


def _reset(run: Run) -> Iterator[Hazard]:
    for counter in run.counters:
        if counter.restored:
            continue
        for cell in counter.start_cells:
            writes = [write for write in cell.writes if run.before(write) and run.timeline.possible(write.guard)]
            loaded = [write for write in writes if run.restores_into(write.value)]
            if loaded and isinstance(writes[-1].value, Const) and _always(run, loaded[-1], writes[-1]):
                yield _hazard(writes[-1].place, writes[-1].place.code, loaded[-1], counter)
                break
