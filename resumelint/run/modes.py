"""Whether a resumed run trains in training mode."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from resumelint.run.context import any_of
from resumelint.run.failures import catches
from resumelint.run.run import Run
from resumelint.run.states import State, contents, layers_of, sources
from resumelint.trace.events import Event, Kind
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.values import External, Function, Loaded, Object, Term, Turn, Value, constant, descendants


class Switch(NamedTuple):
    event: Event
    evaluates: Guard
    """The condition under which it leaves evaluation mode on."""


def left_evaluating(run: Run) -> Iterator[tuple[State, Event]]:
    """What a resume, and no fresh start, leaves in evaluation mode for the first update, with the event that does."""
    if run.managed or not run.updates:
        return
    models = [each for each in run.with_role("model") if run.roles.is_trained(each.value) and not each.holder]
    for state in (*models, *(each for each in run.with_role("optimizer") if each.has("saves-mode"))):
        steps = [each for each in state.active if each.kind is Kind.STEP] if state.role == "optimizer" else run.updates
        resumed = (each for each in steps if run.timeline.possible(each.guard, run.resuming, state.built_guard))
        first = next(resumed, None)
        cause = _cause(run, state, first) if first else None
        if first and cause and (state.role == "optimizer" or _may_heed_mode(run, state.value)):
            others = (each for each in models if each is not state and state.role == "model")
            if not any(_replaces_in_same_mode(run, each, state, first) for each in others):
                yield state, cause


def _cause(run: Run, state: State, update: Event) -> Event | None:
    timeline, logic = run.timeline, run.logic
    switches = _switches(run, state, update)
    fresh = logic.without(logic.both(run.loop.guard, state.built_guard), run.resuming)
    if state.role == "model" and fresh and logic.implies(fresh, _evaluating(run, switches)):
        return None
    for index, (event, evaluates) in enumerate(switches):
        undone = logic.any(_undoes(run, each) for each in switches[index + 1 :])
        lasts = logic.without(evaluates, undone)
        if timeline.possible(lasts, run.resuming, update.guard) and only_on_resume(run, event):
            # Evaluation mode is the script's choice if it is on already, and a fresh start trains in it too.
            was_on = state.role == "model" and timeline.follows(lasts, _evaluating(run, switches[:index]))
            if (
                not was_on
                and not _may_be_put_back(run, state, event)
                and not is_handled_unseen(run, state.value, event, update, lasts)
            ):
                return event
    return None


def _undoes(run: Run, switch: Switch) -> Guard:
    """When it brings training mode back. A test of the mode, or for a loop's first turn, is there to see to that."""
    logic, guard = run.logic, run.logic.without(switch.event.guard, switch.evaluates)
    open_tests = (atom.holds for atom in run.timeline.tests(guard) if not _holds_when_needed(run, atom.term))
    return logic.only_on(guard, logic.support(*open_tests))


def _holds_when_needed(run: Run, test: Term) -> bool:
    if any(_is_attribute(each, "training") for each in descendants(test, lambda part: isinstance(part, Object))):
        return True
    turns = [each for each in test.args if isinstance(each, Turn)] if test.op in ("==", "true") else []
    starts = {each for turn in turns for each in run.timeline.values(turn.first, run.resuming)}
    if test.op == "true":  # how `turn == 0` is kept
        return [constant(each) for each in starts] == [0]
    return bool(starts) and any(set(run.timeline.values(each, run.resuming)) == starts for each in test.args)


def _is_attribute(value: Value, name: str) -> bool:
    return isinstance(value, Term) and value.op == "attr" and constant(value.args[1]) == name


def _may_be_put_back(run: Run, state: State, switch: Event) -> bool:
    """By the `__exit__` of a context manager, or by whatever is handed the method `train`. Neither is walked."""
    if any(place.frame.function and place.frame.function.name == "__enter__" for place in switch.place.callers()):
        return True
    return any(_is_attribute(each, "train") and each.args[0] in state.members for each in run.timeline.terms("attr"))


def _evaluating(run: Run, switches: list[Switch]) -> Guard:
    found = NEVER
    for event, evaluates in switches:
        found = run.logic.either(run.logic.without(found, event.guard), evaluates)
    return found


def _switches(run: Run, state: State, until: Event) -> list[Switch]:
    """All that sets its mode before this event, in order. Training mode on a part or an unknown object counts too."""
    timeline, logic, found = run.timeline, run.logic, []
    for note in (each for each in timeline.notes("mode") if each.time < until.time):
        may_train = timeline.possible(note.guard, timeline.true(note.value))
        if note.subject in state.members:
            found.append(Switch(note, NEVER if may_train else note.guard))
        elif may_train and _may_stand_for(run, note.subject or Value(), state):
            found.append(Switch(note, NEVER))
    for restore in (each for each in timeline.about(state.value, Kind.RESTORE) if each.time < until.time):
        if state.has("saves-mode"):
            found.append(Switch(restore, logic.both(restore.guard, _saved_evaluating(run, state))))
        elif isinstance(restore.value, Loaded) and _load_evaluates(run, restore, restore.value.event):
            found.append(Switch(restore, logic.without(restore.guard, made_trainable(run, restore.value.event))))
    return sorted(found, key=lambda each: each.event.time)


def _saved_evaluating(run: Run, optimizer: State) -> Guard:
    """The setting under which the last switch before the loop takes its state is to evaluation mode."""
    notes = [each for each in run.timeline.notes("mode") if each.subject is optimizer.value and run.inside(each)]
    for capture in filter(run.inside, run.timeline.about(optimizer.value, Kind.CAPTURE)):
        last = [each for each in notes if each.time < capture.time and run.timeline.possible(each.guard, capture.guard)]
        if last and not run.timeline.possible(run.timeline.true(last[-1].value), last[-1].guard):
            fixed = (atom.holds for atom in run.timeline.tests(last[-1].guard) if not run.timeline.varies(atom.term))
            return run.logic.only_on(last[-1].guard, run.logic.support(*fixed))
    return NEVER


def _load_evaluates(run: Run, restore: Event, load: Event) -> bool:
    """Its model says so. For a method that any class may have, the class must be a modelled library's."""
    if "evaluates" not in load.traits or load.model:
        return "evaluates" in load.traits
    maker, models = getattr(restore.subject, "maker", None), run.timeline.trace.models
    return isinstance(maker, External) and models.find(maker.name) is None and models.is_harmless(maker.name)


def made_trainable(run: Run, load: Event) -> Guard:
    """The condition under which a load is told that training is to follow."""
    name = load.model.use.get("trainable") if load.model else None
    if name is None:
        return NEVER
    if load.args and load.args.spread:
        return ALWAYS
    return run.timeline.true((load.given or {}).get(name))


def _may_stand_for(run: Run, value: Value, state: State) -> bool:
    other = run.owners.get(value)
    if state.role == "optimizer":
        return other is None or other.role == "custom"
    if not isinstance(value, Object) or value.opaque:
        return other is None or other.role in ("model", "custom")
    return state.value in layers_of(value) or value in layers_of(state.value)


def only_on_resume(run: Run, event: Event) -> bool:
    """There is a fresh start too, on which it does not happen."""
    loads = [root.event for root in run.loaded if isinstance(root, Loaded)]
    resuming = run.logic.either(run.resuming, any_of(run, loads))
    if run.logic.meet(run.loop.guard, run.logic.negate(resuming)):
        return run.logic.implies(run.logic.both(event.guard, run.loop.guard), resuming)
    # A fresh start is then one whose load fails.
    return any(
        catch.covers(event, whole=True) or not run.logic.meet(event.guard, catch.failed)
        for catch in catches(run)
        if any(catch.covers(load) and load.time < event.time for load in loads)
    )


def _replaces_in_same_mode(run: Run, other: State, model: State, update: Event) -> bool:
    """A fresh start builds the other in its place, and trains that in evaluation mode."""
    is_instead = not run.timeline.possible(other.built_guard, model.built_guard)
    return is_instead and run.timeline.possible(_evaluating(run, _switches(run, other, update)))


def is_handled_unseen(run: Run, value: Value, since: Event, until: Event, when: Guard) -> bool:
    """In between, code that is not in sight can get at it."""
    calls = (each for each in run.timeline.events(Kind.CALL) if since.time < each.time < until.time)
    return any(_can_reach(run, call, value) and run.timeline.possible(call.guard, when) for call in calls)


def _can_reach(run: Run, call: Event, value: Value) -> bool:
    if call.value in run.roles.factories or run.roles.of.get(call.value or Value()) == "loader":
        return False
    if call.subject is None and isinstance(getattr(call.place.node, "func", None), cst.Attribute):
        return "data" not in call.modes  # the object of a method that is passed over may not be among the arguments
    chain = list(sources(call.subject)) if call.subject and call.name else []
    if any(isinstance(each, Object) and each.maker is value and not each.built.name for each in chain):
        chain = []  # a method of what its forward pass gave
    kept = (arg for each in chain if isinstance(each, Object) and each.opaque for arg in each.args)
    return value in contents(*chain, *kept, *(call.args or ()))


def _may_heed_mode(run: Run, network: Value) -> bool:
    """False only if all its layers are in sight, and none has dropout or batch statistics."""
    layers = [each for each in layers_of(network) if isinstance(each, Object)]
    classes = {cls for each in layers if each.cls for cls in each.cls.lineage}
    methods = [each for cls in classes for name in cls.frame.cells if isinstance(each := cls.member(name), Function)]
    if not layers or any("training" in each.summary.own_reads for each in methods):
        return True
    if any(each.opaque or (each.cls and each.cls.foreign) or _heeds_mode(each.model) for each in layers):
        return True
    # The constructor of a network from another file may not have been walked.
    unwalked = [each.cls for each in layers if each.cls and not each.attrs]
    built = [init.summary.calls for cls in unwalked if isinstance(init := cls.member("__init__"), Function)]
    models, names = run.timeline.trace.models, (name for calls in built for name in calls if name != "super")
    return any("nn." not in each or _heeds_mode(models.find(f"torch.nn.{each.rpartition('.')[2]}")) for each in names)


def _heeds_mode(model: object) -> bool:
    return not {"draws", "heeds-mode"}.isdisjoint(getattr(model, "traits", ()))
