"""RSM109: one rank's position in per-rank data is given to every rank."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Kind
from resumelint.analysis.values import Object, State, Value
from resumelint.checks._state import story
from resumelint.rule import Hazard


def check(run: Run) -> Iterator[Hazard]:
    scene = run.scene
    for feed in run.feeds:
        loader = feed.loader
        if not loader.restores or not _differs_by_rank(run, feed):
            continue
        read = [event.value for event in loader.restores]
        loads = [origin.load.path for value in read for origin in run.checkpoints.origins(value) if origin.load]
        if any(map(scene.ranked, [*read, *loads])) or any(
            scene.depends(e.guard, scene.ranked) for e in loader.restores
        ):
            continue
        for save, entry in loader.saves:
            shared = not scene.ranked(save.path) and not save.traits & {"per-rank", "delegated"}
            if shared and isinstance(entry.value, State) and entry.value.owner is loader.value:
                yield Hazard(entry.value.event.place, {"name": loader.name}, related=story(run, loader), subject=loader)
                break


def _differs_by_rank(run: Run, feed: Feed) -> bool:
    """The loader's state holds something that is the rank's own. A bare position is the same on all ranks."""
    scene = run.scene
    for shuffle in feed.shuffles:
        keeps = shuffle.sampler is None or shuffle.sampler.has("stateful")
        seeds = [seed for seed in scene.about(shuffle.generator, Kind.SEED) if run.before(seed)]
        if keeps and seeds and scene.ranked(seeds[-1].value) and not feed.seeded_each_epoch(shuffle.generator):
            return True
    for part in feed.parts[1:]:
        if isinstance(part.value, Object) and part.defines("state_dict"):
            text = run.method_text(part.value, "state_dict")
            for name, cell in (part.value.attrs or {}).items():
                first = cell.writes[0].value if cell.writes else None
                seeded = any(scene.ranked(seed.value) for seed in scene.about(first or Value(), Kind.SEED))
                if f".{name}" in text and (scene.ranked(first) or seeded):
                    return True
    return False
