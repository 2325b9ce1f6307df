"""What a library does in the releases that the project allows."""

from __future__ import annotations

from packaging.specifiers import SpecifierSet

from resumelint.project.versions import Verdict
from resumelint.run.training import Training
from resumelint.trace.events import Event


def declared(run: Training, behaviour: str) -> Verdict:
    """What the project says, under any of the library's names, of a behaviour that a model lists under `affected`."""
    library, specifier = run.timeline.trace.models.affected[behaviour]
    return run.versions.within(_distribution(run, library), specifier)


def assumed(run: Training, behaviour: str) -> bool | None:
    """The same, with the newest release assumed where the project leaves that possible. None if it cannot be told."""
    if (affected := declared(run, behaviour).affected) is not None:
        return affected
    library, specifier = run.timeline.trace.models.affected[behaviour]
    newest = run.timeline.trace.models.newest.get(library)
    if newest is None or not run.versions.allows(_distribution(run, library), newest):
        return None
    return SpecifierSet(specifier).contains(newest)


def call_has(run: Training, call: Event, trait: str) -> bool | None:
    """Whether a library call has the trait, which its model may grant only in some releases."""
    behaviour = call.model.only_in.get(trait) if call.model else None
    return trait in call.traits and (behaviour is None or assumed(run, behaviour))


def _distribution(run: Training, library: str) -> str:
    names = (library, *run.timeline.trace.models.distributions.get(library, ()))
    return next((name for name in names if run.versions.within(name, "").origin), library)
