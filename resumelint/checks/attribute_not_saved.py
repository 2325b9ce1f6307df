"""RSM312: a plain attribute or variable that training changes, and that steers it, is in no checkpoint."""

from resumelint.checks._hazards import Hazards, about, read_here, story
from resumelint.run.restarts import lost_average_counts
from resumelint.run.run import Run
from resumelint.run.running import lost_values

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
            variant = "unread" if lost.is_saved else "running"
            yield about(counter, counter.built, variant, related, detail=lost, purpose=lost.purpose.value)
