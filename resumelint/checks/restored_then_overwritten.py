"""RSM307: a restored object or value is rebuilt or reset before it is used."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.things import Thing, sources
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event, Kind, Place
from resumelint.analysis.values import Choice, Const, Object, Value, descendants, is_term
from resumelint.checks._state import in_use
from resumelint.rule import Hazard


def check(run: Run) -> Iterator[Hazard]:
    yield from _rebuilt(run)
    yield from _initialised(run)
    yield from _loaded_over(run)
    yield from _transformed(run)
    yield from _reset(run)


def _always(run: Run, restore: Event, undo: Event) -> bool:
    """It follows the restore whatever the flags; under a flag, the reset is asked for."""
    return restore.time < undo.time < run.loop.start and run.scene.follows(
        run.scene.all(restore.guard, run.loop.guard), undo.guard
    )


def _hazard(place: Place, name: str, restore: Event, subject: object) -> Hazard:
    return Hazard(place, {"name": name}, related=[(restore.place, f"`{name}` is restored here")], subject=subject)


def _rebuilt(run: Run) -> Iterator[Hazard]:
    for thing in run.things.values():
        value = thing.value
        fed = any(feed.loader is thing for feed in run.feeds)
        if thing.restored or not (thing.active or fed or run.roles.is_trained(value)):
            continue
        if not isinstance(value, Object) or value.copy_of or any(map(run.progress, value.args)):
            continue
        replaced = [
            old
            for old in run.with_role(thing.role)
            if old.restores
            and old.restores[-1].time < value.built.time
            and run.scene.possible(old.restores[-1].guard, value.built.guard)
            and old.value not in value.args
            and not in_use(run, old)
        ]
        found = next(filter(None, (_replacement(run, old, thing) for old in replaced)), None)
        if found and not run.may_restore_unseen(thing):
            yield found


def _replacement(run: Run, old: Thing, new: Thing) -> Hazard | None:
    """The assignment that puts the new object where the restored one was."""
    scene, restore = run.scene, old.restores[-1]
    for write in scene.events(Kind.ASSIGN):
        if (
            write.cell
            and _holds(write, new)
            and any(_holds(each, old) for each in write.cell.writes if each.time < write.time)
            and _always(run, restore, write)
        ):
            return _hazard(write.place, new.name, restore, new)
    return None


def _holds(write: Event, thing: Thing) -> bool:
    value = write.value
    return (
        value is not None
        and value.tracked
        and thing.value in descendants(value, lambda each: not isinstance(each, Choice))
    )


def _initialised(run: Run) -> Iterator[Hazard]:
    models = {thing.value: thing for thing in run.with_role("model") if thing.restores and thing.saves}
    for event in run.scene.events(Kind.INITIALISE):
        for source in sources(event.subject or Value()):
            thing = run.things.get(source)
            model = models.get(source) or (models.get(thing.holder.value) if thing and thing.holder else None)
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
    for model in (thing for thing in run.with_role("model") if thing.saves and len(thing.restores) > 1):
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
    for stream in (thing for thing in run.with_role("dataset") if thing.has("stream") and thing.restores):
        later = [note for note in run.scene.about(stream.value, Kind.NOTE) if _always(run, stream.restores[-1], note)]
        writes = [write for write in run.scene.events(Kind.ASSIGN) if _holds(write, stream)]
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
        return run.scene.follows(restore.guard, event.loops[0].guard)
    tests = run.scene.tests(event.guard, restore.guard)
    return run.scene.possible(restore.guard, event.guard) and all(
        is_term(atom.term.args[0], "isinstance") for atom in tests
    )


def _reset(run: Run) -> Iterator[Hazard]:
    for counter in run.counters:
        if counter.restored:
            continue
        for cell in counter.start_cells:
            writes = [write for write in cell.writes if run.before(write) and run.scene.possible(write.guard)]
            loaded = [write for write in writes if run.restores_into(write.value)]
            if loaded and isinstance(writes[-1].value, Const) and _always(run, loaded[-1], writes[-1]):
                yield _hazard(writes[-1].place, writes[-1].place.code, loaded[-1], counter)
                break
