"""RSM201: set the epoch on the prepared loader, and on the copy that skips batches where the release needs it."""

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._epochs import (
    begin_epochs_with,
    epoch_number,
    is_cut_short,
    prepared_loader,
    skipping_copies,
    starts_at_zero,
    tell_copies,
)
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.trace.values import View


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    loader: Loader = hazard.detail
    if run.affected("cumulative-sampler-seed").affected:
        reason = f"on {run.affected_releases('cumulative-sampler-seed')} no call brings an order back"
        raise NoFixError(reason, instead="# in the requirements\naccelerate>=0.27.2")
    epoch, first = epoch_number(run, loader, editor)
    copies = skipping_copies(loader)
    if not _is_set_in_time(run, loader, copies):
        begin_epochs_with(editor, loader, f"{prepared_loader(run, loader)}.set_epoch({epoch})")
    tell_copies(run, editor, loader)
    # Left alone, the loader counts the passes that ran to their end on itself, from 0.
    always_copied = all(any(view in copies for view in each.views) for each in loader.passes)
    recounts = not starts_at_zero(run, first) or is_cut_short(run, loader) or always_copied or bool(loader.side_passes)
    return editor.fix("Set the epoch on the prepared loader", changes_draws=recounts)


def _is_set_in_time(run: Run, loader: Loader, copies: list[View]) -> bool:
    """In every epoch the loader itself is told, before any copy is made of it."""
    calls = filter(run.inside, loader.epoch_settings(loader.state.value))
    made = [copy.made.time for copy in copies if run.inside(copy.made)]
    timely = [call.guard for call in calls if all(call.time < time for time in made)]
    return run.timeline.follows(loader.guard, run.logic.any(timely))
