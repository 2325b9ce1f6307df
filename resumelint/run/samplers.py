"""Samplers whose order follows from the epoch, and the calls of `set_epoch` that may reach them."""

from resumelint.run.attributes import epoch_attributes, has_own_order
from resumelint.run.context import is_done_by
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.run.states import State, contents
from resumelint.trace.events import Event, Kind
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.values import Choice, Object, Term, Value, constant, owners

_SAMPLERS = ("sampler", "batch_sampler")


def ordered_by_epoch(run: Run, sampler: State) -> Guard:
    """The condition under which only `set_epoch` gives it a new order."""
    if not sampler.defines("set_epoch"):
        is_known = sampler.has("ordered-by-epoch") and sampler.arguments_known and not has_own_order(sampler)
        return run.timeline.true(sampler.argument("shuffle"), default=True) if is_known else NEVER
    names = epoch_attributes(sampler)
    # The sampler may count its own passes, or the loop may write its attribute.
    moves = any(
        "data" in store.modes or (store.subject is sampler.value and not is_done_by(store, sampler))
        for store in run.events(Kind.STORE)
        if store.name in names
    )
    return ALWAYS if names and not moves and any(is_done_by(draw, sampler) for draw in run.events(Kind.DRAW)) else NEVER


def may_get_new_order(run: Run, loader: Loader, sampler: State, guard: Guard) -> bool:
    """No call of `set_epoch` on it is in sight under this condition, and yet its order may change with the epoch."""
    timeline = run.timeline
    if any(map(timeline.varies, getattr(sampler.value, "args", ()))):
        return True  # it is made anew over each epoch's own data
    # It is set under other settings, and a test that was too intricate to follow may tie the two together.
    intricate = any(isinstance(atom.term.args[0], Choice) for atom in timeline.tests(guard, run.resuming))
    if intricate and timeline.about(sampler.value, Kind.SET_EPOCH):
        return True
    # A call on the loader, or on something that we cannot identify and that is no part of the dataset, may reach it.
    others = {*run.states, *contents(*timeline.values(loader.state.argument("dataset")))} - {loader.state.value}
    calls = (call for call in run.events(Kind.SET_EPOCH) if call.subject not in others)
    calls = (call for call in calls if not _is_default_sampler(run, loader, call.subject))
    return any(intricate or timeline.possible(call.guard, guard) for call in calls)


def is_told_or_rebuilt(run: Run, loader: Loader, sampler: State, guard: Guard) -> bool:
    """The loop either gives the epoch to the sampler that it has, or calls the code that made it for a new one.

    The settings that choose the second way are likely to choose other data there too.
    """
    made = sampler.value
    if not isinstance(made, Object) or loader.epoch_loop not in made.built.loops:
        return False
    return any(
        isinstance(call.subject, Object)
        and call.subject.built.place.node is made.built.place.node
        and run.before(call.subject.built)
        and loader.epoch_loop in call.loops
        and not run.timeline.possible(call.guard, guard)
        and may_give_restored_epoch(run, call)
        for call in run.timeline.events(Kind.SET_EPOCH)
    )


def _is_default_sampler(run: Run, loader: Loader, value: Value | None) -> bool:
    """`loader.sampler` or `loader.batch_sampler` of one that was given neither. Those pass no epoch on."""
    if not isinstance(value, Term) or value.op != "attr" or value.args[0] is not loader.state.value:
        return False
    given = {each for slot in _SAMPLERS for each in run.timeline.values(loader.state.argument(slot))}
    is_plain = loader.state.arguments_known and not loader.prepared and given <= {run.timeline.none}
    return is_plain and constant(value.args[1]) in _SAMPLERS


def may_give_restored_epoch(run: Run, call: Event) -> bool:
    if call.value is None or run.counts_from_resume(call.value):
        return call.value is None
    return run.restores_into(call.value) or run.unseen.feeds(call.value)


def epochs_told(run: Run, loader: Loader) -> list[Event]:
    """The calls that give a prepared loader the run's epoch: on itself, or on something taken from its manager."""
    manager = (loader.prepared and loader.prepared.value) or Value()
    indirect = [call for call in run.timeline.events(Kind.SET_EPOCH) if manager in owners(call.subject or Value())]
    calls = loader.epoch_settings(loader.state.value) or indirect
    return [call for call in calls if not run.counts_from_resume(call.value)]
