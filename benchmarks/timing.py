"""Measure a command's time and memory, and describe the machine. Needs Linux or macOS."""

from __future__ import annotations

import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.commands import Command, failure


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    """User and system seconds of the process, and of the children that it waited for."""
    megabytes: float
    """The peak resident size of the largest of those processes."""
    output: bytes


def measure_once(command: Command, cwd: Path) -> Cost:
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        output, errors = stdout.read(), stderr.read().decode(errors="replace")
    # Linters exit with 1 for findings, but so does Python after a crash, which must not count as a quick run.
    if process.returncode != 0 and (process.returncode != 1 or not output or "Traceback (most recent" in errors):
        raise failure(command, process.returncode, errors)
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(wall, usage.ru_utime + usage.ru_stime, megabytes, output)


def measure(command: Command, cwd: Path, runs: int) -> Cost:
    """The best times and the worst memory of several runs."""
    costs = [measure_once(command, cwd) for _ in range(runs)]
    wall, cpu = min(cost.wall for cost in costs), min(cost.cpu for cost in costs)
    return Cost(wall, cpu, max(cost.megabytes for cost in costs), costs[0].output)


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    machine = f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {gigabytes:.0f} GiB"
    return f"{machine}, {platform.system()}, {platform.python_implementation()} {platform.python_version()}"
