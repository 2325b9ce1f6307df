"""RSM705: new state from a restore is dropped, or a result that is no state replaces the object."""

from dataclasses import replace

from resumelint.checks._hazards import Hazards, about, built_here
from resumelint.run.discards import dropped_states, taken_for_state
from resumelint.run.run import Run

NEEDS_RESUME = False
NEEDS_LOOP = False
TAKES_OVER = ("RSM305", "RSM401")


def check(run: Run) -> Hazards:
    for place, state in taken_for_state(run):
        yield about(state, place, "replaced", [built_here(state)], call=place.callee)
    for dropped in dropped_states(run):
        place, first = dropped.call.place, dropped.lost[0]
        hazard = about(first, place, "default", [built_here(first)], detail=dropped, call=place.callee)
        yield replace(hazard, covers=[*dropped.lost, *dropped.counters])
