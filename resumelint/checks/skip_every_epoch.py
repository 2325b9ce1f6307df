"""RSM106: the skip or position meant for the resumed epoch applies to later epochs too."""

from resumelint.checks._hazards import Hazards, about, built_here, story
from resumelint.run.epochs import reload_in_every_epoch, replaces_loader, skips_every_epoch, streams_stuck_at_position
from resumelint.run.run import Run

YIELDS_TO = ("RSM105",)


def check(run: Run) -> Hazards:
    for loader in run.loaders:
        state = loader.state
        for skip in (each for each in loader.skips if run.progress(each.amount) and not each.counts_down):
            if (replaced := replaces_loader(run, loader, skip)) or skips_every_epoch(run, loader, skip):
                variant = "replaced" if replaced else "default"
                yield about(state, skip.place, variant, [built_here(state)], detail=(loader, skip))
        if not loader.resumes_mid_epoch:
            continue
        if reload := reload_in_every_epoch(run, loader):
            yield about(state, reload.place, "reloaded", [built_here(state)], detail=(loader, reload))
        cycle = next((view for each in loader.passes for view in each.views if view.kind == "cycle"), None)
        if cycle and any(event.time < cycle.made.time for event in loader.restores):
            yield about(state, cycle.made.place, "cycle", story(run, state), detail=(loader, cycle))
        for stream in streams_stuck_at_position(run, loader):
            yield about(stream, loader.passes[0].taken.place, "stream", story(run, stream), detail=(loader, stream))
