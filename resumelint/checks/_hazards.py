"""How the checks word what they find: the places that they point to, and the hazards that several share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from resumelint.checks.hazard import Hazard
from resumelint.run.checkpoints import is_text
from resumelint.run.context import loads_behind, taken_at
from resumelint.run.counters import Counter
from resumelint.run.named_objects import saved_holders
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Event, Place
from resumelint.trace.logic import Guard

Hazards = Iterator[Hazard]
Related = Sequence[tuple[Place | None, str]]


def about(
    subject: State | Counter,
    place: Place,
    variant: str = "default",
    related: Related = (),
    setting: str = "",
    detail: object = None,
    **fields: str,
) -> Hazard:
    """A hazard whose message calls the subject `{name}`."""
    return Hazard(place, {"name": subject.name, **fields}, variant, related, None, subject, setting, detail=detail)


def checkpoint_place(run: Run, save: Event | None = None) -> Place:
    """Where an entry would be added: the dict that holds the checkpoint's other state, else the call that saves."""
    save = save or run.checkpoint
    assert save is not None
    holders = (entry.container.place for entry in save.entries if entry.container and taken_at(save, entry) is not save)
    return save.place if save.traits & {"registry", "managed"} else next(holders, save.place)


def load_place(run: Run) -> Place:
    """Where a resume reads its checkpoint."""
    assert run.restore is not None
    return min(loads_behind(run, run.restore), key=is_text, default=run.restore).place


def built_here(state: State) -> tuple[Place | None, str]:
    return state.built, f"`{state.name}` is built here"


def read_here(run: Run) -> tuple[Place | None, str]:
    return load_place(run) if run.restore else None, "the checkpoint is read here"


def story(run: Run, state: State) -> Related:
    """Where the state is built, saved and restored; failing that, where the checkpoint is."""
    saved = (state.saves[0][1].place, f"`{state.name}` is saved here") if state.saves else None
    restored = (state.restores[0].place, f"`{state.name}` is restored here") if state.restores else None
    written = run.checkpoint.place if run.checkpoint else None, "the checkpoint is written here"
    return [built_here(state), saved or written, restored or read_here(run)]


def not_saved(run: Run, state: State, when: Guard, variant: str = "default") -> Hazard:
    setting = run.timeline.setting(run.timeline.all(when, run.resuming), run.resuming)
    if variant == "default" and state.role in ("optimizer", "scheduler") and saved_holders(run):
        variant = "named"
    return about(state, checkpoint_place(run), variant, story(run, state), setting)


def by_release(run: Run, behaviour: str, hazard: Hazard) -> Hazards:
    """The hazard at full severity on a release known to have it, as a warning if none is known, else not at all."""
    verdict = run.affected(behaviour)
    hazard.fields = {**hazard.fields, "origin": verdict.origin, "releases": run.affected_releases(behaviour)}
    if verdict.affected is not False:
        yield hazard if verdict.affected else replace(hazard, variant="unpinned", severity="warning")
