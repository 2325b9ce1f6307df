"""RSM201: accelerate's seedable sampler, whose epoch `save_state` drops."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._random import replays_from_start
from resumelint.checks._state import load_place, story
from resumelint.checks.hazard import Hazard
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.values import Object, Value, owners


def check(run: Run) -> Iterator[Hazard]:
    timeline = run.timeline
    for loader in run.loaders:
        if not loader.manager_has("rebuilds-loaders") or not loader.loses_pass_count or loader.hidden:
            continue
        if replays_from_start(run, loader):
            continue
        always = run.affected("always-seedable").affected
        seedable = ALWAYS if always else _asked_for(loader)
        guard = timeline.all(seedable, run.logic.any(shuffle.guard for shuffle in loader.shuffles), run.resuming)
        if guard and (found := _fault(run, loader)):
            variant, origin = found
            fields = {"name": loader.state.name, "origin": origin}
            related = [*story(run, loader.state)[:1], (load_place(run), "the checkpoint is read here")]
            words = timeline.setting(timeline.all(seedable, run.resuming), run.resuming)
            place = loader.passes[0].taken.place
            yield Hazard(place, fields, variant, related, subject=loader.state, setting=words, detail=loader)


def _asked_for(loader: Loader) -> Guard:
    """`Accelerator(**options)` could hold the setting, but nothing says that it does."""
    prepared = loader.prepared
    if prepared is None or not isinstance(prepared.value, Object):
        return NEVER
    spread, setting = prepared.value.given.get("**"), (prepared.given or {}).get("seedable")
    return NEVER if setting and spread and spread in owners(setting) else loader.prepared_with("seedable")


def _fault(run: Run, loader: Loader) -> tuple[str, str] | None:
    skips = [skip.view for skip in loader.skips if skip.view and not skip.view.eager]
    if loader.replays_epochs and not skips:
        return None
    calls = loader.epoch_settings(loader.state.value) or _through_manager(run, loader)
    on_loader = [call for call in calls if not run.counts_from_resume(call.value)]
    on_copies = [view for view in skips if loader.epoch_settings(view)]
    each_epoch = any(run.inside(event) for event in on_loader)
    if not on_loader and not (skips and len(on_copies) == len(skips) and _always_skips(loader)):
        return "default", ""
    cumulative = run.affected("cumulative-sampler-seed")
    if cumulative.affected:
        return "cumulative", cumulative.origin
    if skips and on_loader and not each_epoch:
        return "default", ""
    hides = run.affected("skip-hides-sampler")
    missed = [
        view for view in skips if not any(run.timeline.possible(call.guard, view.made.guard) for call in on_loader)
    ]
    if missed and hides.affected:
        return "default", hides.origin
    late = [view for view in skips if view not in on_copies and all(call.time > view.made.time for call in on_loader)]
    if late and not hides.affected:
        return "default", ""
    resets = run.affected("skip-resets-epoch")
    return ("skip", resets.origin) if len(on_copies) < len(skips) and resets.affected else None


def _through_manager(run: Run, loader: Loader) -> list[Event]:
    """Calls of `set_epoch` on something taken from the accelerator, such as its list of prepared loaders."""
    manager = (loader.prepared.value if loader.prepared else None) or Value()
    return [call for call in run.timeline.events(Kind.SET_EPOCH) if call.subject and manager in owners(call.subject)]


def _always_skips(loader: Loader) -> bool:
    return all(any(view.kind == "skip" for view in each.views) for each in loader.passes)
