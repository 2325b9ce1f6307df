"""RSM208: torch's generator is restored, and starting the resumed loader then draws from it."""

from resumelint.checks._hazards import Hazards, about, built_here
from resumelint.run.library_options import keeps_workers
from resumelint.run.loaders import Loader
from resumelint.run.positions import started_at
from resumelint.run.randomness import draws_on_start, effective_draws, global_rng, loop_seeds, orders_from
from resumelint.run.run import Run

YIELDS_TO = ("RSM206",)


def check(run: Run) -> Hazards:
    rng = global_rng(run, "torch")
    if not rng.restores or loop_seeds(run, rng.value):
        return
    restore, draws = rng.restores[-1], effective_draws(run, rng.value)
    plain = [each for each in run.loaders if keeps_workers(each) and not (each.state.has("stateful") or each.mid_saves)]
    draws += [each.passes[0].taken for each in plain if any(one.generator is rng.value for one in each.shuffles)]
    for loader in run.loaders if draws else ():
        if loader.skips and orders_from(run, loader, rng.value):
            continue  # the order itself is lost, which RSM107 reports
        if draws_on_start(run, loader) and _starts_anew(loader) and started_at(run, loader) >= restore.time:
            related = [built_here(loader.state), (draws[0].place, "training draws from it here")]
            yield about(rng, restore.place, related=related, detail=(loader, restore), name=loader.state.name)


def _starts_anew(loader: Loader) -> bool:
    """The resumed run calls `iter` at a point where the unbroken run did not."""
    is_restored = loader.state.has("stateful") and loader.state.restores
    return bool(is_restored or keeps_workers(loader) or (loader.mid_saves and (loader.skips or loader.restores)))
