"""Kill and resume the fixtures at or below some folders: `python -m tests.training fixtures/double-skip`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from tests.fixture_cases import DEFAULT_VERDICTS, read_declaration
from tests.training.harness import unbroken_trace, verdict


def check(folder: Path, show: bool) -> bool:
    """Print the folder's verdict, and tell whether it is the declared one. Outside fixtures/, that is exact."""
    declared = read_declaration(folder).get("resumes", DEFAULT_VERDICTS.get(folder.resolve().parent.name, "exact"))
    if declared == "not-run":
        print(f"ok    not-run   {folder}")
        return True
    result = verdict(folder)
    agrees = result.resumes == declared
    print(f"{'ok' if agrees else 'FAIL':5} {result.resumes:9} {folder}  {result.detail}".rstrip(), flush=True)
    if show and result.resumes != "broken":
        print(*unbroken_trace(folder), sep="\n")
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.training", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="also print the steps of an unbroken run")
    args = parser.parse_args()
    folders = []
    for root in args.folders:
        scripts = sorted(root.rglob("train.py"))
        if not scripts:
            parser.error(f"no train.py in {root}")
        folders += [script.parent for script in scripts]
    failures = sum(not check(folder, args.show) for folder in folders)
    print(f"{len(folders) - failures} of {len(folders)} as declared")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
