"""RSM109: one rank's position in per-rank data is given to every rank."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._state import story
from resumelint.checks.hazard import Hazard
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.trace.events import Kind
from resumelint.trace.values import Object, Snapshot, Value


def check(run: Run) -> Iterator[Hazard]:
    timeline = run.timeline
    for loader in run.loaders:
        loader_state = loader.state
        if not loader_state.restores or not _differs_by_rank(run, loader):
            continue
        read = [event.value for event in loader_state.restores]
        loads = [origin.load.path for value in read for origin in run.checkpoints.origins(value) if origin.load]
        if any(map(timeline.ranked, [*read, *loads])) or any(
            timeline.depends(e.guard, timeline.ranked) for e in loader_state.restores
        ):
            continue
        for save, entry in loader_state.saves:
            shared = not timeline.ranked(save.path) and not save.traits & {"per-rank", "delegated"}
            if shared and isinstance(entry.value, Snapshot) and entry.value.owner is loader_state.value:
                yield Hazard(
                    entry.value.event.place,
                    {"name": loader_state.name},
                    related=story(run, loader_state),
                    subject=loader_state,
                )
                break


def _differs_by_rank(run: Run, loader: Loader) -> bool:
    """The loader's state holds something that is the rank's own. A bare position is the same on all ranks."""
    timeline = run.timeline
    for shuffle in loader.shuffles:
        keeps = shuffle.sampler is None or shuffle.sampler.has("stateful")
        seeds = [seed for seed in timeline.about(shuffle.generator, Kind.SEED) if run.before(seed)]
        if keeps and seeds and timeline.ranked(seeds[-1].value) and not loader.seeded_each_epoch(shuffle.generator):
            return True
    for part in loader.parts[1:]:
        if isinstance(part.value, Object) and part.defines("state_dict"):
            text = run.method_text(part.value, "state_dict")
            for name, cell in (part.value.attrs or {}).items():
                first = cell.writes[0].value if cell.writes else None
                seeded = any(timeline.ranked(seed.value) for seed in timeline.about(first or Value(), Kind.SEED))
                if f".{name}" in text and (timeline.ranked(first) or seeded):
                    return True
    return False
