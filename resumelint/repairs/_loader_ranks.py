"""Keeping a position for each of several processes, in a checkpoint that all of them read."""

from dataclasses import replace

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import Statement
from resumelint.repairs._loaders import is_stream, needs_own_loader
from resumelint.repairs._naming import Reference, paths, reference_to
from resumelint.repairs._passing import Courier
from resumelint.repairs._restoring import Restore, add_restore, readiness
from resumelint.repairs._saving import add_to_saves
from resumelint.repairs._sites import Spot
from resumelint.repairs._store import Absence, Store, serves_all_ranks
from resumelint.repairs._syntax import (
    assigned_to,
    can_repeat,
    conjuncts,
    guarded,
    item_code,
    key_code,
    operand,
    plain_name,
)
from resumelint.run.arithmetic import sums
from resumelint.run.context import any_of
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.trace.events import Event, Frame, Kind
from resumelint.trace.values import Turn, Value


def needs_one_for_each_rank(run: Run, loader: Loader, store: Store | None) -> bool:
    """The ranks' positions may differ, and all of them read one checkpoint."""
    return serves_all_ranks(run, store) and _differs_by_rank(run, loader)


def _differs_by_rank(run: Run, loader: Loader) -> bool:
    """Its state may be more than a count of batches, which is the same in processes that train in step."""
    timeline = run.timeline
    if needs_own_loader(loader):
        return False
    has_own_state = any(part.defines("state_dict") for part in loader.parts)
    if is_stream(loader) or has_own_state or not loader.state.has("draws-on-start"):
        return True
    if loader.prepared:
        return False  # the library gives it a distributed sampler
    shared = run.logic.any(guard for guard, sampler in loader.samplers if sampler.has("ordered-by-epoch"))
    shuffles = any(timeline.possible(each.guard, shared or loader.guard) for each in loader.shuffles)
    # The state of a loader with workers holds their seed too.
    generators = [each for each in timeline.values(loader.state.argument("generator")) if each in run.states]
    seeds = [seed for each in (*generators, timeline.rng("torch")) for seed in timeline.about(each, Kind.SEED)]
    seeded_alike = bool(seeds) and not any(timeline.ranked(seed.value) for seed in seeds)
    return shuffles or not loader.state.arguments_known or (timeline.possible(loader.workers) and not seeded_alike)


def keep_for_each_rank(run: Run, editor: Editor, loader: Loader, store: Store) -> None:
    ready = readiness(run, loader.state.value)
    groups = run.timeline.notes("several-processes")
    needed = max((event.time for event in (store.load, ready) if event), default=0)
    if any(needed < group.time < run.loop.start for group in groups):
        raise NoFixError("each rank needs its own position, and the ranks are not set up yet when it would be restored")
    has_group = run.timeline.follows(loader.guard, any_of(run, groups))
    if not store.is_live:
        _gather(run, editor, loader, store, has_group)
    elif has_group and all({"live", "per-rank"} <= save.traits for save in store.saves):
        _key_by_rank(run, editor, loader, store)
    else:
        raise NoFixError("each rank needs its own position, and this checkpoint keeps only the first rank's")


def _distributed(editor: Editor, at: cst.CSTNode) -> str:
    return editor.name_for("torch.distributed", at, alias="dist")


def _key_by_rank(run: Run, editor: Editor, loader: Loader, store: Store) -> None:
    """dcp takes entries of one name for copies, and writes one of them."""
    assert store.load is not None
    editor.doubt("older checkpoints, and those of fewer ranks, lack the new entries and no longer load")
    key = store.free_key(editor, plain_name(loader.state.name))
    entries = [(event, entry) for event in (store.load, *store.saves) for entry in event.entries]
    dicts = [(event, entry.container) for event, entry in entries if entry.container and len(entry.keys) == 1]
    for event, mapping in {each.place.node: (event, each) for event, each in dicts}.values():
        found = reference_to(run, loader.state.value, replace(Spot.making(mapping), guard=event.guard))
        if found is None or found.optional:
            raise NoFixError("the loader is not at hand where the checkpoint's dict is built")
        node = editor.find(mapping.place.location, cst.BaseExpression)
        name = f'f"{key}_{{{_distributed(editor, node)}.get_rank()}}"'
        if target := assigned_to(editor, node):
            editor.insert_after(node, f"{editor.code(target)}[{name}] = {found.code}")
        else:
            editor.embed(node, f"$ | {{{name}: {found.code}}}")


def _gather(run: Run, editor: Editor, loader: Loader, store: Store, has_group: bool) -> None:
    """Every rank hands in its state before the save, and takes its own from the list on a resume."""
    editor.doubt("it adds a collective call, which every rank has to reach")
    own = Courier.of(run, editor, loader.state.value)
    key = store.free_key(editor, f"{plain_name(loader.state.name)}_states")
    names: dict[Frame, str] = {}
    for statement, (spot, test) in dict(_meeting_point(run, editor, loader, save) for save in store.saves).items():
        frame, dist = spot.place.frame, _distributed(editor, statement)
        states = names[frame] = names.get(frame) or editor.fresh_name(key.lower(), statement)
        state = f"{own.bring(spot).code}.state_dict()"
        code = f"{states} = [None] * {dist}.get_world_size()\n{dist}.all_gather_object({states}, {state})"
        code = code if has_group else f"{states} = [{state}]\n" + guarded(code, f"{dist}.is_initialized()")
        editor.insert_before(statement, guarded(code, test))
    gathered = Courier(editor, lambda at: Reference(names[at.place.frame]) if at.place.frame in names else None)
    add_to_saves(editor, store, (key,), gathered, lambda code, _site: code)

    def put(code: str, data: str, at: cst.CSTNode) -> str:
        dist = _distributed(editor, at)
        rank, size, setup = f"{dist}.get_rank()", f"{dist}.get_world_size()", ""
        if not has_group:
            known = f"({rank}, {size}) if {dist}.is_initialized() else (0, 1)"
            rank, size = editor.fresh_name("data_rank", at), editor.fresh_name("data_ranks", at)
            setup = f"{rank}, {size} = {known}\n"
        # An older checkpoint has no list, and one from another number of ranks has none that fits.
        mapping = data.removesuffix(item_code("", (key,)))
        states = data if mapping == data else f"{mapping}.get({key_code(key)}) or ()"
        return setup + guarded(f"{code}.load_state_dict({data}[{rank}])", f"len({states}) == {size}")

    add_restore(editor, store, Restore((key,), put, own, readiness(run, loader.state.value), Absence.NEVER))


def _meeting_point(run: Run, editor: Editor, loader: Loader, save: Event) -> tuple[Statement, tuple[Spot, str]]:
    """The last statement on the way to a save that all ranks reach, and a test that picks the same steps in each."""
    loop = save.loops[-1] if save.loops else run.loop
    spot = Spot.of(save).within(loop.place.frame)
    jumps = [jump for jump in run.timeline.events(Kind.JUMP) if loop.start < jump.time < save.time]
    guards = [loop.guard, *(jump.guard for jump in jumps if jump.place.frame is loop.place.frame)]
    if spot is None or save.interrupts or any(run.timeline.depends(guard, run.timeline.ranked) for guard in guards):
        raise NoFixError("each rank needs its own position, and not every rank is sure to come to this save")
    view, top = editor.view(spot.place.head), editor.statement(spot.place.head)
    around = set(view.ancestors(editor.statement(loop.place.head)))
    chain = [top, *(node for node in view.ancestors(top) if node not in around)]
    tests: list[cst.BaseExpression] = []
    passed: list[cst.BaseExpression] = []
    for branch in (node for node in chain[1:] if isinstance(node, cst.If)):
        parts = conjuncts(branch.test)
        common = _common_tests(editor, run, spot, parts) if branch.body in chain else []
        passed = common + passed
        if common != parts or view.statement(branch) is not branch:
            top, tests = view.statement(branch), passed
    tests = [test for test in tests if not view.names.read(test) & view.names.bound(top)]
    if loop in loader.spans and not tests and all(top in view.ancestors(test) for test in passed):
        raise NoFixError("each rank needs its own position, and no test of the step tells all ranks when to hand it in")
    codes = [operand(editor, test) if isinstance(test, cst.BooleanOperation) else editor.code(test) for test in tests]
    return top, (spot, " and ".join(codes))


def _common_tests(editor: Editor, run: Run, spot: Spot, tests: list[cst.BaseExpression]) -> list[cst.BaseExpression]:
    """Those that come out alike on all ranks: tests of a count of steps, and of the settings that these use."""
    timeline, view = run.timeline, editor.view(tests[0])
    held = {code: {value for _, value in options} for code, _, options in paths(run, spot)}
    counts: set[Value] = set()
    for counter in run.counters:
        changed = [change.value for change in counter.changes if change.value]
        if all(total.single in counter.symbols for value in changed for _, total in sums(timeline, value)):
            counts |= {*counter.symbols, *changed}

    def read(test: cst.BaseExpression) -> set[str]:
        nodes = view.walk(test, (cst.Name, cst.Attribute, cst.Subscript))
        whole = (node for node in nodes if not isinstance(view.parent(node), cst.Attribute | cst.Subscript))
        return {view.code(node) for node in whole} - {"None"}

    def is_paced(test: cst.BaseExpression) -> bool:
        values = {value for code in read(test) for value in held.get(code, ())}
        varying = [value for value in values if timeline.varies(value)]
        is_counted = all(value in counts or isinstance(value, Turn) for value in varying)
        return bool(varying) and is_counted and can_repeat(editor, test) and not any(map(timeline.ranked, values))

    used = {code for test in tests if is_paced(test) for code in read(test)}
    return [test for test in tests if read(test) <= used and can_repeat(editor, test)]
