"""Repair a fixture, or a script given as text, in a folder of its own."""

import difflib
import re
import shutil
import textwrap
from dataclasses import dataclass
from pathlib import Path

import resumelint
from resumelint.config.catalogue import all_rules
from tests.fixture_cases import Case, all_cases

SNAPSHOT = "fixed.diff"
_MARK = re.compile(r" *# expect: RSM.*")
_IN_PLACE = ("RSM503", "RSM505")
_FIXABLE = {code for code, rule in all_rules().items() if rule.fix != "none"}


def fixable_cases() -> list[Case]:
    """The faulty fixtures whose marked findings all belong to rules that have a fix."""
    return [case for case in all_cases() if case.faulty and case.marks and codes_of(case) <= _FIXABLE]


def codes_of(case: Case) -> set[str]:
    return {mark.code for mark in case.marks}


def options_for(case: Case) -> resumelint.Options:
    ignore = tuple(code for code in _IN_PLACE if code not in codes_of(case))
    return resumelint.Options(strict=case.strict, ignore=ignore, no_cache=True, jobs=1, isolated=True)


@dataclass(frozen=True)
class Fixed:
    case: Case
    before: Path
    after: Path
    report: resumelint.FixReport

    @property
    def diff(self) -> str:
        lines = []
        for path, sides in sorted(self.report.changes.items()):
            name = path.relative_to(self.after).as_posix()
            old, new = (side.decode().splitlines(keepends=True) for side in sides)
            lines += difflib.unified_diff(old, new, f"a/{name}", f"b/{name}", n=2)
        return "".join(lines)


def fix_case(case: Case, folder: Path) -> Fixed:
    """The marks are taken out first, as a user's script has none and they would lengthen its lines."""
    before, after = folder.resolve() / "before", folder.resolve() / "after"
    shutil.copytree(case.folder, before, ignore=shutil.ignore_patterns(SNAPSHOT, "__pycache__"))
    for path in before.rglob("*.py"):
        path.write_text(_MARK.sub("", path.read_text(encoding="utf-8")), encoding="utf-8")
    shutil.copytree(before, after)
    return Fixed(case, before, after, resumelint.fix(after, options_for(case), unsafe=True))


def fix_script(folder: Path, script: str, *, strict: bool = False, **others: str) -> resumelint.FixReport:
    """Write train.py and other modules, and repair them."""
    for name, text in {"train": script, **others}.items():
        (folder / f"{name}.py").write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    options = resumelint.Options(strict=strict, ignore=_IN_PLACE, no_cache=True, jobs=1, isolated=True)
    return resumelint.fix(folder, options, unsafe=True)
