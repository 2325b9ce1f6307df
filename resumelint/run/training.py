"""One training loop, and the events round it. Whether and how it resumes is worked out from this."""

from functools import cache, cached_property

from resumelint.project.summary import FileSummary
from resumelint.project.versions import Verdict, Versions
from resumelint.run.checkpoints import Checkpoints
from resumelint.run.paths import Match
from resumelint.run.progress import find_progress
from resumelint.run.states import Roles, State, parts_of
from resumelint.run.timeline import Timeline
from resumelint.trace.events import Event, Kind, Loop
from resumelint.trace.values import (
    Carried,
    Const,
    Loaded,
    Object,
    Reach,
    Snapshot,
    Term,
    Turn,
    Value,
    descendants,
    is_term,
)


class Training:
    surroundings: FileSummary | None = None
    """For a saver and a loader without their loop, their file. Anything else in it may have run before them."""

    def __init__(
        self, timeline: Timeline, roles: Roles, checkpoints: Checkpoints, loop: Loop, versions: Versions
    ) -> None:
        self.timeline = timeline
        """The whole trace, with questions about conditions and values."""
        self.logic = timeline.logic
        self.roles = roles
        self.checkpoints = checkpoints
        self.versions = versions
        self.loop = loop
        """The outermost loop of training."""
        self.loops = [each for each in timeline.trace.loops if each is loop or loop in each.outer]
        self.all_updates = updates_in(timeline, roles)
        self.updates = [event for event in self.all_updates if self.inside(event)]
        """The backward passes and optimizer steps."""
        self._training = {each for event in self.updates for each in event.loops}
        self.states: dict[Value, State] = {value: roles.state(value) for value in roles.of}
        self.owners = {member: state for state in self.states.values() for member in state.members}
        """The state that each value stands for."""
        self._snapshots = cache(lambda value: [each for each in descendants(value) if isinstance(each, Snapshot)])
        later = [save for save in checkpoints.saves if save.time >= loop.start and self._no_other_training(save)]
        self.saves = [save for save in later if not self.rewrites_finished_file(save)]
        """Everything that is written in the loop, on its interruption, or after it."""

    @property
    def has_loop(self) -> bool:
        """False where `loop` only stands in for one that is not in sight, and holds nothing but the saves."""
        return self.surroundings is None

    def _no_other_training(self, event: Event) -> bool:
        """It neither follows a later stage's training, nor is in that stage's loop."""
        own_loops = set(event.loops).difference(self.loop.outer)
        later = (each for each in self.all_updates if each.time >= self.loop.end)
        return self.inside(event) or not any(each.time < event.time or own_loops & set(each.loops) for each in later)

    def rewrites_finished_file(self, save: Event) -> bool:
        """After training, a checkpoint is read and written back, as to strip it for release."""
        value = save.value
        read = value.event if isinstance(value, Loaded) else None
        if isinstance(value, Object) and value.opaque:  # what unseen code gives for that very path
            is_its_file = any(self.checkpoints.paths.match(arg, save) is Match.YES for arg in value.args)
            read = value.built if is_its_file and not any(arg.tracked for arg in value.args) else None
        return read is not None and read.time >= self.loop.end and not self.inside(save)

    def inside(self, event: Event) -> bool:
        """It happens in the loop, or when the loop is interrupted."""
        return self.loop in event.loops or self.loop in event.interrupts

    def cut_short_at(self, event: Event) -> tuple[Loop, ...]:
        """The loops that may be unfinished at it. None, where a `finally` first holds the count against its limit."""
        if not event.interrupts or self.loop.turn is None:
            return event.interrupts
        limits = self.timeline.values(self.loop.limit)
        is_limit = Reach(lambda each: each is self.loop.limit or each in limits, lambda each: not is_term(each, "-"))
        for atom in self.timeline.tests(event.guard, self.loop.guard):
            if atom.term.op in ("<", "=="):
                first, second = atom.term.args
                is_counting = atom.term.op == "<" and self.timeline.varies(first)
                reached = self.logic.negate(atom.holds) if is_counting else atom.holds
                compares = any(self.timeline.varies(a) and is_limit(b) for a, b in ((first, second), (second, first)))
                if compares and self.timeline.follows(event.guard, reached):
                    return ()
        return event.interrupts

    def before(self, event: Event) -> bool:
        return event.time < self.loop.start

    def may_lead_to_loop(self, event: Event) -> bool:
        """It can happen in a run that trains."""
        return self.timeline.possible(event.guard, self.loop.guard)

    def events(self, *kinds: Kind) -> list[Event]:
        """The events of these kinds inside the loop, in order."""
        return [event for event in self.timeline.events(*kinds) if self.loop in event.loops]

    def trains_in(self, loop: Loop) -> bool:
        return loop in self._training or (not self.updates and any(loop in save.loops for save in self.saves))

    @property
    def trains(self) -> bool:
        return self.trains_in(self.loop)

    def with_role(self, *roles: str) -> list[State]:
        return [state for state in self.states.values() if state.role in roles]

    @cached_property
    def progress(self) -> Reach:
        """Whether a value is computed from how far training had come."""
        return find_progress(self.timeline, self.roles, self.checkpoints)

    def counts_from_resume(self, value: Value | None) -> bool:
        """It is 0 again at every start, as `epoch - start` is, or the variable of `range(epochs - start)`."""
        if isinstance(value, Turn) and isinstance(value.first, Const):
            return is_term(value.loop.limit, "-") and self.progress(value.loop.limit)
        differences = [part.args for part in descendants(value or Value()) if isinstance(part, Term) and part.op == "-"]
        return any(
            isinstance(turn, Turn) and start is turn.first and self.progress(start) for turn, start in differences
        )

    def states_in(self, value: Value | None) -> list[Snapshot]:
        """The state held in memory that a value is made of."""
        return list(self._snapshots(value)) if value else []

    @cached_property
    def loss_parts(self) -> set[Value]:
        """Everything that the loss is computed from."""
        found = parts_of(event.value for event in self.events(Kind.BACKWARD))
        # A batch that is fetched in one turn may be used in the next.
        return found | parts_of(write.value for part in found if isinstance(part, Carried) for write in part.updates)

    @cached_property
    def several_processes(self) -> bool:
        return bool(self.timeline.notes("several-processes")) or any(
            self.timeline.ranked(atom.term) for atom in self.timeline.trace.atoms
        )

    @cached_property
    def managed(self) -> Event | None:
        """The call of a library's trainer that runs this loop."""
        return next((fit for fit in self.timeline.events(Kind.FIT) if fit.place.node is self.loop.place.node), None)

    @cached_property
    def savers(self) -> list[Object]:
        """The objects that tell a library's trainer how to save."""
        savers = (self.managed.given or {}).get("savers") if self.managed else None
        options = [option for part in savers.parts() for option in self.timeline.values(part)] if savers else []
        return [each for each in options if isinstance(each, Object) and each.model]

    def affected(self, behaviour: str) -> Verdict:
        """Whether the project's release of a library has a behaviour that its model lists under `affected`."""
        library, specifier = self.timeline.trace.models.affected[behaviour]
        return self.versions.within(self.distribution(library), specifier)

    def distribution(self, library: str) -> str:
        """Of the names that a library is installed under, the one that the project declares."""
        names = (library, *self.timeline.trace.models.distributions.get(library, ()))
        return next((name for name in names if self.versions.within(name, "").origin), library)

    def affected_releases(self, behaviour: str) -> str:
        return "".join(self.timeline.trace.models.affected[behaviour])


def updates_in(timeline: Timeline, roles: Roles) -> list[Event]:
    steps = [event for event in timeline.events(Kind.STEP) if roles.of.get(event.subject or Value()) == "optimizer"]
    return sorted([*timeline.events(Kind.BACKWARD), *steps], key=lambda event: event.time)
