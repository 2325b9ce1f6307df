"""RSM112: a StatefulDataLoader over an IterableDataset that has no state of its own."""

from resumelint.checks._hazards import Hazards, about
from resumelint.run.positions import restored_stateful_loaders, stateless_class
from resumelint.run.run import Run


def check(run: Run) -> Hazards:
    for loader in restored_stateful_loaders(run):
        for _, dataset in loader.datasets:
            name = stateless_class(run, dataset) if loader.resumes_mid_epoch and dataset.has("iterable") else ""
            if name and loader.state.built:
                related = [(dataset.built, "the dataset is built here")]
                yield about(loader.state, loader.state.built, related=related, dataset=name)
