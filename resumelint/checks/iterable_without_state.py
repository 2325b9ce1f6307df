"""RSM112: a StatefulDataLoader over an IterableDataset that has no state of its own."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.trace.values import Object, View


def check(run: Run) -> Iterator[Hazard]:
    for loader in run.loaders:
        loader_state = loader.state
        if (
            not loader_state.has("replays-sampler")
            or not loader_state.restores
            or not loader.resumes_mid_epoch
            or not loader_state.built
        ):
            continue
        for _, dataset in loader.datasets:
            value = dataset.value
            if not dataset.has("iterable") or dataset.has("stateful") or dataset.defines("state_dict"):
                continue
            if isinstance(value, Object) and value.cls and not value.cls.foreign and _iterator_is_stateless(run, value):
                fields = {"name": loader_state.name, "dataset": value.cls.node.name.value}
                yield Hazard(
                    loader_state.built,
                    fields,
                    related=[(dataset.built, "the dataset is built here")],
                    subject=loader_state,
                )


def _iterator_is_stateless(run: Run, dataset: Object) -> bool:
    """What `__iter__` gives is in sight, and has no state methods either."""
    calls = [event.place.frame for event in run.timeline.trace.events if event.place.frame.receiver is dataset]
    frames = [frame for frame in calls if frame.function and frame.function.name == "__iter__"]
    if not frames or dataset.cls is None or dataset.cls.member("__getattr__"):
        return False
    results = [value for _, returned in frames[0].returns for value in run.timeline.values(returned)]
    unseen = any(
        isinstance(each, Object) and (each.opaque or (each.cls and each.cls.member("state_dict"))) for each in results
    )
    wrapped = any(
        isinstance(each, View) and getattr(each.sources[:1] and each.sources[0], "opaque", False) for each in results
    )
    return not unseen and not wrapped
