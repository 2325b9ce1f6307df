"""Chooses, while a launch runs, where to kill it, which steps to watch, and when it has run for long enough."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from resumelint.verify.history import Save
from resumelint.verify.outcome import (
    ANY_SAVE,
    DURING_SAVE,
    EPOCH_END,
    LATER_EPOCH,
    LONGER_NAME,
    MID_EPOCH,
    SECOND_RESUME,
)
from resumelint.verify.scratch import Snapshot

_INTO_AN_EPOCH = 3
_ENOUGH_SAVES, _ENOUGH_EPOCHS = 3, 3
# A run that is nearly over is left to finish, since only its end shows its length and its exports.
_TAIL_STEPS, _TAIL_SECONDS, _TAIL_STRIDE = 300, 5.0, 10


@dataclass
class Kill:
    """A moment of a launch, with the disk as a SIGKILL would have left it."""

    kind: str
    step: int
    saved_at: int
    save: Save
    snapshot: Snapshot
    until: int = 0
    """The last step that a restart must repeat."""


class Plan:
    def __init__(
        self, kinds: Collection[str], window: int, patience: float, snapshot: Callable[[Path | None], Snapshot]
    ) -> None:
        self._kinds, self._window, self._patience, self._snapshot = kinds, window, patience, snapshot
        self.kills: list[Kill] = []
        self.has_epochs = False
        self.training_state = False
        """Whether any save held an optimizer's state. Until one does, saves of weights stand in."""
        self._saves: list[tuple[int, Save]] = []
        self._epochs: list[int] = []
        self._watched = {1, 2}
        self._first_save = 0.0
        self._tail: tuple[int, float] | None = None

    def watches(self, step: int) -> bool:
        return step in self._watched or (self._tail is not None and step % _TAIL_STRIDE == 0)

    def begins_epoch(self, step: int) -> None:
        self._epochs.append(step)
        self._extend(step, step + _INTO_AN_EPOCH - 1, self._epochs)

    def begins_write(self, step: int, save: Save, path: Path) -> None:
        is_due = DURING_SAVE in self._kinds and not self._has(DURING_SAVE)
        if is_due and self._saves and save.training_state == self.training_state:
            saved_at, earlier = self._saves[-1]
            until = saved_at + min(self._window, step - saved_at)
            self.kills.append(Kill(DURING_SAVE, step, saved_at, earlier, self._snapshot(path), until))

    def has_saved(self, step: int, save: Save) -> None:
        """The save after `step` is whole, and the next step is about to update the weights."""
        if save.training_state and not self.training_state:
            self.training_state, self.kills, self._saves, self._tail = True, [], [], None
        if save.training_state != self.training_state:
            return
        self._first_save = self._first_save if self._saves else time.monotonic()
        self._saves.append((step, save))
        self._extend(step + 1, step + 1, [saved_at + 1 for saved_at, _ in self._saves])
        if kind := self._kind(step):
            self.kills.append(Kill(kind, step, step, save, self._snapshot(None), step + self._window))
            self._watched.update(range(step + 1, step + self._window + 1))

    def is_done(self, step: int) -> bool:
        """Whether `step` need not be taken."""
        if not self.kills or step <= max(kill.until for kill in self.kills):
            return False
        now = time.monotonic()
        is_late = now - self._first_save > self._patience
        if SECOND_RESUME in self._kinds:
            return is_late or not self.has_epochs or self._epochs[-1:] > [self.kills[0].step + 1]
        if self._tail is None and (self._has_enough() or (is_late and len(self._saves) > 1)):
            self._tail = step, now
        return self._tail is not None and (step - self._tail[0] > _TAIL_STEPS or now - self._tail[1] > _TAIL_SECONDS)

    def _has_enough(self) -> bool:
        if not self.training_state or len(self._saves) < _ENOUGH_SAVES:
            return False
        return not self.has_epochs or len(self._epochs) >= _ENOUGH_EPOCHS - 1

    def _extend(self, step: int, until: int, events: list[int]) -> None:
        """Each restart must get past the first save and the first new epoch after its checkpoint."""
        for kill in self.kills:
            if kill.kind != DURING_SAVE and [event for event in events if event > kill.step + 1] == [step]:
                kill.until = max(kill.until, until)
                self._watched.update(range(step, until + 1))

    def _kind(self, step: int) -> str | None:
        if SECOND_RESUME in self._kinds:
            return None if self.kills else SECOND_RESUME
        if not self.has_epochs:
            wanted = sum(kind in self._kinds for kind in (MID_EPOCH, EPOCH_END, LATER_EPOCH))
            if len(self._saves) in (1, 2, 4)[:wanted]:
                return ANY_SAVE
        elif step + 1 in self._epochs:
            if self._is_due(EPOCH_END):
                return EPOCH_END
            if len(self._epochs) > 1 and not self._has(MID_EPOCH) and self._is_due(LATER_EPOCH):
                return LATER_EPOCH
        elif self._is_due(MID_EPOCH):
            return MID_EPOCH
        elif self._epochs and self._is_due(LATER_EPOCH):
            return LATER_EPOCH
        # From step-8 to step-12, the order of the names is no longer that of the saves.
        lengths = [len(str(save.main_file())) for _, save in self._saves[-2:]]
        return LONGER_NAME if lengths[0] < lengths[-1] and self._is_due(LONGER_NAME) else None

    def _has(self, kind: str) -> bool:
        return any(kill.kind == kind for kill in self.kills)

    def _is_due(self, kind: str) -> bool:
        return kind in self._kinds and not self._has(kind)
