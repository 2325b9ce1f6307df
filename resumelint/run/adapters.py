"""Adapters that a resume loads without gradients."""

from collections.abc import Iterator

from resumelint.run.context import asks_to_resume
from resumelint.run.modes import is_handled_unseen, made_trainable, only_on_resume
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Loaded, Value


def frozen_adapters(run: Run) -> Iterator[tuple[Event, State]]:
    """Each such load, with the network that is then trained."""
    timeline = run.timeline
    for restore in filter(run.before, timeline.events(Kind.RESTORE)) if run.updates else ():
        root, network = restore.value, run.owners.get(restore.subject or Value())
        if not isinstance(root, Loaded) or network is None or "frozen" not in root.event.traits:
            continue
        when = timeline.all(restore.guard, run.loop.guard)
        is_frozen = when and not timeline.possible(when, made_trainable(run, root.event))
        if is_frozen and _is_resume(run, root) and _is_trained(run, network) and not _may_thaw(run, network, restore):
            yield root.event, network


def _is_resume(run: Run, root: Loaded) -> bool:
    if root in run.loaded or run.checkpoints.is_own(root) or asks_to_resume(run, root.event):
        return True
    return run.resumes and only_on_resume(run, root.event) and bool(run.checkpoints.sources(root))


def _is_trained(run: Run, network: State) -> bool:
    if run.managed is None:
        return run.roles.is_trained(network.value)
    timeline = run.timeline
    adapts_anew = timeline.possible(timeline.true(getattr(run.managed.subject, "given", {}).get("peft_config")))
    return network.value in timeline.values((run.managed.given or {}).get("model")) and not adapts_anew


def _may_thaw(run: Run, network: State, restore: Event) -> bool:
    """Before the first update, gradients are switched on for anything, or code that is not in sight gets at it."""
    timeline, update = run.timeline, run.updates[0]
    return is_handled_unseen(run, network.value, restore, update, restore.guard) or any(
        timeline.possible(timeline.true(each.value), each.guard, restore.guard)
        for each in timeline.events(Kind.NOTE, Kind.STORE)
        if each.name == "requires_grad" and restore.time < each.time < update.time
    )
