"""Saving and restoring several objects of one kind that live in a list or a dict, and have no names of their own."""

from __future__ import annotations

import libcst as cst

from resumelint.edits.editor import Editor
from resumelint.repairs._passing import Courier, plain_name, state_finder
from resumelint.repairs._restoring import Restore, add_restore
from resumelint.repairs._saving import Site, add_to_saves
from resumelint.repairs._store import Store
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Kind
from resumelint.trace.values import DictValue, ListValue


def namesakes(run: Run, state: State) -> list[State]:
    """It and the others that one finding stands for, since their messages read alike."""
    snapshot = state.name, state.saved, state.restored
    alike = (each for each in run.with_role(state.role) if (each.name, each.saved, each.restored) == snapshot)
    return [each for each in alike if run.timeline.possible(each.built_guard, state.built_guard)]


def keep_group(run: Run, state: State, editor: Editor, store: Store) -> bool:
    """Give the container that holds just these objects one entry. Tells whether there is such a container."""
    states = namesakes(run, state)
    if len(states) < 2 or not all(each.model or each.defines("state_dict") for each in states):
        return False
    for made in filter(run.before, run.timeline.events(Kind.ASSIGN)):
        group = made.value
        if isinstance(group, DictValue | ListValue) and set(group.parts()) == {each.value for each in states}:
            break
    else:
        return False
    is_dict = isinstance(group, DictValue)

    def take(code: str, _site: Site) -> str:
        if is_dict:
            return f"{{name: each.state_dict() for name, each in {code}.items()}}"
        return f"[each.state_dict() for each in {code}]"

    def put(code: str, data: str, at: cst.CSTNode) -> str:
        key, snapshot = editor.fresh_name("name" if is_dict else "index", at), editor.fresh_name("saved", at)
        pairs = f"{data}.items()" if is_dict else f"enumerate({data})"
        return f"for {key}, {snapshot} in {pairs}:\n    {code}[{key}].load_state_dict({snapshot})"

    keys, courier = (store.free_key(plain_name(made.place.code)),), Courier(editor, state_finder(run, group))
    is_optional = any(each.test for each in add_to_saves(editor, store, keys, courier, take))
    ready = max([made, *(getattr(each.value, "built", made) for each in states)], key=lambda event: event.time)
    add_restore(editor, store, Restore(keys, put, courier, ready, "none" if is_optional else "in"))
    return True
