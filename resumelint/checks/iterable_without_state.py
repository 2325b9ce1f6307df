"""RSM112: a StatefulDataLoader over an IterableDataset that has no state of its own."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.run import Run
from resumelint.analysis.values import Object, View
from resumelint.rule import Hazard


def check(run: Run) -> Iterator[Hazard]:
    for feed in run.feeds:
        loader = feed.loader
        if not loader.has("replays-sampler") or not loader.restores or not feed.resumes_mid_epoch or not loader.built:
            continue
        for _, dataset in feed.datasets:
            value = dataset.value
            if not dataset.has("iterable") or dataset.has("stateful") or dataset.defines("state_dict"):
                continue
            if isinstance(value, Object) and value.cls and not value.cls.foreign and _iterator_is_stateless(run, value):
                fields = {"name": loader.name, "dataset": value.cls.node.name.value}
                yield Hazard(
                    loader.built, fields, related=[(dataset.built, "the dataset is built here")], subject=loader
                )


def _iterator_is_stateless(run: Run, dataset: Object) -> bool:
    """What `__iter__` gives is in sight, and has no state methods either."""
    calls = [event.place.frame for event in run.scene.vm.events if event.place.frame.receiver is dataset]
    frames = [frame for frame in calls if frame.function and frame.function.name == "__iter__"]
    if not frames or dataset.cls is None or dataset.cls.member("__getattr__"):
        return False
    results = [value for _, returned in frames[0].returns for value in run.scene.values(returned)]
    unseen = any(
        isinstance(each, Object) and (each.opaque or (each.cls and each.cls.member("state_dict"))) for each in results
    )
    wrapped = any(
        isinstance(each, View) and getattr(each.sources[:1] and each.sources[0], "opaque", False) for each in results
    )
    return not unseen and not wrapped
