"""The places that a finding points to besides its own."""

from collections.abc import Iterator

from resumelint.checks.hazard import Hazard
from resumelint.findings import Location, Related
from resumelint.run.run import Run
from resumelint.trace.events import Kind, Place


def related_places(run: Run, hazard: Hazard, main: Location) -> tuple[Related, ...]:
    """The rule's own places; then one in every other file through which the run saves, restores or starts.

    A finding is reported when any of its places is in a named file, so these make the commit that breaks a resume
    in a helper the one that is stopped.
    """
    found: dict[Location, Related] = {}
    for place, message in hazard.related:
        if place is not None and place.head != main:
            found.setdefault(place.head, Related(place.head, message))
    files = {main.path, *(location.path for location in found)}
    for place, message in _way_through(run, hazard):
        if place.frame.file.path not in files:
            files.add(place.frame.file.path)
            found[place.head] = Related(place.head, message, incidental=True)
    return tuple(found.values())


def _way_through(run: Run, hazard: Hazard) -> Iterator[tuple[Place, str]]:
    for place in hazard.place.callers()[1:]:
        yield place, "reached from here"
    if not run.trains:
        return
    if run.has_loop:
        yield run.loop.place, "the training loop"
    for place in run.loop.place.callers()[1:]:
        yield place, "training is started here"
    if not hazard.involves_checkpoint:
        return
    for save in run.resume_saves:
        yield save.place, f"{'the checkpoint' if save is run.checkpoint else 'a file for the resume'} is written here"
        yield from ((place, "this leads to a save") for place in save.place.callers()[1:])
        yield from ((entry.place, "part of what is saved comes from here") for entry in save.entries)
    for event in filter(run.before, run.timeline.events(Kind.LOAD, Kind.RESTORE)):
        if event.value in run.loaded or any(each.root in run.loaded for each in run.checkpoints.origins(event.value)):
            yield event.place, "a checkpoint is read here" if event.kind is Kind.LOAD else "state is restored here"
            yield from ((place, "this leads to a restore") for place in event.place.callers()[1:])
