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
from resumelint.repairs._sites import assigned_to, hoist
from resumelint.rule import Hazard


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    feed: Feed = hazard.detail
    if run.affected("cumulative-sampler-seed").affected:
        raise NoFixError("on this release no call brings an order back")
    loop = epoch_loop(feed)
    epoch, first = epoch_number(run, feed, editor)
    copies = [skip.view for skip in feed.skips if skip.view and not skip.view.eager]
    if not _is_set_in_time(run, feed, copies):
        begin_epochs_with(editor, feed, f"{prepared_loader(run, feed)}.set_epoch({epoch})")
    if any(loop not in copy.made.loops for copy in copies):
        raise NoFixError("the copy that skips is made before its epoch is set")
    if run.affected("skip-resets-epoch").affected is not False:
        unset = {copy.made.place.node: copy for copy in copies if not feed.epoch_settings(copy)}
        for copy in unset.values():
            _set_on_copy(run, editor, feed, copy)
    # Left alone, the loader counts the passes that ran to their end on itself, from 0.
    always_copied = all(any(view in copies for view in each.views) for each in feed.passes)
    recounts = not starts_at_zero(run, first) or is_cut_short(run, feed) or always_copied or bool(feed.side_passes)
    return editor.fix("Set the epoch on the prepared loader", "safe", changes_draws=recounts)


def _is_set_in_time(run: Run, feed: Feed, copies: list[View]) -> bool:
    """In every epoch the loader itself is told, before any copy is made of it."""
    calls = filter(run.inside, feed.epoch_settings(feed.loader.value))
    timely = [call.guard for call in calls if all(call.time < copy.made.time for copy in copies)]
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
