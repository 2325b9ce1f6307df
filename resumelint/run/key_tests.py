"""How tests such as `"scaler" in checkpoint` come out on a resume, given what the run writes."""

from resumelint.run.checkpoints import Checkpoints, Origin
from resumelint.run.states import Roles
from resumelint.run.timeline import Timeline
from resumelint.trace.logic import ALWAYS, Guard
from resumelint.trace.values import Const, Snapshot, Term


def read_checkpoints(timeline: Timeline, roles: Roles) -> Checkpoints:
    """Find the checkpoints, and narrow the timeline to the world in which a resume reads one of them."""
    checkpoints = Checkpoints(timeline, roles)
    timeline.assume(_what_the_keys_tell(timeline, checkpoints))
    checkpoints.saves = checkpoints.find_saves()
    return checkpoints


def _what_the_keys_tell(timeline: Timeline, checkpoints: Checkpoints) -> Guard:
    known = ALWAYS
    for atom in timeline.trace.atoms:
        outcome = _outcome(timeline, checkpoints, atom.term)
        if outcome is not None:
            holds = atom.holds if outcome else timeline.logic.negate(atom.holds)
            known = timeline.logic.both(known, holds) or known
    return known


def _outcome(timeline: Timeline, checkpoints: Checkpoints, test: Term) -> bool | None:
    if test.op == "in" and isinstance(test.args[0], Const):
        origin = checkpoints.origin(timeline.term("item", test.args[1], test.args[0]))
        if origin is None or not checkpoints.is_own(origin.root):
            return None
        return True if _always_written(checkpoints, origin) else False if checkpoints.lacks(origin) else None
    side = next((index for index, arg in enumerate(test.args) if checkpoints.origin(arg)), None)
    origin = None if side is None else checkpoints.origin(test.args[side])
    if origin is None or side is None or not origin.keys or not _always_written(checkpoints, origin):
        return None
    values = {entry.value for _, entry in checkpoints.written(origin) if len(entry.keys) == len(origin.keys)}
    if len(values) == 1 and isinstance(only := next(iter(values)), Const) and test.op in ("<", "==", "true"):
        args = [only if index == side else arg for index, arg in enumerate(test.args)]
        if all(isinstance(arg, Const) for arg in args):
            return timeline.true(only if test.op == "true" else timeline.term(test.op, *args)) == ALWAYS
    if test.op == "==" and test.args[1] is timeline.none and timeline.none not in values:
        return False
    return True if test.op == "true" and values and all(isinstance(each, Snapshot) for each in values) else None


def _always_written(checkpoints: Checkpoints, origin: Origin) -> bool:
    holding = {save for save, entry in checkpoints.written(origin) if len(entry.keys) >= len(origin.keys)}
    full = [save for save in checkpoints.sources(origin.root) if save.loops and len(save.entries) > 1]
    return bool(holding) and all(save in holding for save in full)
