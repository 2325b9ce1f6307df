"""RSM201: accelerate's seedable sampler, whose epoch `save_state` drops."""

from resumelint.checks._hazards import Hazards, about, built_here, read_here
from resumelint.run.context import any_of
from resumelint.run.library_options import uses_seedable_sampler
from resumelint.run.loaders import Loader
from resumelint.run.positions import replays_from_start
from resumelint.run.run import Run
from resumelint.run.samplers import epochs_told


def check(run: Run) -> Hazards:
    for loader in run.loaders:
        if not loader.manager_has("rebuilds-loaders") or not loader.loses_pass_count or loader.hidden:
            continue
        when = run.timeline.all(uses_seedable_sampler(run, loader), run.resuming)
        shuffles = any(run.timeline.possible(when, shuffle.guard) for shuffle in loader.shuffles)
        if shuffles and not replays_from_start(run, loader) and (fault := _fault(run, loader)):
            variant, origin = fault
            related, setting = [built_here(loader.state), read_here(run)], run.timeline.setting(when, run.resuming)
            yield about(loader.state, loader.passes[0].taken.place, variant, related, setting, loader, origin=origin)


def _fault(run: Run, loader: Loader) -> tuple[str, str] | None:
    """The message, and the release to blame. `skip_first_batches` makes a copy of the loader, with its own epoch."""
    copies = [skip.view for skip in loader.skips if skip.view and not skip.view.eager]
    untold = [copy for copy in copies if not loader.epoch_settings(copy)]
    calls = epochs_told(run, loader)
    if loader.replays_epochs and not copies:
        return None
    if not calls and (untold or not all(set(copies) & set(each.views) for each in loader.passes)):
        return "default", ""
    if (cumulative := run.affected("cumulative-sampler-seed")).affected:
        return "cumulative", cumulative.origin
    if copies and calls and not any(map(run.inside, calls)):
        return "default", ""
    if (hides := run.affected("skip-hides-sampler")).affected:
        if not all(run.timeline.possible(any_of(run, calls), copy.made.guard) for copy in copies):
            return "default", hides.origin
    elif any(all(call.time > copy.made.time for call in calls) for copy in untold):
        return "default", ""
    resets = run.affected("skip-resets-epoch")
    return ("skip", resets.origin) if untold and resets.affected else None
