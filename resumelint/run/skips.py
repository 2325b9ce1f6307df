"""The ways in which a script finds its place in the data again without the loader's own state."""

from dataclasses import dataclass
from enum import Enum, auto

from resumelint.run.states import contents
from resumelint.run.training import Training
from resumelint.trace.events import Event, Kind, Loop, Pass, Place
from resumelint.trace.logic import Guard
from resumelint.trace.values import Carried, Const, Object, Reach, Term, Turn, Value, View, constant, is_term


class Skipping(Enum):
    WRAPPER = auto()  # such as `islice`
    TEST = auto()  # on the index
    LOOP = auto()


@dataclass(eq=False)
class Skip:
    """Batches that are passed over."""

    how: Skipping
    amount: Value
    guard: Guard
    place: Place
    loops: tuple[Loop, ...]
    """The loops round the skipping."""
    view: View | None = None

    @property
    def counts_down(self) -> bool:
        return Reach(_is_countdown)(self.amount)


def find_skips(run: Training, passes: list[Pass], side_passes: list[Pass]) -> list[Skip]:
    found: dict[object, Skip] = {}
    for each in passes:
        for skip in (*_wrappers(run, each), *_tests(run, each)):
            found.setdefault(skip.view or skip.place.node, skip)
    for each in side_passes:
        for skip in (*_wrappers(run, each), *_loops(run, each, passes)):
            found.setdefault(skip.view or skip.place.node, skip)
    return list(found.values())


def _wrappers(run: Training, each: Pass) -> list[Skip]:
    timeline = run.timeline
    return [
        Skip(Skipping.WRAPPER, view.amount, each.taken.guard, view.made.place, view.made.loops, view)
        for view in each.views
        if view.kind == "skip"
        and view.amount is not None
        and any(not isinstance(value, Const) for value in timeline.values(view.amount, each.taken.guard))
    ]


def _advances(loops: list[Loop]) -> Reach:
    """Whether a value grows with each turn of one of these loops."""

    def goal(value: Value) -> bool:
        if isinstance(value, Carried):
            return value.loop in loops and any(is_term(update.value, "+") for update in value.updates)
        return isinstance(value, Turn) and value.loop in loops

    return Reach(goal, lambda value: isinstance(value, Turn) or is_term(value, "element"))


def _is_countdown(value: Value) -> bool:
    return isinstance(value, Carried) and any(is_term(update.value, "-") for update in value.updates)


def _tests(run: Training, each: Pass) -> list[Skip]:
    """`if i < done: continue`, its inverse round the update, and counting down."""
    timeline = run.timeline
    advances, counts_down = _advances(each.spans), Reach(_is_countdown)
    index = Reach(
        lambda value: isinstance(value, Turn) and value.loop in each.spans, lambda value: not is_term(value, "+")
    )
    jumps = [jump for jump in timeline.events(Kind.JUMP) if jump.loops and jump.loops[-1] in each.spans]
    # A test that can end the loop bounds it, and skips nothing.
    passed_over: list[Event] = [jump for jump in jumps if jump.name == "continue"]
    ending = [jump for jump in jumps if jump.name != "continue"]
    found = []
    updates = [update for update in run.updates if any(loop in update.loops for loop in each.spans)]
    for event in [*passed_over, *updates]:
        for atom in timeline.tests(event.guard, each.taken.guard):
            if event not in passed_over and any(atom in timeline.tests(jump.guard) for jump in ending):
                continue
            args = atom.term.args
            if atom.term.op == "<" and any(map(advances, args)):
                # The saved position may itself count on once the index has come up to it.
                is_on_index = event in passed_over and any(map(index, args))
                others = [arg for arg in args if is_on_index and not index(arg)]
                amount = next((arg for arg in args if run.progress(arg) and (arg in others or not advances(arg))), None)
            elif atom.term.op in ("<", "true"):
                amount = next((arg for arg in args if run.progress(arg) and counts_down(arg)), None)
            else:
                continue
            if amount is not None:
                guard = event.guard if event in passed_over else timeline.logic.without(each.taken.guard, event.guard)
                found.append(Skip(Skipping.TEST, amount, guard, atom.place, event.loops))
    return found


def _loops(run: Training, each: Pass, passes: list[Pass]) -> list[Skip]:
    """`for _ in range(done): next(batches)`, or a loop over the loader that is left after so many."""
    timeline = run.timeline
    found = []
    for loop in each.taken.loops:
        if run.trains_in(loop) or loop.start > max(one.taken.time for one in passes):
            continue
        bounds = [loop.limit] if loop.limit else []
        bounds += [view.stop for view in each.views if view.stop and loop is each.own]
        for jump in timeline.events(Kind.JUMP):
            if jump.loops[-1:] == (loop,):
                bounds += [arg for atom in timeline.tests(jump.guard, loop.guard) for arg in atom.term.args]
        for amount in bounds:
            if run.progress(amount):
                found.append(Skip(Skipping.LOOP, amount, each.taken.guard, loop.place, loop.outer))
    return found


def has_offset(run: Training, loader: Value, drawn_from: list[Value]) -> bool:
    timeline = run.timeline
    parts = {part for part in _building_blocks(loader) if not (isinstance(part, Object) and "data" in part.built.modes)}
    built_from = [arg for part in parts if isinstance(part, Object) for arg in part.args]
    if any(map(run.progress, built_from)) or (run.managed and any(map(Reach(_is_trainers_step), built_from))):
        return True
    for seed in timeline.events(Kind.SEED):
        if seed.subject in drawn_from and not run.inside(seed) and run.progress(seed.value):
            return True
    told = [call.args for call in timeline.events(Kind.SET_EPOCH) if call.subject in parts and call.args]
    if any(run.progress(extra) for args in told for extra in list(args)[1:]):
        return True  # `set_epoch(epoch, consumed)`
    for event in timeline.events(Kind.STORE, Kind.CALL, Kind.NOTE):
        if event.subject in parts and not within_method(event, "set_epoch"):
            given = [event.value] if event.kind is Kind.STORE else list(event.args or ())
            if any(map(run.progress, given)) and "data" not in event.modes:
                return True
    return False


def _is_trainers_step(value: Value) -> bool:
    """The step that a library's trainer restores before it asks for the loader."""
    return isinstance(value, Term) and value.op == "attr" and constant(value.args[1]) == "global_step"


def _building_blocks(loader: Value) -> set[Value]:
    """The loader and what it is made of, as far as that is in sight."""
    found: set[Value] = set()
    stack = [loader]
    while stack:
        for part in contents(stack.pop()):
            if part not in found:
                found.add(part)
                stack += part.args if isinstance(part, Object) and not part.opaque else ()
    # Settings objects are shared by everything, and some scripts write the restored epoch into them.
    return {part for part in found if not (isinstance(part, Object) and part.model and part.model.role == "settings")}


def within_method(event: Event, method: str) -> bool:
    return any(place.frame.function and place.frame.function.name == method for place in event.place.callers())
