"""RSM505: the newest checkpoint is chosen by its name, which it has before it is whole."""

from resumelint.checks._hazards import Hazards
from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.run.unfinished import unfinished_choices

NEEDS_LOOP = False


def check(run: Run) -> Hazards:
    for choice in {each.first.place.location: each for each in unfinished_choices(run)}.values():
        first, last = choice.first, choice.saves[-1]
        related = [(choice.load.place, "a resume reads the newest here")]
        related += [(last.place, "it is whole only after this")] if last is not first else []
        yield Hazard(first.place, related=related, detail=choice)
