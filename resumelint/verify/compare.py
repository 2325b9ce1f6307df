"""Compares the steps of a restart with those of the launch that was killed.

Only an effect accuses a script: other weights, gradients or rates. State that differs without one, such as a
generator that nothing draws from, can only explain an effect.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from resumelint.verify import outcome, places
from resumelint.verify.history import History, Print, Step
from resumelint.verify.outcome import Difference
from resumelint.verify.prints import distance, same

ROUNDING = 1e-5
"""Sums in another order differ by less than this, even where every launch computes the same."""
# Noise grows from step to step, so once there is some, only a leap is taken for lost state.
_LEAP_TO, _LEAP_BY = 0.1, 100


def shift(reference: History, restart: History) -> int | None:
    """How far the restart's first step is from where it should be, going by its weights. None if no step has them."""
    expected = restart.start + 1
    if expected not in restart.lead:
        return None
    weights = restart.lead[expected].weights
    matches = [number for number, step in reference.lead.items() if same(step.weights, weights)]
    return min(matches, key=lambda number: abs(number - expected)) - expected if matches else None


@dataclass(frozen=True)
class Pair:
    number: int
    was: Step
    now: Step

    @property
    def is_identical(self) -> bool:
        return same(self.was.weights, self.now.weights) and same(self.was.gradients, self.now.gradients)

    @property
    def error(self) -> float:
        return max(distance(self.was.weights, self.now.weights), distance(self.was.gradients, self.now.gradients))


class RankComparison:
    """One rank against itself."""

    def __init__(self, reference: History, restart: History, rank: int, moved: int, tolerance: float) -> None:
        self.earlier, self.rank, self.tolerance = reference.steps.get(rank, {}), rank, tolerance
        steps = restart.steps.get(rank, {})
        self.pairs = [Pair(n + moved, self.earlier[n + moved], steps[n]) for n in steps if n + moved in self.earlier]
        self._resumed_at = restart.start + 1 + moved

    @cached_property
    def onset(self) -> Pair | None:
        """The first step that is not the same bit for bit."""
        return next((pair for pair in self.pairs if not pair.is_identical), None)

    @cached_property
    def parting(self) -> Pair | None:
        """The first step that differs by more than arithmetic explains."""
        worst, previous = 0.0, 0
        for pair in self.pairs:
            if pair is self.onset:
                was_loaded = pair.number == self._resumed_at and not same(pair.was.weights, pair.now.weights)
                if was_loaded or pair.error > self.tolerance or not self.tolerance:
                    return pair
            elif pair.number == previous + 1 and pair.error > max(_LEAP_TO, self.tolerance, _LEAP_BY * worst):
                return pair
            worst, previous = max(worst, pair.error), pair.number
        return None

    def differences(self) -> list[Difference]:
        if not self.pairs:
            return []
        found = [*self._weights(), *self._optimizer(), *self._rates(), *self._batches(), *self._scale(), *self._held()]
        if self.parting and not any(each.decisive and each.step <= self.parting.number for each in found):
            found.append(self._computed(self.parting))
        is_unexplained = any(each.state in (outcome.BATCHES, outcome.GRADIENTS) for each in found)
        found += [*self._random(is_unexplained), *self._counters()]
        # What differs only after the two runs have parted is a consequence.
        parted = min((each.step for each in found if each.decisive), default=math.inf)
        parted = max(parted, self.onset.number if self.onset else math.inf)
        return [replace(each, rank=self.rank) for each in found if each.step <= parted or each.state == outcome.RATE]

    def _weights(self) -> Iterator[Difference]:
        first = self.pairs[0]
        if first.number == self._resumed_at and not same(first.was.weights, first.now.weights):
            names = _unequal(first.was.names, first.was.weights, first.now.weights)
            yield Difference(outcome.WEIGHTS, first.number, f"{listed(names)} not as before the kill", names)

    def _computed(self, pair: Pair) -> Difference:
        state, was, now = outcome.GRADIENTS, pair.was.gradients, pair.now.gradients
        if distance(pair.was.weights, pair.now.weights) > self.tolerance or same(was, now):
            state, was, now = outcome.WEIGHTS, pair.was.weights, pair.now.weights
        names = _unequal(pair.was.names, was, now)
        return Difference(state, pair.number, f"{listed(names)} off by {distance(was, now):.1e} of the size", names)

    def _optimizer(self) -> Iterator[Difference]:
        # With several optimizers, each shows its state at its own first step.
        seen: set[tuple[str, ...]] = set()
        for pair in self.pairs:
            if tuple(pair.was.names) in seen:
                continue
            seen.add(tuple(pair.was.names))
            was, now = pair.was.optimizer, pair.now.optimizer
            keys = [key for key in {**was, **now} if not same([was.get(key)], [now.get(key)])]
            # An entry that is missing in one and zero in the other has not begun to count in either.
            keys = [key for key in keys if distance([was.get(key)], [now.get(key)]) or (key in was and key in now)]
            if keys:
                names = tuple(_entry(key, pair.was.names) for key in keys)
                how = "missing" if not any(key in now for key in keys) else "not as before the kill"
                decisive = self.onset is not None and any(key in was for key in keys)
                yield Difference(outcome.OPTIMIZER, pair.number, f"{listed(names)} {how}", names, decisive=decisive)
                return

    def _rates(self) -> Iterator[Difference]:
        for pair in self.pairs:
            for was, now in zip(pair.was.rates, pair.now.rates, strict=False):
                if not math.isclose(was, now, rel_tol=1e-12) and was == was:
                    digits = next(n for n in range(2, 18) if f"{was:.{n}e}" != f"{now:.{n}e}")
                    yield Difference(outcome.RATE, pair.number, f"{now:.{digits}e}, was {was:.{digits}e}")
                    return

    def _batches(self) -> Iterator[Difference]:
        for pair in self.pairs:
            # One launch may call the model once more, for a log line.
            fewer, more = sorted((pair.now.batches, pair.was.batches), key=len)
            strays = [batch for batch in fewer if not self._is_among(batch, more)]
            if strays and not pair.is_identical:
                ours = [batch for batch in pair.now.batches if not self._is_among(batch, pair.was.batches)][:1]
                steps = (n for n, step in self.earlier.items() if any(same([b], ours) for b in step.batches))
                number = next(steps, None)
                when = "came again" if number and number < pair.number else "came early"
                detail = f"step {number}'s batch {when}" if number else "the model was given other inputs"
                # Inputs may be computed, as a GAN's are, and then they drift apart with the noise.
                is_fresh = pair.number - self._resumed_at < 3 or pair is self.onset
                decisive = pair.error > self.tolerance and (is_fresh or len(strays) == len(fewer))
                yield Difference(outcome.BATCHES, pair.number, detail, decisive=decisive)
                return

    def _is_among(self, batch: Print, others: list[Print]) -> bool:
        return any(distance([batch], [other]) <= self.tolerance for other in others)

    def _scale(self) -> Iterator[Difference]:
        for pair in self.pairs:
            # After noise, one launch may overflow where the other does not.
            if pair.was.scale != pair.now.scale and (not self.onset or pair.number <= self.onset.number):
                yield Difference(outcome.SCALE, pair.number, f"{pair.now.scale}, was {pair.was.scale}")
                return

    def _held(self) -> Iterator[Difference]:
        """A buffer or an average is lost if it still differs after an update. A copy that is made afresh does not."""
        lost: dict[str, int] = {}
        # A forward pass that has already gone wrong leaves its mark in the trained model's own buffers.
        spoiled = {name.split(".")[0] for name in self.pairs[0].was.names} if self.parting is self.pairs[0] else set()
        for name in (name for name in self.pairs[0].was.held if name.split(".")[0] not in spoiled):
            pairs = [pair for pair in self.pairs if name in pair.was.held and name in pair.now.held]
            apart = [pair for pair in pairs if not same([pair.was.held[name]], [pair.now.held[name]])]
            if not apart or (self.onset and apart[0].number >= self.onset.number > self._resumed_at):
                continue
            first = apart[0]
            if self.onset and (first.number > self._resumed_at or _is_forward_noise(first, name, self.tolerance)):
                continue
            later = (pair for pair in pairs if pair.number > first.number)
            updated = next((pair for pair in later if not same([pair.was.held[name]], [first.was.held[name]])), None)
            is_in_step = updated and not same([updated.now.held[name]], [first.now.held[name]])
            if updated and is_in_step and _gap(updated, name) > _gap(first, name) / 10:
                lost[name] = first.number
        if lost:
            names = tuple(lost)
            yield Difference(
                outcome.OTHER_WEIGHTS, min(lost.values()), f"{listed(names)} not as before the kill", names
            )

    def _random(self, is_unexplained: bool) -> Iterator[Difference]:
        """A generator is named only if it can be a cause: each step draws from it, or nothing else is one."""
        pair = self.parting or self.pairs[0]
        unequal = [name for name, state in pair.was.random.items() if pair.now.random.get(name, state) != state]
        states = {name: {step.random.get(name) for step in self.earlier.values()} - {None} for name in unequal}
        fewest = 1 if is_unexplained else len(self.earlier) / 2
        names = tuple(name for name in unequal if self.parting and len(states[name]) > fewest)
        if unequal:
            shown = names or unequal
            first = next(p for p in self.pairs if any(p.was.random.get(n) != p.now.random.get(n) for n in shown))
            detail = ", ".join(names) if names else "differs, with no effect seen"
            yield Difference(outcome.RANDOM, first.number, detail, names, decisive=False)

    def _counters(self) -> Iterator[Difference]:
        first = self.pairs[0]
        names = self.lost_variables()
        details = []
        for name in names[:3]:
            (was, file, row), now = first.was.variables[name], first.now.variables[name][0]
            where = f"{Path(file).name}:{places.assigned_at(name, file, row)}"
            details.append(f"`{name}` ({where}) is {_number(now)}, was {_number(was)}")
        if names:
            yield Difference(outcome.COUNTERS, first.number, "; ".join(details), tuple(names), decisive=False)

    def lost_variables(self) -> list[str]:
        """Numbers that move with training and differ at the resume. A `start_epoch` or a `loss` is not one."""
        first, start = self.pairs[0], next(iter(self.earlier.values()))
        names = []
        for name, (was, *_) in first.was.variables.items():
            now = first.now.variables.get(name, [was])[0]
            values = {step.variables[name][0] for step in self.earlier.values() if name in step.variables}
            is_reset = name in start.variables and start.variables[name][0] == now
            if now != was and was == was and len(values) > 1 and (is_reset or isinstance(was, int)):
                names.append(name)
        return sorted(names, key=lambda name: ("." in name or "[" in name, name.startswith("len(")))


def listed(names: tuple[str, ...]) -> str:
    if len(names) > 1:
        return f"`{names[0]}` and {len(names) - 1} more are"
    return f"`{names[0]}` is" if names else "the parameters are"


def _gap(pair: Pair, name: str) -> float:
    return distance([pair.was.held[name]], [pair.now.held[name]])


def _is_forward_noise(pair: Pair, name: str, tolerance: float) -> bool:
    """A forward pass has run since the resume, and a buffer that it updates takes on its noise."""
    return _gap(pair, name) <= min(tolerance, max(ROUNDING, 10 * pair.error))


def _unequal(names: list[str], was: list[Print | None], now: list[Print | None]) -> tuple[str, ...]:
    return tuple(name for name, one, other in zip(names, was, now, strict=False) if not same([one], [other]))


def _entry(key: str, names: list[str]) -> str:
    index, _, rest = key.partition(".")
    return f"{rest} of {names[int(index)] if index.isdecimal() and int(index) < len(names) else index}"


def _number(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)
