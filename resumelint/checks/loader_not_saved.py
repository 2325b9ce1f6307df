"""RSM102: a mid-epoch checkpoint without the training loader's position."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._state import checkpoint_place, custom_changes, is_absent, is_missing, outlives_loop, story
from resumelint.checks.hazard import Hazard
from resumelint.project.versions import Verdict
from resumelint.run.arithmetic import sums
from resumelint.run.loaders import Loader
from resumelint.run.options import offered
from resumelint.run.run import Run
from resumelint.trace.events import Kind
from resumelint.trace.logic import ALWAYS
from resumelint.trace.values import Object, constant

YIELDS_TO = ("RSM108", "RSM605")
MANY_EPOCHS = 100
"""From here on, one epoch is at most 1% of the run."""


def check(run: Run) -> Iterator[Hazard]:
    for loader in run.loaders:
        loader_state = loader.state
        known = loader_state.model is not None or loader.prepared is not None or loader_state.restores
        if (
            not known
            or not loader.mid_saves
            or loader.skips
            or loader.offset
            or loader.hidden
            or _is_made_within_a_pass(loader)
        ):
            continue
        if _keeps_position(run, loader) or _writes_own_position(run, loader) or _never_repeats(run, loader):
            continue
        is_ignored = bool(run.managed and loader_state.has("stateful") and ignored_by_trainer(run).affected)
        # A library that saves it only with an option on does not with the option off.
        optional = run.logic.any(run.logic.negate(entry.for_loaders) for _, entry in loader_state.saves)
        lost = run.timeline.all(
            loader.guard, run.resuming, optional if loader_state.saves and not is_ignored else ALWAYS
        )
        if lost and (loader_state.saves or is_absent(run, loader_state)):
            save = max(loader.mid_saves, key=lambda event: len(event.entries))
            related = [*story(run, loader_state), (save.place, "this checkpoint can fall inside an epoch")]
            hazard = Hazard(
                checkpoint_place(run, save), {"name": loader_state.name}, related=related, subject=loader_state
            )
            hazard.setting = run.timeline.setting(lost, run.timeline.all(loader.guard, run.resuming))
            hazard.detail = loader, save
            if is_ignored:
                hazard.variant, hazard.fields = "ignored", {**hazard.fields, "origin": ignored_by_trainer(run).origin}
            elif (epochs := _epochs(run, loader)) >= MANY_EPOCHS:
                hazard.variant, hazard.fields = "short", {**hazard.fields, "epochs": str(epochs)}
                hazard.severity = "warning"
            elif not loader_state.has("stateful"):
                hazard.variant = "prepared" if "registry" in save.traits else "plain"
            yield hazard


def ignored_by_trainer(run: Run) -> Verdict:
    """Whether the project's Lightning, under either of its names, never asks a loader for its state."""
    verdict = run.affected("loader-state-ignored")
    releases = run.affected_releases("loader-state-ignored").removeprefix("lightning")
    return verdict if verdict.origin else run.versions.within("pytorch-lightning", releases)


def _epochs(run: Run, loader: Loader) -> int:
    """How many epochs the run has by default, of which a resume repeats no more than one; 0 if that is not known."""
    loop = loader.epoch_loop
    if run.managed and isinstance(trainer := run.managed.subject, Object):
        limit = None if trainer.given.keys() & {"max_steps", "max_time", "**"} else trainer.given.get("max_epochs")
    elif loop and loop.turn and run.restores_into(loop.turn.first):
        breaks = [jump.loops[-1] for jump in run.events(Kind.JUMP) if jump.name == "break"]
        limit = None if {loop, *loader.spans} & set(breaks) else loop.limit
    else:
        return 0
    counts = [
        total.offset + count if isinstance(count, int) else 0
        for _, total in sums(run.timeline, limit)
        for count in (map(constant, offered(run.timeline, total.single)) if total.terms else [0])
    ]
    return min(counts, default=0)


def _is_made_within_a_pass(loader: Loader) -> bool:
    """One that is made anew for each epoch, or by a generator, has a position all the same."""
    built = loader.state.value.built if isinstance(loader.state.value, Object) else None
    if built is None or outlives_loop(loader.run, loader.state) or "generator" in built.modes:
        return False
    return built.loops[-1:] != (loader.epoch_loop,)


def _keeps_position(run: Run, loader: Loader) -> bool:
    """Its sampler or dataset is saved in its place, or is the user's own and gets a finding of its own."""
    return any(part.saves or (part.restores and not is_missing(run, part)) for part in loader.parts[1:]) or any(
        custom_changes(run, sampler) for _, sampler in loader.samplers if not loader.state.has("stateful")
    )


def _writes_own_position(run: Run, loader: Loader) -> bool:
    """Its dataset or sampler writes checkpoints of its own as it is iterated."""
    parts = {part.value for part in loader.parts[1:]}
    return any(
        place.frame.receiver in parts for save in run.saves if run.inside(save) for place in save.place.callers()
    )


def _never_repeats(run: Run, loader: Loader) -> bool:
    """It has no position: an endless stream of draws."""
    endless = any(
        "data" in loop_event.modes and any(constant(loop.limit) is True for loop in loop_event.loops[1:])
        for loop_event in run.events(Kind.DRAW)
    )
    return endless and bool(loader.datasets) and all(dataset.has("iterable") for _, dataset in loader.datasets)
