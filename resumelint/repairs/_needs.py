"""What an edit depends on: the releases allowed, what the script's load accepts, the other uses of an object.

Every repair asks here. What is known to break declines the fix; what cannot be shown makes it unsafe, with the reason.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from packaging.requirements import Requirement

from resumelint.edits.editor import Editor, NoFixError
from resumelint.run.releases import declared
from resumelint.run.run import Run
from resumelint.run.states import State
from resumelint.run.unpickling import Refusal, refused_state, restricts
from resumelint.trace.events import Event, Kind
from resumelint.trace.values import Value, constant, descendants, is_term

_BEYOND_ALL_RELEASES = "99999"
_USES = (Kind.CALL, Kind.USE, Kind.STORE, Kind.ITERATE, Kind.SET_EPOCH, Kind.STEP, Kind.PREPARE, Kind.REGISTER)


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
        verdict = declared(self.run, behaviour)
        if verdict.origin:
            return verdict.affected
        return _BEYOND_ALL_RELEASES in Requirement(self.run.affected_releases(behaviour)).specifier

    def release_without(self, behaviour: str, harm: str, instead: str = "") -> None:
        """The edit does not work on releases with this behaviour. `harm` says what such a release does."""
        has = self.release_has(behaviour)
        origin = declared(self.run, behaviour).origin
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
            snapshot = f"the state of `{state.name}`"
            if restricted and content.refused:
                reason = (
                    f"{snapshot} holds {content.what}, which `{callee}` refuses, so saving it would crash the resume"
                )
                raise NoFixError(reason, instead=instead)
            if restricted is not False and content.refused is not False:
                self.editor.doubt(f"`{callee}` may refuse {content.what or 'something'} in {snapshot}")

    def tensors_kept(self, load: Event | None) -> None:
        """The edit saves tensors, and needs their content back."""
        target = (load.given or {}).get("map_location") if load else None
        if target and any(constant(part) == "meta" for part in descendants(target)):
            raise NoFixError("the load puts every tensor on the `meta` device, where it has no content")

    def other_uses(self, value: Value, *kinds: Kind, after: int = -1) -> list[Event]:
        """What else a resumed run does with the object, in order: by default, every call, pass and assignment."""
        timeline = self.run.timeline
        events = timeline.about(value, *(kinds or _USES))
        return [event for event in events if event.time > after and timeline.possible(event.guard, self.run.resuming)]

    def uses_in_sight(self, value: Value) -> None:
        """The edit changes what the object is, so code that is not in sight must not get hold of it."""
        if call := self.run.escaped.get(value):
            self.editor.doubt(
                f"`{self.run.timeline.name(value)}` also goes to `{call.place.callee}`, which is not in sight"
            )


def moves_tensors(run: Run, load: Event | None) -> bool:
    """The load may put tensors on another device than the CPU, where a generator does not take its state from."""
    if load is None or load.given is None:
        return True
    return not all(map(_is_cpu, run.timeline.values(load.given.get("map_location"))))


def _is_cpu(target: Value) -> bool:
    """`"cpu"`, `torch.device("cpu")`, or no target."""
    given = list(target.parts())[1:] if is_term(target, "call") else [target]
    return [constant(each, "") for each in given] in (["cpu"], [None])


def plain_values(what: str, is_rate: bool = False) -> str:
    """What to write so that a checkpoint holds nothing that `weights_only` refuses."""
    if is_rate:
        return f"rate = float(rate)  # wherever the rate is {what}"
    return f"# in place of {what}, save whichever fits\nfloat(x), x.tolist(), list(x), dict(x), vars(x), str(x)"
