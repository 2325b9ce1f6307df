"""A further file beside a checkpoint that cannot take another entry, as accelerate's folder or bare weights cannot."""

import re
from dataclasses import dataclass

import libcst as cst

from resumelint.edits.editor import Editor, NoFixError
from resumelint.repairs._arguments import given
from resumelint.repairs._store import Store, store_for_state
from resumelint.repairs._syntax import binding_with, key_code, plain_name, refers_to
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Loaded, Snapshot

_PURE = ("Path", "pathlib.Path", "str", "int", "len")


@dataclass(frozen=True)
class SideFile:
    path: str
    writer: str

    def saving(self, key: object, value: str) -> str:
        return f"{self.writer}({{{key_code(key)}: {value}}}, {self.path})"


def side_store(run: Run, editor: Editor) -> Store:
    """The checkpoint beside which a new file can stand."""
    for root in run.loaded:
        saves = [save for save in run.checkpoints.sources(root) if save in run.resume_saves]
        if not isinstance(root, Loaded) or not any(map(run.inside, saves)):
            continue
        if _is_folder(editor, root.event, saves) or _is_one_file(run, root, saves):
            return Store(run, root, saves, is_beside=True)
    raise NoFixError("the checkpoint is no dict that could take another entry")


def _is_folder(editor: Editor, load: Event, saves: list[Event]) -> bool:
    is_renamed = (refers_to(editor, event.place.frame, "automatic_checkpoint_naming") for event in (load, *saves))
    return all({"registry", "folder"} <= save.traits for save in saves) and not any(is_renamed)


def _is_one_file(run: Run, root: Loaded, saves: list[Event]) -> bool:
    """Weights, or a tuple, that are written to the very path that is read. No listing can then pick the new file."""
    load = root.event
    is_same = all(save.name == "torch.save" and save.path is load.path for save in saves)
    holds_state = all(any(isinstance(entry.value, Snapshot) for entry in save.entries) for save in saves)
    is_moved = any(event.subject is load.path for event in run.timeline.events(Kind.RENAME, Kind.COPY))
    return load.name == "torch.load" and is_same and holds_state and not is_moved and not load.entries


def side_file(editor: Editor, event: Event) -> SideFile:
    """The file beside what this call saves or loads."""
    call = editor.find(event.place.location, cst.Call)
    is_save = event.kind is Kind.SAVE
    if "registry" not in event.traits:
        path = _path(editor, given(editor, call, "f", int(is_save)))
        return SideFile(_with_suffix(editor, path), editor.code(call.func))
    folder = _path(editor, given(editor, call, "output_dir" if is_save else "input_dir", 0))
    manager, join = editor.code(call.func).rpartition(".")[0], f"{editor.name_for('os', call)}.path.join"
    is_joined = isinstance(folder, cst.Call) and editor.code(folder.func) == join
    parts = [arg.star + editor.code(arg.value) for arg in getattr(folder, "args", ())] if is_joined else []
    return SideFile(f'{join}({", ".join(parts) or editor.code(folder)}, "extra_state.pt")', f"{manager}.save")


def _path(editor: Editor, node: cst.BaseExpression) -> cst.BaseExpression:
    view = editor.view(node)
    callees = [view.code(call.func) for call in view.walk(node, cst.Call)]
    if not all(callee in _PURE or callee.rpartition(".")[0] in ("os.path", "osp") for callee in callees):
        raise NoFixError("the path cannot be worked out again")
    if binding_with(view, node):
        raise NoFixError("this is an open file, not its name")
    return node


def _with_suffix(editor: Editor, path: cst.BaseExpression) -> str:
    code = editor.code(path)
    if isinstance(path, cst.SimpleString | cst.FormattedString) and len(path.quote) == 1:
        return f"{code[:-1]}.extra{code[-1]}"
    return f'str({code}) + ".extra"' if set(code) & set("\"'\n") else f'f"{{{code}}}.extra"'


def sibling_load(run: Run, editor: Editor, save: Event) -> tuple[Event, str] | None:
    """Where each object has a file of its own: the restore of a neighbour, and the code that reads this save."""
    own = _words_of_path(editor, save)
    for restore in reversed(list(filter(run.before, run.timeline.events(Kind.RESTORE)))):
        load = restore.value.event if isinstance(restore.value, Loaded) else None
        if load is None or load.place.frame is not restore.place.frame or load.name != "torch.load":
            continue
        for other in run.checkpoints.sources(restore.value or Loaded(load)):
            if other is save or other.guard != save.guard or other.place.frame is not save.place.frame:
                continue
            theirs, code = _words_of_path(editor, other), editor.code(load.place.location)
            changed = [(old, new) for old, new in zip(theirs, own, strict=False) if old != new]
            if len(own) == len(theirs) and len(changed) == 1 and _words(code).count(changed[0][0]) == 1:
                [(old, new)] = changed
                return restore, "".join(new if word == old else word for word in _words(code))
    return None


def _words_of_path(editor: Editor, save: Event) -> list[str]:
    return _words(editor.code(given(editor, save.place, "f", 1))) if save.name == "torch.save" else []


def _words(code: str) -> list[str]:
    """Split so that a file's name is one part, and the parts join up to the code again."""
    return re.split(r"([\w.]+)", code)


def store_with_room(run: Run, editor: Editor) -> Store:
    """The checkpoint's own dict if it can take tensors, or else a file beside it."""
    return store_for_state(run) or side_store(run, editor)


def in_own_files(name: str, take: str, put: str) -> str:
    """What to write by hand where each process has state of its own. In `put`, `$` stands for what was saved."""
    path = f'f"{{path}}.{name}{{torch.distributed.get_rank()}}"'
    loading = put.replace("$", f"torch.load({path})")
    return f"# in every process, at each save\ntorch.save({take}, {path})\n# on a resume\n{loading}"


def state_in_own_files(state: State) -> str:
    return in_own_files(plain_name(state.name), f"{state.name}.state_dict()", f"{state.name}.load_state_dict($)")
