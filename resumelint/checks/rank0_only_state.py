"""RSM311: state that differs by rank is saved from one rank, or state is restored on one rank alone."""

from resumelint.checks._hazards import Hazards, about, story
from resumelint.run.ranks import own_seed, restored_by_some, shared_entry
from resumelint.run.run import Run

YIELDS_TO = ("RSM306", "RSM307")


def check(run: Run) -> Hazards:
    if not run.several_processes:
        return
    for generator in run.with_role("rng", "generator"):
        if (entry := shared_entry(run, generator)) and (seed := own_seed(run, generator)):
            related = [(seed.place, "each rank gets its own seed here"), *story(run, generator)]
            yield about(generator, entry.place, "rng" if generator.role == "rng" else "default", related)
    if left_out := restored_by_some(run):
        first = min(left_out, key=lambda state: state.restores[0].time)
        names = " and ".join(f"`{state.name}`" for state in left_out)
        yield about(first, first.restores[0].place, "restored", story(run, first), names=names)
