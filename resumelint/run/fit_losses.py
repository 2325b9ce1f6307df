"""What is lost when a model that trains itself is resumed: the epoch, the optimizer or the best score."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from resumelint.run.fits import Fit, Resume
from resumelint.run.options import offered
from resumelint.run.paths import tested_path
from resumelint.trace.events import Event, Kind, Place
from resumelint.trace.values import (
    Choice,
    Const,
    External,
    Loaded,
    Object,
    Reach,
    Value,
    constant,
    descendants,
    is_term,
    owners,
)


class Loss(Enum):
    RECOMPILED = auto()
    """The optimizer is loaded, and then replaced."""
    LEFT_OUT = auto()
    """The load is told to leave it out."""
    UNBUILT = auto()
    """The file has it, and the load passes over an optimizer that has no variables yet."""
    NOT_READ = auto()
    """Only the weights are read from a file of this format."""


@dataclass
class LostOptimizer:
    how: Loss
    resume: Resume
    compile: Event
    """The call that gives the model the optimizer which it trains with."""
    may_tune: bool
    """Under other options, the same calls set up fine-tuning."""


def lost_optimizers(fit: Fit) -> Iterator[LostOptimizer]:
    timeline = fit.run.timeline
    for whole in (_unwrapped(fit, each) for each in fit.resumes):
        resume = _without_tuning(fit, whole)
        load, model = resume.load, resume.restore.subject
        notes = [each for each in fit.earlier(Kind.NOTE) if each.name == "compiled" and each.subject is model]
        notes = [each for each in notes if timeline.possible(each.guard, resume.when)]
        others = (each for each in fit.restores if each is not resume.restore and each.subject is model)
        if (
            not resume.when
            or not notes
            or not timeline.follows(resume.when, notes[-1].guard)
            or any(timeline.possible(each.guard, resume.when) for each in fit.freezes_after(load))
        ):
            continue
        if any(timeline.possible(each.guard, resume.when) and _overrules(fit, each, resume) for each in others):
            continue
        if _is_new_with_state(fit, resume, notes[-1]) and (how := _loss(fit, resume, notes[-1])):
            yield LostOptimizer(how, resume, notes[-1], resume.when != whole.when or bool(fit.earlier(Kind.FIT)))


def _unwrapped(fit: Fit, resume: Resume) -> Resume:
    """The launches that train the loaded model itself, and not what unseen code has made of it."""
    models = fit.run.timeline.options(fit.given("model"), resume.when)
    return replace(resume, when=fit.run.logic.any(guard for guard, each in models if each is resume.restore.subject))


def _without_tuning(fit: Fit, resume: Resume) -> Resume:
    """The launches in which no weights from elsewhere are then loaded over it."""
    resumed = [each.restore for each in fit.resumes]
    later = (each for each in fit.restores if each.time > resume.restore.time and each not in resumed)
    foreign = (each for each in later if isinstance(each.value, Loaded) and not fit.is_own(each.value.event.path))
    tuned = fit.run.logic.any(each.guard for each in foreign if each.subject is resume.restore.subject)
    return replace(resume, when=fit.run.logic.without(resume.when, tuned))


def _overrules(fit: Fit, other: Event, resume: Resume) -> bool:
    """It comes later, or has made the model with an optimizer of its own."""
    return other.time > resume.restore.time or any(each.restore is other and each.is_whole for each in fit.resumes)


def _loss(fit: Fit, resume: Resume, compiled: Event) -> Loss | None:
    load, timeline = resume.load, fit.run.timeline
    if resume.is_whole:
        assert load.model is not None
        wanted = (load.given or {}).get(load.model.use.get("with_optimizer", ""))
        kept = timeline.true(wanted, default=True)
        if load.args and load.args.spread:
            return None
        if timeline.follows(resume.when, kept):
            return Loss.RECOMPILED
        return None if timeline.possible(resume.when, kept) else Loss.LEFT_OUT
    kinds = {timeline.trace.models.kind_of_file(name) for name in fit.file_names(load)}
    if kinds == {"no-optimizer"}:
        return Loss.NOT_READ
    uses = (each for each in fit.earlier(Kind.CALL) if compiled.time < each.time < load.time)
    may_be_built = any(resume.restore.subject in (each.subject, *(each.args or ())) for each in uses)
    return Loss.UNBUILT if kinds == {"needs-built-optimizer"} and not may_be_built else None


def _is_new_with_state(fit: Fit, resume: Resume, compiled: Event) -> bool:
    """The optimizer has something to lose, and the script does nothing to it that could build or restore it."""
    optimizers = fit.run.timeline.values(compiled.value, resume.when)

    def is_optimizer(value: Value) -> bool:
        is_attribute = is_term(value, "attr") and constant(list(value.parts())[1]) == fit.name("optimizer")
        return is_attribute or (value in optimizers and not isinstance(value, Const))

    reaches = Reach(is_optimizer, lambda value: isinstance(value, Object))
    for event in fit.earlier(Kind.CALL, Kind.RESTORE, Kind.REGISTER, Kind.STEP):
        is_handled = any(map(reaches, (*owners(event.subject or Value()), *(event.args or ()))))
        if is_handled and fit.run.timeline.possible(event.guard, resume.when):
            return False
    return any(_has_state(fit, each) for each in optimizers)


def _has_state(fit: Fit, optimizer: Value) -> bool:
    if isinstance(name := constant(optimizer), str):
        models = fit.run.timeline.trace.models.classes.values()
        plain = (each.name for each in models if "stateless-without-momentum" in each.traits)
        return all(name.lower() != each.rpartition(".")[2].lower() for each in plain)
    if not isinstance(optimizer, Object) or optimizer.model is None or optimizer.model.role != "optimizer":
        return False
    if "stateless-without-momentum" not in optimizer.model.traits:
        return True
    given = [each for value in optimizer.given.values() for each in offered(fit.run.timeline, value)]
    is_scheduled = any("counts-steps" in getattr(getattr(each, "model", None), "traits", ()) for each in given)
    return is_scheduled or any(map(constant, offered(fit.run.timeline, optimizer.given.get("momentum"))))


@dataclass
class Restart:
    resume: Resume
    is_shortened: bool
    """The resume asks only for the epochs that remain."""
    schedule: Object | None
    numbered: Event | None


def restart_of(fit: Fit) -> Restart | None:
    """A resume that counts its epochs from 0, unless it runs only the remaining ones and nothing goes by the count."""
    timeline, stop = fit.run.timeline, fit.given("stop")
    numbered = next(filter(fit.is_numbered, fit.saves), None)
    for resume in fit.resumes:
        starts = timeline.values(fit.given("start"), resume.when)
        schedule = next((each for each in fit.callbacks("rate-by-epoch") if _goes_by_epoch(fit, each, resume)), None)
        if starts and all(isinstance(each, Const) and not each.value for each in starts):
            stops = timeline.values(stop, resume.when)
            is_computed = any(is_term(part, "-") for each in stops for part in descendants(each))
            is_shortened = is_computed or fit.run.progress(stop) or len(stops) < len(timeline.values(stop))
            if schedule or (numbered and _numbers_repeat(fit, numbered)) or not is_shortened:
                return Restart(resume, is_shortened, schedule, numbered)
    return None


def _goes_by_epoch(fit: Fit, schedule: Object, resume: Resume) -> bool:
    """Its rate follows from the epoch that it is given, to which it adds nothing that a resume sets."""
    timeline, turn = fit.run.timeline, fit.run.loop.turn
    for note in timeline.about(schedule, Kind.NOTE):
        parts = set(descendants(note.value or Value()))
        guards = [guard for part in parts if isinstance(part, Choice) for guard, _ in part.options]
        parts.update(part for guard in guards for atom in timeline.tests(guard) for part in descendants(atom.term))
        added = (each for part in parts if is_term(part, "+") and turn in set(part.parts()) for each in part.parts())
        is_unseen = any(
            isinstance(part, Object) and part.opaque and not isinstance(part.maker, External) for part in parts
        )
        if turn not in parts or is_unseen or any(each is not turn and constant(each) is None for each in added):
            return False
    return timeline.possible(schedule.built.guard, resume.when)


def _numbers_repeat(fit: Fit, save: Event) -> bool:
    """Nothing else in the name tells one launch from the next."""
    parts = descendants(save.path or Value(), lambda part: part is fit.run.loop.turn)
    return not any(fit.run.progress(part) for part in parts if not fit.run.timeline.varies(part))


def forgotten_records(fit: Fit) -> Iterator[Object]:
    """The savers that keep the best model in one file, and begin each launch without a best score."""
    timeline, paths = fit.run.timeline, fit.run.checkpoints.paths
    for save in fit.saves:
        saver = (save.given or {}).get("saver")
        if not isinstance(saver, Object) or saver.cls or "**" in saver.given:
            continue
        first = timeline.values(saver.given.get(saver.parameter("first_best")))
        is_handed = any(saver in (each.subject, *(each.args or ())) for each in timeline.events(Kind.CALL))
        if is_handed or saver.parameter("best") in (saver.attrs or ()) or not all(isinstance(e, Const) for e in first):
            continue
        names = [name for each in offered(timeline, save.path) for name in paths.patterns(each)]
        is_one_file = paths.is_fixed(save.path) and all(name[-1:].isascii() and "{" not in name for name in names)
        if is_one_file and constant(saver.given.get(saver.parameter("best_only"))) is True:
            yield saver


def search_in_vain(fit: Fit) -> tuple[Place, bool] | None:
    """Where the script looks for its own checkpoint to go on from, and loads none; and whether the count goes on."""
    timeline, start = fit.run.timeline, fit.given("start")
    if fit.backup_loads or fit.earlier(Kind.FIT):
        return None
    if fit.call.place.argument(fit.parameter("start")) is fit.call.place:
        return None
    for atom in (each for each in timeline.trace.atoms if each.term.op == "true"):
        path = tested_path(atom.term.args[0])
        if path is None or not fit.is_own(path) or not timeline.possible(atom.holds, fit.call.guard):
            continue
        tested = Reach({atom.term}.__contains__)
        if timeline.chosen_by(start, tested):
            if not fit.restores and not _may_be_loaded_unseen(fit):
                return atom.place, True
        elif all(
            event.kind is Kind.JUMP or not timeline.depends(event.guard, tested) for event in timeline.trace.events
        ):
            return atom.place, False
    return None


def _may_be_loaded_unseen(fit: Fit) -> bool:
    models = fit.run.timeline.values(fit.given("model"))
    is_made_unseen = any(not isinstance(each, Object) or each.opaque for each in models)
    calls = fit.earlier(Kind.CALL)
    is_handed = any(model in (each.subject, *(each.args or ())) for each in calls for model in models)
    is_read = any(each.time < fit.run.loop.start for each in fit.run.timeline.events(Kind.LOAD))
    return is_made_unseen or is_handed or is_read
