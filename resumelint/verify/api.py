"""`verify_resume`. The command `resumelint verify` is a shell over it."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from resumelint.config.options import StrPath
from resumelint.errors import ConfigError, nearest
from resumelint.verify import confirm, outcome
from resumelint.verify.history import History
from resumelint.verify.outcome import Inconclusive, KillPoint, Verdict, Verification
from resumelint.verify.plan import Kill
from resumelint.verify.scratch import scratch_for
from resumelint.verify.trial import Request, Trial

DEFAULT_STEPS, DEFAULT_TIME_LIMIT = 12, 300.0
_AFTER_A_SAVE = (outcome.MID_EPOCH, outcome.EPOCH_END, outcome.LATER_EPOCH)
_UNREACHED = {
    outcome.MID_EPOCH: "no save fell inside an epoch",
    outcome.EPOCH_END: "no save followed an epoch's last batch",
    outcome.LATER_EPOCH: "no further save was reached in a later epoch",
    outcome.LONGER_NAME: "no further checkpoint had a longer name than the one before",
    outcome.SECOND_RESUME: "the restart reached no save with a step after it",
    outcome.DURING_SAVE: "no second save was seen to begin outside the temporary folder",
}
_REASONS = {
    "exact": "The run resumes exactly.",
    "diverges": "The run diverges after a resume.",
    "crashes": "The run crashes after a resume.",
}


def verify_resume(
    command: str | Sequence[StrPath],
    *,
    resume_args: str | Sequence[str] = (),
    cwd: StrPath = ".",
    kill_points: Sequence[str] | None = None,
    steps: int = DEFAULT_STEPS,
    tolerance: float | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    keep: bool = False,
    progress: Callable[[str], None] | None = None,
) -> Verification:
    """Run a training command in a scratch view of `cwd`, kill it, resume it, and tell whether it went on exactly.

    The arguments are the options of `resumelint verify`. Raises ConfigError for a bad one.
    """
    kinds = [kind for kind in outcome.KILL_POINTS if kind != outcome.SIGTERM] if kill_points is None else kill_points
    request = Request(
        _words(command), _words(resume_args), kinds, steps, tolerance, time_limit, progress or (lambda _: None)
    )
    _validate(request, Path(cwd))
    if not set(kinds) & set(_AFTER_A_SAVE):  # the other kinds start from one of these
        request = replace(request, kinds=[outcome.MID_EPOCH, outcome.EPOCH_END, *kinds])
    with scratch_for(Path(cwd), keep) as scratch:
        try:
            result = _Verifier(request, Trial(request, scratch), torn_saves_count=kill_points is not None).run()
        except Inconclusive as reason:
            result = Verification("inconclusive", str(reason))
        except OSError as error:
            result = Verification("inconclusive", f"The scratch folder cannot be used: {error}. TMPDIR moves it.")
    return replace(result, scratch=scratch.root if keep else None)


class _Verifier:
    """Tries the kill points in turn, until one fails."""

    def __init__(self, request: Request, trial: Trial, torn_saves_count: bool) -> None:
        self._request, self._trial, self._torn_saves_count = request, trial, torn_saves_count
        self._points: list[KillPoint] = []
        self._skipped: dict[str, str] = {}

    def run(self) -> Verification:
        reference = self._trial.explore()
        self._try_all(reference)
        self._request.progress("linting")
        findings = confirm.lint(self._trial.sources)
        points = [confirm.with_forgotten_best(point, findings) for point in self._points]
        roles = {name: role for step in reference.lead.values() for name, role in step.roles.items()}
        confirmed = tuple(each for each in findings if any(confirm.confirms(point, each, roles) for point in points))
        failed = next((point for point in points if point.counts and point.verdict != "exact"), None)
        verdict: Verdict = failed.verdict if failed else "exact"
        reason = failed.note if failed and verdict == "inconclusive" else _REASONS[verdict]
        if failed and _ignores_checkpoint(failed) and not self._request.resume_args:
            reason += " If a restart needs an option, give it in --resume-args."
        return Verification(verdict, reason, tuple(points), self._not_tried(bool(failed)), findings, confirmed)

    def _try_all(self, reference: History) -> None:
        trial, kinds = self._trial, self._request.kinds
        kills = [kill for kill in trial.plan.kills if kill.kind != outcome.DURING_SAVE]
        if not kills:
            raise Inconclusive("None of the chosen kill points was reached. Choose others, or save more often.")
        second: tuple[History, Kill] | None = None
        resumed: list[Kill] = []
        for kill in kills:
            point, restart, again = trial.resume(reference, kill, outcome.SECOND_RESUME in kinds and not second)
            # A save that no restart looks for, such as the best weights so far, is no checkpoint.
            if _ignores_checkpoint(point) and not restart.loaded and not resumed:
                if kill is not kills[-1]:
                    self._skipped[kill.kind] = f"the restart does not load {point.checkpoint}"
                    continue
                if not trial.plan.training_state and reference.status is None:
                    raise Inconclusive(
                        "Only weights were saved in the time given, and the restart loads nothing. "
                        "Make it save a checkpoint sooner, or give --resume-args."
                    )
            if not self._add(point):
                return
            resumed.append(kill)
            if again:
                second = restart, again
        if second and not self._add(trial.resume(*second)[0]):
            return
        if outcome.SIGTERM in kinds:
            terminated = trial.terminate(reference, resumed[0])
            if isinstance(terminated, str):
                self._skipped[outcome.SIGTERM] = terminated
            elif not self._add(trial.resume(reference, terminated)[0]):
                return
        for kill in trial.plan.kills:
            if kill.kind == outcome.DURING_SAVE and kill.saved_at >= resumed[0].step:
                self._add(replace(trial.resume(reference, kill)[0], counts=self._torn_saves_count))

    def _add(self, point: KillPoint) -> bool:
        self._points.append(point)
        return point.verdict == "exact"

    def _not_tried(self, failed: bool) -> tuple[tuple[str, str], ...]:
        tried = {point.kind for point in self._points}
        reasons = {**_UNREACHED, **self._skipped}
        if not self._trial.plan.has_epochs:
            reasons.update(dict.fromkeys(_AFTER_A_SAVE, "epochs cannot be seen without a DataLoader or Keras's `fit`"))
        if failed:
            reasons = dict.fromkeys(self._request.kinds, "an earlier kill point settled the verdict")
        return tuple((kind, reasons[kind]) for kind in dict.fromkeys(self._request.kinds) if kind not in tried)


def _ignores_checkpoint(point: KillPoint) -> bool:
    return any(each.state == outcome.CHECKPOINT for each in point.differences)


def _words(text: str | Sequence[StrPath]) -> list[str]:
    try:
        return shlex.split(text) if isinstance(text, str) else [os.fspath(word) for word in text]
    except ValueError as error:
        raise ConfigError(f"cannot split `{text}` into words: {error}") from error


def _validate(request: Request, cwd: Path) -> None:
    for kind in request.kinds:
        if kind not in outcome.KILL_POINTS:
            raise ConfigError(f"unknown kill point `{kind}`{nearest(kind, outcome.KILL_POINTS)}")
    problems = {
        "verify needs Linux or macOS": os.name != "posix",
        "the command is empty": not request.command,
        "{checkpoint} belongs in --resume-args: the first launch has none": "{checkpoint}" in "".join(request.command),
        f"{cwd}: no such folder": not cwd.is_dir(),
        "the working folder is copied, so it cannot be /: run verify in your project": cwd.resolve() == Path(os.sep),
        "no kill point is chosen": not request.kinds,
        "the steps to compare must be 2 or more": request.steps < 2,
        "the tolerance must be from 0, and below 1": not 0 <= (request.tolerance or 0) < 1,
        "the time limit must be above 0": not request.time_limit > 0,
    }
    if problem := next((text for text, applies in problems.items() if applies), None):
        raise ConfigError(problem)
