"""RSM605: `load_state` runs before the objects that it should restore are prepared or registered."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.run import Run
from resumelint.analysis.trace import Kind
from resumelint.analysis.values import Value
from resumelint.rule import Hazard


def check(run: Run) -> Iterator[Hazard]:
    scene = run.scene
    loads = [load for load in scene.events(Kind.LOAD) if "registry" in load.traits and run.before(load)]
    for load in loads[-1:]:
        for late in scene.events(Kind.PREPARE, Kind.REGISTER):
            thing = run.things.get(late.subject or Value())
            if thing is None or late.value is not load.subject or not load.time < late.time < run.loop.start:
                continue
            matters = thing.role != "model" or run.roles.is_trained(thing.value)
            if thing.role == "loader":
                matters = any(feed.loader is thing and feed.mid_saves for feed in run.feeds)
            if matters and thing.saves and not thing.restored and scene.possible(late.guard, load.guard):
                verb = "prepared" if late.kind is Kind.PREPARE else "registered"
                related = [(late.place, f"`{thing.name}` is {verb} here")]
                yield Hazard(
                    load.place, {"name": thing.name, "verb": verb}, related=related, subject=thing, detail=(load, late)
                )
