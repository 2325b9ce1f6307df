"""What was understood of a run: each piece of state, where it is built, saved and restored, and what was not seen."""

from __future__ import annotations

from collections.abc import Sequence

from resumelint.analysis.facts.counters import Counter
from resumelint.analysis.facts.statefulness import optimizer_has_state, scaler_has_state, scheduler_has_state
from resumelint.analysis.facts.things import Thing, contents
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event, Kind, Place
from resumelint.analysis.values import Object, Term, constant, is_term
from resumelint.analysis.walk.machine import Machine
from resumelint.findings import Location
from resumelint.results import Gap, RunSummary, StateRow, Status
from resumelint.rule import Hazard, Rule

_ORDER = "model optimizer scheduler scaler ema loader sampler dataset generator rng custom counter best".split()  # noqa: SIM905
Hazards = Sequence[tuple[Rule, Hazard]]


def summarise(run: Run, hazards: Hazards) -> RunSummary:
    rows = [_thing_row(run, thing, hazards) for thing in run.things.values() if _takes_part(run, thing, hazards)]
    rows += _delegated_rows(run, rows)
    rows += [_counter_row(counter, hazards) for counter in run.counters if _matters(counter, hazards)]
    rows = sorted(dict.fromkeys(rows), key=lambda row: _ORDER.index(row.role))
    return RunSummary(run.loop.place.head, run.resumes, _cadence(run), tuple(rows), _gaps(run.scene.vm))


def unfinished(vm: Machine, place: Place) -> RunSummary:
    return RunSummary(place.head, False, "not checked", (), _gaps(vm))


def _gaps(vm: Machine) -> tuple[Gap, ...]:
    return tuple(dict.fromkeys(Gap(reason, place.head) for reason, place in vm.gaps))


def _at(place: Place | None) -> Location | None:
    return place.head if place else None


def _codes(subject: object, hazards: Hazards) -> tuple[str, ...]:
    return tuple(sorted({rule.info.code for rule, hazard in hazards if hazard.subject is subject}))


def _takes_part(run: Run, thing: Thing, hazards: Hazards) -> bool:
    if isinstance(thing.value, Object) and not run.scene.possible(thing.value.built.guard, run.resuming):
        return False  # the alternative that a first run builds
    if getattr(thing.value, "copy_of", None) and not thing.active:
        return False
    if thing.role == "custom" and not thing.defines("state_dict") and not any(entry.keys for _, entry in thing.saves):
        return False  # a tokenizer or the like
    if thing.role == "model" and not thing.saves and not thing.active:
        return bool(_codes(thing, hazards))  # pretrained and frozen
    if thing.saves or thing.restores or _codes(thing, hazards) or any(feed.loader is thing for feed in run.feeds):
        return thing.role != "model" or bool(thing.saves or thing.active or not run.saves)
    if thing.role == "model":
        return thing.holder is None and run.roles.is_trained(thing.value)
    return bool(thing.active) and thing.role not in ("custom", "rng")


def _manager(run: Run, thing: Thing) -> tuple[Event, Event] | None:
    """The `save` and `load` of an unseen checkpoint manager that was given this state."""
    for save in run.saves:
        load = run.checkpoints.partner(save)
        given = [*getattr(save.subject, "args", ()), *(save.args or ())]
        if load and (thing.value is save.subject or any(thing.value in contents(arg) for arg in given)):
            return save, load
    return None


def _thing_row(run: Run, thing: Thing, hazards: Hazards) -> StateRow:
    owner = thing
    while owner.holder and not (owner.saves or owner.restores):
        owner = owner.holder
    saved_at = owner.saves[0][1].place if owner.saves else None
    restored_at = owner.restores[0].place if owner.restores else None
    missing: Status = "no"
    note, note_at = "", None
    if not (saved_at and restored_at):
        escape = thing.escape or next((run.escaped[root] for root in run.loaded if root in run.escaped), None)
        if manager := _manager(run, thing):
            saved_at, restored_at = saved_at or manager[0].place, restored_at or manager[1].place
            note = f"through `{run.scene.name(manager[0].subject)}`, whose code is not followed"
        elif escape and (thing.escape or saved_at):
            missing, note, note_at = "unknown", f"handed to `{escape.place.callee}`, not followed", escape.place
        elif run.resumes and not _codes(thing, hazards):
            note = _why_not_needed(run, thing)
    return StateRow(
        thing.name,
        thing.role,
        _at(thing.built),
        "yes" if saved_at else missing if thing.escape else "no",
        _at(saved_at),
        "yes" if restored_at else missing,
        _at(restored_at),
        _codes(thing, hazards),
        note,
        _at(note_at),
    )


def _why_not_needed(run: Run, thing: Thing) -> str:
    if thing.role == "scheduler" and not scheduler_has_state(run, thing):
        return "its rate follows from the restored progress"
    if thing.role == "optimizer" and not run.scene.possible(optimizer_has_state(run, thing)):
        return "it has no state"
    if thing.role == "scaler" and not run.scene.possible(scaler_has_state(run, thing)):
        return "it is disabled"
    for feed in run.feeds:
        if feed.loader is thing:
            if feed.skips or feed.offset:
                return "its position is rebuilt from the restored progress"
            return "" if feed.mid_saves else "checkpoints fall between epochs"
    return ""


def _delegated_rows(run: Run, rows: list[StateRow]) -> list[StateRow]:
    """An unseen engine that trains, saves and loads stands for the model and the optimizer inside it."""
    if any(row.role in ("model", "optimizer") for row in rows):
        return []
    pairs = [(save, load) for save in run.saves if (load := run.checkpoints.partner(save))]
    note = "saves and restores itself; its code is not followed"
    return [
        StateRow(
            save.place.callee.rpartition(".")[0],
            "model",
            None,
            "yes",
            _at(save.place),
            "yes",
            _at(load.place),
            (),
            note,
        )
        for save, load in pairs
    ]


def _matters(counter: Counter, hazards: Hazards) -> bool:
    return bool(counter.saves or counter.restored or counter.cell is None or _codes(counter, hazards))


def _counter_row(counter: Counter, hazards: Hazards) -> StateRow:
    saved_at = counter.saves[0][1].place if counter.saves else None
    note = ""
    if saved_at is None and (named := counter.names_checkpoint):
        saved_at, note = named.place, "in the checkpoint's name" if named.path else "handed to the code that saves"
    elif saved_at is None and counter.restored:
        note = "derived from the restored progress"
    unknown = counter.is_out_of_sight
    missing: Status = "unknown" if unknown else "no"
    return StateRow(
        counter.name,
        counter.role,
        _at(counter.built),
        "yes" if saved_at else missing,
        _at(saved_at),
        "yes" if counter.restored else missing,
        _at(counter.restored_at) if counter.restored else None,
        _codes(counter, hazards),
        note or ("its owner is handed to code that is not followed" if unknown and not counter.restored else ""),
    )


def _cadence(run: Run) -> str:
    saves = run.resume_saves or run.saves
    if not saves:
        return "no checkpoint in sight"
    inside = [save for save in saves if run.inside(save)]
    if not inside:
        return "checkpoint after training"
    mid = [save for save in inside if any(feed.is_mid_epoch(save) for feed in run.feeds)]
    save = (mid or inside)[0]
    if save.interrupts:
        return "checkpoint on interruption" + (" (mid-epoch)" if mid else "")
    tests = run.scene.tests(save.guard, run.loop.guard)
    periods = [arg.args[1] for atom in tests for arg in atom.term.args if isinstance(arg, Term) and is_term(arg, "%")]
    period = str(constant(periods[-1]) or run.scene.name(periods[-1]) or "few") if periods else ""
    if mid or not run.feeds or save.loops[-1] in (each.loops[-1] for each in run.events(Kind.BACKWARD)):
        return (f"checkpoint every {period} steps" if period else "checkpoint in the loop") + " (mid-epoch)" * bool(mid)
    return f"checkpoint every {period} epochs" if period else "checkpoint between epochs"
