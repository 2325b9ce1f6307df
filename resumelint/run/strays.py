"""Loads that cannot find what the run's own saves write."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from resumelint.project.effects import Effect
from resumelint.run.callbacks import words_in
from resumelint.run.paths import MAX_PATTERNS, file_name, in_words, is_literal, may_name, tested_path, tidy
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Const, Function, Snapshot, Value, constant, descendants, is_term

_FILE_TESTS = ("os.path.isfile", "is_file", "os.path.isdir", "is_dir", "endswith", "suffix")


@dataclass(frozen=True)
class Stray:
    load: Event
    save: Event
    """The one whose content it asks for."""
    wanted: str
    written: str
    is_folder: bool = False
    """It is given the folder in which the file lies."""


def stray_loads(run: Run) -> Iterator[Stray]:
    paths = run.checkpoints.paths
    saves = [save for save in run.saves if run.inside(save) and save.path]
    if not saves or any("managed" in save.traits for save in run.saves):
        return
    loads = [load for load in run.timeline.events(Kind.LOAD) if run.before(load) and run.may_lead_to_loop(load)]
    for load in (each for each in loads if each.path and not each.traits & {"managed", "delegated"}):
        fitting = [save for save in saves if _is_meant(run, load, save)]
        wanted = [tidy(each) for each in paths.patterns(load.path)] if fitting else []
        if not wanted or len(wanted) >= MAX_PATTERNS:
            continue
        stray = _given_folder(run, load, wanted, fitting) or _misnamed(run, load, wanted, fitting)
        if stray and not any(_reads_instead(run, other, stray) for other in loads if other is not load):
            yield stray


def _is_meant(run: Run, load: Event, save: Event) -> bool:
    """The load is part of a resume, and asks for what the save writes."""
    root, checkpoints = load.value or Value(), run.checkpoints
    if "registry" in load.traits | save.traits:
        return {"registry", "folder"} <= save.traits and "registry" in load.traits and load.subject is save.subject
    if read := checkpoints.keys_taken(root):
        progress = {entry.keys[0] for entry in save.entries if entry.keys and checkpoints.is_training_state(entry)}
        return bool(read & progress) and 2 * len(read & save.keys) > len(read)
    whole = [entry.value.owner for entry in save.entries if isinstance(entry.value, Snapshot) and not entry.keys]
    restores = (restore for owner in whole for restore in run.timeline.about(owner, Kind.RESTORE))
    is_resume = root in run.loaded or (run.resumes and run.timeline.follows(run.resuming, load.guard))
    is_sure = run.timeline.follows(run.loop.guard, load.guard) and root not in run.loaded
    return is_resume and not is_sure and any(restore.value is root for restore in restores)


def _reads_instead(run: Run, other: Event, stray: Stray) -> bool:
    """Another load may read the save, so this one is for an older layout, or for a first start."""
    return not stray.is_folder and bool(other.value and run.checkpoints.match(other.value, stray.save))


def _final_names(run: Run, save: Event) -> list[str]:
    paths = run.checkpoints.paths
    moved = tuple(f"{each}/" for move in run.timeline.events(Kind.RENAME) for each in paths.patterns(move.subject))
    written = paths.written(save)
    return [tidy(each) for each in [each for each in written if not f"{each}/".startswith(moved)] or written]


def _given_folder(run: Run, load: Event, wanted: list[str], saves: list[Event]) -> Stray | None:
    if load.model is None or load.model.effect != "load" or "folder" in load.traits or "*" in wanted:
        return None
    words = (part for atom in run.timeline.tests(load.guard) for part in descendants(atom.term))
    tests_kind = any((getattr(each, "name", "") or constant(each)) in _FILE_TESTS for each in words)
    files = [name for each in run.timeline.events(Kind.SAVE) if each.path for name in _final_names(run, each)]
    beside = (name for name in files for each in wanted if name.count("/") == each.count("/") and may_name(each, name))
    if tests_kind or any("*" in each and file_name(each) == "*" for each in wanted):
        return None
    for save in saves:
        names = _final_names(run, save)
        folders = names if "folder" in save.traits else [name.rpartition("/")[0] for name in names]
        if set(folders).issuperset(wanted) and set(folders).issuperset(beside):
            return Stray(load, save, in_words(file_name(wanted[0])), in_words(file_name(names[0])), is_folder=True)
    return None


def _misnamed(run: Run, load: Event, wanted: list[str], saves: list[Event]) -> Stray | None:
    if not all(is_literal(file_name(each)) for each in wanted) or any("://" in each for each in _raw(run, load)):
        return None
    if any(may_name(one, other) for other in _ever_written(run) for one in wanted) or _is_fetched(run, load, wanted):
        return None
    is_asked = run.timeline.asks_to_resume(load)
    is_looked_for = "attempt" in load.modes or any(
        set(wanted).intersection(map(tidy, run.checkpoints.paths.patterns(path)))
        for atom in run.timeline.tests(load.guard)
        if (path := tested_path(atom.term.args[0]))
    )
    is_optional = not run.timeline.follows(run.loop.guard, load.guard)
    other, _, last = wanted[0].rpartition("/")
    names = [(save, name) for save in saves for name in _final_names(run, save)]
    for save, name in names:
        folder, _, own = name.rpartition("/")
        if own == last:
            if _are_comparable(run, other, folder) and (is_looked_for or is_asked):
                return Stray(load, save, in_words(wanted[0]), in_words(name))
        elif (is_looked_for or is_optional) if folder == other else (is_asked and not is_literal(other)):
            return Stray(load, save, last, in_words(own))
    return None


def _are_comparable(run: Run, read: str, written: str) -> bool:
    """The two folders start from one place, and that which is read is not one that a platform fills with inputs."""
    if "*" in read or read.startswith("/") != written.startswith("/") or run.timeline.notes("changes-folder"):
        return False
    if not is_literal(written) and written.endswith(f"/{read}"):
        return False  # as with `os.getcwd()`
    if read.count("/") == written.count("/") > 0 and read.rpartition("/")[0] == written.rpartition("/")[0]:
        return False  # the folder of another run or stage
    is_outside = read.startswith(("/", "../"))
    return not is_outside or f"{written}/".startswith(f"{read.rpartition('/')[0]}/")


def _raw(run: Run, event: Event) -> list[str]:
    return run.checkpoints.paths.patterns(event.path)


def _ever_written(run: Run) -> Iterator[str]:
    """Every name that a launch, the first too, may give to a file or folder."""
    paths = run.checkpoints.paths
    for event in run.timeline.trace.events:
        if event.kind in (Kind.SAVE, Kind.RENAME, Kind.COPY):
            names = paths.written(event) if event.kind is Kind.SAVE else _raw(run, event)
            is_named_by_library = "registry" in event.traits and "folder" not in event.traits
            if event.path is None or len(names) >= MAX_PATTERNS or is_named_by_library:
                yield "*"
            for name in map(tidy, names):
                yield name
                is_file = event.kind is Kind.SAVE and event.name and "folder" not in event.traits
                yield from [f"{name}.npy", f"{name}.npz"] if is_file else [f"{name}/*"]
            # Where it is forgotten which of several words goes into the name, any of them may.
            if any(is_term(part, "any") for part in descendants(event.path or Value())):
                yield "*"


def _is_fetched(run: Run, load: Event, wanted: list[str]) -> bool:
    """Unseen code may make the file, as a link or download: it is given the name, a checkpoint's, or a saver."""
    timeline, paths = run.timeline, run.checkpoints.paths
    names = {file_name(each) for each in wanted}
    written = {tidy(each) for save in run.saves for each in paths.written(save)}
    places = {*written, *(each.rpartition("/")[0] for each in (*written, *wanted))} - {""}

    def tells(value: Value | None, is_later: bool) -> bool:
        if isinstance(value, Function):
            return Effect.SAVE in value.summary.effects or not names.isdisjoint(words_in(value))
        is_path = isinstance(value, Const) or is_term(value, "concat", "/", "+", "path", "setting", "attr", "item")
        found = map(tidy, paths.patterns(value)) if is_path else ()
        return any((is_later and each in places) or any(name in each for name in names) for each in found)

    for event in timeline.trace.events:
        is_write = event.kind is Kind.SHOW and event.name.startswith("write")
        if event.kind is Kind.CALL or is_write:
            given = [event.subject, *(() if is_write else event.args or ())]
            values = (option for each in given for option in timeline.values(each))
            if any(tells(each, not run.before(event)) for value in values for each in (value, *_items(value))):
                return True
    makers = (term for term in (*timeline.terms("call"), *timeline.terms("method")) if _may_make_file(term))
    return any(tells(each, False) for term in makers for arg in term.args for each in (arg, *_items(arg)))


def _items(value: Value) -> list[Value]:
    return [] if is_term(value, "concat", "/", "+", "path", "attr", "item") else list(value.parts())[:MAX_PATTERNS]


def _may_make_file(call: Value) -> bool:
    """A call of the standard library's that is not known only to look at a path."""
    words = [str(getattr(part, "name", "") or constant(part, "")) for part in list(call.parts())[:2]]
    return not tested_path(call) and not any(each.startswith(("os.path.", "builtins.", "logging.")) for each in words)
