"""RSM101: an index over a loader that resumes mid-epoch starts again at 0."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from resumelint.checks._state import story
from resumelint.checks.hazard import Hazard
from resumelint.run.arithmetic import sums
from resumelint.run.loaders import Loader
from resumelint.run.rehearsals import is_looked_at
from resumelint.run.run import Run
from resumelint.run.skips import Skip
from resumelint.run.uses import uses_of
from resumelint.trace.events import Pass
from resumelint.trace.values import Const, Reach, Snapshot, Term, Turn, Value, View, descendants, is_term

YIELDS_TO = ("RSM105",)


def check(run: Run) -> Iterator[Hazard]:
    for loader in run.loaders:
        seen: set[View] = set()
        for each in loader.passes:
            for view, index in each.numbering:
                skip = _skip_beneath(loader, each, view)
                if view in seen or not (skip or _resumes_in_place(run, loader, each)):
                    continue
                stale = _start_is_stale(run, loader, view)
                if stale or not _starts_at_position(run, loader, view):
                    seen.add(view)
                    for hazard in _if_used(run, loader, each, view, index, skip):
                        yield replace(hazard, variant="stale") if stale else hazard


def _skip_beneath(loader: Loader, each: Pass, numbering: View) -> Skip | None:
    """Batches that are skipped before they are numbered."""
    beneath = each.views[each.views.index(numbering) :] if numbering in each.views else each.views
    wrapped = (skip for skip in loader.skips if skip.view in beneath)
    consumed = (skip for skip in loader.skips if skip.how == "loop" and numbering.made.time > each.opened.time)
    return next(wrapped, None) or next(consumed, None)


def _resumes_in_place(run: Run, loader: Loader, each: Pass) -> bool:
    restored = any(event.time < each.taken.time for event in loader.restores)
    return restored and loader.resumes_mid_epoch and run.timeline.possible(loader.restored_guard, each.taken.guard)


def _start_is_stale(run: Run, loader: Loader, view: View) -> bool:
    """Every pass starts at the restored position, or at what the loader's state still holds of the pass before."""
    if loader.epoch_loop not in view.made.loops or not loader.repeats or view.amount is None:
        return False
    start = view.amount
    if isinstance(start, Term) and start.op == "item" and isinstance(start.args[0], Snapshot):
        return start.args[0].owner is loader.state.value
    fixed = not run.timeline.varies(start) and not run.timeline.chosen_by(start, run.timeline.varies)
    plain = not any(part in run.states for part in descendants(start, lambda each: is_term(each, "len")))
    return (
        fixed
        and plain
        and run.restores_into(start)
        and not run.timeline.depends(view.made.guard, run.timeline.varies)
        and not loader.skips
    )


def _starts_at_position(run: Run, loader: Loader, view: View) -> bool:
    """Any start but a constant is taken to be the restored position."""
    starts = run.timeline.values(view.amount, run.resuming)
    return any(not isinstance(start, Const) or loader.may_resume_at(start) for start in starts)


def _if_used(run: Run, loader: Loader, each: Pass, view: View, index: Value, skip: Skip | None) -> Iterator[Hazard]:
    if _is_shifted(run, index, skip) or _counts_remainder(run, index) or loader.is_offset_by_hand(index):
        return
    uses = uses_of(run, {index})
    purpose = uses.steers or uses.paces
    # With no training in sight, a count that only ends this leg of the reading is meant to start again.
    looked_at = not run.updates and is_looked_at(run.timeline, index)
    if looked_at or uses.shown or uses.shown_within or (purpose and (run.trains or not loader.rehearsed)):
        fields = {"name": loader.state.name, "purpose": purpose}
        related = [(skip.place, "batches are skipped here")] if skip else story(run, loader.state)
        variant = "default" if purpose else "shown"
        yield Hazard(
            view.made.place,
            fields,
            variant,
            related,
            "error" if purpose else "warning",
            subject=loader.state,
            detail=(loader, each, view, skip),
        )


def _is_shifted(run: Run, index: Value, skip: Skip | None) -> bool:
    """The script adds the restored position to the index itself: `i + done`."""
    epoch_terms = Reach(lambda value: isinstance(value, Turn) and value is not index)
    for term in run.timeline.terms("+"):
        for _, total in sums(run.timeline, term):
            others = [value for value, _ in total.terms if value is not index]
            if len(others) < len(total.terms):
                for other in others:
                    if (run.progress(other) and not epoch_terms(other)) or (skip and other in descendants(skip.amount)):
                        return not _is_whole_epochs(other)
    return False


def _counts_remainder(run: Run, index: Value) -> bool:
    """It is meant to count from the resume, as it is compared with what is left: `i >= total - done`."""
    for test in (*run.timeline.terms("<"), *run.timeline.terms("==")):
        sides = [[total for _, total in sums(run.timeline, arg, run.resuming)] for arg in test.args]
        for counted, bounds in (sides, sides[::-1]):
            taken_off = (value for bound in bounds for value, factor in bound.terms if factor < 0)
            lengths = (value for bound in bounds for value, _ in bound.terms if is_term(value, "len"))
            if any(total.single is index for total in counted) and any(map(run.progress, (*taken_off, *lengths))):
                return True
    return False


def _is_whole_epochs(value: Value) -> bool:
    return is_term(value, "*")
