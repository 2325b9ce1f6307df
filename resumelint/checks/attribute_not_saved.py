"""RSM312: a plain attribute that training changes, and that steers it, is in no checkpoint."""

from resumelint.checks._hazards import Hazards, about, story
from resumelint.run.restarts import lost_average_counts
from resumelint.run.run import Run

YIELDS_TO = ("RSM305", "RSM307")


def check(run: Run) -> Hazards:
    for average, counter in lost_average_counts(run):
        related = [(counter.changes[0].place, "it advances here"), *story(run, average)]
        yield about(average, counter.built, related=related, count=counter.name)
