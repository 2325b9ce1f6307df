"""RSM108: a dataset's position is read in the main process while workers iterate copies."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._state import custom_changes
from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.trace.events import Kind


def check(run: Run) -> Iterator[Hazard]:
    for loader in run.loaders:
        if loader.state.saves or not loader.state.arguments_known:
            continue
        for guard, dataset in loader.datasets:
            if not (dataset.has("iterable") and dataset.saves and run.timeline.possible(guard, loader.workers)):
                continue
            taken = [
                event
                for event in run.timeline.about(dataset.value, Kind.CAPTURE)
                if loader.is_mid_epoch(event) and "data" not in event.modes
            ]
            moved_outside = any("data" not in event.modes for event in custom_changes(run, dataset))
            if taken and not moved_outside:
                fields = {"name": dataset.name, "loader": loader.state.name}
                related = [(loader.state.built, "its workers iterate copies of the dataset")]
                words = run.timeline.setting(run.timeline.all(loader.workers, run.resuming), run.resuming)
                yield Hazard(taken[0].place, fields, related=related, subject=loader.state, setting=words)
