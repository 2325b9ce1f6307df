"""A loop that is written to start later, and whose start nothing sets."""

from resumelint.run.context import asks_to_resume
from resumelint.run.training import Training
from resumelint.trace.events import Event
from resumelint.trace.values import Const, Loaded, Snapshot, Value, descendants, is_term


def is_resumed_without_start(run: Training, root: Value, restore: Event) -> bool:
    """An option that promises a resume loads weights in the form that the loop saves them, and no progress.

    That alone may be meant for fine-tuning. A start that stays a constant shows that the progress was meant too.
    """
    if not isinstance(root, Loaded) or not _has_unset_start(run) or not asks_to_resume(run, root.event):
        return False
    saves = [save for save in run.checkpoints.sources(root) if run.inside(save)]
    read = {origin.keys for origin in run.checkpoints.origins(restore.value) if origin.root is root}
    written = {each.keys for save in saves for each in save.entries if _is_weights(run, each.value)}
    varies = run.timeline.varies
    has_progress = any(varies(save.path) or any(varies(each.value) for each in save.entries) for save in saves)
    return has_progress and not read.isdisjoint(written)


def _is_weights(run: Training, value: Value) -> bool:
    return isinstance(value, Snapshot) and run.roles.of.get(value.owner, "model") in ("model", "custom")


def _has_unset_start(run: Training) -> bool:
    """As in `range(first, n)` or `while step + first < n`, where `first` only ever holds a constant."""
    loop = run.loop
    if loop.turn is None:
        totals = [list(each.parts()) for each in descendants(loop.limit or Value()) if is_term(each, "+")]
        return any(any(map(run.timeline.varies, parts)) and any(map(_is_zero, parts)) for parts in totals)
    cells = loop.header_cells if isinstance(loop.turn.first, Const) else []
    return any(cell.writes and all(write.value is loop.turn.first for write in cell.writes) for cell in cells)


def _is_zero(value: Value) -> bool:
    return isinstance(value, Const) and value.value == 0
