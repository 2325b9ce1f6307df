"""Finding the training loops of a walk, each of which is a run."""

from resumelint.project.versions import Versions
from resumelint.run.checkpoints import Checkpoints
from resumelint.run.formats import alternatives
from resumelint.run.key_tests import read_checkpoints
from resumelint.run.rehearsals import follows_restore
from resumelint.run.run import Run
from resumelint.run.states import Roles
from resumelint.run.timeline import Timeline
from resumelint.run.training import updates_in
from resumelint.trace.events import Event, Kind, Loop, Pass
from resumelint.trace.logic import ALWAYS, NEVER
from resumelint.trace.trace import Trace
from resumelint.trace.values import Loaded, Reach, Value


def find_runs(trace: Trace, versions: Versions) -> list[Run]:
    """One run for each training loop of a walk. Without any, one run that stands for the walk as a whole.

    A loop with two formats of checkpoint has a run for each.
    """
    found: list[Run] = []
    for run in _runs_in(Timeline(trace), versions):
        loads = [root.event for root in run.loaded if isinstance(root, Loaded)]
        worlds = alternatives(run.timeline, [save for save in run.saves if run.inside(save)], loads)
        each_way = [
            each for world in worlds for each in _runs_in(run.timeline.within(world), versions) if each.loop is run.loop
        ]
        found += each_way or [run]
    return found


def _runs_in(timeline: Timeline, versions: Versions) -> list[Run]:
    end = len(timeline.trace.events)
    roles = Roles(timeline)
    checkpoints = read_checkpoints(timeline, roles)
    loops = [_outermost(timeline, roles, event) for event in updates_in(timeline, roles)]
    if not any(loops):
        loops = [_outermost(timeline, roles, each.taken) for each in _passes_without_updates(timeline, checkpoints)[:1]]
    found = list(dict.fromkeys(filter(None, loops))) or [Loop(timeline.trace.end, (), ALWAYS, end, end)]
    return [
        Run(timeline, roles, checkpoints, loop, versions)
        for loop in found
        if loop.guard != NEVER and not set(loop.outer) & set(found)
    ]


def _passes_without_updates(timeline: Timeline, checkpoints: Checkpoints) -> list[Pass]:
    """Where no update is in sight, the passes over data that may be training, the likeliest first."""
    passes = timeline.trace.passes
    later = [each for each in passes if follows_restore(timeline, each)]
    saving = [each for each in later if any(each.own in save.loops for save in checkpoints.saves)]
    # Workers that are not in sight may do the training, and save and load their own part.
    delegating = {loop for save in checkpoints.saves if checkpoints.partner(save) for loop in save.loops}
    remote = [each for each in passes if each.own in delegating and timeline.about(each.source, Kind.CAPTURE)]
    return [*saving, *remote, *later]


def _resumes_in_batch_loop(timeline: Timeline, start: Event, update: Event) -> bool:
    """A file is loaded on some turn only, as a lazy model is once the first batch has given it its shapes."""
    is_from_file = start.kind is Kind.RESTORE and Reach(lambda part: isinstance(part, Loaded))(start.value)
    on_some_turn = timeline.depends(start.guard, timeline.varies, update.guard)
    return is_from_file and start.loops == update.loops and on_some_turn


def _outermost(timeline: Timeline, roles: Roles, event: Event) -> Loop | None:
    """Its outermost loop, leaving out those that start training afresh, as over folds or seeds."""
    starts = [
        each
        for each in timeline.events(Kind.BUILD, Kind.RESTORE)
        if each.time < event.time and roles.of.get(each.subject or Value()) == "optimizer"
    ]
    for loop in event.loops:
        inside = [
            start for start in starts if loop in start.loops and not _resumes_in_batch_loop(timeline, start, event)
        ]
        rebuilt = timeline.follows(event.guard, timeline.logic.any(start.guard for start in inside))
        is_restored = any(start.kind is Kind.RESTORE for start in inside)
        if not rebuilt and not is_restored and not _tries_new_model(timeline, roles, event, loop):
            return loop
    return None


def _tries_new_model(timeline: Timeline, roles: Roles, event: Event, loop: Loop) -> bool:
    """Each turn builds a model and trains it afresh. This backward pass comes in between, as to size the batches."""
    if event.kind is not Kind.BACKWARD:
        return False
    builds = (each for each in timeline.events(Kind.BUILD) if each.time < event.time and loop in each.loops)
    if not any(roles.of.get(each.subject or Value()) == "model" for each in builds):
        return False
    if "compiled" in event.traits:  # the new model brings its own optimizer
        return True
    steps = [each for each in updates_in(timeline, roles) if each.kind is Kind.STEP and loop in each.loops]
    return bool(steps) and all(_outermost(timeline, roles, step) not in (loop, *loop.outer) for step in steps)
