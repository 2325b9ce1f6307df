"""RSM310: the user's own stateful object, which training changes, is missing from the checkpoint."""

from resumelint.checks._hazards import Hazards, not_saved
from resumelint.run.attributes import lasting_changes
from resumelint.run.context import any_of, is_within
from resumelint.run.positions import feeds_only_evaluation, is_position
from resumelint.run.run import Run
from resumelint.run.stakes import is_missing

YIELDS_TO = ("RSM301", "RSM302", "RSM303", "RSM304", "RSM307", "RSM605")


def check(run: Run) -> Hazards:
    for state in run.with_role("custom", "sampler", "dataset", "loader"):
        lasting = lasting_changes(run, state)
        changes = run.timeline.possible(any_of(run, lasting), run.resuming)
        # A trainer's own state methods are one way to save; if it saves in another, its parts are judged one by one.
        is_trainer = is_within(run.loop.place, state.value)
        if not changes or is_trainer or feeds_only_evaluation(run, state, lasting):
            continue
        if is_missing(run, state) and not is_position(run, state):
            yield not_saved(run, state, state.built_guard)
