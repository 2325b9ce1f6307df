"""What the benchmarks' commands share: running other programs, failing clearly, and printing tables."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import NoReturn

Command = Sequence[str | Path]


class BenchmarkError(Exception):
    """Something could not be measured. This is never a pass."""


def run(command: Command, cwd: Path | None = None, allowed: Collection[int] = (0,)) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    if result.returncode not in allowed:
        raise failure(command, result.returncode, result.stderr or result.stdout)
    return result


def failure(command: Command, status: int, output: str) -> BenchmarkError:
    return BenchmarkError(f"`{' '.join(map(str, command))}` exited with {status}:\n{output.strip()[-2000:]}")


def exit_with(main: Callable[[], bool]) -> NoReturn:
    """Exit with 0 if the benchmark holds, 1 if it does not, and 2 if it could not be run."""
    # The benchmarks empty the cache by deleting it from their copies, so it must not be kept elsewhere.
    os.environ.pop("RESUMELINT_CACHE_DIR", None)
    try:
        sys.exit(0 if main() else 1)
    except BenchmarkError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})" if whole else "0 of 0"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
