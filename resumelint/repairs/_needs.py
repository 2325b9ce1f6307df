"""What an edit depends on: the releases allowed, and what the script's load accepts. See also `_other_uses`.

Every repair asks here. What is known to break declines the fix; what cannot be shown makes it unsafe, with the reason.
"""

from collections.abc import Collection
from dataclasses import dataclass

from packaging.requirements import Requirement

from resumelint.edits.editor import Editor, NoFixError
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.run.unpickling import Refusal, refused_state, restricts
from resumelint.trace.events import Event
from resumelint.trace.values import constant, descendants

_BEYOND_ALL_RELEASES = "99999"


@dataclass(frozen=True)
class Needs:
    run: Run
    editor: Editor

    def installed(self, library: str) -> None:
        """The edit imports this library."""
        used = any(state.model and state.model.name.startswith(f"{library}.") for state in self.run.states.values())
        if not used and not self.run.versions.depends_on(library):
            self.editor.doubt(f"it needs {library}, which the project does not declare")

    def release_has(self, behaviour: str) -> bool | None:
        """Whether the allowed releases have a behaviour that a model lists under `affected`; None if only some do.

        Where the project names no release, the newest is assumed.
        """
        verdict = self.run.affected(behaviour)
        if verdict.origin:
            return verdict.affected
        return _BEYOND_ALL_RELEASES in Requirement(self.run.affected_releases(behaviour)).specifier

    def release_without(self, behaviour: str, harm: str, instead: str = "") -> None:
        """The edit does not work on releases with this behaviour. `harm` says what such a release does."""
        has = self.release_has(behaviour)
        origin = self.run.affected(behaviour).origin
        reason = f"{self.run.affected_releases(behaviour)} {harm}" + (f" ({origin})" if origin else "")
        if has:
            raise NoFixError(reason, instead=instead)
        if has is None:
            self.editor.doubt(reason)

    def loadable_state(self, state: State, loads: list[Event], without: Collection[str] = ()) -> None:
        """The edit saves `state_dict()`, and these loads will read it; with none, a bare `torch.load` will."""
        content = refused_state(self.run, state, without)
        registries = [load for load in loads if "registry" in load.traits]
        instead = plain_values(content.what, state.role in ("optimizer", "scheduler") and "numpy" in content.what)
        self.loadable(state, content, registries or loads, instead, registered=bool(registries))

    def loadable(
        self, state: State, content: Refusal, loads: list[Event], instead: str, registered: bool = False
    ) -> None:
        """Likewise for state that is taken in another way. `content` says if `weights_only` refuses it."""
        answers = [(load.place.callee, restricts(self.run, load, registered)) for load in loads]
        for callee, restricted in answers or [("torch.load", self.release_has("weights-only-by-default"))]:
            subject = f"the state of `{state.name}`"
            if restricted and content.refused:
                reason = (
                    f"{subject} holds {content.what}, which `{callee}` refuses, so saving it would crash the resume"
                )
                raise NoFixError(reason, instead=instead)
            if restricted is not False and content.refused is not False:
                self.editor.doubt(f"`{callee}` may refuse {content.what or 'something'} in {subject}")

    def tensors_kept(self, load: Event | None) -> None:
        """The edit saves tensors, and needs their content back."""
        target = (load.given or {}).get("map_location") if load else None
        if target and any(constant(part) == "meta" for part in descendants(target)):
            raise NoFixError("the load puts every tensor on the `meta` device, where it has no content")


def plain_values(what: str, is_rate: bool = False) -> str:
    """What to write so that a checkpoint holds nothing that `weights_only` refuses."""
    if is_rate:
        return f"rate = float(rate)  # wherever the rate is {what}"
    return f"# in place of {what}, save whichever fits\nfloat(x), x.tolist(), list(x), dict(x), vars(x), str(x)"
