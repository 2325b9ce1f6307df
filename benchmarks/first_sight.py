"""Take one restore at a time out of repositories that resumelint was not tuned on, and count how often it notices."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from benchmarks.commands import BenchmarkError, exit_with, share, table
from benchmarks.corpus import checkout_command, checkout_name
from benchmarks.linter import added_codes, lint
from benchmarks.mutations import Mutation, list_mutations, removal_at
from benchmarks.scratch import scratch_copy
from benchmarks.trainers import mutated

TARGET = 0.8
ROUNDS = yaml.safe_load(Path(__file__).with_name("rounds.yaml").read_text(encoding="utf-8"))
STACK_ROUNDS = yaml.safe_load(Path(__file__).with_name("stack_rounds.yaml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Repository:
    folder: Path
    kind: str
    files: list[str]
    restores: list[str]
    """Statements, as `file:line`. Without any, each restore that the syntax of `files` shows is taken out."""

    def mutations(self) -> list[Mutation]:
        try:
            if not self.restores:
                found = (each for file in self.files for each in list_mutations(file, self._read(file)))
                return [each for each in found if each.side == "restore"]
            places = (place.rpartition(":") for place in self.restores)
            return [removal_at(file, self._read(file), int(line)) for file, _, line in places]
        except (OSError, SyntaxError, ValueError) as error:
            raise BenchmarkError(f"{self.folder}: {error}") from error

    def _read(self, file: str) -> bytes:
        return (self.folder / file).read_bytes()


def listed(entries: list[dict[str, Any]], checkouts: Path) -> list[Repository]:
    return [
        Repository(checkouts / checkout_name(e["repository"], e["commit"]), e["kind"], e["files"], e["restores"])
        for e in entries
    ]


def trials(repository: Repository) -> Iterator[bool]:
    """For each restore, whether some rule fires more often without it. Prints what there is to read."""
    mutations, name = repository.mutations(), repository.folder.name
    with scratch_copy(repository.folder) as scratch:
        before = lint(scratch.folder, *repository.files)
        for finding in before:
            print(f"finding  {name}/{finding.file}:{finding.line}  {finding.code} {finding.message}")
        for mutation in mutations:
            with mutated(scratch, mutation):
                added = added_codes(before, lint(scratch.folder, *repository.files))
            # The codes from RSM900 are about the analysis, and name no hazard.
            noticed = any(not code.startswith("RSM9") for code in added)
            if not noticed:
                print(f"miss  {name}/{mutation.place}  `{mutation.removed}`", flush=True)
            yield noticed


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="with --repository: the files to lint")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--repository", type=Path, metavar="FOLDER", help="any repository")
    source.add_argument("--checkouts", type=Path, metavar="FOLDER", help="the folder that holds a round's checkouts")
    source.add_argument("--checkout-commands", action="store_true", help="print the commands that make them")
    parser.add_argument("--restore", action="append", default=[], metavar="FILE:LINE", help="a statement to take out")
    parser.add_argument("--stacks", action="store_true", help="take a round of JAX, Keras and TensorFlow projects")
    parser.add_argument("--round", type=int, help="its number, from 1; the default is the last")
    options = parser.parse_args()
    rounds = STACK_ROUNDS if options.stacks else ROUNDS
    if options.round is not None and not 1 <= options.round <= len(rounds):
        parser.error(f"--round must be from 1 to {len(rounds)}")
    entries = rounds[(options.round or len(rounds)) - 1]
    if options.checkout_commands:
        print("\n".join(checkout_command(each["repository"], each["commit"]) for each in entries))
        return True
    if options.repository:
        repositories = [Repository(options.repository.resolve(), "given", options.files, options.restore)]
    else:
        repositories = listed(entries, options.checkouts.resolve())
    by_kind: dict[str, list[bool]] = {}
    for repository in repositories:
        by_kind.setdefault(repository.kind, []).extend(trials(repository))
    every = [noticed for results in by_kind.values() for noticed in results]
    if not every:
        raise BenchmarkError("no restore was found to take out; name the files, or give --restore")
    rows = [(kind, share(sum(results), len(results))) for kind, results in {**by_kind, "all": every}.items()]
    print("\n" + table(["kind of project", "noticed"], rows))
    return sum(every) >= TARGET * len(every)


if __name__ == "__main__":
    exit_with(main)
