"""Adding an entry to a checkpoint, wherever and however it is built."""

import collections
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import Statement
from resumelint.repairs._anchors import asks_for_a_key
from resumelint.repairs._naming import Reference, code_for
from resumelint.repairs._passing import Courier, takes_arguments
from resumelint.repairs._side_files import SideFile, side_file
from resumelint.repairs._sites import Spot, apart, caused_by
from resumelint.repairs._store import Store
from resumelint.repairs._syntax import Keys, assigned_to, called, guarded, item_code
from resumelint.run.run import Run
from resumelint.trace.events import Entry, Event, Kind
from resumelint.trace.values import DictValue, Snapshot

_CHANGES_STATE = (Kind.STEP, Kind.BACKWARD, Kind.MUTATE, Kind.RESTORE, Kind.LOAD, Kind.COPY, Kind.RENAME)
Taker = Callable[[str, "Site"], str]
"""Given the code for the object, the code for what is stored."""


@dataclass
class Site:
    """A place where an entry can be added."""

    save: Event
    spot: Spot
    node: cst.CSTNode
    """A dict literal or a call with keyword entries; or else the statement next to which `mapping` gets an item."""
    mapping: str = ""
    before: bool = False
    file: SideFile | None = None
    """Set where the entry goes into a new file, which is written after the statement."""


def add_to_saves(
    editor: Editor, store: Store, keys: Keys, courier: Courier | None, take: Taker, awaited: Event | None = None
) -> list[Reference]:
    """Make every save write the entry, which `awaited` may read already. Gives the references that it is taken by."""
    done: dict[cst.CSTNode, tuple[Site, str, Reference]] = {}
    references = []
    store.doubt_if_delegated(editor)
    choices = [_usable_sites(editor, store, save, keys[:-1], courier) for save in store.saves]
    shared = collections.Counter(node for sites in choices for node in {site.node for site in sites})
    for sites in choices:
        site = max(sites, key=lambda site: shared[site.node])
        reference = courier.bring(site.spot) if courier else Reference("")
        references.append(reference)
        value = take(reference.code, site)
        _, earlier, other = done.setdefault(site.node, (site, value, reference))
        if earlier != value or (other.exists and reference.exists and other.exists != reference.exists):
            raise NoFixError("one helper saves for several callers, which would each need another entry")
        # The object may be missing in only one of a helper's calls.
        optional, exists = reference.optional or other.optional, reference.exists or other.exists
        done[site.node] = site, value, Reference(reference.code, optional, exists=exists)
    for site, value, reference in done.values():
        if reference.test and awaited and asks_for_a_key(store.run, awaited):
            site = _as_item(editor, site, keys[-1])
        _write(editor, site, keys[-1], value, reference)
    return references


def _as_item(editor: Editor, site: Site, key: object) -> Site:
    """A restore that asks for the key would take `None` for state, so the entry has to be one that can be left out."""
    node = site.node
    is_dict = isinstance(node, cst.Dict) or called(node) in ("dict", "OrderedDict")
    if is_dict and isinstance(node, cst.BaseExpression) and (target := assigned_to(editor, node)):
        return replace(site, node=editor.statement(node), mapping=editor.code(target))
    if not site.mapping:
        editor.doubt(f"a run without it saves `None` for {key!r}, on which a resume with it would fail")
    return site


def _write(editor: Editor, site: Site, key: object, value: str, reference: Reference) -> None:
    test = reference.exists if value == reference.code else reference.test
    or_none = f"{value} if {test} else None" if test else value
    if site.file:
        editor.insert_after(site.node, site.file.saving(key, or_none))
    elif site.mapping:
        insert = editor.insert_before if site.before else editor.insert_after
        insert(site.node, guarded(f"{item_code(site.mapping, (key,))} = {value}", test))
    else:
        editor.add_entry(site.node, str(key), or_none)


def _usable_sites(editor: Editor, store: Store, save: Event, prefix: Keys, courier: Courier | None) -> list[Site]:
    """Those to which the value has to be passed through the fewest helpers, and that the fewest tests guard."""
    found = []
    for site in [_beside_file(editor, save)] if store.is_beside else _sites(editor, store.run, save, prefix):
        distance = courier.distance(site.spot) if courier else 0
        if distance is not None:
            # An `if` that holds in this run may not hold for another caller.
            tests = sum(isinstance(outer, cst.If) for outer in editor.view(site.node).ancestors(site.node))
            found.append(((distance, site.before, tests), site))
    if not found:
        raise NoFixError("the checkpoint's dict is not built at a place from which this state can be reached")
    least = min(cost for cost, _ in found)
    return [site for cost, site in found if cost == least]


def _beside_file(editor: Editor, save: Event) -> Site:
    return Site(save, Spot.of(save), editor.statement(save.place.location), file=side_file(editor, save))


def _sites(editor: Editor, run: Run, save: Event, prefix: Keys) -> Iterator[Site]:
    """Beside the entries that every save has, the last piece of state first; failing that, just before the save."""
    entries = [entry for entry in save.entries if entry.keys and entry.keys[:-1] == prefix and entry.container]
    entries.reverse()
    for entry in sorted(entries, key=lambda entry: not isinstance(entry.value, Snapshot)):
        write = _write_of(entry, save)
        # A dict that was filled earlier would get a stale value.
        if write is None or write.loops != save.loops or not run.timeline.follows(save.guard, write.guard):
            continue
        if write.time < run.loop.start:
            continue
        if site := _beside(editor, save, write):
            yield _among_keywords(editor, site) or site
    if not prefix and isinstance(save.value, DictValue) and not save.value.state_of:
        for spot in Spot.of(save).outward():
            name = code_for(run, save.value, spot)
            if name and isinstance(spot.place.statement, cst.Expr | cst.Assign):
                yield Site(save, spot, editor.statement(spot.place.location), name, before=True)


def _among_keywords(editor: Editor, site: Site) -> Site | None:
    """The call of a helper that spreads its `**keywords` into the checkpoint."""
    function = site.spot.place.frame.function
    keywords = function.node.params.star_kwarg if function else None
    if keywords is None or not isinstance(site.node, cst.Dict) or not takes_arguments(editor, site.spot.place.frame):
        return None
    spread = [editor.code(each.value) for each in site.node.elements if isinstance(each, cst.StarredDictElement)]
    call = list(site.spot.outward())[1]
    return Site(site.save, call, editor.find(call.place.location, cst.Call)) if keywords.name.value in spread else None


def _write_of(entry: Entry, save: Event) -> Event | None:
    cell = entry.container.entries.get(entry.keys[-1]) if entry.container else None
    return next((write for write in reversed(cell.writes) if write.time < save.time), None) if cell else None


def _beside(editor: Editor, save: Event, write: Event) -> Site | None:
    """The literal, call or assignment by which an entry got in."""
    view = editor.view(write.place.location)
    try:
        node = editor.find(write.place.location, cst.BaseExpression)
    except NoFixError:
        return None
    spot, parent = Spot.of(write), view.parent(node)
    owner = write.cell.owner if write.cell else None
    if isinstance(parent, cst.DictElement | cst.StarredDictElement) and isinstance(owner, DictValue):
        literal = view.parent(parent)
        if view.location(literal) == owner.place.location:
            return Site(save, spot, literal)
    if isinstance(node, cst.Subscript) and isinstance(parent, cst.AssignTarget):
        statement = view.statement(node)
        is_fixed = isinstance(getattr(node.slice[0].slice, "value", None), cst.BaseString)
        is_in_loop = view.enclosing(statement, cst.For) is not None and not is_fixed
        return None if is_in_loop else Site(save, spot, statement, view.code(node.value))
    if isinstance(node, cst.Call) and called(node) in ("dict", "OrderedDict", "update"):
        if any(arg.keyword for arg in node.args):
            return Site(save, spot, node)
        if node.args and isinstance(node.args[0].value, cst.Dict):
            return Site(save, spot, node.args[0].value)
    return None


def save_after(run: Run, editor: Editor, site: Site, change: Event, delayed: set[Statement], until: str) -> None:
    """Move a save below a change that it should hold. It then waits for the evaluation, or whatever lies between."""
    pair = apart(editor, site.save.place, change.place)
    passed = caused_by(run, editor, pair.frame, [*pair.between, pair.second], *_CHANGES_STATE)
    moved = caused_by(run, editor, pair.frame, [pair.first], Kind.STEP, Kind.BACKWARD)
    taken = [entry.value.event for entry in site.save.entries if isinstance(entry.value, Snapshot)]
    is_whole = set(taken) <= set(caused_by(run, editor, pair.frame, [pair.first], Kind.CAPTURE))
    if passed or moved or not is_whole:
        raise NoFixError(f"the checkpoint is written before {until}")
    if pair.first not in delayed:
        delayed.add(pair.first)
        editor.doubt("the save moves below the evaluation, so a stop during that loses more work")
        editor.move(pair.first, after=pair.second)
