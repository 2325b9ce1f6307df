"""What only a resumed run reaches, and which tests of progress it has left behind."""

from collections.abc import Sequence
from functools import cache, cached_property

from resumelint.run.run import Run
from resumelint.run.timeline import is_resume_option
from resumelint.trace.algebra import Atom
from resumelint.trace.events import Event
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.values import Carried, Const, Loaded, Term, Turn, Value, constant, is_term, owners


class ResumePath:
    def __init__(self, run: Run) -> None:
        self._run, self._timeline, self._logic = run, run.timeline, run.logic
        self._loads = [root.event for root in run.loaded if isinstance(root, Loaded)]
        self._last_restore = max((each.time for state in run.states.values() for each in state.restores), default=0)
        self._is_within = cache(self._within)
        self.past = cache(self._past)
        self._is_count = cache(self._is_restored_count)

    def holds(self, event: Event) -> bool:
        """A resume reaches it, and a fresh start does not."""
        run = self._run
        if not run.has_loop:
            return run.before(event) and self._timeline.possible(event.guard, run.resuming)
        if self._branch != NEVER:
            return self._is_within(event.guard)
        # No condition tells the two apart, as where a missing file is caught.
        is_between = any(load.time < event.time <= self._last_restore for load in self._loads)
        is_given = run.before(event) and any(map(run.checkpoints.origin, event.args or ()))
        return (is_between or is_given) and self._timeline.possible(event.guard, run.resuming)

    def _within(self, guard: Guard) -> bool:
        return not self._logic.meet(guard, self._fresh) and self._logic.meet(guard, self._resumed)

    @cached_property
    def _resumed(self) -> Guard:
        return self._logic.both(self._timeline.world, self._run.resuming)

    @cached_property
    def _fresh(self) -> Guard:
        return self._logic.without(self._run.loop.guard, self._branch)

    @cached_property
    def _branch(self) -> Guard:
        """The widest condition that still means a resume: its option is set, or its checkpoint is read."""
        run, logic, found = self._run, self._logic, NEVER
        options = [
            side
            for atom in self._timeline.tests(run.resuming, run.loop.guard)
            if is_resume_option(atom.term.args[0])
            for side in (atom.holds, logic.negate(atom.holds))
            if logic.implies(run.resuming, side)
        ]
        for guard in (run.resuming, *(load.guard for load in self._loads if not self._is_aside(load)), *options):
            if not logic.implies(run.loop.guard, wider := logic.either(found, guard)):
                found = wider
        return found

    def _is_aside(self, load: Event) -> bool:
        """Resumes and fresh starts alike may make it or not, as that of a teacher's weights."""
        run, possible, negate = self._run, self._timeline.possible, self._logic.negate
        is_optional = possible(run.resuming, load.guard) and possible(run.resuming, negate(load.guard))
        return is_optional and possible(run.loop.guard, negate(run.resuming), load.guard)

    def late(self, writes: Sequence[Event], read: Guard = ALWAYS) -> Guard:
        """The condition of a resume that is past every step or epoch which the writes and the read single out."""
        found, tests = self._run.resuming, self._timeline.tests
        atoms = [atom for write in writes for atom in tests(write.guard)]
        # A read that recurs is reached sooner or later. Whether that is before a write that recurs cannot be told.
        recurs = any(is_term(atom.term.args[0], "%") for atom in atoms)
        atoms += [atom for atom in tests(read) if recurs or not is_term(atom.term.args[0], "%")]
        for side in dict.fromkeys(map(self.past, atoms)):
            found = self._timeline.all(found, side) or found
        return found

    def _past(self, atom: Atom) -> Guard:
        """How a test of restored progress comes out late in training; ALWAYS for any other test."""
        run, term, fails = self._run, atom.term, self._logic.negate(atom.holds)
        first, last = term.args[0], term.args[-1]
        if (term.op == "true" and self._is_count(first)) or (term.op == "true" and self._is_off_beat(first)):
            side = atom.holds
        elif term.op == "==" and constant(last) is None and isinstance(last, Const):
            return ALWAYS
        elif term.op in ("==", "<") and self._is_count(first) and self._is_mark(last):
            side = fails
        elif term.op in ("==", "<") and self._is_count(last) and self._is_mark(first):
            side = fails if term.op == "==" else atom.holds
        else:
            return ALWAYS
        # A test that ends training is never left behind.
        return side if any(self._timeline.possible(run.resuming, side, each.guard) for each in run.updates) else ALWAYS

    def _is_restored_count(self, value: Value) -> bool:
        """On a resume it is restored progress, or counts on from that."""
        options = self._timeline.values(value, self._run.resuming)
        return bool(options) and all(map(self._counts, options))

    def _counts(self, value: Value) -> bool:
        run = self._run
        if isinstance(value, Turn):
            return value.loop is run.loop and self._is_count(value.first)
        if isinstance(value, Carried):
            advances = all(is_term(each.value, "+") for each in value.updates if run.inside(each))
            return advances and self._is_count(value.initial)
        if isinstance(value, Term) and value.op in ("+", "-", "*", "int"):
            first, last = value.args[0], value.args[-1]
            if self._is_count(first):
                return value.op != "-" or isinstance(last, Const)
            if value.op != "-" and self._is_count(last):
                return True
        origin = run.checkpoints.origin(value)
        if origin is None:
            return is_term(value, "int") and run.progress(value)
        written = [entry.value for _, entry in run.checkpoints.written(origin) if entry.keys == origin.keys]
        return any(self._timeline.varies(each) and _is_sum(each) for each in written)

    def _is_mark(self, value: Value) -> bool:
        """A number, or a setting, that is the same in every launch."""
        if isinstance(value, Term) and value.op in ("+", "-", "*", "//"):
            return all(map(self._is_mark, value.args))
        if isinstance(value, Const):
            limit = constant(self._run.loop.limit)
            return isinstance(value.value, int | float) and not (isinstance(limit, int) and value.value == limit)
        is_limit = any(value in (limit, *limit.parts()) for loop in self._run.loops if (limit := loop.limit))
        return self._is_setting(value) and not is_limit

    def _is_off_beat(self, value: Value) -> bool:
        """`step % 100`, where a checkpoint is taken at every step."""
        if not (isinstance(value, Term) and value.op == "%" and self._run.updates and self._is_count(value.args[0])):
            return False
        run, period = self._run, constant(value.args[1])
        turns = {value.args[0].loop} if isinstance(value.args[0], Turn) else set(run.updates[0].loops)
        saves = [save for save in run.resume_saves if turns.issubset(save.loops)]
        is_regular = any(not self._timeline.depends(save.guard, self._timeline.varies) for save in saves)
        return type(period) is int and period > 1 and is_regular

    def _is_setting(self, value: Value) -> bool:
        *path, _ = owners(value)
        is_plain = all(is_term(each, "attr", "item") for each in path) and (bool(path) or type(value) is Value)
        return is_plain and not self._run.checkpoints.is_loaded(value) and not self._timeline.varies(value)

    def sure(self, event: Event, resume: Guard) -> Guard:
        """When such a resume gets to the event, however the tests come out that may be about resuming themselves."""
        run, logic = self._run, self._logic
        known = logic.both(self._timeline.world, resume)
        tests = self._timeline.tests(event.guard, run.resuming)
        free = logic.support(run.resuming, *(atom.holds for atom in tests if self._is_free(atom)))
        missed = logic.only_on(logic.without(known, event.guard), free)
        return self._timeline.all(resume, event.guard, logic.negate(missed))

    def _is_free(self, atom: Atom) -> bool:
        """The user chooses how it comes out, or it comes out both ways as training goes on."""
        term, timeline = atom.term, self._timeline
        if term.op in ("true", "==", "<") and all(isinstance(a, Const) or self._is_setting(a) for a in term.args):
            return True
        is_score = term.op == "<" and self.past(atom) == ALWAYS
        return timeline.ranked(term) or (timeline.varies(term) and (is_score or is_term(term.args[0], "%")))


def _is_sum(value: Value) -> bool:
    """A count, as against a score or a flag."""
    if isinstance(value, Carried):
        return all(is_term(each.value, "+") or isinstance(each.value, Carried | Turn) for each in value.updates)
    return isinstance(value, Turn) or (is_term(value, "+", "-") and any(map(_is_sum, value.parts())))
