"""RSM606: a library's trainer resumes from weights alone."""

from resumelint.checks._fits import lost_optimizers
from resumelint.checks._hazards import Hazards
from resumelint.checks.hazard import Hazard
from resumelint.run.context import any_of
from resumelint.run.fit_losses import Loss
from resumelint.run.library_options import own_weights_loaded, savers_with
from resumelint.run.run import Run
from resumelint.trace.events import Kind

NEEDS_RESUME = False


def check(run: Run) -> Hazards:
    fit, timeline = run.managed, run.timeline
    yield from lost_optimizers(run, {Loss.UNBUILT: "unbuilt", Loss.NOT_READ: "format"})
    if fit is None or "compiled" in fit.traits:
        return
    resumed = any_of(run, (e for e in timeline.events(Kind.LOAD) if "managed" in e.traits and e.subject is fit.subject))
    read = [save for save in run.resume_saves if "managed" in save.traits]
    if resumed and read and all("weights-alone" in save.traits for save in read):
        savers = savers_with(run, "weights_only") if read[0].place.location == fit.place.location else []
        name = savers[0].parameter("weights_only") if savers else "weights_only"
        place = savers[0].built.place if savers else read[0].place
        yield Hazard(place.argument(name), {"name": name}, related=[(fit.place, "training resumes here")])
    elif restore := own_weights_loaded(run, fit, run.logic.negate(resumed)):
        yield Hazard(fit.place, {}, "weights", [(restore.place, "only the weights are loaded here")], subject=fit)
    elif not resumed:
        for saver in run.savers:
            name = saver.parameter("path")
            is_given = name in (*saver.given, *(saver.attrs or ()))
            if is_given and timeline.possible(timeline.true(timeline.slot(saver, "path"))):
                yield Hazard(
                    fit.place, {}, "unread", [(saver.built.place.argument(name), "it is set here")], subject=fit
                )
