"""What no step shows: the files that a restart goes on to save, and where it ends."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from resumelint.verify import outcome, places
from resumelint.verify.compare import RankComparison, listed
from resumelint.verify.history import Contents, History
from resumelint.verify.outcome import Difference
from resumelint.verify.prints import distance, same


class Aftermath:
    def __init__(
        self, reference: History, restart: History, lead: RankComparison, moved: int, shown: Callable[[Path], str]
    ) -> None:
        self._reference, self._restart, self._lead, self._moved, self._shown = reference, restart, lead, moved, shown
        self._lost = lead.lost_variables()

    def differences(self) -> list[Difference]:
        return [*self._saves(), *self._length()][:1]

    def _saves(self) -> Iterator[Difference]:
        reference = self._reference
        for number, save in self._restart.saves.items():
            step = number + self._moved
            # The save after the last step of a launch that was killed may be unfinished.
            if number <= self._restart.start or (step >= reference.last and reference.status != 0):
                continue
            files = reference.saves[step].files if step in reference.saves else {}
            for path, now in save.files.items():
                twins = [files[path]] if path in files else [files[p] for p in files if _form(p) == _form(path)]
                if len(twins) == 1:
                    yield from self._weights(step, path, twins[0], now)
                    yield from self._progress(step, path, twins[0], now)
                elif not twins and now.has_weights:
                    yield from self._unearned(step, path)

    def _weights(self, step: int, path: Path, was: Contents, now: Contents) -> Iterator[Difference]:
        keys = [key for key in was.weights if key in now.weights and not same([was.weights[key]], [now.weights[key]])]
        error = distance([was.weights[key] for key in keys], [now.weights[key] for key in keys])
        if self._lead.onset:
            after = next((pair for pair in self._lead.pairs if pair.number > step), None)
            if not after or error <= max(self._lead.tolerance, 100 * distance(after.was.weights, after.now.weights)):
                return
        if keys and error > min(self._lead.tolerance, 1e-6):
            detail = f"in {self._shown(path)}, {listed(tuple(keys))} not what the unbroken run saved"
            yield Difference(outcome.SAVED, step, detail, tuple(keys))

    def _progress(self, step: int, path: Path, was: Contents, now: Contents) -> Iterator[Difference]:
        """A count that ends the loop fell back, and the next checkpoint has it so: the run will be too long."""
        first = self._lead.pairs[0]
        for name in self._lost:
            (before, file, row), after = first.was.variables[name], first.now.variables[name][0]
            if isinstance(before, int) and isinstance(after, int) and places.bounds_a_loop(name, file, row):
                for key, count in was.counters.items():
                    if count - now.counters.get(key, count) == before - after > 0:
                        detail = f"in {self._shown(path)}, `{key}` is {now.counters[key]}, was {count}"
                        yield Difference(outcome.SAVED, step, detail, (name,))

    def _unearned(self, step: int, path: Path) -> Iterator[Difference]:
        """Weights that only the restart saves, as it beats a best score that it has forgotten.

        A save that is paced by the clock or by a counter is not one, so a reset score must move at this very step.
        """
        before = [pair for pair in self._lead.pairs if pair.number <= step][-1:]
        after = [pair for pair in self._lead.pairs if pair.number > step][:1]
        if not before or not after:
            return
        # A file that the restart has read may be its checkpoint. Then only a known best score accuses it.
        was_read = any(_form(path) == _form(loaded) for loaded in self._restart.loaded)
        for name in (name for name in self._lost if not was_read or before[0].was.roles.get(name) == "best score"):
            was, now = (
                [each.variables.get(name, [None])[0] for each in side]
                for side in ((before[0].was, after[0].was), (before[0].now, after[0].now))
            )
            if isinstance(was[0], float) and was[0] == was[1] and now[0] != now[1] != was[1]:
                detail = f"{self._shown(path)} is written, as `{name}` was reset; the unbroken run did not write it"
                yield Difference(outcome.SAVED, step, detail, (name,))

    def _length(self) -> Iterator[Difference]:
        reference, restart = self._reference, self._restart
        last = restart.last + self._moved
        # A run that is ended by the clock has no length of its own, and no count that differs.
        has_cause = any(isinstance(self._lead.pairs[0].was.variables[name][0], int) for name in self._lost)
        if reference.status == 0 and last > reference.last and has_cause:
            yield Difference(outcome.LENGTH, reference.last + 1, f"it trains on; the run ended at {reference.last}")
        elif restart.status == 0 and last < reference.last and (has_cause or reference.status is None):
            yield Difference(outcome.LENGTH, last + 1, f"it ends after step {last}; the unbroken run went on")


def _form(path: Path) -> str:
    """A path without its numbers, which may be times or scores."""
    return re.sub(r"-v\d+|\d+", "", str(path))
