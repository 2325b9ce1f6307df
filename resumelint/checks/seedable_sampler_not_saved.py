"""RSM201: accelerate's seedable sampler, whose epoch `save_state` drops."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.logic import ALWAYS, NEVER, Guard
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event, Kind
from resumelint.analysis.values import Object, Value, owners
from resumelint.checks._random import replays_from_start
from resumelint.checks._state import load_place, story
from resumelint.rule import Hazard


def check(run: Run) -> Iterator[Hazard]:
    scene = run.scene
    for feed in run.feeds:
        if not feed.manager_has("rebuilds-loaders") or not feed.loses_pass_count or feed.hidden:
            continue
        if replays_from_start(run, feed):
            continue
        always = run.affected("always-seedable").affected
        seedable = ALWAYS if always else _asked_for(feed)
        guard = scene.all(seedable, run.logic.any(shuffle.guard for shuffle in feed.shuffles), run.resuming)
        if guard and (found := _fault(run, feed)):
            variant, origin = found
            fields = {"name": feed.loader.name, "origin": origin}
            related = [*story(run, feed.loader)[:1], (load_place(run), "the checkpoint is read here")]
            words = scene.setting(scene.all(seedable, run.resuming), run.resuming)
            place = feed.passes[0].taken.place
            yield Hazard(place, fields, variant, related, subject=feed.loader, setting=words, detail=feed)


def _asked_for(feed: Feed) -> Guard:
    """`Accelerator(**options)` could hold the setting, but nothing says that it does."""
    prepared = feed.prepared
    if prepared is None or not isinstance(prepared.value, Object):
        return NEVER
    spread, setting = prepared.value.given.get("**"), (prepared.given or {}).get("seedable")
    return NEVER if setting and spread and spread in owners(setting) else feed.prepared_with("seedable")


def _fault(run: Run, feed: Feed) -> tuple[str, str] | None:
    skips = [skip.view for skip in feed.skips if skip.view and not skip.view.eager]
    if feed.replays_epochs and not skips:
        return None
    calls = feed.epoch_settings(feed.loader.value) or _through_manager(run, feed)
    on_loader = [call for call in calls if not run.counts_from_resume(call.value)]
    on_copies = [view for view in skips if feed.epoch_settings(view)]
    each_epoch = any(run.inside(event) for event in on_loader)
    if not on_loader and not (skips and len(on_copies) == len(skips) and _always_skips(feed)):
        return "default", ""
    cumulative = run.affected("cumulative-sampler-seed")
    if cumulative.affected:
        return "cumulative", cumulative.origin
    if skips and on_loader and not each_epoch:
        return "default", ""
    hides = run.affected("skip-hides-sampler")
    missed = [view for view in skips if not any(run.scene.possible(call.guard, view.made.guard) for call in on_loader)]
    if missed and hides.affected:
        return "default", hides.origin
    late = [view for view in skips if view not in on_copies and all(call.time > view.made.time for call in on_loader)]
    if late and not hides.affected:
        return "default", ""
    resets = run.affected("skip-resets-epoch")
    return ("skip", resets.origin) if len(on_copies) < len(skips) and resets.affected else None


def _through_manager(run: Run, feed: Feed) -> list[Event]:
    """Calls of `set_epoch` on something taken from the accelerator, such as its list of prepared loaders."""
    manager = (feed.prepared.value if feed.prepared else None) or Value()
    return [call for call in run.scene.events(Kind.SET_EPOCH) if call.subject and manager in owners(call.subject)]


def _always_skips(feed: Feed) -> bool:
    return all(any(view.kind == "skip" for view in each.views) for each in feed.passes)
