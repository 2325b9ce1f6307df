"""Take one save or one restore out of a real trainer, and count how often resumelint notices."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from benchmarks.commands import BenchmarkError, exit_with, share, table
from benchmarks.corpus import chosen_projects, project_parser
from benchmarks.linter import Reported, lint, missing_state, new_findings
from benchmarks.mutations import Mutation
from benchmarks.scratch import Scratch, scratch_copy
from benchmarks.trainers import RIGHT_RULES, Trainer, mutated, trainers_of, warn_of_absent

TARGET = 0.9
# The inventory's names for a mutation's role, where they differ.
_INVENTORY_ROLES = {"set_epoch": ("sampler",), "loader": ("loader", "dataset"), "ema": ("ema", "model")}


@dataclass(frozen=True)
class Trial:
    trainer: Trainer
    mutation: Mutation
    fired: set[str]
    """The rules that say something which they do not say without the mutation."""
    in_inventory: bool = False
    error: str = ""

    @property
    def noticed(self) -> bool:
        return bool(self.fired & self.trainer.right_rules(self.mutation))


def cell_turned(role: str, before: Counter[str], after: Counter[str]) -> bool:
    return any(after[name] > before[name] for name in _INVENTORY_ROLES.get(role, (role,)))


def try_trainer(trainer: Trainer, scratch: Scratch, mutations: list[Mutation]) -> list[Trial]:
    # The cache is on so that the inventory repeats no analysis. Each reset of the copy deletes it.
    def observe() -> tuple[list[Reported], Counter[str]]:
        return lint(scratch.folder, trainer.entry), missing_state(scratch.folder, trainer.entry)

    try:
        findings, missing = observe()
    except BenchmarkError as error:
        return [Trial(trainer, mutation, set(), error=str(error)) for mutation in mutations]
    finally:
        scratch.reset()
    trials = []
    for mutation in mutations:
        try:
            with mutated(scratch, mutation):
                findings_now, missing_now = observe()
        except BenchmarkError as error:
            trials.append(Trial(trainer, mutation, set(), error=str(error)))
        else:
            turned = cell_turned(mutation.role, missing, missing_now)
            trials.append(Trial(trainer, mutation, new_findings(findings, findings_now), turned))
    return trials


def try_project(trainers: list[Trainer], roles: list[str]) -> list[Trial]:
    trials = []
    with scratch_copy(trainers[0].project.folder) as scratch:
        for trainer in trainers:
            mutations = [mutation for mutation in trainer.harmful() if mutation.role in roles or not roles]
            if mutations:
                print(f"{trainer.title}: {len(mutations)} mutations", file=sys.stderr)
                trials += try_trainer(trainer, scratch, mutations)
    return trials


def describe(trainer: Trainer, mutation: Mutation) -> str:
    return f"{trainer.project.name}/{mutation.place}  {mutation.role} {mutation.side}  `{mutation.removed}`"


def print_mutations(trainers: list[Trainer]) -> None:
    for trainer in trainers:
        for mutation in trainer.mutations():
            reason = trainer.left_out.get(mutation.place)
            print(f"left out  {describe(trainer, mutation)}  {reason}" if reason else describe(trainer, mutation))
    harmful = Counter(mutation.role for trainer in trainers for mutation in trainer.harmful())
    print("\n" + table(["state", "harmful mutations"], sorted(harmful.items())))
    print(f"\n{harmful.total()} harmful mutations in {len(trainers)} trainers.")


def tally(heading: str, trials: list[Trial], key: Callable[[Trial], str]) -> str:
    rows = []
    for name in sorted({key(trial) for trial in trials}):
        group = [trial for trial in trials if key(trial) == name]
        rows.append((name, len(group), sum(t.noticed for t in group), sum(t.in_inventory for t in group)))
    return table([heading, "mutations", "right rule fires", 'inventory says "no"'], rows)


def report(trials: list[Trial]) -> None:
    for trial in trials:
        if not trial.noticed:
            wanted = " or ".join(sorted(trial.trainer.right_rules(trial.mutation)))
            fired = ", ".join(sorted(trial.fired)) or "nothing"
            print(f"miss  {describe(trial.trainer, trial.mutation)}  (wanted {wanted}; new: {fired})")
    for error in dict.fromkeys(f"{trial.trainer.title}: {trial.error}" for trial in trials if trial.error):
        print(f"error  {error}")
    print("\n" + tally("trainer", trials, lambda trial: trial.trainer.title))
    print("\n" + tally("state", trials, lambda trial: trial.mutation.role))
    print(f"\nThe right rule fires: {share(sum(t.noticed for t in trials), len(trials))}; the target is {TARGET:.0%}.")
    print(f'A cell of the inventory turns to "no": {share(sum(t.in_inventory for t in trials), len(trials))}.')


def main() -> bool:
    parser = project_parser(__doc__)
    roles = sorted({role for role, _ in RIGHT_RULES})
    parser.add_argument("--role", action="append", default=[], choices=roles, help="only mutations of this state")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1, help="how many projects to work on at once")
    parser.add_argument("--list", action="store_true", help="list the mutations, and lint nothing")
    options = parser.parse_args()
    projects = chosen_projects(options)
    if not options.project:
        warn_of_absent(projects)
    groups = [trainers for project in projects if (trainers := trainers_of(project))]
    if options.list:
        print_mutations([trainer for trainers in groups for trainer in trainers])
        return True
    with ThreadPoolExecutor(max(1, options.jobs)) as pool:
        trials = [trial for done in pool.map(lambda group: try_project(group, options.role), groups) for trial in done]
    if not trials:
        raise BenchmarkError("these projects have no such mutations")
    report(trials)
    return sum(trial.noticed for trial in trials) >= TARGET * len(trials) and not any(t.error for t in trials)


if __name__ == "__main__":
    exit_with(main)
