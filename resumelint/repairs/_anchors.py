"""The statements of a resume after which one more entry can be read back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import libcst as cst

from resumelint.edits.editor import Editor
from resumelint.edits.view import ModuleView, Statement
from resumelint.repairs._naming import code_for
from resumelint.repairs._side_files import side_file
from resumelint.repairs._sites import Spot
from resumelint.repairs._store import Store, Stored
from resumelint.repairs._syntax import (
    assigned_to,
    called,
    compared,
    conjuncts,
    guarded,
    mentions,
    nodes_in,
    require_unconditional,
)
from resumelint.run.context import any_of
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind
from resumelint.trace.logic import Guard
from resumelint.trace.values import Value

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

    def assign(self, editor: Editor, stored: Stored, target: str) -> None:
        self.insert(editor, stored.assignment(target, self.mapping(editor, stored.store)))


class _RestAnchor(Anchor):
    """Fabric's load, whose result holds what the dict that it fills has no key for."""

    def mapping(self, editor: Editor, store: Store) -> str:
        if not self.checkpoint:
            call = editor.find(self.event.place.location, cst.Call)
            if target := assigned_to(editor, call):
                self.checkpoint = editor.code(target)
            else:
                self.checkpoint = editor.fresh_name("remainder", call)
                editor.assign_result(call, self.checkpoint)
        return self.checkpoint


class _SideAnchor(Anchor):
    """A load, after which the file beside it is read. Older checkpoints have none."""

    def mapping(self, editor: Editor, store: Store) -> str:
        self.checkpoint = self.checkpoint or editor.fresh_name("extra_state", self.statement)
        return self.checkpoint

    def insert(self, editor: Editor, code: str) -> None:
        at = self.statement
        path = editor.fresh_name("extra_path", at)
        reading = f"{self.checkpoint} = {editor.name_for('torch', at)}.load({path})\n{code}"
        test = f"{editor.name_for('os', at)}.path.exists({path})"
        super().insert(editor, f"{path} = {side_file(editor, self.event).path}\n{guarded(reading, test)}")


def anchors(editor: Editor, store: Store, last: bool = False) -> list[Anchor]:
    """The best first: on the same condition as the other training state, and beside it or else `last`."""
    run, timeline = store.run, store.run.timeline
    if (store.is_beside or store.gives_rest) and (load := store.load):
        statement = editor.statement(load.place.location)
        require_unconditional(editor, editor.find(load.place.location, cst.Call))
        return [(_SideAnchor if store.is_beside else _RestAnchor)(load, Spot.of(load), statement, "")]
    uses = [event for event in timeline.events(Kind.RESTORE, Kind.READ, Kind.ASSIGN) if _uses(store, event)]
    resuming = _resuming(run, uses)

    def rank(anchor: Anchor) -> tuple[bool, bool, bool, bool, int]:
        event = anchor.event
        # A statement has an event for each object that its names can hold.
        guard = run.logic.any(use.guard for use in uses if use.place.statement is event.place.statement)
        same_condition = not timeline.follows(resuming, guard), not timeline.follows(guard, resuming)
        is_restore = event.kind is Kind.RESTORE
        only_shows = not is_restore and isinstance(event.place.statement, cst.Expr)
        # `ckpt["k"] if resuming else None` is in a statement that every run carries out.
        is_inline = any(nodes_in(event.place.statement, cst.IfExp))
        return *same_condition, only_shows or is_inline, not (last or is_restore), -event.time

    roots = [store.root, *(term for term in timeline.terms("delegated") if term.args[0] is store.root)]

    @cache  # the uses inside a helper share the calls that lead to it
    def name_at(spot: Spot) -> str:
        return next(filter(None, (code_for(run, root, spot) for root in roots)), "")

    possible = (event for event in uses if timeline.possible(event.guard, resuming))
    found = [anchor for event in possible for anchor in _at(editor, store, event, name_at)]
    ranked = sorted(((rank(anchor), anchor) for anchor in found), key=lambda pair: pair[0])
    # One that some resumes pass by is taken only if there is no other.
    return [anchor for order, anchor in ranked if order[0] == ranked[0][0][0]]


def _uses(store: Store, event: Event) -> bool:
    run = store.run
    if not run.before(event) or event.value is None or not (event.value.tracked or store.load is None):
        return False
    if event.kind is Kind.ASSIGN:
        origins = [run.checkpoints.origin(value) for value in run.timeline.values(event.value, event.guard)]
        is_entry = any(origin and origin.root is store.root and origin.keys for origin in origins)
        return is_entry and any(called(call) == "get" for call in nodes_in(event.place.statement, cst.Call))
    return any(origin.root is store.root for origin in run.checkpoints.origins(event.value, event.guard))


def _resuming(run: Run, uses: list[Event]) -> Guard:
    """Weights are also loaded to fine-tune or evaluate. What restores more than weights says when a run goes on."""
    roles = {event: run.roles.of.get(event.subject or Value(), "model") for event in uses if event.kind is Kind.RESTORE}
    optimizers = [event for event, role in roles.items() if role == "optimizer"]
    keys = {origin.keys for counter in run.counters if counter.role == "counter" for origin in counter.origins}
    counters = [use for use in uses if any(each.keys in keys for each in run.checkpoints.origins(use.value))]
    others = [event for event, role in roles.items() if role not in _WEIGHTS]
    return run.timeline.all(any_of(run, optimizers or counters or others or uses))


def _at(editor: Editor, store: Store, event: Event, name_at: Callable[[Spot], str]) -> Iterator[Anchor]:
    for spot in Spot.of(event).outward():
        if not isinstance(spot.place.statement, cst.BaseSmallStatement):
            continue
        name = name_at(spot)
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


def asks_for_a_key(run: Run, event: Event) -> bool:
    return any(atom.term.op == "in" for atom in run.timeline.tests(event.guard))


def _is_about(view: ModuleView, test: cst.BaseExpression, statement: cst.CSTNode, checkpoint: str) -> bool:
    """The test asks only for a key that the statement reads, or for an object that it restores."""
    if len(parts := conjuncts(test)) > 1:
        return all(_is_about(view, part, statement, checkpoint) for part in parts)
    test = compared(view, test, cst.IsNot, "None") or test
    key = compared(view, test, cst.In, checkpoint)
    if isinstance(test, cst.Call) and view.code(test.func) == f"{checkpoint}.get" and len(test.args) == 1:
        key = test.args[0].value
    if key:
        return any(view.code(node) == view.code(key) for node in view.walk(statement, type(key)))
    return view.code(test) != checkpoint and bool(mentions(view, f"{view.code(test)}.load_state_dict", statement))
