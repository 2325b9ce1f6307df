"""Tells the reader when a finding rests on a class that a config names."""

from collections.abc import Sequence
from dataclasses import replace

from resumelint.checks.hazard import Hazard
from resumelint.findings import Finding, Related
from resumelint.run.run import Run
from resumelint.trace.events import Configured
from resumelint.trace.values import External, Object


def with_config(finding: Finding, run: Run, hazard: Hazard, configured: Sequence[Configured]) -> Finding:
    """Its fix cannot be safe if the object that it saves may be of another class under another config."""
    subject = getattr(hazard.subject, "value", None)
    of_subject = [each for each in configured if _made(run, each, subject)]
    frames = [place.frame for start in (hazard.place, run.loop.place) for place in start.callers()]
    around = (
        each
        for frame in frames
        for each in configured
        if frame.function is each.code or _made(run, each, frame.receiver)
    )
    cause = of_subject[-1] if of_subject else next(around, None)
    if cause is None:
        return finding
    fix = finding.fix
    if fix and of_subject:
        doubt = f"a config chooses `{cause.name}`, and another may choose a class that keeps its state differently"
        fix = replace(fix, applicability="unsafe", doubts=(*fix.doubts, doubt))
    return replace(
        finding,
        message=finding.message + (f" (with the config `{cause.chosen}`)" if cause.chosen else ""),
        related=(*finding.related, Related(cause.location, f"the config names `{cause.name}` here")),
        fix=fix,
    )


def _made(run: Run, named: Configured, value: object) -> bool:
    if not isinstance(value, Object) or value.built.time < named.time:
        return False
    if isinstance(named.code, External) and value.model and not value.cls:
        return getattr(run.timeline.trace.models.find(named.code.name), "name", None) == value.model.name
    return value.cls is named.code
