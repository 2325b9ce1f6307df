"""RSM502: the newest checkpoint is chosen by the text order of unpadded numbers."""

from resumelint.checks._hazards import Hazards
from resumelint.checks.hazard import Hazard
from resumelint.run.listings import text_orders
from resumelint.run.run import Run
from resumelint.trace.events import Kind

NEEDS_LOOP = False


def check(run: Run) -> Hazards:
    if order := next((each for each in text_orders(run) if each.use.kind is Kind.LOAD), None):
        named = order.save.place, "the number goes into the name here"
        yield Hazard(order.pick.place, related=[named, (order.use.place, "the chosen one is read here")], detail=order)
