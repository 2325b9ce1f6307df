"""RSM307: a restored object or value is rebuilt or reset before it is used."""

from resumelint.checks._fits import lost_optimizers
from resumelint.checks._hazards import Hazards, about
from resumelint.run.fit_losses import Loss
from resumelint.run.overwrites import overwrites, rate_reset, reset_of
from resumelint.run.run import Run


def check(run: Run) -> Hazards:
    yield from lost_optimizers(run, {Loss.RECOMPILED: "recompiled"})
    for state in run.states.values():
        for restore, place in overwrites(run, state):
            yield about(state, place, related=[(restore.place, f"`{state.name}` is restored here")])
    for state in run.with_role("optimizer"):
        if reset := rate_reset(run, state):
            yield about(state, reset.place, "rate", [(reset.restore.place, f"`{state.name}` is restored here")])
    for counter in run.counters:
        if reset := reset_of(run, counter):
            name = reset.place.code
            yield about(counter, reset.place, related=[(reset.restore.place, f"`{name}` is restored here")], name=name)
