"""RSM503: the only checkpoint is overwritten in place."""

from collections.abc import Iterator

from resumelint.checks._words import load_place
from resumelint.checks.hazard import Hazard
from resumelint.run.releases import call_has
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind


def check(run: Run) -> Iterator[Hazard]:
    paths, saves = run.checkpoints.paths, list(filter(run.inside, run.saves))
    numbered = [save for save in saves if save.path and not paths.is_fixed(save.path)]
    for save in (each for each in saves if each in run.resume_saves and paths.is_fixed(each.path)):
        in_place = call_has(run, save, "atomic") is False and not save.traits & {"folder", "delegated", "registry"}
        has_history = any(len(other.entries) >= len(save.entries) for other in numbered)
        if in_place and not has_history and not _is_moved(run, save):
            yield Hazard(save.place, related=[(load_place(run), "a resume reads it here")], detail=save)


def _is_moved(run: Run, save: Event) -> bool:
    """The file, or its folder, is renamed, or is copied after every save."""
    patterns = run.checkpoints.paths.patterns
    moves = filter(run.inside, run.timeline.events(Kind.RENAME, Kind.COPY))
    sure = [move for move in moves if move.kind is Kind.RENAME or run.timeline.follows(save.guard, move.guard)]
    moved = tuple(f"{source}/" for move in sure for source in patterns(move.subject))
    return any(f"{written}/".startswith(moved) for written in patterns(save.path))
