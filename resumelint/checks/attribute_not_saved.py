"""RSM312: a plain attribute or variable that training changes, and that steers it, is in no checkpoint."""

from resumelint.checks._hazards import Hazards, about, read_here, story
from resumelint.run.fits import has_compiled_model
from resumelint.run.restarts import lost_average_counts
from resumelint.run.run import Run
from resumelint.run.running import lost_values
from resumelint.run.trees import keeps_trees

YIELDS_TO = ("RSM305", "RSM307", "RSM404")
TAKES_OVER = ("RSM401",)


def check(run: Run) -> Hazards:
    averages = lost_average_counts(run)
    for average, counter in averages:
        related = [(counter.changes[0].place, "it advances here"), *story(run, average)]
        yield about(average, counter.built, related=related, detail=counter, count=counter.name)
    for lost in lost_values(run):
        counter = lost.counter
        if all(counter is not count for _, count in averages):
            written = (run.checkpoint.place if run.checkpoint else None, "the checkpoint is written here")
            related = [(lost.writes[-1].place, "it changes here"), written, read_here(run)]
            variant = "unread" if lost.is_saved else _unsaved_variant(run)
            yield about(counter, counter.built, variant, related, detail=lost, purpose=lost.purpose.value)


def _unsaved_variant(run: Run) -> str:
    """The help says how this kind of checkpoint takes one more value."""
    if keeps_trees(run):
        return "tree"
    if any("by-attributes" in save.traits for save in run.saves):
        return "variable"
    return "beside" if has_compiled_model(run) else "running"
