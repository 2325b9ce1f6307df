"""RSM507: a save in the background is not waited for before the script ends, or before training changes its source."""

from resumelint.checks._hazards import Hazards
from resumelint.checks.hazard import Hazard
from resumelint.run.background import abandoned, raced
from resumelint.run.run import Run


def check(run: Run) -> Hazards:
    racing = {job.start.place.location: (job, step, states) for job, step, states in raced(run)}
    for job, step, states in racing.values():
        fields = {"name": run.states[states[0].owner].name}
        related = [(states[0].event.place, "this makes no copy"), (step.place, "training changes the tensors here")]
        yield Hazard(job.start.place, fields, "live", related, detail=(job, states))
    for job in {job.start.place.location: job for job in abandoned(run)}.values():
        if job.dies_with_script:
            yield Hazard(job.start.place, variant="daemon" if job.is_thread else "default", detail=(job, []))
        elif end := job.group_end:
            yield Hazard(job.start.place, {}, "group", [(end.place, "the group ends here")], detail=(job, []))
        else:
            yield Hazard(job.start.place, variant="unchecked", severity="warning", detail=(job, []))
