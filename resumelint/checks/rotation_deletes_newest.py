"""RSM506: old checkpoints are pruned in text order, or the last one is removed before the next is written."""

from resumelint.checks._hazards import Hazards
from resumelint.checks.hazard import Hazard
from resumelint.run.listings import early_removals, text_orders
from resumelint.run.run import Run
from resumelint.trace.events import Kind

NEEDS_LOOP = False
TAKES_OVER = ("RSM503",)


def check(run: Run) -> Hazards:
    pruning = {order.pick.place.location: order for order in text_orders(run) if order.use.kind is Kind.REMOVE}
    for order in pruning.values():
        related = [(order.save.place, "the number goes into the name here"), (order.use.place, "removed here")]
        yield Hazard(order.pick.place, related=related, detail=order)
    for removal, save in early_removals(run):
        related = [(save.place, "the next one is only written here")]
        yield Hazard(removal.place, {}, "early", related, "warning", save, detail=(removal, save))
