"""RSM104: a loader's state is loaded after the iterator in use was made, or is used up by a peek."""

from resumelint.checks._hazards import Hazards, about
from resumelint.checks.hazard import Hazard
from resumelint.run.positions import earlier_use, peek_before
from resumelint.run.run import Run
from resumelint.trace.events import Kind

NEEDS_RESUME = False


def check(run: Run) -> Hazards:
    for restore in run.timeline.events(Kind.RESTORE):
        # A stateful sampler's iterator runs forward from where it stands, so it must be a fresh one.
        if use := earlier_use(run, restore):
            name = restore.place.callee.rpartition(".")[0]
            yield Hazard(restore.place, {"name": name}, "used", [(use.place, "items are taken from it here")])
    for loader in (each for each in run.loaders if run.resumes and each.state.restores):
        if loader.state.has("position-in-iterator"):
            continue
        restore = loader.state.restores[-1]
        related = [(restore.place, f"`{loader.state.name}` is restored here")]
        first = next((each for each in loader.passes if run.timeline.possible(each.taken.guard, restore.guard)), None)
        if first and first.opened.time < restore.time < first.taken.time:
            yield about(loader.state, first.opened.place, "default", related, detail=(restore, first))
        elif first and (peek := peek_before(run, loader, first)):
            yield about(loader.state, peek.taken.place, "peek", related, detail=(restore, peek))
