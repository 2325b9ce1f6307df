"""RSM201: set the epoch on the prepared loader, and on the copy that skips batches where the release needs it."""

from __future__ import annotations

import libcst as cst

from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.run import Run
from resumelint.analysis.values import View
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._epochs import (
    begin_epochs_with,
    epoch_at,
    epoch_loop,
    epoch_number,
    is_cut_short,
    prepared_loader,
    starts_at_zero,
)
from resumelint.repairs._sites import assigned_to, hoist, nearest
from resumelint.rule import Hazard


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    feed: Feed = hazard.detail
    if run.affected("cumulative-sampler-seed").affected:
        reason = f"on {run.affected_releases('cumulative-sampler-seed')} no call brings an order back"
        raise NoFixError(reason, instead="# in the requirements\naccelerate>=0.27.2")
    epoch, first = epoch_number(run, feed, editor)
    copies = [skip.view for skip in feed.skips if skip.view and not skip.view.eager]
    if not _is_set_in_time(run, feed, copies):
        begin_epochs_with(editor, feed, f"{prepared_loader(run, feed)}.set_epoch({epoch})")
    tell_copies(run, editor, feed)
    # Left alone, the loader counts the passes that ran to their end on itself, from 0.
    always_copied = all(any(view in copies for view in each.views) for each in feed.passes)
    recounts = not starts_at_zero(run, first) or is_cut_short(run, feed) or always_copied or bool(feed.side_passes)
    return editor.fix("Set the epoch on the prepared loader", "safe", changes_draws=recounts)


def tell_copies(run: Run, editor: Editor, feed: Feed) -> None:
    """A loader that skips has an epoch of its own: that of the moment when it is made, or on some releases 0."""
    loop = epoch_loop(feed)
    copies = (skip.view for skip in feed.skips if skip.view and not skip.view.eager)
    for copy in {copy.made.place.node: copy for copy in copies if not feed.epoch_settings(copy)}.values():
        if loop not in copy.made.loops:
            found = nearest(run, copy, loop.place, loop.start, loop.guard)
            if found is None or found.optional or found.others != (feed.loader.value,):
                raise NoFixError(f"the copy of `{feed.loader.name}` that skips is made before its epoch is set")
            begin_epochs_with(editor, feed, f"{found.code}.set_epoch({epoch_number(run, feed, editor)[0]})")
        elif run.affected("skip-resets-epoch").affected is not False:
            _set_on_copy(run, editor, feed, copy)


def _is_set_in_time(run: Run, feed: Feed, copies: list[View]) -> bool:
    """In every epoch the loader itself is told, before any copy is made of it."""
    calls = filter(run.inside, feed.epoch_settings(feed.loader.value))
    made = [copy.made.time for copy in copies if run.inside(copy.made)]
    timely = [call.guard for call in calls if all(call.time < time for time in made)]
    return run.scene.follows(feed.guard, run.logic.any(timely))


def _set_on_copy(run: Run, editor: Editor, feed: Feed, copy: View) -> None:
    made = copy.made
    epoch = epoch_at(run, feed, editor, made.place, made.time)
    node: cst.BaseExpression = editor.find(made.place.location, cst.Call)
    if isinstance(choice := editor.view(node).parent(node), cst.IfExp):
        node = choice
    if target := assigned_to(editor, node):
        editor.insert_after(node, f"{editor.code(target)}.set_epoch({epoch})")
    else:
        name = hoist(editor, node, "active_loader")
        editor.insert_before(node, f"{name}.set_epoch({epoch})")
