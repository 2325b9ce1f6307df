"""Recognises a finding after edits have moved it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from resumelint.findings import Finding, Location, Position, TextEdit
from resumelint.source.rows import LINE_END


@dataclass(frozen=True)
class _Move:
    """An edit's range before and after all the edits."""

    start: Position
    end: Position
    new_start: Position
    new_end: Position

    def carry(self, position: Position) -> Position:
        """Where a later position ends up."""
        if position.row == self.end.row:
            return Position(self.new_end.row, self.new_end.column + position.column - self.end.column)
        return Position(position.row + self.new_end.row - self.end.row, position.column)


class Tracker:
    """Relates the findings before one round of edits to those after it."""

    def __init__(self, edits: Sequence[TextEdit], canonical: Callable[[Path], Path]) -> None:
        self._canonical = canonical
        self._moves: dict[tuple[Path, int | None], list[_Move]] = {}
        for edit in sorted(edits, key=lambda edit: (edit.location.start, edit.location.end)):
            place = edit.location
            moves = self._moves.setdefault((canonical(place.path), place.cell), [])
            start = moves[-1].carry(place.start) if moves else place.start
            *above, last = LINE_END.split(edit.content)
            end = Position(start.row + len(above), len(last) + (1 if above else start.column))
            moves.append(_Move(place.start, place.end, start, end))

    def match(self, old: Mapping[int, Finding], new: Sequence[Finding], repaired: set[int]) -> dict[int, int]:
        """For each index in `new` that is not a new finding, its key in `old`.

        A message can change with the code round it. But where a finding's own fix was applied and another message
        now stands in its place, that is the next problem at that place.
        """
        matched: dict[int, int] = {}
        free: dict[tuple[str, Path], dict[int, Finding]] = {}
        # Of two findings that read alike at one place, the one that is left is the one that was not repaired.
        for key, finding in sorted(old.items(), key=lambda item: item[0] in repaired):
            free.setdefault((finding.code, finding.location.path), {})[key] = finding
        tests: tuple[Callable[[Finding, Finding, bool], bool], ...] = (
            lambda a, b, _: _words(a) == _words(b) and self._stands_at(a.location, b.location),
            lambda a, b, _: _words(a) == _words(b) and self._may_have_moved(a.location, b.location),
            lambda a, b, tried: not tried and self._stands_at(a.location, b.location),
            # A finding placed at, say, the last restore goes elsewhere when another fix adds one.
            lambda a, b, tried: not tried and _words(a) == _words(b),
        )
        for is_same in tests:
            for index, finding in enumerate(new):
                candidates = free.get((finding.code, finding.location.path), {})
                for key, earlier in candidates.items() if index not in matched else ():
                    if is_same(earlier, finding, key in repaired):
                        matched[index] = key
                        del candidates[key]
                        break
        return matched

    def _stands_at(self, old: Location, new: Location) -> bool:
        low = high = old.start
        for move in self._moves_in(old):
            if move.start <= old.start <= move.end:
                low, high = move.new_start, move.new_end
            elif move.end < old.start:
                low = high = move.carry(old.start)
        return old.cell == new.cell and low <= new.start <= high

    def _may_have_moved(self, old: Location, new: Location) -> bool:
        taken = any(move.start <= old.start < move.end for move in self._moves_in(old))
        return taken and any(move.new_start <= new.start <= move.new_end for move in self._moves_in(new))

    def _moves_in(self, place: Location) -> list[_Move]:
        return self._moves.get((self._canonical(place.path), place.cell), [])


def _words(finding: Finding) -> str:
    """The message without the line numbers in it. Digits within a name, as in `optimizer2`, stay."""
    return re.sub(r"\b\d+\b", "", finding.message)
