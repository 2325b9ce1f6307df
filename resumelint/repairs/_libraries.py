"""Adding state to a checkpoint that a library puts together: accelerate's, Fabric's, dcp's and Lightning's."""

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import Statement
from resumelint.repairs._naming import code_for, guarded_reference, reference_to
from resumelint.repairs._sites import Spot, side_by_side, site_in, statement_at
from resumelint.repairs._store import Store
from resumelint.repairs._syntax import Keys, class_definition, definition, guarded, indented, last_statement, plain_name
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import DictValue, Function, Object, Snapshot, Value


def hand_over(run: Run, editor: Editor, store: Store | None, value: Value) -> bool:
    """Put the object among those that are saved and loaded together, if any are. Older checkpoints then lack it."""
    if store is not None:
        _add_to_live_dicts(run, editor, store, value)
    elif any("registry" in save.traits for save in run.resume_saves):
        _register(run, editor, value)
    elif registry := _own_registry(run):
        _add_object(run, editor, registry, value, plain_name(run.timeline.name(value)))
    else:
        return False
    editor.doubt(f"checkpoints written before the fix lack `{run.timeline.name(value)}`, and will no longer load")
    return True


def add_to_template(run: Run, editor: Editor, store: Store, value: Value, keys: Keys) -> None:
    """Add an object that is saved already to the dict that the library fills."""
    assert store.load is not None
    template = _dict_of(store.load)
    if len(keys) != 1 or any(template is _dict_of(save) for save in store.saves):
        raise NoFixError(
            "the dict that the load fills is also the one that is saved, or holds this entry in another dict"
        )
    _add_object(run, editor, template, value, str(keys[0]))


def _add_to_live_dicts(run: Run, editor: Editor, store: Store, value: Value) -> None:
    assert store.load is not None
    if not all("live" in save.traits for save in store.saves):
        raise NoFixError("the load fills a dict of objects, but the save is given plain state")
    key = store.free_key(editor, plain_name(run.timeline.name(value)))
    dicts = [_dict_of(event) for event in (store.load, *store.saves)]
    for mapping in {each.place.node: each for each in dicts}.values():
        _add_object(run, editor, mapping, value, key)


def _dict_of(event: Event) -> DictValue:
    found = next((entry.container for entry in event.entries if len(entry.keys) == 1), None)
    if found is None:
        raise NoFixError(f"the dict that `{event.place.callee}` is given is not built in sight")
    return found


def _add_object(run: Run, editor: Editor, mapping: DictValue, value: Value, key: str) -> None:
    made = Spot.making(mapping)
    reference = reference_to(run, value, made)
    is_prepared_later = any(event.time > made.time for event in run.timeline.about(value, Kind.PREPARE))
    if reference is None or reference.optional or is_prepared_later:
        name, holder = run.timeline.name(value), run.timeline.name(mapping) or "state"
        raise NoFixError(
            f"`{name}` is not ready yet where the checkpoint's dict is built",
            instead=f'# once it is, and before the load\n{holder}["{key}"] = {name}',
        )
    editor.add_entry(mapping.place.location, key, reference.code)


def _own_registry(run: Run) -> DictValue | None:
    """The user's own dict of objects, which one loop saves and another restores."""
    entries = run.checkpoint.entries if run.checkpoint else ()
    saved = {each.keys[-1]: each.value.owner for each in entries if each.keys and isinstance(each.value, Snapshot)}
    for event in filter(run.before, run.timeline.events(Kind.ASSIGN)):
        mapping = event.value
        if not isinstance(mapping, DictValue) or not saved:
            continue
        if {key: cell.writes[-1].value for key, cell in mapping.entries.items()} == saved:
            return mapping
    return None


def _register(run: Run, editor: Editor, value: Value) -> None:
    """`register_for_checkpointing`, on every run and before the load."""
    load = next((e for e in run.timeline.events(Kind.LOAD) if "registry" in e.traits and run.before(e)), None)
    manager = load.subject if load else None
    if not (load and isinstance(manager, Object) and manager.model and "saves-prepared" in manager.model.traits):
        raise NoFixError("the library that writes the checkpoint has no way to register another object")
    for spot in Spot(load.place, load.time, run.loop.guard).outward():
        resume, owner = _whole_resume(run, editor, spot), code_for(run, manager, spot)
        if resume and owner and (target := guarded_reference(run, value, spot)) and _is_ready(editor, value, resume):
            editor.insert_before(resume, guarded(f"{owner}.register_for_checkpointing({target.code})", target.test))
            return
    name, library = run.timeline.name(value), run.timeline.name(manager)
    raise NoFixError(
        f"`{name}` does not exist yet when the state is loaded",
        instead=f"# on every run, before the load\n{library}.register_for_checkpointing({name})",
    )


def _whole_resume(run: Run, editor: Editor, spot: Spot) -> Statement | None:
    """The statement that leads to the load and that every run reaches, in a function that trains or sets up."""
    prepared = [each for each in run.timeline.events(Kind.PREPARE) if run.timeline.follows(run.loop.guard, each.guard)]
    places = [run.loop.place, *(each.place for each in reversed(prepared) if each.time < spot.time)]
    other = next(filter(None, (site_in(spot.place.frame, place) for place in places)), None)
    return side_by_side(editor, statement_at(editor, spot.place), statement_at(editor, other))[0] if other else None


def _is_ready(editor: Editor, value: Value, resume: Statement) -> bool:
    """The statement that resumes does not also make the object."""
    view = editor.view(resume)
    sites = value.built.place.callers() if isinstance(value, Object) else []
    own = (editor.statement(site.head) for site in sites if site.frame.file.path == view.source.path)
    return not any(view.holds(resume, statement) for statement in own)


def module_class(run: Run, editor: Editor) -> tuple[Object, cst.ClassDef]:
    """The user's LightningModule."""
    modules = run.timeline.values((run.managed.given or {}).get("model")) if run.managed else []
    module = modules[0] if len(modules) == 1 else None
    if not isinstance(module, Object) or module.cls is None or module.cls.foreign:
        raise NoFixError("the class of the LightningModule is not in sight")
    return module, class_definition(editor, module)


def add_to_hook(editor: Editor, module: Object, cls: cst.ClassDef, hook: str, template: str) -> None:
    """Add code, in which `$` is the checkpoint, to one of Lightning's checkpoint hooks."""
    assert module.cls is not None
    method = module.cls.member(hook)
    written = f"def {hook}(self, checkpoint):\n" + indented(template.replace("$", "checkpoint"))
    if method is None:
        editor.insert_after(last_statement(editor, cls), written, spaced=True)
    elif isinstance(method, Function) and method.owner is module.cls and len(method.node.params.params) == 2:
        function = definition(editor, method)
        if editor.view(function).walk(function, cst.Return):
            raise NoFixError(f"`{hook}` may return early", instead=written)
        editor.insert_at_end(function, template.replace("$", function.params.params[1].name.value))
    else:
        raise NoFixError(f"`{hook}` is inherited from another class", instead=written)
