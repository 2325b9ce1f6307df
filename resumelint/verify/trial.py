"""Launches the command: once unbroken, and then once for each kill point."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from resumelint.verify import goals, outcome
from resumelint.verify.history import History
from resumelint.verify.judge import Judgement
from resumelint.verify.launch import Launch
from resumelint.verify.observer import Goal, Observer
from resumelint.verify.outcome import Inconclusive, KillPoint
from resumelint.verify.plan import Kill, Plan
from resumelint.verify.scratch import Scratch

DEFAULT_TOLERANCE = 1e-2
_PATIENCE = 0.2
"""The share of the time limit for which a launch waits for a later epoch."""
_CHEAP_SECONDS = 10.0


@dataclass(frozen=True)
class Request:
    command: Sequence[str]
    resume_args: Sequence[str]
    kinds: Sequence[str]
    steps: int
    tolerance: float | None
    time_limit: float
    progress: Callable[[str], None]


class Trial:
    def __init__(self, request: Request, scratch: Scratch) -> None:
        self._request, self._scratch = request, scratch
        self._tolerance = DEFAULT_TOLERANCE if request.tolerance is None else request.tolerance
        self._knows_noise = request.tolerance is not None
        self._choice = 0
        """Which reading of `{checkpoint}` the command takes."""
        self._launches = 0
        self.sources: set[Path] = set()
        self.plan = self._plan([kind for kind in request.kinds if kind != outcome.SECOND_RESUME])

    def explore(self) -> History:
        """The first launch, which is the reference of the restarts. Raises Inconclusive if it cannot be one."""
        history = self._launch("first launch", self._request.command, None, self.plan, goals.Explore(self.plan))
        self.plan.kills = [kill for kill in self.plan.kills if kill.saved_at + 1 in history.lead]
        limit = f"the time limit of {self._request.time_limit:g} s"
        if (history.status and not history.aborted) or (
            history.crash and history.status is not None and not self.plan.kills
        ):
            problem = f"The command failed before any kill, after {history.last} steps. Get it to run first."
        elif history.hung:
            where = f"at step {history.last}" if history.last else "before any optimizer step"
            problem = f"The command stood still {where} until {limit}. If it is only slow, raise --time-limit."
        elif not history.last:
            problem = (
                "No optimizer step was seen. The command must train with torch, JAX or Keras 3, "
                "in a Python that keeps PYTHONPATH."
            )
        elif not self.plan.kills:
            end = f"{limit} ended it" if history.timed_out else "it ended"
            what = "with a step after it " if history.saves else ""
            problem = (
                f"No checkpoint {what}was written in {history.last} steps, and then {end}. Make it save more often."
            )
        else:
            return history
        raise Inconclusive(f"{problem}\nIts output ends:\n{history.output}" if history.output else problem)

    def resume(self, reference: History, kill: Kill, second: bool = False) -> tuple[KillPoint, History, Kill | None]:
        """Restart from `kill`. With `second`, the restart gives a kill point of its own."""
        restart, plan = self._restart(reference, kill, second)
        judgement = self._judge(reference, restart)
        failed = restart.status and not restart.steps
        takes_path = any("{checkpoint}" in word for word in self._request.resume_args)
        if (judgement.starts_over or failed) and takes_path and not restart.loaded and self._launches == 2:
            self._choice = 1
            other, other_plan = self._restart(reference, kill, second)
            if other.loaded:
                restart, plan, judgement = other, other_plan, self._judge(reference, other)
            else:
                self._choice = 0
        if judgement.is_in_doubt and not self._knows_noise:
            # If a second restart computes just the same, the difference from the reference is no noise.
            self._knows_noise = True
            control, _ = self._restart(restart, kill, second=False)
            if not Judgement(restart, control, 0.0, self._scratch.shown).is_decided:
                self._tolerance = judgement.rounding
                judgement = self._judge(reference, restart)
        point = judgement.kill_point(kill.kind, kill.step, self._checkpoint(kill, restart))
        return point, restart, next((each for each in plan.kills if each.saved_at + 1 in restart.lead), None)

    def terminate(self, reference: History, kill: Kill) -> Kill | str:
        """Resume from `kill` and send SIGTERM. Gives the kill point of the save that this brings about, or why not."""
        goal = goals.Terminate(self._request.steps)
        history = self._launch("launch to get SIGTERM", self._resume_command(kill), kill, self._plan([]), goal)
        step = max(history.saves, default=0)
        if step <= kill.step:
            return "the command saves nothing on SIGTERM"
        if step + 1 not in reference.lead or Judgement(reference, history, 0.0, self._scratch.shown).is_decided:
            return "the launch that got SIGTERM has no unbroken twin to compare with"
        until = max(kill.until, step + 1)
        return Kill(outcome.SIGTERM, step, step, history.saves[step], self._scratch.snapshot(), until)

    def _restart(self, reference: History, kill: Kill, second: bool) -> tuple[History, Plan]:
        until = min(kill.until, max(reference.lead))
        seconds = reference.times[reference.last] - reference.times[kill.saved_at + 1]
        if seconds < _CHEAP_SECONDS and kill.kind != outcome.DURING_SAVE:
            until = max(reference.lead)
        if reference.status == 0 and (until == max(reference.lead)):
            until = reference.last
        plan = self._plan([outcome.SECOND_RESUME] if second else [])
        plan.training_state = self.plan.training_state

        def has_diverged(history: History) -> bool:
            return self._judge(reference, history).is_decided

        goal = goals.Repeat(reference, until, self._request.steps, has_diverged, plan if second else None)
        title = f"restart after step {kill.step} ({kill.kind})"
        return self._launch(title, self._resume_command(kill), kill, plan, goal), plan

    def _resume_command(self, kill: Kill) -> list[str]:
        path = str(kill.save.checkpoints()[self._choice])
        return [*self._request.command, *(word.replace("{checkpoint}", path) for word in self._request.resume_args)]

    def _checkpoint(self, kill: Kill, restart: History) -> Path:
        expected = kill.save.checkpoints()[self._choice]
        if not restart.loaded or any(path.is_relative_to(expected) for path in restart.loaded):
            return expected
        return restart.loaded[-1]

    def _judge(self, reference: History, restart: History) -> Judgement:
        return Judgement(reference, restart, self._tolerance, self._scratch.shown)

    def _plan(self, kinds: Sequence[str]) -> Plan:
        return Plan(kinds, self._request.steps, self._request.time_limit * _PATIENCE, self._scratch.snapshot)

    def _launch(self, title: str, command: Sequence[str], kill: Kill | None, plan: Plan, goal: Goal) -> History:
        scratch, progress = self._scratch, self._request.progress
        progress(title)
        scratch.reset(kill.snapshot if kill else None)
        self._launches += 1
        observer = Observer(scratch, plan, goal, kill, lambda step: progress(f"{title}: step {step}"))
        with Launch(command, scratch, scratch.root / f"launch-{self._launches}.log") as launch:
            history = observer.follow(launch, self._request.time_limit)
        self.sources |= history.sources
        return history
