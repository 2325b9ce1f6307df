"""RSM206: seed before the restore; or, where that would change a first run, seed in a first run only."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._arguments import argument_code
from resumelint.repairs._epochs import fresh_values, restored_counters
from resumelint.repairs._naming import cell_expression, held
from resumelint.repairs._seeding import STRIDE
from resumelint.repairs._sites import MAY_DRAW, Spot, apart, caused_by, in_first_run, statement_at
from resumelint.run.counters import Counter
from resumelint.run.lags import lags
from resumelint.run.randomness import effective_draws
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind, Place
from resumelint.trace.values import Loaded, Value, descendants

_WORK = (Kind.BUILD, Kind.DRAW, Kind.INITIALISE, Kind.ITERATE, Kind.RESTORE, Kind.LOAD, Kind.PREPARE)


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    seed, restore = hazard.detail
    if run.timeline.ranked(seed.value) and not _is_per_process(run, restore):
        raise NoFixError(
            "every process restores one and the same state, so only this seed keeps their draws apart",
            instead=f"{seed.place.callee}({argument_code(seed.place, 0)} + {STRIDE} * step)  # with the restored step",
        )
    site = _seeding_site(run, editor, seed)
    statement = statement_at(editor, site)
    seeded = {each.subject for each in caused_by(run, editor, site.frame, [statement], Kind.SEED) if each.subject}
    restores = [event for value in seeded if value in run.states for event in run.states[value].restores]
    try:
        _move_above(run, editor, site, min(restores, key=lambda event: event.time, default=restore))
    except NoFixError:
        if any(_would_go_unseeded(run, value) for value in seeded):
            raise
        for setting in caused_by(run, editor, site.frame, [statement], Kind.STORE):
            editor.doubt(f"`{site.callee}` also sets `{setting.place.code}`, which a resumed run would go without")
        editor.wrap_in_if(statement, _is_first_run(run, site, seed))
        return editor.fix("Seed in a first run only")
    return editor.fix("Seed before the state is restored")


def _is_per_process(run: Run, restore: Event) -> bool:
    """The state comes from a file or an entry of this process's own, or from a library that keeps one for each."""
    loads = [part.event for part in descendants(restore.value or Value()) if isinstance(part, Loaded)]
    ranked = run.timeline.ranked
    return ranked(restore.value) or all(ranked(load.path) or "registry" in load.traits for load in loads)


def _seeding_site(run: Run, editor: Editor, seed: Event) -> Place:
    """The outermost statement that does nothing but seed: a call of the project's seeding helper, if there is one."""
    found = None
    for site in seed.place.callers():
        statement = statement_at(editor, site)
        if not isinstance(statement, cst.Expr) or caused_by(run, editor, site.frame, [statement], *_WORK):
            break
        found = site
    if found is None:
        raise NoFixError(f"the statement with `{seed.place.callee}` does more than seed")
    return found


def _move_above(run: Run, editor: Editor, seed: Place, restore: Event) -> None:
    pair = apart(editor, restore.place, seed)
    if pair.frame is not seed.frame or caused_by(run, editor, pair.frame, [pair.second], *_WORK):
        raise NoFixError("the seed stands deeper than the restore")
    passed = caused_by(run, editor, pair.frame, [pair.first, *pair.between], Kind.SEED, *MAY_DRAW)
    if in_first_run(run, passed, restore):
        raise NoFixError("seeded earlier, a first run would draw other numbers")
    editor.move(pair.second, before=pair.first)


def _would_go_unseeded(run: Run, generator: Value) -> bool:
    state = run.states.get(generator)
    return not (state and state.restores) and bool(effective_draws(run, generator))


def _is_first_run(run: Run, site: Place, seed: Event) -> str:
    """A test on a counter that every checkpoint has moved on from its first value."""
    for counter in restored_counters(run):
        fresh = fresh_values(run, counter.initial)
        if len(fresh) != 1 or not _has_moved_on(run, counter):
            continue
        for cell in counter.start_cells:
            values = {value for _, value in held(run, cell, seed)}
            code = cell_expression(run, cell, Spot(site, seed.time, seed.guard))
            if code and values == set(run.timeline.values(counter.initial, seed.guard)):
                return f"{code} == {next(iter(fresh))!r}"
    raise NoFixError("a first run cannot be told from a resumed one here")


def _has_moved_on(run: Run, counter: Counter) -> bool:
    saves = [save for save in run.resume_saves if run.inside(save)]
    if counter.changes:
        return all(not save.interrupts and save.time > counter.changes[0].time for save in saves)
    after_turn = all(save.loops == (run.loop,) and save.time > run.updates[-1].time for save in saves)
    return after_turn and bool(lags(run, counter)) and all(lag.turns == 0 for lag in lags(run, counter))
