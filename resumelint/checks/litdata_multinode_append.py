"""RSM604: appending with `optimize` on several nodes, on a release that then repeats chunks."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.checks._releases import by_release
from resumelint.checks.hazard import Hazard
from resumelint.run.options import exported, offered
from resumelint.run.run import Run
from resumelint.trace.events import Kind
from resumelint.trace.values import constant

NEEDS_RESUME = False


def check(run: Run) -> Iterator[Hazard]:
    timeline = run.timeline
    for call in timeline.notes("optimize"):
        given = call.given or {}
        settings = (exported(event, "DATA_OPTIMIZER_NUM_NODES") for event in timeline.events(Kind.STORE, Kind.NOTE))
        counts = list(filter(None, [given.get("num_nodes"), *settings]))
        for guard, mode in timeline.options(given.get("mode"), call.guard):
            nodes = [constant(option, 2) for count in counts for option in timeline.values(count, guard)]
            if "append" in map(constant, offered(timeline, mode)) and any(n not in (None, 0, 1, "1") for n in nodes):
                words = timeline.setting(timeline.all(guard, timeline.equals(mode, "append")), call.guard)
                yield from by_release(run, "append-repeats-chunks", Hazard(call.place, setting=words))
