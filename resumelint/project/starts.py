"""Where in a file a walk is worth starting: at its top level, and in the definitions that lead to training."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from pathlib import Path

from resumelint.project.effects import Effect, combined
from resumelint.project.graph import Graph, Part, spread
from resumelint.project.key_roles import ONLY_FOR_TRAINING, role_of_number, role_of_state
from resumelint.project.summary import Definition, FileSummary, Summary

TRAINS = Effect.STEP | Effect.TRAINER | Effect.WRITE_DATA
MAX_HALF_WORK = 16
"""A function that computes more, and only leads to a save or a restore, is set-up code and dear to walk."""
_RESTORES = Effect.RESTORE | Effect.LOAD | Effect.READ | Effect.TRAINER
_RUNS = (Effect.STEP | Effect.LOOP, Effect.TRAINER | Effect.FIT)
_ALONE = (Effect.WRITE_DATA, Effect.RESTORE | Effect.POSITION)
"""These have findings without a training loop: data is prepared, or a position in data is restored."""
_REHEARSALS = (
    Effect.SAVE | Effect.RESTORE | Effect.REGISTERED,
    Effect.CAPTURE | Effect.RESTORE | Effect.ADVANCE,
    Effect.CAPTURE | Effect.RESTORE | Effect.POSITION,
)
"""What a function does that takes a position in data and puts it back."""
_DRIVES = Effect.POSITION | Effect.CAPTURE | Effect.SAVE | Effect.RESTORE
"""What a trainer does that checkpoints its place in the data, and leaves the updates to workers out of sight."""


def top_level(graph: Graph, path: Path) -> list[Part]:
    file = graph.file(path)
    return [Part(path, file.on_import), Part(path, file.on_start)]


def leading(graph: Graph, path: Path) -> set[str]:
    """The file's functions and classes that train, or that build or extend a class that does."""
    return {name for name, each in graph.file(path).definitions.items() if _leads(graph, path, each)}


def _leads(graph: Graph, path: Path, definition: Definition) -> bool:
    effects = definition.summary.effects
    if effects & (TRAINS | Effect.FIT) or (definition.bases is None and any(each in effects for each in _REHEARSALS)):
        return True
    if definition.bases is not None and Effect.LOOP in effects:
        bases = (cls for name in definition.bases for _, cls in graph.lineage(path, name))
        if any(_DRIVES in cls.summary.effects for cls in (definition, *bases)):
            return True
    classes = (cls for name in definition.summary.calls for _, cls in graph.lineage(path, name))
    return any(each in cls.summary.effects for cls in classes for each in _RUNS)


def users(graph: Graph, path: Path) -> dict[str, list[str]]:
    """For each of the file's functions and classes, the others that name it."""
    definitions = graph.file(path).definitions
    found: dict[str, list[str]] = {name: [] for name in definitions}
    for name, each in definitions.items():
        for used in each.summary.roots & found.keys() - {name}:
            found[used].append(name)
    return found


def with_users(graph: Graph, path: Path, names: Collection[str]) -> set[str]:
    return set(spread(names, users(graph, path).__getitem__)) if names else set()


def can_find(graph: Graph, starts: Iterable[Part], must_resume: bool = False) -> bool:
    """Whether a walk from these parts can come to a run, or to a hazard that needs none."""
    starts, found = list(starts), Effect.NONE
    # Only the walk can tell whether what a config names is a trainer.
    may_start_named = any(graph.file(part.path).whole.effects & (Effect.FIT | Effect.CONFIGURED) for part in starts)
    own = combined(graph.file(part.path).whole.effects for part in starts)
    for part in graph.reach(starts):
        if Effect.LOOP in own and _searches_for_class(graph, part, Effect.LOAD in own):
            return True  # that class may make the updates
        if part.summary.effects not in found:
            found |= part.summary.effects
            runs = any(each in found for each in _RUNS) and (found & _RESTORES or not must_resume)
            if runs or (may_start_named and Effect.BY_NAME in found) or any(each in found for each in _ALONE):
                return True
    return False


def _searches_for_class(graph: Graph, part: Part, by_any_name: bool) -> bool:
    """In a module that it imports by name, or in those that its file has imported so."""
    if Effect.BY_NAME in part.summary.effects and "issubclass" in part.summary.calls:
        return True
    return by_any_name and "getattr" in part.summary.calls and Effect.BY_NAME in graph.file(part.path).on_import.effects


def may_hold_pair(graph: Graph, path: Path) -> bool:
    """It takes or puts back state and has a key for an optimizer or the like, so it may save or load a checkpoint."""
    whole, hooks = graph.file(path).whole, graph.effects.models.checkpoint_hooks
    if not whole.effects & (Effect.CAPTURE | Effect.RESTORE):
        functions = graph.file(path).functions
        return any(is_own_saver(name, each.summary) for name in functions for each in functions[name])
    if all(hooks(moment) & graph.file(path).functions.keys() for moment in ("save", "load")):
        return True
    keys = (*whole.words, *whole.stored_keys, *whole.own_reads)
    if Effect.RESTORE | Effect.LOAD in whole.effects and "counter" in map(role_of_number, whole.words):
        return True
    return any(role_of_state(key) in ONLY_FOR_TRAINING for key in keys)


def is_own_saver(name: str, function: Summary) -> bool:
    """It may take state by a protocol of the project's: it writes a file, or asks its parts as it is asked itself."""
    may_save = Effect.SAVE in function.effects or (name in function.methods and "super" not in function.calls)
    return may_save and any(role_of_state(key) in ONLY_FOR_TRAINING for key in function.words)


def is_half(graph: Graph, part: Part, effect: Effect) -> bool:
    """The function may be the saver or the loader of a pair: it has the effect, or leads to it and not to training."""
    if part.summary.effects & effect:
        return True
    if part.summary.work > MAX_HALF_WORK:
        return False
    return graph.leads_to([part], effect & ~Effect.LOAD) and not graph.leads_to([part], TRAINS)


def partners(graph: Graph, path: Path, neighbours: Iterable[Path]) -> list[Path]:
    """The files that may write what this one restores: they take state, and know most of its keys.

    One that trains is left out. It is an entry point itself, and its walk comes to the loader that it uses.
    """
    whole = graph.file(path).whole
    keys = {word for word in whole.words if role_of_state(word) or role_of_number(word)}

    def fits(other: FileSummary) -> bool:
        is_saver = Effect.CAPTURE in other.whole.effects and not other.whole.effects & TRAINS
        is_script = (other.on_import.effects | other.on_start.effects) & Effect.RESTORE
        return is_saver and not is_script and 2 * len(keys & other.whole.words) > len(keys)

    is_loader = Effect.RESTORE in whole.effects and Effect.CAPTURE not in whole.effects and len(keys) > 1
    return [each for each in neighbours if each != path and fits(graph.file(each))] if is_loader else []
