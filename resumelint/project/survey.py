"""Deciding from summaries which files are worth an analysis."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache, partial
from pathlib import Path

from resumelint.config.settings import Settings
from resumelint.libraries.models import load_models
from resumelint.project import starts
from resumelint.project.callers import Callers
from resumelint.project.effects import Effect, combined
from resumelint.project.graph import Graph, Part
from resumelint.project.imports import Importer
from resumelint.project.scope import Scopes
from resumelint.project.summaries import Portable, Summaries
from resumelint.project.summary import library_names
from resumelint.source.workspace import Workspace

_STATE_WORDS = b""".state_dict( load_state save_state torch.save torch.load save_checkpoint load_checkpoint set_epoch
    DataLoader torch.optim optimizer. scheduler. global_step start_epoch resume litdata .backward( .step( zero_grad
    .fit( Trainer( StreamingData""".split()
_IDLE = Effect.SHOW | Effect.LOOP | Effect.ADVANCE
_ORDERS = frozenset({"sorted", "sort", "max", "min"})


class Survey:
    """What is known of the files of a workspace under one set of settings."""

    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self.summaries = Summaries(workspace, load_models(settings.model_files))
        self._graph = Graph(self.summaries, cache(partial(Importer, workspace, settings=settings)))
        self.callers = Callers(workspace, self._graph)
        self.scope = Scopes(workspace, settings, self.callers.imports).of
        self.is_entry = cache(self._is_entry)
        self._starts = cache(self._find_starts)
        self._reached = cache(self._find_reached)

    def adopt(self, path: Path, made: Portable) -> None:
        if self.summaries.adopt(path, made):
            self._graph.file(path)  # the graph keeps it, however many follow

    def _is_entry(self, path: Path) -> bool:
        """A run that cannot resume has no findings. It is only counted, and from the file that holds its training."""
        trains = self._graph.file(path).whole.effects & starts.TRAINS
        return starts.can_find(self._graph, self._starts(path), must_resume=not trains)

    def may_hold_pair(self, path: Path) -> bool:
        return starts.may_hold_pair(self._graph, path)

    def restores(self, path: Path) -> bool:
        return Effect.RESTORE in self._graph.file(path).whole.effects

    def is_missed(self, path: Path) -> bool:
        """It cannot be parsed, and seems to be about training. With no syntax to go by, its words have to tell."""
        return bool(self._graph.file(path).error) and any(word in self.callers.code(path) for word in _STATE_WORDS)

    def can_serve(self, path: Path) -> bool:
        """Whether a finding of some script may have a place in this file, so that its callers matter."""
        file = self._graph.file(path)
        whole, effects = file.whole, self._graph.effects
        passed_on = effects.of_names(each for name in file.bound for each in library_names(name, file.bound))
        offered = combined(effects.of_method.get(name, Effect.NONE) for name in file.functions)
        if file.error or (whole.effects | passed_on | offered) & ~_IDLE or whole.shared:
            return True
        # Without an effect it can still keep a counter or a record, or pick the newest checkpoint.
        later = [each for name, found in file.functions.items() if name != "__init__" for each in found]
        changes = any(each.summary.stores or each.summary.stored_keys for each in later if each.bases is None)
        records = any(each.bases is not None and not each.members for each in later)
        return changes or records or bool(_ORDERS & (whole.calls | whole.methods))

    def uses_any(self, entry: Path, targets: Collection[Path]) -> bool:
        """Whether an analysis that starts in `entry` can come to the code of one of these files."""
        return not self._reached(entry).isdisjoint(targets)

    def _find_reached(self, entry: Path) -> frozenset[Path]:
        return frozenset(part.path for part in self._graph.reach(self._starts(entry)))

    def _find_starts(self, path: Path) -> list[Part]:
        graph, definitions = self._graph, self._graph.file(path).definitions
        names = starts.with_users(graph, path, starts.leading(graph, path))
        return [*starts.top_level(graph, path), *(Part(path, definitions[name].summary) for name in sorted(names))]
