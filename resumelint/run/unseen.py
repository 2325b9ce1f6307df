"""Code that is not in sight: what it makes, what it gets hold of, and so what it may save or restore."""

from collections.abc import Iterable
from functools import cached_property

from resumelint.run.answers import NO, Answer, not_followed
from resumelint.run.callbacks import held_in, reached_by
from resumelint.run.checkpoints import is_text
from resumelint.run.context import may_follow
from resumelint.run.progress import name_parts
from resumelint.run.states import State, contents, sources
from resumelint.run.training import Training
from resumelint.trace.events import Entry, Event, Kind
from resumelint.trace.logic import ALWAYS, Guard
from resumelint.trace.values import (
    UNKNOWN_KEY,
    DictValue,
    External,
    ListValue,
    Loaded,
    Object,
    Reach,
    Snapshot,
    Term,
    Value,
    constant,
    descendants,
    is_term,
    owners,
)

_BY_LIBRARY = frozenset({"registry", "managed", "delegated"})


class Unseen:
    def __init__(self, run: Training, loaded: list[Value]) -> None:
        self._run, self._loaded = run, loaded
        self._handed = {call: given for call in run.timeline.events(Kind.CALL) if (given := _handed_over(run, call))}
        self._holders = {value: call for call, given in reversed(self._handed.items()) for value in given}
        for value, call in ((value, call) for call, given in self._handed.items() for value in given):
            state = run.owners.get(value.owner if isinstance(value, Snapshot) else value)
            if state and _only_samples(run, state, call):
                continue
            # Its state alone lets unseen code save it, and nothing more.
            if state and state.escape is None and not (isinstance(value, Snapshot) and state.saves):
                state.escape = call

    def gives(self, value: Value) -> bool:
        """It comes straight from such code, and so may be anything."""
        if isinstance(value, Term) and value.op == "item":  # a parameter that nobody passes
            return type(value.args[0]) is Value and value in self._run.timeline.trace.names
        return type(value) is Value or (isinstance(value, Object) and value.opaque) or is_term(value, "name", "dynamic")

    def feeds(self, value: Value) -> bool:
        """It is computed from something that such code gives."""
        return any(map(self.gives, descendants(value)))

    def made(self, value: Value) -> bool:
        """It comes from such code, directly or as a part of something that does."""
        return all(
            each.opaque
            if isinstance(each, Object)
            else type(each) in (Value, External) or is_term(each, "attr", "item")
            for each in owners(value)
        )

    def holds(self, value: Value) -> Event | None:
        """The first call that hands it the value."""
        return self._holders.get(value)

    def calls_with(self, value: Value) -> list[Event]:
        """All that do."""
        return [call for call, given in self._handed.items() if value in given] if value in self._holders else []

    @cached_property
    def checkpoint(self) -> Event | None:
        """The call that hands it the checkpoint which a resume reads."""
        return next(filter(None, map(self.holds, self._loaded)), None)

    @property
    def restores_all(self) -> bool:
        """It restores the checkpoint as a whole, and so may put back what nobody handed it, such as the generators."""
        return bool(self.checkpoint) or any(not isinstance(save.value, DictValue) for save, _ in self.managers)

    def manager(self, state: State) -> tuple[Event, Event] | None:
        """The `save` and `load` of a checkpoint manager that was given this state."""
        for save, load in self.managers:
            given = [*getattr(save.subject, "args", ()), *(save.args or ())]
            if state.value is save.subject or any(state.value in contents(arg) for arg in given):
                return save, load
        return None

    @cached_property
    def managers(self) -> list[tuple[Event, Event]]:
        """The `save` and `load` of each object that does both out of sight."""
        return [(save, load) for save in self._run.saves if (load := self._run.checkpoints.partner(save))]

    def saves(self, state: State) -> Answer:
        """Unknown if such code may save it, otherwise no."""
        if call := state.way_out:
            return not_followed("handed to", call.place)
        for save, _ in self.managers:
            if save.subject and save.subject in sources(state.value):
                return not_followed("saved by", save.place)
        if (fit := self._run.managed) and self._is_lent_by(fit, state):
            return not_followed("saved by", fit.place)
        return NO

    def _is_lent_by(self, fit: Event, state: State) -> bool:
        """The module asks for it, as with `self.optimizers()`, and so gets one of those that the trainer keeps."""
        lenders = {fit.subject, *self._run.timeline.values((fit.given or {}).get("model"))}
        return state.role in ("optimizer", "scheduler") and not lenders.isdisjoint(sources(state.value))

    def may_restore(self, state: State, when: Guard = ALWAYS) -> bool:
        """Before training, it or its saved state goes somewhere that we cannot follow."""
        run = self._run
        is_handed = state.escape and run.before(state.escape) and state.role != "model"
        is_open = is_handed or (state.escape and self._goes_with_optimizer(state))
        if is_open and not self._is_only_set_up(state) and not self._is_read_in_sight(state):
            return True
        if self._is_in_engine(state):
            return True
        its_state = self._saved_state_of(state)
        put_in = [extra for each in state.members if isinstance(each, DictValue) for extra in each.absorbed]
        if any(its_state(extra) or self._is_from_own_file(state, extra) for extra in put_in):
            return True
        return any(
            any(map(its_state, _could_reach(run, state, event)))
            and run.timeline.possible(event.guard, state.built_guard, when)
            for event in self._given_loaded
        )

    def _is_from_own_file(self, state: State, value: Value) -> bool:
        """It may be read from a file that holds nothing but the tensors of this dict."""
        checkpoints = self._run.checkpoints
        alone = {save for save, entry in state.saves if entry.keys == (UNKNOWN_KEY,)}
        return bool(alone) and any(alone & {*checkpoints.sources(each.root)} for each in checkpoints.origins(value))

    def _is_read_in_sight(self, state: State) -> bool:
        return self.has_no_part(self._handed_early(state), state.saves)

    def has_no_part(self, calls: Iterable[Event], saves: list[tuple[Event, Entry]]) -> bool:
        """The script itself resumes from the dict that holds these entries, and the calls play no part in that."""
        run, checkpoints = self._run, self._run.checkpoints
        holding = {save for save, entry in saves if entry.keys and not save.traits & _BY_LIBRARY}
        roots = [each for each in self._loaded if isinstance(each, Loaded) and holding & {*checkpoints.sources(each)}]
        if self.checkpoint or not any(root.event.path and len(checkpoints.keys_taken(root)) > 1 for root in roots):
            return False
        return not any(_belongs_to(run, call, root.event) for call in calls for root in roots)

    def may_fill(self, model: State) -> bool:
        """It is of no known class, and the code that makes it, or sets it up, may load its weights."""
        if model.model is not None:
            return False
        is_given = any(self.gives(each) and not isinstance(each, Object) for each in owners(model.value))
        return is_given or not self.has_no_part(self._setting_up(model), model.saves)

    def is_told_file(self, model: State, load: Event) -> bool:
        """Such code gets the name of the file that the load reads."""
        return model.model is None and any(_is_told_name(call, load) for call in self._setting_up(model))

    def _setting_up(self, model: State) -> list[Event]:
        parts, calls = set(descendants(model.value)), filter(self._run.before, self._run.timeline.events(Kind.CALL))
        return [call for call in calls if call.value in parts or call.subject is model.value] + self._handed_early(
            model
        )

    def _handed_early(self, state: State) -> list[Event]:
        members, before = set(state.members), self._run.before
        return [call for call, given in self._handed.items() if before(call) and not members.isdisjoint(given)]

    def _is_only_set_up(self, state: State) -> bool:
        """What gets hold of it does so before the script itself restores it, and so is not what restores it."""
        run, calls = self._run, self._handed_early(state)
        return bool(calls) and all(any(may_follow(run, call, each) for each in state.restores) for call in calls)

    @cached_property
    def _given_loaded(self) -> list[Event]:
        """Where something from a checkpoint is passed on before training."""
        run = self._run
        events = run.timeline.events(Kind.CALL, Kind.STORE, Kind.MUTATE, Kind.BUILD, Kind.RESTORE, Kind.SAVE)
        return [
            each
            for each in events
            if run.before(each) and any(map(run.checkpoints.is_loaded, (each.value, *(each.args or ()))))
        ]

    def _saved_state_of(self, state: State) -> Reach:
        checkpoints = self._run.checkpoints
        keys = {entry.keys[0] for _, entry in state.saves if entry.keys}
        if state.role == "ema":  # a copy for release may have it in the place of the trained weights
            trained = (entry for other in self._run.with_role("model") for _, entry in other.saves)
            keys = keys - {entry.keys[0] for entry in trained if entry.keys} or keys

        def is_its_state(value: Value) -> bool:
            origin = checkpoints.origin(value)
            if origin is None:
                return False
            if origin.load and is_text(origin.load) and not any(is_text(save) for save, _ in state.saves):
                return False  # a file of settings may well have a key of the same name
            if origin.keys:
                return origin.keys[0] in keys or (_may_spell(origin.keys[0], keys) and origin.root in self._loaded)
            files = checkpoints.sources(origin.root) if origin.root in self._loaded else []
            return any(save in files for save, _ in state.saves) and (bool(keys) or len(files) == 1)

        return Reach(is_its_state, checkpoints.ends_search)

    def _goes_with_optimizer(self, state: State) -> bool:
        """A model goes to all sorts of code. What also gets its optimizer, or gives the checkpoint, may load it."""
        run = self._run
        return any(
            call.value in self._loaded or any(run.roles.of.get(each) == "optimizer" for each in given)
            for call, given in self._handed.items()
            if run.before(call) and state.value in given
        )

    def _is_in_engine(self, state: State) -> bool:
        """It is a model, or was prepared along with one, and an object such as a DeepSpeed engine loads for it."""
        run = self._run
        loads = [load for load in run.timeline.events(Kind.LOAD) if "delegated" in load.traits and run.before(load)]
        # What hands the checkpoint back for the script to restore an optimizer from loads for no one else.
        restores = (each for other in run.with_role("optimizer") for each in other.restores)
        handed_back = {
            origin.root for each in restores for origin in run.checkpoints.origins(each.value) if origin.keys
        }
        engines = [
            load.subject for load in loads if load.subject and (state.role == "model" or load.value not in handed_back)
        ]
        if engines and (state.role == "model" or any(state.value in sources(engine) for engine in engines)):
            return True
        prepared = run.timeline.about(state.value, Kind.PREPARE)
        return bool(prepared) and any(run.timeline.about(engine, Kind.PREPARE) for engine in engines)


def _may_spell(key: object, written: set[object]) -> bool:
    """It is computed, and does not begin otherwise than all of these."""
    prefix = constant(key.args[0]) if isinstance(key, Term) and key.op == "concat" else None
    if isinstance(prefix, str) and written:
        return any(not isinstance(each, str) or each.startswith(prefix) for each in written)
    return isinstance(key, Value)


def _belongs_to(run: Training, call: Event, load: Event) -> bool:
    """It is told the name of the file, or is made only when that is read."""
    only_then = run.timeline.follows(call.guard, load.guard) and not run.timeline.follows(run.loop.guard, load.guard)
    return only_then or _is_told_name(call, load)


def _is_told_name(call: Event, load: Event) -> bool:
    pieces = descendants(load.path or Value(), lambda part: is_term(part, "attr", "item"))
    names = {*name_parts(load.path), *(part for part in pieces if isinstance(constant(part), str))}
    return any(arg in names or names & name_parts(arg) for arg in call.args or ())


def _only_samples(run: Training, state: State, call: Event) -> bool:
    """A generator that is handed over once training is done cannot get into the checkpoints of the loop."""
    is_late = call.time >= run.loop.end and not call.interrupts
    return state.role == "generator" and is_late and any(map(run.inside, run.saves))


def _handed_over(run: Training, call: Event) -> list[Value]:
    """What unseen code gets hold of through this call."""
    # What builds a scheduler or a loader, or scales an update, does not save its arguments.
    subject, roles = call.subject, run.roles
    if call.value in roles.factories or roles.of.get(call.value or Value()) in ("scheduler", "optimizer", "loader"):
        return []
    if roles.of.get(subject or Value()) in ("scaler", "optimizer", "scheduler"):
        return []
    if call.name == "setattr" and subject is None and (new := _newly_built(run, call)):
        return list(contents(*new))  # it is lost from sight; the object that gets it is not
    given = [arg for arg in call.args or () if arg.tracked]
    given += [each for arg in call.args or () for each in (*reached_by(arg), *held_in(arg, call.place.frame))]
    if isinstance(subject, Object) and subject.cls and subject.cls.foreign and subject.cls.model is None:
        given.append(subject)
    elif subject and subject.attrs and getattr(subject, "opaque", True):
        given += [held for cell in subject.attrs.values() for _, held in cell.options if held.tracked]
    elif subject and is_term(subject, "item", "element"):  # it may be any of what a collection holds
        given += [each for each in sources(subject) if isinstance(each, DictValue | ListValue) and each.tracked]
    return list(contents(*given))


def _newly_built(run: Training, store: Event) -> list[Value]:
    """What goes into an attribute whose name is computed, if that is an object of a known class."""
    values = run.timeline.values(list(store.args or ())[-1])
    return values if all(isinstance(each, Object) and not each.opaque for each in values) else []


def _could_reach(run: Training, state: State, event: Event) -> list[Value | None]:
    """The values that this event may put into the state."""
    subject = event.subject or Value()
    if event.kind is Kind.RESTORE:
        # An object of which nothing else is known may be another name for it, unless this very load makes it.
        other = run.states.get(subject)
        anonymous = other is None or (other.model is None and not other.saves and not getattr(other.value, "cls", None))
        # What unseen code has made may be a wrapper of a known object that is itself never saved.
        anonymous |= other is not None and not other.saves and other.role == state.role and state.model is None
        is_new = isinstance(subject, Object) and subject.built.place is event.place
        # So may the model that it is then copied from.
        return [event.value] if (anonymous and not is_new) or _is_copied_after(run, state, event) else []
    if event.kind is Kind.STORE:
        return [event.value] if state.value in sources(subject) else []
    if event.kind is Kind.SAVE:
        return [event.value]  # written to a buffer, for code that only reads files
    return list(event.args or ()) if event.kind is not Kind.BUILD or subject is state.value else []


def _is_copied_after(run: Training, state: State, restore: Event) -> bool:
    """It is a copy of what is restored there, and is made, or may be brought up to date, before training."""
    copies = [each for each in state.members if isinstance(each, Object) and each.copy_of is restore.subject]
    changes = run.timeline.events(Kind.MUTATE, Kind.RESTORE, Kind.STORE) if copies else []
    later = (each for each in changes if restore.time < each.time and run.before(each) and each.subject)
    is_updated = any(part in copies for each in later for part in sources(each.subject or Value()))
    return is_updated or any(each.built.time > restore.time for each in copies)
