"""Saving and restoring several objects of one kind that live in a list or a dict, and have no names of their own."""

from __future__ import annotations

import libcst as cst

from resumelint.analysis.facts.things import Thing
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Kind
from resumelint.analysis.values import DictValue, ListValue
from resumelint.codemods.editor import Editor
from resumelint.repairs._passing import Courier, plain_name, state_finder
from resumelint.repairs._restoring import Restore, add_restore
from resumelint.repairs._saving import Site, add_to_saves
from resumelint.repairs._store import Store


def namesakes(run: Run, thing: Thing) -> list[Thing]:
    """It and the others that one finding stands for, since their messages read alike."""
    state = thing.name, thing.saved, thing.restored
    alike = (each for each in run.with_role(thing.role) if (each.name, each.saved, each.restored) == state)
    return [each for each in alike if run.scene.possible(each.built_guard, thing.built_guard)]


def keep_group(run: Run, thing: Thing, editor: Editor, store: Store) -> bool:
    """Give the container that holds just these objects one entry. Tells whether there is such a container."""
    things = namesakes(run, thing)
    if len(things) < 2 or not all(each.model or each.defines("state_dict") for each in things):
        return False
    for made in filter(run.before, run.scene.events(Kind.ASSIGN)):
        group = made.value
        if isinstance(group, DictValue | ListValue) and set(group.parts()) == {each.value for each in things}:
            break
    else:
        return False
    is_dict = isinstance(group, DictValue)

    def take(code: str, _site: Site) -> str:
        if is_dict:
            return f"{{name: each.state_dict() for name, each in {code}.items()}}"
        return f"[each.state_dict() for each in {code}]"

    def put(code: str, data: str, at: cst.CSTNode) -> str:
        key, state = editor.fresh_name("name" if is_dict else "index", at), editor.fresh_name("saved", at)
        pairs = f"{data}.items()" if is_dict else f"enumerate({data})"
        return f"for {key}, {state} in {pairs}:\n    {code}[{key}].load_state_dict({state})"

    keys, courier = (store.free_key(plain_name(made.place.code)),), Courier(editor, state_finder(run, group))
    is_optional = any(each.test for each in add_to_saves(editor, store, keys, courier, take))
    ready = max([made, *(getattr(each.value, "built", made) for each in things)], key=lambda event: event.time)
    add_restore(editor, store, Restore(keys, put, courier, ready, "none" if is_optional else "in"))
    return True
