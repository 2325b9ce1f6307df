"""Lint scratch projects in this process. Shared by the tests of the rules, the analysis and the plugins."""

import shutil
from pathlib import Path
from textwrap import dedent

from resumelint import Options, check

ROOT = Path(__file__).resolve().parents[2]


def write(folder, files):
    """Make a project of its own from file names and contents. Text is dedented."""
    (folder / ".git").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
    return folder


def copy(case, folder):
    """A fixture is a project of its own, which it cannot be inside this repository."""
    shutil.copytree(case.folder, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    return write(folder, {})


def options(**given):
    return Options(**{"jobs": 1, "no_cache": True, **given})


def lint(paths, **given):
    """The report of a check that had no internal error."""
    report = check(paths, options(**given))
    assert not report.errors, "\n".join(report.errors)
    return report


def codes(report):
    return sorted(finding.code for finding in report.findings)


def concise(report):
    """For the message of a failed assertion."""
    return "\n".join(
        f"{each.location.path.name}:{each.location.start.row}: {each.code} {each.message}" for each in report.findings
    )
