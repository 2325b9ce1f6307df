"""A script that keeps its checkpoint in one of two formats, chosen by a setting, resumes in two separate ways."""

from __future__ import annotations

from resumelint.analysis.facts.scene import Scene
from resumelint.analysis.logic import Guard
from resumelint.analysis.trace import Event

_BY_A_LIBRARY = frozenset({"folder", "template", "registry"})


def alternatives(scene: Scene, saves: list[Event], loads: list[Event]) -> list[Guard]:
    """For each format, the condition that the other is neither written nor read. Nothing where there is but one.

    One format is a library's folder, perhaps with files of the script's own beside it; the other is plain files.
    """
    plain: list[Event] = []
    library: list[Event] = []
    for events in (saves, loads):
        folders = [event for event in events if event.traits & _BY_A_LIBRARY]
        instead = _excluded_by(scene, events, folders)
        if not folders or not instead:
            return []
        plain += instead
        library += _excluded_by(scene, events, instead)
    return [scene.logic.negate(scene.logic.any(event.guard for event in other)) for other in (library, plain)]


def _excluded_by(scene: Scene, events: list[Event], others: list[Event]) -> list[Event]:
    return [event for event in events if not any(scene.possible(event.guard, other.guard) for other in others)]
