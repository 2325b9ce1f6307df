"""What a run does with the list of its checkpoints: the order it puts them in, which it reads, and which it removes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile

from resumelint.run.paths import Match, is_clock
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import (
    Carried,
    Choice,
    ListValue,
    Loaded,
    Object,
    Reach,
    Term,
    Turn,
    Value,
    constant,
    is_term,
)

_MAX_NAMES = 100


@dataclass(frozen=True)
class TextOrder:
    """Checkpoints whose names hold an unpadded number are sorted as text."""

    pick: Event
    save: Event
    use: Event
    """The load or the removal that the order decides."""


def text_orders(run: Run) -> Iterator[TextOrder]:
    loads = [root.event for root in run.loaded if isinstance(root, Loaded) and root.event.path]
    for pick in _text_sorts(run):
        chosen = Reach({pick.value}.__contains__, lambda value: is_term(value, "picked"))
        uses = [
            (load, [save for save in run.checkpoints.sources(load.value or Value()) if save in run.resume_saves])
            for load in loads
            if chosen(load.path) and not _is_the_only_one(run, pick)
        ]
        listed = [save for save in _listed_saves(run, pick.subject) if _is_out_of_order(run, save)]
        removals = run.timeline.events(Kind.REMOVE) if listed else []
        uses += [(removal, listed) for removal in removals if _goes_by_position(run, removal, pick, chosen)]
        for use, saves in uses:
            ordered = (save for save in saves if not _is_numbered_further_down(run, save, use, chosen))
            if numbered := [save for save in ordered if _is_out_of_order(run, save)]:
                yield TextOrder(pick, numbered[0], use)


def misordered_in_training(run: Run) -> Iterator[Event]:
    """Sorts in the loop that get the checkpoints' order wrong, whether or not what they serve is in sight."""
    for pick in filter(run.inside, _text_sorts(run)):
        if any(_is_out_of_order(run, save) for save in _listed_saves(run, pick.subject)):
            yield pick


def _text_sorts(run: Run) -> Iterator[Event]:
    for pick in run.timeline.events(Kind.PICK):
        if run.checkpoints.paths.listed(pick.subject) and _are_names(pick.subject) and not _is_sorted_again(pick.value):
            yield pick


def early_removals(run: Run) -> Iterator[tuple[Event, Event]]:
    """Each removal that leaves no checkpoint at all, with the save that only then writes the next."""
    timeline, paths = run.timeline, run.checkpoints.paths
    saves = [save for save in run.resume_saves if run.inside(save) and not save.interrupts]
    fixed = [save for save in saves if paths.is_fixed(save.path)]
    if not saves or (fixed and len(list(filter(run.inside, run.saves))) > len(saves)):
        return
    for removal in run.events(Kind.REMOVE):
        if any(save.time < removal.time or not timeline.possible(save.guard, removal.guard) for save in saves):
            continue
        ways = (_is_target,) if fixed else (_is_previous, _is_one_before, _clears_folder)
        if all(any(way(run, removal, save) for way in ways) for save in saves):
            yield removal, saves[0]


def _is_target(run: Run, removal: Event, save: Event) -> bool:
    """It removes the one file or folder that the save then writes anew, and of which no copy is kept."""
    paths = run.checkpoints.paths
    if len(removed := paths.patterns(removal.subject)) != 1 or len(written := paths.written(save)) != 1:
        return False
    return paths.is_fixed(save.path) and f"{written[0]}/".startswith(f"{removed[0]}/") and removal.loops == save.loops


def _is_one_before(run: Run, removal: Event, save: Event) -> bool:
    """It removes the name with the number that the last save had: one turn, or one period, less."""
    paths, turn = run.checkpoints.paths, run.loop.turn
    if turn is None or save.loops != (run.loop,) or paths.patterns(removal.subject) != paths.patterns(save.path):
        return False
    old, new = ([_offset(piece, turn) for piece in _pieces(path)] for path in (removal.subject, save.path))
    gaps = [b - a for a, b in zip(old, new, strict=False) if a is not None and b is not None]
    return gaps == [_period(run, save)]


def _offset(number: Value, turn: Value) -> int | None:
    """How much more than the turn it is."""
    if isinstance(number, Term) and number.op == "format":
        return _offset(number.args[0], turn)
    if isinstance(number, Term) and number.op in ("+", "-") and isinstance(amount := constant(number.args[1]), int):
        inner = _offset(number.args[0], turn)
        return None if inner is None else inner + (amount if number.op == "+" else -amount)
    return 0 if number is turn else None


def _period(run: Run, save: Event) -> int:
    """After how many turns it saves again."""
    turn = Reach(lambda value: value is run.loop.turn)
    tested = (atom.term.args[0] for atom in run.timeline.tests(save.guard, run.loop.guard))
    periods = [constant(each.args[1]) for each in tested if isinstance(each, Term) and each.op == "%" and turn(each)]
    return periods[0] if len(periods) == 1 and isinstance(periods[0], int) and periods[0] > 0 else 1


def _is_previous(run: Run, removal: Event, save: Event) -> bool:
    """It removes the path that the last save left in a variable."""
    kept = [value for value in run.timeline.values(removal.subject, removal.guard) if isinstance(value, Carried)]
    return any(all(write.value is save.path for write in value.updates) for value in kept)


def _clears_folder(run: Run, removal: Event, save: Event) -> bool:
    """It removes all that a listing of the checkpoints gives, with no choice among them."""
    listed, item = run.checkpoints.paths.listed, removal.subject
    is_each = isinstance(item, Term) and item.op == "element" and len(item.args) == 2
    source = item.args[0] if isinstance(item, Term) and is_each else None
    while isinstance(source, Term) and source.op == "picked":
        source = source.args[0]
    is_whole = is_term(source, "listing") and not run.timeline.depends(removal.guard, listed, save.guard)
    return is_whole and save in _listed_saves(run, source)


def _listed_saves(run: Run, listing: Value | None) -> list[Event]:
    paths = run.checkpoints.paths
    least = Match.MAYBE if paths.patterns(listing) == ["./*"] else Match.YES
    return [save for save in run.resume_saves if paths.match(listing, save) >= least]


def _goes_by_position(run: Run, removal: Event, pick: Event, chosen: Reach) -> bool:
    """What is removed, or whether it is, depends on its place in the order."""

    def is_ordered(items: Value) -> bool:
        if isinstance(items, Choice | Carried):
            return any(map(is_ordered, items.parts()))
        return items is pick.value or pick.value in items.absorbed or (isinstance(items, ListValue) and chosen(items))

    def takes_some(value: Value) -> bool:
        if not isinstance(value, Term) or not value.args or not is_ordered(value.args[0]):
            return False
        is_one = value.op == "element" and len(value.args) == 1  # of `min`, `max` or `pop`; a loop's has its turn
        return is_one or value.op == "item" or (value.op == "method" and constant(value.args[1]) == "pop")

    selected = Reach(takes_some, lambda value: is_term(value, "picked", "len"))
    tests = [atom.term for atom in run.timeline.tests(removal.guard, pick.guard)]
    indexes = [arg for test in tests for arg in test.args if isinstance(arg, Turn) and arg.loop not in pick.loops]
    return selected(removal.subject) or any(map(selected, tests)) or (bool(indexes) and chosen(removal.subject))


def _is_the_only_one(run: Run, pick: Event) -> bool:
    """`if len(found) == 1: return found[0]`."""
    lengths = [term for term in run.timeline.terms("len") if term.args[0] is pick.value]
    return any(test.args[0] in lengths and constant(test.args[1]) == 1 for test in run.timeline.terms("=="))


def _is_sorted_again(result: Value | None) -> bool:
    return result is not None and any(is_term(part, "picked") for part in result.absorbed)


def _are_names(items: Value | None) -> bool:
    """The items are the names themselves, not numbers cut from them or pairs that begin with one."""
    if isinstance(items, ListValue):
        return all(_are_names(item) for _, item in items.items) and not items.exact
    if isinstance(items, Choice):
        return all(map(_are_names, items.parts()))
    return not is_term(items, "int", "float") and not (isinstance(items, Object) and not items.built.name)


def _is_out_of_order(run: Run, save: Event) -> bool:
    names = run.checkpoints.paths.with_bare_number(save)
    return any(not _is_led_by_other(run, name) for name in names) and not _has_few(run, save)


def _is_numbered_further_down(run: Run, save: Event, use: Event, chosen: Reach) -> bool:
    """The order picks a folder, such as that of a launch, and the number is in the name of something inside it."""
    if use.kind is not Kind.LOAD or save.model is None or "folder" in save.traits:
        return False
    picked = [_depth_of(path, chosen) for path in run.timeline.values(use.path) if chosen(path)]
    numbered = [_depth_of(name, run.timeline.varies) for name in run.checkpoints.paths.with_bare_number(save)]
    return bool(picked and numbered) and min(numbered) >= 0 and max(numbered) < min(picked)


def _depth_of(path: Value | None, wanted: Reach) -> int:
    """How many separators follow the first such piece of the path; -1 if there is none."""
    rest = list(dropwhile(lambda piece: not wanted(piece), _pieces(path)))
    return sum(str(constant(piece, "")).count("/") for piece in rest) if rest else -1


def _is_led_by_other(run: Run, path: Value | None) -> bool:
    """A padded number, a score or the time comes first in the name, and so decides the order."""
    is_led, clocked = False, Reach(is_clock)
    for piece in _pieces(path):
        if "/" in str(constant(piece, "")):
            is_led = False
        elif is_term(piece, "format") or clocked(piece):
            is_led = True
        elif run.timeline.varies(piece):
            return is_led
    return False


def _pieces(path: Value | None) -> Iterator[Value]:
    if isinstance(path, Term) and path.op in ("concat", "path", "/"):
        for part in path.args[-1:] if path.op == "/" else path.args:
            yield from _pieces(part)
    elif path:
        yield path


def _has_few(run: Run, save: Event) -> bool:
    """The run ends before the numbers in the names get another digit."""
    limit, turn = constant(run.loop.limit), Reach(lambda value: value is run.loop.turn)
    if not isinstance(limit, int) or save.loops != (run.loop,) or not turn(save.path):
        return False
    names = [str(number) for number in range(0, limit + 1, _period(run, save))[:_MAX_NAMES]]
    return names == sorted(names)
