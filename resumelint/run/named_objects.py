"""Runs whose checkpoint a library makes of the objects that it is given by name."""

from resumelint.run.run import Run
from resumelint.trace.events import Kind
from resumelint.trace.values import Object, Value


def saved_holders(run: Run) -> list[Value]:
    """The dicts, or the library's own holders, that are written where a resume may read."""
    saves = (save for save in run.resume_saves if "objects" in save.traits)
    return list(dict.fromkeys((save.given or {})["objects"] for save in saves))


def restored_holders(run: Run) -> list[Value]:
    notes = (note for note in run.timeline.notes("objects-restored") if run.may_lead_to_loop(note))
    return list(dict.fromkeys(note.value for note in notes if note.value and note.time < run.loop.end))


def hands_holder_away(run: Run) -> bool:
    """Before training, unseen code gets a holder that is saved, or the manager of one, and may restore it."""
    holders = [(save.given or {})["objects"] for save in run.saves if "objects" in save.traits]
    calls = filter(run.before, run.timeline.events(Kind.CALL) if holders else ())
    given = [each for call in calls for arg in (call.subject, *(call.args or ())) for each in run.timeline.values(arg)]
    held = [part for each in given if isinstance(each, Object) and each.model for part in each.given.values()]
    return any(each in holders for each in (*given, *held))


def engine_of(run: Run) -> Value | None:
    """The library's engine that runs the loop."""
    notes = run.timeline.notes("engine-ran")
    return next((note.subject for note in notes if note.place.node is run.loop.place.node), None)


def names_objects(run: Run) -> bool:
    """The script has no dict of states of its own, or no loop of its own."""
    events = run.timeline.events(Kind.SAVE, Kind.LOAD)
    return bool(engine_of(run) or restored_holders(run)) or any("objects" in event.traits for event in events)
