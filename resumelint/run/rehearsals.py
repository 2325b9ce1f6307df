"""Scripts that play the interrupted run and the resumed one in turn, as the few lines in a bug report do."""

from resumelint.run.paths import Match
from resumelint.run.timeline import Timeline
from resumelint.run.training import Training
from resumelint.trace.events import Event, Kind, Loop, Pass
from resumelint.trace.values import Carried, Reach, Snapshot, Value, descendants, is_term


def states_behind(run: Training, restore: Event) -> list[Snapshot]:
    """The state that a restore puts back, where this very process took it: kept in memory, or passed through a file."""
    values = [restore.value]
    for origin in run.checkpoints.origins(restore.value):
        values.append(origin.load.path if origin.load and is_term(origin.load.path, "serialised") else None)
        values += [
            entry.value
            for save in run.checkpoints.sources(origin.root)
            if _is_rehearsed(run, origin.root, save)
            for entry in save.entries
            if entry.keys[: len(origin.keys)] == origin.keys
        ]
    return [state for value in values for state in run.states_in(value)]


def _is_rehearsed(run: Training, root: Value, save: Event) -> bool:
    if run.updates:
        return run.before(save) and run.checkpoints.match(root, save) is Match.YES
    return not run.inside(save)


def carried_states(run: Training, restore: Event) -> list[Snapshot]:
    """In a loop that stands for restarts, the state that one turn leaves for the next."""
    parts = descendants(restore.value) if restore.value and not run.updates else ()
    left = (write.value for part in parts if isinstance(part, Carried) for write in part.updates)
    return [state for value in left for state in run.states_in(value)]


def passes_before(timeline: Timeline, source: Value | None, event: Event) -> list[Pass]:
    earlier = (each for each in timeline.trace.passes if each.source is source and each.taken.time < event.time)
    return [each for each in earlier if timeline.possible(each.taken.guard, event.guard)]


def follows_restore(timeline: Timeline, each: Pass) -> bool:
    earlier = (event for event in timeline.about(each.source, Kind.RESTORE) if event.time < each.taken.time)
    return any(timeline.possible(event.guard, each.taken.guard) for event in earlier)


def stands_inside_a_pass(timeline: Timeline, capture: Event) -> bool:
    """The last pass before this state is taken may be unfinished."""
    for each in reversed(passes_before(timeline, capture.subject, capture)):
        if each.own in capture.loops or not runs_out(timeline, each):
            return True
        if timeline.follows(capture.guard, each.taken.guard):
            break
    return False


def runs_out(timeline: Timeline, each: Pass) -> bool:
    """The pass goes on to the last item."""
    cut = any(view.stop is not None or view.kind == "zip" for view in each.views)
    return each.own is not None and not cut and not is_left_early(timeline, each.own)


def is_left_early(timeline: Timeline, loop: Loop) -> bool:
    return any(
        jump.loops[-1:] == (loop,) if jump.name == "break" else jump.place.frame is loop.place.frame
        for jump in timeline.events(Kind.JUMP)
        if jump.name != "continue" and loop in jump.loops
    )


def is_looked_at(timeline: Timeline, value: Value) -> bool:
    """It is shown, asserted on or handed on. With no training in sight, that is all a script can do with it."""
    holds = Reach(lambda part: part is value, lambda part: is_term(part, "element"))
    uses = [arg for event in timeline.events(Kind.SHOW, Kind.CALL) for arg in event.args or ()]
    return any(map(holds, (*uses, *(note.value for note in timeline.notes("assert")))))
