"""RSM605: `load_state` runs before the objects that it should restore are prepared or registered."""

from itertools import product

from resumelint.checks._hazards import Hazards, about
from resumelint.run.context import may_follow
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Kind


def check(run: Run) -> Hazards:
    loads = [load for load in run.timeline.events(Kind.LOAD) if "registry" in load.traits and run.before(load)]
    for load, late in product(loads[-1:], filter(run.before, run.timeline.events(Kind.PREPARE, Kind.REGISTER))):
        state = run.states.get(late.subject) if late.subject and late.value is load.subject else None
        if state and state.saves and not state.restored and may_follow(run, load, late) and _matters(run, state):
            verb = "prepared" if late.kind is Kind.PREPARE else "registered"
            related = [(late.place, f"`{state.name}` is {verb} here")]
            yield about(state, load.place, related=related, detail=(load, late), verb=verb)


def _matters(run: Run, state: State) -> bool:
    if state.role == "loader":
        return any(loader.state is state and loader.mid_saves for loader in run.loaders)
    return state.role != "model" or run.roles.is_trained(state.value)
