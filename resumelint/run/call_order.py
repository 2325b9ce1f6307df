"""Where no caller of a class is in sight, the walk has guessed in which order its public methods are called."""

import libcst as cst

from resumelint.run.halves import Written
from resumelint.trace.events import Event


def guessed_order(restore: Event | None, built: Event | None) -> str:
    """In words, the order that the loss rests on: a public method builds the object only after the restore."""
    if built is None or restore is None or built.time < restore.time:
        return ""
    *inside, outermost = restore.place.callers()
    if not isinstance(outermost.node, cst.ClassDef) or not inside or not (loader := inside[-1].frame).function:
        return ""
    frames = [place.frame for place in built.place.callers()[:-2] if place.frame.receiver is loader.receiver]
    public = [each.function.name for each in frames if each.function and not each.function.name.startswith("_")]
    is_apart = all(place.frame is not loader for place in built.place.callers())
    return f"`{loader.function.name}` is called before `{public[-1]}`" if public and is_apart else ""


def holder_set(entry: Written) -> Event | None:
    """Where the saver's attribute that the entry is taken through, as `ema` in `self.ema.net`, is last assigned."""
    attributes = getattr(entry.place.frame.receiver, "attrs", None) or {}
    cell = attributes.get(entry.name.partition(".")[2].partition(".")[0])
    return cell.writes[-1] if cell and cell.writes else None
