"""RSM108: a dataset's position is read in the main process while workers iterate copies."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.run import Run
from resumelint.analysis.trace import Kind
from resumelint.checks._state import custom_changes
from resumelint.rule import Hazard


def check(run: Run) -> Iterator[Hazard]:
    for feed in run.feeds:
        if feed.loader.saves or not feed.loader.arguments_known:
            continue
        for guard, dataset in feed.datasets:
            if not (dataset.has("iterable") and dataset.saves and run.scene.possible(guard, feed.workers)):
                continue
            taken = [
                event
                for event in run.scene.about(dataset.value, Kind.CAPTURE)
                if feed.is_mid_epoch(event) and "data" not in event.modes
            ]
            moved_outside = any("data" not in event.modes for event in custom_changes(run, dataset))
            if taken and not moved_outside:
                fields = {"name": dataset.name, "loader": feed.loader.name}
                related = [(feed.loader.built, "its workers iterate copies of the dataset")]
                words = run.scene.setting(run.scene.all(feed.workers, run.resuming), run.resuming)
                yield Hazard(taken[0].place, fields, related=related, subject=feed.loader, setting=words)
