"""Decides which calls are worth stepping into. A call that is not counts as code that is not in sight.

A call is followed if it is given training state, or if its summary leads to an effect on some. Most of a real project
does neither: it builds networks, reads settings and logs. Such an idle call may still return a path or a number that
matters, so it is followed as far as the budgets below allow.
"""

from __future__ import annotations

from resumelint.interpreter import in_vain, running
from resumelint.interpreter.machine import Machine
from resumelint.project.effects import Effect
from resumelint.project.graph import Part, spread
from resumelint.trace.events import Kind
from resumelint.trace.values import Arguments, Choice, Class, Function, Object, Value, is_network, is_term

LITTLE_WORK = 6
"""Functions that compute no more than this are accessors and path helpers, and are followed nearly always."""
MAX_LAYERS = 8
MAX_VISITS = 200
MAX_LITTLE_VISITS = 24
MAX_ACTING_VISITS = 8
MAX_IDLE_DEPTH = 5
MAX_IDLE_VISITS = 2
MAX_IDLE_WORK = 700
_HINTS = Effect.DRAW | Effect.COPY | Effect.SETTING | Effect.DATA | Effect.READ | Effect.USE | Effect.FIT
_ACTS = Effect.ON_STATE | Effect.TRAINER
_FROM_AFAR = _ACTS & ~(Effect.LAUNCH | Effect.MUTATE) | Effect.REGISTRY
"""Threads and tensor arithmetic are everywhere, and are no reason to follow all that leads to them."""
_TRAINS = Effect.STEP | Effect.FIT | Effect.TRAINER | Effect.WRITE_DATA | Effect.POSITION
_TRAINING = (Kind.BACKWARD, Kind.STEP, Kind.FIT, Kind.SAVE)


def is_state(value: Value) -> bool:
    """Training state other than a network's weights, or something that holds some."""
    return value.tracked and not is_network(value)


def _is_plain(value: Value) -> bool:
    """A number or a text that holds one: worth following a little way, not everywhere."""
    if hasattr(value, "loop") or is_term(
        value, "+", "-", "*", "//", "%", "/", "concat", "format", "<", "==", "in", "not"
    ):
        return True
    return isinstance(value, Choice) and all(_is_plain(option) or not option.tracked for option in value.parts())


def builds_layers(vm: Machine, function: Function, args: Arguments) -> bool:
    """The constructor of a network from another file, which matters only if it holds dropout or a copy."""
    return (
        function.name == "__init__"
        and function.closure.file is not vm.entry
        and any(map(is_network, args.positional[:1]))
    )


def _wraps_network(vm: Machine, args: Arguments) -> bool:
    """The script itself hands a network to the constructor, which will keep it."""
    given = [option for arg in list(args)[1:] for _, option in vm.options(arg)]
    return vm.frame.file is vm.entry and any(is_network(each) or each.has_role for each in given)


def _keeps_running_value(vm: Machine, function: Function, args: Arguments) -> bool:
    """It is a network's, and gives a running attribute its first value or may come to one in a loop."""
    network = args.positional[0] if function.owner and args.positional else None
    if not isinstance(network, Object) or not is_network(network):
        return False
    if function.name == "__init__":
        return builds_layers(vm, function, args) and running.is_set_up_by(vm, function, network.cls)
    own = function.summary.own_reads | function.summary.own_writes
    is_used = function.name == "forward" or not running.attributes(vm, network.cls).isdisjoint(own)
    return is_used and bool(vm.loops) and running.is_kept_in(vm, network)


def leads_to(vm: Machine, function: Function, cls: Class | None, wanted: Effect) -> bool:
    """Whether it has one of the effects, or calls something that does. `cls` is the class of its `self`."""

    def on_self(method: Function) -> list[Function]:
        own, inherited = method.summary.own_reads, method.summary.methods if "super" in method.summary.calls else ()
        found = (
            [cls.member(name) for name in own] + [cls.member(name, method.owner) for name in inherited] if cls else []
        )
        return [each for each in found if isinstance(each, Function)]

    parts = (Part(each.closure.file.path, each.summary) for each in spread([function], on_self))
    return vm.project.graph.leads_to(parts, wanted)


def may_train(vm: Machine) -> bool:
    """Whether a walk that was given up met training or was on its way to some. Naming a class that trains is not."""
    if any(event.kind in _TRAINING for event in vm.record.events):
        return True
    active = filter(None, (place.frame.function for place in vm.place.callers()))
    script = Part(vm.entry.path, vm.summary(vm.entry).whole)
    return vm.project.graph.leads_to([script], _TRAINS) or any(
        leads_to(vm, each, each.owner, _TRAINS) for each in active
    )


def idle_depth(vm: Machine, function: Function, args: Arguments) -> int | None:
    """How many calls in a row, with this one, show no sure sign that they matter; None if it is not followed."""
    effects = function.summary.effects
    given = [arg for arg in args if is_state(arg)]
    visits = vm.budget.visits[function.node] = vm.budget.visits.get(function.node, 0) + 1
    if visits > MAX_VISITS:
        if visits == MAX_VISITS + 1 and effects & _ACTS:
            vm.budget.leave_out(f"`{function.name}` is called too often", vm.place)
        elif visits == MAX_VISITS + 1 and given:
            vm.budget.gaps.append((f"`{function.name}` is called too often, and ran out of budget here", vm.place))
        return None
    receiver = args.positional[0] if function.owner and args.positional else None
    cls = receiver.cls if isinstance(receiver, Object) else function.owner
    if vm.logic.is_spent(50) and _can_be_spared(vm, function, cls, args):
        return None
    if visits <= MAX_IDLE_VISITS and _keeps_running_value(vm, function, args):
        return vm.idle
    if (
        builds_layers(vm, function, args)
        and not any(getattr(arg, "model", None) for arg in given)
        and not _wraps_network(vm, args)
        and not effects & (Effect.COPY | Effect.BUILD)
    ):
        vm.budget.layers += 1
        draws = Effect.DRAW in vm.project.summaries.file(function.closure.file).whole.effects
        return vm.idle + 1 if vm.budget.layers <= MAX_LAYERS and draws else None
    if isinstance(receiver, Object) and "data" not in vm.modes:
        # A call on one of several alternative objects is walked once for each.
        key = function.node, receiver.built.place.callers()[-2:][0].node
        visits = vm.budget.visits[key] = vm.budget.visits.get(key, 0) + 1
    if "data" in vm.modes and visits > 1:
        given = []
    if in_vain.would_be(vm, function, args) and not all(map(_is_plain, given)):
        return None
    may_act = function.closure.file is vm.entry or visits <= MAX_ACTING_VISITS
    if not all(map(_is_plain, given)) or (may_act and effects & _ACTS):
        return 0
    if (depth := _within_budget(vm, function, visits, bool(given))) is not None:
        vm.budget.idle_work += function.summary.work + 1
        return depth
    # Asked last, because it may have to summarise more files.
    wanted = _FROM_AFAR | Effect.DRAW if vm.loops and "data" not in vm.modes else _FROM_AFAR
    return 0 if may_act and leads_to(vm, function, cls, wanted) else None


def _can_be_spared(vm: Machine, function: Function, cls: Class | None, args: Arguments) -> bool:
    """It only computes, from networks and data, as a forward pass or a beam search does."""
    summary = function.summary
    if summary.shared or function.closure.file is vm.entry or function.name in ("__init__", "__post_init__"):
        return False
    if function.owner and any(map(is_network, args.positional[:1])):
        # A small setter goes too: to say which of many unrelated calls last filled a cache takes a vast condition.
        if summary.work <= LITTLE_WORK and not summary.own_writes and Effect.LOOP not in summary.effects:
            return False
    elif summary.work <= LITTLE_WORK or not in_vain.are_only_data(vm, [arg for arg in args if not is_network(arg)]):
        return False
    return not summary.effects & _ACTS and not leads_to(vm, function, cls, _FROM_AFAR)


def _within_budget(vm: Machine, function: Function, visits: int, given_numbers: bool) -> int | None:
    depth, at_home = vm.idle + 1, function.closure.file is vm.entry
    if function.summary.work <= LITTLE_WORK or (given_numbers and at_home):
        return depth if depth <= MAX_IDLE_DEPTH and (at_home or visits <= MAX_LITTLE_VISITS) else None
    if not at_home and (visits > MAX_IDLE_VISITS or vm.budget.idle_work > MAX_IDLE_WORK):
        return None
    near = at_home or function.closure.file is vm.frame.file
    hinted = given_numbers or bool(function.summary.effects & _HINTS)
    return depth if depth <= 1 + near + hinted else None
