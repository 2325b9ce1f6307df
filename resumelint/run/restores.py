"""Which restores put back stored state before training, and which of them make a run a resumed one."""

from collections.abc import Iterator

from resumelint.project.key_roles import role_of_number
from resumelint.run.checkpoints import Origin, is_text
from resumelint.run.fits import fit_of, signs_in
from resumelint.run.paths import Match, file_name, is_literal
from resumelint.run.progress import is_cut_from_text, name_parts
from resumelint.run.rehearsals import carried_states
from resumelint.run.shadows import shadowing_writes
from resumelint.run.states import contents, sources
from resumelint.run.training import Training
from resumelint.run.unset_starts import is_resumed_without_start
from resumelint.trace.events import Entry, Event, Kind
from resumelint.trace.logic import Guard
from resumelint.trace.values import (
    Carried,
    Choice,
    Const,
    Loaded,
    Object,
    Reach,
    Snapshot,
    Turn,
    Value,
    constant,
    descendants,
    is_term,
)

WEIGHTS = ("model", "ema", "custom")


def is_resume_restore(run: Training, event: Event) -> bool:
    """It puts back stored state before training goes on."""
    updates = (each.time for each in run.updates if not _only_shapes_layers(run, each))
    first_update = next(updates, len(run.timeline.trace.events))
    if event.time >= first_update or not run.may_lead_to_loop(event) or _training_between(run, event):
        return False
    values = [value for value in run.timeline.values(event.value, event.guard) if not isinstance(value, Const)]
    return any(run.checkpoints.origins(value) or _is_stored(run, value, event) for value in values)


def _only_shapes_layers(run: Training, update: Event) -> bool:
    """A backward pass on the first batch alone, before the one that trains, as to give lazy layers their sizes."""
    if update.kind is not Kind.BACKWARD or not update.loops:
        return False
    if not any(each.kind is Kind.BACKWARD and each.time > update.time for each in run.updates):
        return False
    tests = (atom for atom in run.timeline.tests(update.guard, run.loop.guard) if atom.term.op == "==")
    return any(
        isinstance(turn, Turn) and turn.loop is update.loops[-1] and other is turn.first
        for atom in tests
        if run.timeline.follows(update.guard, atom.holds)
        for turn, other in (atom.term.args, atom.term.args[::-1])
    )


def _is_stored(run: Training, value: Value, restore: Event) -> bool:
    """Copying the weights that are being trained into an average or a target restores nothing."""
    if _is_untouched(run, value, restore):
        return False
    owners = [state.owner for state in run.states_in(value) if state.owner is not restore.subject]
    if owners and run.roles.of.get(restore.subject or Value()) in WEIGHTS:
        return not all(map(run.roles.is_trained, owners))
    return value.tracked or bool(run.states_in(value))


def _is_untouched(run: Training, value: Value, restore: Event) -> bool:
    """A new optimizer is given its own state back, and nothing was loaded into that in between."""
    if not isinstance(value, Snapshot) or value.owner is not restore.subject or value.attrs or value.absorbed:
        return False
    timeline = run.timeline
    if run.roles.of.get(value.owner) != "optimizer":
        return False
    filled = (entry.value for load in timeline.events(Kind.LOAD) for entry in load.entries)
    handed = (arg for call in timeline.events(Kind.CALL) for arg in call.args or () if arg.tracked)
    return value not in filled and value not in contents(*handed)


def _training_between(run: Training, event: Event) -> bool:
    between = [each for each in run.all_updates if event.time < each.time < run.loop.start]
    if not between:
        return False
    # The exits stay apart: one condition for all of them can be vast, while a way past them is soon found.
    timeline, negate = run.timeline, run.logic.negate
    exits = (each.guard for each in timeline.notes("exit") if run.before(each))
    going_on = [run.loop.guard, *(negate(guard) for guard in exits if timeline.possible(guard, run.loop.guard))]
    if all(each.kind is Kind.BACKWARD for each in between):  # gradients that an option has measured train nothing
        return any(not timeline.possible(event.guard, negate(each.guard), *going_on) for each in between)
    return any(timeline.possible(each.guard, *going_on) for each in between)


def signs_of_resuming(run: Training) -> list[tuple[Event, list[Value]]]:
    """The restores that make this a resume, each with the loaded checkpoints that it reads."""
    if fit := fit_of(run):
        return signs_in(fit)
    found: list[tuple[Event, list[Value]]] = []
    starts = parsed_starts(run)
    for state in run.states.values():
        if state.role == "generator" and not any(run.inside(save) for save, _ in state.saves):
            continue  # it comes with a cache of the data
        for event in state.restores:
            roots = [origin.root for origin in run.checkpoints.origins(event.value, event.guard)]
            if state.role in WEIGHTS:
                roots = [
                    root
                    for root in roots
                    if _is_own_checkpoint(run, root)
                    or _names_start(run, root, event, starts)
                    or _comes_with_progress(run, event, state.built_guard)
                    or is_resumed_without_start(run, root, event)
                    if not _is_read_back(run, root)
                ]
                if not roots:
                    continue
            # Putting a generator back as it was a moment ago is common, and has nothing to do with resuming.
            if roots or (
                state.role not in ("rng", "generator") and (run.states_in(event.value) or carried_states(run, event))
            ):
                found.append((event, roots))
    found += _copies_into_weights(run, starts)
    for load in filter(run.before, run.timeline.events(Kind.LOAD)):
        by_library = run.checkpoints.partner(load) in run.saves or load.traits & {"registry", "managed"}
        if load.value and by_library and run.may_lead_to_loop(load):
            found.append((load, [load.value]))
    found = found or list(_carried_on(run))
    return [(event, roots) for event, roots in found if not any(_is_warm_start(run, root) for root in roots)]


def _carried_on(run: Training) -> Iterator[tuple[Event, list[Value]]]:
    """It goes on from a count, or the like, that an earlier run has left in a file, and saves its optimizer, or its
    weights in that very file.

    A record score is left out, as runs that each start afresh may well compete for it.
    """
    checkpoints = run.checkpoints
    saves_optimizer = any(run.inside(save) for each in run.with_role("optimizer") for save, _ in each.saves)
    with_weights = {save for each in run.with_role("model") for save, _ in each.saves}
    starts = [each.initial for each in run.timeline.trace.carried if each.loop is run.loop and each.updates]
    starts += [run.loop.turn.first] if run.loop.turn else []
    for origin in (origin for start in starts for origin in checkpoints.origins(start)):
        load, role = origin.load, role_of_number("".join(map(str, origin.keys[-1:])), advances=True)
        if load is None or not run.before(load) or role == "best":
            continue
        written = checkpoints.written(origin) if origin.keys else _saved_counts(run, origin.root)
        saves = [save for save, entry in written if run.inside(save) and run.timeline.varies(entry.value)]
        regular = [save for save in saves if saves_optimizer and not checkpoints.awaits_record(save)]
        regular += [save for save in saves if save in with_weights and _has_same_name(run, load, save)]
        if is_text(load):  # it may as well hold settings or results
            regular = [save for save in regular if role == "counter" and _has_same_name(run, load, save)]
        if any(role == "counter" or checkpoints.match(origin.root, save) is Match.YES for save in regular):
            yield load, [origin.root]


def _has_same_name(run: Training, load: Event, save: Event) -> bool:
    read, written = (set(map(file_name, run.checkpoints.paths.patterns(each.path))) for each in (load, save))
    return any(map(is_literal, read & written))


def _saved_counts(run: Training, root: Value) -> list[tuple[Event, Entry]]:
    """The entries of a file that hold a count which starts from that file, under whichever key it is read."""
    carried = [each for each in run.timeline.trace.carried if each.loop is run.loop and _counts_up(each)]
    counts = [each for each in carried if run.checkpoints.origins(each.initial) == [Origin(root, ())]]
    holds = Reach(counts.__contains__, lambda value: not (is_term(value, "+") or isinstance(value, Carried)))
    return [(save, entry) for save in run.checkpoints.sources(root) for entry in save.entries if holds(entry.value)]


def _counts_up(carried: Carried) -> bool:
    return any(1 in map(constant, (update.value or Value()).parts()) for update in carried.updates)


def _copies_into_weights(run: Training, starts: list[tuple[Event, Value]]) -> Iterator[tuple[Event, list[Value]]]:
    """`weight.copy_(saved[name])`, from a checkpoint of this loop's."""
    for event in filter(run.before, run.timeline.events(Kind.MUTATE)):
        is_weight = any(run.roles.of.get(each) == "model" for each in sources(event.subject or Value()))
        origins = (origin for arg in event.args or () for origin in run.checkpoints.origins(arg, event.guard))
        roots = [origin.root for origin in origins if origin.keys]  # a file that is one tensor is a cache
        own = [
            root
            for root in roots
            if is_weight and (_is_own_checkpoint(run, root) or _names_start(run, root, event, starts))
        ]
        if own and run.may_lead_to_loop(event):
            yield event, own


def taken_again(run: Training, owner: Value) -> tuple[Event, Event] | None:
    """Its first restore, and where its state is taken after that, if only in the next turn of a loop."""
    rebuilt_in = owner.built.loops if isinstance(owner, Object) else ()
    restores = run.timeline.about(owner, Kind.RESTORE)
    for restore in [each for each in restores if run.timeline.possible(each.for_loaders)][:1]:
        for capture in run.timeline.about(owner, Kind.CAPTURE):
            if capture.time > restore.time or set(capture.loops).intersection(restore.loops).difference(rebuilt_in):
                return restore, capture
    return None


def _comes_with_progress(run: Training, restore: Event, built: Guard) -> bool:
    """Just when these weights are loaded, the loop's own record of its progress is read."""
    follows, both = run.timeline.follows, run.logic.both
    loads = [load for load in run.timeline.events(Kind.LOAD) if is_text(load) and run.before(load)]
    whens = {load.value: both(load.guard, built) for load in loads if load.value}
    records = (record for record, when in whens.items() if when and follows(when, restore.guard))
    is_read = any(_is_own_checkpoint(run, record) and run.checkpoints.keys_read(record) for record in records)
    return is_read and not follows(both(run.loop.guard, built), restore.guard)


def _is_own_checkpoint(run: Training, root: Value) -> bool:
    """Weights alone resume training only if they come from where this loop, and no earlier one, saves them."""
    saves = run.checkpoints.sources(root)
    if any(run.before(save) and run.checkpoints.match(root, save) is Match.YES for save in saves if save.loops):
        return False
    return any(map(run.inside, saves)) and run.checkpoints.is_own(root)


def _is_read_back(run: Training, root: Value) -> bool:
    """Every launch, the first too, reads from where it, or its main process, has just written."""
    timeline, checkpoints = run.timeline, run.checkpoints
    if not isinstance(root, Loaded) or not timeline.follows(run.loop.guard, root.event.guard):
        return False
    return any(
        all(timeline.ranked(atom.term) for atom in timeline.tests(save.guard, root.event.guard))
        for save in checkpoints.saves
        if save.time < root.event.time and checkpoints.match(root, save) is Match.YES
    )


def _is_warm_start(run: Training, root: Value) -> bool:
    """A library is told to leave the optimizer out, and the script reads no progress from what it gives."""
    is_partial = isinstance(root, Loaded) and "leaves-optimizer" in root.event.traits
    return is_partial and not any(isinstance(key, str) for key in run.checkpoints.keys_read(root))


def _names_start(run: Training, root: Value, restore: Event, starts: list[tuple[Event, Value]]) -> bool:
    """Training counts on from a number in the name of this file, or from one that is parsed just when it is loaded."""
    own = set(filter(run.inside, run.saves))
    if not starts or (own and isinstance(root, Loaded) and not any(_may_write(run, save, root) for save in own)):
        return False  # a file that the loop never writes holds weights to start from
    parts, follows = name_parts(root.event.path) if isinstance(root, Loaded) else set(), run.timeline.follows
    return any(
        parts & name_parts(number) or (follows(restore.guard, write.guard) and not follows(run.loop.guard, write.guard))
        for write, number in starts
    )


def _may_write(run: Training, save: Event, root: Loaded) -> bool:
    checkpoints = run.checkpoints
    return checkpoints.match(root, save) is not Match.NO or checkpoints.paths.is_in_folder(root.event.path, save)


def parsed_starts(run: Training) -> list[tuple[Event, Value]]:
    """The numbers that are cut out of a text and that the loop is to count on from, each with its assignment."""
    timeline, found = run.timeline, dict[Value, Event]()

    def is_other_matter(value: Value) -> bool:
        return not (is_term(value, "+", "-", "*", "//") or isinstance(value, Choice | Turn | Carried))

    numbers = set(filter(is_cut_from_text, timeline.terms("int")))
    has_number = Reach(numbers.__contains__, is_other_matter)
    for write in filter(run.before, timeline.events(Kind.ASSIGN)) if numbers else ():
        if write.value and has_number(write.value):
            for number in filter(numbers.__contains__, descendants(write.value, is_other_matter)):
                found.setdefault(number, write)
    if not found:
        return []
    ones = [each for each in timeline.trace.carried if each.loop is run.loop and _counts_up(each)]
    names = [part for save in filter(run.inside, run.saves) for part in name_parts(save.path)]
    offsets = [part for part in names if is_term(part, "+") and timeline.varies(part)]
    cells = [*run.loop.header_cells, *(each.cell for each in ones)]
    meant = [write.value for cell in cells for write in shadowing_writes(run, cell)]
    views = (view for each in timeline.trace.passes if run.inside(each.taken) for view in each.views)
    counts = [run.loop.turn, *ones, *offsets, *meant, *(view.amount for view in views if view.kind == "skip")]
    return [
        (write, each) for each, write in found.items() if any(map(Reach({each}.__contains__, is_other_matter), counts))
    ]
