"""Tell by running it whether a training script resumes exactly.

A folder holds train.py, which takes no arguments, keeps its checkpoints under the working directory, resumes from
them when they exist, and prints one line that starts with "step" for each training step. Those lines are its trace.
"""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.fixture_cases import read_declaration
from tests.training.environments import environment_of, server_for

FEWEST_STEPS = 12
# Where a job is stopped, as shares of the unbroken run: two resumes, then one at another place.
SCHEDULES = ((0.4, 0.75), (0.55,))


@dataclass(frozen=True)
class Run:
    """One process. `error` is the end of its output if it failed by itself, and otherwise empty."""

    trace: tuple[str, ...]
    error: str
    output: str


@dataclass(frozen=True)
class Verdict:
    """`resumes` is exact, diverges, crashes (after a restart) or broken (fails or varies with no restart)."""

    resumes: str
    detail: str = ""


class BrokenScriptError(Exception):
    """The script gives no trace to compare with."""


def run(folder: Path, cwd: Path, stop_after: int | None = None) -> Run:
    """Run the folder's train.py in `cwd`, and stop it as it prints its `stop_after`th step."""
    folder = folder.resolve()
    request = {
        "script": str(folder / "train.py"),
        "cwd": str(cwd.resolve()),
        "stop_after": stop_after,
        "signal": read_declaration(folder).get("stopped_by", "SIGKILL"),
    }
    answer = server_for(environment_of(folder)).ask(request)
    trace, output = tuple(answer["trace"]), answer["output"]
    stopped = stop_after is not None and len(trace) >= stop_after
    if stopped or answer["status"] == 0:
        return Run(trace, "", output)
    return Run(trace, "\n".join([*output.strip().splitlines()[-8:], f"exit status {answer['status']}"]), output)


def unbroken_trace(folder: Path) -> tuple[str, ...]:
    """The steps that the script prints when it starts afresh and nothing stops it."""
    with tempfile.TemporaryDirectory() as cwd:
        result = run(folder, Path(cwd))
    if result.error:
        raise BrokenScriptError(result.error)
    if len(result.trace) < FEWEST_STEPS:
        raise BrokenScriptError(f"printed {len(result.trace)} steps, fewer than {FEWEST_STEPS}")
    return result.trace


def verdict(folder: Path, stops: Sequence[Sequence[int]] | None = None) -> Verdict:
    """Stop and restart the script, and compare what it prints with an unbroken run.

    Each entry of `stops` is one job, and lists the steps (from 1) at which it is stopped. The default is SCHEDULES.
    """
    try:
        full = unbroken_trace(folder)
        for steps in stops or [[round(share * len(full)) for share in shares] for shares in SCHEDULES]:
            result = _interrupted_job(folder, full, steps)
            if result.resumes != "exact":
                # A script that never prints the same twice would pass for a faulty one.
                return result if unbroken_trace(folder) == full else Verdict("broken", "two unbroken runs differ")
    except BrokenScriptError as error:
        return Verdict("broken", str(error))
    return Verdict("exact")


def resume_with(before: Path, after: Path, share: float = 0.55) -> tuple[Run, Run]:
    """Stop `before` at that share of its steps, then run `after` to its end on the checkpoints that were left."""
    stop_after = round(share * len(unbroken_trace(before)))
    with tempfile.TemporaryDirectory() as cwd:
        return run(before, Path(cwd), stop_after), run(after, Path(cwd))


def _interrupted_job(folder: Path, full: tuple[str, ...], stops: Sequence[int]) -> Verdict:
    reached = 0
    with tempfile.TemporaryDirectory() as cwd:
        for restart, stop in enumerate([*stops, None]):
            result = run(folder, Path(cwd), None if stop is None else max(1, stop - reached))
            where = f"restart {restart}, after step {reached} of {len(full)}"
            if result.error:
                return Verdict("crashes" if restart else "broken", f"{where}: {result.error}")
            # A resume may repeat the steps since its checkpoint, but may neither skip any nor start over.
            starts = range(reached, 0, -1) if restart else [0]
            start = max(starts, key=lambda start: _steps_in_common(full[start:], result.trace))
            common = _steps_in_common(full[start:], result.trace)
            if common < len(result.trace):
                return Verdict("diverges", f"{where}: line {common + 1} is {result.trace[common]!r}")
            if not result.trace:
                return Verdict("diverges", f"{where}: no step")
            reached = start + common
    if reached < len(full):
        return Verdict("diverges", f"ended after {reached} of {len(full)} steps")
    return Verdict("exact")


def _steps_in_common(expected: Sequence[str], actual: Sequence[str]) -> int:
    pairs = list(zip(expected, actual, strict=False))
    return next((index for index, (left, right) in enumerate(pairs) if left != right), len(pairs))
