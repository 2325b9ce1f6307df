"""Makes a `Run` of each loader that resumes and the savers that go with it, for the rules that need no loop."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from resumelint.interpreter import joined
from resumelint.interpreter.freeze import freeze
from resumelint.interpreter.machine import Codebase, Machine
from resumelint.project import starts
from resumelint.project.effects import Effect
from resumelint.project.graph import Part, spread
from resumelint.project.summary import FileSummary
from resumelint.project.versions import Versions
from resumelint.run.pair_runs import counts_of, run_of_pair
from resumelint.run.pairs import Pair, Walk, are_related, checkpoints_in
from resumelint.run.run import Run
from resumelint.source.syntax import ParsedFile
from resumelint.trace.events import Kind
from resumelint.trace.logic import BudgetError

MAX_JOINED = 24
"""Savers and loaders that are walked a second time, in one file."""


def joined_runs(
    project: Codebase, file: ParsedFile, versions: Versions, pairs: Sequence[Pair], walks: Sequence[Walk]
) -> Iterator[tuple[Walk, Machine, Run]]:
    """Each with the walk of its loader."""
    summary, left = project.summaries.file(file), MAX_JOINED
    for loader in _outermost([each for pair in pairs for each in pair.loaders if each.start]):
        savers = _savers(loader, [pair.saver for pair in pairs if loader in pair.loaders], walks, summary)
        if not savers or any(each.trace.end.frame.file is not file for each in (loader, *savers)):
            continue
        full = [_call(each, counts_of(each, summary)) for each in savers if checkpoints_in(each, summary)]
        exports = [_call(each) for each in savers if not checkpoints_in(each, summary)]
        full += [outer for each in full for outer in _listing_callers(project, file, each) if outer not in full]
        for call in (_call(loader), *_listing_callers(project, file, _call(loader))):
            if (left := left - 1 - len(full) - len(exports)) < 0:
                return
            if (walked := joined.walk(project, file, call, full, exports)) is None:
                continue
            vm, loop = walked
            vm.logic.end_walk()
            try:
                run = run_of_pair(freeze(vm), loop, versions, summary)
            except BudgetError:
                continue
            yield loader, vm, run


def _call(walk: Walk, counts: tuple[tuple[str, ...], ...] = ()) -> joined.Call:
    if walk.owner is None:
        return joined.Call(walk.name, "", counts)
    return joined.Call(walk.owner.node.name.value, walk.name, counts)


def _listing_callers(project: Codebase, file: ParsedFile, call: joined.Call) -> list[joined.Call]:
    """The small methods that call it and may list a folder, as to choose the newest checkpoint or prune the oldest."""
    cls = project.summaries.file(file).definitions.get(call.name)
    members = cls.members if cls and call.method else {}

    def calls_of(name: str) -> frozenset[str]:
        return members[name].own_reads & members[name].methods

    def lists(name: str) -> bool:
        beside = spread([name], lambda each: (calls_of(each) & members.keys()) - {call.method})
        parts = [Part(file.path, members[each]) for each in beside]
        is_small = members[name].work <= starts.MAX_HALF_WORK and not project.graph.leads_to(parts, starts.TRAINS)
        return is_small and project.graph.leads_to(parts, Effect.SETTING)

    return [joined.Call(call.name, name) for name in members if call.method in calls_of(name) - {name} and lists(name)]


def _distinct(walks: Sequence[Walk]) -> list[Walk]:
    """A method that a subclass inherits, with all that it calls, is the same code."""
    found: dict[object, Walk] = {}
    for each in walks:
        found.setdefault((each.start, each.entered), each)
    return list(found.values())


def _outermost(loaders: Sequence[Walk]) -> list[Walk]:
    """One that calls another shows more: which file is chosen, and what is done before and after."""
    return _distinct([each for each in loaders if not _is_called(each, loaders)])


def _is_called(walk: Walk, others: Sequence[Walk]) -> bool:
    return any(walk.start in each.entered and each.start is not walk.start for each in others)


def _savers(loader: Walk, paired: list[Walk], walks: Sequence[Walk], file: FileSummary) -> list[Walk]:
    """All that may write what it reads. None, if one of them is a part of a loop and cannot be called alone."""

    def is_beside(one: Walk, other: Walk) -> bool:
        return are_related(one.owner, other.owner) or one.owner is other.owner

    if loader.name == "load_state_dict" and any(each.name == "state_dict" for each in paired):
        walks = [each for each in walks if each.name == "state_dict"]
    anchors = [loader] if any(is_beside(loader, each) for each in paired) else paired
    found = [each for each in walks if each.start and _saves(each) and any(is_beside(each, a) for a in anchors)]
    # What a helper hands back is saved by the one that calls it.
    found = [each for each in found if _writes(each) or not _is_called(each, found)]
    found.sort(key=lambda each: each.owner is None or loader.owner is None or each.owner.node is not loader.owner.node)
    entered = {node for each in found for node in each.entered}
    in_loops = (each.save.place for walk in walks if not walk.start for each in checkpoints_in(walk, file))
    is_whole = all(place.frame.function and place.frame.function.node in entered for place in in_loops)
    return _distinct(found) if is_whole else []


def _saves(walk: Walk) -> bool:
    return any(event.kind is Kind.SAVE and event.has_snapshot for event in walk.trace.events)


def _writes(walk: Walk) -> bool:
    return any(event.kind is Kind.SAVE and event.has_snapshot and event.path for event in walk.trace.events)
