"""The entry points for some named files, and which of their results belong to those files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from resumelint.config import catalogue
from resumelint.config.settings import Settings, SettingsFor
from resumelint.errors import ConfigError
from resumelint.findings import Finding, Location
from resumelint.lint.ahead import summarise_ahead
from resumelint.lint.memory import Surveys
from resumelint.lint.tasks import Task, internal_error
from resumelint.project.discovery import matches_exclude
from resumelint.results import FileResult, RunResult, RunSummary, StateRow
from resumelint.source.stack import on_deep_stack
from resumelint.source.text import UnreadableError
from resumelint.source.workspace import Workspace


class Plan:
    def __init__(
        self,
        files: Sequence[Path],
        settings_for: SettingsFor,
        workspace: Workspace,
        surveys: Surveys,
        surveyed: bool,
    ) -> None:
        self._settings_for = settings_for
        self._workspace = workspace
        self._surveys = surveys
        self._surveyed = surveyed
        self._named = frozenset(files)
        self._errors: list[str] = []
        self._unopened: list[Finding] = []
        self._tasks: dict[Path, Task] = {}
        self.consulted: dict[Path, Settings] = {}
        """The settings of the other files that were considered."""

    def add(self, files: Sequence[Path], jobs: int | None) -> None:
        """Plan for these of the named files."""
        if self._surveyed:
            summarise_ahead(files, self._settings_for, self._surveys, jobs)
        on_deep_stack(lambda: self._add(files))  # or each parse would start a thread of its own

    def _add(self, files: Sequence[Path]) -> None:
        surveys = self._surveys
        targets: dict[tuple[Settings, frozenset[Path]], list[Path]] = {}
        for path in files:
            settings = self._settings_for(path)
            if self._add_named(path, settings):
                targets.setdefault((settings, surveys[settings].scope(path)), []).append(path)
        for (settings, scope), paths in targets.items():
            self._add_callers(surveys[settings].callers.of(paths, scope, self._named), paths, settings)

    @property
    def tasks(self) -> list[Task]:
        return [self._tasks[path] for path in sorted(self._tasks)]

    def _add_named(self, path: Path, settings: Settings) -> bool:
        """Returns whether the file's callers matter."""
        try:
            self._workspace.read_bytes(path)
        except UnreadableError as error:
            self._unopened.append(error.finding())
            return False
        survey = self._surveys[settings]
        try:
            analyse = not self._surveyed or survey.is_entry(path) or survey.may_hold_pair(path)
        except Exception as error:
            self._errors.append(internal_error(path, error))
            return False
        if analyse or survey.restores(path) or survey.is_missed(path):
            self._tasks[path] = Task(path, settings, analyse)
        return path in self._tasks or survey.can_serve(path)

    def _add_callers(self, callers: list[Path], targets: list[Path], of_targets: Settings) -> None:
        for path in callers:
            try:
                settings = self.consulted[path] = self._settings_for(path)
            except ConfigError:
                if self._leads_to(path, of_targets, targets):
                    raise
                continue  # a broken configuration is an error only where its files count
            if self._leads_to(path, settings, targets):
                self._tasks[path] = Task(path, settings, analyse=True)

    def _leads_to(self, path: Path, settings: Settings, targets: list[Path]) -> bool:
        survey = self._surveys[settings]
        if matches_exclude(path, settings):
            return False
        return not self._surveyed or (survey.is_entry(path) and survey.uses_any(path, targets))

    def gather(
        self, results: Mapping[Path, FileResult]
    ) -> tuple[tuple[Finding, ...], tuple[RunSummary, ...], tuple[str, ...], tuple[Finding, ...]]:
        """The findings, runs and errors of the named files, and what in them was left unchecked."""
        runs = [(path, run) for path in sorted(results) for run in results[path].runs]
        reaching: dict[str, list[tuple[Path, RunResult]]] = {}
        for path, run in runs:
            for key in run.reached:
                reaching.setdefault(key, []).append((path, run))

        groups = [[finding] for finding in self._unreadable(results) if self._is_on(finding)]
        summaries = []
        for path, run in runs:
            callers = [
                other for entry, other in reaching.get(run.root or "", ()) if self._calls(entry, other, path, run)
            ]
            if any(caller.summary and caller.summary.resumes for caller in callers):
                continue
            groups.append([each for each in run.findings if self._touches_named(path, _finding_places(each))])
            shown_by_caller = run.summary and not run.summary.resumes and any(caller.summary for caller in callers)
            if run.summary is None or shown_by_caller:
                continue
            if path in self._named or self._touches_named(path, _run_places(run.summary)):
                summaries.append(run.summary)
        for path, pair in self._pairs(results, [run for _, run in runs]):
            groups.append([each for each in pair.findings if self._touches_named(path, _finding_places(each))])
            if pair.summary and self._touches_named(path, _run_places(pair.summary)):
                summaries.append(pair.summary)
        errors = {*self._errors, *(error for result in results.values() for error in result.errors)}
        # A loop that several scripts come to is listed once, as it fares worst.
        listed = {_order(each.location): each for each in sorted(summaries, key=_concern)}
        spent = [each for group in groups for each in group if each.code == catalogue.OUT_OF_BUDGET]
        unchecked = _distinct([each] for each in (*spent, *self._restores_without_run(results)))
        groups = [[each for each in group if each not in spent] for group in groups]
        groups += [[each] for each in unchecked if self._is_on(each)]
        return _distinct(groups), tuple(listed[key] for key in sorted(listed)), tuple(sorted(errors)), unchecked

    def _pairs(self, results: Mapping[Path, FileResult], runs: list[RunResult]) -> Iterator[tuple[Path, RunResult]]:
        """What the pairs add to the runs. A run knows more, so it has the last word on each entry that it followed."""
        rows = [row for run in runs if run.summary and run.summary.resumes for row in run.summary.state]
        listed = {place for row in rows for place in (row.saved_at, row.restored_at) if place}
        settled = {row.saved_at for row in rows if _is_settled(row)}
        settled.update(place for run in runs for each in run.findings for place in _finding_places(each))
        # A subclass in another file may restore more.
        judged = [row for each in results.values() for pair in each.pairs if pair.summary for row in pair.summary.state]
        back = {(row.saved_at, row.name) for row in judged if row.restored == "yes"}
        lost = {row.saved_at for row in judged if row.codes and (row.saved_at, row.name) not in back}
        settled |= {row.saved_at for row in judged} - lost
        resumed = {place for run in runs if run.summary and run.summary.resumes for place in run.restores}
        for path in sorted(results):
            for pair in results[path].pairs:
                if pair.restores and resumed.issuperset(pair.restores):
                    continue  # the same rules have been asked about the run
                is_new = pair.summary and listed.isdisjoint(_run_places(pair.summary))
                findings = tuple(each for each in pair.findings if each.location not in settled)
                yield path, replace(pair, summary=pair.summary if is_new else None, findings=findings)

    def _restores_without_run(self, results: Mapping[Path, FileResult]) -> Iterator[Finding]:
        met = {
            _order(place)
            for entry, result in results.items()
            for run in result.runs
            for place in run.restores
            if place.path in self._named and self._speaks_for(entry, place.path)
        }
        for path, result in results.items():
            if path in self._named and result.restores and met.isdisjoint(map(_order, result.restores)):
                yield catalogue.finding(catalogue.NOT_FOLLOWED, "no-run", result.restores[0])

    def _calls(self, entry: Path, caller: RunResult, path: Path, run: RunResult) -> bool:
        """Of two trainers that reach each other, the first stands."""
        mutual = caller.root is not None and caller.root in run.reached
        return entry != path and not (mutual and path < entry) and self._speaks_for(entry, path)

    def _speaks_for(self, entry: Path, path: Path) -> bool:
        """Whether a run from `entry` would be found if `path` alone were named.

        No search finds an excluded file, so the excluded files that are named speak for each other.
        """
        if entry == path:
            return True
        scope = self._surveys[self._tasks[path].settings if path in self._tasks else self._settings_for(path)].scope(
            path
        )
        if path not in scope and entry in self._named:
            return True
        return entry in scope and not matches_exclude(entry, self._tasks[entry].settings)

    def _touches_named(self, entry: Path, places: Iterator[Location | None]) -> bool:
        paths = {place.path for place in places if place}
        return any(self._speaks_for(entry, path) for path in sorted(paths & self._named))

    def _unreadable(self, results: Mapping[Path, FileResult]) -> Iterator[Finding]:
        yield from self._unopened
        for entry, result in results.items():
            survey = self._surveys[self._tasks[entry].settings]
            for finding in result.unreadable:
                path = finding.location.path
                if path == entry:
                    if entry in self._named and survey.is_missed(entry):
                        yield finding
                elif (entry in self._named or path in self._named) and survey.is_entry(entry):
                    yield finding

    def _is_on(self, finding: Finding) -> bool:
        path = finding.location.path
        if path not in self._named:
            self.consulted[path] = self._settings_for(path)
        return finding.code in self._settings_for(path).codes


def _is_settled(row: StateRow) -> bool:
    return (
        row.restored == "yes"
        or bool(row.codes)
        or (row.followed and (bool(row.note) or row.role not in ("custom", "generator", "ema")))
    )


def _finding_places(finding: Finding) -> Iterator[Location]:
    yield finding.location
    yield from (related.location for related in finding.related)


def _run_places(summary: RunSummary) -> Iterator[Location | None]:
    yield summary.location
    for row in summary.state:
        yield from (row.built, row.saved_at, row.restored_at)


def _concern(summary: RunSummary) -> tuple[bool, int, int, int]:
    rows = summary.state
    return summary.resumes, sum(len(row.codes) for row in rows), sum(not row.followed for row in rows), len(rows)


def _order(location: Location) -> tuple[Path, int, int, int]:
    return location.path, location.cell or 0, location.start.row, location.start.column


def _distinct(by_run: Iterable[list[Finding]]) -> tuple[Finding, ...]:
    """For each rule and place, what one run says of it: errors first, then the most, then with a fix, then the first.

    Another run may know the same object by another name. One run may lose two objects at the same load.
    """
    said: dict[tuple[tuple[Path, int, int, int], str], list[list[Finding]]] = {}
    for findings in by_run:
        here: dict[tuple[tuple[Path, int, int, int], str], list[Finding]] = {}
        for each in sorted(findings, key=_weight):
            kept = here.setdefault((_order(each.location), each.code), [])
            if not any(_are_alike(each, other) for other in kept):
                kept.append(each)
        for key, kept in here.items():
            said.setdefault(key, []).append(kept)
    chosen = (min(said[key], key=_weight_of_all) for key in sorted(said))
    return tuple(each for findings in chosen for each in findings)


def _are_alike(one: Finding, other: Finding) -> bool:
    """They speak of one object: by the name that they quote first, or by the place where it is built."""
    names = {tuple(each.message.split("`")[1:2]) for each in (one, other)}
    places = {each.related[0].location if each.related else None for each in (one, other)}
    return len(names) == 1 or len(places) == 1


def _weight(finding: Finding) -> tuple[bool, bool]:
    return finding.severity != "error", finding.fix is None


def _weight_of_all(findings: list[Finding]) -> tuple[bool, int, bool]:
    is_mild, has_no_fix = _weight(findings[0])
    return is_mild, -len(findings), has_no_fix
