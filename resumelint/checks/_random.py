"""What the rules about random number generators have in common."""

from __future__ import annotations

from functools import partial

from resumelint.run.loaders import Loader, Shuffle
from resumelint.run.run import Run
from resumelint.run.states import State, contents
from resumelint.trace.events import Event, Kind
from resumelint.trace.logic import NEVER, Guard
from resumelint.trace.values import GlobalRng, Object, Reach, Term, Value, constant


def rng_state(run: Run, generator: Value) -> State:
    if generator not in run.states:
        run.states[generator] = run.roles.state(generator, "rng" if isinstance(generator, GlobalRng) else "generator")
    return run.states[generator]


def effective_draws(run: Run, generator: Value) -> list[Event]:
    """The draws from a generator that change what is trained. Dropout counts where its layer is built."""
    timeline = run.timeline
    found = [
        draw
        for draw in timeline.about(generator, Kind.DRAW)
        if run.inside(draw)
        and not _is_switched_off(run, draw)
        and (draw.value in run.loss_parts or _acts_anyway(run, draw))
    ]
    if isinstance(generator, GlobalRng) and generator.library == "torch":
        layers = [state for state in run.with_role("model") if state.has("draws") and not _is_frozen(run, state)]
        for layer in (each for each in layers if not _only_evaluates(run, each.value)):
            if isinstance(layer.value, Object) and timeline.possible(timeline.true(layer.argument("p"), default=True)):
                found.append(layer.value.built)
    return found


def _is_switched_off(run: Run, draw: Event) -> bool:
    """It is a call of dropout with no probability, or that is told that the network is not training."""
    p, training = (draw.given or {}).get("p"), (draw.given or {}).get("training")
    if isinstance(training, Term) and training.op == "attr" and _only_evaluates(run, training.args[0]):
        return True
    return constant(p) == 0 or not run.timeline.possible(run.timeline.true(training, default=True))


def _only_evaluates(run: Run, module: Value) -> bool:
    """It is put in evaluation mode before the first update, and nothing is put in training mode after that."""
    timeline = run.timeline
    for switch in reversed(timeline.notes("mode")) if run.updates else ():
        concerned = switch.subject is not None and _holds(switch.subject, module)
        if timeline.possible(timeline.true(switch.value), switch.guard):
            if concerned or not isinstance(switch.subject, Object) or switch.subject.opaque:
                return False
        elif concerned and switch.time < run.updates[0].time and timeline.follows(run.updates[0].guard, switch.guard):
            return True
    return False


def _holds(network: Value, layer: Value) -> bool:
    """The layer is the network, or is found through its attributes and what its modules were built from."""
    seen, pending = set[Value](), {network}
    while pending and layer not in seen:
        found = {part for each in pending for part in contents(each)} - seen
        seen |= found
        pending = {arg for each in found if isinstance(each, Object) for arg in each.args} - seen
    return layer in seen


def _is_frozen(run: Run, layer: State) -> bool:
    """The layer belongs only to networks that no optimizer trains, which are as a rule in evaluation mode."""
    holds = partial(_holds, layer=layer.value)
    networks = [each.value for each in run.with_role("model") if each is not layer and not each.holder]
    trained = [each for each in networks if run.roles.is_trained(each)]
    called = {term.args[0] for term in run.timeline.terms("call")}
    others = [each for each in networks if each in called and each not in trained]
    return bool(trained) and not any(map(holds, trained)) and any(map(holds, others))


def _acts_anyway(run: Run, draw: Event) -> bool:
    if "no_grad" in draw.modes:
        return False
    in_data = "data" in draw.modes and any(loop in draw.loops for loader in run.loaders for loop in loader.spans)
    tested = Reach(lambda value: value is draw.value)
    decides = (
        not in_data
        and run.trains_in(draw.loops[-1])
        and any(tested(atom.term) for atom in run.timeline.trace.atoms if atom.place.frame is draw.place.frame)
    )
    return in_data or decides or "in-place" in draw.traits


def start_seeds(run: Run, generator: Value) -> list[Event]:
    """The seeds that a resumed run gives the generator before its loop."""
    of_torch = isinstance(generator, GlobalRng) and generator.library in ("torch", "cuda")
    seeds = [seed for seed in run.timeline.about(generator, Kind.SEED) if not (of_torch and is_undone(run, seed))]
    return [seed for seed in seeds if run.before(seed) and run.timeline.possible(seed.guard, run.resuming)]


def is_undone(run: Run, event: Event) -> bool:
    """It is in a `fork_rng` block that training is not in, so torch's generators are put back after it."""
    return "fork_rng" in event.modes and not any("fork_rng" in update.modes for update in run.updates)


def is_reseeded(run: Run, generator: Value) -> bool:
    """Its seed follows training's progress: it is seeded in the loop, or at the start from the restored step."""
    seeds = [
        seed
        for each in (generator, *run.roles.members.get(generator, ()))
        for seed in run.timeline.about(each, Kind.SEED)
    ]
    seeds = [seed for seed in seeds if not run.counts_from_resume(seed.value)]
    return any(run.inside(seed) or (run.before(seed) and run.progress(seed.value)) for seed in seeds)


def order_is_lost(run: Run, loader: Loader, shuffle: Shuffle) -> Guard:
    """The condition under which this shuffle's order comes from its generator alone, with nothing else to keep it."""
    guard = run.logic.without(shuffle.guard, loader.prepared_with("seedable"))
    if loader.state.has("stateful") and (shuffle.sampler is None or shuffle.sampler.has("stateful")):
        guard = NEVER if loader.state.restored or loader.state.hidden else guard
    return run.timeline.all(guard, run.resuming)


def replays_from_start(run: Run, loader: Loader) -> bool:
    """A resume goes through every batch since the very first again, and so draws every order again."""
    if not loader.skips:
        return False
    epochs = next((counter for counter in run.counters if counter.loop is loader.epoch_loop), None)
    return epochs is None or not epochs.restored
