"""A training loop with its resume: what is read, from which saves, and under what condition."""

from functools import cached_property

from resumelint.project.versions import Versions
from resumelint.run.checkpoints import Checkpoints, is_text
from resumelint.run.ledger import fill_ledger
from resumelint.run.paths import Match
from resumelint.run.restores import WEIGHTS, signs_of_resuming
from resumelint.run.states import Roles, State
from resumelint.run.timeline import Timeline
from resumelint.run.training import Training
from resumelint.run.unseen import Unseen
from resumelint.trace.events import Event, Kind, Loop
from resumelint.trace.logic import ALWAYS, Guard
from resumelint.trace.values import Object, Value


class Core(Training):
    """All of a `Run` but the facts that are built on this: its loaders, its counters and its answers."""

    def __init__(
        self, timeline: Timeline, roles: Roles, checkpoints: Checkpoints, loop: Loop, versions: Versions
    ) -> None:
        super().__init__(timeline, roles, checkpoints, loop, versions)
        fill_ledger(self)
        self._evidence = signs_of_resuming(self)
        self.unseen = Unseen(self, self.loaded)

    @property
    def resumes(self) -> bool:
        return bool(self._evidence)

    @cached_property
    def resuming(self) -> Guard:
        """The condition under which the run is a resumed one."""
        state = [event for event, _ in self._evidence if self.roles.of.get(event.subject or Value()) not in WEIGHTS]
        direct = [event for event in state if event.kind is Kind.RESTORE]
        guard = self.logic.any(event.guard for event in direct or state or [event for event, _ in self._evidence])
        apart = [event.guard for event, _ in self._evidence if self._is_in_another_trainer(event, direct, guard)]
        guard = self.logic.any([guard, *apart])
        return self.logic.both(guard, self.loop.guard) or guard or ALWAYS

    def _is_in_another_trainer(self, restore: Event, others: list[Event], resuming: Guard) -> bool:
        """An option picks one of several classes, and what resumes the others says nothing of this one."""
        trainer = restore.place.frame.receiver
        classes = {getattr(each.place.frame.receiver, "cls", None) for each in others}
        is_other = isinstance(trainer, Object) and trainer.cls not in classes
        return isinstance(trainer, Object) and is_other and not self.timeline.possible(trainer.built.guard, resuming)

    @cached_property
    def loaded(self) -> list[Value]:
        """The checkpoints that a resume reads."""
        roots = [root for _, roots in self._evidence for root in roots]
        loads = filter(self.may_lead_to_loop, self.timeline.events(Kind.LOAD))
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
        shared = len(save.keys & read)
        return 2 * shared > len(read) or shared > 1

    @cached_property
    def checkpoint(self) -> Event | None:
        """The fullest of the saves that a resume may read; None if the run writes none in sight."""
        # A file of settings or results is not what the weights come from.
        saves = [save for save in self.resume_saves if not is_text(save) or save.has_snapshot]
        return max(
            saves, key=lambda save: (self._holds_state(save), self.inside(save), len(save.entries)), default=None
        )

    def _holds_state(self, save: Event) -> bool:
        return any(
            self.states_in(entry.value) or entry.value.has_role or entry.value in self.states for entry in save.entries
        )

    def in_use(self, state: State) -> Guard:
        """The condition under which a resumed run uses the state."""
        return self.timeline.all(
            self.logic.any(event.guard for event in state.active), state.built_guard, self.resuming
        )

    def restores_into(self, value: Value | None) -> bool:
        """On a resume, the value is computed from restored progress."""
        return any(self._restores(option, guard) for guard, option in self.timeline.options(value, self.resuming))

    def _restores(self, value: Value, guard: Guard) -> bool:
        if not self.progress(value):
            return False
        parts = list(value.parts()) if getattr(value, "op", "") in ("+", "-", "*", "//", "%") else []
        nested = (option for part in parts for option in self.timeline.options(part, guard))
        return not parts or any(self._restores(option, condition) for condition, option in nested)
