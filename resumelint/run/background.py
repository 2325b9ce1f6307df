"""Saves that go on in the background: whether the script waits for them, and whether it changes what they write."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import libcst as cst

from resumelint.run.context import may_follow
from resumelint.run.run import Run
from resumelint.source.nodes import find_all
from resumelint.trace.events import Entry, Event, Frame, Kind
from resumelint.trace.logic import Guard
from resumelint.trace.values import (
    Carried,
    ListValue,
    Object,
    Reach,
    Snapshot,
    Term,
    Value,
    constant,
    is_term,
)

_CALLED_UNSEEN = ("__exit__", "__aexit__", "__del__")


@dataclass(eq=False)
class Job:
    """One call that returns before its saves are over."""

    run: Run
    start: Event
    """The note that follows the job's own events. Its value is the handle, and its subject the library's object."""
    when: Guard
    """The condition under which it runs in the background."""

    def does(self, event: Event) -> bool:
        since = constant((self.start.given or {})["since"])
        return isinstance(since, int) and since <= event.time < self.start.time

    @cached_property
    def saves(self) -> list[Event]:
        """Those of its saves that a resume may read."""
        return list(filter(self.does, self.run.resume_saves))

    @property
    def is_thread(self) -> bool:
        """It is the script's own code, in a thread or a process."""
        return self.start.model is not None and self.start.model.effect == "launch"

    @property
    def daemon_switch(self) -> Event | None:
        """The call or the assignment that makes it a daemon."""
        stores = self.run.timeline.about(self.start.value, Kind.STORE) if self.start.value else []
        settings = [(self.start, (self.start.given or {})["daemon"])]
        settings += [(store, store.value or Value()) for store in stores if store.name == "daemon"]
        event, value = settings[-1]
        return event if constant(value) is True else None

    @property
    def dies_with_script(self) -> bool:
        return "joined-at-exit" not in self.start.traits or self.daemon_switch is not None

    @property
    def group_end(self) -> Event | None:
        """Where the processes part, though they write this checkpoint together."""
        ends = self.run.timeline.notes("process-group-ends") if "per-rank" in self.start.traits else []
        return next((end for end in ends if may_follow(self.run, self.start, end)), None)

    @cached_property
    def holds(self) -> Reach:
        """Whether a value is, or contains, something by which the job can be waited for."""

        def is_handle(value: Value) -> bool:
            if isinstance(value, Carried):
                return any(self.holds(write.value) for write in value.updates)
            return value is self.start.value or value is self.start.subject

        def is_other_matter(value: Value) -> bool:
            return isinstance(value, Object | Term) and not is_term(value, "item", "element", "any", "picked")

        return Reach(is_handle, is_other_matter)

    @cached_property
    def homes(self) -> list[Event]:
        """The assignments that keep such a thing."""
        return [write for write in self.run.timeline.events(Kind.ASSIGN) if self.holds(write.value)]

    @cached_property
    def waits(self) -> list[Event]:
        """The calls that wait for it, and those of unseen code that may."""
        timeline = self.run.timeline
        calls = [call for call in timeline.events(Kind.CALL) if call.subject is not self.start.subject]
        found = [note for note in timeline.notes("wait") if self.holds(note.value)]
        return [each for each in (*found, *(c for c in calls if self.holds(c.subject))) if not self.does(each)]

    @cached_property
    def is_out_of_sight(self) -> bool:
        """It may be waited for at a time that is not known."""
        timeline, names = self.run.timeline, self.run.timeline.trace.models.waiting_methods
        if self.is_thread and (timeline.notes("signalling") or _takes_lock(self.run)):
            return True
        if self.start.subject is not None and not isinstance(self.start.subject, Object):
            return True
        given = [arg for call in timeline.events(Kind.CALL) for arg in call.args or ()]
        given += [arg for term in timeline.terms("call") for arg in term.args]
        given += [arg for term in timeline.terms("method") for arg in term.args[1:]]
        for owner, name in (term.args for term in timeline.terms("attr")):
            is_part = owner is not self.start.subject and constant(name) != "daemon"
            given += [owner] if is_part or constant(name) in names else []
        return any(map(self.holds, given))


def _takes_lock(run: Run) -> bool:
    """Outside its saves, the script waits for an object that runs none of them, and that any of them may hold."""
    started = [Job(run, note, note.guard) for note in run.timeline.notes("background")]
    waits = (note for note in run.timeline.notes("wait") if not any(job.does(note) for job in started))
    waited = (each for note in waits for each in run.timeline.values(note.value) if isinstance(each, Object))
    return any(not any(job.holds(each) for job in started) for each in waited)


def jobs(run: Run) -> list[Job]:
    """Those that write the run's checkpoints, in the loop or after it."""
    found = []
    for note in run.timeline.notes("background"):
        options = run.timeline.options((note.given or {})["background"], note.guard)
        job = Job(run, note, run.logic.any(guard for guard, each in options if constant(each, False) in (None, True)))
        if job.when and job.saves and not any(map(job.does, run.all_updates)):
            found.append(job)
    return found


def abandoned(run: Run) -> Iterator[Job]:
    """The jobs that nothing waits for before the script ends. Of those that one object runs, the last."""
    started = jobs(run)
    blocking = [save for save in run.resume_saves if not any(save in job.saves for job in started)]
    for job in {job.start.subject or job: job for job in started}.values():
        later = [*job.waits, *(save for save in blocking if not run.inside(save))]
        if any(may_follow(run, job.start, each) for each in later) or (job.is_thread and not job.dies_with_script):
            continue
        if not job.is_out_of_sight and not _outlives_walk(run, job):
            yield job


def _outlives_walk(run: Run, job: Job) -> bool:
    """It is kept where code that was not walked may still wait for it."""
    root = job.start.place.callers()[-1].frame
    if any(job.holds(value) for _, value in root.returns):
        return True
    after = [call for call in run.timeline.events(Kind.CALL) if call.time >= run.loop.end]
    for owner in {write.cell.owner for write in job.homes if write.cell}:
        if isinstance(owner, Frame):
            if owner.function.summary.yields if owner.function else root.function:
                return True
        elif root.function or run.managed or not isinstance(owner, Object) or _may_be_closed(owner, after):
            return True
    return False


def _may_be_closed(holder: Object, after: list[Event]) -> bool:
    cls, maker = holder.cls, holder.built.place.frame.function
    if cls is None or cls.foreign or any(map(cls.member, _CALLED_UNSEEN)) or (maker and maker.summary.yields):
        return True
    return any(cls.member(call.name) or holder in (call.args or ()) for call in after)


def raced(run: Run) -> Iterator[tuple[Job, Event, list[Snapshot]]]:
    """Each job that works on the live tensors, with the update that changes them meanwhile, and the states at risk."""
    steps = [update for update in run.updates if update.kind is Kind.STEP]
    for job in jobs(run):
        start = job.start
        if "shares-memory" not in start.traits or run.loop not in start.loops or start.interrupts or not steps:
            continue
        step = next((each for each in steps if each.time > start.time), steps[0])
        if any(_is_between(start, wait, step) for wait in job.waits if run.loop in wait.loops) or _is_last(run, job):
            continue
        live = (entry.value for save in job.saves for entry in save.entries if _is_live(run, job, save, entry))
        states = list(dict.fromkeys(each for each in live if isinstance(each, Snapshot)))
        if states and not job.is_out_of_sight and not _may_wait_for_list(run, job):
            yield job, step, states


def _may_wait_for_list(run: Run, job: Job) -> bool:
    """The handles go into a list, which the walk found empty where the loop waits for each of its items."""
    if not any(isinstance(write.value, ListValue) for write in job.homes):
        return False
    names = run.timeline.trace.models.waiting_methods
    methods = (call.func for call in find_all(run.loop.place.node, cst.Call) if not call.args)
    return any(isinstance(method, cst.Attribute) and method.attr.value in names for method in methods)


def _is_between(first: Event, event: Event, last: Event) -> bool:
    """In a loop, where `last` may belong to the next turn."""
    after, before = first.time < event.time, event.time < last.time
    return (after and before) if first.time < last.time else (after or before)


def _is_last(run: Run, job: Job) -> bool:
    """The loop is left right after it."""
    jumps = [each for each in run.events(Kind.JUMP) if each.name != "continue" and each.loops == (run.loop,)]
    ends = (each for each in (*jumps, *run.timeline.notes("exit")) if each.time > job.start.time)
    return any(run.timeline.follows(job.start.guard, each.guard) for each in ends)


def _is_live(run: Run, job: Job, save: Event, entry: Entry) -> bool:
    """It is what torch's own `state_dict` gave, which shares its tensors with the object, and no copy was made."""
    taken = entry.value
    state = run.states.get(taken.owner) if isinstance(taken, Snapshot) else None
    if not isinstance(taken, Snapshot) or state is None or state.role not in ("model", "optimizer"):
        return False
    is_own = isinstance(taken.owner, Object) and taken.owner.cls and taken.owner.cls.member("state_dict")
    method = getattr(taken.event.place.node, "func", None)
    if is_own or taken.absorbed or not isinstance(method, cst.Attribute) or method.attr.value != "state_dict":
        return False
    wrapped = (each for note in run.timeline.notes("copies-state") for each in run.timeline.values(note.subject))
    if taken.owner in wrapped or (isinstance(taken.owner, Object) and run.inside(taken.owner.built)):
        return False
    copies = (note for note in run.timeline.notes("copied") if not job.does(note))
    is_trained = state.role == "optimizer" or run.roles.is_trained(taken.owner)
    is_copied = any(taken in run.states_in(note.value) for note in copies)
    return is_trained and not is_copied and run.timeline.follows(save.guard, entry.guard)
