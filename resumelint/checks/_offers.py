"""The hazard of a resume that is offered and loads nothing."""

from resumelint.checks.hazard import Hazard
from resumelint.run.offers import Offer, Sign
from resumelint.run.run import Run

_VARIANTS = {
    Sign.COUNT: "count",
    Sign.OPTION: "option",
    Sign.SEARCH: "search",
    Sign.TEST: "test",
    Sign.FILE: "file",
    Sign.START: "start",
    Sign.SKIP: "skip",
}


def loads_nothing(run: Run, offer: Offer) -> Hazard:
    saved_at = [(save.place, "the checkpoint is written here") for save in run.saves if run.inside(save)][:1]
    related = [(run.loop.place, "the training loop is here"), *saved_at]
    return Hazard(offer.place, {"name": offer.name}, _VARIANTS[offer.sign], related, subject=run.managed)
