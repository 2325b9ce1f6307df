"""A `Run`: one training loop, with its state, its checkpoints and its data. Rules ask their questions of this."""

from __future__ import annotations

from functools import cached_property

from resumelint.analysis.facts.checkpoints import Checkpoints, is_text
from resumelint.analysis.facts.counters import Counter, find_counters
from resumelint.analysis.facts.feeds import Feed, find_feeds
from resumelint.analysis.facts.formats import alternatives
from resumelint.analysis.facts.ledger import fill_ledger, handed_over, may_restore_unseen
from resumelint.analysis.facts.paths import Match
from resumelint.analysis.facts.scene import Scene
from resumelint.analysis.facts.things import Roles, Thing, contents
from resumelint.analysis.logic import ALWAYS, NEVER, Guard
from resumelint.analysis.trace import Event, Kind, Loop
from resumelint.analysis.values import (
    Carried,
    Const,
    Function,
    Loaded,
    Object,
    Reach,
    State,
    Term,
    Turn,
    Value,
    descendants,
    is_term,
)
from resumelint.analysis.walk.machine import Machine
from resumelint.project.versions import Verdict, Versions

_WEIGHTS = ("model", "ema", "custom")


class Run:
    def __init__(self, scene: Scene, roles: Roles, checkpoints: Checkpoints, loop: Loop, versions: Versions) -> None:
        self.scene = scene
        """The whole trace, with questions about conditions and values."""
        self.logic = scene.logic
        self.roles = roles
        self.checkpoints = checkpoints
        self.versions = versions
        self.loop = loop
        """The outermost loop of training."""
        self.loops = [each for each in scene.vm.all_loops if each is loop or loop in each.outer]
        self._all_updates = _updates(scene, roles)
        self.updates = [event for event in self._all_updates if self.inside(event)]
        """The backward passes and optimizer steps."""
        self._training = {each for event in self.updates for each in event.loops}
        self.things: dict[Value, Thing] = {value: roles.thing(value) for value in roles.of}
        later = [save for save in checkpoints.saves if save.time >= loop.start and self._no_other_training(save)]
        self.saves = later
        """Everything that is written in the loop, on its interruption, or after it."""
        fill_ledger(self)

    def _no_other_training(self, event: Event) -> bool:
        return self.inside(event) or not any(self.loop.end <= each.time < event.time for each in self._all_updates)

    def inside(self, event: Event) -> bool:
        """It happens in the loop, or when the loop is interrupted."""
        return self.loop in event.loops or self.loop in event.interrupts

    def before(self, event: Event) -> bool:
        return event.time < self.loop.start

    def events(self, *kinds: Kind) -> list[Event]:
        """The events of these kinds inside the loop, in order."""
        return [event for event in self.scene.events(*kinds) if self.loop in event.loops]

    def trains_in(self, loop: Loop) -> bool:
        return loop in self._training or (not self.updates and any(loop in save.loops for save in self.saves))

    @property
    def trains(self) -> bool:
        return self.trains_in(self.loop)

    def with_role(self, *roles: str) -> list[Thing]:
        return [thing for thing in self.things.values() if thing.role in roles]

    @property
    def progress(self) -> Reach:
        """Whether a value is computed from how far training had come."""
        return self.checkpoints.progress

    def restores_into(self, value: Value | None) -> bool:
        """On a resume, the value is computed from restored progress."""
        return any(self._restores(option, guard) for guard, option in self.scene.options(value, self.resuming))

    def _restores(self, value: Value, guard: Guard) -> bool:
        if not self.progress(value):
            return False
        parts = list(value.parts()) if getattr(value, "op", "") in ("+", "-", "*", "//", "%") else []
        nested = (option for part in parts for option in self.scene.options(part, guard))
        return not parts or any(self._restores(option, condition) for condition, option in nested)

    def counts_from_resume(self, value: Value | None) -> bool:
        """As `epoch - start_epoch` does: it is 0 again at every start."""
        differences = [part.args for part in descendants(value or Value()) if isinstance(part, Term) and part.op == "-"]
        return any(
            isinstance(turn, Turn) and start is turn.first and self.progress(start) for turn, start in differences
        )

    def states_in(self, value: Value | None) -> list[State]:
        """The state held in memory that a value is made of."""
        return [each for each in descendants(value) if isinstance(each, State)] if value else []

    def is_resume_restore(self, event: Event) -> bool:
        """It puts back stored state before training goes on."""
        first_update = self.updates[0].time if self.updates else len(self.scene.vm.events)
        if (
            event.time >= first_update
            or not self.scene.possible(event.guard, self.loop.guard)
            or self._training_between(event)
        ):
            return False
        values = [value for value in self.scene.values(event.value, event.guard) if not isinstance(value, Const)]
        return any(self.checkpoints.origins(value) or self._is_stored(value, event) for value in values)

    def _is_stored(self, value: Value, restore: Event) -> bool:
        """Copying the weights that are being trained into an average or a target restores nothing."""
        if self._is_untouched(value, restore):
            return False
        owners = [state.owner for state in self.states_in(value) if state.owner is not restore.subject]
        if owners and self.roles.of.get(restore.subject or Value()) in _WEIGHTS:
            return not all(map(self.roles.is_trained, owners))
        return value.tracked or bool(self.states_in(value))

    def _is_untouched(self, value: Value, restore: Event) -> bool:
        """A new optimizer is given its own state back, and nothing was loaded into that in between."""
        if not isinstance(value, State) or value.owner is not restore.subject or value.attrs or value.absorbed:
            return False
        filled = any(value is entry.value for load in self.scene.events(Kind.LOAD) for entry in load.entries)
        handed = any(
            value in contents(arg) for call in self.scene.events(Kind.CALL) for arg in call.args or () if arg.tracked
        )
        return self.roles.of.get(value.owner) == "optimizer" and not filled and not handed

    def _training_between(self, event: Event) -> bool:
        between = [each for each in self._all_updates if event.time < each.time < self.loop.start]
        if not between:
            return False
        going_on = self.logic.without(
            self.loop.guard, self.logic.any(each.guard for each in self.scene.notes("exit") if self.before(each))
        )
        return any(self.scene.possible(each.guard, going_on) for each in between)

    @cached_property
    def _evidence(self) -> list[tuple[Event, list[Value]]]:
        """The restores that make this a resume, each with the loaded checkpoints that it reads."""
        found: list[tuple[Event, list[Value]]] = []
        for thing in self.things.values():
            for event in thing.restores:
                roots = [origin.root for origin in self.checkpoints.origins(event.value, event.guard)]
                if thing.role in _WEIGHTS:
                    roots = [
                        root for root in roots if self._is_own_checkpoint(root) or self._comes_with_progress(event)
                    ]
                    if not roots:
                        continue
                # Putting a generator back as it was a moment ago is common, and has nothing to do with resuming.
                if roots or (thing.role not in ("rng", "generator") and self.states_in(event.value)):
                    found.append((event, roots))
        for load in filter(self.before, self.scene.events(Kind.LOAD)):
            partner = self.checkpoints.partner(load)
            if (
                load.value
                and self.scene.possible(load.guard, self.loop.guard)
                and (partner in self.saves or load.traits & {"registry", "managed"})
            ):
                found.append((load, [load.value]))
        return found

    def _comes_with_progress(self, restore: Event) -> bool:
        """Just when these weights are loaded, the loop's own record of its progress is read."""
        loads = [load for load in self.scene.events(Kind.LOAD) if is_text(load) and self.before(load) and load.value]
        return not self.scene.follows(self.loop.guard, restore.guard) and any(
            self.scene.follows(load.guard, restore.guard)
            and self._is_own_checkpoint(load.value or Value())
            and self.checkpoints.keys_read(load.value or Value())
            for load in loads
        )

    def _is_own_checkpoint(self, root: Value) -> bool:
        """Weights alone resume training only if they come from where this loop, and no earlier one, saves them."""
        saves = self.checkpoints.sources(root)
        if any(self.before(save) and self.checkpoints.match(root, save) is Match.YES for save in saves if save.loops):
            return False
        if not any(self.inside(save) for save in saves):
            return False
        return self.checkpoints.is_own(root)

    @property
    def resumes(self) -> bool:
        return bool(self._evidence)

    @cached_property
    def resuming(self) -> Guard:
        """The condition under which the run is a resumed one."""
        state = [event for event, _ in self._evidence if self.roles.of.get(event.subject or Value()) not in _WEIGHTS]
        direct = [event for event in state if event.kind is Kind.RESTORE]
        guard = self.logic.any(event.guard for event in direct or state or [event for event, _ in self._evidence])
        return self.logic.both(guard, self.loop.guard) or guard or ALWAYS

    @cached_property
    def loaded(self) -> list[Value]:
        """The checkpoints that a resume reads."""
        roots = [root for _, roots in self._evidence for root in roots]
        own = [load.value for load in self.scene.events(Kind.LOAD) if self.before(load) and load.value]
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
            if not is_text(save) or any(isinstance(entry.value, State) for entry in save.entries)
        ]
        return max(
            saves,
            key=lambda save: (self._holds_state(save), self.inside(save), len(save.entries)),
            default=None,
        )

    def _holds_state(self, save: Event) -> bool:
        return any(
            self.states_in(entry.value) or entry.value.has_role or entry.value in self.things for entry in save.entries
        )

    @cached_property
    def feeds(self) -> list[Feed]:
        return find_feeds(self)

    @cached_property
    def counters(self) -> list[Counter]:
        return find_counters(self)

    @cached_property
    def loss_parts(self) -> set[Value]:
        """Everything that the loss is computed from."""
        found = set(descendants(self.scene.vm.term("any", *(e.value for e in self.events(Kind.BACKWARD) if e.value))))
        # A batch that is fetched in one turn may be used in the next.
        carried = [write.value for part in found if isinstance(part, Carried) for write in part.updates if write.value]
        return found | set(descendants(self.scene.vm.term("any", *carried)))

    @cached_property
    def escaped(self) -> dict[Value, Event]:
        """Every value that unseen code gets hold of, with the call that hands it over."""
        return {value: call for call in reversed(self.scene.events(Kind.CALL)) for value in handed_over(self, call)}

    @cached_property
    def several_processes(self) -> bool:
        return bool(self.scene.notes("several-processes")) or any(
            self.scene.ranked(atom.term) for atom in self.scene.vm.atoms
        )

    @cached_property
    def managed(self) -> Event | None:
        """The call of a library's trainer that runs this loop."""
        return next((fit for fit in self.scene.events(Kind.FIT) if fit.place.node is self.loop.place.node), None)

    @cached_property
    def savers(self) -> list[Object]:
        """The objects that tell a library's trainer how to save."""
        savers = (self.managed.given or {}).get("savers") if self.managed else None
        options = [option for part in savers.parts() for option in self.scene.values(part)] if savers else []
        return [each for each in options if isinstance(each, Object) and each.model]

    def method_text(self, instance: Object, name: str) -> str:
        method = instance.cls.member(name) if instance.cls else None
        return method.text if isinstance(method, Function) else ""

    def is_unknown(self, value: Value) -> bool:
        """It comes straight from code that is not in sight, and so may be anything."""
        if isinstance(value, Term) and value.op == "item":
            return type(value.args[0]) is Value and value in self.scene.vm.names  # a parameter that nobody passes
        return type(value) is Value or (isinstance(value, Object) and value.opaque) or is_term(value, "name", "dynamic")

    def may_restore_unseen(self, thing: Thing) -> bool:
        """Its saved state may get back into it in a way that is not a restore in sight."""
        return may_restore_unseen(self, thing)

    def affected(self, behaviour: str) -> Verdict:
        """Whether the project's release of a library has a behaviour that its model lists under `affected`."""
        return self.versions.within(*self.scene.vm.models.affected[behaviour])

    def affected_releases(self, behaviour: str) -> str:
        return "".join(self.scene.vm.models.affected[behaviour])


def _updates(scene: Scene, roles: Roles) -> list[Event]:
    steps = [event for event in scene.events(Kind.STEP) if roles.of.get(event.subject or Value()) == "optimizer"]
    return sorted([*scene.events(Kind.BACKWARD), *steps], key=lambda event: event.time)


def find_runs(vm: Machine, versions: Versions) -> list[Run]:
    """One run for each training loop of a walk. Without any, one run that stands for the walk as a whole.

    A loop with two formats of checkpoint has a run for each.
    """
    found: list[Run] = []
    for run in _runs_in(Scene(vm), versions):
        loads = [root.event for root in run.loaded if isinstance(root, Loaded)]
        worlds = alternatives(run.scene, [save for save in run.saves if run.inside(save)], loads)
        each_way = [each for world in worlds for each in _runs_in(Scene(vm, world), versions) if each.loop is run.loop]
        found += each_way or [run]
    return found


def _runs_in(scene: Scene, versions: Versions) -> list[Run]:
    vm = scene.vm
    roles = Roles(scene)
    checkpoints = Checkpoints(scene, roles)
    loops = [_outermost(scene, roles, event) for event in _updates(scene, roles)]
    if not any(loops):
        restored = {event.subject: event.time for event in reversed(scene.events(Kind.RESTORE))}
        later = [each for each in vm.passes if restored.get(each.source, len(vm.events)) < each.taken.time]
        saving = [each for each in later if any(each.own in save.loops for save in checkpoints.saves)]
        # Workers that are not in sight may do the training, and save and load their own part.
        kept = {event.subject for event in scene.events(Kind.CAPTURE)}
        remote = [
            each
            for each in vm.passes
            if each.source in kept
            and any(each.own in save.loops and checkpoints.partner(save) for save in checkpoints.saves)
        ]
        loops = [_outermost(scene, roles, each.taken) for each in saving or remote or later][:1]
    found = list(dict.fromkeys(filter(None, loops))) or [Loop(vm.place, (), ALWAYS, len(vm.events), len(vm.events))]
    return [Run(scene, roles, checkpoints, loop, versions) for loop in found if loop.guard != NEVER]


def _outermost(scene: Scene, roles: Roles, event: Event) -> Loop | None:
    """Its outermost loop, leaving out those that start training afresh, as over folds or seeds."""
    starts = [
        each
        for each in scene.events(Kind.BUILD, Kind.RESTORE)
        if each.time < event.time and roles.of.get(each.subject or Value()) == "optimizer"
    ]
    for loop in event.loops:
        if not any(loop in start.loops for start in starts):
            return loop
    return None
