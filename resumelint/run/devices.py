"""Restored state that ends up on another device than the one where it is needed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from resumelint.run.checkpoints import Origin
from resumelint.run.orphans import holds
from resumelint.run.run import Run
from resumelint.run.statefulness import optimizer_has_moments
from resumelint.run.states import State, contents, parts_of, sources
from resumelint.trace.events import Event, Kind
from resumelint.trace.logic import NEVER, Guard
from resumelint.trace.values import Const, External, Function, Object, Rank, Term, Value, constant, is_term

_ACCELERATORS = ("cuda", "mps", "xpu", "npu", "xla", "hpu", "meta")


@dataclass(frozen=True)
class LateMove:
    optimizer: State
    restore: Event
    network: State
    move: Event


def late_moves(run: Run) -> Iterator[LateMove]:
    """Loading puts an optimizer's state where its parameters are. It stays there when they first move afterwards."""
    timeline = run.timeline
    if run.managed or not run.has_loop or timeline.notes("default-device"):
        return
    moves = [move for move in timeline.notes("moved") if _leaves_host(run, move)]
    if all("wraps" in move.traits for move in moves):
        return  # a script that sends nothing to a device itself runs on the CPU
    for optimizer in run.with_role("optimizer"):
        if not (optimizer.restores and optimizer.active) or _is_moved_by_hand(run, optimizer):
            continue
        restore = optimizer.restores[-1]
        if not any(restore.time < move.time for move in moves):
            continue
        matters = restore.guard, run.loop.guard, optimizer_has_moments(run, optimizer)
        for network in run.with_role("model"):
            own = _moving(run, network, moves) if holds(optimizer, network.value) else []
            when = (*matters, network.built_guard)
            late = (move for move in own if restore.time < move.time < optimizer.active[-1].time)
            move = next((each for each in late if timeline.possible(each.guard, *when)), None)
            if move is None or any(each.time < restore.time and timeline.possible(each.guard, *when) for each in own):
                continue
            if _starts_on_host(run, network, restore, move):
                yield LateMove(optimizer, restore, network, move)
                break


def moves_of(run: Run, network: State) -> list[Event]:
    """Those that may take it off the CPU."""
    return [move for move in _moving(run, network, run.timeline.notes("moved")) if _leaves_host(run, move)]


def device_numbers(run: Run, move: Event) -> set[Value]:
    """What picks the move's GPU among several, where that is no constant."""
    timeline, target = run.timeline, _target(move)
    chosen = [note for note in timeline.notes("current-device") if note.time < move.time]
    numbers = [] if "anywhere" in move.traits else [target]
    for value in (target, *((note.given or {}).get("device") for note in chosen)):
        for each in timeline.values(value, move.guard):
            numbers += list(each.parts())[2:] if _is_device(each) else []
        for _, each in _devices(run, value, move.guard):
            if is_term(each, "concat"):
                numbers += each.parts() if _names_accelerator(each) else ()
            elif timeline.ranked(each) or value is not target:
                numbers.append(each)
    options = (each for number in numbers for each in timeline.values(number))
    return {each for each in options if constant(each, each) is each}


def _target(move: Event) -> Value | None:
    """None where the call names no device, as `cuda()` does."""
    return (move.given or {}).get("device")


def _leaves_host(run: Run, move: Event) -> bool:
    if "anywhere" not in move.traits:
        return True
    # A name of a library's own is a type of number, or a layout.
    options = (each for _, each in _devices(run, _target(move), move.guard))
    return any(constant(each) not in ("cpu",) and not isinstance(each, External) for each in options)


def _devices(run: Run, value: Value | None, guard: Guard) -> Iterator[tuple[Guard, Value]]:
    """What it may be, with `torch.device(x)` taken for `x`."""
    for condition, option in run.timeline.options(value, guard):
        if isinstance(option, Term) and _is_device(option) and option.args[1:]:
            yield from _devices(run, option.args[1], condition)
        else:
            yield condition, option


def _is_device(value: Value) -> bool:
    return is_term(value, "call") and getattr(next(iter(value.parts())), "name", "") == "torch.device"


def _names_accelerator(value: Value) -> bool:
    text = constant(next(iter(value.parts())) if is_term(value, "concat") else value)
    return isinstance(text, str) and text.partition(":")[0] in _ACCELERATORS


def _moving(run: Run, network: State, moves: list[Event]) -> list[Event]:
    """Those that move the network, a part of it, or something that holds it."""
    parts = set(contents(network.value))

    @cache
    def is_meant(subject: Value) -> bool:
        given = subject.args if isinstance(subject, Object) and subject.model else ()
        held = run.timeline.once(("moved with", subject), lambda: set(contents(subject, *given)))
        return not parts.isdisjoint(sources(subject)) or network.value in held

    return [move for move in moves if move.subject and is_meant(move.subject)]


def _is_moved_by_hand(run: Run, optimizer: State) -> bool:
    """The script reaches into its state, or gives it to a library or to code that is not in sight."""
    timeline, value = run.timeline, optimizer.value
    if optimizer.hidden or timeline.about(value, Kind.PREPARE) or optimizer.defines("load_state_dict"):
        return True
    reads = (term for term in timeline.terms("attr") if term.args[0] is value)
    taken = (each for each in timeline.about(value, Kind.CAPTURE) if run.before(each))
    return any(constant(term.args[1]) == "state" for term in reads) or any(taken)


def _starts_on_host(run: Run, network: State, restore: Event, move: Event) -> bool:
    """Its making is in sight or a library's, names no device, and nothing unseen gets it before the restore."""
    value, timeline = network.value, run.timeline
    if isinstance(value, Object):
        is_known = not value.opaque or isinstance(value.maker, External)
        if not is_known or value.copy_of or any("device" in name for name in value.args.keywords):
            return False
        given = parts_of([*value.args, *(part for arg in value.args for part in getattr(arg, "args", ()))])
        if _places_itself(run, value):
            return False
    elif is_term(value, "call") and isinstance(next(iter(value.parts())), External):
        given = parts_of(value.parts())
    else:
        return False
    if any(_is_device(each) or _names_accelerator(each) or each is _target(move) for each in given):
        return False
    inner = set(contents(*getattr(value, "args", ())))
    if any(each.time < restore.time and each.subject in inner for each in timeline.notes("moved")):
        return False
    calls = (call for call in timeline.events(Kind.CALL) if call.time < restore.time)
    handed = (each for call in calls for arg in (call.subject, *(call.args or ())) for each in timeline.values(arg))
    assigns = any(event.place.argument("assign") is not event.place for event in network.restores)
    return value not in handed and not timeline.about(value, Kind.PREPARE) and not assigns


def _places_itself(run: Run, network: Object) -> bool:
    """A constructor is not always walked, so any move or device that its class mentions may be of its weights."""
    moving = {name for name, model in run.timeline.trace.models.methods.items() if "moves" in model.traits}
    members = (held for cls in (network.cls.lineage if network.cls else ()) for held in cls.frame.cells.values())
    methods = (each for cell in members for _, each in cell.options if isinstance(each, Function))
    return bool(network.cls and network.cls.foreign) or any(
        each.summary.methods & moving or "device" in each.summary.own_writes
        for each in methods
        if each.name != "forward"
    )


@dataclass(frozen=True)
class MappedAway:
    state: State
    restore: Event
    load: Event


def mapped_away(run: Run) -> Iterator[MappedAway]:
    """A generator takes its state only from the CPU, and `map_location` has sent it elsewhere."""
    for state in run.with_role("rng", "generator", "loader"):
        needed = _needs_host(run, state)
        for restore in state.restores if needed else ():
            for guard, value in run.timeline.options(restore.value, run.timeline.all(restore.guard, needed)):
                origin = run.checkpoints.origin(value)
                if origin and origin.load and _is_mapped(run, origin.load, guard) and not _is_fetched(run, origin):
                    yield MappedAway(state, restore, origin.load)


def _needs_host(run: Run, state: State) -> Guard:
    """The condition under which its state holds that of one of torch's generators."""
    if state.role == "rng":
        return state.built_guard if getattr(state.value, "library", "") in ("torch", "cuda") else NEVER
    if state.defines("load_state_dict") or not state.has("replays-sampler"):
        return state.built_guard if state.has("state-on-host") else NEVER
    samplers = filter(None, map(run.states.get, run.timeline.values(state.argument("sampler"))))
    random = [each.built_guard for each in samplers if each.has("random") and each.has("stateful")]
    return run.logic.any([run.timeline.true(state.argument("shuffle")), *random])


def _is_mapped(run: Run, load: Event, guard: Guard) -> bool:
    """Its `map_location` may be an accelerator: it says so, or it is where the script moves a network."""
    moves = (move for each in run.with_role("model") for move in _moving(run, each, run.timeline.notes("moved")))
    targets = {each for move in moves for _, each in _devices(run, _target(move), move.guard)}
    return any(
        _names_accelerator(each) or isinstance(each, Rank) or (each in targets and not isinstance(each, Const))
        for _, each in _devices(run, (load.given or {}).get("map_location"), guard)
    )


def _is_fetched(run: Run, origin: Origin) -> bool:
    """The item, or something in or round it, is moved again or handed to code that may move it."""
    timeline, origin_of = run.timeline, run.checkpoints.origin
    moved = [move.subject for move in (*timeline.notes("moved"), *timeline.notes("fetched"))]
    handed = [arg for call in timeline.events(Kind.CALL) if run.before(call) for arg in call.args or ()]
    for value in (each for given in (*moved, *handed) for each in timeline.values(given)):
        other = next(filter(None, map(origin_of, sources(value))), None)
        keys = zip(other.keys if other else (), origin.keys, strict=False)
        if other and other.root is origin.root and all(not isinstance(key, str) or key == own for key, own in keys):
            return True
    return False
