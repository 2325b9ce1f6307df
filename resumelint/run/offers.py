"""Where a script sets out to resume, and then loads nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from resumelint.libraries.flags import RESUME_OPTION, promises_resume, variable_for
from resumelint.project.effects import Effect
from resumelint.run.context import any_of
from resumelint.run.named_objects import hands_holder_away
from resumelint.run.passing_over import counts_passed_over
from resumelint.run.paths import Match, tested_path
from resumelint.run.progress import name_parts
from resumelint.run.restores import parsed_starts
from resumelint.run.run import Run
from resumelint.run.stakes import at_stake
from resumelint.trace.events import Event, Frame, Kind, Place
from resumelint.trace.logic import ALWAYS, Guard
from resumelint.trace.values import (
    Choice,
    External,
    Function,
    Loaded,
    Object,
    Partial,
    Reach,
    Term,
    Value,
    constant,
    descendants,
    is_term,
)

_BY_LIBRARY = frozenset({"registry", "managed", "delegated"})
_RESUMING = Effect.LOAD | Effect.RESTORE | Effect.FIT


class Sign(Enum):
    COUNT = auto()
    """Training goes on from a number in a checkpoint's name."""
    OPTION = auto()
    SEARCH = auto()
    """The newest of the run's own checkpoints is looked for."""
    TEST = auto()
    """The script asks whether a library's trainer has a checkpoint."""
    FILE = auto()
    """It asks whether the file is there that its own loop saves."""
    START = auto()
    """The loop starts from the count in a tree of state."""
    SKIP = auto()
    """The loop passes over the turns that a saved count says are done."""


@dataclass
class Offer:
    sign: Sign
    place: Place
    name: str
    values: list[Value]
    """What stands for the checkpoint or the option."""
    when: Guard
    """The condition under which a resume is asked for."""


def empty_offer(run: Run) -> Offer | None:
    """The run saves an optimizer, and has a way to ask for a resume on which it is proved to load nothing."""
    if not run.updates or not _keeps_optimizer_in_sight(run):
        return None
    offers = [*_counts(run), *_starts_from_tree(run), *_options(run), *_searches(run), *_tests_for_checkpoint(run)]
    offers += [*_skips(run), *_tests_of_newest(run), *_tests_for_own_file(run)]
    if _may_be_given_path(run):
        options = (offer for offer in offers if offer.sign is Sign.OPTION)
        offers = [replace(offer, values=paths) for offer in options if (paths := _dropped_paths(run, offer))]
    empty = [offer for offer in offers if not _is_taken_up(run, offer) and not _is_refused(run, offer)]
    if not run.resumes:
        taken = [offer for offer in offers if offer not in empty]
        return next((offer for offer in empty if all(_are_two_counts(run, offer, other) for other in taken)), None)
    # Beside a resume that works, another option may only qualify it.
    apart = (offer for offer in empty if not run.timeline.possible(offer.when, run.resuming))
    unused = (offer for offer in empty if offer.sign is Sign.SEARCH and _fits_afresh(run, offer.when))
    return next(apart, None) or next(unused, None)


def _are_two_counts(run: Run, one: Offer, other: Offer) -> bool:
    """Each is cut from the name of a checkpoint of its own, so what is loaded for the other does nothing for this."""
    follows = run.timeline.follows
    is_along = follows(one.when, other.when) and not follows(run.loop.guard, other.when)
    if is_along or not one.sign is other.sign is Sign.COUNT:
        return False
    return name_parts(one.values[0]).isdisjoint(name_parts(other.values[0]))


def _may_be_given_path(run: Run) -> bool:
    """`Trainer(**options)` may be told where to resume, on the releases whose constructor takes that."""
    traits = run.managed.traits if run.managed else frozenset()
    is_open = "open-path" in traits and "given-path" not in traits
    return is_open and run.affected("constructor-takes-checkpoint").affected is not False


def _dropped_paths(run: Run, offer: Offer) -> list[Value]:
    """The trainer's own options may name a checkpoint, but one that is worked out for this offer goes nowhere."""
    timeline, its = run.timeline, Reach(offer.values.__contains__)
    made = (each.value for each in timeline.events(Kind.ASSIGN) if run.before(each) and its(each.value))
    paths = [each for each in made if each and all(p.endswith(".ckpt") for p in run.checkpoints.paths.patterns(each))]
    holds = Reach(paths.__contains__)
    uses = (each for each in timeline.trace.events if each.kind is not Kind.SHOW and any(map(holds, _given(each))))
    return paths if paths and all(each.cell and isinstance(each.cell.owner, Frame) for each in uses) else []


def _is_refused(run: Run, offer: Offer) -> bool:
    """As `if args.resume: sys.exit("not supported")`."""
    context = run.loop.guard if run.timeline.possible(offer.when, run.loop.guard) else ALWAYS
    return run.timeline.follows(run.logic.both(offer.when, context), any_of(run, _stops(run)))


def _fits_afresh(run: Run, when: Guard) -> bool:
    paths = run.timeline.values(run.managed.value, when) if run.managed else []
    return any(not constant(path, True) for path in paths)


def _keeps_optimizer_in_sight(run: Run) -> bool:
    timeline = run.timeline
    if fit := run.managed:
        return fit is timeline.events(Kind.FIT)[0] and not _hands_trainer_away(run, fit)
    saved = [each for each in run.with_role("optimizer") if any(run.inside(save) for save, _ in each.saves)]
    if hands_holder_away(run) or any(each.hidden or run.restored(each).unknown for each in saved):
        return False
    is_loaded = any(each.restored or timeline.about(each.value, Kind.RESTORE) for each in saved)
    return (run.resumes or not is_loaded) and any(at_stake(run, each) for each in saved)


def _hands_trainer_away(run: Run, fit: Event) -> bool:
    """Unseen code gets it before training.

    Its module, which knows it only from `fit` on, does not give it away. Nor does a method that is handed to `map`.
    """
    modules = run.timeline.values((fit.given or {}).get("model"))
    with_module = {call for each in modules for call in run.unseen.calls_with(each) if call.time < fit.time}
    for call in filter(run.before, run.unseen.calls_with(fit.subject or Value())):
        given = [each for arg in call.args or () for each in run.timeline.values(arg)]
        if fit.subject in given or not (call in with_module or any(_only_prepares_data(each) for each in given)):
            return True
    return False


def _only_prepares_data(method: Value) -> bool:
    function = method.function if isinstance(method, Partial) else None
    return isinstance(function, Function) and not function.summary.effects & _RESUMING


def _counts(run: Run) -> Iterator[Offer]:
    for write, number in () if run.resumes else parsed_starts(run):
        yield Offer(Sign.COUNT, write.place, write.place.code, [number], write.guard)


def _starts_from_tree(run: Run) -> Iterator[Offer]:
    """`range(int(state.step), n)`, which in a new state is 0 and worth reading only after a restore."""
    for note in () if run.resumes else filter(run.before, run.timeline.notes("new-count")):
        writes = (write for cell in run.loop.header_cells for write in cell.writes)
        if note.place.statement in {run.loop.place.statement, *(write.place.statement for write in writes)}:
            yield Offer(Sign.START, note.place, note.place.code, [], note.guard)


def _skips(run: Run) -> Iterator[Offer]:
    for counter, test in () if run.resumes else counts_passed_over(run):
        if counter.saves and counter.loop is run.loop and counter.start.no:
            yield Offer(Sign.SKIP, test, counter.name, [counter.symbol], ALWAYS)


def _options(run: Run) -> Iterator[Offer]:
    """Those that the script tests, then those that it declares and never passes on to training."""
    timeline, named = run.timeline, dict[str, list[Value]]()
    reads = [*timeline.terms("attr"), *timeline.terms("item")]
    for term in reads:
        if RESUME_OPTION.fullmatch(name := str(constant(term.args[1]))) and not run.checkpoints.is_loaded(term):
            named.setdefault(name, []).append(term)
    truths = (atom for atom in timeline.trace.atoms if named and atom.term.op == "true")
    looks = [(atom, path) for atom in truths for path in _asked_to_exist(atom.term.args[0])]
    for name, values in named.items():
        tests = [(atom, atom.term.args[0]) for atom in timeline.trace.atoms if atom.term.args[0] in values]
        tests += [(atom, path) for atom, path in looks if path in values]
        tests += [(atom, atom.term.args[1]) for atom in timeline.trace.atoms if _is_above_start(atom.term, values)]
        for atom, option in tests[:1]:
            # A script may parse its options in one of several ways, each of which gives a value of its own.
            alike = [each for test, each in tests if test.place.node is atom.place.node]
            when = timeline.all(*(_is_set(run, each) for each in alike)) if option is atom.term.args[0] else atom.holds
            yield Offer(Sign.OPTION, atom.place, timeline.name(option) or name, values, when)
    for note in timeline.notes("option"):
        for flag in map(str, map(constant, note.args.positional if note.args else ())):
            if promises_resume(flag, constant((note.given or {}).get("help"))) and not _builds_from_options(run):
                name = str(constant((note.given or {}).get("dest"), variable_for(flag)))
                its_reads: list[Value] = [term for term in reads if constant(term.args[1]) == name]
                if not _reaches_training(run, its_reads):
                    yield Offer(Sign.OPTION, note.place, flag, its_reads, ALWAYS)


def _is_above_start(test: Term, options: list[Value]) -> bool:
    """As `args.resume_step > 0`."""
    return test.op == "<" and constant(test.args[0]) in (0, -1) and test.args[1] in options


def _reaches_training(run: Run, reads: list[Value]) -> bool:
    """A run that trains tests the option, or does more with it than to print it."""
    its, timeline = Reach(reads.__contains__), run.timeline
    if not reads:
        return False
    if any(its(atom.term) for atom in timeline.trace.atoms):
        return True
    idle = (Kind.READ, Kind.SHOW)
    uses = [event for event in timeline.trace.events if any(map(its, _given(event)))]
    return not uses or any(event.kind not in idle and run.may_lead_to_loop(event) for event in uses)


def _given(event: Event) -> list[Value]:
    return [each for each in (event.path, event.value, event.subject, *(event.args or ())) if each]


def _builds_from_options(run: Run) -> bool:
    """Unseen code makes the model or other state from all the parsed options, and may act on any of them."""
    fitted = run.timeline.values((run.managed.given or {}).get("model")) if run.managed else []
    made = (each for each in (*run.states, *fitted) if isinstance(each, Object) and each.opaque)
    given = (arg for each in made for arg in each.args if isinstance(arg, Object))
    return any(arg.model and "namespace" in arg.model.traits for arg in given)


def _searches(run: Run) -> Iterator[Offer]:
    """The newest of its own checkpoints is picked, and training may follow."""
    timeline = run.timeline
    newest = {note.value for note in timeline.notes("newest-checkpoint")}
    for write in filter(run.before, timeline.events(Kind.ASSIGN)):
        found = write.value
        is_newest, is_item = found in newest, is_term(found, "item", "element", "picked")
        if found is None or write.loops or not (is_newest or is_item) or not run.checkpoints.paths.listed(found):
            continue
        listings = _listings(found)
        is_picked = is_item and any(is_term(part, "picked") for part in descendants(found))
        if (is_newest and run.managed) or ((is_newest or is_picked) and _is_written(run, listings)):
            when = timeline.all(write.guard, _is_set(run, found))
            # A test that only raises leaves no atom.
            is_tested = any(set(_listings(atom.term)) & set(listings) for atom in timeline.trace.atoms)
            if is_tested and _is_left_alone(run, listings, when) and timeline.possible(when, run.loop.guard):
                yield Offer(Sign.SEARCH, write.place, write.place.code, listings, when)


def _tests_of_newest(run: Run) -> Iterator[Offer]:
    """Before training, the script asks the library that saves its objects whether there is a checkpoint."""
    if run.resumes or not any("objects" in save.traits for save in run.saves):
        return
    timeline = run.timeline
    newest = {note.value for note in timeline.notes("newest-checkpoint") if run.before(note)}
    for atom in (atom for atom in timeline.trace.atoms if atom.term.args[0] in newest):
        found = atom.term.args[0]
        listings, when = _listings(found), _is_set(run, found)
        is_own = _is_written(run, listings) and _is_left_alone(run, listings, when)
        if is_own and timeline.possible(when, run.loop.guard):
            yield Offer(Sign.SEARCH, atom.place, atom.place.code, listings, when)


def _tests_for_checkpoint(run: Run) -> Iterator[Offer]:
    """A library's trainer is called only if it has no checkpoint, or is given a path that stays empty if it has."""
    fit, timeline = run.managed, run.timeline
    if fit is None or run.resumes:
        return
    later = [each for each in timeline.events(Kind.CALL, Kind.SAVE) if each.time >= run.loop.end]
    goes_on = any_of(run, (each for each in later if fit.subject in (each.subject, *(each.args or ()))))
    for atom in (atom for atom in timeline.trace.atoms if atom.term.op == "true"):
        tested = atom.term.args[0]
        paths = _listings(tested) or _asked_to_exist(tested)
        if _is_written(run, paths) and _is_left_alone(run, paths, atom.holds):
            trains = timeline.possible(atom.holds, run.loop.guard)
            is_meant = "given-path" in fit.traits or _picks_path(run, paths, timeline.true(tested))
            if is_meant if trains else timeline.possible(atom.holds, goes_on):
                yield Offer(Sign.TEST, atom.place, atom.place.code, paths, atom.holds)


def _picks_path(run: Run, paths: list[Value], found: Guard) -> bool:
    """As `path = last if os.path.exists(last) else None`."""
    values, missing = run.timeline.values, run.logic.negate(found)
    made = (each.value for each in filter(run.before, run.timeline.events(Kind.ASSIGN)))
    chosen = (each for each in made if isinstance(each, Choice))
    return any(values(each, found) == paths and values(each, missing) == [run.timeline.none] for each in chosen)


def _tests_for_own_file(run: Run) -> Iterator[Offer]:
    """It trains whether or not its checkpoint exists, and does nothing to the file or its folder either way."""
    timeline = run.timeline
    saves = [save for each in run.with_role("optimizer") for save, _ in each.saves if run.inside(save)]
    for atom in () if run.resumes or run.managed else timeline.trace.atoms:
        path = tested_path(atom.term.args[0]) if atom.term.op == "true" else None
        if path and any(run.checkpoints.paths.match(path, save) is Match.YES for save in saves):
            decided = [each for each in timeline.trace.events if atom in timeline.tests(each.guard)]
            is_idle = all(run.before(e) and run.may_lead_to_loop(e) and not _touches_files(e) for e in decided)
            is_early = not timeline.varies(path) and atom.place.frame.entered <= run.loop.start
            if is_idle and is_early and not _may_act_unseen(run):
                yield Offer(Sign.FILE, atom.place, atom.place.code, [path], atom.holds)


def _may_act_unseen(run: Run) -> bool:
    """It runs a shell command or asks its user, which leaves no event."""
    callees = (call.args[0] for call in run.timeline.terms("call"))
    return any(isinstance(each, External) and each.name in ("os.system", "builtins.input") for each in callees)


def _touches_files(event: Event) -> bool:
    is_noted = event.kind is Kind.NOTE and event.name in ("make-folder", "exit")
    return is_noted or event.kind in (Kind.READ, Kind.SAVE, Kind.REMOVE, Kind.RENAME, Kind.COPY)


def _listings(value: Value) -> list[Value]:
    return [part for part in descendants(value) if is_term(part, "listing")]


def _asked_to_exist(test: Value) -> list[Value]:
    """The path in `os.path.exists(path)` or `path.is_file()`."""
    return [path] if (path := tested_path(test)) else []


def _is_written(run: Run, paths: list[Value]) -> bool:
    return any(run.checkpoints.paths.match(path, save) is Match.YES for path in paths for save in run.saves)


def _is_left_alone(run: Run, paths: list[Value], when: Guard) -> bool:
    """What is found names no new file, is not deleted, and is no reason to stop."""
    timeline, from_it = run.timeline, Reach(paths.__contains__)
    changes = timeline.events(Kind.SAVE, Kind.REMOVE, Kind.RENAME, Kind.COPY)
    is_spent = any(from_it(event.path) or from_it(event.subject) for event in changes)
    stops = (stop.guard for stop in _stops(run) if timeline.depends(stop.guard, from_it))
    return not is_spent and not timeline.possible(run.logic.any(stops), when)


def _stops(run: Run) -> list[Event]:
    return list(filter(run.before, run.timeline.notes("exit")))


def _is_set(run: Run, value: Value) -> Guard:
    return run.logic.without(run.timeline.true(value), run.timeline.equals(value, None))


def _is_taken_up(run: Run, offer: Offer) -> bool:
    """Something is loaded, if only weights or out of sight, from what is offered or because it is."""
    timeline = run.timeline
    if offer.sign is Sign.START:
        return any(map(run.before, timeline.events(Kind.LOAD)))
    if offer.sign is Sign.COUNT:
        return any(timeline.follows(event.guard, offer.when) and event.guard != ALWAYS for event in _loading(run))
    its: Reach = Reach(lambda each: each in offer.values or (isinstance(each, Loaded) and its(each.event.path)))
    # Where only a resume leads to this loop, what is loaded in its place does nothing for it.
    when = run.loop.guard if offer.when != ALWAYS and timeline.follows(run.loop.guard, offer.when) else offer.when
    for event in _loading(run):
        given = _given(event)
        decides = timeline.depends(event.guard, its) or any(timeline.chosen_by(each, its) for each in given)
        if (decides or any(map(its, given))) and timeline.possible(event.guard, when):
            return True
    return False


def _loading(run: Run) -> Iterator[Event]:
    """The events that may put something stored into the run's state before it trains, or in its place."""
    first_update, training = run.updates[0].time, {loop for each in run.all_updates for loop in each.loops[-1:]}
    over_batches = {each.own for each in run.timeline.trace.passes if run.roles.of.get(each.source) == "loader"}
    # An optimizer holds nothing stored for being built on pretrained weights.
    live = {each.value for each in run.with_role("optimizer", "scheduler") if isinstance(each.value, Object)}
    is_loaded = Reach(run.checkpoints.is_read_in, live.__contains__)
    for event in run.timeline.events(Kind.RESTORE, Kind.LOAD, Kind.CALL, Kind.MUTATE, Kind.STORE, Kind.USE):
        given = [each for each in (event.subject, event.value, *(event.args or ())) if each]
        if event.kind is Kind.LOAD:
            loads = bool(event.traits & _BY_LIBRARY)
        elif (not run.before(event) and run.may_lead_to_loop(event)) or not training.isdisjoint(event.loops):
            loads = event.kind is Kind.RESTORE and event.time < first_update
        elif not over_batches.isdisjoint(event.loops):  # as in a validation before training
            loads = event.kind is Kind.RESTORE
        else:
            is_handed_state = event.kind is Kind.CALL and any(each in run.states for each in given)
            loads = event.kind is Kind.RESTORE or any(map(is_loaded, given)) or is_handed_state
        if loads:
            yield event
