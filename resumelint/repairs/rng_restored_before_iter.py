"""RSM208: keep the start of the resumed pass from drawing on the generator that was just restored."""

from resumelint.checks.hazard import Hazard
from resumelint.edits.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._seeding import new_generator
from resumelint.repairs._sites import constructor, load_receiver
from resumelint.run.loaders import Loader
from resumelint.run.run import Run
from resumelint.trace.events import Event, Kind

_COMMENT = "# Builds the iterator now, before the RNG state is restored."


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    loader, restore = hazard.detail
    loads = loader.state.restores
    if _can_start_early(run, loader, restore) and (name := load_receiver(run, editor, loads[-1])):
        editor.insert_after(loads[-1].place.location, f"{_COMMENT}\n{name}.state_dict()")
        return editor.fix("Start the loader before the RNG state is restored")
    _give_generator(run, editor, loader)
    return editor.fix("Give the loader a generator of its own", changes_draws=True)


def _can_start_early(run: Run, loader: Loader, restore: Event) -> bool:
    """`state_dict()` builds the iterator that the loop then uses, so nothing may change the order after the load."""
    loads = loader.state.restores
    if not loader.state.has("replays-sampler") or loader.prepared or not loads or loads[-1].time > restore.time:
        return False
    reordered = any(event.time > loads[-1].time for event in run.timeline.events(Kind.SET_EPOCH))
    later = any(event.time > loads[-1].time for event in loader.restores)
    return not reordered and not later and not any(loader.seeded_each_epoch(each.generator) for each in loader.shuffles)


def _give_generator(run: Run, editor: Editor, loader: Loader) -> None:
    timeline = run.timeline
    shuffles = timeline.all(timeline.true(loader.state.argument("shuffle")), loader.guard)
    keeps_order = loader.state.has("replays-sampler") or timeline.follows(shuffles, loader.prepared_with("seedable"))
    if shuffles and not keeps_order:
        raise NoFixError(
            f"with a generator of its own, `{loader.state.name}` would shuffle from state that is not saved",
            instead=f"{loader.state.name} = DataLoader(..., generator=torch.Generator())\n"
            f"# as each epoch begins\n{loader.state.name}.generator.manual_seed(seed + epoch)",
        )
    call = constructor(editor, loader.state)
    if (old := editor.argument(call, "generator")) and editor.code(old.value) != "None":
        raise NoFixError(f"`{loader.state.name}` may be given a generator already, as `{editor.code(old.value)}`")
    # The order and the workers' seeds come from this generator, so they have to follow the script's seed.
    needs_seed = bool(shuffles) or timeline.possible(loader.workers)
    seed = editor.name_for("torch.initial_seed", call) + "()" if needs_seed else None
    editor.set_argument(call, "generator", new_generator(editor, call, seed))
