"""A model that trains itself by one call: its callbacks, its files, and which loads before it are resumes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from resumelint.libraries.loops import LoopModel
from resumelint.run.options import offered
from resumelint.run.paths import Match
from resumelint.run.progress import name_parts
from resumelint.run.timeline import is_resume_option
from resumelint.run.training import Training
from resumelint.trace.events import Event, Kind
from resumelint.trace.logic import Guard
from resumelint.trace.values import Const, Loaded, Object, Term, Value, constant, descendants, is_term


@dataclass
class Resume:
    load: Event
    restore: Event
    when: Guard
    """It is loaded, trained, and not overruled by a backup."""

    @property
    def is_whole(self) -> bool:
        """It makes the model, with its optimizer unless told otherwise."""
        return "compiled" in self.load.traits


@dataclass
class Fit:
    run: Training
    call: Event

    def given(self, slot: str) -> Value:
        return (self.call.given or {})[slot]

    @property
    def loop(self) -> LoopModel:
        assert self.call.model is not None
        return self.run.timeline.trace.models.loops[self.call.model.loop or self.call.model.effect]

    def name(self, word: str) -> str:
        """What the library calls this."""
        return self.loop.names.get(word, "")

    def parameter(self, slot: str) -> str:
        assert self.call.model is not None
        return self.call.model.use.get(slot, slot).split()[0]

    def callbacks(self, trait: str) -> list[Object]:
        found = self.given("callbacks").parts()
        return [each for each in found if isinstance(each, Object) and each.model and trait in each.model.traits]

    def earlier(self, *kinds: Kind) -> list[Event]:
        events = self.run.timeline.events(*kinds)
        return [each for each in events if each.time < self.call.time and self.run.may_lead_to_loop(each)]

    @cached_property
    def saves(self) -> list[Event]:
        """Those of its callbacks, but for a backup's."""
        return [save for save in self.run.saves if self.run.inside(save) and save.subject not in self._backups]

    @cached_property
    def _backups(self) -> list[Object]:
        return self.callbacks("backup")

    @cached_property
    def backup_loads(self) -> list[Event]:
        return [load for load in self.run.timeline.events(Kind.LOAD) if load.subject in self._backups]

    @cached_property
    def restores(self) -> list[Event]:
        """Whatever is loaded into the model beforehand, pretrained weights too."""
        models = self.run.timeline.values(self.given("model"), self.call.guard)
        return [each for each in self.earlier(Kind.RESTORE) if each.subject in models]

    @cached_property
    def resumes(self) -> list[Resume]:
        """What is loaded after an earlier stage of training may be its work. A launch that has such a stage is none."""
        run, found = self.run, []
        backed_up = run.logic.any(load.guard for load in self.backup_loads)
        backed_up = run.logic.any([backed_up, *(each.guard for each in self._restored_by_callbacks())])
        stages = self.earlier(Kind.FIT)
        direct = run.timeline.all(self.call.guard, run.logic.negate(run.logic.any(each.guard for each in stages)))
        for restore in self.restores if self.saves else ():
            if stages and (restore.time > stages[0].time or not run.timeline.possible(restore.guard, direct)):
                continue
            if isinstance(restore.value, Loaded) and self._goes_on_from(load := restore.value.event):
                when = run.timeline.all(load.guard, direct, run.logic.negate(backed_up))
                found.append(Resume(load, restore, when))
        return found

    def _restored_by_callbacks(self) -> list[Event]:
        """As training begins, a callback loads into the model or hands it to unseen code, and may put back anything."""
        timeline = self.run.timeline
        models = timeline.values(self.given("model"))
        events = timeline.events(Kind.RESTORE, Kind.CALL)
        early = (each for each in events if self.call.time < each.time < self.run.loop.start)
        given = ((each, (each.subject, *(each.args or ()))) for each in early)
        return [each for each, values in given if any(v in models for value in values for v in timeline.values(value))]

    def is_own(self, path: Value | None) -> bool:
        """It names a file that the callbacks write, or fills in the same template as they do."""
        timeline, paths = self.run.timeline, self.run.checkpoints.paths
        filled = [each for each in timeline.values(path) if isinstance(each, Term) and each.op == "method"]
        templates = [each.args[0] for each in filled if constant(each.args[1]) == "format"]
        made = [each for each in timeline.values(path) if isinstance(each, Object) and each.built.name == "format"]
        templates += [each.maker for each in made if each.maker]
        return any(save.path in templates or paths.match(path, save) is Match.YES for save in self.saves)

    def _goes_on_from(self, load: Event) -> bool:
        run, timeline = self.run, self.run.timeline
        starts = [each for each in timeline.values(self.given("start"), load.guard) if constant(each) != 0]
        is_optional = "attempt" in load.modes or not timeline.follows(self.call.guard, load.guard)
        if self.is_own(load.path):
            return bool(starts) or (is_optional and not self._is_set_up_for_tuning(load))
        if all(run.checkpoints.paths.match(load.path, save) is Match.NO for save in self.saves):
            return False
        is_named = any(name_parts(start) & name_parts(load.path) for start in starts)
        is_asked_for = self._is_asked_for(load) or self._brings_first_epoch(load)
        return is_named or (is_asked_for and not self._is_set_up_for_tuning(load))

    def _brings_first_epoch(self, load: Event) -> bool:
        """Training may start from 0, but whenever this file is loaded, it starts from an epoch that the launch sets."""
        timeline, start = self.run.timeline, self.given("start")
        with_load = timeline.values(start, load.guard)
        is_set = bool(with_load) and not any(isinstance(each, Const) for each in with_load)
        return is_set and any(constant(each) == 0 for each in timeline.values(start))

    def _is_asked_for(self, load: Event) -> bool:
        """An option that promises a resume names the file, or is set whenever it is read."""
        timeline = self.run.timeline
        tests = (atom for atom in timeline.tests(load.guard) if atom.term.op == "true")
        is_set = any(is_resume_option(atom.term.args[0]) and timeline.follows(load.guard, atom.holds) for atom in tests)
        return is_set or all(map(timeline.from_resume_option, timeline.values(load.path, load.guard) or [Value()]))

    def _is_set_up_for_tuning(self, load: Event) -> bool:
        """Layers are frozen or thawed just when this file is loaded."""
        return any(self.run.timeline.follows(each.guard, load.guard) for each in self.freezes_after(load))

    def freezes_after(self, load: Event) -> list[Event]:
        stores = (each for each in self.earlier(Kind.STORE) if each.name == self.name("trainable"))
        return [each for each in stores if each.time > load.time and self.run.timeline.possible(each.guard, load.guard)]

    def file_names(self, load: Event) -> list[str]:
        """The patterns of what it may read: by its own path where that tells, else by what the callbacks write."""
        paths = self.run.checkpoints.paths
        sources = [save.path for save in self.saves if paths.match(load.path, save)]
        for candidates in ([load.path], sources):
            values = [each for path in candidates for each in offered(self.run.timeline, path) if constant(each, 1)]
            names = [pattern for each in values for pattern in paths.patterns(each)]
            if names and all(name[-1:].isascii() and name[-1:].isalnum() for name in names):
                return names
        return []

    def is_numbered(self, save: Event) -> bool:
        """The epoch is in the name of its file."""
        parts = descendants(save.path or Value(), lambda part: is_term(part, "score"))
        return any(part is self.run.loop.turn for part in parts)


def fit_of(run: Training) -> Fit | None:
    if run.managed is None or "compiled" not in run.managed.traits:
        return None
    # One call may be reached several times.
    return Fit(run, [each for each in run.timeline.events(Kind.FIT) if run.before(each)][-1])


def signs_in(fit: Fit) -> list[tuple[Event, list[Value]]]:
    """The restores that make it a resume, each with the checkpoint that it reads."""
    found = [(each.restore, each.load) for each in fit.resumes] + [(load, load) for load in fit.backup_loads]
    return [(event, [load.value]) for event, load in found if load.value]


def has_compiled_model(run: Training) -> bool:
    """Its state is saved by the model's own methods, and has no `state_dict`."""
    fits = run.timeline.events(Kind.FIT)
    return any("compiled" in each.traits for each in fits) or any(
        each.has("compiled") for each in run.with_role("model")
    )
