"""What a library does in the releases that the project allows."""

from packaging.specifiers import SpecifierSet

from resumelint.run.training import Training
from resumelint.trace.events import Event


def assumed(run: Training, behaviour: str) -> bool | None:
    """Whether the library has the behaviour, taking its newest release where the project allows that."""
    if (affected := run.affected(behaviour).affected) is not None:
        return affected
    library, specifier = run.timeline.trace.models.affected[behaviour]
    newest = run.timeline.trace.models.newest.get(library)
    if newest is None or not run.versions.allows(run.distribution(library), newest):
        return None
    return SpecifierSet(specifier).contains(newest)


def call_has(run: Training, call: Event, trait: str) -> bool | None:
    """Whether a library call has the trait, which its model may grant only in some releases."""
    behaviour = call.model.only_in.get(trait) if call.model else None
    return trait in call.traits and (behaviour is None or assumed(run, behaviour))
