"""RSM111: use torchdata's samplers, which have state; seed the others from the epoch."""

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._epochs import begin_epochs_with, epoch_number, epoch_start, is_always_used
from resumelint.repairs._loaders import load_on_cpu, require_seeded_shuffle, shared_by_lightning, turn_on
from resumelint.repairs._naming import name_of, sole_name
from resumelint.repairs._seeding import STATEFUL_SAMPLERS, new_generator
from resumelint.repairs._sites import constructor
from resumelint.run.loaders import Loader, Shuffle
from resumelint.run.randomness import effective_draws, start_seeds
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.values import GlobalRng, Value, constant


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    loader, shuffle, _ = hazard.detail
    if hazard.variant == "prepared":
        turn_on(run, editor, loader, ["seedable"])
        return editor.fix("Use accelerate's seedable sampler", changes_draws=True)
    sampler: State = shuffle.sampler
    if not sampler.has("stateful") and _kind(sampler) != "RandomSampler":
        _seed_each_epoch(run, editor, loader, shuffle, sampler)
        return editor.fix("Seed the sampler from the epoch", changes_draws=True)
    if shared_by_lightning(run, loader):
        raise NoFixError("on several devices Lightning would wrap torchdata's sampler, and lose its order")
    load_on_cpu(run, editor, loader)
    if not sampler.has("stateful") and isinstance(shuffle.generator, GlobalRng):
        require_seeded_shuffle(run, editor)
    wrappers = [each for _, each in loader.samplers if each.has("hides-sampler-state")]
    for state in dict.fromkeys(wrappers if sampler.has("stateful") else [sampler, *wrappers]):
        kind = _kind(state)
        editor.replace_name(constructor(editor, state).func, f"{STATEFUL_SAMPLERS}.{kind}", alias=f"Stateful{kind}")
    return editor.fix("Use torchdata's sampler, whose state the loader saves", changes_draws=True)


def _kind(sampler: State) -> str:
    return sampler.model.name.rpartition(".")[2] if sampler.model else ""


def _seed_each_epoch(run: Run, editor: Editor, loader: Loader, shuffle: Shuffle, sampler: State) -> None:
    """For the samplers that torchdata has no twin of. State taken after an epoch's end would still be wrong."""
    start, generator = epoch_start(loader), shuffle.generator
    epoch, _ = epoch_number(run, loader, editor)
    if not all(map(loader.is_mid_epoch, loader.captures)) or not is_always_used(run, editor, loader, sampler):
        raise NoFixError("a seed for each epoch does not cover every resume")
    seeds = start_seeds(run, generator)
    if len(seeds) != 1 or run.several_processes or not run.timeline.follows(loader.guard, seeds[0].guard):
        raise NoFixError("there is no one seed to build on")
    if isinstance(generator, GlobalRng):
        call = constructor(editor, sampler)
        editor.add_argument(call, new_generator(editor, call), "generator")
        base: str | None = editor.name_for("torch.initial_seed", start.place.head) + "()"
    elif effective_draws(run, generator):
        raise NoFixError("training draws from the sampler's generator too")
    else:
        seed = seeds[0].value or Value()
        is_number = isinstance(constant(seed), int)
        base = str(constant(seed)) if is_number else name_of(run, seed, start)
    if not base:
        raise NoFixError("the seed is not at hand in the loop")
    owner = name_of(run, sampler.value, start)
    if owner is None and run.timeline.values(loader.state.argument("sampler")) == [sampler.value]:
        owner = sole_name(run, loader.state.value, start) + ".sampler"
    if owner is None:
        raise NoFixError("the sampler is not at hand in the loop")
    begin_epochs_with(editor, loader, f"{owner}.generator.manual_seed({base} + {epoch})")
