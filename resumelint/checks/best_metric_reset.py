"""RSM404: the best score starts over, so a worse model replaces the best."""

from resumelint.checks._fits import forgotten_records
from resumelint.checks._hazards import Hazards, about, load_place, read_here
from resumelint.checks.hazard import Hazard
from resumelint.run.record_tables import unread_tables
from resumelint.run.restarts import latest_score, overwrite_decided_by
from resumelint.run.run import Run

YIELDS_TO = ("RSM306", "RSM307")


def check(run: Run) -> Hazards:
    yield from forgotten_records(run)
    for entry, save in unread_tables(run):
        related = [(save.place, "it decides whether this is written"), read_here(run)]
        yield Hazard(load_place(run), {"name": str(entry.keys[0])}, "unread", related)
    for best in (each for each in run.counters if each.role == "best" and not each.belongs_elsewhere):
        latest = latest_score(run, best)
        if (latest or best.start.no) and (write := overwrite_decided_by(run, best)):
            related = [(write.place, "it decides whether this is written"), read_here(run)]
            yield about(best, latest.place if latest else best.built, "latest" if latest else "default", related)
