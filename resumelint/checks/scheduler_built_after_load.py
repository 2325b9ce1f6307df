"""RSM308: building the scheduler overwrites the learning rate that was just loaded."""

from resumelint.checks._hazards import Hazards, about
from resumelint.run.context import building, may_follow
from resumelint.run.run import Run
from resumelint.run.schedules import rate_is_set_again
from resumelint.run.statefulness import any_member, optimizers_of


def check(run: Run) -> Hazards:
    for scheduler in run.with_role("scheduler"):
        built = building(scheduler)
        if not (built and scheduler.restores and scheduler.active and any_member(run, scheduler, "sets-rate")):
            continue
        if scheduler.argument("last_epoch") or not scheduler.arguments_known or rate_is_set_again(run, scheduler):
            continue
        for optimizer in optimizers_of(run, scheduler):
            if optimizer.restores and may_follow(run, load := optimizer.restores[-1], built):
                related = [(load.place, f"`{optimizer.name}` is restored here")]
                yield about(scheduler, built.place, related=related, detail=(optimizer, load), optimizer=optimizer.name)
