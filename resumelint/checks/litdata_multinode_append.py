"""RSM604: appending with `optimize` on several nodes, on a release that then repeats chunks."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.run import Run
from resumelint.analysis.trace import Kind
from resumelint.analysis.values import constant
from resumelint.checks._releases import by_release
from resumelint.rule import Hazard

NEEDS_RESUME = False
_VARIABLE = "DATA_OPTIMIZER_NUM_NODES"


def check(run: Run) -> Iterator[Hazard]:
    scene = run.scene
    for call in scene.notes("optimize"):
        given = call.given or {}
        for guard, mode in scene.options(given.get("mode"), call.guard):
            counts = [
                given.get("num_nodes"),
                *(each.value for each in scene.events(Kind.STORE) if each.name == _VARIABLE),
            ]
            nodes = [option for count in counts for option in scene.values(count, guard)]
            if constant(mode) == "append" and any(constant(count, 2) not in (None, 0, 1, "1") for count in nodes):
                yield from by_release(run, "append-repeats-chunks", Hazard(call.place))
