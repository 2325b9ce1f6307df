"""RSM306: a key is read that is never written, or that holds another object's state."""

from resumelint.checks._hazards import Hazards, about, checkpoint_place
from resumelint.checks.hazard import Hazard
from resumelint.run.keys import foreign_key, keys_left_out, misnamed_keys, unwritten_keys
from resumelint.run.run import Run
from resumelint.run.trees import is_asked_by_target

YIELDS_TO = ("RSM102", "RSM203", "RSM301", "RSM302", "RSM303", "RSM304", "RSM310", "RSM207")
NEEDS_RESUME = False
NEEDS_LOOP = False


def check(run: Run) -> Hazards:
    if not run.saves:
        return
    for read in unwritten_keys(run):
        saves = [save for save in run.checkpoints.sources(read.origin.root) if any(each.keys for each in save.entries)]
        related = [(checkpoint_place(run, save), "the checkpoint is built here") for save in saves[:1]]
        variant = "target" if is_asked_by_target(run, read.place) else "default"
        yield Hazard(read.place, {"key": read.key}, variant, related, subject=read.reader)
    for read, save in keys_left_out(run):
        other, _ = run.checkpoints.written(read.origin)[0]
        related = [(read.place, "a resume reads the key here"), (other.place, "this save has it")]
        yield Hazard(checkpoint_place(run, save), {"key": read.key}, "one-save", related)
    for reader, read in misnamed_keys(run):
        _, entry = reader.saves[0]
        written = repr(entry.keys[: len(read.origin.keys)][-1])
        related = [(entry.place, f"`{reader.name}` is saved here")]
        yield about(reader, read.place, "guarded", related, key=read.key, written=written)
    for state in run.states.values():
        if found := foreign_key(run, state):
            read, entry, owner = found
            related = [(entry.place, f"`{owner.name}` is saved here")]
            yield about(state, read.place, "other", related, key=read.key, other=owner.name)
    # What `Fabric.load` returns lacks the keys of the dict that it has filled.
    withheld = [note for note in run.timeline.notes("withheld-key") if run.before(note) and "attempt" not in note.modes]
    for note in withheld[:1]:
        load = getattr(note.subject, "place", None), "this load takes the key out"
        yield Hazard(note.place, {"key": run.timeline.name(note.value)}, "taken", [load])
