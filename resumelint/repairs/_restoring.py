"""Finding the point in a resume at which one more entry is read back, and putting the code there."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import libcst as cst

from resumelint.analysis.logic import Guard
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event, Kind
from resumelint.analysis.values import Value
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.codemods.view import Block, ModuleView, Statement
from resumelint.repairs._passing import Courier, Spot, plain_name
from resumelint.repairs._reach import Reference, expression_for
from resumelint.repairs._store import Keys, Store, item_code, key_code

Putter = Callable[[str, str, cst.CSTNode], str]
"""Given the code for the object and for what was stored, and where it will stand: the code that puts it back."""

_WEIGHTS = ("model", "ema", "custom")


@dataclass
class Anchor:
    """A statement of the resume that uses the loaded checkpoint, and after which more can be done with it."""

    event: Event
    spot: Spot
    statement: Statement
    checkpoint: str
    """The code for the checkpoint there; empty where it is used straight from the load."""

    def insert(self, editor: Editor, code: str) -> None:
        insert = editor.insert_before if isinstance(self.statement, cst.Return) else editor.insert_after
        insert(self.statement, code)

    def mapping(self, editor: Editor, store: Store) -> str:
        """The code for the checkpoint. `load(path)["epoch"]` is split in two to give it a name."""
        if not self.checkpoint and store.load:
            call = store.load.place.location
            self.checkpoint = editor.fresh_name("checkpoint", self.statement)
            editor.insert_before(self.statement, f"{self.checkpoint} = {editor.code(call)}")
            editor.replace(call, self.checkpoint)
        return self.checkpoint


def anchors(editor: Editor, store: Store, last: bool = False) -> list[Anchor]:
    """The best first: on the same condition as the other training state, and beside it or else `last`."""
    run, scene = store.run, store.run.scene
    uses = [event for event in scene.events(Kind.RESTORE, Kind.READ, Kind.ASSIGN) if _uses(store, event)]
    resuming = _resuming(run, uses)

    def rank(anchor: Anchor) -> tuple[bool, bool, bool, bool, int]:
        event = anchor.event
        # A statement has an event for each object that its names can hold.
        guard = run.logic.any(use.guard for use in uses if use.place.statement is event.place.statement)
        same_condition = not scene.follows(resuming, guard), not scene.follows(guard, resuming)
        is_restore = event.kind is Kind.RESTORE
        only_shows = not is_restore and isinstance(event.place.statement, cst.Expr)
        # `ckpt["k"] if resuming else None` is in a statement that every run carries out.
        is_inline = " else " in event.place.at(event.place.statement).code
        return *same_condition, only_shows or is_inline, not (last or is_restore), -event.time

    found = [anchor for event in uses if scene.possible(event.guard, resuming) for anchor in _at(editor, store, event)]
    found.sort(key=rank)
    # One that some resumes pass by is taken only if there is no other.
    return [anchor for anchor in found if rank(anchor)[0] == rank(found[0])[0]]


def _uses(store: Store, event: Event) -> bool:
    run = store.run
    if not run.before(event) or event.value is None or not (event.value.tracked or store.load is None):
        return False
    if event.kind is Kind.ASSIGN:
        origins = [run.checkpoints.origin(value) for value in run.scene.values(event.value, event.guard)]
        is_get = ".get(" in event.place.at(event.place.statement).code[:400]
        return is_get and any(origin and origin.root is store.root and origin.keys for origin in origins)
    return any(origin.root is store.root for origin in run.checkpoints.origins(event.value, event.guard))


def _resuming(run: Run, uses: list[Event]) -> Guard:
    """Weights are also loaded to fine-tune or evaluate. What restores more than weights says when a run goes on."""
    roles = {event: run.roles.of.get(event.subject or Value(), "model") for event in uses if event.kind is Kind.RESTORE}
    optimizers = [event for event, role in roles.items() if role == "optimizer"]
    keys = {origin.keys for counter in run.counters if counter.role == "counter" for origin in counter.origins}
    counters = [use for use in uses if any(each.keys in keys for each in run.checkpoints.origins(use.value))]
    others = [event for event, role in roles.items() if role not in _WEIGHTS]
    return run.scene.all(run.logic.any(event.guard for event in optimizers or counters or others or uses))


def _at(editor: Editor, store: Store, event: Event) -> Iterator[Anchor]:
    run = store.run
    for spot in Spot.of(event).outward():
        if not isinstance(spot.place.statement, cst.BaseSmallStatement):
            continue
        roots = (store.root, run.scene.vm.term("delegated", store.root))
        names = (expression_for(run, root, spot.place, spot.time, spot.guard) for root in roots)
        name = next(filter(None, names), "")
        is_loaded_here = store.load is not None and store.load.place.statement is spot.place.statement
        if name or (is_loaded_here and event.kind is Kind.READ and spot.place is event.place):
            view = editor.view(spot.place.location)
            statement = editor.statement(spot.place.location)
            yield Anchor(event, spot, _end_of_restores(view, statement, name) if name else statement, name)


def _end_of_restores(view: ModuleView, statement: Statement, checkpoint: str) -> Statement:
    """The last of the optional restores that follow a statement, so that new ones line up in their order."""
    statement = _outside_own_tests(view, statement, checkpoint)
    siblings = view.siblings(statement)
    for later in siblings[siblings.index(statement) + 1 :]:
        if not isinstance(later, cst.If) or later.orelse or not _is_about(view, later.test, later.body, checkpoint):
            break
        statement = later
    return statement


def _outside_own_tests(view: ModuleView, statement: Statement, checkpoint: str) -> Statement:
    """Step out of loops over entries, and out of an `if` that only asks whether this one restore applies."""
    for loop in view.ancestors(statement):
        if isinstance(loop, cst.FunctionDef) or checkpoint in view.names.bound(loop):
            break
        if isinstance(loop, cst.For) and not isinstance(statement, cst.Return):
            statement = loop
    while not isinstance(statement, cst.Return) and not isinstance(block := view.block(statement), cst.Module):
        outer = view.parent(block)
        if checkpoint in view.names.bound(outer):
            break
        if not isinstance(outer, cst.If) or view.statement(outer) is not outer:
            break
        if not _is_about(view, outer.test, statement, checkpoint):
            break
        statement = outer
    return statement


def waits_for_a_key(run: Run, events: Iterable[Event]) -> bool:
    """One of these would restore it, but for a test of some key that no save writes. That key is the fault."""
    scene = run.scene
    dead = (event for event in events if run.before(event) and not scene.possible(event.guard))
    return any(atom.term.op == "in" for event in dead for atom in scene.tests(event.guard))


def _is_about(view: ModuleView, test: cst.BaseExpression, statement: cst.CSTNode, checkpoint: str) -> bool:
    if isinstance(test, cst.BooleanOperation) and isinstance(test.operator, cst.And):
        return all(_is_about(view, side, statement, checkpoint) for side in (test.left, test.right))
    code, restore = view.code(test).removesuffix(" is not None"), view.code(statement)
    if code.endswith(f" in {checkpoint}") or code.startswith(f"{checkpoint}.get("):
        return code.removesuffix(f" in {checkpoint}").removeprefix(f"{checkpoint}.get(").rstrip(")") in restore
    return code != checkpoint and f"{code}.load_state_dict(" in restore


@dataclass
class Restore:
    """How one entry is put back."""

    keys: Keys
    put: Putter
    courier: Courier | None = None
    after: Event | None = None
    """The last event that has to come first, such as building the object."""
    test: str = "in"
    """How an entry that is not there shows: it is not `in` the checkpoint, is `none`, is `empty`, or `never`."""
    last: bool = False


def add_restore(editor: Editor, store: Store, restore: Restore) -> Reference:
    """Read the entry back on a resume. Gives the reference through which it is restored."""
    candidates = anchors(editor, store, restore.last)
    courier, after = restore.courier, restore.after
    in_time = [anchor for anchor in candidates if after is None or after.time <= anchor.event.time]
    distances = [(courier.distance(anchor.spot) if courier else 0, anchor) for anchor in in_time]
    near = [(distance, anchor) for distance, anchor in distances if distance is not None]
    if not near:
        return _restore_later(editor, store, restore, candidates)
    anchor = min(near, key=lambda pair: pair[0])[1]
    target = courier.bring(anchor.spot) if courier else Reference("")
    checkpoint = anchor.mapping(editor, store)
    code = restore.put(target.code, item_code(checkpoint, restore.keys), anchor.statement)
    anchor.insert(editor, guarded(code, *_is_there(target), _has_entry(checkpoint, restore)))
    return target


def _has_entry(checkpoint: str, restore: Restore) -> str:
    mapping, key = item_code(checkpoint, restore.keys[:-1]), key_code(restore.keys[-1])
    tests = {"in": f"{key} in {mapping}", "none": f"{mapping}.get({key}) is not None", "empty": f"{mapping}.get({key})"}
    return tests.get(restore.test, "")


def _is_there(target: Reference) -> list[str]:
    return [f"{target.code} is not None"] if target.optional else []


def guarded(code: str, *tests: str) -> str:
    condition = " and ".join(filter(None, tests))
    return f"if {condition}:\n    " + code.replace("\n", "\n    ") if condition else code


def _restore_later(editor: Editor, store: Store, restore: Restore, candidates: list[Anchor]) -> Reference:
    """Keep the entry in a variable until the object exists, since the checkpoint is only there on a resume."""
    run = store.run
    for anchor in candidates:
        frame = anchor.spot.place.frame
        ready = Spot.of(restore.after).within(frame) if restore.after else None
        training = Spot(run.loop.place, run.loop.start, run.loop.guard).within(frame)
        if ready is None or training is None or isinstance(anchor.statement, cst.Return):
            continue
        target = restore.courier.find(training) if restore.courier else Reference("")
        view = editor.view(anchor.statement)
        built, loop = (editor.statement(spot.place.location) for spot in (ready, training))
        block = common_block(view, anchor.statement, built, loop)
        first, second = view.statement_in(block, anchor.statement), view.statement_in(block, built)
        if target is None or second is view.statement_in(block, loop):
            continue
        name = editor.fresh_name(plain_name(str(restore.keys[-1])).lower().removesuffix("_state") + "_state", first)
        if first is not anchor.statement:
            editor.insert_before(first, f"{name} = None")
        mapping = item_code(anchor.mapping(editor, store), restore.keys[:-1])
        anchor.insert(editor, f"{name} = {mapping}.get({key_code(restore.keys[-1])})")
        test = name if restore.test == "empty" else f"{name} is not None"
        editor.insert_after(second, guarded(restore.put(target.code, name, second), *_is_there(target), test))
        return target
    raise NoFixError("there is no point in the resume at which both the checkpoint and the object are at hand")


def common_block(view: ModuleView, *statements: Statement) -> Block:
    """The innermost block that holds them all."""
    blocks = (outer for outer in view.ancestors(statements[0]) if isinstance(outer, Block))
    return next(block for block in blocks if all(block in view.ancestors(each) for each in statements))
