"""Variables and attributes that a fresh run sets in time, and that a resumed run reads without having set."""

from collections.abc import Iterator
from dataclasses import dataclass

import libcst as cst

from resumelint.run.bindings import Bindings
from resumelint.run.resume_path import ResumePath
from resumelint.run.run import Run
from resumelint.trace.events import Event, Frame, Place
from resumelint.trace.logic import ALWAYS, Guard
from resumelint.trace.values import Cell, Object


@dataclass(frozen=True)
class Unbound:
    name: str
    read: Place
    write: Place
    why: str
    """It is set on a fresh start (`default`), at a step that is over (`passed`), by the turn before (`carried`), or
    only after the resume has used it (`early`)."""
    is_none: bool
    """It holds a placeholder of None, from which an attribute is taken."""
    setting: str


def cell_named(frame: Frame | None, name: str) -> Cell | None:
    while frame and name not in frame.cells:
        frame = frame.outer
    return frame.cells[name] if frame else None


def unbound_reads(run: Run) -> list[Unbound]:
    """One for each variable or attribute."""
    path, bindings, found = ResumePath(run), Bindings(run), dict[object, Unbound]()
    for read, cell, is_none in _reads(run):
        if cell.writes and (key := cell.writes[-1].place.node) not in found:
            unbound = _judge(run, path, read, cell, is_none)
            if unbound and _is_whole(bindings, read, cell) and not bindings.is_caught(read):
                found[key] = unbound
    return list(found.values())


def _reads(run: Run) -> Iterator[tuple[Event, Cell, bool]]:
    """Each with the cell that it reads, and whether None is as bad there as nothing."""
    mentions = run.timeline.trace.mentions
    for read in mentions.variables.values():
        if cell := cell_named(read.place.frame, read.name):
            yield read, cell, False
    for read in mentions.attributes.values():
        made = read.subject
        if isinstance(made, Object):
            if made.cls and (cell := (made.attrs or {}).get(read.name)):
                yield read, cell, False
        elif not read.name.startswith("__") and (cell := _cell_before_dot(read.place)):
            yield read, cell, True


def _cell_before_dot(place: Place) -> Cell | None:
    """That of `ema` in `ema.update`, or of `self.ema` in `self.ema.update`."""
    base = getattr(place.node, "value", None)
    if isinstance(base, cst.Name):
        return cell_named(place.frame, base.value)
    if not isinstance(base, cst.Attribute) or not isinstance(base.value, cst.Name):
        return None
    holder = cell_named(place.frame, base.value.value)
    made = holder.writes[0].value if holder and len(holder.writes) == 1 else None
    return (made.attrs or {}).get(base.attr.value) if isinstance(made, Object) and made.cls else None


def _is_placeholder(write: Event) -> bool:
    written = getattr(write.place.statement, "value", None)
    return isinstance(written, cst.Name) and written.value == "None"


def _may_precede(run: Run, write: Event, read: Event, given: Guard = ALWAYS) -> bool:
    """It comes first, or comes in an earlier turn that does not get to the read."""
    if write.time < read.time:
        return True
    if not read.loops or read.loops[0] not in write.loops:
        return False
    return read.loops[-1] not in write.loops or run.logic.meet_all((write.guard, given, run.logic.negate(read.guard)))


def _judge(run: Run, path: ResumePath, read: Event, cell: Cell, is_none: bool) -> Unbound | None:
    logic, timeline = run.logic, run.timeline
    first = cell.writes[0]
    if not is_none and first.time < read.time and logic.implies(read.guard, first.guard):
        return None
    writes = [write for write in cell.writes if not (is_none and _is_placeholder(write))]
    if not writes or (is_none and not any(_is_placeholder(each) and each.time < read.time for each in cell.writes)):
        return None
    earlier = [write for write in writes if _may_precede(run, write, read)]
    if any(each.time < read.time and timeline.possible(each.guard, path.late([each])) for each in earlier):
        return None
    resume = path.late(earlier, read.guard)
    on_resume = [each for each in earlier if timeline.possible(each.guard, resume)]
    if any(_may_precede(run, each, read, resume) for each in on_resume) or not (when := path.sure(read, resume)):
        return None
    if _may_be_refused(run, when):
        return None
    if in_time := [write for write in earlier if logic.meet(write.guard, read.guard) or write.loops]:
        write = in_time[0]
        is_passed = timeline.possible(write.guard, run.resuming)
        why = "carried" if write in on_resume else "passed" if is_passed and run.inside(write) else "default"
        # Several writes may cover all steps between them, and what is made anew in each turn is lost on any run.
        if why != "default" and (len({each.place.node for each in earlier}) > 1 or not _outlives_turn(run, cell)):
            return None
    elif path.holds(read):
        write = (earlier or writes)[0]
        why = "default" if earlier else "early"
    else:
        return None
    name = read.place.at(cst.ensure_type(read.place.node, cst.Attribute).value) if is_none else read.place
    return Unbound(name.code, read.place, write.place, why, is_none, timeline.setting(when, run.resuming))


def _may_be_refused(run: Run, when: Guard) -> bool:
    """It takes some option, and the script checks how that goes with a resume."""
    timeline, support = run.timeline, run.logic.support
    options = support(when) & ~support(run.resuming, run.loop.guard, timeline.world)
    checks = [note for name in ("assert", "checked", "exit") for note in timeline.notes(name) if run.before(note)]
    tested = (support(note.guard, timeline.true(note.value)) for note in checks if options)
    return any(each & options and each & support(run.resuming) for each in tested)


def _outlives_turn(run: Run, cell: Cell) -> bool:
    if isinstance(cell.owner, Frame):
        return cell.owner.entered <= run.loop.start
    return isinstance(cell.owner, Object) and run.before(cell.owner.built)


def _is_whole(bindings: Bindings, read: Event, cell: Cell) -> bool:
    """All that can set it has been seen."""
    if isinstance(cell.owner, Frame):
        return bindings.is_whole_variable(cell.owner, cell.name, read, cell.writes)
    made = cell.owner
    if not isinstance(made, Object) or (made.model and made.model.name != "torch.nn.Module"):
        return False
    return bindings.is_whole_attribute(made, cell.name, cell.writes)
