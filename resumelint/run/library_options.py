"""What a script has told a library to do."""

from resumelint.project.versions import Verdict
from resumelint.run.context import loads_behind
from resumelint.run.loaders import Loader
from resumelint.run.options import exported, offered
from resumelint.run.paths import Match
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind
from resumelint.trace.logic import ALWAYS, NEVER, Guard
from resumelint.trace.values import External, ListValue, Object, Term, Value, constant, owners

_DISTRIBUTED = ("ddp", "fsdp", "deepspeed", "modelparallel")


def savers_with(run: Run, slot: str) -> list[Object]:
    """The objects that tell a library's trainer how to save, and have this option on."""
    return [saver for saver in run.savers if constant(run.timeline.slot(saver, slot)) is True]


def ignored_by_trainer(run: Run) -> Verdict:
    """Whether the project's Lightning, under either of its names, never asks a loader for its state."""
    verdict = run.affected("loader-state-ignored")
    releases = run.affected_releases("loader-state-ignored").removeprefix("lightning")
    return verdict if verdict.origin else run.versions.within("pytorch-lightning", releases)


def own_weights_loaded(run: Run, fit: Event, when: Guard) -> Event | None:
    """Under the condition, the model is loaded from the folder that this trainer, and no earlier one, saves to."""
    timeline, saves = run.timeline, [save for save in run.saves if "managed" in save.traits]
    models, start = timeline.values((fit.given or {}).get("model")), timeline.events(Kind.FIT)[0].time
    for restore in (each for each in timeline.events(Kind.RESTORE) if run.before(each) and each.subject in models):
        loads = [load for load in loads_behind(run, restore) if load.time < start and "managed" not in load.traits]
        paths = [path for load in loads for path in timeline.values(load.path, timeline.all(restore.guard, when))]
        if any(run.checkpoints.paths.match(path, save) is Match.YES for path in paths for save in saves):
            return restore
    return None


def may_lack_workers(run: Run, loader: Loader) -> bool:
    return not run.timeline.follows(ALWAYS, loader.workers)


def keeps_workers(loader: Loader) -> bool:
    return constant(loader.state.argument("persistent_workers")) is True


def uses_seedable_sampler(run: Run, loader: Loader) -> Guard:
    """`Accelerator(**options)` could hold the setting, but nothing says that it does."""
    if run.affected("always-seedable").affected:
        return ALWAYS
    prepared = loader.prepared
    if prepared is None or not isinstance(prepared.value, Object):
        return NEVER
    spread, option = prepared.value.given.get("**"), (prepared.given or {}).get("seedable")
    return NEVER if option and spread and spread in owners(option) else loader.prepared_with("seedable")


def replaces_samplers(run: Run) -> Guard:
    """When the trainer is distributed, and so has its own sampler order the data by the epoch."""
    given = (run.managed and run.managed.given) or {}
    options = run.timeline.options
    spread = [guard for guard, each in options(given.get("parallel")) if _is_distributed(each)]
    spread += [guard for guard, each in options(given.get("devices")) if _are_several(each)]
    kept = [guard for guard, each in options(given.get("shards")) if constant(each) is False]
    return run.logic.without(run.logic.any(spread), run.logic.any(kept))


def _is_distributed(strategy: Value) -> bool:
    """By its name, or by that of its class."""
    made_by = strategy.args[0] if isinstance(strategy, Term) and strategy.op == "call" else None
    name = made_by.name if isinstance(made_by, External) else constant(strategy)
    return isinstance(name, str) and any(word in name.lower() for word in _DISTRIBUTED)


def _are_several(devices: Value) -> bool:
    count = len(devices.items) if isinstance(devices, ListValue) and devices.exact else constant(devices)
    return isinstance(count, int) and count > 1


def shuffle_buffers(run: Run, stream: State) -> list[Event]:
    shuffles = [note for note in run.timeline.about(stream.value, Kind.NOTE) if "shuffle-buffer" in note.traits]
    return [note for note in shuffles if constant((note.given or {}).get("buffer_size")) != 1]


def appends_on_several_nodes(run: Run, call: Event) -> list[Guard]:
    """The conditions under which this call of litdata's `optimize` does."""
    timeline, given, found = run.timeline, call.given or {}, []
    variables = (exported(event, "DATA_OPTIMIZER_NUM_NODES") for event in timeline.events(Kind.STORE, Kind.NOTE))
    counts = [given.get("num_nodes"), *variables]
    for guard, mode in timeline.options(given.get("mode"), call.guard):
        nodes = [constant(option, 2) for count in counts for option in timeline.values(count, guard)]
        if "append" in map(constant, offered(timeline, mode)) and any(n not in (None, 0, 1, "1") for n in nodes):
            found.append(timeline.all(guard, timeline.equals(mode, "append")))
    return found
