"""Apply every fix that is offered on the corpus and its mutations, and check what comes out."""

from __future__ import annotations

import ast
import difflib
import json
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.commands import BenchmarkError, exit_with, run, share, table
from benchmarks.corpus import Project, chosen_projects, project_parser
from benchmarks.linter import RESUMELINT, Reported, added_codes, lint
from benchmarks.scratch import Scratch, scratch_copy
from benchmarks.trainers import Trainer, mutated, trainers_of, warn_of_absent
from resumelint.config.catalogue import all_rules

TARGET = 0.7


@dataclass(frozen=True)
class Case:
    """A project as it is published, or one mutation of it, after `--fix --unsafe-fixes`."""

    title: str
    is_mutation: bool
    findings: list[Reported] = field(default_factory=list)
    """For a mutation, only the findings that it caused."""
    faults: list[str] = field(default_factory=list)
    diff: str = ""


def finding_faults(before: list[Reported], tried: list[Reported], after: list[Reported]) -> list[str]:
    """Fixes move lines, so findings are counted by file and rule."""

    def count(findings: Iterable[Reported]) -> Counter[tuple[str, str]]:
        return Counter((finding.file, finding.code) for finding in findings)

    excess = count(after) - (count(before) - count(tried))
    return [
        f"{file}: {code} " + ("stands after its fix" if (file, code) in count(tried) else "is new after the fixes")
        for file, code in sorted(excess)
    ]


def source_faults(file: str, before: bytes, after: bytes) -> list[str]:
    if (error := syntax_error(file, after)) and not syntax_error(file, before):
        return [f"{file}: does not parse after the fixes: {error}"]
    return [f"{file}: {message}" for message in undefined_names(file, after) - undefined_names(file, before)]


def syntax_error(file: str, source: bytes) -> str:
    try:
        json.loads(source) if file.endswith(".ipynb") else ast.parse(source)
    except (SyntaxError, ValueError) as error:
        return str(error)
    return ""


def undefined_names(file: str, source: bytes) -> Counter[str]:
    """What ruff's F821 says, with `noqa` comments ignored. ruff adds any syntax error, also in a notebook's cells."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, Path(file).name)
        path.write_bytes(source)
        flags = ["--isolated", "--no-cache", "--ignore-noqa", "--select=F821", "--output-format=json", "--exit-zero"]
        result = run([sys.executable, "-m", "ruff", "check", *flags, path])
    return Counter(item["message"] for item in json.loads(result.stdout))


def unified_diff(file: str, before: bytes, after: bytes) -> str:
    old, new = (source.decode(errors="replace").splitlines(keepends=True) for source in (before, after))
    return "".join(difflib.unified_diff(old, new, f"a/{file}", f"b/{file}"))


def fix_and_check(
    scratch: Scratch, path: str, findings: list[Reported], ignored: Collection[str] = ()
) -> tuple[list[str], str]:
    """Repair the findings under `path`, but for the ignored rules. Returns the faults and the diff."""
    tried = [finding for finding in findings if finding.has_fix and finding.code not in ignored]
    if not tried:
        return [], ""
    sources = {file: (scratch.folder / file).read_bytes() for file in scratch.changed()}
    # Only files that are named may be written, and a fix can reach into a helper.
    paths = {path} if path == "." else {path}.union(*(finding.files for finding in tried))
    flags = ["--no-cache", "--fix", "--unsafe-fixes", *(["--ignore", ",".join(sorted(ignored))] if ignored else [])]
    run([*RESUMELINT, *flags, *sorted(paths)], cwd=scratch.folder, allowed=(0, 1))
    faults, diff = finding_faults(findings, tried, lint(scratch.folder, "--no-cache", path)), ""
    for file in scratch.changed():
        before = sources[file] if file in sources else (scratch.original / file).read_bytes()
        after = (scratch.folder / file).read_bytes()
        if after != before:
            faults += source_faults(file, before, after)
            diff += unified_diff(file, before, after)
    return faults, diff


def published_case(project: Project, scratch: Scratch) -> Case:
    try:
        findings = lint(scratch.folder, "--no-cache", ".")
        return Case(project.name, False, findings, *fix_and_check(scratch, ".", findings))
    except BenchmarkError as error:
        return Case(project.name, False, faults=[str(error)])
    finally:
        scratch.reset()


def caused(original: list[Reported], findings: list[Reported]) -> list[Reported]:
    """The findings that a mutation brought about. It leaves every line at its number."""
    codes = added_codes(original, findings)
    known = {(finding.code, finding.file, finding.line, finding.message) for finding in original}
    return [f for f in findings if f.code in codes and (f.code, f.file, f.line, f.message) not in known]


def mutation_cases(trainer: Trainer, scratch: Scratch) -> list[Case]:
    try:
        original = lint(scratch.folder, "--no-cache", trainer.entry)
    except BenchmarkError as error:
        return [Case(trainer.title, True, faults=[str(error)])]
    cases = []
    for mutation in trainer.harmful():
        title = f"{trainer.project.name}/{mutation.place} {mutation.role} {mutation.side}"
        try:
            with mutated(scratch, mutation):
                findings = lint(scratch.folder, "--no-cache", trainer.entry)
                # The trainer's own findings belong to the published case; they would repeat in every diff.
                ignored = {finding.code for finding in original} - added_codes(original, findings)
                outcome = fix_and_check(scratch, trainer.entry, findings, ignored)
            cases.append(Case(title, True, caused(original, findings), *outcome))
        except BenchmarkError as error:
            cases.append(Case(title, True, faults=[str(error)]))
    return cases


def project_cases(project: Project, only: str | None) -> list[Case]:
    trainers = [] if only == "published" else trainers_of(project)
    if only == "mutations" and not trainers:
        return []
    print(project.name, file=sys.stderr)
    with scratch_copy(project.folder) as scratch:
        cases = [] if only == "mutations" else [published_case(project, scratch)]
        return cases + [case for trainer in trainers for case in mutation_cases(trainer, scratch)]


def write_diffs(cases: list[Case], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for case in cases:
        if case.diff:
            name = re.sub(r"[^\w@.-]+", "_", case.title)
            (folder / f"{name}.diff").write_text(case.diff, encoding="utf-8", newline="")


def report(cases: list[Case], fixable: Collection[str]) -> bool:
    """Print the outcome, and say whether it meets the targets."""

    def offered(findings: list[Reported]) -> str:
        return share(sum(finding.has_fix for finding in findings), len(findings))

    counted = [(case, finding) for case in cases for finding in case.findings if finding.code in fixable]
    for case, finding in counted:
        if not finding.has_fix:
            print(f"no fix  {case.title}: {finding.file}:{finding.line} {finding.code}")
    faults = [f"fault   {case.title}: {fault}" for case in cases for fault in case.faults]
    for fault in faults:
        print(fault)
    findings = [finding for _, finding in counted]
    published = [finding for case, finding in counted if not case.is_mutation]
    mutations = [finding for case, finding in counted if case.is_mutation]
    rows = [
        (code, *(offered([finding for finding in group if finding.code == code]) for group in (published, mutations)))
        for code in sorted({finding.code for finding in findings})
    ]
    rows.append(("all", offered(published), offered(mutations)))
    print("\n" + table(["rule", "fixes offered, as published", "fixes offered, on mutations"], rows))
    print(f"\nFindings of fixable rules that get a fix: {offered(findings)}; the target is {TARGET:.0%}.")
    print(f"Faults: {len(faults)}, in {sum(bool(case.diff) for case in cases)} repaired cases.")
    return bool(findings) and not faults and sum(finding.has_fix for finding in findings) >= TARGET * len(findings)


def main() -> bool:
    parser = project_parser(__doc__)
    parser.add_argument("--only", choices=["published", "mutations"], help="the projects as they are, or the mutations")
    parser.add_argument("--diffs", type=Path, metavar="FOLDER", help="write the diff of each repaired case here")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1, help="how many projects to work on at once")
    options = parser.parse_args()
    projects = chosen_projects(options)
    if not options.project and options.only != "published":
        warn_of_absent(projects)
    with ThreadPoolExecutor(max(1, options.jobs)) as pool:
        cases = [case for done in pool.map(lambda p: project_cases(p, options.only), projects) for case in done]
    if not cases:
        raise BenchmarkError("these projects have no mutations")
    if options.diffs:
        write_diffs(cases, options.diffs)
    return report(cases, {code for code, rule in all_rules().items() if rule.fix != "none"})


if __name__ == "__main__":
    exit_with(main)
