"""The `Run` of a saver and a loader that are walked together, without their loop."""

from __future__ import annotations

from collections.abc import Iterator

from resumelint.project.key_roles import role_of_number, role_of_state
from resumelint.project.summary import FileSummary
from resumelint.project.versions import Versions
from resumelint.run.halves import attribute_of, writings
from resumelint.run.key_tests import read_checkpoints
from resumelint.run.pairs import Walk, checkpoints_in, parameters
from resumelint.run.run import Run
from resumelint.run.states import Roles
from resumelint.run.timeline import Timeline
from resumelint.trace.events import Kind, Loop
from resumelint.trace.trace import Trace
from resumelint.trace.values import Snapshot, Term, Value, constant, is_term, owners


def run_of_pair(trace: Trace, loop: Loop, versions: Versions, file: FileSummary) -> Run:
    timeline = Timeline(trace)
    roles = Roles(timeline)
    for value, role in _roles_by_key(trace):
        if role and roles.of.get(value) == "custom" and roles.model_of(value) is None:
            roles.of[value] = role
    run = Run(timeline, roles, read_checkpoints(timeline, roles), loop, versions)
    run.surroundings = file
    return run


def _roles_by_key(trace: Trace) -> Iterator[tuple[Value, str]]:
    """No use of the objects is in sight. What each is saved as tells its role, or else what it is restored from."""
    saved = {
        each.value.owner: each.role
        for writing in writings(trace, ())
        for each in writing.entries
        if isinstance(each.value, Snapshot)
    }
    yield from ((owner, role) for owner, role in saved.items() if role != "model")
    for event in trace.events:
        if event.kind is Kind.RESTORE and event.subject and event.value and event.subject not in saved:
            items = (each for each in owners(event.value) if isinstance(each, Term) and each.op == "item")
            keys = " ".join(str(constant(each.args[1], "")) for each in items)
            yield event.subject, role_of_state(keys) or role_of_state(attribute_of(event.subject))


def counts_of(saver: Walk, file: FileSummary) -> tuple[tuple[str, ...], ...]:
    """The numbers that advance between saves, each as a parameter and the attributes that lead from it.

    They are what is saved as progress, and the attributes that the file counts up.
    """
    given = {each.value: each.cell.name for each in parameters(saver) if each.cell}
    entries = (entry for writing in checkpoints_in(saver, file) for entry in writing.entries)
    counted = {name for name in file.whole.increments if role_of_number(name, advances=True)}
    numbers = [entry.value for entry in entries if entry.role == "counter"]
    numbers += [term for term in saver.trace.terms.get("attr", ()) if attribute_of(term) in counted]
    found = []
    for *steps, root in map(owners, numbers):
        if root in given and all(is_term(step, "attr") for step in steps):
            found.append((given[root], *map(attribute_of, reversed(steps))))
    return tuple(dict.fromkeys(found))
