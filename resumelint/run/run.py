"""A `Run`: one training loop, with its state, its checkpoints and its data. Rules ask their questions of this."""

from __future__ import annotations

from functools import cached_property

from resumelint.project.versions import Verdict, Versions
from resumelint.run.checkpoints import Checkpoints, is_text
from resumelint.run.counters import Counter, find_counters
from resumelint.run.ledger import fill_ledger, handed_over, may_restore_unseen
from resumelint.run.loaders import Loader, find_loaders
from resumelint.run.paths import Match
from resumelint.run.progress import find_progress
from resumelint.run.restores import WEIGHTS, signs_of_resuming
from resumelint.run.states import Roles, State
from resumelint.run.timeline import Timeline
from resumelint.trace.events import Event, Kind, Loop
from resumelint.trace.logic import ALWAYS, Guard
from resumelint.trace.values import (
    Carried,
    Const,
    Function,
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


class Run:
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
        later = [save for save in checkpoints.saves if save.time >= loop.start and self._no_other_training(save)]
        self.saves = [save for save in later if not self._rewrites_finished_file(save)]
        """Everything that is written in the loop, on its interruption, or after it."""
        fill_ledger(self)

    def _no_other_training(self, event: Event) -> bool:
        return self.inside(event) or not any(self.loop.end <= each.time < event.time for each in self.all_updates)

    def _rewrites_finished_file(self, save: Event) -> bool:
        """After training, a checkpoint is read and written back, as to strip it for release."""
        return isinstance(save.value, Loaded) and save.value.event.time >= self.loop.end and not self.inside(save)

    def inside(self, event: Event) -> bool:
        """It happens in the loop, or when the loop is interrupted."""
        return self.loop in event.loops or self.loop in event.interrupts

    def before(self, event: Event) -> bool:
        return event.time < self.loop.start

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

    def restores_into(self, value: Value | None) -> bool:
        """On a resume, the value is computed from restored progress."""
        return any(self._restores(option, guard) for guard, option in self.timeline.options(value, self.resuming))

    def _restores(self, value: Value, guard: Guard) -> bool:
        if not self.progress(value):
            return False
        parts = list(value.parts()) if getattr(value, "op", "") in ("+", "-", "*", "//", "%") else []
        nested = (option for part in parts for option in self.timeline.options(part, guard))
        return not parts or any(self._restores(option, condition) for condition, option in nested)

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
        return [each for each in descendants(value) if isinstance(each, Snapshot)] if value else []

    @cached_property
    def _evidence(self) -> list[tuple[Event, list[Value]]]:
        return signs_of_resuming(self)

    @property
    def resumes(self) -> bool:
        return bool(self._evidence)

    @cached_property
    def resuming(self) -> Guard:
        """The condition under which the run is a resumed one."""
        state = [event for event, _ in self._evidence if self.roles.of.get(event.subject or Value()) not in WEIGHTS]
        direct = [event for event in state if event.kind is Kind.RESTORE]
        guard = self.logic.any(event.guard for event in direct or state or [event for event, _ in self._evidence])
        return self.logic.both(guard, self.loop.guard) or guard or ALWAYS

    @cached_property
    def loaded(self) -> list[Value]:
        """The checkpoints that a resume reads."""
        roots = [root for _, roots in self._evidence for root in roots]
        loads = [
            load for load in self.timeline.events(Kind.LOAD) if self.timeline.possible(load.guard, self.loop.guard)
        ]
        own = [load.value for load in loads if self.before(load) and load.value]
        extra = [root for root in own if self.progress(root) and self.checkpoints.is_own(root)] if roots else []
        return list(dict.fromkeys([*roots, *extra]))

    @cached_property
    def restore(self) -> Event | None:
        """The first restore of a resume."""
        return min((event for event, _ in self._evidence), key=lambda event: event.time, default=None)

    @cached_property
    def resume_saves(self) -> list[Event]:
        """The saves that a resume may read."""
        found: list[Event] = []
        for root in self.loaded:
            saves = [save for save in self.checkpoints.sources(root) if save in self.saves]
            sure = [save for save in saves if self.checkpoints.match(root, save) is Match.YES]
            read = self.checkpoints.keys_read(root)
            likely = [save for save in saves if save not in sure and self._looks_like_checkpoint(save, read)]
            found += (
                sure if sure and not read else [*sure, *likely] or [save for save in saves if self._holds_state(save)]
            )
        return sorted(set(found), key=lambda save: save.time)

    def _looks_like_checkpoint(self, save: Event, read: set[object]) -> bool:
        keys = {entry.keys[0] for entry in save.entries if entry.keys}
        return (bool(read) and 2 * len(keys & read) > len(read)) or len(keys & read) > 1

    @cached_property
    def checkpoint(self) -> Event | None:
        """The fullest of the saves that a resume may read; None if the run writes none in sight."""
        # A file of settings or results is not what the weights come from.
        saves = [
            save
            for save in self.resume_saves
            if not is_text(save) or any(isinstance(entry.value, Snapshot) for entry in save.entries)
        ]
        return max(
            saves,
            key=lambda save: (self._holds_state(save), self.inside(save), len(save.entries)),
            default=None,
        )

    def _holds_state(self, save: Event) -> bool:
        return any(
            self.states_in(entry.value) or entry.value.has_role or entry.value in self.states for entry in save.entries
        )

    @cached_property
    def loaders(self) -> list[Loader]:
        return find_loaders(self)

    @cached_property
    def counters(self) -> list[Counter]:
        return find_counters(self)

    @cached_property
    def loss_parts(self) -> set[Value]:
        """Everything that the loss is computed from."""
        found = set(descendants(self.timeline.term("any", *(e.value for e in self.events(Kind.BACKWARD) if e.value))))
        # A batch that is fetched in one turn may be used in the next.
        carried = [write.value for part in found if isinstance(part, Carried) for write in part.updates if write.value]
        return found | set(descendants(self.timeline.term("any", *carried)))

    @cached_property
    def escaped(self) -> dict[Value, Event]:
        """Every value that unseen code gets hold of, with the call that hands it over."""
        return {value: call for call in reversed(self.timeline.events(Kind.CALL)) for value in handed_over(self, call)}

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

    def method_text(self, instance: Object, name: str) -> str:
        method = instance.cls.member(name) if instance.cls else None
        return method.text if isinstance(method, Function) else ""

    def is_unknown(self, value: Value) -> bool:
        """It comes straight from code that is not in sight, and so may be anything."""
        if isinstance(value, Term) and value.op == "item":
            return type(value.args[0]) is Value and value in self.timeline.trace.names  # a parameter that nobody passes
        return type(value) is Value or (isinstance(value, Object) and value.opaque) or is_term(value, "name", "dynamic")

    def may_restore_unseen(self, state: State) -> bool:
        """Its saved state may get back into it in a way that is not a restore in sight."""
        return may_restore_unseen(self, state)

    def affected(self, behaviour: str) -> Verdict:
        """Whether the project's release of a library has a behaviour that its model lists under `affected`."""
        return self.versions.within(*self.timeline.trace.models.affected[behaviour])

    def affected_releases(self, behaviour: str) -> str:
        return "".join(self.timeline.trace.models.affected[behaviour])


def updates_in(timeline: Timeline, roles: Roles) -> list[Event]:
    steps = [event for event in timeline.events(Kind.STEP) if roles.of.get(event.subject or Value()) == "optimizer"]
    return sorted([*timeline.events(Kind.BACKWARD), *steps], key=lambda event: event.time)
