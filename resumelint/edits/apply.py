"""Applies fixes in memory, round by round, and keeps only those that a new lint shows to have worked."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from resumelint.edits.tracking import Tracker
from resumelint.findings import Finding, TextEdit
from resumelint.source.text import UnreadableError
from resumelint.source.workspace import Workspace

_MAX_LINTS = 200
_MAX_DEPTH = 6
"""How long a chain of findings may be, of which each appears only when the one before is repaired."""


class UncheckedError(Exception):
    """Raised by a `lint` that could not analyse the edited files, whose silence then proves nothing."""


@dataclass(frozen=True)
class Repaired:
    changes: dict[Path, tuple[bytes, bytes]]
    """Each changed file, before and after."""
    fixed: list[Finding]
    """As they were first reported."""
    remaining: list[Finding]
    """At their places in the changed files."""
    notes: list[str]
    groups: list[frozenset[Path]]
    """Files that must be written together."""


def repair(
    workspace: Workspace,
    lint: Callable[[Workspace], Sequence[Finding]],
    writable: Callable[[Path], bool],
    unsafe: bool,
) -> Repaired:
    """Repair what `lint` finds, until nothing changes. Nothing is written."""
    return _Repairer(workspace, lint, writable, unsafe).run()


@dataclass(frozen=True)
class _State:
    """The files after some rounds. A finding keeps its number from round to round."""

    workspace: Workspace
    findings: dict[int, Finding]
    contents: dict[Path, bytes] = field(default_factory=dict)
    fixed: tuple[int, ...] = ()
    ties: tuple[frozenset[Path], ...] = ()


@dataclass(frozen=True)
class _Failure:
    reason: str
    suspects: set[int]


class _Repairer:
    def __init__(
        self,
        workspace: Workspace,
        lint: Callable[[Workspace], Sequence[Finding]],
        writable: Callable[[Path], bool],
        unsafe: bool,
    ) -> None:
        self._workspace, self._lint, self._writable, self._unsafe = workspace, lint, writable, unsafe
        self._first_seen = dict(enumerate(lint(workspace)))
        self._numbers = count(len(self._first_seen))
        self._lints_left = _MAX_LINTS + 4 * len(self._first_seen)
        self._spellings: dict[str, Path] = {}

    def run(self) -> Repaired:
        state = _State(self._workspace, dict(self._first_seen))
        while True:
            # What was rolled back may work now that others are in, and a second run must find nothing to do.
            start, (state, refused) = state, self._advance(state, set(state.findings), 0)
            if state is start or not refused:
                break
        changes = {path: (self._workspace.read(path).data, data) for path, data in state.contents.items()}
        changes = {path: pair for path, pair in sorted(changes.items()) if pair[0] != pair[1]}
        groups = [group & frozenset(changes) for group in _merged(state.ties)]
        return Repaired(
            changes=changes,
            fixed=[self._first_seen[number] for number in state.fixed],
            remaining=list(state.findings.values()),
            notes=[
                note for number in state.findings if (note := self._note(state.findings[number], refused.get(number)))
            ],
            groups=sorted(filter(None, groups), key=sorted),
        )

    def _advance(self, state: _State, wanted: set[int], depth: int) -> tuple[_State, dict[int, str]]:
        """Repair the wanted findings. Gives the new state, and the reason for each fix that was rolled back."""
        refused: dict[int, str] = {}
        suspects: set[int] = set()
        while self._lints_left > 0:
            ready = [
                n
                for n, finding in state.findings.items()
                if n in wanted and n not in refused and self._can_fix(finding)
            ]
            if not ready:
                break
            batch = self._independent(state, [number for number in ready if number not in suspects]) or ready[:1]
            outcome = self._attempt(state, batch, depth)
            if isinstance(outcome, _State):
                state = outcome
            elif len(batch) == 1:
                refused[batch[0]] = outcome.reason
            else:
                suspects |= outcome.suspects or set(batch)
        return state, refused

    def _independent(self, state: _State, numbers: list[int]) -> list[int]:
        """At most one fix for each file.

        Even fixes in different statements can clash: both choose one fresh name, or one drops an import that the
        other starts to use. After a new lint, each is made from the file as the other left it.
        """
        batch, taken = [], set[Path]()
        for number in numbers:
            files = self._files(state.findings[number])
            if taken.isdisjoint(files):
                batch.append(number)
                taken |= files
        return batch

    def _attempt(self, state: _State, batch: list[int], depth: int) -> _State | _Failure:
        """The state with these fixes applied, and with whatever they bring to light repaired too."""
        contents: dict[Path, bytes] = {}
        for number in batch:
            try:
                contents |= self._edited(state.workspace, _edits(state.findings[number]))
            except UnreadableError as error:
                return _Failure(f"{error.path.name} would no longer parse: {error.reason}", {number})
            except ValueError as error:
                return _Failure(f"its edits cannot be made: {error}", {number})
        try:
            after = self._relint(state, batch, contents)
        except UncheckedError as error:
            return _Failure(f"the result could not be checked: {error}", set(batch))
        if standing := set(batch) & after.findings.keys():
            return _Failure("it does not remove the finding", standing)
        new = {number: finding for number, finding in after.findings.items() if number not in state.findings}
        # A fix is only whole with the fixes for what it brings to light, so their files are written together.
        ties = [
            self._files(finding) | self._files_of(state, self._causes(state, batch, finding))
            for finding in new.values()
        ]
        after = replace(after, ties=(*after.ties, *ties))
        if new and depth < _MAX_DEPTH:
            after = self._advance(after, set(new), depth + 1)[0]
        left = [after.findings[number] for number in new if number in after.findings]
        if left:
            suspects = {number for finding in left for number in self._causes(state, batch, finding)}
            return _Failure(f"it would leave {left[0].code} behind{self._obstacle(left[0])}", suspects)
        return after

    def _edited(self, workspace: Workspace, edits: Sequence[TextEdit]) -> dict[Path, bytes]:
        by_file: dict[Path, list[TextEdit]] = {}
        for edit in edits:
            by_file.setdefault(self._canonical(edit.location.path), []).append(edit)
        contents = {path: workspace.read(path).apply(own) for path, own in by_file.items()}
        trial = Workspace(contents)
        for path in contents:
            trial.parse(path)
        return contents

    def _relint(self, state: _State, batch: list[int], contents: dict[Path, bytes]) -> _State:
        self._lints_left -= 1
        workspace = state.workspace.with_overlay(contents)
        reported = self._lint(workspace)
        tracker = Tracker([edit for number in batch for edit in _edits(state.findings[number])], self._canonical)
        known = tracker.match(state.findings, reported, set(batch))
        findings = {known[i] if i in known else next(self._numbers): finding for i, finding in enumerate(reported)}
        self._first_seen = findings | self._first_seen
        return _State(
            workspace,
            findings,
            state.contents | contents,
            (*state.fixed, *(number for number in state.findings if number not in findings)),
            (*state.ties, *(self._files(state.findings[number]) for number in batch)),
        )

    def _causes(self, state: _State, batch: list[int], finding: Finding) -> list[int]:
        """The fixes that may have brought a finding about: those in a file that it mentions, or else all."""
        mentioned = self._mentioned(finding)
        return [number for number in batch if mentioned & self._mentioned(state.findings[number])] or batch

    def _mentioned(self, finding: Finding) -> frozenset[Path]:
        places = (finding.location, *(related.location for related in finding.related))
        return self._files(finding) | {self._canonical(place.path) for place in places}

    def _files(self, finding: Finding) -> frozenset[Path]:
        return frozenset(self._canonical(edit.location.path) for edit in _edits(finding))

    def _files_of(self, state: _State, numbers: list[int]) -> frozenset[Path]:
        return frozenset(path for number in numbers for path in self._files(state.findings[number]))

    def _canonical(self, path: Path) -> Path:
        """One spelling for a file that is reached by several, through symlinks."""
        return self._spellings.setdefault(os.path.realpath(path), path)

    def _applies(self, finding: Finding) -> bool:
        return finding.fix is not None and (self._unsafe or finding.fix.applicability == "safe")

    def _unwritable(self, finding: Finding) -> str:
        paths = {edit.location.path for edit in _edits(finding)}
        return ", ".join(str(path) for path in sorted(paths) if not self._writable(path))

    def _can_fix(self, finding: Finding) -> bool:
        return self._applies(finding) and not self._unwritable(finding)

    def _obstacle(self, finding: Finding) -> str:
        if finding.fix is None:
            return ", which has no fix"
        if not self._applies(finding):
            return ", whose fix needs --unsafe-fixes"
        files = self._unwritable(finding)
        return f", whose fix needs {files}" if files else ", whose fix does not work here"

    def _note(self, finding: Finding, refusal: str | None) -> str | None:
        place = finding.location
        cell = "" if place.cell is None else f"cell {place.cell}:"
        subject = f"{place.path}:{cell}{place.start.row}: the fix for {finding.code}"
        if not self._applies(finding):
            return None
        if files := self._unwritable(finding):
            return f"{subject} was not applied: it needs {files}, which is not among the files to change"
        if refusal:
            return f"{subject} was rolled back: {refusal}"
        return f"{subject} was not applied: the limit on rounds was reached"


def _edits(finding: Finding) -> Sequence[TextEdit]:
    return finding.fix.edits if finding.fix else ()


def _merged(ties: Iterable[frozenset[Path]]) -> list[frozenset[Path]]:
    groups: list[frozenset[Path]] = []
    for tie in ties:
        groups = [
            *(group for group in groups if not group & tie),
            tie.union(*(group for group in groups if group & tie)),
        ]
    return groups
