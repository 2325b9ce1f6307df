"""RSM702: the weights are saved through a wrapper and loaded without it, or the reverse."""

from resumelint.checks._hazards import Hazards, about
from resumelint.run.prefixes import prefix_mismatches
from resumelint.run.run import Run

NEEDS_LOOP = False


def check(run: Run) -> Hazards:
    for found in prefix_mismatches(run):
        saved, loaded = found.saved, found.loaded
        wraps = dict.fromkeys([*saved.reference.wraps, *loaded.reference.wraps])
        related = [(wrap.place, "it is wrapped here") for wrap in wraps] + [(saved.place, "it is saved here")]
        yield about(
            found.network,
            loaded.place,
            "renamed" if loaded.rename and loaded.rename.steps else "default",
            related,
            run.timeline.setting(found.guard, run.resuming),
            found,
            saved=_in_words(saved.reference.prefix),
            expected=_in_words(loaded.reference.prefix),
            outcome="loads none of them" if found.is_silent else "raises",
        )


def _in_words(prefix: str) -> str:
    return f"the prefix `{prefix}`" if prefix else "no prefix"
