"""A script that keeps its checkpoint in one of two formats, chosen by a setting, resumes in two separate ways."""

from resumelint.run.timeline import Timeline
from resumelint.trace.events import Event
from resumelint.trace.logic import Guard

_BY_A_LIBRARY = frozenset({"folder", "template", "registry"})


def alternatives(timeline: Timeline, saves: list[Event], loads: list[Event]) -> list[Guard]:
    """For each format, the condition that the other is neither written nor read. Nothing where there is but one.

    One format is a library's folder, perhaps with files of the script's own beside it; the other is plain files.
    """
    plain: list[Event] = []
    library: list[Event] = []
    for events in (saves, loads):
        folders = [event for event in events if event.traits & _BY_A_LIBRARY]
        instead = _excluded_by(timeline, events, folders)
        if not folders or not instead:
            return []
        plain += instead
        library += _excluded_by(timeline, events, instead)
    return [timeline.logic.negate(timeline.logic.any(event.guard for event in other)) for other in (library, plain)]


def _excluded_by(timeline: Timeline, events: list[Event], others: list[Event]) -> list[Event]:
    return [event for event in events if not any(timeline.possible(event.guard, other.guard) for other in others)]
