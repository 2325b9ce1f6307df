"""Best scores that are kept in a dict, under the name of each metric."""

from collections.abc import Iterator

from resumelint.run.run import Run
from resumelint.trace.events import Entry, Event
from resumelint.trace.values import Carried, DictValue, Term, Turn, Value, descendants, is_term


def unread_tables(run: Run) -> Iterator[tuple[Entry, Event]]:
    """An entry of each such dict that is saved and that no resume looks at, and a save that the dict decides."""
    saves = (save for save in run.saves if run.inside(save) and save.has_snapshot)
    deciding = {table: save for save in saves for table, key in _tables_behind(run, save) if _replaces(run, save, key)}
    if not deciding or run.unseen.checkpoint:
        return
    read = {key for root in run.loaded for key in run.checkpoints.keys_read(root)}
    entries = {each.container: each for save in run.resume_saves for each in save.entries if len(each.keys) == 2}
    for table, save in deciding.items():
        entry = entries.get(table)
        taken = {origin.keys[:1] for each in table.absorbed for origin in run.checkpoints.origins(each)}
        is_plain = all(isinstance(key, str) for key in read)
        if entry and is_plain and entry.keys[0] not in read and taken.isdisjoint({(), entry.keys[:1]}):
            yield entry, save


def _tables_behind(run: Run, save: Event) -> Iterator[tuple[DictValue, Value]]:
    """Each `best` and `name` of `if score > best[name]: best[name] = score`, under which the save stands."""
    tests = (atom.term for atom in run.timeline.tests(save.guard, run.loop.guard) if atom.term.op == "<")
    for test in tests:
        for record, score in (test.args, test.args[::-1]):
            scores = set(_factors(score))
            for item in (each for each in _factors(record) if isinstance(each, Term) and each.op == "item"):
                table, key = item.args
                stored = (each.args for each in table.absorbed if isinstance(each, Term) and each.op == "keyed")
                if isinstance(table, DictValue) and any(new in scores and under is key for new, under in stored):
                    yield table, key


def _replaces(run: Run, save: Event, key: Value) -> bool:
    """Its file is named after no more than the metric."""
    parts = descendants(save.path or Value(), lambda each: each is key)
    return not any(isinstance(each, Turn | Carried) and each is not key and run.timeline.varies(each) for each in parts)


def _factors(value: Value) -> Iterator[Value]:
    """A sign may turn the comparison round."""
    return descendants(value, lambda each: not is_term(each, "*", "-", "+"))
