"""What was understood of a run: each piece of state, where it is built, saved and restored, and what was not seen."""

from collections.abc import Sequence
from dataclasses import replace

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.findings import Location
from resumelint.lint.rule import Rule
from resumelint.results import Gap, RunSummary, StateRow, Status
from resumelint.run.answers import NO, Answer, not_followed
from resumelint.run.counters import Counter
from resumelint.run.loaders import POSITION_UNSEEN
from resumelint.run.run import Run
from resumelint.run.statefulness import optimizer_has_state, scaler_has_state, scheduler_has_state
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind, Pass, Place
from resumelint.trace.values import External, Object, Term, Value, constant, is_term, owners

_ORDER = "model optimizer scheduler scaler ema loader sampler dataset generator rng custom counter best".split()  # noqa: SIM905
_MADE_UNSEEN = Answer(None, why="made by code that is not followed")
Gaps = list[tuple[str, Place]]
Hazards = Sequence[tuple[Rule, Hazard]]


def summarise(run: Run, hazards: Hazards, codes: frozenset[str], gaps: Gaps) -> RunSummary:
    """`hazards` are those of all rules, so that ignoring one changes no status. Only `codes` are shown."""
    states = [state for state in run.states.values() if _takes_part(run, state, hazards)]
    first: dict[object, State] = {}
    rows = [
        replace(_state_row(run, state, hazards), name=first.setdefault(_slot(state), state).name) for state in states
    ]
    if not any(row.role in ("model", "optimizer") for row in rows):
        rows += [_engine_row(save.place, load.place) for save, load in run.unseen.managers]
    rows += _unseen_rows(run, states)
    rows += [_counter_row(counter, hazards) for counter in run.counters if _matters(counter, hazards)]
    # What a flag builds in several ways is listed once, as it fares worst. So is what one line restores by one name.
    once: dict[tuple[str, str], StateRow] = {}
    roles: dict[tuple[str, Location | None], str] = {}
    for row in sorted(rows, key=lambda row: _ORDER.index(row.role)):
        key = row.name, roles.setdefault((row.name, row.restored_at), row.role) if row.restored_at else row.role
        other = once.get(key, row)
        shown = tuple(sorted(codes & {*row.codes, *other.codes}))
        once[key] = replace(max(other, row, key=_concern), codes=shown)
    return RunSummary(run.loop.place.head, run.resumes, _cadence(run), tuple(once.values()), _gaps(gaps))


def _slot(state: State) -> object:
    """A model and what a flag converts it into go under one key of the checkpoint, and are listed under one name."""
    save, entry = state.saves[0] if state.saves and state.role == "model" else (None, None)
    return (save, entry.keys) if entry and entry.keys and all(isinstance(key, str) for key in entry.keys) else state


def _concern(row: StateRow) -> tuple[bool, bool, bool]:
    return bool(row.codes), not row.followed, row.restored == "yes"


def unfinished(place: Place, gaps: Gaps) -> RunSummary:
    return RunSummary(place.head, False, "not checked", (), _gaps(gaps))


def _gaps(gaps: Gaps) -> tuple[Gap, ...]:
    return tuple(dict.fromkeys(Gap(reason, place.head) for reason, place in gaps))


def _at(place: Place | None) -> Location | None:
    return place.head if place else None


def _codes(subject: object, hazards: Hazards) -> tuple[str, ...]:
    return tuple(sorted({rule.info.code for rule, hazard in hazards if hazard.subject is subject}))


def _takes_part(run: Run, state: State, hazards: Hazards) -> bool:
    if isinstance(state.value, Object) and not run.timeline.possible(state.value.built.guard, run.resuming):
        return False  # the alternative that a first run builds
    if getattr(state.value, "copy_of", None) and not state.active:
        return False
    if state.role == "custom" and not state.defines("state_dict") and not any(entry.keys for _, entry in state.saves):
        return False  # a tokenizer or the like
    if state.role == "model" and not state.saves and not state.active:
        return bool(_codes(state, hazards)) or (
            bool(state.restores or state.escape) and run.roles.is_trained(state.value)
        )
    if state.saves or state.restores or _codes(state, hazards) or any(loader.state is state for loader in run.loaders):
        return state.role != "model" or bool(state.saves or state.active or not run.saves)
    if state.role == "generator" and isinstance(state.value, Object) and run.inside(state.value.built):
        return False  # made anew in each pass, as by a sampler
    if state.role == "model":
        return state.holder is None and run.roles.is_trained(state.value)
    return bool(state.active) and state.role not in ("custom", "rng")


def _row(
    name: str, role: str, built: Place | None, saved: Place | None, restored: Place | None, why: Answer
) -> StateRow:
    """`why` is unknown where what is not seen to be saved or restored may be so all the same."""
    missing: Status = "unknown" if why.unknown else "no"
    statuses: list[Status] = ["yes" if place else missing for place in (saved, restored)]
    return StateRow(
        name,
        role,
        _at(built),
        statuses[0],
        _at(saved),
        statuses[1],
        _at(restored),
        (),
        why.why,
        _at(why.at),
        not why.unknown,
    )


def _state_row(run: Run, state: State, hazards: Hazards) -> StateRow:
    saved, restored, codes, why = state.saved_at, state.restored_at, _codes(state, hazards), NO
    if not (saved and restored):
        if manager := run.unseen.manager(state):
            save, load = (event.place for event in manager)
            saved, restored, why = saved or save, restored or load, not_followed("saved by", save)
        elif not codes:
            why = _why_unreported(run, state)
    return replace(_row(state.name, state.role, state.built, saved, restored, why), codes=codes)


def _why_unreported(run: Run, state: State) -> Answer:
    """For state that a resume is not seen to get back, and of which no rule speaks. No, if it needs no saving."""
    if call := state.escape or state.keeper.escape or (run.unseen.checkpoint if state.saved_at else None):
        return not_followed("handed to", call.place)
    if not run.resumes:
        return NO
    if reason := _why_not_needed(run, state):
        return Answer(False, why=reason)
    if state.saved and run.unseen.may_restore(state):
        return Answer(None, why="its saved state goes into code that is not followed")
    if run.roles.is_trained(state.value):
        return Answer(None, why="the way its weights are kept is not followed")
    if state.saved:
        return NO
    if run.checkpoint and run.unseen.made(state.value):
        return _MADE_UNSEEN
    loader = next((each for each in run.loaders if each.state is state and each.mid_saves), None)
    if run.checkpoint and loader:
        return NO if any(part.restored for part in loader.parts) else POSITION_UNSEEN
    return run.saved(state)


def _why_not_needed(run: Run, state: State) -> str:
    if state.role == "scheduler" and not scheduler_has_state(run, state):
        return "its rate follows from the restored progress"
    if state.role == "optimizer" and not run.timeline.possible(optimizer_has_state(run, state)):
        return "it has no state"
    if state.role == "scaler" and not run.timeline.possible(scaler_has_state(run, state)):
        return "it is disabled"
    for loader in run.loaders:
        if loader.state is state and loader.mid_saves:
            skips = any(run.progress(skip.amount) for skip in loader.skips)
            return "batches are skipped by the restored progress" if skips else ""
        if loader.state is state and run.resume_saves and not run.unseen.made(state.value):
            return "checkpoints fall between epochs"
    return ""


def _unseen_rows(run: Run, shown: list[State]) -> list[StateRow]:
    """What unseen code made before the loop, and the loop uses as it would state. No rule knows of these."""
    known = {member for member, state in run.owners.items() if state.role != "loader"}
    known |= {state.value for state in shown}
    has_model = any(state.role == "model" for state in shown)
    uses = [event for event in run.events(Kind.STEP, Kind.CALL) if _may_change(run, event, has_model)]
    uses += [each.taken for each in run.timeline.trace.passes if run.inside(each.taken) and _may_loader(run, each)]
    rows: dict[Value, StateRow] = {}
    for event in uses:
        value = event.subject or run.timeline.none
        if value in known or value in rows or not run.unseen.made(value) or event.modes & {"data", "no_grad"}:
            continue
        made = [each.built for each in owners(value) if isinstance(each, Object)]
        if any(map(run.inside, made)) or run.timeline.varies(value):
            continue
        is_own = made and known.isdisjoint(owners(value))  # and no part of a model or the like
        if is_own or event.kind is not Kind.CALL or (isinstance(value, External) and value.name.endswith(".step")):
            name = run.timeline.name(value) or event.place.callee.rpartition(".")[0] or event.place.code
            role, built = "loader" if event.kind is Kind.ITERATE else "custom", (made or [event])[0].place
            rows[value] = _row(name, role, built, None, None, _MADE_UNSEEN)
    bundles = {each for value in (*known, *rows) if is_term(value, "attr", "item") for each in list(owners(value))[1:]}
    return [row for value, row in rows.items() if value not in bundles or run.timeline.about(value, Kind.STEP)]


def _may_change(run: Run, call: Event, has_model: bool) -> bool:
    """Any method may, but for those of a dict. Calling the object itself is mostly a loss or a transform."""
    if call.name or isinstance(call.subject, External):
        return call.name not in ("get", "items", "keys", "values")
    statement = call.place.statement
    for_effect = isinstance(statement, cst.Expr) and statement.value is call.place.node
    return for_effect or (not has_model and call.value in run.loss_parts)


def _may_loader(run: Run, taking: Pass) -> bool:
    return (
        taking.own is None
        or (run.trains_in(taking.own) and taking.own is not run.loop)
        or taking.item in run.loss_parts
    )


def _engine_row(save: Place, load: Place) -> StateRow:
    """An unseen engine that trains, saves and loads stands for the model and the optimizer inside it."""
    why = Answer(None, save, "saves and restores itself, not followed")
    return _row(save.callee.rpartition(".")[0], "model", None, save, load, why)


def _matters(counter: Counter, hazards: Hazards) -> bool:
    return bool(counter.saves or counter.restored or counter.cell is None or _codes(counter, hazards))


def _counter_row(counter: Counter, hazards: Hazards) -> StateRow:
    saved_at, start = counter.saves[0][1].place if counter.saves else None, counter.start
    note = start.why
    if saved_at is None and (named := counter.names_checkpoint):
        saved_at, note = named.place, "in the checkpoint's name" if named.path else "handed to the code that saves"
    elif saved_at is None and start.yes:
        note = "derived from the restored progress"
    why = Answer(None if counter.is_out_of_sight else False, why=note)
    row = replace(
        _row(counter.name, counter.role, counter.built, saved_at, start.at, why), codes=_codes(counter, hazards)
    )
    return replace(row, restored="yes", followed=True) if start.yes else row


def _cadence(run: Run) -> str:
    saves = run.resume_saves or run.saves
    if not saves:
        return "no checkpoint in sight"
    inside = [save for save in saves if run.inside(save)]
    if not inside:
        return "checkpoint after training"
    mid = [save for save in inside if any(loader.is_mid_epoch(save) for loader in run.loaders)]
    save = (mid or inside)[0]
    if save.interrupts:
        return "checkpoint on interruption" + (" (mid-epoch)" if mid else "")
    tests = run.timeline.tests(save.guard, run.loop.guard)
    periods = [arg.args[1] for atom in tests for arg in atom.term.args if isinstance(arg, Term) and is_term(arg, "%")]
    period = str(constant(periods[-1]) or run.timeline.name(periods[-1]) or "few") if periods else ""
    if mid or not run.loaders or save.loops[-1] in (each.loops[-1] for each in run.events(Kind.BACKWARD)):
        return (f"checkpoint every {period} steps" if period else "checkpoint in the loop") + " (mid-epoch)" * bool(mid)
    return f"checkpoint every {period} epochs" if period else "checkpoint between epochs"
