"""RSM502: the newest checkpoint is chosen by the text order of unpadded numbers."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event, Kind
from resumelint.analysis.values import Choice, ListValue, Loaded, Object, Reach, Value, constant, is_term
from resumelint.rule import Hazard


def check(run: Run) -> Iterator[Hazard]:
    paths = run.checkpoints.paths
    loads = [root.event for root in run.loaded if isinstance(root, Loaded) and root.event.path]
    for pick in filter(run.before, run.scene.events(Kind.PICK)):
        if not paths.listed(pick.subject) or not _are_names(pick.subject) or _is_sorted_again(pick.value):
            continue
        if _is_the_only_one(run, pick):
            continue
        chosen = Reach({pick.value}.__contains__, lambda value: is_term(value, "picked"))
        for load in (each for each in loads if chosen(each.path)):
            saves = [save for save in run.checkpoints.sources(load.value or Value()) if save in run.resume_saves]
            numbered = [save for save in saves if paths.has_bare_number(save)]
            if numbered and not _stays_below_ten(run, numbered):
                related = [
                    (numbered[0].place, "the number goes into the name here"),
                    (load.place, "the chosen one is read here"),
                ]
                yield Hazard(pick.place, related=related, detail=(pick, numbered[0]))
                return


def _is_the_only_one(run: Run, pick: Event) -> bool:
    """`if len(found) == 1: return found[0]`."""
    lengths = [term for term in run.scene.terms("len") if term.args[0] is pick.value]
    return any(test.args[0] in lengths and constant(test.args[1]) == 1 for test in run.scene.terms("=="))


def _is_sorted_again(result: Value | None) -> bool:
    return result is not None and any(is_term(part, "picked") for part in result.absorbed)


def _are_names(items: Value | None) -> bool:
    """The items are the names themselves, not numbers cut from them or pairs that begin with one."""
    if isinstance(items, ListValue):
        return all(_are_names(item) for _, item in items.items) and not items.exact
    if isinstance(items, Choice):
        return all(map(_are_names, items.parts()))
    return not is_term(items, "int", "float") and not (isinstance(items, Object) and not items.built.name)


def _stays_below_ten(run: Run, saves: list[Event]) -> bool:
    limit = constant(run.loop.limit)
    by_epoch = all(
        save.loops == (run.loop,) and Reach(lambda value: value is run.loop.turn)(save.path) for save in saves
    )
    return by_epoch and isinstance(limit, int) and limit < 10
