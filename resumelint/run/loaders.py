"""The loaders that training draws its batches from: what orders them, and how a resume finds its place in them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from resumelint.run import rehearsals
from resumelint.run.answers import NO, Answer
from resumelint.run.core import Core
from resumelint.run.skips import Skip, find_skips, has_offset
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind, Loop, Pass
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.values import Carried, Object, Reach, Term, Turn, Value, constant, descendants, is_term

MAX_WRAPPERS = 3
POSITION_UNSEEN = Answer(None, why="its position is left to code that is not followed")


@dataclass
class Shuffle:
    """One way in which a loader's order is random."""

    guard: Guard
    generator: Value
    """The generator that the order is drawn from; it may be torch's global one."""
    sampler: State | None
    """None where the loader was given `shuffle=True`."""


@dataclass(eq=False)
class Loader:
    """A loader that training draws from, with all of training's passes over it."""

    run: Core
    state: State
    passes: list[Pass]

    @cached_property
    def guard(self) -> Guard:
        return self.run.logic.any(each.taken.guard for each in self.passes)

    @cached_property
    def spans(self) -> list[Loop]:
        """The loops whose turns go through one pass: the batch loop."""
        return list(dict.fromkeys(loop for each in self.passes for loop in each.spans))

    @cached_property
    def epoch_loop(self) -> Loop | None:
        """The loop whose every turn begins a pass, unless its turns stand for restarts."""
        loops = [loop for loop in self.passes[0].taken.loops if loop in self.run.loops and loop not in self.spans]
        restarts = {loop for each in self.restores if rehearsals.carried_states(self.run, each) for loop in each.loops}
        return loops[-1] if loops and loops[-1] not in restarts else None

    @cached_property
    def repeats(self) -> bool:
        """The loader is gone through more than once."""
        reopened = any(
            each.opened.loops and each.opened.loops[-1] in self.spans and not each.own for each in self.passes
        )
        loop = self.epoch_loop
        return reopened or (loop is not None and not (loop.turn and constant(loop.limit) == 1))

    def _parts(self, owner: State, *names: str) -> list[tuple[Guard, State]]:
        timeline = self.run.timeline
        options = [option for name in names for option in timeline.options(owner.argument(name), self.guard)]
        return [(guard, self.run.states[value]) for guard, value in options if value in self.run.states]

    @cached_property
    def samplers(self) -> list[tuple[Guard, State]]:
        """Its samplers, and the samplers inside its batch samplers."""
        found = self._parts(self.state, "sampler", "batch_sampler")
        for guard, outer in list(found):
            found += [(self.run.logic.both(guard, inner), state) for inner, state in self._parts(outer, "sampler")]
        given = (self.state.argument(name) for name in ("sampler", "batch_sampler"))
        hidden = [each for value in given for each in self._within_wrappers(value, self.guard, depth=0)]
        return found + [(guard, state) for guard, state in hidden if all(state is not known for _, known in found)]

    def _within_wrappers(self, value: Value | None, guard: Guard, depth: int) -> Iterator[tuple[Guard, State]]:
        """The samplers that take `set_epoch`, inside whatever wraps them."""
        for condition, option in self.run.timeline.options(value, guard) if depth <= MAX_WRAPPERS else ():
            state = self.run.states.get(option)
            if state and state.has("ordered-by-epoch"):
                yield condition, state
            elif isinstance(option, Object) and not option.opaque and (state is None or state.role != "dataset"):
                for arg in option.args:
                    yield from self._within_wrappers(arg, condition, depth + 1)

    @cached_property
    def datasets(self) -> list[tuple[Guard, State]]:
        """Its dataset; the source itself where a dataset is iterated with no loader."""
        return [(ALWAYS, self.state)] if self.state.role == "dataset" else self._parts(self.state, "dataset")

    @property
    def parts(self) -> list[State]:
        return list(dict.fromkeys([self.state, *(state for _, state in self.samplers + self.datasets)]))

    @cached_property
    def workers(self) -> Guard:
        """The condition under which it has worker processes."""
        count = self.state.argument("num_workers")
        by_machine = isinstance(count, Term) and any(
            getattr(part, "name", "").endswith("cpu_count") for part in descendants(count)
        )
        return ALWAYS if by_machine else self.run.timeline.true(count)

    @cached_property
    def prepared(self) -> Event | None:
        return next(iter(self.run.timeline.about(self.state.value, Kind.PREPARE)), None)

    def prepared_with(self, slot: str) -> Guard:
        """The condition under which the library that prepared it has this option on."""
        timeline, logic = self.run.timeline, self.run.logic
        calls = timeline.about(self.state.value, Kind.PREPARE)
        return logic.any(logic.both(call.guard, timeline.true((call.given or {}).get(slot))) for call in calls)

    def manager_has(self, trait: str) -> bool:
        manager = self.prepared.value if self.prepared else None
        return isinstance(manager, Object) and manager.model is not None and trait in manager.model.traits

    @cached_property
    def shuffles(self) -> list[Shuffle]:
        """The ways in which a generator decides its order."""
        timeline, logic = self.run.timeline, self.run.logic
        cases: list[tuple[Guard, State, State | None]] = [
            (timeline.true(self.state.argument("shuffle")), self.state, None)
        ]
        cases += [(guard, sampler, sampler) for guard, sampler in self.samplers if sampler.has("random")]
        found = []
        for guard, owner, sampler in cases:
            for condition, given in timeline.options(_generator(owner) or timeline.none, guard):
                if timeline.possible(condition, self.guard) and owner.arguments_known:
                    generator = timeline.rng("torch") if given is timeline.none else given
                    found.append(Shuffle(logic.both(condition, self.guard), generator, sampler))
        return found

    def seeded_each_epoch(self, generator: Value) -> bool:
        """Every pass begins by seeding this generator."""
        seeds = [seed for seed in self.run.timeline.about(generator, Kind.SEED) if self.run.inside(seed)]
        return any(seed.time < each.taken.time or "generator" in seed.modes for seed in seeds for each in self.passes)

    def epoch_settings(self, target: Value) -> list[Event]:
        """The calls of `set_epoch` on the loader or a view of it that come before training takes a batch."""
        calls = self.run.timeline.about(target, Kind.SET_EPOCH)
        return [call for call in calls if call.time < max(each.taken.time for each in self.passes)]

    def is_mid_epoch(self, event: Event) -> bool:
        """It can happen with the pass unfinished."""
        spans = [loop for loop in self.spans if self._lasts_one_pass(loop)] or self.spans
        within = not {*event.loops, *self.run.cut_short_at(event)}.isdisjoint(spans)
        if not within or not self.run.timeline.possible(event.guard, self.guard):
            return False
        return not self.is_on_last_batch(event) and not self._follows_exhaustion(event)

    def _lasts_one_pass(self, loop: Loop) -> bool:
        """`for _ in range(len(loader))`, or `range(len(dataset) // size)`, takes an epoch from a lasting iterator."""
        timeline = self.run.timeline
        datasets = {*timeline.values(self.state.argument("dataset"))}

        def is_dataset(value: Value) -> bool:
            return value in datasets or (is_term(value, "attr") and "dataset" in map(constant, value.parts()))

        def is_batch_count(limit: Value) -> bool:
            total = next(iter(limit.parts())) if is_term(limit, "//") else Value()
            measured = [each for part in total.parts() for each in timeline.values(part) if is_term(total, "len")]
            return self.is_length(limit) or any(map(is_dataset, measured))

        is_inner = bool(loop.turn) and any(each in self.spans for each in loop.outer)
        return is_inner and any(map(is_batch_count, timeline.values(loop.limit)))

    def _follows_exhaustion(self, event: Event) -> bool:
        """It is in the handler for an iterator that has run out."""
        timeline = self.run.timeline
        return any(
            atom.term.op == "fails"
            and constant(atom.term.args[0]) == "StopIteration"
            and timeline.follows(event.guard, atom.holds)
            for atom in timeline.tests(event.guard)
        )

    def is_on_last_batch(self, event: Event) -> bool:
        """It is in the batch loop, under a test that picks out the epoch's last batch."""
        timeline = self.run.timeline
        if not any(loop in event.loops for loop in self.spans):
            return False
        if any(timeline.follows(event.guard, timeline.true(last)) for last in timeline.terms("last_batch")):
            return True
        tests = [atom for atom in timeline.tests(event.guard, self.run.loop.guard) if self._marks_boundary(atom.term)]
        if not tests:
            return False
        at_boundary = [atom.holds if atom.term.op == "==" else timeline.logic.negate(atom.holds) for atom in tests]
        return timeline.follows(event.guard, timeline.logic.any(at_boundary))

    def _marks_boundary(self, test: Value) -> bool:
        length = Reach(
            self.is_length, lambda value: not is_term(value, "+", "-", "%") and not hasattr(value, "options")
        )
        if not is_term(test, "==", "true", "<") or not self.run.timeline.varies(test):
            return False
        args = list(test.parts())
        if is_term(test, "<"):
            indexes = {index for each in self.passes for _, index in each.numbering}
            return length(args[1]) and Reach(indexes.__contains__, lambda value: not is_term(value, "+"))(args[0])
        remainder = is_term(args[0], "%") and self._is_whole_epochs(list(args[0].parts())[1], length)
        return (remainder and is_term(test, "true")) or (
            is_term(test, "==") and not remainder and any(map(length, args))
        )

    def _is_whole_epochs(self, period: Value, length: Reach) -> bool:
        factors = list(period.parts()) if is_term(period, "*") else [period]
        return any(map(length, factors)) and not any(isinstance(constant(each), float) for each in factors)

    def is_length(self, value: Value) -> bool:
        return is_term(value, "len") and self.state.value in self.run.timeline.values(next(iter(value.parts())))

    @cached_property
    def mid_saves(self) -> list[Event]:
        """The checkpoints that a resume may read and that fall inside a pass."""
        return [save for save in self.run.resume_saves if self.is_mid_epoch(save)]

    @cached_property
    def restores(self) -> list[Event]:
        """Where its position is put back: into the loader, or into its sampler or dataset."""
        return [
            event
            for part in self.parts
            for event in part.restores
            if self.run.timeline.possible(event.guard, self.guard)
        ]

    @cached_property
    def restored_guard(self) -> Guard:
        logic = self.run.logic
        return logic.any(logic.both(event.guard, event.for_loaders) for event in self.restores)

    @cached_property
    def captures(self) -> list[Event]:
        """Where the state that is later restored is taken."""
        saved = [entry.value.event for part in self.parts for _, entry in part.saves if hasattr(entry.value, "event")]
        held = [each.event for event in self.restores for each in self.run.states_in(event.value)]
        return list(dict.fromkeys([*saved, *held]))

    @cached_property
    def resumes_mid_epoch(self) -> bool:
        """Its restored state can stand inside a pass."""
        if not self.restores or self.drained:
            return False
        if any(rehearsals.stands_inside_a_pass(self.run.timeline, capture) for capture in self.rehearsed):
            return True
        return any(self.is_mid_epoch(capture) for capture in self.captures if capture not in self.rehearsed)

    @cached_property
    def rehearsed(self) -> list[Event]:
        """Where this very process takes the state that it then restores."""
        finders = (rehearsals.states_behind, rehearsals.carried_states)
        return [state.event for event in self.restores for find in finders for state in find(self.run, event)]

    def may_resume_at(self, number: Value) -> bool:
        """A script that cuts the pass short itself knows how far it came, and may well spell that out."""
        timeline, position = self.run.timeline, constant(number)
        taken = [each for event in self.rehearsed for each in rehearsals.passes_before(timeline, event.subject, event)]
        if not taken or any(self.run.inside(each.taken) for each in taken) or not isinstance(position, int):
            return False
        return position > 1 or (position == 1 and len(taken) == 1 and not taken[0].spans)

    def is_offset_by_hand(self, index: Value) -> bool:
        """The script adds to the index how far it came in the pass that it cut short."""
        counted = Reach(lambda value: isinstance(value, Turn | Carried) and value.loop.end <= self.run.loop.start)
        added = [arg for term in self.run.timeline.terms("+") if index in term.args for arg in term.args]
        return bool(self.rehearsed) and any(self.may_resume_at(arg) or counted(arg) for arg in added)

    @cached_property
    def loses_pass_count(self) -> bool:
        """The run that was saved had finished passes that the resumed loader has not made."""
        run, timeline = self.run, self.run.timeline
        if run.saves or not run.checkpoints.saves:
            return self.repeats
        return any(
            each.source is not self.state.value or not timeline.possible(each.taken.guard, run.resuming)
            for save in run.checkpoints.saves
            for prepared in timeline.events(Kind.PREPARE)
            for each in rehearsals.passes_before(timeline, prepared.subject, save)
        )

    @cached_property
    def replays_epochs(self) -> bool:
        """A resume goes through one whole pass for each finished epoch, and does nothing with the batches."""
        run, timeline = self.run, self.run.timeline
        if not run.updates:
            idle = (each for each in self.passes[:-1] if not rehearsals.is_looked_at(timeline, each.item))
            return any(rehearsals.runs_out(timeline, each) for each in idle)
        return any(
            run.progress(loop.limit)
            if loop not in run.loops
            else timeline.depends(each.taken.guard, run.progress, loop.guard)
            for each in self.side_passes
            if each.own and rehearsals.runs_out(timeline, each) and each.taken.time < self.passes[-1].taken.time
            for loop in each.own.outer[-1:]
        )

    @cached_property
    def side_passes(self) -> list[Pass]:
        """Passes over the same loader that do not train: peeks, skipping, draining."""
        timeline = self.run.timeline
        return [
            each
            for each in timeline.trace.passes
            if each.source is self.state.value and each not in self.passes and timeline.possible(each.taken.guard)
        ]

    @cached_property
    def drained(self) -> bool:
        """After the restore, the rest of the pass is thrown away on purpose."""
        return any(
            rehearsals.runs_out(self.run.timeline, each)
            and any(restore.time < each.taken.time < self.run.loop.start for restore in self.restores)
            for each in self.side_passes
        )

    @cached_property
    def skips(self) -> list[Skip]:
        return find_skips(self.run, self.passes, self.side_passes)

    @cached_property
    def offset(self) -> bool:
        """The loader is built, seeded or moved from the restored progress, in some way of the user's own."""
        return has_offset(self.run, self.state.value, [shuffle.generator for shuffle in self.shuffles])

    @property
    def position_kept(self) -> Answer:
        """Whether a resume finds its place in the data again: from saved state, by skipping, or by an offset."""
        ways: list[Event | Skip] = [*self.restores, *self.skips]
        if ways or self.offset:
            return Answer(True, ways[0].place if ways else self.state.built)
        return POSITION_UNSEEN if self.hidden else NO

    @property
    def hidden(self) -> bool:
        """Code that is not in sight may keep its position."""
        unseen = self.run.logic.any(guard for guard, state in self.samplers if state.hidden)
        return self.state.hidden or (unseen != NEVER and self.run.timeline.follows(self.guard, unseen))


def _generator(owner: State) -> Value | None:
    """What a sampler was last given to draw from. A loader hands its own to its sampler once, as it is built."""
    cell = (owner.value.attrs or {}).get("generator") if owner.role == "sampler" else None
    return cell.writes[-1].value if cell and cell.writes else owner.argument("generator")


def find_loaders(run: Core) -> list[Loader]:
    timeline = run.timeline
    losses = [event.value for event in run.events(Kind.BACKWARD)]
    by_source: dict[Value, list[Pass]] = {}
    for each in timeline.trace.passes:
        state = run.states.get(each.source)
        if state is None or "data" in each.taken.modes or not timeline.possible(each.taken.guard):
            continue
        if "no_grad" in each.taken.modes and (each.own or each.item not in run.loss_parts):
            continue
        if run.trains and each.taken.time > run.loop.end and not run.inside(each.taken):
            continue
        if state.role not in ("loader", "dataset", "custom") and run.updates:
            continue
        if not run.updates:
            trains = rehearsals.follows_restore(timeline, each)
            trains = trains or _restores_dataset(run, state) or (bool(state.saves) and run.inside(each.taken))
            trains = trains and not _is_peek(run, each)
        elif not any(run.trains_in(loop) for loop in each.spans if loop in run.loops):
            trains = False
        else:
            reaches_loss = each.item in run.loss_parts
            known = state.model is not None or bool(timeline.about(each.source, Kind.PREPARE, Kind.CAPTURE))
            trains = reaches_loss or (known and each.own is not None and run.trains_in(each.own))
            trains = trains or (known and _feeds_every_update(run, each))
            trains = trains or (known and (not losses or bool(timeline.about(each.source, Kind.RESTORE))))
        if trains:
            by_source.setdefault(each.source, []).append(each)
    return [Loader(run, run.states[source], passes) for source, passes in by_source.items()]


def _is_peek(run: Core, each: Pass) -> bool:
    """One item is taken from an iterator of its own, and then a loop goes over the source anew."""
    later = [
        other
        for other in run.timeline.trace.passes
        if other.source is each.source and other.taken.time > each.taken.time
    ]
    if each.spans or not later or not later[0].own or later[0].opened is each.opened:
        return False
    between = run.timeline.about(each.source, Kind.RESTORE, Kind.CAPTURE)
    return not any(each.taken.time < event.time < later[0].taken.time for event in between)


def _feeds_every_update(run: Core, each: Pass) -> bool:
    """An item is taken for each backward pass, though it cannot be traced to the loss."""
    backward = [event for event in run.events(Kind.BACKWARD) if event.loops[-1] in each.spans]
    return any(run.timeline.follows(event.guard, each.taken.guard) for event in backward)


def _restores_dataset(run: Core, loader: State) -> bool:
    return any(run.timeline.about(value, Kind.RESTORE) for value in run.timeline.values(loader.argument("dataset")))
