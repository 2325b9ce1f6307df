"""RSM605: `load_state` runs before the objects that it should restore are prepared or registered."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.trace.events import Kind
from resumelint.trace.values import Value


def check(run: Run) -> Iterator[Hazard]:
    timeline = run.timeline
    loads = [load for load in timeline.events(Kind.LOAD) if "registry" in load.traits and run.before(load)]
    for load in loads[-1:]:
        for late in timeline.events(Kind.PREPARE, Kind.REGISTER):
            state = run.states.get(late.subject or Value())
            if state is None or late.value is not load.subject or not load.time < late.time < run.loop.start:
                continue
            matters = state.role != "model" or run.roles.is_trained(state.value)
            if state.role == "loader":
                matters = any(loader.state is state and loader.mid_saves for loader in run.loaders)
            if matters and state.saves and not state.restored and timeline.possible(late.guard, load.guard):
                verb = "prepared" if late.kind is Kind.PREPARE else "registered"
                related = [(late.place, f"`{state.name}` is {verb} here")]
                yield Hazard(
                    load.place, {"name": state.name, "verb": verb}, related=related, subject=state, detail=(load, late)
                )
