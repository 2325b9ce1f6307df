"""RSM505: the newest checkpoint is chosen by its name, which it has before it is whole."""

from resumelint.checks._hazards import Hazards
from resumelint.checks.hazard import Hazard
from resumelint.run.run import Run
from resumelint.run.unfinished import unfinished_choices

NEEDS_LOOP = False


def check(run: Run) -> Hazards:
    for choice in {each.saves[0].place.location: each for each in unfinished_choices(run)}.values():
        first, *rest = choice.saves
        related = [(choice.load.place, "a resume reads the newest here")]
        related += [(save.place, "it is whole only after this") for save in rest[-1:]]
        yield Hazard(first.place, related=related, detail=choice)
