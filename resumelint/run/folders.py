"""A folder for checkpoints that only a fresh start makes."""

import re
from collections.abc import Iterator

from resumelint.run.paths import is_clock, shape
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Loaded, Value, descendants


def unmade_folders(run: Run) -> Iterator[tuple[Event, Event]]:
    """The call that makes it, and a save into it, where a resume has not found its checkpoint in that same folder."""
    timeline, notes = run.timeline, run.timeline.trace.events
    makers = [each for each in notes if each.kind is Kind.NOTE and each.name == "make-folder"]
    on_resume = [each for each in makers if timeline.possible(each.guard, run.resuming)]
    saves = [save for save in run.saves if not save.traits and timeline.possible(save.guard, run.resuming)]
    for maker in (each for each in makers if each not in on_resume and run.before(each)):
        path = _path(maker)
        for folder in _texts(run, path)[:1]:
            inside = [save for save in saves if all(_parent(each) == folder for each in _texts(run, save.path))]
            if inside and _may_be_new(run, path, folder) and not _may_be_made(run, folder, on_resume):
                yield maker, inside[0]


def _path(maker: Event) -> Value | None:
    return maker.subject or next(iter((maker.given or {}).values()), None)


def _texts(run: Run, path: Value | None) -> list[str]:
    return [re.sub("/+", "/", each).rstrip("/") for each in run.checkpoints.paths.patterns(path)]


def _parent(text: str) -> str:
    return text.rpartition("/")[0]


def _may_be_new(run: Run, path: Value | None, folder: str) -> bool:
    """It is named after the time, or the resume reads from a sibling that is named by another setting."""
    read = {_parent(each) for root in run.loaded if isinstance(root, Loaded) for each in _texts(run, root.event.path)}
    if folder in read:
        return False
    values = run.timeline.values(path, run.resuming)
    if any(is_clock(part) for value in values for part in descendants(value)):
        return len(_texts(run, path)) == 1
    return "/" in folder and any("*" not in each and shape(each) == shape(folder) for each in read)


def _may_be_made(run: Run, folder: str, makers: list[Event]) -> bool:
    """By another such call, or by code that is not in sight and is given the folder, as a logger is."""
    calls = [call for call in run.timeline.events(Kind.CALL) if run.timeline.possible(call.guard, run.resuming)]
    copies = [each.path for each in run.timeline.events(Kind.COPY, Kind.RENAME) if run.before(each)]
    given = [*map(_path, makers), *copies, *(arg for call in calls for arg in call.args or ())]
    return any(f"{text}/".startswith(f"{folder}/") for each in given for text in _texts(run, each))
