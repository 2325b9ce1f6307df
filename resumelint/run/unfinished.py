"""Checkpoints that a resume can choose from a listing while they are still being written."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from resumelint.run.context import is_moved
from resumelint.run.paths import Match, file_name, may_name, tested_path, tidy
from resumelint.run.releases import call_has
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Loaded, Object, Reach, Value, constant, descendants, is_term

_LOOKS_INSIDE = ("os.path.getsize", "zipfile.is_zipfile", "zipfile.ZipFile", "st_size")


@dataclass(frozen=True)
class Unfinished:
    load: Event
    saves: list[Event]
    """Those that make up one checkpoint under the name that the listing finds."""

    @property
    def first(self) -> Event:
        """The save that begins it. A library's own comes before those of the hooks that it calls."""
        return next((save for save in self.saves if "registry" in save.traits), self.saves[0])


def unfinished_choices(run: Run) -> Iterator[Unfinished]:
    """One for each place that writes such a checkpoint."""
    paths = run.checkpoints.paths
    loads = [root.event for root in run.loaded if isinstance(root, Loaded) and _takes_newest(run, root.event)]
    if not loads or any("attempt" in load.modes for load in loads):
        return
    found = {save: load for load in loads[::-1] for save in run.resume_saves if _writes_in_view(run, save, load)}
    if not found or _is_examined(run, loads, list(found)):
        return
    groups: dict[object, list[Event]] = {}
    for save in sorted(found, key=lambda each: each.time):
        folder = paths.own_folder(save)
        groups.setdefault((folder, *filter(run.trains_in, save.loops), save.interrupts) if folder else save, []).append(
            save
        )
    for saves in groups.values():
        is_torn = any(call_has(run, save, "atomic") is False and not is_moved(run, save) for save in saves)
        if is_torn or len({found[save] for save in saves}) > 1:
            yield Unfinished(found[saves[0]], saves)


def _takes_newest(run: Run, load: Event) -> bool:
    """Its path comes from a listing, with no record to say which is whole, and is not the last but one."""
    listed = run.checkpoints.paths.listed
    if load.path is None or not listed(load.path) or load.traits & {"managed", "delegated"}:
        return False
    paths = run.checkpoints.paths
    fixed = {each for save in run.saves if run.inside(save) for each in paths.written(save) if "*" not in each}
    if fixed.intersection(paths.patterns(load.path)):
        return False  # the listing may only stand in for a file that is nearly always there
    for path in filter(listed, run.timeline.values(load.path, load.guard)):
        items = [list(part.parts()) for part in descendants(path) if is_term(part, "item")]
        if run.checkpoints.is_loaded(path) or any(is_term(a, "picked") and constant(b) in (-2, 1) for a, b in items):
            return False
    return True


def _writes_in_view(run: Run, save: Event, load: Event) -> bool:
    """It gets a new name each time, which the listing finds before the checkpoint is whole."""
    paths = run.checkpoints.paths
    if not run.inside(save) or save.path is None or save.traits & {"managed", "delegated"}:
        return False
    if save not in run.checkpoints.sources(load.value or Value()) or not run.timeline.varies(save.path):
        return False
    renamed = {tidy(each) for move in run.timeline.events(Kind.RENAME) for each in paths.patterns(move.subject)}
    own = tidy(paths.patterns(save.path)[0])
    is_in_renamed = own.startswith(tuple(f"{each}/" for each in renamed))
    if is_in_renamed or (paths.own_folder(save) or own) in renamed or "*" in (own, *renamed):
        return False
    if not any(may_name(a, b) for a in map(tidy, paths.patterns(load.path)) for b in _names(run, save)):
        return False  # it is only copied there
    is_whole_folder = paths.patterns(load.path) in (["./*"], ["*"]) and "registry" not in save.traits
    return paths.match(load.path, save) >= (Match.MAYBE if is_whole_folder else Match.YES)


def _names(run: Run, save: Event) -> list[str]:
    """Its own path; and for a file that is renamed within a folder that is already in view, the final one."""
    paths = run.checkpoints.paths
    return list(map(tidy, paths.written(save) if paths.own_folder(save) else paths.patterns(save.path)))


def _is_examined(run: Run, loads: list[Event], saves: list[Event]) -> bool:
    """The resume looks at more than the names: for a marker, at the size or the content, or in unseen code."""
    timeline = run.timeline
    listings = {part for load in loads for part in descendants(load.path or Value()) if is_term(part, "listing")}
    is_found, first = Reach(listings.__contains__), min(load.time for load in loads)
    for event in (each for each in timeline.events(Kind.CALL, Kind.LOAD, Kind.REMOVE) if each.time < first):
        is_text_method = event.kind is Kind.CALL and event.name and not isinstance(event.subject, Object | None)
        given = [*(event.args or ()), event.path, *(() if is_text_method else (event.subject,))]
        if event.kind is Kind.REMOVE or any(map(is_found, given)):
            return True
    used = (value for atom in timeline.trace.atoms if is_found(atom.term) for value in descendants(atom.term))
    for value in {*used, *listings, *timeline.terms("call"), *timeline.terms("method"), *timeline.terms("attr")}:
        parts = list(value.parts())
        if not any(map(is_found, parts)) and not _is_beside(run, value):
            continue
        if is_term(value, "listing") or any((getattr(p, "name", "") or constant(p)) in _LOOKS_INSIDE for p in parts):
            return True
        if (path := tested_path(value)) and _is_marker(run, path, saves):
            return True
    return False


def _is_beside(run: Run, test: Value) -> bool:
    """It asks for a file whose name holds a number, as a marker's would."""
    path = tested_path(test)
    return path is not None and any("*" in pattern for pattern in run.checkpoints.paths.patterns(path))


def _is_marker(run: Run, path: Value, saves: list[Event]) -> bool:
    """It is neither the checkpoint itself nor one of its files that is written before another."""
    paths = run.checkpoints.paths
    if all(is_term(each, "item", "element", "listing") for each in run.timeline.values(path) if paths.listed(each)):
        return not paths.listed(path)
    unsure = [save for save in saves if save is not saves[-1] or not paths.own_folder(save)]
    own = [*map(paths.own_folder, saves), *(each for save in unsure for each in paths.patterns(save.path))]
    names = {"*", *map(file_name, own)}
    is_derived = is_term(path, "method", "call", "attr")
    return is_derived or not names.issuperset(map(file_name, paths.patterns(path)))
