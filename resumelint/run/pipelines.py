"""The stages that a library's data pipeline is put together from, and what they do to the order of a resumed run."""

from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.trace.events import Kind
from resumelint.trace.values import Choice, Const, ListValue, Object, Value, constant


def stages(run: Run, loader: Loader) -> list[Object]:
    """The library objects that the loader is made of, itself included."""
    found: dict[Object, None] = {}
    stack = [loader.state.value]
    while stack:
        value = stack.pop()
        if isinstance(value, Choice):
            stack += run.timeline.values(value, loader.guard)
        elif isinstance(value, ListValue):
            stack += value.parts()
        elif isinstance(value, Object) and value.model and value not in found:
            found[value] = None
            notes = (note for note in run.timeline.about(value, Kind.NOTE) if note.name == "transform")
            stack += [*value.args, *(arg for note in notes for arg in note.args or ())]
    return list(found)


def _has(stage: Object, trait: str) -> bool:
    return stage.model is not None and trait in stage.model.traits


def slot(stage: Object, name: str) -> str | None:
    """The parameter that its model puts in this slot."""
    return stage.model.use.get(name) if stage.model else None


def is_resampled(run: Run, loader: Loader) -> bool:
    """It may draw its data anew in every launch, and then has no position to lose."""
    return any(
        _has(stage, "resamples")
        or any(constant(stage.given[name], True) for name in {*switches.split(), "**"} & stage.given.keys() if switches)
        for stage in stages(run, loader)
        for switches in [slot(stage, "resamples") or ""]
    )


def has_unknown_order(run: Run, loader: Loader) -> bool:
    return any(_has(stage, "unknown-order") for stage in stages(run, loader))


def restarted_stages(run: Run, loader: Loader) -> list[Object]:
    """Those that order each pass by their own count of passes, which a resume takes back to 0."""
    counting = [stage for stage in stages(run, loader) if _has(stage, "counts-passes") and not stage.cls]
    counters = [each for each in run.counters if each.role == "counter" and each.loop is loader.epoch_loop]
    if not counting or not any(each.restored for each in counters) or is_resampled(run, loader):
        return []
    # Workers count in copies of their own, which last from pass to pass only if the workers do.
    lasting = run.timeline.true(loader.state.argument("persistent_workers"))
    if run.timeline.possible(loader.workers, run.logic.negate(lasting)) or not loader.state.arguments_known:
        return []
    states = (run.states.get(stage) for stage in stages(run, loader))
    if any(state and (state.saves or state.restores or state.hidden) for state in states) or loader.replays_epochs:
        return []
    return [stage for stage in counting if _orders(run, stage) and not _is_told(run, stage)]


def _orders(run: Run, stage: Object) -> bool:
    """One that only passes its count on needs a sampler that shuffles by it."""
    name = slot(stage, "ordered_by")
    samplers = [run.states.get(each) for each in run.timeline.values(stage.given.get(name))] if name else []
    return not name or any(
        each and each.has("ordered-by-epoch") and constant(each.argument("shuffle") or Const(True)) for each in samplers
    )


def _is_told(run: Run, stage: Object) -> bool:
    """It may be built from the progress, or be given it later."""
    timeline = run.timeline
    if not run.before(stage.built) or stage.args.spread or timeline.about(stage, Kind.STORE, Kind.SET_EPOCH):
        return True
    if any(event.name == "epoch" and not _is_own_class(event.subject) for event in timeline.events(Kind.STORE)):
        return True  # as in `pipeline.stage(2).epoch = done`
    names = filter(None, (slot(stage, "last_epoch"), slot(stage, "next_epoch"), "seed"))
    numbers = [stage.given[name] for name in names if name in stage.given]
    return any(map(run.progress, stage.args)) or any(map(run.unseen.gives, numbers)) or bool(run.unseen.holds(stage))


def _is_own_class(value: Value | None) -> bool:
    return isinstance(value, Object) and value.cls is not None
