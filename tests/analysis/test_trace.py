"""The trace is frozen: what one rule asks cannot change what the next one sees."""

from collections.abc import Mapping
from dataclasses import FrozenInstanceError, fields, is_dataclass
from pathlib import Path

import pytest

from resumelint.run import loops
from resumelint.trace.values import Value
from tests.analysis.scripts import script
from tests.rules.linting import lint

FIXTURES = Path(__file__).parents[2] / "fixtures"


def parts(item):
    if isinstance(item, Mapping):
        return [*item.keys(), *item.values()]
    if isinstance(item, list | tuple | set | frozenset):
        return list(item)
    if not type(item).__module__.startswith("resumelint.trace."):
        return []
    found = [getattr(item, each.name) for each in fields(item)] if is_dataclass(item) else []
    return [*found, item.attrs, item.absorbed, item.tracked, item.has_role] if isinstance(item, Value) else found


def picture(trace):
    """For every object that the trace leads to, what it holds; and how many tests its algebra knows."""
    held, stack = {}, [trace]
    while stack:
        item = stack.pop()
        if id(item) not in held:
            inner = parts(item)
            held[id(item)] = item, [id(each) for each in inner]
            stack += inner
    return {key: inner for key, (_, inner) in held.items()}, len(trace.algebra().atoms)


def test_checks_and_repairs_leave_the_trace_as_it_was(runs, monkeypatch):
    before, find = {}, loops._runs_in

    def record(timeline, versions):
        before.setdefault(timeline.trace, picture(timeline.trace))
        return find(timeline, versions)

    monkeypatch.setattr(loops, "_runs_in", record)
    monkeypatch.setattr("resumelint.lint.engine.discard", lambda *_: None)
    faulty = [min(rule.glob("faulty/*")) for rule in FIXTURES.iterdir() if any(rule.glob("faulty/*"))]
    findings = [finding for folder in faulty for finding in lint(folder).findings]
    assert len({finding.code for finding in findings}) > 35
    assert sum(finding.fix is not None for finding in findings) > 20
    assert {run.timeline.trace for run in runs} <= set(before)
    assert all(picture(trace) == old for trace, old in before.items())


def test_the_trace_refuses_writes(understand, runs):
    understand.report(script())
    trace = runs[0].timeline.trace
    with pytest.raises(FrozenInstanceError):
        trace.events = ()
    with pytest.raises(AttributeError):
        trace.events.append(trace.events[0])
    with pytest.raises(TypeError):
        trace.names[Value()] = trace.end


def test_a_new_question_stays_with_the_one_who_asks(understand, runs):
    understand.report(script())
    timeline = runs[0].timeline
    known = len(timeline.trace.algebra().atoms)
    assert timeline.tests(timeline.true(timeline.term("len", Value())))
    assert len(timeline.trace.algebra().atoms) == known
