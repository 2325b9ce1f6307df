"""Checking a set of files: plan the work, take what the cache holds, and do the rest here or in workers."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache as memoised
from pathlib import Path
from typing import TYPE_CHECKING

from resumelint.config.settings import Settings
from resumelint.errors import ConfigError
from resumelint.findings import Finding
from resumelint.lint.cache import Slot, cache_folder
from resumelint.lint.fingerprint import settings_key
from resumelint.results import RunSummary
from resumelint.source.garbage import collecting_seldom
from resumelint.source.workspace import Workspace

if TYPE_CHECKING:
    from resumelint.lint.tasks import Analyser


@dataclass(frozen=True)
class Outcome:
    """Sorted and without duplicates; before suppression and baseline."""

    findings: tuple[Finding, ...]
    runs: tuple[RunSummary, ...]
    errors: tuple[str, ...]
    unchecked: tuple[Finding, ...] = ()
    """Each spent budget, and each file that restores training state outside any run, whatever rules are on."""


@collecting_seldom()
def run(
    files: Sequence[Path],
    settings_for: Callable[[Path], Settings],
    *,
    workspace: Workspace | None = None,
    jobs: int | None = None,
    cache: bool = True,
    surveyed: bool = True,
    progress: Callable[[int, int], None] | None = None,
    analyser: Analyser | None = None,
) -> Outcome:
    """The findings that have a place in one of `files`, wherever in the project their run starts.

    `analyser` stands in for the engine.
    """
    named = sorted({Path(os.path.abspath(file)) for file in files}, key=str)
    if not named:
        return Outcome((), (), ())
    workspace = workspace or Workspace()
    key_of = memoised(settings_key)
    folder = cache_folder(workspace, named[0], settings_for(named[0])) if cache else None
    slot = None
    if folder is not None:
        slot = Slot(folder, "run", "\0".join([str(surveyed), *(f"{p}\0{key_of(settings_for(p))}" for p in named)]))
        if stored := slot.load(workspace):
            findings, runs, unchecked, consulted = stored[1]
            with suppress(ConfigError):  # the plan knows whether a neighbour's broken configuration counts
                if all(key_of(settings_for(path)) == key for path, key in consulted):
                    return Outcome(findings, runs, (), unchecked)

    # Imported here so that a run which the cache answers does not pay for them.
    from resumelint.lint import memory, parts, tasks
    from resumelint.lint.plan import Plan
    from resumelint.lint.rounds import perform_in_rounds
    from resumelint.lint.schedule import Schedule

    if jobs == 1 and len(named) == 1:
        surveys, reused = memory.remembered(workspace)
    else:
        surveys, reused = memory.Surveys(workspace), False
    plan = Plan(named, settings_for, workspace, surveys, surveyed)
    # Remembered surveys bring their results, which spares the next call the same analyses where the cache is read-only.
    known = (surveys.workspace if cache else workspace).results
    schedule = Schedule(workspace, analyser or tasks.analyse_file, cache, key_of, known)
    if parts.is_vast(named):
        parts.plan_in_parts(named, plan, schedule, surveys, jobs, progress)
        progress = None
    else:
        plan.add(named, jobs)
    results, left_out = perform_in_rounds(schedule, plan.tasks, frozenset(named), jobs, progress)
    findings, runs, errors, unchecked = plan.gather(results)
    outcome = Outcome(findings, runs, errors, (*unchecked, *left_out))

    if slot and not reused and not outcome.errors and not workspace.overlay:
        consulted = [(path, key_of(settings)) for path, settings in plan.consulted.items()]
        planned_on = surveys.workspace.observations
        if workspace.agrees_with(planned_on):
            kept = outcome.findings, outcome.runs, outcome.unchecked, consulted
            slot.store({**workspace.observations, **schedule.observations}, kept)
            slot.prune()
    return outcome
