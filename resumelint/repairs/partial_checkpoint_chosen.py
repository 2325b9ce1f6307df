"""RSM505: write the checkpoint under a name that the resume does not find, then rename it."""

import libcst as cst

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.edits.view import ModuleView, Statement
from resumelint.findings import Fix
from resumelint.repairs._aside import path_given, require_one_writer, write_aside
from resumelint.repairs._sites import site_in
from resumelint.repairs._syntax import called, has_jump, mentions
from resumelint.run.background import jobs
from resumelint.run.context import any_of
from resumelint.run.paths import file_name, may_name, tidy
from resumelint.run.run import Run
from resumelint.run.unfinished import Unfinished
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Value, constant, descendants, is_term

_ASIDE = "unfinished.tmp"
_MAKES_PATH = ("join", "joinpath", "mkdir", "makedirs", "Path")


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    choice: Unfinished = hazard.detail
    paths, first = run.checkpoints.paths, choice.first
    if any(first in job.saves and not job.is_thread for job in jobs(run)):
        raise NoFixError("a save may not be over when its call returns")
    names = [file_name(each) for listing in paths.listings for each in paths.patterns(listing)]
    if pattern := paths.own_folder(first):
        parts = descendants(first.path or Value())
        folder = next((part for part in parts if list(map(tidy, paths.patterns(part))) == [pattern]), Value())
        _fill_aside(run, first, folder, editor, _unlisted(run, names, editor))
    elif not any(name.endswith("*") for name in names):
        write_aside(run, first, editor)
    elif run.timeline.ranked(first.path):
        raise NoFixError("each process would need a name of its own that the resume does not find")
    else:
        write_aside(run, first, editor, _unlisted(run, names, editor))
    return editor.fix("Write the checkpoint aside, then rename it")


def _unlisted(run: Run, listed: list[str], editor: Editor) -> str:
    """Code for a path that no listing gives, in which `$` stands for the final one."""
    paths, timeline = run.checkpoints.paths, run.timeline
    if any(may_name(name, _ASIDE) for name in listed):
        tests = [term.args for term in timeline.terms("method") if paths.listed(term.args[0])]
        ends = [constant(args[2]) for args in tests if constant(args[1]) in ("startswith", "endswith") and args[2:]]
        if not any(isinstance(end, str) and end not in _ASIDE for end in ends) or len(paths.listings) > 1:
            editor.doubt("it is written beside the folder that the resume lists, which must be on the same disk")
            return '{path}.dirname({path}.abspath($)) + ".tmp"'
    return f'{{path}}.join({{path}}.dirname($), "{_ASIDE}")'


def _fill_aside(run: Run, first: Event, folder: Value, editor: Editor, aside: str) -> None:
    """All the statements that fill the folder get the other name."""
    paths = run.checkpoints.paths
    if "per-rank" in first.traits and run.several_processes:
        raise NoFixError("the processes would have to agree on when the folder is whole")
    require_one_writer(run, first, editor)
    if "per-rank" in first.traits:
        editor.doubt("with several processes, only one may rename the folder, after a barrier")
    within = [each for each in run.saves if each.path and folder in descendants(each.path) and run.inside(each)]
    name, statements = _filling(run, within, folder, editor)
    if any(each not in within and paths.own_folder(each) == paths.own_folder(first) for each in run.saves):
        editor.doubt("another save may write into the same folder, which is now replaced")
    top = statements[0]
    other, remove = editor.fresh_name("unfinished", top), editor.name_for("shutil.rmtree", top)
    if not name:
        name, target = editor.fresh_name("folder", top), path_given(editor, first)
        editor.insert_before(top, f"{name} = {editor.code(target)}")
        editor.replace(target, other)
    is_path = any(is_term(each, "/", "path") for each in run.timeline.values(folder))
    if is_path and _ASIDE in aside:
        code = f'{name}.parent / "{_ASIDE}"'
    else:
        code = aside.format(path=editor.name_for("os", top) + ".path").replace("$", name)
        code = f"{editor.name_for('pathlib.Path', top)}({code})" if is_path else code
    editor.insert_before(top, f"{other} = {code}\n{remove}({other}, ignore_errors=True)")
    view = editor.view(top)
    for use in (use for statement in statements for use in mentions(view, name, statement)):
        if not _names_what_is_written(view, use, within):
            continue
        if text := view.enclosing(use, cst.FormattedString):
            if editor.code(text).count(f"{{{name}}}") != 1:
                raise NoFixError("the folder's name stands more than once in a string")
            editor.replace(text, editor.code(text).replace(f"{{{name}}}", f"{{{other}}}"))
        else:
            editor.replace(use, other)
    rename = editor.name_for("os.replace", top)
    editor.insert_after(statements[-1], f"{remove}({name}, ignore_errors=True)\n{rename}({other}, {name})")


def _filling(run: Run, saves: list[Event], folder: Value, editor: Editor) -> tuple[str, list[Statement]]:
    """The variable that names the folder, if there is one, and the statements from its first use to the last save."""
    writes = [write for write in run.events(Kind.ASSIGN) if write.value is folder and write.time < saves[0].time]
    if not writes or not saves:
        if len(saves) != 1 or saves[0].path is not folder:
            raise NoFixError("the folder has no variable of its own")
        return "", [editor.statement(saves[0].place.location)]
    write = writes[0]
    places = [site_in(write.place.frame, save.place) for save in saves]
    assign = editor.statement(write.place.location) if isinstance(write.place.statement, cst.Assign) else None
    if not isinstance(assign, cst.Assign) or not isinstance(target := assign.targets[0].target, cst.Name):
        raise NoFixError("the folder has no variable of its own")
    view = editor.view(assign)
    block = view.siblings(assign)
    own = [editor.statement(place.location) for place in places if place]
    ends = [i for i, each in enumerate(block) for node in own if view.holds(each, node)]
    if len(ends) < len(saves) or not run.timeline.follows(write.guard, any_of(run, saves)):
        raise NoFixError("the folder is not always filled where it is named")
    later = [i for i, each in enumerate(block) if any(_is_joined(view, u) for u in mentions(view, target.value, each))]
    statements = block[block.index(assign) + 1 : max(ends + later) + 1]
    if not statements or has_jump(view, *statements):
        raise NoFixError("a jump may pass the rename")
    if max(later, default=0) > max(ends):
        editor.doubt("the statements after the last save are taken to fill the folder too")
    return target.value, statements


def _is_joined(view: ModuleView, use: cst.CSTNode) -> bool:
    """A longer path is made of it, or it is created."""
    parent = view.parent(use)
    if isinstance(parent, cst.FormattedStringExpression):
        text = view.parent(parent)
        return view.code(text).partition(view.code(parent))[2].startswith("/")
    if isinstance(parent, cst.BinaryOperation):
        is_text = isinstance(parent.operator, cst.Add) and view.code(parent.right).lstrip("f\"'").startswith("/")
        return parent.left is use and (is_text or isinstance(parent.operator, cst.Divide))
    return isinstance(parent, cst.Arg | cst.Attribute) and called(view.parent(parent)) in _MAKES_PATH


def _names_what_is_written(view: ModuleView, use: cst.CSTNode, saves: list[Event]) -> bool:
    """False where it is only printed. Any other use may keep the name, so there is no fix."""
    if _is_joined(view, use):
        return True
    calls = [each for each in view.ancestors(use) if isinstance(each, cst.Call)]
    saving = {place.location for save in saves for place in save.place.callers() if isinstance(place.node, cst.Call)}
    if any(view.location(call) in saving for call in calls) and isinstance(view.parent(use), cst.Arg):
        return True
    if any(called(call) in ("print", "info", "debug") for call in calls):
        return False
    raise NoFixError("the folder's name is used for more than filling it")
