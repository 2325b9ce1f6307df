"""RSM305: state is written to the checkpoint, and a resume never loads it."""

from resumelint.checks._fits import lost_optimizers, searches_in_vain
from resumelint.checks._hazards import Hazards, about, built_here, load_place, story
from resumelint.checks._offers import loads_nothing
from resumelint.run.asked_keys import asked_in_vain
from resumelint.run.branches import branch_without, only_when_wrapped
from resumelint.run.call_order import guessed_order
from resumelint.run.context import building
from resumelint.run.discards import dropped_states
from resumelint.run.fit_losses import Loss
from resumelint.run.offers import empty_offer
from resumelint.run.run import Run
from resumelint.run.stakes import at_stake, is_never_loaded, wraps
from resumelint.run.states import State
from resumelint.trace.events import Kind

YIELDS_TO = ("RSM306", "RSM307", "RSM504", "RSM605", "RSM103", "RSM111", "RSM202", "RSM606")
NEEDS_RESUME = False


def check(run: Run) -> Hazards:
    if (offer := empty_offer(run)) and not any(dropped_states(run)):
        yield loads_nothing(run, offer)
    else:
        yield from searches_in_vain(run)
    yield from lost_optimizers(run, {Loss.LEFT_OUT: "uncompiled"})
    if run.resumes:
        yield from _left_out(run)
        yield from (about(state, test, "asked", [built_here(state)]) for state, test in asked_in_vain(run))


def _left_out(run: Run) -> Hazards:
    if run.managed and not any("managed" in load.traits for load in run.timeline.events(Kind.LOAD)):
        return  # the trainer is not asked to resume at all, which is RSM606's
    saved = [state for state in run.states.values() if _is_saved_to_resume(run, state)]
    unloaded = [state for state in saved if is_never_loaded(run, state)]
    lost = [state for state in unloaded if run.timeline.possible(at_stake(run, state), run.resuming)]
    for state in lost:
        if state.restores:
            related = [*story(run, state)[:2], (state.restores[0].place, "it gets its first weights here")]
            yield about(state, load_place(run), "base", related)
        elif not any(wraps(other, state) for other in lost):
            variant, order = "rng" if state.role == "rng" else "default", guessed_order(run.restore, building(state))
            yield about(state, load_place(run), variant, story(run, state), order, state.saves[0])
    for state in saved:
        if state.role not in ("model", "rng") and (place := branch_without(run, state)):
            yield about(state, place, "branch", story(run, state))
        elif state.role == "model" and (restore := only_when_wrapped(run, state)):
            yield about(state, restore.place, "wrapped", story(run, state))


def _is_saved_to_resume(run: Run, state: State) -> bool:
    is_unasked = state.role == "rng" and all("registry" in save.traits for save, _ in state.saves)
    return not is_unasked and any(run.inside(save) or save in run.resume_saves for save, _ in state.saves)
