"""The findings and the inventory of checkpoints that are judged without their loop."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from resumelint.config import catalogue
from resumelint.findings import Finding, NoFix, Related
from resumelint.interpreter import halves, relevance
from resumelint.interpreter.discard import discard
from resumelint.interpreter.freeze import freeze
from resumelint.interpreter.machine import Codebase, Machine
from resumelint.lint.joined import joined_runs
from resumelint.lint.pair_proofs import proved_in_project
from resumelint.project import starts
from resumelint.project.effects import Effect
from resumelint.project.elsewhere import Elsewhere
from resumelint.project.key_roles import role_of_number, role_of_state
from resumelint.project.placed import placed_schedulers
from resumelint.project.subclasses import Loader, keys_of_subclasses
from resumelint.project.versions import Versions
from resumelint.results import RunResult, RunSummary, StateRow
from resumelint.run.call_order import guessed_order, holder_set
from resumelint.run.halves import Written
from resumelint.run.keys import unwritten_keys
from resumelint.run.pairs import Pair, Walk, checkpoints_in, find_pairs
from resumelint.run.run import Run
from resumelint.source.syntax import ParsedFile
from resumelint.source.text import UnreadableError
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Function

_CODES = {"counter": "RSM401", "best": "RSM404"}
_WRITES = Effect.CAPTURE | Effect.SAVE
_NO_FIX = NoFix("the training loop that uses it was not followed", "")


def judge_pairs(
    project: Codebase,
    file: ParsedFile,
    walked: Sequence[tuple[Machine, list[Run]]],
    is_sure: bool,
    codes: frozenset[str],
    versions: Versions,
    ask: Callable[[Machine, Run], tuple[Finding, ...]],
) -> list[RunResult]:
    """`walked` are the walks in search of a loop. What they have shown in full is not walked again.

    `is_sure` says that their runs know of all that they save whether it comes back.
    `ask` puts a run to the rules that need no loop.
    """
    summary = project.summaries.file(file)
    elsewhere = Elsewhere(project.workspace, project.graph, project.importer.root, file.path)
    walks, known = list[Walk](), set[object]()
    for vm, runs in walked:
        resumed = frozenset(root for run in runs for root in run.loaded)
        kept = {save for run in runs for save in run.checkpoints.saves}
        copies = frozenset(each for each in vm.record.of_kind[Kind.SAVE] if resumed and each.loops and each not in kept)
        walks += [Walk(run.timeline.trace, None, None, frozenset(vm.walked), resumed, "", copies) for run in runs[:1]]
        trainers = (each.place.callers() for each in vm.record.events if each.kind is Kind.BACKWARD)
        known |= {place.frame.function.node for chain in trainers for place in chain if place.frame.function}
        is_judged = is_sure and resumed and any(run.checkpoint for run in runs)
        known |= vm.walked if is_judged else {each.node for each in _unfinished(vm) if not _is_light(vm, each)}
    own = halves.walks(project, file, halves.SAVES, known) or []
    walks += _finished(own)
    files = [file]
    if not any(checkpoints_in(walk, summary) for walk in walks) and not any(walk.resumed for walk in walks):
        files += _partners(project, file, elsewhere)
        others = [half for each in files[1:] for half in halves.walks(project, each, halves.SAVES, known) or ()]
        walks, own = walks + _finished(others), own + others
    if not any(checkpoints_in(walk, summary) for walk in walks):
        return []
    is_followed = any(walk.resumed for walk in walks) and not any(
        checkpoints_in(walk, summary) for walk in walks if walk.start
    )
    known |= {start.node for _, _, start in own}
    for each in () if is_followed else files:
        loaders = halves.walks(project, each, halves.LOADS, known)
        if loaders is None:
            return []  # with only some of them, what the others restore would seem lost
        walks, own = walks + _finished(loaders), own + loaders
    finished = {node for walk in walks if walk.start for node in walk.entered}
    unfinished = [each for vm, _ in walked for each in _unfinished(vm) if each.node not in finished]
    spent = any(vm.budget.exhausted for vm, _, _ in own) or any(each.summary.effects & _WRITES for each in unfinished)
    unfinished += [each for vm, _, _ in own for each in _unfinished(vm)]
    cut_short = {word for each in unfinished for word in each.summary.words}
    proved = (proved_in_project(elsewhere, file, pair) for pair in find_pairs(walks, summary))
    pairs, results = [_without_placed(pair, files) for pair in proved], list[RunResult]()
    # A saver whose walk was cut short may write any key.
    for loader, vm, run in () if spent else joined_runs(project, file, versions, pairs, walks):
        if findings := tuple(replace(each, no_fix=_NO_FIX) for each in ask(vm, run)):
            restores = tuple(each.place.head for each in run.timeline.events(Kind.RESTORE) if run.before(each))
            results.append(RunResult(None, (), None, findings, restores))
            pairs = [_without_misnamed(pair, run) if loader in pair.loaders else pair for pair in pairs]
    results += [_result(pair, codes, cut_short | _left_to_subclasses(project, elsewhere.top, pair)) for pair in pairs]
    for vm, _, _ in own:
        discard(vm)
    return list(dict.fromkeys(results))


def _unfinished(vm: Machine) -> list[Function]:
    """The functions that the walk was in when it was given up."""
    return [place.frame.function for place in vm.place.callers() if vm.budget.exhausted and place.frame.function]


def _is_light(vm: Machine, function: Function) -> bool:
    """It does not train, so that a walk of it alone is likely to come to an end."""
    return not relevance.leads_to(vm, function, function.owner, starts.TRAINS)


def _partners(project: Codebase, file: ParsedFile, elsewhere: Elsewhere) -> list[ParsedFile]:
    folder = file.path.parent
    neighbours = (folder / name for name in project.workspace.names(folder) if name.endswith(".py"))
    paths = starts.partners(project.graph, file.path, neighbours) or filter(None, [elsewhere.saver()])
    try:
        return [project.workspace.parse(path) for path in paths]
    except UnreadableError:
        return []  # it is reported if it is checked itself


def _finished(own: list[halves.Half]) -> list[Walk]:
    return [
        Walk(freeze(vm), cls, start.node, frozenset(vm.walked), name=start.name)
        for vm, cls, start in own
        if not vm.budget.exhausted
    ]


def _without_placed(pair: Pair, files: list[ParsedFile]) -> Pair:
    """Once the step is back, a scheduler can be moved there at any time."""
    has_step = any(use and entry.role == "counter" for entry, use in pair.verdict.entries)
    schedulers = [entry for entry in pair.lost if entry.role == "scheduler" and has_step]
    placed = {name for file in files if schedulers for name in placed_schedulers(file.tree())}
    moved = [entry for entry in schedulers if entry.name.rpartition(".")[2] in placed]
    return pair.with_lost(entry for entry in pair.lost if entry not in moved)


def _without_misnamed(pair: Pair, run: Run) -> Pair:
    """An entry that the loader asks for under a wrong key has its finding there."""
    keys = [" ".join(map(str, read.origin.keys)) for read in unwritten_keys(run)]
    roles = {role_of_state(key) or role_of_number(key, advances=True) for key in keys}
    return pair.with_lost(entry for entry in pair.lost if entry.role not in roles)


def _left_to_subclasses(project: Codebase, top: Path, pair: Pair) -> set[str]:
    methods = (place.frame.function for place in pair.loader.callers() if place.frame.function and pair.lost)
    back = (entry for entry, use in pair.verdict.entries if use and entry.role in ("optimizer", "scheduler"))
    keys = frozenset(key for entry in back for key in entry.keys[-1:])
    classes = {(m.owner.frame.file.path, m.owner.node.name.value, Loader(m.name, keys)) for m in methods if m.owner}
    return {key for cls in classes for key in keys_of_subclasses(project.workspace, project.graph, top, *cls)}


def _result(pair: Pair, codes: frozenset[str], unfollowed: set[str]) -> RunResult:
    """`unfollowed` are the keys that a loader may read which was not walked, or whose walk ran out of budget."""
    lost = {entry: _code(entry) for entry in pair.lost if unfollowed.isdisjoint(entry.keys)}
    rows = {entry.name: _row(entry, use, lost.get(entry), codes) for entry, use in pair.verdict.entries}
    summary = RunSummary(pair.loader.head, True, "its loop was not followed", tuple(rows.values()), (), has_loop=False)
    return RunResult(None, (), summary, tuple(_findings(pair, {e: code for e, code in lost.items() if code in codes})))


def _code(entry: Written) -> str:
    return _CODES.get(entry.role, "RSM305")


def _findings(pair: Pair, lost: dict[Written, str]) -> Iterator[Finding]:
    for entry, code in lost.items():
        related = (Related(pair.loader.head, "the checkpoint is restored here"),)
        variant = "default" if code == "RSM305" else "unread"
        found = catalogue.finding(code, variant, entry.place.head, related, name=entry.name)
        first = next((use for _, use in pair.verdict.entries if use), None)
        order = guessed_order(first, holder_set(entry))
        yield replace(found, message=found.message + (f" (when {order})" if order else ""), no_fix=_NO_FIX)


def _row(entry: Written, use: Event | None, code: str | None, codes: frozenset[str]) -> StateRow:
    row = StateRow(entry.name, entry.role or "custom", None, "yes", entry.place.head, "no", None)
    if use:
        return replace(row, restored="yes", restored_at=use.place.head)
    if code:
        return replace(row, codes=tuple(codes & {code}))
    return replace(row, restored="unknown", note="it may come back outside its loader", followed=False)
