"""RSM604: appending with `optimize` on several nodes, on a release that then repeats chunks."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.facts.options import exported, offered
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Kind
from resumelint.analysis.values import constant
from resumelint.checks._releases import by_release
from resumelint.rule import Hazard

NEEDS_RESUME = False


def check(run: Run) -> Iterator[Hazard]:
    scene = run.scene
    for call in scene.notes("optimize"):
        given = call.given or {}
        settings = (exported(event, "DATA_OPTIMIZER_NUM_NODES") for event in scene.events(Kind.STORE, Kind.NOTE))
        counts = list(filter(None, [given.get("num_nodes"), *settings]))
        for guard, mode in scene.options(given.get("mode"), call.guard):
            nodes = [constant(option, 2) for count in counts for option in scene.values(count, guard)]
            if "append" in map(constant, offered(scene, mode)) and any(n not in (None, 0, 1, "1") for n in nodes):
                words = scene.setting(scene.all(guard, scene.equals(mode, "append")), call.guard)
                yield from by_release(run, "append-repeats-chunks", Hazard(call.place, setting=words))
