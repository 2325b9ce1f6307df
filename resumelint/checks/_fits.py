"""The hazards of a model that trains itself. Each is reported by the rule that has the same cause in any other loop."""

from resumelint.checks._hazards import Hazards
from resumelint.checks.hazard import Hazard
from resumelint.run import fit_losses
from resumelint.run.fit_losses import Loss
from resumelint.run.fits import fit_of
from resumelint.run.run import Run

_READ = "the checkpoint is read here"
_TRAINS = "training goes on here"


def restarted_epochs(run: Run) -> Hazards:
    if (fit := fit_of(run)) and (restart := fit_losses.restart_of(fit)):
        schedule = restart.schedule.built.place if restart.schedule else None
        related = [(restart.resume.load.place, _READ), (schedule, "the rate follows from the epoch")]
        variant = "fit-schedule" if schedule else "fit-files" if restart.numbered else "fit"
        yield Hazard(fit.call.place, {"start": fit.parameter("start")}, variant, related, detail=restart)


def lost_optimizers(run: Run, variants: dict[Loss, str]) -> Hazards:
    fit = fit_of(run)
    for lost in fit_losses.lost_optimizers(fit) if fit else ():
        load, compiled = lost.resume.load.place, lost.compile.place
        related = [(load, _READ), (compiled, "the model gets a new optimizer here"), (run.loop.place, _TRAINS)]
        if lost.how in variants:
            yield Hazard(
                compiled if lost.how is Loss.RECOMPILED else load, {}, variants[lost.how], related, detail=lost
            )


def forgotten_records(run: Run) -> Hazards:
    fit = fit_of(run)
    for saver in fit_losses.forgotten_records(fit) if fit else ():
        fields = {"first": saver.parameter("first_best")}
        related = [(run.restore.place if run.restore else None, "training resumes here")]
        yield Hazard(saver.built.place, fields, "saver", related, detail=saver)


def searches_in_vain(run: Run) -> Hazards:
    if (fit := fit_of(run)) and (found := fit_losses.search_in_vain(fit)):
        place, counts_on = found
        fields = {"start": fit.parameter("start")}
        yield Hazard(place, fields, "fit-count" if counts_on else "fit-test", [(fit.call.place, _TRAINS)])
