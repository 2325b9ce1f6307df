"""What training draws from each random number generator, and how the generator is seeded."""

from collections.abc import Callable
from functools import cache

from resumelint.run.context import is_done_by
from resumelint.run.library_options import replaces_samplers
from resumelint.run.loaders import Loader, Shuffle
from resumelint.run.paths import is_clock
from resumelint.run.persistence import may_be_loaded
from resumelint.run.run import Run
from resumelint.run.states import State, contents, layers_of
from resumelint.trace.events import Event, Kind
from resumelint.trace.logic import NEVER, Guard
from resumelint.trace.values import Carried, GlobalRng, Object, Reach, Term, Value, constant, descendants, is_term

_Layers = Callable[[Value], set[Value]]


def rng_state(run: Run, generator: Value) -> State:
    if generator not in run.states:
        run.states[generator] = run.roles.state(generator, "rng" if isinstance(generator, GlobalRng) else "generator")
    return run.states[generator]


def global_rng(run: Run, library: str) -> State:
    return rng_state(run, run.timeline.rng(library))


def effective_draws(run: Run, generator: Value) -> list[Event]:
    """The draws from a generator that change what is trained. Dropout counts where its layer is built."""
    layers = cache(layers_of)
    draws = filter(run.inside, run.timeline.about(generator, Kind.DRAW))
    found = [draw for draw in draws if not _is_switched_off(run, draw, layers) and _affects_training(run, draw)]
    is_torch = isinstance(generator, GlobalRng) and generator.library == "torch"
    for layer in run.with_role("model") if is_torch else ():
        drops = layer.has("draws") and run.timeline.possible(run.timeline.true(layer.argument("p"), default=True))
        if not drops or not isinstance(layer.value, Object):
            continue
        if not _is_frozen(run, layer, layers) and not _evaluates(run, layer.value, layers):
            found.append(layer.value.built)
    return found


def _is_switched_off(run: Run, draw: Event, layers: _Layers) -> bool:
    """It is a call of dropout with no probability, or that is told that the network is not training."""
    p, training = (draw.given or {}).get("p"), (draw.given or {}).get("training")
    if isinstance(training, Term) and training.op == "attr" and _evaluates(run, training.args[0], layers):
        return True
    return constant(p) == 0 or not run.timeline.possible(run.timeline.true(training, default=True))


def _evaluates(run: Run, module: Value, layers: _Layers) -> bool:
    """It is put in evaluation mode before the first update, and nothing is put in training mode after that."""
    timeline = run.timeline
    switches = timeline.notes("mode")
    if not run.updates or not any(each.time < run.updates[0].time for each in switches):
        return False
    for switch in reversed(switches):
        concerned = switch.subject is not None and module in layers(switch.subject)
        if timeline.possible(timeline.true(switch.value), switch.guard):
            if concerned or not isinstance(switch.subject, Object) or switch.subject.opaque:
                return False
        elif concerned and switch.time < run.updates[0].time and timeline.follows(run.updates[0].guard, switch.guard):
            return True
    return False


def _is_frozen(run: Run, layer: State, layers: _Layers) -> bool:
    """The layer belongs only to networks that no optimizer trains, which are as a rule in evaluation mode."""
    networks = {each.value for each in run.with_role("model") if each is not layer and not each.holder}
    trained = set(filter(run.roles.is_trained, networks))
    if not trained or any(layer.value in layers(network) for network in trained):
        return False
    called = networks & {call.args[0] for call in run.timeline.terms("call")}
    return any(layer.value in layers(each) for each in called)


def _affects_training(run: Run, draw: Event) -> bool:
    """It goes into the loss, changes tensors in place, is made for a batch, or decides a test in training."""
    if draw.value in run.loss_parts or "no_grad" in draw.modes:
        return draw.value in run.loss_parts
    in_data = "data" in draw.modes and any(loop in draw.loops for loader in run.loaders for loop in loader.spans)
    tests = (atom.term for atom in run.timeline.trace.atoms if atom.place.frame is draw.place.frame)
    is_drawn = Reach(lambda value: value is draw.value)
    return in_data or "in-place" in draw.traits or (run.trains_in(draw.loops[-1]) and any(map(is_drawn, tests)))


def batch_picks(run: Run, generator: Value) -> list[Event]:
    """The draws that choose the batches: in the script where it has no loader, else in a sampler that starts afresh."""
    samplers = [each for loader in run.loaders if not (loader.skips or loader.restores) for _, each in loader.samplers]
    picks = [draw for draw in effective_draws(run, generator) if "picks" in draw.traits]
    if not run.loaders:
        return [] if _takes_unseen_batches(run, picks) or not run.saves else picks
    return [draw for draw in picks if any(_orders(run, draw, sampler) for sampler in samplers)]


def _orders(run: Run, draw: Event, sampler: State) -> bool:
    """One that wraps a shuffling sampler has its order from that. Short of a shuffle, it may draw a size or a crop."""
    if not is_done_by(draw, sampler):
        return False
    inner = (run.states[each] for each in contents(sampler.value) if each in run.states and each is not sampler.value)
    return "in-place" in draw.traits or not any(each.role == "sampler" and each.has("random") for each in inner)


def _takes_unseen_batches(run: Run, draws: list[Event]) -> bool:
    """The loss is computed from the items of something that unseen code made. Draws beside it are noise."""
    is_drawn = Reach({draw.value for draw in draws}.__contains__)
    passes = (each for each in run.timeline.trace.passes if run.inside(each.taken) and each.item in run.loss_parts)
    return any(run.unseen.made(each.source) and not is_drawn(each.source) for each in passes)


def start_seeds(run: Run, generator: Value) -> list[Event]:
    """The seeds that a resumed run gives the generator before its loop."""
    of_torch = isinstance(generator, GlobalRng) and generator.library in ("torch", "cuda")
    seeds = [seed for seed in run.timeline.about(generator, Kind.SEED) if not (of_torch and is_undone(run, seed))]
    return [seed for seed in seeds if run.before(seed) and run.timeline.possible(seed.guard, run.resuming)]


def loop_seeds(run: Run, generator: Value) -> list[Event]:
    return [seed for seed in run.timeline.about(generator, Kind.SEED) if run.inside(seed)]


def starts_alike(run: Run, generator: State) -> bool:
    """It is seeded at the start, by the script or by default. Unseeded, it gives fresh numbers at every launch."""
    return bool(start_seeds(run, generator.value)) or generator.has("fixed-default-seed")


def replayed_seed(run: Run, rng: State) -> Event | None:
    """The seed after which a resumed run draws just what the first run drew."""
    seeds = start_seeds(run, rng.value)
    if not seeds or rng.restores or may_be_loaded(run, rng) or is_reseeded(run, rng) or run.unseen.restores_all:
        return None
    seed = seeds[-1].value
    is_fresh = Reach(lambda part: is_term(part, "draw") or is_clock(part))
    return None if type(seed) is Value or is_fresh(seed) else seeds[-1]


def is_undone(run: Run, event: Event) -> bool:
    """It is in a `fork_rng` block that training is not in, so torch's generators are put back after it."""
    return "fork_rng" in event.modes and not any("fork_rng" in update.modes for update in run.updates)


def is_reseeded(run: Run, generator: State) -> bool:
    """Its seed follows training's progress: it is seeded in the loop, or at the start from the restored step."""
    seeds = [seed for member in generator.members for seed in run.timeline.about(member, Kind.SEED)]
    seeds = [seed for seed in seeds if not run.counts_from_resume(seed.value)]
    return any(run.inside(seed) or (run.before(seed) and run.progress(seed.value)) for seed in seeds)


def order_is_lost(run: Run, loader: Loader, shuffle: Shuffle) -> Guard:
    """The condition under which this shuffle's order comes from its generator alone, with nothing else to keep it."""
    state = loader.state
    keeps_order = state.has("stateful") and (shuffle.sampler is None or shuffle.sampler.has("stateful"))
    if keeps_order and (state.restored or state.hidden):
        return NEVER
    by_epoch = loader.prepared_with("seedable")
    if shuffle.sampler is None:  # a trainer wraps a sampler that the user gave, and that one draws as before
        by_epoch = run.logic.any([by_epoch, replaces_samplers(run)])
    return run.timeline.all(run.logic.without(shuffle.guard, by_epoch), run.resuming)


def orders_from(run: Run, loader: Loader, generator: Value) -> Guard:
    """The condition under which the loader's order rests on this generator alone."""
    return run.logic.any(order_is_lost(run, loader, each) for each in loader.shuffles if each.generator is generator)


def is_saved_before_shuffle(run: Run, loader: Loader, generator: State) -> bool:
    """What is stored is its state from before the epoch's order was drawn."""
    stored = [entry.value for _, entry in generator.saves]
    taken = [snapshot.event for value in stored for snapshot in run.states_in(value)]
    if not taken or any(isinstance(part, Carried) for value in stored for part in descendants(value)):
        taken = run.timeline.about(generator.value, Kind.CAPTURE)
    return any(not loader.is_mid_epoch(event) and event.time < loader.passes[0].taken.time for event in taken)


def draws_on_start(run: Run, loader: Loader) -> bool:
    """Starting a pass draws from torch's global generator: the loader has none of its own, and nothing undoes it."""
    state, given = loader.state, run.timeline.values(loader.state.argument("generator"))
    if not state.has("draws-on-start") or not state.arguments_known or set(given) - {run.timeline.none}:
        return False
    return not all(is_undone(run, each.opened) for each in loader.passes)
