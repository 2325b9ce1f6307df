"""RSM208: keep the start of the resumed pass from drawing on the generator that was just restored."""

from __future__ import annotations

from resumelint.analysis.facts.feeds import Feed
from resumelint.analysis.run import Run
from resumelint.analysis.trace import Event, Kind
from resumelint.codemods.editor import Editor, NoFixError
from resumelint.findings import Fix
from resumelint.repairs._generators import new_generator
from resumelint.repairs._sites import constructor, load_receiver
from resumelint.rule import Hazard

_COMMENT = "# Builds the iterator now, before the RNG state is restored."


def repair(run: Run, hazard: Hazard, editor: Editor) -> Fix:
    feed, restore = hazard.detail
    if _can_start_early(run, feed, restore) and (loader := load_receiver(run, editor, feed.loader.restores[-1])):
        editor.insert_after(feed.loader.restores[-1].place.location, f"{_COMMENT}\n{loader}.state_dict()")
        return editor.fix("Start the loader before the RNG state is restored", "safe")
    _give_generator(run, editor, feed)
    return editor.fix("Give the loader a generator of its own", "safe", changes_draws=True)


def _can_start_early(run: Run, feed: Feed, restore: Event) -> bool:
    """`state_dict()` builds the iterator that the loop then uses, so nothing may change the order after the load."""
    loads = feed.loader.restores
    if not feed.loader.has("replays-sampler") or feed.prepared or not loads or loads[-1].time > restore.time:
        return False
    reordered = any(event.time > loads[-1].time for event in run.scene.events(Kind.SET_EPOCH))
    later = any(event.time > loads[-1].time for event in feed.restores)
    return not reordered and not later and not any(feed.seeded_each_epoch(each.generator) for each in feed.shuffles)


def _give_generator(run: Run, editor: Editor, feed: Feed) -> None:
    loader, scene = feed.loader, run.scene
    shuffles = scene.all(scene.true(loader.argument("shuffle")), feed.guard)
    keeps_order = loader.has("replays-sampler") or scene.follows(shuffles, feed.prepared_with("seedable"))
    if shuffles and not keeps_order:
        raise NoFixError(
            f"with a generator of its own, `{loader.name}` would shuffle from state that is not saved",
            instead=f"{loader.name} = DataLoader(..., generator=torch.Generator())\n"
            f"# as each epoch begins\n{loader.name}.generator.manual_seed(seed + epoch)",
        )
    call = constructor(editor, loader)
    if (old := editor.argument(call, "generator")) and editor.code(old.value) != "None":
        raise NoFixError(f"`{loader.name}` may be given a generator already, as `{editor.code(old.value)}`")
    # The order and the workers' seeds come from this generator, so they have to follow the script's seed.
    needs_seed = bool(shuffles) or scene.possible(feed.workers)
    seed = editor.name_for("torch.initial_seed", call) + "()" if needs_seed else None
    editor.set_argument(call, "generator", new_generator(editor, call, seed))
