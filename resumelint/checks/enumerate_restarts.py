"""RSM101: an index over a loader that resumes mid-epoch starts again at 0."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from resumelint.analysis.facts.arithmetic import sums
from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.facts.rehearsals import is_looked_at
from resumelint.analysis.facts.skips import Skip
from resumelint.analysis.facts.uses import uses_of
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Pass
from resumelint.analysis.values import Const, Reach, State, Term, Turn, Value, View, descendants, is_term
from resumelint.checks._state import story
from resumelint.rule import Hazard

YIELDS_TO = ("RSM105",)


def check(run: Run) -> Iterator[Hazard]:
    for feed in run.feeds:
        seen: set[View] = set()
        for each in feed.passes:
            for view, index in each.numbering:
                skip = _skip_beneath(feed, each, view)
                if view in seen or not (skip or _resumes_in_place(run, feed, each)):
                    continue
                stale = _start_is_stale(run, feed, view)
                if stale or not _starts_at_position(run, feed, view):
                    seen.add(view)
                    for hazard in _if_used(run, feed, each, view, index, skip):
                        yield replace(hazard, variant="stale") if stale else hazard


def _skip_beneath(feed: Feed, each: Pass, numbering: View) -> Skip | None:
    """Batches that are skipped before they are numbered."""
    beneath = each.views[each.views.index(numbering) :] if numbering in each.views else each.views
    wrapped = (skip for skip in feed.skips if skip.view in beneath)
    consumed = (skip for skip in feed.skips if skip.how == "loop" and numbering.made.time > each.opened.time)
    return next(wrapped, None) or next(consumed, None)


def _resumes_in_place(run: Run, feed: Feed, each: Pass) -> bool:
    restored = any(event.time < each.taken.time for event in feed.restores)
    return restored and feed.resumes_mid_epoch and run.scene.possible(feed.restored_guard, each.taken.guard)


def _start_is_stale(run: Run, feed: Feed, view: View) -> bool:
    """Every pass starts at the restored position, or at what the loader's state still holds of the pass before."""
    if feed.epoch_loop not in view.made.loops or not feed.repeats or view.amount is None:
        return False
    start = view.amount
    if isinstance(start, Term) and start.op == "item" and isinstance(start.args[0], State):
        return start.args[0].owner is feed.loader.value
    fixed = not run.scene.varies(start) and not run.scene.chosen_by(start, run.scene.varies)
    plain = not any(part in run.things for part in descendants(start, lambda each: is_term(each, "len")))
    return (
        fixed
        and plain
        and run.restores_into(start)
        and not run.scene.depends(view.made.guard, run.scene.varies)
        and not feed.skips
    )


def _starts_at_position(run: Run, feed: Feed, view: View) -> bool:
    """Any start but a constant is taken to be the restored position."""
    starts = run.scene.values(view.amount, run.resuming)
    return any(not isinstance(start, Const) or feed.may_resume_at(start) for start in starts)


def _if_used(run: Run, feed: Feed, each: Pass, view: View, index: Value, skip: Skip | None) -> Iterator[Hazard]:
    if _is_shifted(run, index, skip) or _counts_remainder(run, index) or feed.is_offset_by_hand(index):
        return
    uses = uses_of(run, {index})
    purpose = uses.steers or uses.paces
    # With no training in sight, a count that only ends this leg of the reading is meant to start again.
    looked_at = not run.updates and is_looked_at(run.scene, index)
    if looked_at or uses.shown or uses.shown_within or (purpose and (run.trains or not feed.rehearsed)):
        fields = {"name": feed.loader.name, "purpose": purpose}
        related = [(skip.place, "batches are skipped here")] if skip else story(run, feed.loader)
        variant = "default" if purpose else "shown"
        yield Hazard(
            view.made.place,
            fields,
            variant,
            related,
            "error" if purpose else "warning",
            subject=feed.loader,
            detail=(feed, each, view, skip),
        )


def _is_shifted(run: Run, index: Value, skip: Skip | None) -> bool:
    """The script adds the restored position to the index itself: `i + done`."""
    epoch_terms = Reach(lambda value: isinstance(value, Turn) and value is not index)
    for term in run.scene.terms("+"):
        for _, total in sums(run.scene, term):
            others = [value for value, _ in total.terms if value is not index]
            if len(others) < len(total.terms):
                for other in others:
                    if (run.progress(other) and not epoch_terms(other)) or (skip and other in descendants(skip.amount)):
                        return not _is_whole_epochs(other)
    return False


def _counts_remainder(run: Run, index: Value) -> bool:
    """It is meant to count from the resume, as it is compared with what is left: `i >= total - done`."""
    for test in (*run.scene.terms("<"), *run.scene.terms("==")):
        sides = [[total for _, total in sums(run.scene, arg, run.resuming)] for arg in test.args]
        for counted, bounds in (sides, sides[::-1]):
            taken_off = (value for bound in bounds for value, factor in bound.terms if factor < 0)
            lengths = (value for bound in bounds for value, _ in bound.terms if is_term(value, "len"))
            if any(total.single is index for total in counted) and any(map(run.progress, (*taken_off, *lengths))):
                return True
    return False


def _is_whole_epochs(value: Value) -> bool:
    return is_term(value, "*")
