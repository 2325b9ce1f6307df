"""The verdict on one restart."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from resumelint.verify import outcome
from resumelint.verify.aftermath import Aftermath
from resumelint.verify.compare import ROUNDING, RankComparison, shift
from resumelint.verify.history import History
from resumelint.verify.outcome import Crash, Difference, KillPoint, Verdict

_USAGE_ERROR = 2
_FEWEST_AT_A_TIME_LIMIT = 3


class Judgement:
    def __init__(self, reference: History, restart: History, tolerance: float, shown: Callable[[Path], str]) -> None:
        self._reference, self._restart, self._shown = reference, restart, shown
        self._moved = shift(reference, restart)
        ranks = sorted(restart.steps)
        self._ranks = [RankComparison(reference, restart, rank, self._moved or 0, tolerance) for rank in ranks]
        self.differences = [each for rank in self._ranks for each in rank.differences()]

    @property
    def is_decided(self) -> bool:
        return self.starts_over or any(each.decisive for each in self.differences)

    @property
    def starts_over(self) -> bool:
        restart, first = self._restart, self._reference.lead.get(1)
        if self._moved is None or not restart.lead:
            return bool(restart.lead) and not restart.loaded
        # Where the weights never move, only a file that was read shows a resume.
        unmoved = first is not None and first.weights == restart.lead[restart.start + 1].weights
        return restart.start + self._moved == 0 or (unmoved and not restart.loaded)

    @property
    def rounding(self) -> float:
        return max([ROUNDING, *(2 * step.epsilon for step in self._restart.lead.values())])

    @property
    def is_in_doubt(self) -> bool:
        """Whether it differs by more than rounding and less than the tolerance, on a CPU, which seldom varies."""
        onsets = [rank.onset for rank in self._ranks if rank.onset]
        return not self.is_decided and any(pair.error > self.rounding and pair.now.on_cpu for pair in onsets)

    def kill_point(self, kind: str, step: int, checkpoint: Path) -> KillPoint:
        restart = self._restart
        differences = list(self.differences)
        compared = min((len(rank.pairs) for rank in self._ranks), default=0)
        if self.starts_over:
            detail = "the restart trains from the beginning" if restart.loaded else "the restart loads nothing"
            differences = [Difference(outcome.CHECKPOINT, restart.start + 1, detail)]
        elif compared and not self.is_decided:
            lead = self._ranks[0]
            differences += Aftermath(self._reference, restart, lead, self._moved or 0, self._shown).differences()
        elif not restart.steps and restart.status == 0 and not restart.crash:
            differences = [Difference(outcome.LENGTH, restart.start + 1, "the restart ends without a step")]
        verdict, note = self._verdict(any(each.decisive for each in differences), compared)
        crash = (restart.crash or Crash(restart.output, ())) if verdict == "crashes" else None
        return KillPoint(kind, verdict, step, self._shown(checkpoint), compared, tuple(differences), crash, note)

    def _verdict(self, differs: bool, compared: int) -> tuple[Verdict, str]:
        restart = self._restart
        if restart.status == _USAGE_ERROR and not (restart.crash or restart.loaded or restart.steps):
            return "inconclusive", f"The command did not take --resume-args:\n{restart.output}"
        # A shell script may hide the status of the Python that it ran.
        ends_early = restart.status is not None and restart.last + (self._moved or 0) < self._reference.last
        # Past the reference's last step, a failure may be one that the unbroken run would have had too.
        is_comparable = ends_early or (self._reference.status == 0 and not restart.aborted)
        if (restart.status and is_comparable) or (restart.crash and (ends_early or restart.hung)):
            return "crashes", ""
        if differs:
            return "diverges", ""
        if restart.hung or (restart.timed_out and compared < _FEWEST_AT_A_TIME_LIMIT):
            where = f"after step {restart.last}" if restart.steps else "before its first step"
            return (
                "inconclusive",
                f"The restart reached the time limit {where}. If it is only slow, raise --time-limit.",
            )
        if not compared or set(restart.steps) != set(self._reference.steps):
            return "inconclusive", "The restart's steps could not be compared with those of the first launch."
        if not any(any(pair.now.weights) for rank in self._ranks for pair in rank.pairs):
            return "inconclusive", "The weights are of a kind that cannot be read."
        notes = []
        if self._moved:
            notes.append(f"It went on from the save after step {restart.start + self._moved}, not from the newest.")
        if noise := max((rank.onset.error for rank in self._ranks if rank.onset), default=0.0):
            notes.append(f"The arithmetic varies between launches by {noise:.0e}, which is within the tolerance.")
        if restart.timed_out:
            notes.append(f"The time limit ended it at step {restart.last}.")
        return "exact", " ".join(notes)
