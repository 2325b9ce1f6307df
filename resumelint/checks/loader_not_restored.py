"""RSM103: a loader's position is saved and never loaded."""

from resumelint.checks._hazards import Hazards, about, load_place, story
from resumelint.checks.hazard import Hazard
from resumelint.run.library_options import savers_with
from resumelint.run.positions import unloaded_positions
from resumelint.run.run import Run
from resumelint.trace.events import Kind

YIELDS_TO = ("RSM306", "RSM307", "RSM605", "RSM108")


def check(run: Run) -> Hazards:
    variant = "started-early" if run.managed and run.timeline.notes("loader-started-early") else "default"
    for loader in (each for each in run.loaders if each.position_kept.no):
        for part in loader.parts:
            saves = [(save, entry) for save, entry in part.saves if loader.is_mid_epoch(save)]
            restores = run.timeline.about(part.value, Kind.RESTORE)
            loaded = any(restore.time < loader.passes[0].taken.time for restore in restores)
            if saves and not loaded and not run.unseen.may_restore(part):
                variant = "iterator" if part.has("position-in-iterator") else variant
                yield about(part, load_place(run), variant, story(run, part), detail=(loader, *saves[0]))
                break
    for state, change in unloaded_positions(run):
        related = [(change.place, "it advances with each batch here"), *story(run, state)]
        yield Hazard(load_place(run), {"name": change.place.code}, "attribute", related, detail=change.name)
    for options in savers_with(run, "no_skip"):
        if run.managed and not run.timeline.equals(run.timeline.slot(options, "strategy"), "epoch"):
            place = options.built.place.argument(options.parameter("no_skip"))
            yield Hazard(place, {}, "no-skip", [(run.managed.place, "training resumes here")], detail=options)
