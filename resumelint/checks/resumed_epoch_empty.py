"""RSM110: an exhausted loader is restored while the epoch number has moved on."""

from resumelint.checks._hazards import Hazards, about, story
from resumelint.run.epochs import enters_next_epoch, minds_boundary
from resumelint.run.library_options import may_lack_workers
from resumelint.run.positions import restored_stateful_loaders
from resumelint.run.run import Run


def check(run: Run) -> Hazards:
    for loader in () if run.managed else restored_stateful_loaders(run):
        state, restore = loader.state, loader.state.restores[0]
        epoch = next((each for each in run.counters if each.loop is loader.epoch_loop and each.restored), None)
        if epoch is None or loader.drained or minds_boundary(run, loader, restore):
            continue
        related = story(run, state)[:2]
        outside = [event for event in loader.captures if set(loader.spans).isdisjoint(event.loops)]
        sticks = any(sampler.has("stays-exhausted") for _, sampler in loader.samplers)
        if len(outside) < len(loader.captures) and enters_next_epoch(run, loader, epoch):
            related = [*related, (epoch.restored_at, "the epoch is worked out here")]
            yield about(epoch, restore.place, "default", related, name=state.name)
        elif sticks and any(epoch.loop in event.loops for event in outside) and may_lack_workers(run, loader):
            yield about(state, restore.place, "sampler", related)
