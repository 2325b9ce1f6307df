"""RSM102: a mid-epoch checkpoint without the training loader's position."""

from resumelint.checks._hazards import Hazards, about, checkpoint_place, story
from resumelint.run.context import any_of
from resumelint.run.epochs import planned_epochs
from resumelint.run.library_options import ignored_by_trainer
from resumelint.run.positions import is_state_ignored, position_lost
from resumelint.run.run import Run

YIELDS_TO = ("RSM108", "RSM605")
MANY_EPOCHS = 100
"""From here on, one epoch is at most 1% of the run."""


def check(run: Run) -> Hazards:
    for loader in run.loaders:
        if loader.mid_saves and (lost := position_lost(run, loader)):
            # What a library's save hook writes on the side is not the checkpoint, however much it holds.
            save = max(loader.mid_saves, key=lambda event: ("registry" in event.traits, len(event.entries)))
            state = loader.state
            related = [*story(run, state), (save.place, "this checkpoint can fall inside an epoch")]
            if all(each.interrupts for each in loader.mid_saves):  # a save on failure is often optional
                lost = run.timeline.all(lost, any_of(run, loader.mid_saves)) or lost
            setting = run.timeline.setting(lost, run.timeline.all(loader.guard, run.resuming))
            variant = "default" if state.has("stateful") else "prepared" if "registry" in save.traits else "plain"
            variant = "iterator" if state.has("position-in-iterator") else variant
            hazard = about(state, checkpoint_place(run, save), variant, related, setting, (loader, save))
            if is_state_ignored(run, loader):
                hazard.variant, hazard.fields = "ignored", {**hazard.fields, "origin": ignored_by_trainer(run).origin}
            elif (epochs := planned_epochs(run, loader)) >= MANY_EPOCHS:
                hazard.variant, hazard.fields = "short", {**hazard.fields, "epochs": str(epochs)}
                hazard.severity = "warning"
            yield hazard
