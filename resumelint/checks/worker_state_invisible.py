"""RSM108: a dataset's position is read in the main process while workers iterate copies."""

from resumelint.checks._hazards import Hazards
from resumelint.checks.hazard import Hazard
from resumelint.run.attributes import state_changes
from resumelint.run.run import Run
from resumelint.trace.events import Kind


def check(run: Run) -> Hazards:
    for loader in (each for each in run.loaders if each.state.arguments_known and not each.state.saves):
        for guard, dataset in loader.datasets:
            if not (dataset.has("iterable") and dataset.saves and run.timeline.possible(guard, loader.workers)):
                continue
            taken = filter(loader.is_mid_epoch, run.timeline.about(dataset.value, Kind.CAPTURE))
            in_main = next((event for event in taken if "data" not in event.modes), None)
            if in_main and all("data" in change.modes for change in state_changes(run, dataset)):
                related = [(loader.state.built, "its workers iterate copies of the dataset")]
                setting = run.timeline.setting(run.timeline.all(loader.workers, run.resuming), run.resuming)
                names = {"name": dataset.name, "loader": loader.state.name}
                yield Hazard(in_main.place, names, related=related, subject=loader.state, setting=setting)
