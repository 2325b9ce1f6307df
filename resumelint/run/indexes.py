"""The index that `enumerate` or a zipped range gives the batches, in a pass that a resume begins partway."""

from dataclasses import dataclass

from resumelint.run.arithmetic import sums
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.run.skips import Skip, Skipping
from resumelint.trace.events import Pass
from resumelint.trace.values import Const, Reach, Snapshot, Term, Turn, Value, View, descendants, is_term


@dataclass(frozen=True)
class Index:
    run: Run
    loader: Loader
    over: Pass
    view: View
    value: Value
    skip: Skip | None
    """The batches that are skipped before they are numbered."""

    @property
    def is_stale(self) -> bool:
        """Every pass starts at the restored position, or at what the loader's state still holds of the pass before."""
        loader, run, start, made = self.loader, self.run, self.view.amount, self.view.made
        if loader.epoch_loop not in made.loops or not loader.repeats or start is None:
            return False
        if isinstance(start, Term) and start.op == "item" and isinstance(start.args[0], Snapshot):
            return start.args[0].owner is loader.state.value
        varies = run.timeline.varies
        if varies(start) or run.timeline.chosen_by(start, varies) or run.timeline.depends(made.guard, varies):
            return False
        is_live = any(part in run.states for part in descendants(start, lambda each: is_term(each, "len")))
        return run.restores_into(start) and not is_live and not loader.skips

    @property
    def restarts(self) -> bool:
        """Any start but a constant is taken to be the restored position."""
        starts = self.run.timeline.values(self.view.amount, self.run.resuming)
        return all(isinstance(start, Const) and not self.loader.may_resume_at(start) for start in starts)

    @property
    def is_made_up_for(self) -> bool:
        """The script allows for its restart."""
        return self._is_shifted() or self._counts_remainder() or self.loader.is_offset_by_hand(self.value)

    def _is_shifted(self) -> bool:
        """`i + done`. A product, as in `i + epoch * n`, stands for whole epochs."""
        run, skipped = self.run, set(descendants(self.skip.amount)) if self.skip else set()
        by_turn = Reach(lambda value: isinstance(value, Turn) and value is not self.value)
        totals = (dict(total.terms) for term in run.timeline.terms("+") for _, total in sums(run.timeline, term))
        added = (other for total in totals if self.value in total for other in total if other is not self.value)
        offset = next((each for each in added if (run.progress(each) and not by_turn(each)) or each in skipped), None)
        return offset is not None and not is_term(offset, "*")

    def _counts_remainder(self) -> bool:
        """It is meant to count from the resume, as it is compared with what is left: `i >= total - done`."""
        run = self.run
        for test in (*run.timeline.terms("<"), *run.timeline.terms("==")):
            sides = [[total for _, total in sums(run.timeline, arg, run.resuming)] for arg in test.args]
            for counted, bounds in (sides, sides[::-1]):
                left = (each for bound in bounds for each, factor in bound.terms if factor < 0 or is_term(each, "len"))
                if any(total.single is self.value for total in counted) and any(map(run.progress, left)):
                    return True
        return False


def resumed_indexes(run: Run, loader: Loader) -> list[Index]:
    found: dict[View, Index] = {}
    for each in loader.passes:
        restored = loader.resumes_mid_epoch and any(event.time < each.taken.time for event in loader.restores)
        for view, index in each.numbering:
            beneath = each.views[each.views.index(view) :] if view in each.views else each.views
            skips = [skip for skip in loader.skips if skip.view in beneath]
            skips += [skip for skip in loader.skips if skip.how is Skipping.LOOP and view.made.time > each.opened.time]
            if skips or (restored and run.timeline.possible(loader.restored_guard, each.taken.guard)):
                found.setdefault(view, Index(run, loader, each, view, index, next(iter(skips), None)))
    return list(found.values())


def skips_nothing(loader: Loader, skip: Skip) -> bool:
    """It tests an index that starts at the restored position, so the test never holds."""
    starts = [view.amount for each in loader.passes for view, _ in each.numbering]
    from_constant = bool(starts) and all(isinstance(start, Const) for start in starts)
    return skip.how is Skipping.TEST and not from_constant and not skip.counts_down
