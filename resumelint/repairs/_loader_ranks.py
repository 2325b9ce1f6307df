"""Keeping a position for each of several processes, in a checkpoint that all of them read."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import Statement
from resumelint.repairs._anchors import guarded
from resumelint.repairs._keeping import readiness
from resumelint.repairs._passing import Courier, Spot, plain_name, state_finder, value_finder
from resumelint.repairs._positions import is_stream
from resumelint.repairs._reach import Reference, paths
from resumelint.repairs._restoring import Restore, add_restore
from resumelint.repairs._saving import add_to_saves
from resumelint.repairs._sites import assigned_to, can_repeat, operand
from resumelint.repairs._store import Store, item_code, key_code
from resumelint.run.arithmetic import sums
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.trace.events import Event, Frame, Kind
from resumelint.trace.values import GlobalRng, Turn, Value


def needs_one_for_each_rank(loader: Loader, store: Store | None) -> bool:
    """The ranks' positions may differ, and all of them read one checkpoint."""
    return loader.run.several_processes and not (store and store.is_per_process) and _differs_by_rank(loader)


def in_own_files(loader: str) -> str:
    """What to write by hand."""
    path = 'f"loader-{torch.distributed.get_rank()}.pt"'
    return (
        f"torch.save({loader}.state_dict(), {path})  # on every rank, with each checkpoint\n"
        f"{loader}.load_state_dict(torch.load({path}))  # on a resume"
    )


def _differs_by_rank(loader: Loader) -> bool:
    """Its state may be more than a count of batches, which is the same in processes that train in step."""
    run, timeline = loader.run, loader.run.timeline
    if any(dataset.has("needs-own-loader") for _, dataset in loader.datasets):
        return False
    if (
        is_stream(loader)
        or not loader.state.has("draws-on-start")
        or any(p.defines("state_dict") for p in loader.parts)
    ):
        return True
    if loader.prepared:
        return False  # the library gives it a distributed sampler
    shared = run.logic.any(guard for guard, sampler in loader.samplers if sampler.has("ordered-by-epoch"))
    shuffles = any(timeline.possible(each.guard, shared or loader.guard) for each in loader.shuffles)
    # The state of a loader with workers holds their seed too.
    generators = [each for each in timeline.values(loader.state.argument("generator")) if each in run.states]
    seeds = [
        seed
        for seed in timeline.events(Kind.SEED)
        if seed.subject in generators or (isinstance(seed.subject, GlobalRng) and seed.subject.library == "torch")
    ]
    seeded_alike = bool(seeds) and not any(timeline.ranked(seed.value) for seed in seeds)
    return shuffles or not loader.state.arguments_known or (timeline.possible(loader.workers) and not seeded_alike)


def keep_for_each_rank(editor: Editor, loader: Loader, store: Store) -> None:
    run, ready = loader.run, readiness(loader.run, loader.state.value)
    groups = run.timeline.notes("several-processes")
    needed = max((event.time for event in (store.load, ready) if event), default=0)
    if any(needed < group.time < run.loop.start for group in groups):
        raise NoFixError("each rank needs its own position, and the ranks are not set up yet when it would be restored")
    has_group = run.timeline.follows(loader.guard, run.logic.any(group.guard for group in groups))
    if not store.is_live:
        _gather(editor, loader, store, has_group)
    elif has_group and all({"live", "per-rank"} <= save.traits for save in store.saves):
        _key_by_rank(editor, loader, store)
    else:
        raise NoFixError("each rank needs its own position, and this checkpoint keeps only the first rank's")


def _distributed(editor: Editor, at: cst.CSTNode) -> str:
    return editor.name_for("torch.distributed", at, alias="dist")


def _key_by_rank(editor: Editor, loader: Loader, store: Store) -> None:
    """dcp takes entries of one name for copies, and writes one of them."""
    assert store.load is not None
    editor.doubt("older checkpoints, and those of fewer ranks, lack the new entries and no longer load")
    key = store.free_key(plain_name(loader.state.name))
    entries = [(event, entry) for event in (store.load, *store.saves) for entry in event.entries]
    dicts = [(event, entry.container) for event, entry in entries if entry.container and len(entry.keys) == 1]
    for event, mapping in {each.place.node: (event, each) for event, each in dicts}.values():
        made = min(cell.writes[0].time for cell in mapping.entries.values())
        loader_state = value_finder(loader.run, loader.state.value)(Spot(mapping.place, made, event.guard))
        if loader_state is None or loader_state.optional:
            raise NoFixError("the loader is not at hand where the checkpoint's dict is built")
        node = editor.find(mapping.place.location, cst.BaseExpression)
        name = f'f"{key}_{{{_distributed(editor, node)}.get_rank()}}"'
        if target := assigned_to(editor, node):
            editor.insert_after(node, f"{editor.code(target)}[{name}] = {loader_state.code}")
        else:
            editor.embed(node, f"$ | {{{name}: {loader_state.code}}}")


def _gather(editor: Editor, loader: Loader, store: Store, has_group: bool) -> None:
    """Every rank hands in its state before the save, and takes its own from the list on a resume."""
    run, loader_state = loader.run, loader.state
    editor.doubt("it adds a collective call, which every rank has to reach")
    own, key = (
        Courier(editor, state_finder(run, loader_state.value)),
        store.free_key(f"{plain_name(loader_state.name)}_states"),
    )
    names: dict[Frame, str] = {}
    for statement, (spot, test) in dict(_meeting_point(editor, loader, save) for save in store.saves).items():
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

    add_restore(editor, store, Restore((key,), put, own, readiness(run, loader_state.value), "never"))


def _meeting_point(editor: Editor, loader: Loader, save: Event) -> tuple[Statement, tuple[Spot, str]]:
    """The last statement on the way to a save that all ranks reach, and a test that picks the same steps in each."""
    run, loop = loader.run, save.loops[-1] if save.loops else loader.run.loop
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
        parts = list(_conjuncts(branch.test))
        common = _common_tests(editor, run, spot, parts) if branch.body in chain else []
        passed = common + passed
        if common != parts or view.statement(branch) is not branch:
            top, tests = view.statement(branch), passed
    tests = [test for test in tests if not view.names.read(test) & view.names.bound(top)]
    if loop in loader.spans and not tests and all(top in view.ancestors(test) for test in passed):
        raise NoFixError("each rank needs its own position, and no test of the step tells all ranks when to hand it in")
    codes = [operand(editor, test) if isinstance(test, cst.BooleanOperation) else editor.code(test) for test in tests]
    return top, (spot, " and ".join(codes))


def _conjuncts(test: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
    if isinstance(test, cst.BooleanOperation) and isinstance(test.operator, cst.And):
        yield from (*_conjuncts(test.left), *_conjuncts(test.right))
    else:
        yield test


def _common_tests(editor: Editor, run: Run, spot: Spot, tests: list[cst.BaseExpression]) -> list[cst.BaseExpression]:
    """Those that come out alike on all ranks: tests of a count of steps, and of the settings that these use."""
    timeline, view = run.timeline, editor.view(tests[0])
    held = {code: {value for _, value in options} for code, _, options in paths(run, spot.place, spot.time, spot.guard)}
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
