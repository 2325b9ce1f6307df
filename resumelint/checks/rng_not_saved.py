"""RSM207: training draws from a global generator that is not saved."""

from resumelint.checks._hazards import Hazards, about, checkpoint_place
from resumelint.run.randomness import effective_draws, global_rng, loop_seeds, orders_from
from resumelint.run.run import Run
from resumelint.run.states import State

YIELDS_TO = ("RSM205", "RSM206", "RSM208", "RSM111")


def check(run: Run) -> Hazards:
    if run.checkpoint is None or run.unseen.checkpoint or any("whole" in event.traits for event in run.updates):
        return
    loaders = [loader for loader in run.loaders if loader.state.built and not (loader.mid_saves or loader.skips)]
    for rng in [global_rng(run, library) for library in ("torch", "numpy", "random")]:
        unseeded = [loader for loader in loaders if not loader.seeded_each_epoch(rng.value)]
        shuffled = [loader for loader in unseeded if orders_from(run, loader, rng.value)]
        draws = [*(draw.place for draw in effective_draws(run, rng.value)), *(each.state.built for each in shuffled)]
        if not draws or _seeded_between_saves(run, rng):
            continue
        related = [(draws[0], "training draws from it here"), (run.checkpoint.place, "the checkpoint is written here")]
        saves = [save for save, _ in rng.saves]
        one_rank = [save for save in saves if run.timeline.depends(save.guard, run.timeline.ranked)]
        if not saves and not run.checkpoints.partner(run.checkpoint):
            yield about(rng, checkpoint_place(run), "default", related)
        elif saves and all("per-rank" in save.traits and save in one_rank for save in saves):
            yield about(rng, saves[0].place, "one-rank", related)


def _seeded_between_saves(run: Run, rng: State) -> bool:
    """Whatever loop a checkpoint is taken in, each turn of that loop seeds anew."""
    seeded = {loop for seed in loop_seeds(run, rng.value) for loop in seed.loops}
    return bool(seeded) and all(save.loops[-1] in seeded for save in run.resume_saves if save.loops)
